/* SPDX-License-Identifier: GPL-2.0-only */
/* Strings of any length that can be copied as freely as a number. */
#ifndef BLKLAT_BASE_INTERN_H
#define BLKLAT_BASE_INTERN_H

/* The one copy of @text, for which NULL is "". Nobody frees it. */
const char *intern(const char *text);
/* Free those that nobody has asked for since the sweep before this one. */
void intern_sweep(void);

#endif
