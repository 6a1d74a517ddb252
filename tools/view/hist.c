// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/table.h"
#include "base/units.h"
#include "view/chart.h"
#include "view/hist.h"
#include "view/notes.h"

static const char *const headings[] = { "count", "IOPS",   "MB/s", "min",
					"mean",	 "p50",	   "p90",  "p99",
					"p99.9", "p99.99", "max" };

/* With no @requests, only the times are shown. */
static void add_row(struct table *table, const struct disk *disk,
		    const char *name, const struct hist *hist,
		    uint64_t requests, uint64_t bytes)
{
	double iops = disk_rate(disk, requests), rate = disk_rate(disk, bytes);
	uint64_t ns;

	table_cell(table, name);
	table_cell(table, requests ? amount_short((double)requests).text : "");
	table_cell(table, requests ? rate_short(iops).text : "");
	table_cell(table, requests ? rate_short(rate / 1e6).text : "");
	table_cell(table, duration_short(hist_min_ns(hist)).text);
	table_cell(table, duration_short(hist_mean_ns(hist)).text);
	for (size_t i = 0; i < SHOWN_PERCENTILES; i++) {
		ns = hist_percentile_ns(hist, shown_percentiles[i].percentile);
		table_cell(table, duration_short(ns).text);
	}
	table_cell(table, duration_short(hist_max_ns(hist)).text);
}

static void add_op(struct table *table, const struct disk *disk,
		   enum blklat_op op)
{
	static const char *const size_names[BLKLAT_SIZES] = { " <=4K", " <=32K",
							      " <=256K",
							      " >256K" };
	const struct op_stats *stats = &disk->ops[op];
	const struct size_stats *size;

	add_row(table, disk, op_name(op), &stats->device, op_requests(stats),
		stats->bytes);
	for (unsigned int i = 0; op_sizes(op) > 1 && i < BLKLAT_SIZES; i++) {
		size = &stats->sizes[i];
		if (size->device.count)
			add_row(table, disk, size_names[i], &size->device,
				size->device.count, size->bytes);
	}
	if (stats->total.count) {
		add_row(table, disk, " queue", &stats->queue, 0, 0);
		add_row(table, disk, " total", &stats->total, 0, 0);
	}
}

static void print_counts(const struct disk *disk, enum blklat_op op)
{
	WORDS(counts);

	for (enum op_count count = 0; count < OP_COUNTS; count++)
		if (disk->ops[op].counts[count])
			words_list(&counts, "%s %" PRIu64, op_count_name(count),
				   disk->ops[op].counts[count]);
	if (counts.length)
		say(0, "%s: %s", op_name(op), words_text(&counts));
}

static void print_disk(const struct disk *disk, const char *period)
{
	struct table table = {};
	enum blklat_op op;

	chart_print(disk, period);
	table_column(&table, "device", 0);
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		table_column(&table, headings[i], SCOLS_FL_RIGHT);
	for_each_op(op)
		if (op_requests(&disk->ops[op]))
			add_op(&table, disk, op);
	table_print(&table);

	for_each_op(op)
		print_counts(disk, op);
	if (disk->busy_ns == UNKNOWN)
		say(0,
		    "Queue and total times are unknown while iostats is off.");
	if (!disk->enabled)
		say(0, "It is switched off now.");
}

void hists_print(const struct snapshot *window, const char *period, bool named)
{
	WORDS(quiet);
	const struct disk *disk;
	unsigned int shown = 0;
	struct label until =
		label("up to %s", time_local(window->time_ns).text);

	period = period ?: until.text;

	stacking_print(window);
	for_each_disk(disk, window) {
		if (disk_is_unused(disk) && !named)
			continue;
		/* What it did before it went is not known. */
		if (disk->trouble.away && !disk_requests(disk)) {
			say(0, "%s  has gone", disk->name);
			shown++;
			continue;
		}
		if (!disk_is_dormant(disk) && !disk_requests(disk)) {
			words_list(&quiet, "%s", disk->name);
			continue;
		}
		if (shown++)
			putchar('\n');
		if (disk_is_dormant(disk))
			say(0,
			    "%s  is switched off. To count its requests, run \"sudo blklat set %s --on\".",
			    disk->name, disk->name);
		else
			print_disk(disk, period);
	}

	if (quiet.length)
		say(0, "%s  no I/O %s", words_text(&quiet), period);
	else if (!shown)
		say(0, "No disk is being counted.");
}
