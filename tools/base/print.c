// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <langinfo.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "base/print.h"
#include "base/words.h"

bool locale_is_utf8(void)
{
	return !strcmp(nl_langinfo(CODESET), "UTF-8");
}

const char *colour(enum colour colour)
{
	static const char *const escapes[] = {
		[PLAIN] = "\033[m",   [BOLD] = "\033[1m",
		[GREEN] = "\033[32m", [YELLOW] = "\033[33m",
		[RED] = "\033[1;31m",
	};
	const char *no_color = getenv("NO_COLOR"), *term = getenv("TERM");

	if ((no_color && *no_color) || !term || !strcmp(term, "dumb") ||
	    !isatty(STDOUT_FILENO))
		return "";
	return escapes[colour];
}

/* The length of the character at @text if it is fit to print, or else 0. */
static size_t printable_length(const char *text)
{
	mbstate_t state = {};
	wchar_t wide;
	size_t length;

	if (*text >= ' ' && *text <= '~')
		return 1;
	if (!locale_is_utf8())
		return 0;
	length = mbrtowc(&wide, text, MB_CUR_MAX, &state);
	/* Those of no width include the marks that reverse the text after them. */
	if (length > MB_CUR_MAX || !iswprint(wide) || wcwidth(wide) < 1)
		return 0;
	return length;
}

char *safe_text(const char *text)
{
	char *safe = alloc_zeroed(strlen(text) + 1, strlen("\\xNN")),
	     *to = safe;
	size_t length;

	while (*text) {
		length = printable_length(text);
		if (length)
			to = mempcpy(to, text, length);
		else
			to += sprintf(to, "\\x%02x", (unsigned char)*text);
		text += length ? length : 1;
	}
	return safe;
}

/* Of the unit and the space before it, if @text begins with those. */
static size_t unit_length(const char *text)
{
	static const char *const units[] = { " ns",  " us",   " ms",  " s",
					     " min", " MB/s", " KiB", " MiB",
					     " GiB", " C" };
	size_t length = *text ? 1 + strcspn(text + 1, " ,.:;)") : 0;

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (length == strlen(units[i]) &&
		    !strncmp(text, units[i], length))
			return 1 + strcspn(text + 1, " ");
	return 0;
}

/*
 * A quoted command is one word if it is short, so that it can be copied; and so
 * is a figure with its unit.
 */
static int word_length(const char *text)
{
	const char *closing = *text == '"' ? strchr(text + 1, '"') : NULL;
	size_t quoted = closing ? (size_t)(closing - text) : 0, length;

	if (quoted > SCREEN_COLUMNS * 3 / 4)
		quoted = 0;
	length = quoted + strcspn(text + quoted, " ");
	if (length && isdigit((unsigned char)text[length - 1]))
		length += unit_length(text + length);
	return (int)length;
}

static int wrap(FILE *to, int column, int indent, const struct words *words)
{
	char *text = safe_text(words_text(words));
	const char *word, *next;
	int gap, length, lines = 1;

	for (next = text; *next; next = word + length) {
		gap = (int)strspn(next, " ");
		word = next + gap;
		length = word_length(word);
		if (next != text && column + gap + length > SCREEN_COLUMNS) {
			column = fprintf(to, "\n%*s", indent, "") - 1;
			gap = 0;
			lines++;
		}
		column += fprintf(to, "%*s%.*s", gap, "", length, word);
	}
	fputc('\n', to);
	free(text);
	return lines;
}

void say(int indent, const char *format, ...)
{
	WORDS(words);

	WORDS_FORMAT(&words, format);
	wrap(stdout, printf("%*s", indent, ""), indent, &words);
}

int say_from(int column, int indent, const char *format, ...)
{
	WORDS(words);

	WORDS_FORMAT(&words, format);
	return wrap(stdout, column, indent, &words);
}

/* Up to the next space that is neither quoted nor escaped. */
static int argument_length(const char *text)
{
	const char *at;
	char quote = 0;

	for (at = text; *at && (quote || *at != ' '); at++) {
		if (*at == '\\' && quote != '\'' && at[1])
			at++;
		else if (*at == quote)
			quote = 0;
		else if (!quote && strchr("'\"", *at))
			quote = *at;
	}
	return (int)(at - text);
}

void say_command(int column, const char *command)
{
	char *text = safe_text(command);
	int indent = column + 4, length, room;

	for (const char *at = text; *at; at += length + !!at[length]) {
		length = argument_length(at);
		room = SCREEN_COLUMNS - (at[length] ? (int)strlen(" \\") : 0);
		if (at > text && column + 1 + length > room)
			column = printf(" \\\n%*s", indent, "") -
				 (int)strlen(" \\\n");
		else if (at > text)
			column += printf(" ");
		column += printf("%.*s", length, at);
	}
	putchar('\n');
	free(text);
}

/* NOLINTNEXTLINE(misc-no-recursion): it tells only once */
int flush_output(void)
{
	static bool told;

	if (!told && (fflush(stdout) || ferror(stdout))) {
		told = true;
		fail("cannot write the output: %s", strerror(errno));
		remedy("Check where it goes, and that there is room.");
	}
	return told ? EXIT_UNABLE : 0;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
int fail(const char *format, ...)
{
	WORDS(words);

	flush_output();
	WORDS_FORMAT(&words, format);
	wrap(stderr, fprintf(stderr, "blklat: "), 0, &words);
	return EXIT_UNABLE;
}

int remedy(const char *format, ...)
{
	WORDS(words);

	WORDS_FORMAT(&words, format);
	wrap(stderr, 0, 0, &words);
	return EXIT_UNABLE;
}
