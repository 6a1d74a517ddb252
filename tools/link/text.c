// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <string.h>

#include "base/print.h"
#include "base/units.h"
#include "link/mmc.h"
#include "link/pcie.h"
#include "link/text.h"
#include "link/transport.h"
#include "link/usb.h"

#define ROW_INDENT 11

/* @row is the text of the row that is being put together. */
struct sheet {
	const struct disk *disk;
	const struct link *link;
	const struct neighbours *neighbours;
	struct verdict verdict;
	struct words *row;
};

static void end_row(const struct sheet *sheet, const char *tag)
{
	if (sheet->row->length)
		say_from(printf("  %-*s", ROW_INDENT - 2, tag), ROW_INDENT,
			 "%s", words_text(sheet->row));
	words_clear(sheet->row);
}

/* Start another item of the row's list. */
static struct words *item(const struct sheet *sheet)
{
	if (sheet->row->length)
		words_add(sheet->row, ", ");
	return sheet->row;
}

static void add_sharing(const struct sheet *sheet, unsigned int hop)
{
	const struct neighbours *neighbours = sheet->neighbours;
	const char *lead = "shared with ";

	for (size_t i = 0; neighbours && i < neighbours->count; i++) {
		if (!neighbour_shares(&neighbours->disks[i], sheet->disk, hop))
			continue;
		words_add(item(sheet), "%s%s", lead, neighbours->disks[i].name);
		lead = "";
	}
}

static void print_ceiling(const struct sheet *sheet)
{
	if (sheet->verdict.wire_bytes_per_s) {
		words_add(sheet->row, "%s",
			  ceiling_rate(sheet->verdict.wire_bytes_per_s).text);
		words_add(sheet->row, " on the wire, about ");
		words_add(sheet->row, "%s",
			  ceiling_rate(sheet->verdict.data_bytes_per_s).text);
		words_add(sheet->row, " of data");
	} else {
		words_add(sheet->row, "unknown");
	}
	end_row(sheet, "ceiling");
}

static void add_end(const struct sheet *sheet, const struct pcie_end *end,
		    struct pcie_speed best)
{
	static const char *const states[] = {
		[BLKLAT_PCIE_STATE_UNREAD] = "not read",
		[BLKLAT_PCIE_STATE_READ] = "does not say what it can do",
		[BLKLAT_PCIE_STATE_ASLEEP] = "left asleep",
		[BLKLAT_PCIE_STATE_GONE] = "no answer",
	};

	words_add(sheet->row, "%s  ", end->address);
	if (best.gen)
		words_add(sheet->row, "can do Gen%u x%u", best.gen, best.width);
	else
		words_add(sheet->row, "%s", states[end->state]);
}

static void print_end(const struct sheet *sheet, const struct pcie_end *end)
{
	static const char *const tags[] = { "", "port", "switch", "drive" };
	const char *names[PCIE_MAX_LATCHED];
	unsigned int count = pcie_latched(end, names);

	for (unsigned int i = 0; i < count; i++)
		words_add(sheet->row, "%s %s", i ? "" : "; latched", names[i]);
	end_row(sheet, tags[end->kind]);
}

static void print_ends(const struct sheet *sheet, unsigned int index)
{
	struct pcie_reading hop = pcie_read_hop(&sheet->link->pcie, index);
	const struct pcie_hop *ends = &sheet->link->pcie.hops[index];

	if (ends->above.kind) {
		add_end(sheet, &ends->above, hop.above);
		if (hop.target)
			words_add(item(sheet), "set to Gen%u", hop.target);
		if (hop.dt_gen && hop.dt_gen != hop.target)
			words_add(item(sheet), "device tree says Gen%u",
				  hop.dt_gen);
		print_end(sheet, &ends->above);
	}
	add_end(sheet, &ends->below, hop.below);
	print_end(sheet, &ends->below);
}

static void print_hop(const struct sheet *sheet, unsigned int index,
		      const char *tag)
{
	const struct pcie_link *pcie = &sheet->link->pcie;
	struct pcie_reading hop = pcie_read_hop(pcie, index);
	const struct pcie_hop *ends = &pcie->hops[index];

	if (hop.tunnelled) {
		words_add(sheet->row, "a tunnel");
	} else if (hop.now.gen) {
		words_add(sheet->row, "Gen%u x%u", hop.now.gen, hop.now.width);
		if (pcie->nr_hops > 1 && (int)index == sheet->verdict.hop &&
		    sheet->verdict.wire_bytes_per_s)
			words_add(sheet->row, " (the limit)");
		/* Equalization came with Gen3. */
		if (hop.now.gen >= 3 || hop.asked >= 3)
			words_add(item(sheet), "%sequalized",
				  pcie_hop_equalized(ends) ? "" : "not ");
		words_add(item(sheet), "ASPM %s", pcie_hop_aspm(ends) ?: "off");
	} else {
		words_add(sheet->row, "speed unknown");
	}
	if (index == pcie->nr_hops - 1 && pcie_payload_bytes(pcie))
		words_add(item(sheet), "payload %u bytes",
			  pcie_payload_bytes(pcie));
	add_sharing(sheet, index);
	end_row(sheet, tag);
}

