// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <string.h>

#include "base/spelling.h"

/* In a word this short, a second slip would make it any other. */
#define SHORT_WORD 4
#define SHORTEST_STEM 3

static bool same(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than @slips */
static bool is_within(const char *a, const char *b, unsigned int slips)
{
	for (; *a && same(*a, *b); a++)
		b++;
	if (!*a || !*b)
		return strlen(a) + strlen(b) <= slips;
	if (!slips--)
		return false;
	if (same(a[0], b[1]) && same(a[1], b[0]) &&
	    is_within(a + 2, b + 2, slips))
		return true;
	return is_within(a + 1, b, slips) || is_within(a, b + 1, slips) ||
	       is_within(a + 1, b + 1, slips);
}

uint64_t typing_slips(const char *typed, const char *word)
{
	unsigned int slips, most = strlen(word) > SHORT_WORD ? 2 : 1;
	size_t stem = min_u64(strlen(typed), strlen(word));

	for (slips = 0; slips <= most; slips++)
		if (is_within(typed, word, slips))
			return slips;
	/* Cut short or spelt out: "rec", "histogram". */
	if (stem >= SHORTEST_STEM && !strncasecmp(typed, word, stem))
		return most + 1;
	return UNKNOWN;
}
