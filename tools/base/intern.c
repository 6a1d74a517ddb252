// SPDX-License-Identifier: GPL-2.0-only
#include <jansson.h>

#include "base/base.h"
#include "base/intern.h"

/* Sets of strings: those asked for since the latest sweep, and before it. */
static json_t *recent, *earlier;

const char *intern(const char *text)
{
	json_t *copy;

	if (!text || !*text)
		return "";
	recent = recent ?: must(json_object());
	copy = json_object_get(recent, text);
	if (!copy) {
		copy = json_incref(json_object_get(earlier, text)) ?:
			       must(json_string_nocheck(text));
		json_object_set_new_nocheck(recent, text, copy);
	}
	return json_string_value(copy);
}

void intern_sweep(void)
{
	json_decref(earlier);
	earlier = recent;
	recent = NULL;
}