static void print_errors(const struct sheet *sheet)
{
	const struct link *link = sheet->link;
	bool root_read = link->pcie.hops[0].above.state ==
			 BLKLAT_PCIE_STATE_READ;
	struct link_errors errors;

	if (link_errors_total(link, &errors)) {
		words_add(sheet->row, "%" PRIu64 " corrected",
			  errors.corrected);
		pcie_add_error_kinds(sheet->row, &errors);
		words_add(item(sheet), "%" PRIu64 " uncorrected",
			  errors.uncorrected);
	} else {
		words_add(sheet->row, "unknown");
	}
	if (link_errors_rise(link, &errors))
		words_add(sheet->row, "; %" PRIu64 " new in %s",
			  errors.corrected + errors.uncorrected,
			  duration(link->window_ns).text);
	if (root_read)
		words_add(sheet->row, "; reporting is %s",
			  pcie_reports_errors(&link->pcie) ? "on" : "off");
	end_row(sheet, "errors");
}

static void print_pcie(const struct sheet *sheet)
{
	unsigned int count = sheet->link->pcie.nr_hops;
	char tag[16];

	for (unsigned int i = 0; i < count; i++) {
		snprintf(tag, sizeof(tag), "hop %u", i + 1);
		if (count > 1)
			print_hop(sheet, i, tag);
		print_ends(sheet, i);
	}
	if (count == 1)
		print_hop(sheet, 0, "link");
	print_errors(sheet);
}

static void add_mmc_best(struct words *row, uint32_t modes, uint32_t width)
{
	enum blklat_mmc_mode best = mmc_best_mode(modes, width);

	if (best)
		words_add(row, "can do %s x%u", mmc_mode_name(best), width);
	else
		words_add(row, "does not say what it can do");
}

static void print_mmc(const struct sheet *sheet)
{
	const struct mmc_link *mmc = &sheet->link->mmc;
	struct words *row = sheet->row;

	words_add(row, "%s  ", mmc->host);
	add_mmc_best(row, mmc->host_modes, mmc->host_width);
	end_row(sheet, "host");

	add_mmc_best(row, mmc->card_modes, mmc->card_width);
	if (mmc->card_may_hide_modes)
		words_add(item(sheet), "and perhaps more at 1.8 V");
	end_row(sheet, "card");

	if (sheet->verdict.width) {
		words_add(row, "%.4g MHz", mmc_clock_hz(mmc) / 1e6);
		if (!mmc->actual_clock_hz)
			words_add(row, " asked for");
		else if (mmc->clock_hz && mmc->clock_hz != mmc->actual_clock_hz)
			words_add(row, " of %.4g asked for",
				  mmc->clock_hz / 1e6);
		if (mmc->signal_mv)
			words_add(item(sheet), "%.2g V", mmc->signal_mv / 1e3);
	}
	words_add(item(sheet), "command queueing %s",
		  mmc->command_queue ? "on" : "off");
	end_row(sheet, "link");
}

static void add_usb_speed(struct words *row, const char *lead, uint32_t kbps)
{
	words_add(row, "%s ", lead);
	if (kbps)
		usb_add_speed(row, kbps);
	else
		words_add(row, "unknown");
}

static void print_usb(const struct sheet *sheet)
{
	const struct usb_link *usb = &sheet->link->usb;
	struct words *row = sheet->row;

	words_add(row, "%s  ", usb->host);
	add_usb_speed(row, "best port", usb->host_max_kbps);
	end_row(sheet, "host");

	for (unsigned int i = 0; i < usb->nr_hops; i++) {
		const struct usb_hop *hop = &usb->hops[i];

		words_add(row, "%s  %04x:%04x", hop->address, hop->vendor,
			  hop->product);
		add_usb_speed(item(sheet), "speed", hop->kbps);
		add_usb_speed(item(sheet), "best", hop->max_kbps);
		add_sharing(sheet, i);
		end_row(sheet, i == usb->nr_hops - 1 ? "drive" : "hub");
	}

	words_add(row, "%s", usb->driver);
	if (!usb->offers_uas)
		words_add(item(sheet), "as the drive does not offer UAS");
	end_row(sheet, "driver");
}

static void print_changes(const struct sheet *sheet)
{
	const struct link *link = sheet->link;

	if (link->nr_change_ages)
		words_add(sheet->row, "%" PRIu64 ", the latest %s ago",
			  link->changes,
			  duration(link->change_ages_ns[0]).text);
	end_row(sheet, "changes");
}

void link_print(const struct disk *disk, const struct neighbours *neighbours)
{
	static void (*const print_path[])(const struct sheet *) = {
		[LINK_PCIE] = print_pcie,
		[LINK_MMC] = print_mmc,
		[LINK_USB] = print_usb,
	};
	WORDS(row);
	const struct sheet sheet = {
		.disk = disk,
		.link = &disk->link,
		.neighbours = neighbours,
		.verdict = link_judge(&disk->link),
		.row = &row,
	};

	say(0, "%s  %s", disk->name, link_answer(&row, &disk->link, "  "));
	words_clear(&row);
	if (disk->link.type == LINK_NONE)
		return;

	print_ceiling(&sheet);
	print_path[disk->link.type](&sheet);
	print_changes(&sheet);
	say(0, "%s", link_remedy(&row, &disk->link));
}

enum colour verdict_colour(enum link_verdict verdict)
{
	if (verdict_is_fault(verdict))
		return RED;
	if (verdict == VERDICT_LIMITED)
		return YELLOW;
	return verdict == VERDICT_OK ? GREEN : PLAIN;
}
