// SPDX-License-Identifier: GPL-2.0-only
/* The rules and the words for an SD card or eMMC. */
#include <strings.h>

#include "link/board.h"
#include "link/transport.h"
#include "uapi/blklat.h"

/* Hosts divide their clock, so few reach a mode's figure exactly. */
#define FULL_CLOCK_PERCENT 80
#define USABLE_PERCENT 94
#define MMC_MODES (BLKLAT_MMC_MODE_HS400 + 1)

static const struct {
	const char *name;
	unsigned int mhz;
	unsigned int edges;
	unsigned int min_width;
} modes[MMC_MODES] = {
	[BLKLAT_MMC_MODE_UNKNOWN] = { "unknown", 0, 0, 0 },
	[BLKLAT_MMC_MODE_LEGACY] = { "legacy", 25, 1, 1 },
	[BLKLAT_MMC_MODE_HS] = { "HS", 50, 1, 1 },
	[BLKLAT_MMC_MODE_SDR12] = { "SDR12", 25, 1, 4 },
	[BLKLAT_MMC_MODE_SDR25] = { "SDR25", 50, 1, 4 },
	[BLKLAT_MMC_MODE_SDR50] = { "SDR50", 100, 1, 4 },
	[BLKLAT_MMC_MODE_DDR50] = { "DDR50", 50, 2, 4 },
	[BLKLAT_MMC_MODE_SDR104] = { "SDR104", 208, 1, 4 },
	[BLKLAT_MMC_MODE_DDR52] = { "DDR52", 52, 2, 4 },
	[BLKLAT_MMC_MODE_HS200] = { "HS200", 200, 1, 4 },
	[BLKLAT_MMC_MODE_HS400] = { "HS400", 200, 2, 8 },
};

static const char *const mmc_mode_keys[] = {
	"unknown", "legacy", "hs",    "sdr12", "sdr25", "sdr50",
	"ddr50",   "sdr104", "ddr52", "hs200", "hs400", NULL,
};

static const struct link_field mmc_fields[] = {
	ONE(TEXT, mmc_link, host, MMC_HOST),
	ONE(FLAG, mmc_link, emmc, MMC_EMMC),
	ONE(FLAG, mmc_link, asleep, MMC_ASLEEP),
	ONE(ENUM, mmc_link, mode, MMC_MODE, .names = mmc_mode_keys),
	ONE(NUMBER, mmc_link, width, MMC_WIDTH),
	ONE(NUMBER, mmc_link, signal_mv, MMC_SIGNAL_MV),
	ONE(NUMBER, mmc_link, clock_hz, MMC_CLOCK_HZ),
	ONE(NUMBER, mmc_link, actual_clock_hz, MMC_ACTUAL_CLOCK_HZ),
	ONE(NUMBER, mmc_link, host_modes, MMC_HOST_MODES),
	ONE(NUMBER, mmc_link, host_width, MMC_HOST_WIDTH),
	ONE(NUMBER, mmc_link, card_modes, MMC_CARD_MODES),
	ONE(NUMBER, mmc_link, card_width, MMC_CARD_WIDTH),
	ONE(FLAG, mmc_link, card_may_hide_modes, MMC_CARD_MAY_HIDE_MODES),
	ONE(FLAG, mmc_link, command_queue, MMC_COMMAND_QUEUE),
	{ NULL },
};

/* Millions of transfers a second on each line, at the full clock. */
static unsigned int mode_mts(enum blklat_mmc_mode mode)
{
	return modes[mode].mhz * modes[mode].edges;
}

/* The fastest in a set of modes that works on @width lines. */
static enum blklat_mmc_mode best_mode(uint32_t set, unsigned int width)
{
	enum blklat_mmc_mode best = BLKLAT_MMC_MODE_UNKNOWN;

	for (enum blklat_mmc_mode mode = 0; mode < MMC_MODES; mode++)
		if ((set >> mode & 1) && width >= modes[mode].min_width &&
		    mode_mts(mode) >= mode_mts(best))
			best = mode;
	return best;
}

