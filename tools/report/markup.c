// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/print.h"
#include "report/markup.h"

static void put_escaped(FILE *to, const char *text)
{
	char *safe = safe_text(text), *next;

	for (next = safe; *next; next++)
		fprintf(to, strchr("<>&\"'", *next) ? "&#%d;" : "%c", *next);
	free(safe);
}

void markup(FILE *to, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	for (; *format; format++) {
		if (*format != '%' || *++format == '%')
			fputc(*format, to);
		else if (*format == 's')
			put_escaped(to, va_arg(args, const char *));
		else if (*format == 'd')
			fprintf(to, "%d", va_arg(args, int));
		else
			fprintf(to, "%.5g", va_arg(args, double));
	}
	va_end(args);
}
