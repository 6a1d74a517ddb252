/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_REPORT_MARKUP_H
#define BLKLAT_REPORT_MARKUP_H

#include <stdio.h>

#include "base/base.h"

/*
 * As fprintf(), for HTML. @format is markup, and the argument of every %s is
 * escaped, so no name can become markup. Besides %s and %%, it takes only %d and
 * %g; the latter has five digits, which is finer than any screen.
 */
PRINTF_LIKE(2) void markup(FILE *to, const char *format, ...);
/*
 * The same for Markdown, where a name belongs in a code span: "`%s`". One that is
 * marked within an argument, as base/names.h does it, is put in one.
 */
PRINTF_LIKE(2) void markdown(FILE *to, const char *format, ...);
/* A block of code within a list's item, where a pipe stays as it is typed. */
void markdown_command(FILE *to, const char *command);

#endif
