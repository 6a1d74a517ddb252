// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "link/transport.h"

struct words words_start(char *buf, size_t size)
{
	buf[0] = '\0';
	return (struct words){ .buf = buf, .size = size };
}

static void append(struct words *words, const char *format, va_list args)
{
	size_t used = strlen(words->buf);

	vsnprintf(words->buf + used, words->size - used, format, args);
}

void words_add(struct words *words, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	append(words, format, args);
	va_end(args);
}

void words_say(struct words *words, const char *format, ...)
{
	va_list args;

	if (words->buf[0])
		words_add(words, " ");
	va_start(args, format);
	append(words, format, args);
	va_end(args);
}

void words_add_rate(struct words *words, uint64_t bytes_per_s)
{
	double mb = (double)bytes_per_s / 1e6;

	if (mb < 20)
		words_add(words, "%.4g MB/s", mb);
	else
		words_add(words, "%.0f MB/s", mb);
}
