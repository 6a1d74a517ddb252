// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "base/print.h"
#include "report/markup.h"

/* Each of @specials is written through @format. */
struct escape {
	const char *specials, *format;
};

static const struct escape in_html = { "<>&\"'", "&#%d;" };
static const struct escape in_prose = { "\\`*_[]<>|&~$@#", "\\%c" };
/*
 * In a code span no forum makes a link, a mention or an emoji of a name. Only
 * these two could end the span or the cell, and dialects differ on escaping them.
 */
static const struct escape in_code = { "`|", "\\x%02x" };

static void put_escaped(FILE *to, const char *text, const struct escape *escape)
{
	char *safe = safe_text(text);

	for (text = safe; *text; text++)
		fprintf(to,
			strchr(escape->specials, *text) ? escape->format : "%c",
			*text);
	free(safe);
}

/* Each name between marks becomes a code span. */
static void put_prose(FILE *to, const char *text)
{
	while (*text) {
		const char *mark = strchrnul(text, NAME_BEGINS);
		const char *name = mark + !!*mark,
			   *end = strchrnul(name, NAME_ENDS);
		WORDS(before);
		WORDS(within);

		words_add(&before, "%.*s", (int)(mark - text), text);
		words_add(&within, "%.*s", (int)(end - name), name);
		put_escaped(to, words_text(&before), &in_prose);
		if (within.length) {
			fputc('`', to);
			put_escaped(to, words_text(&within), &in_code);
			fputc('`', to);
		}
		text = end + !!*end;
	}
}

static void expand(FILE *to, const struct escape *escape, const char *format,
		   va_list args)
{
	for (; *format; format++) {
		if (*format == '`' && escape != &in_html)
			escape = escape == &in_code ? &in_prose : &in_code;
		if (*format != '%' || *++format == '%')
			fputc(*format, to);
		else if (*format == 's' && escape == &in_prose)
			put_prose(to, va_arg(args, const char *));
		else if (*format == 's')
			put_escaped(to, va_arg(args, const char *), escape);
		else if (*format == 'd')
			fprintf(to, "%d", va_arg(args, int));
		else
			fprintf(to, "%.5g", va_arg(args, double));
	}
}

void markup(FILE *to, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	expand(to, &in_html, format, args);
	va_end(args);
}

void markdown(FILE *to, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	expand(to, &in_prose, format, args);
	va_end(args);
}

void markdown_command(FILE *to, const char *command)
{
	char *safe = safe_text(command);

	fprintf(to, "\n      %s\n\n", safe);
	free(safe);
}
