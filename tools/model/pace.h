/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How fast an operation went while it was going, so that idle time before and
 * after changes no rate. A run can have two phases of it: those of our own load,
 * or else its time of large requests (LOAD_SEQUENTIAL) and of small ones.
 */
#ifndef BLKLAT_MODEL_PACE_H
#define BLKLAT_MODEL_PACE_H

#include "model/track.h"

/**
 * struct pace - of one phase, or with LOAD_NONE of the whole run
 * @window_ns: the time that the rates are taken over
 * @mean_bytes: NAN if no request moved data
 * @ceiling_share: negative if it is not known
 * @depth: how many were outstanding, on average
 */
struct pace {
	uint64_t requests;
	uint64_t bytes;
	uint64_t window_ns;
	double mean_bytes;
	double iops;
	double bytes_per_s;
	double ceiling_share;
	double depth;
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
/* As "1 MiB, 8 deep". */
struct label load_label(double mean_bytes, double depth);

#endif
