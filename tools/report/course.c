// SPDX-License-Identifier: GPL-2.0-only
/* The charts of one run over time. */
#include <math.h>
#include <stdlib.h>

#include "model/felt.h"
#include "report/charts.h"
#include "report/plot.h"
#include "view/owners.h"

/* Three octaves, so that the axis has a tick or two. */
#define MIN_HEAT_ROWS 12
#define STRIP_HEIGHT (PLOT_SPAN / 25)

#define COLUMNS 240
#define ROW_BUCKETS 8
#define ROWS (BLKLAT_BUCKETS / ROW_BUCKETS)

/* @rates has, for the heat map at hand, each column's requests a second by row. */
struct drawing {
	struct plot plot;
	const struct timeline *capture;
	const struct disk *disk;
	const struct checkup *checkup;
	struct moment *moments;
	size_t columns;
	double (*rates)[ROWS];
};

static double column_x(const struct drawing *drawing, size_t column)
{
	const struct moment *moments = drawing->moments;

	return plot_x(&drawing->plot,
		      (double)(column < drawing->columns ?
				       moments[column].from_ns :
				       moments[column - 1].to_ns));
}

static double middle_x(const struct drawing *drawing, size_t column)
{
	return (column_x(drawing, column) + column_x(drawing, column + 1)) / 2;
}

/* By whole columns, so that one second in a day is still wide enough to see. */
static void draw_slowdowns(const struct drawing *drawing)
{
	const struct moment *moments = drawing->moments;
	const struct slowdown *slow;
	size_t first, end = 0;

	for_each_slowdown(slow, drawing->checkup) {
		for (first = end;
		     first + 1 < drawing->columns &&
		     moments[first + 1].first <= slow->first->first;)
			first++;
		while (end < drawing->columns &&
		       moments[end].first <= slow->last->first)
			end++;
		if (first < end)
			markup(drawing->plot.to,
			       "<path class=\"slow\" d=\"M%g 0H%gV%dH%gz\"/>\n",
			       column_x(drawing, first), column_x(drawing, end),
			       PLOT_SPAN, column_x(drawing, first));
	}
}

/* A tick above the chart for each column that has any. Returns if there was one. */
static bool draw_events(const struct drawing *drawing)
{
	bool any = false;

	for (size_t column = 0; column < drawing->columns; column++) {
		const uint32_t *events = drawing->moments[column].events;
		WORDS(title);

		for (size_t kind = 0; kind < EVENT_KINDS; kind++)
			if (events[kind])
				words_list(&title, "%s: %u",
					   event_kind_name(kind), events[kind]);
		if (!title.length)
			continue;
		markup(drawing->plot.to,
		       "<path class=\"event\" d=\"M%g -%dV0\"><title>%s</title></path>\n",
		       middle_x(drawing, column), STRIP_HEIGHT,
		       words_text(&title));
		any = true;
	}
	return any;
}

/* With a dashed line at @limit, unless that is 0. */
static void start_chart(const struct drawing *drawing, const char *kind,
			const char *title, double limit)
{
	const struct plot *plot = &drawing->plot;

	plot_start(plot, kind, title);
	plot_elapsed_ticks(plot, drawing->capture);
	plot_y_ticks(plot);
	plot_data(plot);
	draw_slowdowns(drawing);
	if (limit)
		markup(plot->to, "<path class=\"limit\" d=\"M0 %gH%d\"/>\n",
		       plot_y(plot, limit), PLOT_SPAN);
}

static void start_legend(const struct drawing *drawing)
{
	bool has_events = draw_events(drawing);

	plot_legend(&drawing->plot);
	if (has_events)
		plot_key(&drawing->plot, "event", "event");
	if (drawing->checkup->slowdown_count)
		plot_key(&drawing->plot, "slow-key", "slowdown");
}

static double row_edge_ns(unsigned int row)
{
	return fmax((double)blklat_bucket_from_ns(row * ROW_BUCKETS), 1);
}

/* Returns the range of the rates, in the cells that have any. */
static struct axis count_cells(struct drawing *drawing, enum blklat_op op,
			       enum blklat_time time)
{
	struct axis scale = { INFINITY, 0, true };
	uint64_t count;
	double rate;

	for (size_t column = 0; column < drawing->columns; column++) {
		const struct moment *moment = &drawing->moments[column];
		SCOPED(hist, hist) = moment_time_hist(moment, op, time);

		for (unsigned int row = 0; row < ROWS; row++) {
			count = hist_count_in(&hist, row * ROW_BUCKETS,
					      (row + 1) * ROW_BUCKETS);
			rate = moment_rate(moment, count);
			drawing->rates[column][row] = rate;
			scale.high = fmax(scale.high, rate);
			scale.low = rate ? fmin(scale.low, rate) : scale.low;
		}
	}
	return scale;
}

static int heat_level(const struct axis *scale, double rate)
{
	if (!rate)
		return -1;
	if (rate >= scale->high)
		return HEAT_LEVELS - 1;
	return (int)fmin(HEAT_LEVELS * axis_share(scale, rate),
			 HEAT_LEVELS - 1);
}