static uint32_t clock_hz(const struct mmc_link *mmc)
{
	return mmc->actual_clock_hz ?: mmc->clock_hz;
}

static unsigned int common_width(const struct mmc_link *mmc)
{
	return min_u64(mmc->card_width, mmc->host_width);
}

/* On the lines that are in use. */
static enum blklat_mmc_mode common_mode(const struct mmc_link *mmc)
{
	return best_mode(mmc->card_modes & mmc->host_modes, mmc->width);
}

static enum blklat_mmc_mode host_mode(const struct mmc_link *mmc)
{
	return best_mode(mmc->host_modes, mmc->host_width);
}

static enum blklat_mmc_mode card_mode(const struct mmc_link *mmc)
{
	return best_mode(mmc->card_modes, mmc->card_width);
}

static bool slower_than(const struct mmc_link *mmc, enum blklat_mmc_mode mode)
{
	return mode_mts(mmc->mode) < mode_mts(mode);
}

static bool underclocked(const struct mmc_link *mmc)
{
	return clock_hz(mmc) <
	       modes[mmc->mode].mhz * 10000U * FULL_CLOCK_PERCENT;
}

static bool card_at_its_best(const struct mmc_link *mmc)
{
	return card_mode(mmc) && !mmc->card_may_hide_modes &&
	       !slower_than(mmc, card_mode(mmc)) &&
	       mmc->width >= mmc->card_width && !underclocked(mmc);
}

static bool is_known(const struct mmc_link *mmc)
{
	return !mmc->asleep && mmc->mode && clock_hz(mmc) &&
	       (mmc->width == 1 || mmc->width == 4 || mmc->width == 8);
}

static void judge(const struct link *link, struct verdict *verdict)
{
	const struct mmc_link *mmc = &link->mmc;

	verdict->variant = mmc->emmc;
	verdict->mode_on = mmc->command_queue;
	if (mmc->asleep)
		verdict_set(verdict, CAUSE_ASLEEP, 0);
	if (!is_known(mmc))
		return;

	verdict->hop = 0;
	verdict->width = mmc->width;
	verdict->speed = mode_mts(mmc->mode);
	verdict->signalling = mmc->mode;
	verdict->wire_bytes_per_s = (uint64_t)clock_hz(mmc) *
				    modes[mmc->mode].edges * mmc->width / 8;
	verdict->data_bytes_per_s =
		verdict->wire_bytes_per_s * USABLE_PERCENT / 100;

	if (slower_than(mmc, common_mode(mmc)))
		verdict_set(verdict, CAUSE_TRAINING, 0);
	else if (mmc->width < common_width(mmc))
		verdict_set(verdict,
			    link->changes ? CAUSE_TRAINING : CAUSE_NARROW, 0);
	else if (card_at_its_best(mmc))
		verdict_set(verdict, CAUSE_DRIVE, 0);
	else if (!host_mode(mmc) ||
		 ((mmc->card_may_hide_modes || !card_mode(mmc)) &&
		  slower_than(mmc, host_mode(mmc))))
		verdict_set(verdict, CAUSE_NO_LINK_INFO, 0);
	else
		verdict_set(verdict, CAUSE_PORT, 0);
}

static void add_label(const struct sheet *sheet, bool detailed)
{
	const struct mmc_link *mmc = &sheet->link->mmc;

	put(sheet, mmc->emmc ? "eMMC" : "SD");
	if (is_known(mmc))
		put(sheet, " %s x%u", modes[mmc->mode].name, mmc->width);
	if (is_known(mmc) && detailed)
		put(sheet, " (%.4g MHz)", clock_hz(mmc) / 1e6);
}

static void say_check_contact(const struct sheet *sheet)
{
	if (sheet->link->mmc.emmc)
		tell(sheet,
		     "dmesg may say why; another kernel would tell its driver from the chip.");
	else
		tell(sheet, "Clean and reseat the card, or try another card.");
}

