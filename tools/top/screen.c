// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <wchar.h>

#include "base/words.h"
#include "top/screen.h"

static SCREEN *screen;
static attr_t inks[RED + 1];

static void mix_inks(void)
{
	inks[BOLD] = A_BOLD;
	inks[RED] = A_BOLD;
	if (!has_colors() || start_color() == ERR ||
	    use_default_colors() == ERR)
		return;
	init_pair(GREEN, COLOR_GREEN, -1);
	init_pair(YELLOW, COLOR_YELLOW, -1);
	init_pair(RED, COLOR_RED, -1);
	inks[GREEN] = COLOR_PAIR(GREEN);
	inks[YELLOW] = COLOR_PAIR(YELLOW);
	inks[RED] |= COLOR_PAIR(RED);
}

bool screen_open(void)
{
	screen = newterm(NULL, stdout, stdin);
	if (!screen)
		return false;
	if (!tigetstr("cup")) {
		screen_close();
		return false;
	}
	if (*colour(PLAIN))
		mix_inks();
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	return true;
}

void screen_close(void)
{
	endwin();
	delscreen(screen);
}

int screen_put(int line, int column, enum colour ink, const char *format, ...)
{
	char *safe, *next;
	int length, width;
	WORDS(raw);
	wchar_t wide;

	WORDS_FORMAT(&raw, format);
	safe = safe_text(words_text(&raw));

	attrset(inks[ink]);
	for (next = safe; (length = mbtowc(&wide, next, MB_CUR_MAX)) > 0;
	     next += length) {
		width = wcwidth(wide);
		if (column + width <= COLS)
			mvaddnstr(line, column, next, length);
		column += width;
	}
	if (column > COLS)
		mvaddstr(line, COLS - 3, "...");
	attrset(A_NORMAL);
	free(safe);
	return column;
}
