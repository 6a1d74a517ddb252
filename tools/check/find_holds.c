// SPDX-License-Identifier: GPL-2.0-only
/* The times in which a limit above the disk held programs back. */
#include "check/facts.h"

/* One interval of a second, which a timer may cut a little short. */
#define MIN_HOLD_NS (900 * NS_PER_MS)
/* The kernel hands out io.max in slices, so a cgroup gets a little less. */
#define AT_THE_LIMIT 0.95
/* A wait is only seen if it is going on at an interval's end. */
#define MOSTLY_WAITING 0.5

/* Any writer that outruns its disk waits for writeback. Count it once cut back. */
static uint64_t time_held(const struct moment *moment,
			  const struct owner *limit)
{
	uint64_t ns = owners_amount(&moment->owners, limit, AMOUNT_HELD_NS);
	struct class writes = { BLKLAT_OP_WRITE, SERIES_DEVICE };

	if (ns && limit->kind == LIMIT_WRITEBACK &&
	    (!moment_requests(moment, BLKLAT_OP_READ) ||
	     work_depth(work_in(moment, moment, writes)) > WBT_CUT_DEPTH))
		return 0;
	return ns;
}

/* The last moment of the hold that begins at @first, or NULL if none does. */
static const struct moment *hold_end(const struct exam *exam,
				     const struct moment *first,
				     const struct owner *limit)
{
	const struct moment *end = exam->own + exam->track->moment_count;
	bool is_wait = limit->kind >= LIMIT_LATENCY;
	double share = is_wait ? MOSTLY_WAITING : AT_THE_LIMIT;
	uint64_t held_ns = 0, watched_ns = 0, intervals = 0, more_ns;
	const struct moment *at, *last = NULL;

	for (at = first; at < end && at->watched_ns; at++) {
		more_ns = time_held(at, limit);
		held_ns += more_ns;
		watched_ns += at->watched_ns;
		intervals += at->intervals;
		if ((double)held_ns < share * (double)watched_ns ||
		    (!more_ns && at->intervals > 1))
			break;
		if (more_ns && held_ns >= MIN_HOLD_NS &&
		    intervals >= (is_wait ? MIN_WAITS : 1))
			last = at;
	}
	return last;
}

static void add_holds(struct exam *exam, const struct owner *limit)
{
	const struct moment *at, *last;
	struct episode *hold;

	for_each_own_moment(at, exam) {
		last = hold_end(exam, at, limit);
		if (!last)
			continue;
		hold = add_episode(exam, EPISODE_HOLD, at, last);
		hold->standing = IF_CAUSED;
		hold->limit = limit;
		at = last;
	}
}

void find_holds(struct exam *exam)
{
	const struct owner *limit;
	/* Our own load's direct I/O meets no limit on writeback. */
	enum owner_kind end = track_has_load(exam->track) ? LIMIT_WRITEBACK :
							    LIMIT_READ_AHEAD;

	/* A limit on somebody else may be the very thing that helps the program. */
	for_each_owner(limit, &exam->disk->owners)
		if (owner_is_limit(limit) && limit->kind < end &&
		    (limit->program || !program_waits(exam)))
			add_holds(exam, limit);
}
