// SPDX-License-Identifier: GPL-2.0-only
/* The limits that held programs back from the disk. */
#include <inttypes.h>

#include "check/rules.h"

#define MIN_HOLD_NS (900 * NS_PER_MS)
#define AT_THE_LIMIT 0.95
/* A wait is only seen if it is going on at an interval's end. */
#define MIN_WAITS 2
#define MOSTLY_WAITING 0.5
/* Writeback throttling allows more writes than this, until it cuts back. */
#define CUT_DEPTH 3
#define LOW_DIRTY_RATIO 10
#define P10 1000

static double write_depth(const struct moment *moment)
{
	return moment_rate(moment,
			   moment_tally(moment, BLKLAT_OP_WRITE, SERIES_TOTAL)
				   .sum_ns) /
	       NS_PER_S;
}

/* Any writer that outruns its disk waits for writeback. Count it once cut back. */
static uint64_t time_held(const struct moment *moment,
			  const struct owner *limit)
{
	if (limit->kind == LIMIT_WRITEBACK &&
	    (!moment_requests(moment, BLKLAT_OP_READ) ||
	     write_depth(moment) > CUT_DEPTH))
		return 0;
	return owners_amount(&moment->owners, limit, AMOUNT_HELD_NS);
}

/* The longest stretch for this @share of which @limit held, if any. Free it. */
static struct moment longest_hold(const struct track *track,
				  const struct owner *limit, double share)
{
	const struct moment *moment, *start = track->moments, *first = NULL,
				     *last = NULL;
	uint64_t held_ns = 0, watched_ns = 0, most_ns = 0;
	struct moment sum = {};

	for_each_moment(moment, track) {
		held_ns += time_held(moment, limit);
		watched_ns += moment->watched_ns;
		if (!moment->watched_ns ||
		    (double)held_ns < share * (double)watched_ns) {
			held_ns = watched_ns = 0;
			start = moment + 1;
		} else if (held_ns > most_ns) {
			most_ns = held_ns;
			first = start;
			last = moment;
		}
	}
	for (; most_ns >= MIN_HOLD_NS && first <= last; first++)
		moment_add(&sum, first);
	return sum;
}

static void raise_io_max(struct exam *exam, const struct owner *limit)
{
	static const char *const keys[] = { "rbps", "wbps", "riops", "wiops" };
	size_t key = limit->kind - LIMIT_RBPS;
	const char *way = key % 2 ? "Write" : "Read";
	WORDS(group);

	inform(exam, "held-above",
	       "%ss ran into the io.max of %s (%s=%" PRIu64 ")", way,
	       owner_name(&group, limit), keys[key], limit->limit);
	advise(exam,
	       "Raise it in /sys/fs/cgroup%s/io.max. systemd sets it from IO%s%sMax=.",
	       limit->cgroup[0] ? limit->cgroup : "/...", way,
	       key < 2 ? "Bandwidth" : "IOPS");
}

/* Only for a target that is out of reach. */
static void raise_writeback(struct exam *exam, const struct moment *hold,
			    uint64_t target_us)
{
	SCOPED(hist, reads) = moment_hist(hold, BLKLAT_OP_READ, SERIES_DEVICE);
	uint64_t fast_ns = hist_percentile_ns(&reads, P10);
	uint64_t fast_us = fast_ns / NS_PER_US;

	if (fast_ns == UNKNOWN || fast_us < target_us ||
	    queue_get(&exam->disk->queue, QUEUE_DEPTH) <= CUT_DEPTH)
		return;
	inform(exam, "held-above",
	       "Even fast reads take %s, so writeback throttling (wbt_lat_usec=%" PRIu64
	       ") held writes to %.1f at a time",
	       duration(fast_ns).text, target_us, write_depth(hold));
	advise(exam,
	       "Run \"echo %" PRIu64
	       " | sudo tee /sys/block/%s/queue/wbt_lat_usec\", or 0 to switch it off. Reads may then wait longer.",
	       4 * fast_us, exam->disk->name);
}

static void judge_limit(struct exam *exam, const struct owner *limit)
{
	bool is_wait = limit->kind >= LIMIT_LATENCY;
	SCOPED(moment, hold) = longest_hold(
		exam->track, limit, is_wait ? MOSTLY_WAITING : AT_THE_LIMIT);
	const char *who = limit->name[0] ? limit->name : "A program";
	uint64_t slack_ns = 2 * hold.watched_ns / max_u64(hold.intervals, 1);
	uint64_t from_ns = excess(hold.time_ns, hold.watched_ns);
	bool idled = hold.busy_ns < hold.watched_ns / 2;
	size_t before = exam->checkup->finding_count;
	WORDS(group);

	if (hold.intervals < (is_wait ? MIN_WAITS : 1))
		return;
	if (!is_wait) {
		raise_io_max(exam, limit);
	} else if (limit->kind == LIMIT_WRITEBACK) {
		raise_writeback(exam, &hold, limit->limit);
	} else if (limit->kind == LIMIT_LATENCY) {
		inform(exam, "held-above",
		       "%s was held back for the io.latency target (%s) of %s",
		       who, duration(limit->limit * NS_PER_US).text,
		       owner_name(&group, limit));
		advise(exam,
		       "Unless that is meant, raise the target. systemd sets it from IODeviceLatencyTargetSec=.");
	} else if (limit->kind == LIMIT_DIRTY_BYTES ||
		   limit->limit < LOW_DIRTY_RATIO || idled) {
		inform(exam, "held-above",
		       "%s waited at the dirty limit (vm.dirty_%s=%" PRIu64 ")",
		       who,
		       limit->kind == LIMIT_DIRTY_BYTES ? "bytes" : "ratio",
		       limit->limit);
		advise(exam,
		       "Raise it with sysctl, and memory takes in longer bursts. A long write still goes at the disk's pace.");
	}
	if (exam->checkup->finding_count == before)
		return;
	cite(exam, " between %s and %s, while the disk moved %s.",
	     timeline_when(exam->timeline, hold.from_ns).text,
	     timeline_when(exam->timeline, hold.to_ns).text,
	     throughput(moment_rate(&hold, moment_bytes(&hold, ALL_OPS))).text);
	happened(exam, from_ns, hold.time_ns);
	if (limit->kind > LIMIT_WRITEBACK)
		return;
	explains(exam, "unexplained step-down", excess(from_ns, slack_ns),
		 hold.time_ns + slack_ns);
	if (hold.watched_ns > exam->disk->window_ns / 2)
		explains(exam, RATES, 0, UNKNOWN);
}

const char *rule_limits(struct exam *exam)
{
	const struct owner *limit;

	/* The dirty limit comes last: any of the others fills the page cache. */
	for_each_owner(limit, &exam->disk->owners)
		if (limit->kind >= LIMIT_RBPS && limit->kind <= LIMIT_WRITEBACK)
			judge_limit(exam, limit);
	for_each_owner(limit, &exam->disk->owners)
		if (limit->kind > LIMIT_WRITEBACK &&
		    limit->kind < LIMIT_READ_AHEAD &&
		    !find_among(exam->checkup, "held-above"))
			judge_limit(exam, limit);
	if (!exam->disk->queue.scheduler[0])
		return not_read;
	if (!exam->snapshot->has_events)
		return "waits for writeback show only to root";
	return exam->timeline->interval_count < MIN_WAITS ? too_little_io :
							    NULL;
}
