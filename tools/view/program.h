/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a program's time went, in words and as JSON. */
#ifndef BLKLAT_VIEW_PROGRAM_H
#define BLKLAT_VIEW_PROGRAM_H

#include <jansson.h>

#include "base/words.h"
#include "model/program.h"

/*
 * Add the sentence that follows its name, or a whole one if it has none. Returns
 * false, and adds nothing, if there is no program.
 */
bool program_describe(struct words *words, const struct program *program);
/* The sentence and a blank line, or nothing. */
void program_print(const struct program *program);
/* Null if there is no program. */
json_t *program_json(const struct program *program);

#endif