/* Neighbours of one level are one rectangle, and a level is one path. */
static void draw_heat_row(const struct drawing *drawing,
			  const struct axis *scale, int level, unsigned int row)
{
	const struct plot *plot = &drawing->plot;
	size_t first, end;

	for (first = 0; first < drawing->columns; first = end + 1) {
		for (end = first;
		     end < drawing->columns &&
		     heat_level(scale, drawing->rates[end][row]) == level;)
			end++;
		if (end > first)
			markup(plot->to, "M%g %gH%gV%gH%gz",
			       column_x(drawing, first),
			       plot_y(plot, row_edge_ns(row)),
			       column_x(drawing, end),
			       plot_y(plot, row_edge_ns(row + 1)),
			       column_x(drawing, first));
	}
}

static void draw_heat_map(struct drawing *drawing, enum blklat_op op)
{
	enum blklat_time time = track_felt_time(
		timeline_track(drawing->capture, drawing->disk), op);
	const struct hist *hist = op_hist(&drawing->disk->ops[op], time);
	unsigned int low = blklat_bucket(hist->min_ns) / ROW_BUCKETS;
	unsigned int end = blklat_bucket(hist->max_ns) / ROW_BUCKETS;
	FILE *to = drawing->plot.to;
	struct axis scale = count_cells(drawing, op, time);
	struct label title = label("%s: %s time", op_name(op), time_name(time));

	if (!scale.high)
		return;
	/* A spare row keeps the slowest request clear of the events above it. */
	for (end = min_u64(end + 2, ROWS); end - low < MIN_HEAT_ROWS;
	     low -= !!low)
		end += end < ROWS;
	drawing->plot.y =
		(struct axis){ row_edge_ns(low), row_edge_ns(end), true };
	if (time == BLKLAT_TIME_TOTAL)
		title = label(
			"%s, %s of it in the device", title.text,
			percentage(disk_device_share(drawing->disk, op)).text);
	start_chart(drawing, "heat", title.text, 0);
	for (int level = 0; level < HEAT_LEVELS; level++) {
		markup(to, "<path class=\"cells h%d\" d=\"", level);
		for (unsigned int row = low; row < end; row++)
			draw_heat_row(drawing, &scale, level, row);
		markup(to, "\"/>\n");
	}
	start_legend(drawing);
	markup(to, "<span>%s ", rate_short(scale.low).text);
	for (int level = 0; level < HEAT_LEVELS; level++)
		markup(to, "<i class=\"h%d\"></i>", level);
	markup(to, " %s requests a second</span>", rate_short(scale.high).text);
	plot_end(&drawing->plot);
}

static double megabytes_per_s(const struct moment *moment, enum blklat_op op)
{
	return moment_rate(moment, moment_bytes(moment, op)) / 1e6;
}

/* In steps, and broken where the disk was not watched. */
static void draw_rate(const struct drawing *drawing, enum blklat_op op)
{
	const struct plot *plot = &drawing->plot;
	const struct moment *moment = drawing->moments;
	bool joined = false;

	markup(plot->to, "<path class=\"%s\" d=\"", series_style(op).text);
	for (size_t i = 0; i < drawing->columns; i++, moment++) {
		if (moment->watched_ns)
			markup(plot->to, "%s%g %gH%g", joined ? "L" : "M",
			       column_x(drawing, i),
			       plot_y(plot, megabytes_per_s(moment, op)),
			       column_x(drawing, i + 1));
		joined = moment->watched_ns;
	}
	markup(plot->to, "\"/>\n");
}

static void draw_throughput(struct drawing *drawing)
{
	const struct disk *disk = drawing->disk;
	double ceiling = (double)link_judge(&disk->link).data_bytes_per_s / 1e6;
	struct plot *plot = &drawing->plot;
	enum blklat_op op;
	double most = 0;

	for (op = BLKLAT_OP_READ; op <= BLKLAT_OP_WRITE; op++)
		for (size_t i = 0; i < drawing->columns; i++)
			most = fmax(most,
				    megabytes_per_s(&drawing->moments[i], op));
	if (!most)
		return;
	/* A ceiling far above would press the curves flat. */
	if (ceiling > 3 * most)
		ceiling = 0;

	plot->y = (struct axis){ .high = 1.08 * fmax(most, ceiling) };
	start_chart(drawing, "throughput", "throughput, MB/s", ceiling);
	for (op = BLKLAT_OP_READ; op <= BLKLAT_OP_WRITE; op++)
		if (disk->ops[op].bytes)
			draw_rate(drawing, op);
	start_legend(drawing);
	for (op = BLKLAT_OP_READ; op <= BLKLAT_OP_WRITE; op++)
		if (disk->ops[op].bytes)
			plot_key(plot, series_style(op).text, op_name(op));
	if (ceiling)
		plot_key(plot, "limit", "the link's ceiling at the end");
	plot_end(plot);
}

/* In percent of a column's time: that of @owner, or with NULL of them all. */
static double busy_percent(const struct moment *column,
			   const struct owner *owner)
{
	double busy;

	if (!column->watched_ns || !column->owners.count)
		return 0;
	busy = fmin((double)column->busy_ns / (double)column->watched_ns, 1);
	return 100 * busy * (owner ? user_share(&column->owners, owner) : 1);
}

