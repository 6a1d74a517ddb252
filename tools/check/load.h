/* SPDX-License-Identifier: GPL-2.0-only */
/* The load of "check --load": direct reads, from a disk opened read-only. */
#ifndef BLKLAT_CHECK_LOAD_H
#define BLKLAT_CHECK_LOAD_H

#include "model/disk.h"

#define LOAD_PHASE_SECONDS 5

/*
 * Read the disk for one phase, calling @progress with the seconds gone, about
 * once in each. Returns 0 or a negative errno.
 */
int load_disk(const char *name, enum load_phase phase,
	      void (*progress)(const char *name, unsigned int seconds));

#endif
