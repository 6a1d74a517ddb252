/* SPDX-License-Identifier: GPL-2.0-only */
/* A point in time, as people type it. */
#ifndef BLKLAT_BASE_WHEN_H
#define BLKLAT_BASE_WHEN_H

#include "base/base.h"

/*
 * Set @wall_ns and return NULL, or return what is wrong with @text. A time with
 * no date is the first from @base_ns on, unless that is still to come.
 */
const char *parse_when(const char *text, uint64_t base_ns, uint64_t *wall_ns);

#endif
