// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "base/names.h"

static const char marks[] = { NAME_BEGINS, NAME_ENDS, '\0' };

/* A mark in @text is written through @format. */
static void add_text(struct words *words, const char *text, const char *format)
{
	while (*text) {
		size_t length = strcspn(text, marks);

		words_add(words, "%.*s", (int)length, text);
		text += length;
		if (*text)
			words_add(words, format, *text++);
	}
}

const char *words_name(struct words *words, const char *format, ...)
{
	WORDS(name);

	WORDS_FORMAT(&name, format);
	words_add(words, "%c", NAME_BEGINS);
	add_text(words, words_text(&name), "\\x%02x");
	words_add(words, "%c", NAME_ENDS);
	return words_text(words);
}

const char *words_argument(struct words *words, const char *format, ...)
{
	static const char harmless[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
	WORDS(argument);
	WORDS(escaped);
	const char *at;

	WORDS_FORMAT(&argument, format);
	at = words_text(&argument);
	if (*at && !at[strspn(at, harmless)])
		return words_name(words, "%s", at);
	for (; *at; at++)
		words_add(&escaped, *at == '\'' ? "'\\%c'" : "%c", *at);
	return words_name(words, "'%s'", words_text(&escaped));
}

void words_unmark(struct words *words, const char *marked)
{
	add_text(words, marked, "");
}
