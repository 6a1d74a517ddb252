// SPDX-License-Identifier: GPL-2.0-only
/* The rules and the words for an SD card or eMMC. */
#include "link/ceiling.h"
#include "link/mmc.h"
#include "link/transport.h"

/* Hosts divide their clock, so few reach a mode's figure exactly. */
#define FULL_CLOCK_PERCENT 80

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

const char *mmc_mode_name(enum blklat_mmc_mode mode)
{
	return modes[mode].name;
}

unsigned int mmc_mode_mts(enum blklat_mmc_mode mode)
{
	return modes[mode].mhz * modes[mode].edges;
}

enum blklat_mmc_mode mmc_best_mode(uint32_t set, unsigned int width)
{
	enum blklat_mmc_mode best = BLKLAT_MMC_MODE_UNKNOWN;

	for (enum blklat_mmc_mode mode = 0; mode < MMC_MODES; mode++)
		if ((set >> mode & 1) && width >= modes[mode].min_width &&
		    mmc_mode_mts(mode) >= mmc_mode_mts(best))
			best = mode;
	return best;
}

uint32_t mmc_clock_hz(const struct mmc_link *mmc)
{
	return mmc->actual_clock_hz ?: mmc->clock_hz;
}

static unsigned int common_width(const struct mmc_link *mmc)
{
	return mmc->card_width < mmc->host_width ? mmc->card_width :
						   mmc->host_width;
}

static enum blklat_mmc_mode common_mode(const struct mmc_link *mmc)
{
	return mmc_best_mode(mmc->card_modes & mmc->host_modes,
			     common_width(mmc));
}

static enum blklat_mmc_mode host_mode(const struct mmc_link *mmc)
{
	return mmc_best_mode(mmc->host_modes, mmc->host_width);
}

static enum blklat_mmc_mode card_mode(const struct mmc_link *mmc)
{
	return mmc_best_mode(mmc->card_modes, mmc->card_width);
}

static bool slower_than(const struct mmc_link *mmc, enum blklat_mmc_mode mode)
{
	return mmc_mode_mts(mmc->mode) < mmc_mode_mts(mode);
}

static bool underclocked(const struct mmc_link *mmc)
{
	return mmc_clock_hz(mmc) <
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
	return !mmc->asleep && mmc->mode && mmc_clock_hz(mmc) &&
	       (mmc->width == 1 || mmc->width == 4 || mmc->width == 8);
}

static void judge(const struct link *link, struct verdict *verdict)
{
	const struct mmc_link *mmc = &link->mmc;

	if (mmc->asleep)
		verdict_set(verdict, VERDICT_UNKNOWN, CAUSE_ASLEEP, 0);
	if (!is_known(mmc))
		return;

	verdict->hop = 0;
	verdict->width = mmc->width;
	verdict->wire_bytes_per_s = mmc_wire_rate(
		(uint64_t)mmc_clock_hz(mmc) * modes[mmc->mode].edges,
		mmc->width);
	verdict->data_bytes_per_s = mmc_data_rate(verdict->wire_bytes_per_s);

	if (slower_than(mmc, common_mode(mmc)) ||
	    mmc->width < common_width(mmc))
		verdict_set(verdict, VERDICT_DEGRADED, CAUSE_TRAINING, 0);
	else if (card_at_its_best(mmc))
		verdict_set(verdict, VERDICT_OK, CAUSE_DRIVE, 0);
	else if (!host_mode(mmc) ||
		 ((mmc->card_may_hide_modes || !card_mode(mmc)) &&
		  slower_than(mmc, host_mode(mmc))))
		verdict_set(verdict, VERDICT_UNKNOWN, CAUSE_NO_LINK_INFO, 0);
	else
		verdict_set(verdict, VERDICT_OK, CAUSE_PORT, 0);
}

static void add_label(struct words *words, const struct link *link,
		      const struct verdict *verdict)
{
	words_add(words, link->mmc.emmc ? "eMMC" : "SD");
	if (verdict->width)
		words_add(words, " %s x%u", mmc_mode_name(link->mmc.mode),
			  verdict->width);
}

