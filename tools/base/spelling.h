/* SPDX-License-Identifier: GPL-2.0-only */
/* Tell what a mistyped word was meant to be. */
#ifndef BLKLAT_BASE_SPELLING_H
#define BLKLAT_BASE_SPELLING_H

#include "base/base.h"

/*
 * How far @typed is from @word, in letters added, dropped, changed or swapped,
 * whatever their case. UNKNOWN if it is too far to have been meant for it.
 */
uint64_t typing_slips(const char *typed, const char *word);

#endif
