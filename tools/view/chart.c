// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rows are logarithmic, so that microseconds and seconds fit one screen. The
 * bars are linear, and a row too short for one gets a mark, so that the tail shows.
 */
#include "base/print.h"
#include "base/units.h"
#include "model/felt.h"
#include "view/chart.h"
#include "view/rows.h"

/* With its heading and the table under it, that fills 24 lines. */
#define MAX_ROWS 12
/* A few stray requests do not decide which time is drawn for all. */
#define MIN_TO_DECIDE 20
#define EDGE_COLUMNS 6
#define AXIS_COLUMNS (2 * EDGE_COLUMNS + 3)
#define COUNT_COLUMNS 9

struct chart {
	enum blklat_op ops[CHART_SERIES];
	const struct hist *hists[CHART_SERIES];
	uint64_t most[CHART_SERIES];
	unsigned int series;
	unsigned int buckets_per_row;
};

static uint64_t fullest_in_row(const struct chart *chart, unsigned int first)
{
	unsigned int end = first + chart->buckets_per_row;
	uint64_t most = 0;

	for (unsigned int i = 0; i < chart->series; i++)
		most = max_u64(most,
			       hist_count_in(chart->hists[i], first, end));
	return most;
}

/* A run of empty rows between two others is drawn as one. */
static unsigned int rows_needed(const struct chart *chart)
{
	unsigned int rows = 0, first;
	bool gap = false;

	for (first = 0; first < BLKLAT_BUCKETS;
	     first += chart->buckets_per_row) {
		if (fullest_in_row(chart, first)) {
			rows += 1 + gap;
			gap = false;
		} else {
			gap = rows;
		}
	}
	return rows;
}

static int bar_columns(const struct chart *chart)
{
	return (SCREEN_COLUMNS - 1 - AXIS_COLUMNS) / (int)chart->series -
	       COUNT_COLUMNS - 1;
}

static void print_range(unsigned int first, unsigned int end)
{
	printf("%*s - %-*s", EDGE_COLUMNS,
	       duration_short(blklat_bucket_from_ns(first)).text, EDGE_COLUMNS,
	       end < BLKLAT_BUCKETS ?
		       duration_short(blklat_bucket_from_ns(end)).text :
		       "more");
}

/* Returns how many columns it took. */
static int print_bar(uint64_t count, uint64_t most, int width)
{
	int length = (int)(width * (double)count / (double)most + 0.5);

	if (!length)
		fputs(locale_is_utf8() ? "\u258f" : ".", stdout);
	for (int i = 0; i < length; i++)
		fputs(locale_is_utf8() ? "\u2588" : "#", stdout);
	return length ?: 1;
}

static void print_bars(const struct chart *chart, unsigned int first)
{
	unsigned int end = first + chart->buckets_per_row;
	int width = bar_columns(chart), blank = 0;
	uint64_t count;

	print_range(first, end);
	for (unsigned int i = 0; i < chart->series; i++) {
		count = hist_count_in(chart->hists[i], first, end);
		if (!count) {
			blank += COUNT_COLUMNS + 1 + width;
			continue;
		}
		printf("%*s ", blank + COUNT_COLUMNS,
		       amount_short((double)count).text);
		blank = width - print_bar(count, chart->most[i], width);
	}
	putchar('\n');
}

static void print_heading(const struct chart *chart)
{
	printf("%s%*s - %-*s", colour(BOLD), EDGE_COLUMNS, "from", EDGE_COLUMNS,
	       "to");
	for (unsigned int i = 0; i < chart->series; i++) {
		struct label name = op_plural(chart->ops[i]);

		printf("%*s", (i ? bar_columns(chart) + 1 : 0) + COUNT_COLUMNS,
		       name.text);
	}
	printf("%s\n", colour(PLAIN));
}

static void draw(struct chart *chart)
{
	unsigned int first, step, gap_rows = 0;
	bool begun = false;

	for (chart->buckets_per_row = 1; rows_needed(chart) > MAX_ROWS;)
		chart->buckets_per_row *= 2;
	step = chart->buckets_per_row;
	for (first = 0; first < BLKLAT_BUCKETS; first += step)
		for (unsigned int i = 0; i < chart->series; i++)
			chart->most[i] =
				max_u64(chart->most[i],
					hist_count_in(chart->hists[i], first,
						      first + step));

	print_heading(chart);
	for (first = 0; first < BLKLAT_BUCKETS; first += step) {
		if (!fullest_in_row(chart, first)) {
			gap_rows += begun;
			continue;
		}
		if (gap_rows) {
			print_range(first - gap_rows * step, first);
			printf("%*d\n", COUNT_COLUMNS, 0);
		}
		print_bars(chart, first);
		gap_rows = 0;
		begun = true;
	}
}

static void print_device_shares(const struct disk *disk)
{
	enum blklat_op op;
	WORDS(shares);

	for_each_op(op)
		if (disk->ops[op].total.count)
			words_list(
				&shares, "%s %s", op_plural(op).text,
				percentage(disk_device_share(disk, op)).text);
	say(0, "Time in the device: %s. The rest was in the kernel's queue.",
	    words_text(&shares));
}

void chart_print(const struct disk *disk, const char *period)
{
	enum blklat_time time = BLKLAT_TIME_DEVICE;
	const struct op_stats *stats;
	struct chart chart = {};
	enum blklat_op op;

	for (op = BLKLAT_OP_READ; op_moves_data(op); op++)
		if (disk->ops[op].total.count >= MIN_TO_DECIDE &&
		    disk_felt_time(disk, op) == BLKLAT_TIME_TOTAL)
			time = BLKLAT_TIME_TOTAL;
	if (time == BLKLAT_TIME_DEVICE)
		time = disk_felt_time(disk, ALL_OPS);
	say(0, "%s  %s time over %s %s", disk->name, time_name(time),
	    duration(disk->window_ns).text, period);
	for_each_op(op) {
		stats = &disk->ops[op];
		if (stats->device.count) {
			chart.ops[chart.series] = op;
			chart.hists[chart.series++] =
				stats->total.count ? op_hist(stats, time) :
						     &stats->device;
		}
		if (chart.series == CHART_SERIES ||
		    (chart.series && op == OPS - 1)) {
			draw(&chart);
			chart = (struct chart){};
		}
	}
	if (time == BLKLAT_TIME_TOTAL)
		print_device_shares(disk);
}
