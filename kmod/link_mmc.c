// SPDX-License-Identifier: GPL-2.0-only
/*
 * The bus between an mmc host and its card, from what the mmc core has in
 * memory. Claiming the host would wait for I/O, so this reads without a lock,
 * and believes only what two polls in a row have seen.
 */
#include <linux/mmc/card.h>
#include <linux/mmc/host.h>
#include <linux/mmc/mmc.h>
#include <linux/property.h>
#include <linux/slab.h>

#include "link_bus.h"

/* A card is identified at this clock or less, before its mode is chosen. */
#define IDENTIFICATION_HZ 400000
#define MODE(name) BIT(BLKLAT_MMC_MODE_##name)

/* Zeroed while the host is powered off, retuning or starting the card. */
struct mmc_sample {
	enum blklat_mmc_mode mode;
	u32 width;
	u32 signal_mv;
	u32 clock_hz;
	u32 actual_clock_hz;
};

struct mmc_link {
	struct blklat_link link;
	struct mmc_card *card;
	bool knows_actual_clock;
	struct mmc_sample settled;
	struct mmc_sample latest;
};

static struct mmc_link *to_mmc(struct blklat_link *link)
{
	return container_of(link, struct mmc_link, link);
}

static enum blklat_mmc_mode mode_of(unsigned int timing)
{
	static const u8 modes[] = {
		[MMC_TIMING_LEGACY] = BLKLAT_MMC_MODE_LEGACY,
		[MMC_TIMING_MMC_HS] = BLKLAT_MMC_MODE_HS,
		[MMC_TIMING_SD_HS] = BLKLAT_MMC_MODE_HS,
		[MMC_TIMING_UHS_SDR12] = BLKLAT_MMC_MODE_SDR12,
		[MMC_TIMING_UHS_SDR25] = BLKLAT_MMC_MODE_SDR25,
		[MMC_TIMING_UHS_SDR50] = BLKLAT_MMC_MODE_SDR50,
		[MMC_TIMING_UHS_SDR104] = BLKLAT_MMC_MODE_SDR104,
		[MMC_TIMING_UHS_DDR50] = BLKLAT_MMC_MODE_DDR50,
		[MMC_TIMING_MMC_DDR52] = BLKLAT_MMC_MODE_DDR52,
		[MMC_TIMING_MMC_HS200] = BLKLAT_MMC_MODE_HS200,
		[MMC_TIMING_MMC_HS400] = BLKLAT_MMC_MODE_HS400,
	};

	return timing < ARRAY_SIZE(modes) ? modes[timing] :
					    BLKLAT_MMC_MODE_UNKNOWN;
}

static u32 signal_mv_of(unsigned int voltage)
{
	if (voltage == MMC_SIGNAL_VOLTAGE_330)
		return 3300;
	return voltage == MMC_SIGNAL_VOLTAGE_180 ? 1800 : 1200;
}

/*
 * Rockchip's dwcmshc sets its clock at the source, and then works out the actual
 * one from a divider that does nothing: asked for 150 MHz, it says 100.
 */
static bool knows_actual_clock(struct mmc_host *host)
{
	const char *compatible;

	if (!mmc_dev(host) || device_property_read_string(
				      mmc_dev(host), "compatible", &compatible))
		return true;
	return !strstarts(compatible, "rockchip,") ||
	       !strstr(compatible, "-dwcmshc");
}

static struct mmc_sample take_sample(const struct mmc_link *mmc)
{
	struct mmc_host *host = mmc->card->host;
	/* A torn copy does no harm: it will not be seen twice. */
	struct mmc_ios ios = data_race(host->ios);

	/* HS400 retunes by way of slower modes. */
	if (ios.power_mode != MMC_POWER_ON || ios.clock <= IDENTIFICATION_HZ ||
	    mmc_doing_retune(host))
		return (struct mmc_sample){};
	return (struct mmc_sample){
		.mode = mode_of(ios.timing),
		.width = 1U << ios.bus_width,
		.signal_mv = signal_mv_of(ios.signal_voltage),
		.clock_hz = ios.clock,
		.actual_clock_hz = mmc->knows_actual_clock ?
					   READ_ONCE(host->actual_clock) :
					   0,
	};
}

