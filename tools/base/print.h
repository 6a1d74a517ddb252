/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sentences for the terminal. Whatever passes through here is made safe, so a
 * name from a device or a user can be an argument as it is.
 */
#ifndef BLKLAT_BASE_PRINT_H
#define BLKLAT_BASE_PRINT_H

#include <stdio.h>

#include "base/base.h"

#define SCREEN_COLUMNS 80

enum exit_status {
	EXIT_FINE,
	EXIT_FAULT, /* something is wrong with a disk */
	EXIT_UNABLE, /* could not do it */
};

enum colour {
	PLAIN,
	BOLD,
	GREEN,
	YELLOW,
	RED
};

bool locale_is_utf8(void);

/* The escape that starts @colour, or ends one for PLAIN; "" where unwanted. */
const char *colour(enum colour colour);

/* A copy, to free, in which all that the locale cannot print reads \xNN. */
char *safe_text(const char *text);

/* Print a paragraph, wrapped to the screen, each line after @indent spaces. */
PRINTF_LIKE(2) void say(int indent, const char *format, ...);
/*
 * The same where the caller has already filled the first line to @column.
 * Returns how many lines it took.
 */
PRINTF_LIKE(3) int say_from(int column, int indent, const char *format, ...);
/* A shell's command, broken only where it still works when pasted. */
void say_command(int column, const char *command);

/* Returns 0, or EXIT_UNABLE once it has said why standard output failed. */
int flush_output(void);

/*
 * An error is its cause, then its remedy, both on standard error. Each returns
 * EXIT_UNABLE; fail() alone also serves for a warning, and remedy() for a notice.
 */
PRINTF_LIKE(1) int fail(const char *format, ...);
PRINTF_LIKE(1) int remedy(const char *format, ...);

#endif
