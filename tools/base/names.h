/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A name that a user or a device chose, within a sentence of ours. It stands
 * between two marks, so that a writer can set it apart without reading the words.
 */
#ifndef BLKLAT_BASE_NAMES_H
#define BLKLAT_BASE_NAMES_H

#include "base/words.h"

#define NAME_BEGINS '\002'
#define NAME_ENDS '\003'

/* Add a name between its marks, and return all of the text. */
PRINTF_LIKE(2)
const char *words_name(struct words *words, const char *format, ...);
/* The same for a command's argument, which gets quotes if a shell needs them. */
PRINTF_LIKE(2)
const char *words_argument(struct words *words, const char *format, ...);
/* Add @marked without its marks. */
void words_unmark(struct words *words, const char *marked);

#endif
