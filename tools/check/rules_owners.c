// SPDX-License-Identifier: GPL-2.0-only
/* Who took the disk, and the limits that held programs back from it. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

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

struct change {
	const struct moment *during, *usual;
	enum amount amount;
};

static double rise_of(struct change change, const struct owner *owner)
{
	return moment_rate(change.during, owner->amounts[change.amount]) -
	       moment_rate(change.usual, owners_amount(&change.usual->owners,
						       owner, change.amount));
}

/* The one of that @kind in @cgroup that rose most, if by @least and by half. */
static const struct owner *riser(struct change change, enum owner_kind kind,
				 const char *cgroup, double least)
{
	const struct owner *owner, *most = NULL;
	double rise, rate;

	for_each_owner(owner, &change.during->owners) {
		rise = rise_of(change, owner);
		rate = moment_rate(change.during,
				   owner->amounts[change.amount]);
		if (owner->kind == kind && rise > least && rise >= rate / 3 &&
		    !strncmp(owner->cgroup, cgroup, strlen(cgroup))) {
			most = owner;
			least = rise;
		}
	}
	return most;
}

static double rate_of(const struct moment *moment, enum blklat_op op)
{
	return moment_rate(moment,
			   moment_tally(moment, op, SERIES_DEVICE).bytes);
}

static void advise_limit(struct words *remedy, const struct exam *exam,
			 const struct owner *owner, bool reads)
{
	const char *unit = basename(owner->cgroup),
		   *way = reads ? "Read" : "Write";

	if (strstr(unit, ".service"))
		words_say(remedy, "Set IO%sBandwidthMax= on %s", way, unit);
	else if (owner->kind == OWNER_CGROUP)
		words_say(remedy, "Set %s= in /sys/fs/cgroup%s/io.max",
			  reads ? "rbps" : "wbps", owner->cgroup);
	else
		words_say(
			remedy,
			"Run it under \"systemd-run --scope -p IO%sBandwidthMax=...\"",
			way);
	/* The kernel's own threads write the page cache out, at their own priority. */
	if (!reads && owner->amounts[AMOUNT_BUFFERED] >
			      owner->amounts[AMOUNT_WRITTEN] / 2)
		words_add(
			remedy,
			", or lower vm.dirty_bytes: its writes are buffered.");
	else
		words_add(
			remedy, ", or use \"ionice -c3\"%s%s.",
			strcmp(exam->disk->queue.scheduler, "bfq") ?
				" with the bfq scheduler" :
				"",
			reads || owner->name[0] ?
				"" :
				"; if the writes are buffered, lower vm.dirty_bytes");
}

bool name_owner(const struct exam *exam, const struct moment *during,
		const struct moment *usual, enum blklat_op op,
		struct words *who, struct words *remedy)
{
	struct change change = { during, usual ?: &(struct moment){},
				 op_moves_data(op) ? (enum amount)op :
						     AMOUNT_DISCARDED };
	double rise = rate_of(during, op) - rate_of(change.usual, op);
	double least = op_moves_data(op) || op == BLKLAT_OP_DISCARD ?
			       fmax(rise / 5, 0) :
			       INFINITY;
	const struct owner *group = riser(change, OWNER_CGROUP, "", least);
	const struct owner *any = riser(change, OWNER_PROCESS, "", least);
	const struct owner *owner =
		riser(change, OWNER_PROCESS, group ? group->cgroup : "", least) ?:
			group;

	if (op == BLKLAT_OP_DISCARD)
		words_say(
			remedy,
			"Trim at a quiet time: see fstrim.timer, and the \"discard\" mount option.");
	else
		advise_limit(remedy, exam, owner ?: &(struct owner){},
			     op == BLKLAT_OP_READ);
	if (!owner) {
		words_say(
			remedy,
			"To see who it is, run \"sudo blklat top\" or \"sudo blklat record --names\" meanwhile.");
		return false;
	}
	if (!group && owner_is_unsure(owner))
		words_say(who, "probably");
	owner_name(who, owner);
	/* One that came and went between two samples has no known cgroup. */
	if (owner == group && any && !any->cgroup[0])
		words_say(who, "(probably %s)", any->name);
	if (rise_of(change, owner) < rise / 2)
		words_say(who, "and others");
	return true;
}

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

