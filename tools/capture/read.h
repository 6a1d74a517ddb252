/* SPDX-License-Identifier: GPL-2.0-only */
/* A capture file as a source. Each returns 0, or EXIT_UNABLE once it has said why. */
#ifndef BLKLAT_CAPTURE_READ_H
#define BLKLAT_CAPTURE_READ_H

#include <stdio.h>

#include "model/timeline.h"

/* Read the file that @capture names; "-" is standard input. Free it either way. */
int capture_load(struct timeline *capture);
int capture_read(struct timeline *capture, FILE *file);
/*
 * Go on with a part of the history, which a crash may have left in any state.
 * Returns 0, or quietly ETIME if its disk does not answer.
 */
int capture_read_part(struct timeline *history, FILE *file, const char *name,
		      int64_t shift_ns);

#endif
