// SPDX-License-Identifier: GPL-2.0-only
/* What every transport needs to put its link into words or JSON. */
#include <string.h>

#include "base/print.h"
#include "link/transport.h"

#define ROW_INDENT 11

void sheet_row(const struct sheet *sheet, const char *tag)
{
	if (sheet->words->length)
		say_from(printf("  %-*s", ROW_INDENT - 2, tag), ROW_INDENT,
			 "%s", words_text(sheet->words));
	words_clear(sheet->words);
}

json_t *sharing_json(const struct sheet *sheet, const char *address)
{
	json_t *names = sheet->neighbours ? json_array() : NULL;

	for (size_t i = 0; names && i < sheet->neighbours->count; i++) {
		const char *place = sheet->neighbours->places[i];

		if (strstr(place, label("/%s/", address).text) &&
		    strcmp(basename(place), sheet->disk) != 0)
			json_append(names, json_text(basename(place)));
	}
	return names;
}

void sheet_add_sharing(const struct sheet *sheet, const char *address)
{
	json_auto_t *names = sharing_json(sheet, address);

	for (size_t i = 0; i < json_array_size(names); i++)
		item(sheet, "%s%s", i ? "" : "shared with ",
		     json_string_value(json_array_get(names, i)));
}

void json_set_speed(json_t *object, unsigned int gen, unsigned int width)
{
	double gts = pcie_gts(gen);

	json_set(object, "gen", json_known(gen));
	json_set(object, "width", json_known(width));
	/* As people write it, 8 and not 8.0, whichever jq reads it. */
	json_set(object, "speed_gts",
		 gen == 1 ? json_real(gts) : json_known((uint64_t)gts));
}
