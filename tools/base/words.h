/* SPDX-License-Identifier: GPL-2.0-only */
/* The string builder. */
#ifndef BLKLAT_BASE_WORDS_H
#define BLKLAT_BASE_WORDS_H

#include <stdarg.h>

#include "base/base.h"

/* Zeroed, it is empty. It grows as needed, until words_clear(). */
struct words {
	char *buffer;
	size_t length;
};

/* Declares one that clears itself at the end of its block. */
#define WORDS(name) struct words name __attribute__((cleanup(words_clear))) = {}

/* In a function that is like printf(), add what its arguments say. */
#define WORDS_FORMAT(words, format)                \
	do {                                       \
		va_list values;                    \
		va_start(values, format);          \
		words_vadd(words, format, values); \
		va_end(values);                    \
	} while (0)

PRINTF_LIKE(2) void words_add(struct words *words, const char *format, ...);
void words_vadd(struct words *words, const char *format, va_list args);
/* The same, after a space or a comma unless it is the first. */
PRINTF_LIKE(2) void words_say(struct words *words, const char *format, ...);
PRINTF_LIKE(2) void words_list(struct words *words, const char *format, ...);
void words_clear(struct words *words);

static inline const char *words_text(const struct words *words)
{
	return words->buffer ?: "";
}

#endif
