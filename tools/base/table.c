// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/table.h"

void table_column(struct table *table, const char *name, int flags)
{
	char *safe = safe_text(name);

	table->grid = must(table->grid ?: scols_new_table());
	must(scols_table_new_column(table->grid, safe, 0, flags));
	free(safe);
}

struct libscols_cell *table_cell(struct table *table, const char *text)
{
	size_t column = table->cells++ % scols_table_get_ncols(table->grid);

	if (!column)
		table->row = must(scols_table_new_line(table->grid, NULL));
	scols_line_refer_data(table->row, column, safe_text(text));
	return scols_line_get_cell(table->row, column);
}

void table_print(struct table *table)
{
	char *text, *rest, *line;
	int length;

	/* The same on any terminal and in a pipe; the views keep it narrow. */
	scols_table_set_termforce(table->grid, SCOLS_TERMFORCE_NEVER);
	scols_table_enable_colors(table->grid, *colour(BOLD));
	/* The cells are safe already, and would have their \ escaped again. */
	scols_table_enable_noencoding(table->grid, 1);
	if (scols_print_table_to_string(table->grid, &text))
		text = NULL;
	/* The library pads up to a last cell that is empty. */
	for (rest = must(text); (line = strsep(&rest, "\n"));) {
		length = (int)strlen(line);
		while (length && line[length - 1] == ' ')
			length--;
		printf("%.*s\n", length, line);
	}
	free(text);
	scols_unref_table(table->grid);
}