/* The actual clock is left out: some hosts stop it whenever they are idle. */
static bool same_link(const struct mmc_sample *a, const struct mmc_sample *b)
{
	return a->mode == b->mode && a->width == b->width &&
	       a->clock_hz == b->clock_hz;
}

static struct blklat_link_state state_of(const struct mmc_sample *sample)
{
	bool ddr = BIT(sample->mode) &
		   (MODE(DDR50) | MODE(DDR52) | MODE(HS400));
	u32 khz = (sample->actual_clock_hz ?: sample->clock_hz) / 1000;

	return (struct blklat_link_state){
		.rate_kts = ddr ? 2 * khz : khz,
		.width = sample->width,
	};
}

static void mmc_poll(struct blklat_link *link, bool busy)
{
	struct mmc_link *mmc = to_mmc(link);
	struct mmc_sample now = take_sample(mmc);
	bool lasted = now.clock_hz && same_link(&now, &mmc->latest);

	mmc->latest = now;
	if (!lasted)
		return;
	if (same_link(&now, &mmc->settled))
		now.actual_clock_hz = now.actual_clock_hz ?:
					      mmc->settled.actual_clock_hz;
	else if (mmc->settled.clock_hz)
		blklat_link_changed(link, mmc_hostname(mmc->card->host),
				    state_of(&mmc->settled), state_of(&now));
	mmc->settled = now;
}

static u32 modes_if(u32 condition, u32 modes)
{
	return condition ? modes : 0;
}

/* As the core reads them: a faster SDR mode implies the slower ones. */
static u32 sd_host_modes(const struct mmc_host *host)
{
	u32 caps = host->caps;

	return MODE(LEGACY) | modes_if(caps & MMC_CAP_SD_HIGHSPEED, MODE(HS)) |
	       modes_if(caps & MMC_CAP_UHS_SDR12, MODE(SDR12)) |
	       modes_if(caps & MMC_CAP_UHS_SDR25, MODE(SDR12) | MODE(SDR25)) |
	       modes_if(caps & (MMC_CAP_UHS_SDR50 | MMC_CAP_UHS_SDR104),
			MODE(SDR12) | MODE(SDR25) | MODE(SDR50)) |
	       modes_if(caps & MMC_CAP_UHS_DDR50, MODE(DDR50)) |
	       modes_if(caps & MMC_CAP_UHS_SDR104, MODE(SDR104));
}

static u32 sd_card_modes(const struct mmc_card *card)
{
	u32 uhs = card->sw_caps.sd3_bus_mode;

	return MODE(LEGACY) | modes_if(card->sw_caps.hs_max_dtr, MODE(HS)) |
	       modes_if(uhs & SD_MODE_UHS_SDR50, MODE(SDR50)) |
	       modes_if(uhs & SD_MODE_UHS_DDR50, MODE(DDR50)) |
	       modes_if(uhs & SD_MODE_UHS_SDR104, MODE(SDR104));
}

static u32 emmc_host_modes(const struct mmc_host *host)
{
	return MODE(LEGACY) |
	       modes_if(host->caps & MMC_CAP_MMC_HIGHSPEED, MODE(HS)) |
	       modes_if(host->caps & MMC_CAP_DDR, MODE(DDR52)) |
	       modes_if(host->caps2 & MMC_CAP2_HS200, MODE(HS200)) |
	       modes_if(host->caps2 & MMC_CAP2_HS400, MODE(HS400));
}

static u32 emmc_card_modes(const struct mmc_card *card)
{
	u32 type = card->ext_csd.raw_card_type;

	return MODE(LEGACY) | modes_if(type & EXT_CSD_CARD_TYPE_HS, MODE(HS)) |
	       modes_if(type & EXT_CSD_CARD_TYPE_DDR_52, MODE(DDR52)) |
	       modes_if(type & EXT_CSD_CARD_TYPE_HS200, MODE(HS200)) |
	       modes_if(type & EXT_CSD_CARD_TYPE_HS400, MODE(HS400));
}

