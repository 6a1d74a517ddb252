/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a sample of threads stands for. A glance alone would mislead, so it is
 * held against what the scheduler and the disks have counted. In all of these,
 * @gap_ns is the time since the sample before.
 */
#ifndef BLKLAT_MODEL_SAMPLE_H
#define BLKLAT_MODEL_SAMPLE_H

#include "model/program.h"

/* A thread's totals. All are 0 where the kernel keeps none. */
struct schedstat {
	uint64_t run_ns, delay_ns, turns;
};

/**
 * struct awake_time - a thread's time on a CPU or waiting for one
 * @owed_ns: what the scheduler has counted, less what the samples have
 * @cpu_part: how much of the latest was on a CPU
 * @since_wait: samples since it was last seen asleep
 * @wakes: its turns on a CPU in the latest gap
 * @known: it was there before that gap
 * @ran: in that gap, or may have
 * @seen_awake: by the latest sample
 */
struct awake_time {
	struct schedstat totals;
	double owed_ns, cpu_part;
	unsigned int since_wait;
	uint64_t wakes;
	bool known, ran, seen_awake;
};

/* Begin a sample with the thread's @totals. */
void awake_time_update(struct awake_time *time, const struct schedstat *totals,
		       uint64_t gap_ns);
/* It has been seen awake more than it was, so a glance needs a second one. */
bool awake_time_is_overdrawn(const struct awake_time *time, uint64_t gap_ns);
/* Add the part of the gap that it was awake to @split, and return the rest. */
double awake_time_spend(struct awake_time *time, bool seen_awake,
			uint64_t gap_ns, double *split);

/**
 * struct traffic - what all disks did since they were last looked at
 * @latency_ns: the highest mean of any
 * @request_ns: the highest sum of any one's requests' times
 * @write_part: of their time, from 0 to 1
 * @busy: one has a request in flight, or had for much of the time
 * @stalled: one has requests in flight, and has completed none
 */
struct traffic {
	uint64_t latency_ns, request_ns;
	double write_part;
	bool busy, stalled;
};

/**
 * struct flight - a process's asynchronous I/O, of which no file tells
 * @credit_ns: the time in flight that no sample has yet counted
 * @quiet_ns: since it last submitted some
 * @pending: some may still be in flight
 */
struct flight {
	uint64_t credit_ns, quiet_ns;
	bool pending;
};

/* In the gap it submitted @bytes, which may be UNKNOWN, and woke @wakes times. */
void flight_update(struct flight *flight, uint64_t bytes, uint64_t wakes,
		   const struct traffic *traffic, uint64_t gap_ns);
/* For what part of a wait of @ns it had some in flight. */
double flight_spend(struct flight *flight, const struct traffic *traffic,
		    uint64_t ns);

/*
 * Turn the sum of all threads' activities into parts that add up to 1. Returns
 * what they were divided by.
 */
double sample_share_out(double *split);

#endif
