// SPDX-License-Identifier: GPL-2.0-only
/*
 * Most drives wake well within the slow threshold, so the log knows nothing of
 * it. But then the moments after a pause each have a request that stands out.
 */
#include <stdlib.h>

#include "check/facts.h"

/* Flash does no small request this slowly, and no seek takes that long. */
#define FLASH_WAKE_NS (10 * NS_PER_MS)
#define DISK_WAKE_NS (100 * NS_PER_MS)
/* A wake takes so many times as long as the quicker requests of its operation. */
#define WAKE_FACTOR 10
/* A filling queue leaves many requests within this factor of its slowest. */
#define SLOPE 8

/* Much idle time may be many short gaps, unless few requests divide it. */
static bool is_sparse(const struct moment *moment)
{
	return excess(moment->watched_ns, moment->busy_ns) / IDLE_ENOUGH_NS >
	       moment_requests(moment, ALL_OPS);
}

static bool follows_idle(const struct exam *exam, const struct moment *moment)
{
	return moment > exam->moments &&
	       moment[-1].watched_ns >= IDLE_ENOUGH_NS &&
	       !moment_requests(moment - 1, ALL_OPS);
}

static uint64_t sure_pauses(const struct exam *exam)
{
	const struct moment *at;
	uint64_t pauses = 0, requests;
	bool paused = false;

	for_each_own_moment(at, exam) {
		requests = moment_requests(at, ALL_OPS);
		pauses += is_sparse(at) ? requests : requests && paused;
		paused = is_sparse(at);
	}
	return pauses;
}

/* For each operation, the least time that a wake would take; or UNKNOWN. */
static void set_bars(const struct disk *disk, uint64_t *bars_ns)
{
	uint64_t least_ns = is_rotational(disk) ? DISK_WAKE_NS : FLASH_WAKE_NS;
	enum blklat_op op;

	for_each_op(op) {
		uint64_t quick_ns =
			hist_percentile_ns(&disk->ops[op].device, P25);

		/* A card takes its time over any write, by its standard. */
		if (quick_ns == UNKNOWN || op_is_bulk(op) ||
		    (disk->link.type == LINK_MMC && op != BLKLAT_OP_READ))
			bars_ns[op] = UNKNOWN;
		else
			bars_ns[op] = max_u64(least_ns, WAKE_FACTOR * quick_ns);
	}
}

/* The time of the request that stands out in @moment, or 0. */
static uint64_t spike_ns(const struct moment *moment, const uint64_t *bars_ns)
{
	uint64_t most_ns = 0, ns, alike;
	SCOPED(hist, all) = {};
	enum blklat_op op;

	for_each_op(op) {
		ns = moment_tally(moment, op, SERIES_DEVICE).max_ns;
		if (ns >= bars_ns[op])
			most_ns = max_u64(most_ns, ns);
	}
	if (!most_ns)
		return 0;
	all = moment_hist(moment, ALL_OPS, SERIES_DEVICE);
	alike = count_from(&all, most_ns / 2);
	return count_from(&all, most_ns / SLOPE) - alike <= alike / 4 + 1 ?
		       most_ns :
		       0;
}

/* Beside a flush, a slow write may be a journal's commit, whenever it came. */
static bool is_no_commit(const struct moment *moment, uint64_t ns)
{
	return !moment_requests(moment, BLKLAT_OP_FLUSH) ||
	       moment_tally(moment, BLKLAT_OP_READ, SERIES_DEVICE).max_ns == ns;
}

/* With @after_idle, only of pauses that filled a moment: deep sleep comes late. */
static void look_for_wakes(struct exam *exam, const uint64_t *bars_ns,
			   bool after_idle)
{
	size_t rested = 0, busy = 0, busy_spikes = 0, count = 0, alike = 0;
	double *spikes = NULL, typical_ns = 0, *spike;
	const struct moment *at;
	bool telling = false;
	uint64_t ns;

	for_each_own_moment(at, exam) {
		if (!moment_requests(at, ALL_OPS))
			continue;
		ns = spike_ns(at, bars_ns);
		if (follows_idle(exam, at) || (!after_idle && is_sparse(at))) {
			rested++;
			if (ns)
				*APPEND(spikes, count) = (double)ns;
			telling |= ns && is_no_commit(at, ns);
		} else if (!is_sparse(at) && at > exam->own) {
			busy++;
			busy_spikes += !!ns;
		}
	}
	if (count)
		typical_ns = nth_least(spikes, count, count / 2);
	for_each(spike, spikes, count)
		alike += *spike < MUCH * typical_ns &&
			 *spike * MUCH > typical_ns;
	free(spikes);
	if (telling && alike >= MIN_WAKES && 2 * alike > rested &&
	    2 * busy_spikes * rested <= alike * busy) {
		exam->wakes.slow = alike;
		exam->wakes.typical_ns = (uint64_t)typical_ns;
	}
}

void find_wakes(struct exam *exam)
{
	uint64_t bars_ns[OPS];

	exam->wakes.pauses = sure_pauses(exam);
	set_bars(exam->disk, bars_ns);
	look_for_wakes(exam, bars_ns, false);
	if (!exam->wakes.slow)
		look_for_wakes(exam, bars_ns, true);
}