static u32 host_width(const struct mmc_card *card)
{
	if (mmc_card_mmc(card) && (card->host->caps & MMC_CAP_8_BIT_DATA))
		return 8;
	return card->host->caps & MMC_CAP_4_BIT_DATA ? 4 : 1;
}

static u32 card_width(const struct mmc_card *card)
{
	if (mmc_card_mmc(card))
		return card->csd.mmca_vsn >= CSD_SPEC_VER_4 ? 8 : 1;
	return card->scr.bus_widths & SD_SCR_BUS_WIDTH_4 ? 4 : 1;
}

/* A card lists its UHS modes only once it signals at 1.8 V. */
static bool may_hide_modes(const struct mmc_link *mmc)
{
	const struct mmc_card *card = mmc->card;

	return !mmc_card_mmc(card) && card->scr.sda_spec3 &&
	       mmc->settled.signal_mv == 3300 &&
	       !(sd_card_modes(card) & ~(MODE(LEGACY) | MODE(HS)));
}

static int put_sample(struct sk_buff *skb, const struct mmc_sample *sample)
{
	if (blklat_put_known(skb, BLKLAT_A_MMC_MODE, sample->mode) ||
	    blklat_put_known(skb, BLKLAT_A_MMC_WIDTH, sample->width) ||
	    blklat_put_known(skb, BLKLAT_A_MMC_SIGNAL_MV, sample->signal_mv) ||
	    blklat_put_known(skb, BLKLAT_A_MMC_CLOCK_HZ, sample->clock_hz) ||
	    blklat_put_known(skb, BLKLAT_A_MMC_ACTUAL_CLOCK_HZ,
			     sample->actual_clock_hz))
		return -EMSGSIZE;
	return 0;
}

static int mmc_put(struct sk_buff *skb, struct blklat_link *link)
{
	const struct mmc_link *mmc = to_mmc(link);
	const struct mmc_card *card = mmc->card;
	struct mmc_host *host = card->host;
	bool emmc = mmc_card_mmc(card);

	if (nla_put_string(skb, BLKLAT_A_MMC_HOST, mmc_hostname(host)) ||
	    blklat_put_flag(skb, BLKLAT_A_MMC_EMMC, emmc) ||
	    blklat_put_flag(skb, BLKLAT_A_MMC_ASLEEP,
			    READ_ONCE(host->ios.power_mode) == MMC_POWER_OFF) ||
	    put_sample(skb, &mmc->settled) ||
	    nla_put_u32(skb, BLKLAT_A_MMC_HOST_MODES,
			emmc ? emmc_host_modes(host) : sd_host_modes(host)) ||
	    nla_put_u32(skb, BLKLAT_A_MMC_HOST_WIDTH, host_width(card)) ||
	    nla_put_u32(skb, BLKLAT_A_MMC_CARD_MODES,
			emmc ? emmc_card_modes(card) : sd_card_modes(card)) ||
	    nla_put_u32(skb, BLKLAT_A_MMC_CARD_WIDTH, card_width(card)) ||
	    blklat_put_flag(skb, BLKLAT_A_MMC_CARD_MAY_HIDE_MODES,
			    may_hide_modes(mmc)) ||
	    /* The "host software queue" borrows the engine's flag. */
	    blklat_put_flag(skb, BLKLAT_A_MMC_COMMAND_QUEUE,
			    host->cqe_enabled && !host->hsq_enabled))
		return -EMSGSIZE;
	return 0;
}

static const struct blklat_link_ops mmc_ops = {
	.type = BLKLAT_LINK_TYPE_MMC,
	.attr = BLKLAT_A_LINK_MMC,
	.poll = mmc_poll,
	.put = mmc_put,
};

struct blklat_link *blklat_mmc_link(struct device *dev)
{
	struct mmc_link *mmc = kzalloc(sizeof(*mmc), GFP_KERNEL);

	if (!mmc)
		return ERR_PTR(-ENOMEM);
	mmc->link.ops = &mmc_ops;
	mmc->card = container_of(dev, struct mmc_card, dev);
	mmc->knows_actual_clock = knows_actual_clock(mmc->card->host);
	mmc->settled = take_sample(mmc);
	return &mmc->link;
}
