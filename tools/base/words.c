// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>

#include "base/words.h"

void words_vadd(struct words *words, const char *format, va_list args)
{
	va_list measured;
	size_t more;

	va_copy(measured, args);
	more = vsnprintf(NULL, 0, format, measured);
	va_end(measured);
	words->buffer = must(realloc(words->buffer, words->length + more + 1));
	words->length += vsprintf(words->buffer + words->length, format, args);
}

void words_add(struct words *words, const char *format, ...)
{
	WORDS_FORMAT(words, format);
}

void words_say(struct words *words, const char *format, ...)
{
	if (words->length)
		words_add(words, " ");
	WORDS_FORMAT(words, format);
}

void words_list(struct words *words, const char *format, ...)
{
	if (words->length)
		words_add(words, ", ");
	WORDS_FORMAT(words, format);
}

void words_clear(struct words *words)
{
	free(words->buffer);
	*words = (struct words){};
}
