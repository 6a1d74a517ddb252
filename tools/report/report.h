/* SPDX-License-Identifier: GPL-2.0-only */
/* Captures, and their comparison, in each form that "blklat report" has. */
#ifndef BLKLAT_REPORT_REPORT_H
#define BLKLAT_REPORT_REPORT_H

#include <jansson.h>
#include <stdio.h>

#include "report/comparison.h"

/* How a page starts, by which one that may be overwritten is known. */
#define REPORT_PAGE_START "<!DOCTYPE html>\n<!-- blklat report -->\n"

/* With @verbose, also what "link", "hist" and "events" would have said. */
void report_print(const struct comparison *comparison, bool verbose);
json_t *report_json(const struct comparison *comparison);
void report_markdown(FILE *to, const struct comparison *comparison);
/* The table of drives, for a "check --load" that has just run. */
void load_markdown(FILE *to, const struct timeline *load);
void report_html(FILE *to, const struct comparison *comparison);

#endif