static void detail(struct words *words, const struct link *link,
		   const struct verdict *verdict)
{
	if (verdict->width)
		words_add(words, " (%.4g MHz)", mmc_clock_hz(&link->mmc) / 1e6);
}

static void say_check_contact(struct words *words, const struct mmc_link *mmc)
{
	words_say(
		words,
		mmc->emmc ?
			"Look for tuning errors in dmesg; reseat a removable module, or try another kernel." :
			"Clean and reseat the card, remove any extender, or try another card.");
}

static void say_training(struct words *words, const struct mmc_link *mmc,
			 uint64_t wire)
{
	if (mmc->width < common_width(mmc))
		words_say(
			words,
			"Only %u of %u data lines %s in use: the board wires no more, or contact is poor.",
			mmc->width, common_width(mmc),
			mmc->width == 1 ? "is" : "are");
	if (slower_than(mmc, common_mode(mmc))) {
		words_say(words, "It runs at %s, ", mmc_mode_name(mmc->mode));
		words_add(words, "%s", ceiling_rate(wire).text);
		words_add(words, ", although both ends allow %s.",
			  mmc_mode_name(common_mode(mmc)));
	}
	say_check_contact(words, mmc);
}

static void say_host_limits(struct words *words, const struct mmc_link *mmc,
			    uint64_t wire)
{
	words_add(words, "%s", ceiling_rate(wire).text);
	words_add(words, " is the best this %s can do%s.",
		  mmc->emmc ? "host" : "slot",
		  slower_than(mmc, host_mode(mmc)) ? " with this card" : "");
	if (underclocked(mmc))
		words_say(words, "Its actual clock is %.4g of %s's %u MHz.",
			  mmc_clock_hz(mmc) / 1e6, mmc_mode_name(mmc->mode),
			  modes[mmc->mode].mhz);
	if (mmc->card_may_hide_modes)
		words_say(
			words,
			"The host offers no faster UHS mode, and at 3.3 V a card does not reveal its own.");
	else if (slower_than(mmc, card_mode(mmc)))
		words_say(words, "The host does not offer the card's %s.",
			  mmc_mode_name(card_mode(mmc)));
	else if (mmc->width < mmc->card_width)
		words_say(words, "The host has %u of the card's %u data lines.",
			  mmc->width, mmc->card_width);
}

static void say_no_info(struct words *words, const struct mmc_link *mmc)
{
	if (!is_known(mmc) || !host_mode(mmc)) {
		words_say(
			words,
			"The host is changing modes, or uses one that blklat does not know.");
		return;
	}
	words_say(
		words,
		"The host offers %s, but at 3.3 V a card does not reveal its UHS modes. If this one is marked UHS-I, the switch to 1.8 V failed: power off fully, and reseat it.",
		mmc_mode_name(host_mode(mmc)));
}

static void remedy(struct words *words, const struct link *link,
		   const struct verdict *verdict)
{
	const struct mmc_link *mmc = &link->mmc;

	switch (verdict->cause) {
	case CAUSE_DRIVE:
		words_say(words,
			  "The card runs at its own best, a ceiling of ");
		words_add(words, "%s",
			  ceiling_rate(verdict->wire_bytes_per_s).text);
		words_add(words, ".");
		break;
	case CAUSE_PORT:
		say_host_limits(words, mmc, verdict->wire_bytes_per_s);
		break;
	case CAUSE_TRAINING:
		say_training(words, mmc, verdict->wire_bytes_per_s);
		break;
	case CAUSE_RETRAINS:
		say_check_contact(words, mmc);
		break;
	case CAUSE_ASLEEP:
		words_say(
			words,
			"The card is powered off. Ask again while it is in use.");
		break;
	default:
		say_no_info(words, mmc);
	}
}

const struct link_transport mmc_transport = {
	.name = "mmc",
	.judge = judge,
	.label = add_label,
	.detail = detail,
	.remedy = remedy,
};
