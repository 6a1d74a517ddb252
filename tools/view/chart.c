// SPDX-License-Identifier: GPL-2.0-only
/*
 * Both axes are logarithmic: the rows, so that microseconds and seconds fit one
 * screen, and the bars, so that one request in a million still shows.
 */
#include <inttypes.h>
#include <math.h>

#include "base/print.h"
#include "base/units.h"
#include "view/chart.h"

/* With its heading and the table under it, that fills 24 lines. */
#define MAX_ROWS 12
#define MAX_SERIES 3
#define AXIS_COLUMNS 7
#define COUNT_COLUMNS 7

struct chart {
	enum blklat_op ops[MAX_SERIES];
	const struct hist *hists[MAX_SERIES];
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

static void print_row(const struct chart *chart, unsigned int first,
		      uint64_t most)
{
	const char *block = locale_is_utf8() ? "\xe2\x96\x88" : "#";
	int width = bar_columns(chart), blank = 0, length;
	uint64_t count;

	printf("%*s", AXIS_COLUMNS,
	       duration_short(blklat_bucket_from_ns(first)).text);
	for (unsigned int i = 0; i < chart->series; i++) {
		count = hist_count_in(chart->hists[i], first,
				      first + chart->buckets_per_row);
		if (!count) {
			blank += COUNT_COLUMNS + 1 + width;
			continue;
		}
		length = most == 1 ?
				 width :
				 1 + (int)((width - 1) * log((double)count) /
						   log((double)most) +
					   0.5);
		printf("%*s ", blank + COUNT_COLUMNS,
		       amount_short((double)count).text);
		blank = width - length;
		while (length--)
			fputs(block, stdout);
	}
	putchar('\n');
}

static void print_heading(const struct chart *chart)
{
	int blank = 2;

	printf("%s%*s", colour(BOLD), AXIS_COLUMNS, "from");
	for (unsigned int i = 0; i < chart->series; i++) {
		printf("%*s", blank, "");
		blank = COUNT_COLUMNS + 1 + bar_columns(chart) -
			printf("%s: %" PRIu64, op_name(chart->ops[i]),
			       chart->hists[i]->count);
	}
	printf("%s\n", colour(PLAIN));
}

static void draw(struct chart *chart)
{
	unsigned int first, step, gap_rows = 0;
	uint64_t most = 0;
	bool begun = false;

	for (chart->buckets_per_row = 1; rows_needed(chart) > MAX_ROWS;)
		chart->buckets_per_row *= 2;
	step = chart->buckets_per_row;
	for (first = 0; first < BLKLAT_BUCKETS; first += step)
		most = max_u64(most, fullest_in_row(chart, first));

	print_heading(chart);
	for (first = 0; first < BLKLAT_BUCKETS; first += step) {
		if (!fullest_in_row(chart, first)) {
			gap_rows += begun;
			continue;
		}
		/* The gap's own edge tells where the row above it ends. */
		if (gap_rows)
			printf("%*s%*s\n", AXIS_COLUMNS,
			       duration_short(blklat_bucket_from_ns(
						      first - gap_rows * step))
				       .text,
			       COUNT_COLUMNS, ":");
		print_row(chart, first, most);
		gap_rows = 0;
		begun = true;
	}
}

void chart_print(const struct disk *disk)
{
	struct chart chart = {};
	enum blklat_op op;

	for_each_op(op) {
		if (disk->ops[op].device.count) {
			chart.ops[chart.series] = op;
			chart.hists[chart.series++] = &disk->ops[op].device;
		}
		if (chart.series == MAX_SERIES ||
		    (chart.series && op == OPS - 1)) {
			draw(&chart);
			chart.series = 0;
		}
	}
}
