/* SPDX-License-Identifier: GPL-2.0-only */
/* Tables for the terminal. */
#ifndef BLKLAT_BASE_TABLE_H
#define BLKLAT_BASE_TABLE_H

#include <libsmartcols/libsmartcols.h>

#include "base/print.h"

/* Zeroed, it is empty. Give it all its columns, then its cells, row by row. */
struct table {
	struct libscols_table *grid;
	struct libscols_line *row;
	size_t cells;
};

/* @flags is SCOLS_FL_RIGHT for a figure. */
void table_column(struct table *table, const char *name, int flags);
struct libscols_cell *table_cell(struct table *table, const char *text);
/* Print and free it. */
void table_print(struct table *table);

#endif