/* Stack it on those before it. With NULL, it is all that they leave. */
static void draw_layer(const struct drawing *drawing, const struct owner *owner,
		       size_t index, double *stacked)
{
	const struct plot *plot = &drawing->plot;
	double top, all;

	markup(plot->to, "<path class=\"layer f%d\" d=\"", (int)index);
	for (size_t i = 0; i < drawing->columns; i++) {
		all = busy_percent(&drawing->moments[i], NULL);
		top = fmin(stacked[i] +
				   busy_percent(&drawing->moments[i], owner),
			   all);
		if (top > stacked[i])
			markup(plot->to, "M%g %gH%gV%gH%gz",
			       column_x(drawing, i), plot_y(plot, stacked[i]),
			       column_x(drawing, i + 1), plot_y(plot, top),
			       column_x(drawing, i));
		stacked[i] = top;
	}
	markup(plot->to, "\"/>\n");
}

static void draw_owners(struct drawing *drawing, const struct track *track)
{
	SCOPED(users, users) = users_of_track(track);
	struct plot *plot = &drawing->plot;
	double *stacked;

	if (!users.count)
		return;
	stacked = alloc_zeroed(drawing->columns, sizeof(*stacked));
	plot->y = (struct axis){ .high = 100 };
	start_chart(drawing, "owners",
		    drawing->disk->busy_ns == UNKNOWN ?
			    "who used the disk, % of its work" :
			    "who kept the disk busy, % of the time",
		    0);
	for (size_t i = 0; i < users.count; i++)
		draw_layer(drawing, users.list[i], i, stacked);
	draw_layer(drawing, NULL, MAX_USERS, stacked);
	start_legend(drawing);
	for (size_t i = 0; i < users.count; i++) {
		WORDS(name);

		plot_key(plot, label("swatch c%zu", i).text,
			 owner_name(&name, users.list[i]));
	}
	plot_key(plot, label("swatch c%d", MAX_USERS).text, "the rest");
	plot_end(plot);
	free(stacked);
}

/* @step is "L" to join the readings, or "M" to make a dot of each. */
static void draw_readings(const struct drawing *drawing, const char *style,
			  const char *step)
{
	const struct plot *plot = &drawing->plot;
	const char *next = "M";

	markup(plot->to, "<path class=\"series c3 %s\" d=\"", style);
	for (size_t i = 0; i < drawing->columns; i++) {
		if (!drawing->moments[i].has_temperature)
			continue;
		markup(plot->to, "%s%g %gh0", next, middle_x(drawing, i),
		       plot_y(plot, drawing->moments[i].peak_mc / 1000.0));
		next = step;
	}
	markup(plot->to, "\"/>\n");
}

static void draw_temperature(struct drawing *drawing)
{
	const struct temperature *heat = &drawing->disk->temperature;
	double warning = heat->warning_mc / 1000.0;
	double peak = heat->peak_mc / 1000.0, least = peak;
	struct plot *plot = &drawing->plot;

	if (heat->state != SENSOR_READ)
		return;
	for (size_t i = 0; i < drawing->columns; i++)
		if (drawing->moments[i].has_temperature)
			least = fmin(least,
				     drawing->moments[i].peak_mc / 1000.0);

	plot->y = (struct axis){ .low = fmin(least, warning ?: least) - 5,
				 .high = fmax(peak, warning) + 5 };
	start_chart(drawing, "temperature", "temperature, C", warning);
	draw_readings(drawing, "", "L");
	draw_readings(drawing, "dots", "M");
	start_legend(drawing);
	if (warning)
		plot_key(plot, "limit", "the drive's warning");
	plot_end(plot);
}

/* A column is as many moments as it takes to be wide enough to see. */
static void make_columns(struct drawing *drawing, const struct run *run)
{
	uint64_t stride = 1 + (run->capture->interval_count - 1) / COLUMNS;
	const struct moment *moment;
	struct moment *column = NULL;

	for_each_moment(moment, run->track) {
		if (!column || column->intervals >= stride ||
		    !column->watched_ns != !moment->watched_ns)
			column = APPEND(drawing->moments, drawing->columns);
		moment_add(column, moment);
	}
	drawing->rates =
		alloc_zeroed(drawing->columns, sizeof(*drawing->rates));
}

void draw_course(FILE *to, const struct run *run)
{
	struct drawing drawing = {
		.plot = { to,
			  .x.high = (double)timeline_length_ns(run->capture) },
		.capture = run->capture,
		.disk = run->disk,
		.checkup = run->checkup,
	};
	enum blklat_op op;

	if (!run->track->moment_count)
		return;
	make_columns(&drawing, run);
	for_each_op(op)
		draw_heat_map(&drawing, op);
	draw_throughput(&drawing);
	draw_owners(&drawing, run->track);
	draw_temperature(&drawing);

	while (drawing.columns)
		moment_free(&drawing.moments[--drawing.columns]);
	free(drawing.moments);
	free(drawing.rates);
}
