// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/json.h"
#include "base/print.h"
#include "base/units.h"

json_t *json_figure(uint64_t figure)
{
	return figure > INT64_MAX ? json_null() :
				    json_integer((json_int_t)figure);
}

json_t *json_time(uint64_t wall_ns)
{
	return wall_ns ? json_string(time_utc(wall_ns).text) : json_null();
}

json_t *json_text(const char *text)
{
	json_t *string = *text ? json_string(text) : json_null();
	char *safe;

	if (string)
		return string;
	safe = safe_text(text);
	string = json_string(safe);
	free(safe);
	return string ?: json_null();
}

void json_print(json_t *document)
{
	/* As ASCII, no name can carry a control code to a terminal. */
	json_dumpf(must(document), stdout,
		   JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
	putchar('\n');
	json_decref(document);
}
