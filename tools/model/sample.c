// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "model/sample.h"

/* The scheduler's totals lag by a tick or two. */
#define TICKS_NS (25 * NS_PER_MS)
/* A difference that lasts has another cause, such as a hypervisor. */
#define MAX_OWED_NS NS_PER_S
/* For so many samples, the wait that was last seen stands for those missed. */
#define WAIT_MEMORY 8

#define MIN_REQUEST_BYTES 512
/* A wait for a batch ends with its last request, at twice the mean. */
#define BATCH_FACTOR 2
/* Samples find a thread in its wait only now and then, so credit must keep. */
#define CREDIT_GAPS 4

static double clamp(double value, double least, double most)
{
	return fmin(fmax(value, least), most);
}

void awake_time_update(struct awake_time *time, const struct schedstat *totals,
		       uint64_t gap_ns)
{
	double run = (double)excess(totals->run_ns, time->totals.run_ns);
	double delay = (double)excess(totals->delay_ns, time->totals.delay_ns);
	double most = (double)(MAX_OWED_NS + gap_ns);

	time->known = time->totals.turns;
	time->wakes = excess(totals->turns, time->totals.turns);
	time->ran = !time->known || totals->run_ns != time->totals.run_ns ||
		    time->wakes;
	time->totals = *totals;
	if (!time->known) {
		time->cpu_part = run ? run / (run + delay) : 1;
		time->since_wait = WAIT_MEMORY;
		return;
	}
	/* A wait for a CPU is counted all at once, when it ends. */
	if (run)
		time->cpu_part =
			fmin(run / fmin(run + delay, (double)gap_ns), 1);
	else if (time->seen_awake)
		time->cpu_part = 0;
	time->owed_ns = clamp(time->owed_ns + run + delay, -most, most);
}

/* Within this, a glance is believed: only it shows which threads overlap. */
static double slack_ns(uint64_t gap_ns)
{
	return (double)(gap_ns + TICKS_NS);
}

bool awake_time_is_overdrawn(const struct awake_time *time, uint64_t gap_ns)
{
	return time->ran && time->owed_ns + slack_ns(gap_ns) < (double)gap_ns;
}

/*
 * Where we share its CPU, a thread that wakes while we look has to wait for us,
 * and we may have had to wait until it slept. The totals put both right.
 */
double awake_time_spend(struct awake_time *time, bool seen_awake,
			uint64_t gap_ns, double *split)
{
	double gap = (double)gap_ns, ns = seen_awake ? gap : 0, part;

	if (!seen_awake)
		time->since_wait = 0;
	if (time->known) {
		ns = fmax(ns, time->owed_ns - slack_ns(gap_ns));
		if (time->ran && time->since_wait < WAIT_MEMORY)
			ns = fmin(ns, time->owed_ns + slack_ns(gap_ns));
		ns = clamp(ns, 0, gap);
		time->owed_ns -= ns;
	}
	time->since_wait += time->since_wait < WAIT_MEMORY;
	time->seen_awake = seen_awake;

	part = ns / gap;
	split[ACTIVITY_CPU] += part * time->cpu_part;
	split[ACTIVITY_RUNNABLE] += part * (1 - time->cpu_part);
	return 1 - part;
}

/*
 * An idle server sleeps in the same call as one that waits for a disk. So each
 * time that a process submits and sleeps, allow it what a request took just then.
 */
void flight_update(struct flight *flight, uint64_t bytes, uint64_t wakes,
		   const struct traffic *traffic, uint64_t gap_ns)
{
	uint64_t waits = min_u64(wakes, bytes / MIN_REQUEST_BYTES);
	uint64_t wait_ns = BATCH_FACTOR * traffic->latency_ns;

	flight->quiet_ns = waits ? 0 : flight->quiet_ns + gap_ns;
	flight->pending |= waits > 0;
	flight->credit_ns += min_u64(waits * wait_ns, traffic->request_ns);
	flight->credit_ns =
		min_u64(flight->credit_ns, CREDIT_GAPS * gap_ns + wait_ns);
	if (flight->quiet_ns > wait_ns && !traffic->stalled)
		*flight = (struct flight){};
}

double flight_spend(struct flight *flight, const struct traffic *traffic,
		    uint64_t ns)
{
	uint64_t spent_ns = min_u64(flight->credit_ns, ns);

	flight->credit_ns -= spent_ns;
	if (flight->pending && traffic->stalled)
		return 1;
	return spent_ns ? (double)spent_ns / (double)ns : 0;
}

double sample_share_out(double *split)
{
	double active = 0;

	for (size_t i = 0; i < ACTIVITY_OTHER; i++)
		active += split[i];
	for (size_t i = 0; i < ACTIVITY_OTHER; i++)
		split[i] /= fmax(active, 1);
	split[ACTIVITY_OTHER] = fmax(1 - active, 0);
	return fmax(active, 1);
}
