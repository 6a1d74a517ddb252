// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <strings.h>

#include "link/ceiling.h"
#include "link/expect.h"
#include "link/mmc.h"
#include "link/usb.h"

/* Width 0 stands for any. */
static const unsigned int pcie_widths[] = { 0, 1, 2, 4, 8, 12, 16, 32 };

static const struct {
	const char *word;
	uint32_t kbps;
} usb_words[] = {
	{ "usb2", USB2_KBPS },	     { "usb3", USB3_KBPS },
	{ "480Mb/s", USB2_KBPS },    { "5Gb/s", USB3_KBPS },
	{ "10Gb/s", 2 * USB3_KBPS }, { "20Gb/s", 4 * USB3_KBPS },
};

/* There are few enough words to spell each one, and compare. */
static bool spells_pcie(const char *word, unsigned int gen, unsigned int width)
{
	char lanes[16] = "", as_gen[32], as_rate[32];

	if (width)
		snprintf(lanes, sizeof(lanes), "x%u", width);
	if (!gen)
		return width && !strcasecmp(word, lanes);
	snprintf(as_gen, sizeof(as_gen), "gen%u%s", gen, lanes);
	snprintf(as_rate, sizeof(as_rate), "%gGT/s%s", pcie_gts(gen), lanes);
	return !strcasecmp(word, as_gen) || !strcasecmp(word, as_rate);
}

static bool parse_pcie(struct expectation *expect, const char *word)
{
	expect->type = LINK_PCIE;
	for (unsigned int gen = 0; gen <= PCIE_MAX_GEN; gen++) {
		for (size_t i = 0; i < sizeof(pcie_widths) / sizeof(int); i++) {
			if (spells_pcie(word, gen, pcie_widths[i])) {
				expect->speed = gen;
				expect->width = pcie_widths[i];
				return true;
			}
		}
	}
	return false;
}

static bool parse_mmc(struct expectation *expect, const char *word)
{
	expect->type = LINK_MMC;
	for (enum blklat_mmc_mode mode = BLKLAT_MMC_MODE_SDR12;
	     mode < MMC_MODES; mode++) {
		if (!strcasecmp(word, mmc_mode_name(mode))) {
			expect->emmc = mode >= BLKLAT_MMC_MODE_DDR52;
			expect->speed = mmc_mode_mts(mode);
			return true;
		}
	}
	return false;
}

static bool parse_usb(struct expectation *expect, const char *word)
{
	expect->type = LINK_USB;
	for (size_t i = 0; i < sizeof(usb_words) / sizeof(*usb_words); i++) {
		if (!strcasecmp(word, usb_words[i].word)) {
			expect->speed = usb_words[i].kbps;
			return true;
		}
	}
	return false;
}

bool expect_parse(struct expectation *expect, const char *word)
{
	*expect = (struct expectation){ .word = word };
	return parse_pcie(expect, word) || parse_mmc(expect, word) ||
	       parse_usb(expect, word);
}

const char *expect_kind(const struct expectation *expect)
{
	if (expect->type == LINK_MMC)
		return expect->emmc ? "eMMC" : "SD";
	return expect->type == LINK_PCIE ? "PCIe" : "USB";
}

bool expect_applies(const struct expectation *expect, const struct link *link)
{
	return link->type == expect->type &&
	       (link->type != LINK_MMC || link->mmc.emmc == expect->emmc);
}

/*
 * An unknown verdict on a card or a USB disk doubts only whether it could do
 * more. On PCIe it means that part of the path is hidden.
 */
static uint32_t known_speed(const struct link *link,
			    const struct verdict *verdict)
{
	if (link->type == LINK_PCIE)
		return verdict->verdict == VERDICT_UNKNOWN ? 0 : verdict->gen;
	if (link->type == LINK_USB)
		return usb_path_kbps(&link->usb);
	return verdict->width ? mmc_mode_mts(link->mmc.mode) : 0;
}

enum expect_result expect_judge(const struct expectation *expect,
				const struct link *link)
{
	struct verdict verdict = link_judge(link);
	uint32_t speed;

	if (!expect_applies(expect, link) ||
	    verdict.verdict == VERDICT_UNSTABLE ||
	    verdict.verdict == VERDICT_DOWN)
		return EXPECT_UNMET;
	speed = known_speed(link, &verdict);
	if (!speed)
		return EXPECT_UNKNOWN;
	return speed >= expect->speed && verdict.width >= expect->width ?
		       EXPECT_MET :
		       EXPECT_UNMET;
}

enum expect_result expect_judge_all(const struct expectation *expect,
				    const struct snapshot *snapshot)
{
	enum expect_result all = snapshot->disk_count ? EXPECT_MET :
							EXPECT_UNMET;
	const struct disk *disk;

	for_each_disk(disk, snapshot) {
		enum expect_result one = expect_judge(expect, &disk->link);

		if (all != EXPECT_UNMET && one != EXPECT_MET)
			all = one;
	}
	return all;
}
