// SPDX-License-Identifier: GPL-2.0-only
/*
 * Time runs to the right and latency upwards. Rows and shades are logarithmic,
 * so that one slow request shows beside a million fast ones. The shade alone
 * gives the count: colour adds only which rows are slow.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "model/felt.h"
#include "top/map.h"
#include "top/screen.h"

#define AXIS_COLUMNS 8
#define STEPS_PER_MARK 15
#define SHADES 4
#define BAR_COLUMNS 20
#define NOTE_COLUMN (AXIS_COLUMNS + BAR_COLUMNS + 3)
/* Rows start on quarters of a power of two, so the axis seldom moves. */
#define FINEST_ROW (BLKLAT_SUB_BUCKETS / 4)

/* @counts has @rows for each step, from the newest step and the lowest row. */
struct map {
	const struct timeline *timeline;
	const struct disk *disk;
	const struct lens *lens;
	unsigned int steps, rows;
	unsigned int first_bucket, buckets_per_row;
	uint64_t *counts;
	uint64_t shade_from[SHADES];
	bool watched[LENS_STEPS];
};

static const struct glyphs {
	const char *shades[SHADES];
	const char *upright, *level, *unwatched;
} ascii = { { ".", "+", "*", "#" }, "|", "-", "." }, unicode = {
	{ "\u2591", "\u2592", "\u2593", "\u2588" }, "\u2502", "\u2500", "\u00b7"
};

static const struct glyphs *glyphs(void)
{
	return locale_is_utf8() ? &unicode : &ascii;
}

unsigned int top_map_steps(void)
{
	return min_u64(COLS - AXIS_COLUMNS, LENS_STEPS);
}

/* The finest rows that hold all of @hist, with it in their middle. */
static void fit_rows(struct map *map, const struct hist *hist)
{
	unsigned int low = blklat_bucket(hist->min_ns);
	unsigned int high = blklat_bucket(hist->max_ns);
	unsigned int size = FINEST_ROW, spare;

	while (high / size - low / size >= map->rows)
		size += size == FINEST_ROW ? FINEST_ROW : 2 * FINEST_ROW;
	spare = map->rows - (high / size - low / size + 1);
	map->buckets_per_row = size;
	map->first_bucket =
		(low / size - min_u64(low / size, spare / 2)) * size;
}

static unsigned int row_start(const struct map *map, unsigned int row)
{
	return map->first_bucket + row * map->buckets_per_row;
}

static void count_cells(struct map *map)
{
	uint64_t *count = map->counts, most = 0, base;
	unsigned int age, row, shade;

	for (age = 0; age < map->steps; age++) {
		SCOPED(moment, step) =
			lens_steps(map->timeline, map->disk, map->lens, age, 1);
		SCOPED(hist, times) = lens_hist(map->lens, &step);

		map->watched[age] = step.watched_ns;
		for (row = 0; row < map->rows; row++, count++) {
			*count = hist_count_in(&times, row_start(map, row),
					       row_start(map, row + 1));
			most = max_u64(most, *count);
		}
	}

	base = max_u64((uint64_t)ceil(pow((double)most, 1.0 / SHADES)), 2);
	map->shade_from[0] = 1;
	for (shade = 1; shade < SHADES; shade++)
		map->shade_from[shade] = map->shade_from[shade - 1] * base;
}

static int column_of(const struct map *map, unsigned int age)
{
	return (int)(AXIS_COLUMNS + map->steps - 1 - age);
}

static void draw_row(const struct map *map, unsigned int row, int line)
{
	uint64_t from_ns, count;
	unsigned int age, shade;

	screen_put(line, AXIS_COLUMNS - 1, PLAIN, "%s", glyphs()->upright);
	if (!map->buckets_per_row || row_start(map, row) >= BLKLAT_BUCKETS)
		return;
	from_ns = blklat_bucket_from_ns(row_start(map, row));
	screen_put(line, 0, PLAIN, "%*s", AXIS_COLUMNS - 2,
		   duration_short(from_ns).text);

	for (age = 0; age < map->steps; age++) {
		count = map->counts[age * map->rows + row];
		if (!count)
			continue;
		for (shade = SHADES - 1; count < map->shade_from[shade];)
			shade--;
		screen_put(line, column_of(map, age),
			   from_ns >= map->disk->slow_ns ? RED : PLAIN, "%s",
			   glyphs()->shades[shade]);
	}
}

