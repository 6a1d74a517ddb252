/* SPDX-License-Identifier: GPL-2.0-only */
/* The load of "check --load": direct reads, from a disk opened read-only. */
#ifndef BLKLAT_SOURCE_LOAD_H
#define BLKLAT_SOURCE_LOAD_H

#include "model/disk.h"

#define LOAD_PHASE_SECONDS 5

/*
 * Read for one phase, and call @tick with the load's seconds as each passes.
 * Returns 0 or a negative errno.
 */
int load_disk(const char *name, enum load_phase phase,
	      void (*tick)(unsigned int seconds, void *data), void *data);

#endif
