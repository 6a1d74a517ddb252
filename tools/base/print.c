// SPDX-License-Identifier: GPL-2.0-only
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

/* A quoted command is one word if it is short, so that it can be copied. */
static int word_length(const char *text)
{
	const char *closing = *text == '"' ? strchr(text + 1, '"') : NULL;
	size_t quoted = closing ? (size_t)(closing - text) : 0;

	if (quoted > SCREEN_COLUMNS * 3 / 4)
		quoted = 0;
	return (int)(quoted + strcspn(text + quoted, " "));
}

static void wrap(FILE *to, int column, int indent, const struct words *words)
{
	char *text = safe_text(words_text(words));
	const char *word, *next;
	int gap, length;

	for (next = text; *next; next = word + length) {
		gap = (int)strspn(next, " ");
		word = next + gap;
		length = word_length(word);
		if (next != text && column + gap + length > SCREEN_COLUMNS) {
			column = fprintf(to, "\n%*s", indent, "") - 1;
			gap = 0;
		}
		column += fprintf(to, "%*s%.*s", gap, "", length, word);
	}
	fputc('\n', to);
	free(text);
}

void say(int indent, const char *format, ...)
{
	WORDS(words);

	WORDS_FORMAT(&words, format);
	wrap(stdout, printf("%*s", indent, ""), indent, &words);
}

void say_from(int column, int indent, const char *format, ...)
{
	WORDS(words);

	WORDS_FORMAT(&words, format);
	wrap(stdout, column, indent, &words);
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
