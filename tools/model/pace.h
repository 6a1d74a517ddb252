/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How fast an operation went while it was going, so that idle time before and
 * after changes no rate. A run can have phases of it: those of our own load, or
 * else its time of large requests (LOAD_SEQUENTIAL) and of small ones. Through a
 * scratch file the rates are the program's, and so are a commit's times.
 */
#ifndef BLKLAT_MODEL_PACE_H
#define BLKLAT_MODEL_PACE_H

#include "model/track.h"
#include "model/work.h"

/**
 * struct pace - of one phase, or with LOAD_NONE of the whole run
 * @work: what the rates are taken from: all but the strays at its ends
 * @mean_bytes: NAN if no request moved data
 * @ceiling_share: negative if it is not known
 * @others_share: of the disk's time, what was not our own load's; NAN if not known
 */
struct pace {
	uint64_t requests;
	uint64_t bytes;
	struct work work;
	double mean_bytes;
	double ceiling_share;
	double others_share;
	struct hist device;
	struct hist total;
};

#define PACE(name, track, op, phase) \
	SCOPED(pace, name) = pace_of(track, op, phase)

/* The two phases took turns, so an average would describe neither. */
bool pace_has_phases(const struct track *track, enum blklat_op op);
struct pace pace_of(const struct track *track, enum blklat_op op,
		    enum load_phase phase);
void pace_free(struct pace *pace);
/* The most that other I/O had of a phase of our own load; 0 if too little to tell of. */
double load_others_share(const struct track *track);
/* As "1 MiB, 8 deep". */
struct label load_label(double mean_bytes, double depth);

#endif