static void say_training(const struct sheet *sheet, const struct mmc_link *mmc,
			 const char *ceiling)
{
	if (mmc->width < common_width(mmc))
		tell(sheet,
		     "Only %u of %u data lines %s in use: the board wires no more, or contact is poor.",
		     mmc->width, common_width(mmc),
		     mmc->width == 1 ? "is" : "are");
	if (slower_than(mmc, common_mode(mmc)))
		tell(sheet, "It runs at %s, %s, although both ends allow %s.",
		     modes[mmc->mode].name, ceiling,
		     modes[common_mode(mmc)].name);
	if (sheet->verdict.cause == CAUSE_NARROW)
		tell(sheet, "The board's schematic tells which.");
	else
		say_check_contact(sheet);
}

static void say_host_limits(const struct sheet *sheet,
			    const struct mmc_link *mmc, const char *ceiling)
{
	bool lacks_uhs = !mmc->emmc && host_mode(mmc) <= BLKLAT_MMC_MODE_HS;

	if (underclocked(mmc))
		tell(sheet,
		     "The host's actual clock is %.4g MHz, where %s allows %u, so the ceiling is %s.",
		     clock_hz(mmc) / 1e6, modes[mmc->mode].name,
		     modes[mmc->mode].mhz, ceiling);
	else if (lacks_uhs)
		tell(sheet, "The ceiling is %s.", ceiling);
	else
		tell(sheet, "%s is the best this %s can do%s.", ceiling,
		     mmc->emmc ? "host" : "slot",
		     slower_than(mmc, host_mode(mmc)) ? " with this card" : "");
	if (lacks_uhs)
		tell(sheet,
		     "The host offers no UHS mode. The slot may lack the 1.8 V supply for that, or only the device tree may lack it: the board's schematic tells which.");
	else if (mmc->card_may_hide_modes)
		tell(sheet,
		     "The host offers no faster UHS mode, and at 3.3 V a card does not reveal its own.");
	else if (slower_than(mmc, card_mode(mmc)))
		tell(sheet, "The host does not offer the card's %s.",
		     modes[card_mode(mmc)].name);
	else if (mmc->width < mmc->card_width)
		tell(sheet, "The host has %u of the card's %u data lines.",
		     mmc->width, mmc->card_width);
}

static void say_no_info(const struct sheet *sheet, const struct mmc_link *mmc)
{
	if (sheet->link->sysfs_only)
		tell(sheet,
		     "Sysfs does not show a card's speed: that takes the module.");
	else if (!is_known(mmc) || !host_mode(mmc))
		tell(sheet,
		     "The host is changing modes, or uses one that blklat does not know.");
	else
		tell(sheet,
		     "The host offers %s, but at 3.3 V a card does not reveal its UHS modes. If this one is marked UHS-I, the switch to 1.8 V failed: power off fully, and reseat it.",
		     modes[host_mode(mmc)].name);
}

static void remedy(const struct sheet *sheet)
{
	const struct mmc_link *mmc = &sheet->link->mmc;
	struct label ceiling = ceiling_rate(sheet->verdict.wire_bytes_per_s);

	switch (sheet->verdict.cause) {
	case CAUSE_DRIVE:
		tell(sheet, "The card runs at its own best, a ceiling of %s.",
		     ceiling.text);
		break;
	case CAUSE_PORT:
		say_host_limits(sheet, mmc, ceiling.text);
		break;
	case CAUSE_TRAINING:
	case CAUSE_NARROW:
		say_training(sheet, mmc, ceiling.text);
		break;
	case CAUSE_RETRAINS:
		say_check_contact(sheet);
		break;
	case CAUSE_ASLEEP:
		tell(sheet,
		     "The card is powered off. Ask again while it is in use.");
		break;
	default:
		say_no_info(sheet, mmc);
	}
}

static void add_mmc_best(const struct sheet *sheet, uint32_t set,
			 uint32_t width)
{
	enum blklat_mmc_mode best = best_mode(set, width);

	if (best)
		put(sheet, "can do %s x%u", modes[best].name, width);
	else
		put(sheet, "does not say what it can do");
}

