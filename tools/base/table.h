/* SPDX-License-Identifier: GPL-2.0-only */
/* Tables for the terminal. */
#ifndef BLKLAT_BASE_TABLE_H
#define BLKLAT_BASE_TABLE_H

#include <libsmartcols/libsmartcols.h>

#include "base/print.h"

/* @flags is SCOLS_FL_RIGHT for a figure. */
struct column {
	const char *name;
	int flags;
};

struct libscols_table *table_new(const struct column *columns, size_t count);
/* @cells has a text for each column. */
struct libscols_line *table_add(struct libscols_table *table,
				const char *const *cells);
/* Print and free it. */
void table_print(struct libscols_table *table);

#endif