static void tell_io_max(struct words *text, struct words *advice,
			const struct owner *limit)
{
	static const char *const keys[] = { "rbps", "wbps", "riops", "wiops" };
	size_t key = limit->kind - LIMIT_RBPS;

	words_add(text, "%s ran into the io.max of",
		  key % 2 ? "Writes" : "Reads");
	owner_name(text, limit);
	words_add(text, " (%s=%" PRIu64 ")", keys[key], limit->limit);
	words_add(
		advice,
		"Raise it in /sys/fs/cgroup%s/io.max. systemd sets it from IO%s%sMax=.",
		limit->cgroup[0] ? limit->cgroup : "/...",
		key % 2 ? "Write" : "Read", key < 2 ? "Bandwidth" : "IOPS");
}

/* Only for a target that is out of reach. */
static void tell_writeback(struct words *text, struct words *advice,
			   const struct disk *disk, const struct moment *hold,
			   uint64_t target_us)
{
	SCOPED(hist, reads) = moment_hist(hold, BLKLAT_OP_READ, SERIES_DEVICE);
	uint64_t fast_ns = hist_percentile_ns(&reads, P10);
	uint64_t fast_us = fast_ns / NS_PER_US;

	if (fast_ns == UNKNOWN || fast_us < target_us ||
	    queue_get(&disk->queue, QUEUE_DEPTH) <= CUT_DEPTH)
		return;
	words_add(
		text,
		"Even fast reads take %s, so writeback throttling (wbt_lat_usec=%" PRIu64
		") held writes to %.1f at a time",
		duration(fast_ns).text, target_us, write_depth(hold));
	words_add(
		advice,
		"Run \"echo %" PRIu64
		" | sudo tee /sys/block/%s/queue/wbt_lat_usec\", or 0 to switch it off. Reads may then wait longer.",
		4 * fast_us, disk->name);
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
	WORDS(advice);
	WORDS(text);

	if (hold.intervals < (is_wait ? MIN_WAITS : 1))
		return;
	if (!is_wait) {
		tell_io_max(&text, &advice, limit);
	} else if (limit->kind == LIMIT_WRITEBACK) {
		tell_writeback(&text, &advice, exam->disk, &hold, limit->limit);
	} else if (limit->kind == LIMIT_LATENCY) {
		words_add(&text,
			  "%s was held back for the io.latency target (%s) of",
			  who, duration(limit->limit * NS_PER_US).text);
		owner_name(&text, limit);
		words_add(
			&advice,
			"Unless that is meant, raise the target. systemd sets it from IODeviceLatencyTargetSec=.");
	} else if (limit->kind == LIMIT_DIRTY_BYTES ||
		   limit->limit < LOW_DIRTY_RATIO || idled) {
		words_add(&text,
			  "%s waited at the dirty limit (vm.dirty_%s=%" PRIu64
			  ")",
			  who,
			  limit->kind == LIMIT_DIRTY_BYTES ? "bytes" : "ratio",
			  limit->limit);
		words_add(
			&advice,
			"Raise it with sysctl, and memory takes in longer bursts. A long write still goes at the disk's pace.");
	}
	if (!text.length)
		return;
	raise_finding(
		exam, "held-above", SEVERITY_INFO,
		"%s between %s and %s, while the disk moved %s.", text.buffer,
		timeline_when(exam->timeline, hold.from_ns).text,
		timeline_when(exam->timeline, hold.to_ns).text,
		throughput(moment_rate(&hold, moment_bytes(&hold, ALL_OPS)))
			.text);
	advise(exam, "%s", advice.buffer);
	happened(exam, from_ns, hold.time_ns);
	if (limit->kind > LIMIT_WRITEBACK)
		return;
	explains(exam, "unexplained", excess(from_ns, slack_ns),
		 hold.time_ns + slack_ns);
	explains(exam, "step-down", excess(from_ns, slack_ns),
		 hold.time_ns + slack_ns);
	if (hold.watched_ns > exam->disk->window_ns / 2)
		explain_rate(exam);
}

const char *rule_limits(struct exam *exam)
{
	const struct owner *limit;
	size_t before = exam->checkup->finding_count;

	/* The dirty limit comes last: any of the others fills the page cache. */
	for_each_owner(limit, &exam->disk->owners)
		if (limit->kind >= LIMIT_RBPS && limit->kind <= LIMIT_WRITEBACK)
			judge_limit(exam, limit);
	for_each_owner(limit, &exam->disk->owners)
		if (limit->kind > LIMIT_WRITEBACK &&
		    limit->kind < LIMIT_READ_AHEAD &&
		    exam->checkup->finding_count == before)
			judge_limit(exam, limit);
	if (!exam->disk->queue.scheduler[0])
		return not_read;
	if (!exam->snapshot->has_events)
		return "waits for writeback show only to root";
	return exam->timeline->interval_count < MIN_WAITS ? too_little_io :
							    NULL;
}
