/* SPDX-License-Identifier: GPL-2.0-only */
/* What the text views share. */
#ifndef BLKLAT_VIEW_TEXT_H
#define BLKLAT_VIEW_TEXT_H

#include <libsmartcols/libsmartcols.h>

#include "base/print.h"
#include "model/snapshot.h"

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

enum colour verdict_colour(enum link_verdict verdict);

/* Say which disks stand in for a dm, md or multipath device, if any do. */
void stacking_print(const struct snapshot *snapshot);

/* Join texts with a separator. Zeroed, a list is empty and @text is NULL. */
struct list {
	char *text;
	size_t count;
};

void list_add(struct list *list, const char *separator, const char *item);
void list_clear(struct list *list);

#endif
