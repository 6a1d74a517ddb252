/* SPDX-License-Identifier: GPL-2.0-only */
/* Captures, and their comparison, in each form that "blklat report" has. */
#ifndef BLKLAT_REPORT_REPORT_H
#define BLKLAT_REPORT_REPORT_H

#include <jansson.h>
#include <stdio.h>

#include "report/comparison.h"

/* How a page starts, by which one that may be overwritten is known. */
#define REPORT_PAGE_START "<!DOCTYPE html>\n<!-- blklat report -->\n"

struct report {
	const struct timeline *captures;
	size_t count;
	struct comparison comparison;
};

void report_print(const struct report *report);
json_t *report_json(const struct report *report);
void report_markdown(FILE *to, const struct report *report);
/* The table of drives, for a "check --load" that has just run. */
void load_markdown(FILE *to, const struct timeline *load);
void report_html(FILE *to, const struct report *report);

#endif
