/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A chart's frame in inline SVG. Its labels are placed in percent and its data
 * is stretched, so it fits any width with its text at one size, and no script.
 */
#ifndef BLKLAT_REPORT_PLOT_H
#define BLKLAT_REPORT_PLOT_H

#include "model/timeline.h"
#include "report/markup.h"

/* The data's coordinates run from 0 to this, from the top left. */
#define PLOT_SPAN 1000

/* On a logarithmic axis @low must be above 0. */
struct axis {
	double low;
	double high;
	bool logarithmic;
};

struct plot {
	FILE *to;
	struct axis x, y;
};

/* How far along @axis a value is, from 0 to 1. */
double axis_share(const struct axis *axis, double value);
double plot_x(const struct plot *plot, double value);
double plot_y(const struct plot *plot, double value);

/* In this order: start, ticks, data, the data's shapes, end. */
void plot_start(const struct plot *plot, const char *kind, const char *title);
void plot_x_tick(const struct plot *plot, double value, const char *text);
/* For an x of ns from a capture's start. */
void plot_elapsed_ticks(const struct plot *plot, const struct timeline *run);
/* A logarithmic y is of ns. */
void plot_y_ticks(const struct plot *plot);
void plot_data(const struct plot *plot);
/* The figure is left open for its legend, which plot_end() closes. */
void plot_legend(const struct plot *plot);
void plot_key(const struct plot *plot, const char *style, const char *name);
void plot_end(const struct plot *plot);

/* The classes that give series @index its colour and its dashes. */
struct label series_style(size_t index);

#endif