/* A mark's last character is under the step that ended that long ago. */
static void draw_time_axis(const struct map *map, int line)
{
	uint64_t step_ns = lens_step_ns(map->timeline, map->lens->zoom);
	struct label mark = { "now" };
	unsigned int age;
	int column;

	for (age = 0; age < map->steps; age++)
		screen_put(line, column_of(map, age), PLAIN, "%s",
			   map->watched[age] ? glyphs()->level :
					       glyphs()->unwatched);
	for (age = 0; age < map->steps; age += STEPS_PER_MARK) {
		if (age)
			mark = duration_short(age * step_ns);
		column = column_of(map, age) + 1 - (int)strlen(mark.text);
		screen_put(line, column - 1, PLAIN, " %s%s", mark.text,
			   age ? " " : "");
	}
}

static void draw_title(const struct map *map, int line)
{
	const struct lens *lens = map->lens;
	int column;

	column = screen_put(line, 0, BOLD, "%s, %s time",
			    lens->op == ALL_OPS ? "all operations" :
						  op_name(lens->op),
			    time_name(lens->time));
	column = screen_put(
		line, column, PLAIN, ", %s a column; requests",
		duration(lens_step_ns(map->timeline, lens->zoom)).text);
	for (unsigned int shade = 0; map->buckets_per_row && shade < SHADES;
	     shade++)
		column = screen_put(
			line, column, PLAIN, " %s %s+", glyphs()->shades[shade],
			amount_short((double)map->shade_from[shade]).text);
}

static const char *why_empty(const struct map *map, const struct moment *all)
{
	if (!map->timeline->interval_count)
		return "Counting...";
	if (!all->watched_ns)
		return "Not counted in this time.";
	if (!moment_requests(all, map->lens->op))
		return "No such I/O in this time.";
	if (map->lens->time != BLKLAT_TIME_DEVICE &&
	    map->disk->busy_ns == UNKNOWN)
		return "Unknown while iostats is off.";
	return "These requests were not timed.";
}

/* An empty map has room for all that was counted before it, as bars. */
static void draw_backlog(struct map *map, int bottom)
{
	SCOPED(hist, all) =
		disk_time_hist(map->disk, map->lens->op, map->lens->time);
	uint64_t count;

	if (!all.count)
		return;
	fit_rows(map, &all);
	for (unsigned int row = 0; row < map->rows; row++) {
		count = hist_count_in(&all, row_start(map, row),
				      row_start(map, row + 1));
		for (int i = 0;
		     count && i <= (int)(BAR_COLUMNS * count / all.count); i++)
			screen_put(bottom - (int)row, AXIS_COLUMNS + i, PLAIN,
				   "%s", glyphs()->shades[SHADES - 1]);
	}
	screen_put(bottom - (int)map->rows / 2 + 1, NOTE_COLUMN, PLAIN,
		   "Bars: all since counting began.");
}

void top_map_draw(const struct timeline *timeline, const struct disk *disk,
		  const struct lens *lens, int first, int lines)
{
	struct map map = { timeline, disk, lens, .steps = top_map_steps(),
			   .rows = lines - 2 };
	SCOPED(moment, all) = lens_steps(timeline, disk, lens, 0, map.steps);
	SCOPED(hist, times) = lens_hist(lens, &all);

	map.counts = alloc_zeroed(map.steps * map.rows, sizeof(*map.counts));
	if (times.count)
		fit_rows(&map, &times);
	else
		screen_put(first + (lines - 1) / 2, NOTE_COLUMN, PLAIN, "%s",
			   why_empty(&map, &all));
	count_cells(&map);

	draw_title(&map, first);
	if (!times.count)
		draw_backlog(&map, first + (int)map.rows);
	for (unsigned int row = 0; row < map.rows; row++)
		draw_row(&map, row, first + (int)(map.rows - row));
	draw_time_axis(&map, first + lines - 1);
	free(map.counts);
}
