// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "report/plot.h"

/* As many as have room on a phone. */
#define MAX_X_STEPS 5
#define MAX_Y_STEPS 6
#define COLOURS 6
#define DASH_PATTERNS 3

double axis_share(const struct axis *axis, double value)
{
	if (axis->high <= axis->low)
		return 0;
	if (axis->logarithmic)
		return log(fmax(value, axis->low) / axis->low) /
		       log(axis->high / axis->low);
	return (value - axis->low) / (axis->high - axis->low);
}

double plot_x(const struct plot *plot, double value)
{
	return PLOT_SPAN * axis_share(&plot->x, value);
}

double plot_y(const struct plot *plot, double value)
{
	return PLOT_SPAN * (1 - axis_share(&plot->y, value));
}

void plot_start(const struct plot *plot, const char *kind, const char *title)
{
	markup(plot->to,
	       "<figure class=\"%s\"><figcaption>%s</figcaption>\n<svg role=\"img\" aria-label=\"%s\">\n",
	       kind, title, title);
}

void plot_x_tick(const struct plot *plot, double value, const char *text)
{
	double x = 100 * axis_share(&plot->x, value);

	markup(plot->to,
	       "<line x1=\"%g%%\" x2=\"%g%%\" y2=\"100%%\"/><text class=\"x\" x=\"%g%%\" y=\"100%%\" dy=\"16\">%s</text>\n",
	       x, x, x, text);
}

static void y_tick(const struct plot *plot, double value, const char *text)
{
	double y = 100 * (1 - axis_share(&plot->y, value));

	markup(plot->to,
	       "<line x2=\"100%%\" y1=\"%g%%\" y2=\"%g%%\"/><text class=\"y\" x=\"-6\" y=\"%g%%\" dy=\"4\">%s</text>\n",
	       y, y, y, text);
}

void plot_elapsed_ticks(const struct plot *plot, const struct timeline *run)
{
	static const double steps_s[] = { 0.1,	0.2,  0.5,   1,	   2,
					  5,	10,   15,    30,   60,
					  120,	300,  600,   900,  1800,
					  3600, 7200, 10800, 21600 };
	double step_ns = 0;
	size_t i;

	for (i = 0; !step_ns || step_ns * MAX_X_STEPS <= plot->x.high; i++)
		step_ns = i < ARRAY_SIZE(steps_s) ? steps_s[i] * NS_PER_S :
						    2 * step_ns;
	for (i = 0; (double)i * step_ns <= plot->x.high; i++)
		plot_x_tick(plot, (double)i * step_ns,
			    timeline_when(run, (uint64_t)((double)i * step_ns))
				    .text);
}

/* At 1, 2 and 5 of each power of ten; over a wide range, only at some powers. */
static void latency_ticks(const struct plot *plot)
{
	static const unsigned int leads[] = { 1, 2, 5 };
	double decades = log10(plot->y.high / plot->y.low), ns;
	uint64_t power;
	size_t i;

	for (power = 1; (double)power <= plot->y.high;
	     power *= decades > MAX_Y_STEPS + 1 ? 100 : 10) {
		for (i = 0; i < (decades > 2.5 ? 1 : ARRAY_SIZE(leads)); i++) {
			ns = (double)(power * leads[i]);
			if (ns >= plot->y.low && ns <= plot->y.high)
				y_tick(plot, ns,
				       duration(power * leads[i]).text);
		}
	}
}

static void linear_ticks(const struct plot *plot)
{
	double least = (plot->y.high - plot->y.low) / MAX_Y_STEPS;
	double step = pow(10, floor(log10(least))), value;

	step *= step * 2 >= least ? 2 : step * 5 >= least ? 5 : 10;
	for (int i = 0; i <= MAX_Y_STEPS; i++) {
		value = (ceil(plot->y.low / step) + i) * step;
		if (value <= plot->y.high)
			y_tick(plot, value, label("%g", value).text);
	}
}

void plot_y_ticks(const struct plot *plot)
{
	if (plot->y.logarithmic)
		latency_ticks(plot);
	else
		linear_ticks(plot);
}

void plot_data(const struct plot *plot)
{
	markup(plot->to,
	       "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\">\n",
	       PLOT_SPAN, PLOT_SPAN);
}

void plot_legend(const struct plot *plot)
{
	markup(plot->to, "</svg></svg>\n<p class=\"legend\">");
}

void plot_key(const struct plot *plot, const char *style, const char *name)
{
	markup(plot->to,
	       "<span><svg aria-hidden=\"true\"><path class=\"%s\" d=\"M0 6H24\"/></svg>%s</span> ",
	       style, name);
}

void plot_end(const struct plot *plot)
{
	markup(plot->to, "</p></figure>\n");
}

struct label series_style(size_t index)
{
	return label("series c%zu d%zu", index % COLOURS,
		     index / COLOURS % DASH_PATTERNS);
}