static void print_mmc(const struct sheet *sheet)
{
	const struct mmc_link *mmc = &sheet->link->mmc;

	if (sheet->link->sysfs_only)
		return;

	put(sheet, "%s  ", mmc->host);
	add_mmc_best(sheet, mmc->host_modes, mmc->host_width);
	sheet_row(sheet, "host");

	add_mmc_best(sheet, mmc->card_modes, mmc->card_width);
	if (mmc->card_may_hide_modes)
		item(sheet, "and perhaps more at 1.8 V");
	sheet_row(sheet, "card");

	if (sheet->verdict.width) {
		put(sheet, "%.4g MHz", clock_hz(mmc) / 1e6);
		if (!mmc->actual_clock_hz)
			put(sheet, " asked for");
		else if (mmc->clock_hz && mmc->clock_hz != mmc->actual_clock_hz)
			put(sheet, " of %.4g asked for", mmc->clock_hz / 1e6);
		if (mmc->signal_mv)
			item(sheet, "%.2g V", mmc->signal_mv / 1e3);
	}
	item(sheet, "%s", link_mode(sheet->link));
	sheet_row(sheet, "link");
}

static json_t *mode_json(enum blklat_mmc_mode mode)
{
	return json_text(mode ? mmc_mode_keys[mode] : "");
}

static json_t *mmc_end_json(uint32_t set, uint32_t width)
{
	return json_pack("{so so}", "max_mode",
			 mode_json(best_mode(set, width)), "max_width",
			 json_known(width));
}

static void add_json(const struct sheet *sheet, json_t *link)
{
	const struct mmc_link *mmc = &sheet->link->mmc;
	json_t *object = json_object();

	json_set(object, "address", json_text(mmc->host));
	json_set(object, "emmc", json_boolean(mmc->emmc));
	json_set(object, "mode", mode_json(mmc->mode));
	json_set(object, "width", json_known(mmc->width));
	json_set(object, "signal_mv", json_known(mmc->signal_mv));
	json_set(object, "clock_hz", json_known(mmc->clock_hz));
	json_set(object, "actual_clock_hz", json_known(mmc->actual_clock_hz));
	json_set(object, "command_queue",
		 sheet->link->sysfs_only ? json_null() :
					   json_boolean(mmc->command_queue));
	json_set(object, "above",
		 mmc_end_json(mmc->host_modes, mmc->host_width));
	json_set(object, "below",
		 mmc_end_json(mmc->card_may_hide_modes ? 0 : mmc->card_modes,
			      mmc->card_width));
	json_set(object, "shared_with", sharing_json(sheet, ""));
	json_set(link, "hops", json_pack("[o]", object));
}

static bool parse(struct expectation *expect)
{
	for (unsigned int i = BLKLAT_MMC_MODE_SDR12; i < MMC_MODES; i++) {
		expect->variant = i >= BLKLAT_MMC_MODE_DDR52;
		expect->kind = expect->variant ? "eMMC" : "SD";
		expect->speed = mode_mts(i);
		if (!strcasecmp(expect->word, modes[i].name))
			return true;
	}
	return false;
}

static void find_experiment(const struct link *link,
			    const struct complaint *complaint,
			    struct experiment *experiment)
{
	if (link->mmc.command_queue && is_raspberry_pi(complaint->machine) &&
	    complaint->kind != COMPLAINT_WAKING)
		words_say(
			&experiment->what,
			"Some cards fail with command queueing, which is on. As an experiment, add dtparam=sd_cqe=off" PI_CONFIG
			", and reboot. That is slower, so remove it if nothing changes.");
	else if (complaint->kind == COMPLAINT_RETRIES && !link->mmc.emmc)
		words_say(
			&experiment->what,
			"Suspect the card or its contacts: back it up, and then clean and reseat it, or try another card.");
}

const struct transport mmc_transport = {
	.name = "mmc",
	.facts = { ONE(NEST, link, mmc, LINK_MMC, .members = mmc_fields) },
	.modes = { "command queueing off", "command queueing on" },
	.state = "%g MT/s, %u-bit",
	.state_kts = 1e3,
	.long_stall_ms = BLKLAT_LONG_MS,
	.judge = judge,
	.label = add_label,
	.remedy = remedy,
	.print = print_mmc,
	.json = add_json,
	.parse = parse,
	.find_experiment = find_experiment,
};
