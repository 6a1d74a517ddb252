// SPDX-License-Identifier: GPL-2.0-only
/* Percentile curves. The x axis counts nines: 1 is p90, 2 is p99, and so on. */
#include <math.h>

#include "model/felt.h"
#include "model/outlier.h"
#include "report/charts.h"
#include "report/plot.h"

#define MAX_NINES 4
#define MARGIN 1.6
/* The slowest request has no percentile, so its step ends as if this were left. */
#define LAST_STEP 0.7
#define P1 100

/* A step for each bucket. */
static void draw_curve(const struct plot *plot, const struct hist *hist)
{
	uint64_t left = hist->count;
	unsigned int bucket;
	double nines = 0;

	for (bucket = 0; left && nines < plot->x.high; bucket++) {
		if (!hist->buckets[bucket])
			continue;
		markup(plot->to, left == hist->count ? "M0 %g" : "V%g",
		       plot_y(plot, (double)bucket_middle_ns(bucket)));
		left -= hist->buckets[bucket];
		nines = log10((double)hist->count /
			      fmax((double)left, LAST_STEP));
		markup(plot->to, "H%g",
		       plot_x(plot, fmin(nines, plot->x.high)));
	}
}

static void draw_ticks(const struct plot *plot)
{
	double nines;

	plot_y_ticks(plot);
	for (size_t i = 0; i < SHOWN_PERCENTILES; i++) {
		nines = log10((double)P100 /
			      (P100 - shown_percentiles[i].percentile));
		if (nines < plot->x.high + 0.01)
			plot_x_tick(
				plot, nines,
				label("p%s", shown_percentiles[i].name).text);
	}
}

/* Returns false if no run has enough requests for a curve. */
static bool fit_axes(struct plot *plot, const struct comparison *comparison,
		     enum blklat_op op, enum blklat_time time)
{
	const struct hist *hist;
	uint64_t low_ns, top_ns;
	const struct run *run;

	plot->y = (struct axis){ INFINITY, 1, true };
	for_each_run(run, comparison) {
		hist = op_hist(&run->disk->ops[op], time);
		if (!hist->count)
			continue;
		low_ns = min_u64(hist_percentile_ns(hist, P1), hist->max_ns);
		top_ns = min_u64(hist_percentile_ns(hist, P99_99),
				 min_u64(hist->max_ns,
					 bucket_middle_ns(BLKLAT_BUCKETS)));
		plot->x.high = fmax(plot->x.high,
				    fmin(log10((double)hist->count / LAST_STEP),
					 MAX_NINES));
		plot->y.low =
			fmin(plot->y.low, fmax((double)low_ns / MARGIN, 1));
		plot->y.high = fmax(plot->y.high, (double)top_ns * MARGIN);
	}
	plot->y.high = fmax(plot->y.high, plot->y.low * MARGIN);
	return plot->x.high >= 1;
}

/* Curves compare only if all are of the same time. */
static enum blklat_time time_to_draw(const struct comparison *comparison,
				     enum blklat_op op)
{
	enum blklat_time time = BLKLAT_TIME_DEVICE;
	const struct op_stats *stats;
	const struct run *run;

	for_each_run(run, comparison) {
		stats = &run->disk->ops[op];
		if (stats->total.count < stats->device.count / 2)
			return BLKLAT_TIME_DEVICE;
		if (disk_felt_time(run->disk, op) == BLKLAT_TIME_TOTAL)
			time = BLKLAT_TIME_TOTAL;
	}
	return time;
}

void draw_percentiles(FILE *to, const struct comparison *comparison,
		      enum blklat_op op)
{
	enum blklat_time time = time_to_draw(comparison, op);
	struct plot plot = { .to = to };
	const struct run *run;

	if (!fit_axes(&plot, comparison, op, time))
		return;
	plot_start(&plot, "curves",
		   label("%s: %s time by percentile", op_name(op),
			 time_name(time))
			   .text);
	draw_ticks(&plot);
	plot_data(&plot);
	for_each_run(run, comparison) {
		markup(to, "<path class=\"%s\" d=\"",
		       series_style(run - comparison->runs).text);
		draw_curve(&plot, op_hist(&run->disk->ops[op], time));
		markup(to, "\"><title>%s</title></path>\n", run->label);
	}
	plot_legend(&plot);
	for_each_run(run, comparison)
		if (run->disk->ops[op].device.count)
			plot_key(&plot,
				 series_style(run - comparison->runs).text,
				 run->label);
	plot_end(&plot);
}
