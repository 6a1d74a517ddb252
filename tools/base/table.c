// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/table.h"

struct libscols_table *table_new(const struct column *columns, size_t count)
{
	struct libscols_table *table = must(scols_new_table());

	/* The same on any terminal and in a pipe; the views keep it narrow. */
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	scols_table_enable_colors(table, *colour(BOLD));
	for (; count--; columns++)
		must(scols_table_new_column(table, columns->name, 0,
					    columns->flags));
	return table;
}

struct libscols_line *table_add(struct libscols_table *table,
				const char *const *cells)
{
	struct libscols_line *line = must(scols_table_new_line(table, NULL));
	char *safe;
	size_t i;

	for (i = 0; i < scols_table_get_ncols(table); i++) {
		safe = safe_text(cells[i]);
		scols_line_refer_data(line, i, safe);
	}
	return line;
}

void table_print(struct libscols_table *table)
{
	char *text, *rest, *line;
	int length;

	/* The cells are safe already, and would have their \ escaped again. */
	scols_table_enable_noencoding(table, 1);
	if (scols_print_table_to_string(table, &text))
		text = NULL;
	/* The library pads up to a last cell that is empty. */
	for (rest = must(text); (line = strsep(&rest, "\n"));) {
		length = (int)strlen(line);
		while (length && line[length - 1] == ' ')
			length--;
		printf("%.*s\n", length, line);
	}
	free(text);
	scols_unref_table(table);
}
