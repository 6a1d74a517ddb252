/* SPDX-License-Identifier: GPL-2.0-only */
/* The whole terminal, through ncurses. Text is made safe, and cut to fit. */
#ifndef BLKLAT_TOP_SCREEN_H
#define BLKLAT_TOP_SCREEN_H

#include <curses.h>

#include "base/print.h"

/* False, with the terminal untouched, if it is unknown or cannot be drawn on. */
bool screen_open(void);
void screen_close(void);

/* Write from @column, and return the column after the text. */
PRINTF_LIKE(4)
int screen_put(int line, int column, enum colour ink, const char *format, ...);

#endif
