// SPDX-License-Identifier: GPL-2.0-only
/* A limit above the disk held programs back. */
#include <inttypes.h>

#include "check/cause.h"

/* Half of the kernel's default for vm.dirty_ratio. */
#define LOW_DIRTY_RATIO 10
/* A target of so many times a fast read leaves room for the slower ones. */
#define TARGET_ROOM 4

static const char *who_waited(struct words *words, const struct owner *limit)
{
	return limit->name[0] ? words_name(words, "%s", limit->name) :
				"A program";
}

static const char *whose(struct words *words, const struct owner *limit)
{
	WORDS(name);

	owner_name(&name, limit);
	if (limit->cgroup[0])
		return words_name(words, "%s", words_text(&name));
	words_add(words, "%s", words_text(&name));
	return words_text(words);
}

static void tell_io_max(const struct disk *disk, const struct owner *limit,
			struct evidence *evidence)
{
	static const char *const keys[] = { "rbps", "wbps", "riops", "wiops" };
	size_t key = limit->kind - LIMIT_RBPS;
	const char *way = key % 2 ? "Write" : "Read";
	WORDS(group);
	WORDS(path);

	cite(evidence, "%ss ran into the io.max of %s (%s=%" PRIu64 ")", way,
	     whose(&group, limit), keys[key], limit->limit);
	suggest(evidence, "Unless that is meant, lift the limit%s.",
		limit->cgroup[0] ? "" : " in that cgroup's io.max");
	if (limit->cgroup[0])
		suggest_command(
			evidence,
			"echo $(cat /sys/block/%s/dev) %s=max | sudo tee %s",
			*limit->device ? limit->device :
					 disk_node(disk->name).text,
			keys[key],
			words_argument(&path, "/sys/fs/cgroup%s/io.max",
				       limit->cgroup));
	advise(evidence, "systemd sets it from IO%s%sMax=.", way,
	       key < 2 ? "Bandwidth" : "IOPS");
}

static void tell_latency(const struct owner *limit, struct evidence *evidence)
{
	WORDS(group);
	WORDS(who);

	cite(evidence, "%s was held back for the io.latency target (%s) of %s",
	     who_waited(&who, limit), duration(limit->limit * NS_PER_US).text,
	     whose(&group, limit));
	suggest(evidence, "Unless that is meant, raise the target.");
	advise(evidence, "systemd sets it from IODeviceLatencyTargetSec=.");
}

/* Only for a target that is out of reach. */
static bool tell_writeback(const struct exam *exam, const struct moment *hold,
			   uint64_t target_us, struct evidence *evidence)
{
	SCOPED(hist, reads) = moment_hist(hold, BLKLAT_OP_READ, SERIES_DEVICE);
	struct class writes = { BLKLAT_OP_WRITE, SERIES_DEVICE };
	uint64_t fast_ns = hist_percentile_ns(&reads, P10);
	uint64_t fast_us = fast_ns / NS_PER_US;

	/* Beside a neighbour, the throttling is a symptom, or even a help. */
	if (fast_ns == UNKNOWN || fast_us < target_us ||
	    others_had_most(exam, hold) ||
	    queue_get(&exam->disk->queue, QUEUE_DEPTH) <= WBT_CUT_DEPTH)
		return false;
	cite(evidence,
	     "Even fast reads take %s, so writeback throttling (wbt_lat_usec=%" PRIu64
	     ") held writes to %.1f at a time",
	     duration(fast_ns).text, target_us,
	     work_depth(work_in(hold, hold, writes)));
	suggest(evidence, "Raise that target. Reads may then wait longer.");
	suggest_command(evidence,
			"echo %" PRIu64
			" | sudo tee /sys/block/%s/queue/wbt_lat_usec",
			TARGET_ROOM * fast_us, exam->disk->name);
	advise(evidence, "A target of 0 switches the throttling off.");
	return true;
}

static bool is_dirty_limit(const struct episode *hold)
{
	return hold->limit->kind == LIMIT_DIRTY_BYTES ||
	       hold->limit->kind == LIMIT_DIRTY_RATIO;
}

/* Any of the other limits fills the page cache, and so does a busy disk. */
static bool tell_dirty_limit(const struct exam *exam,
			     const struct episode *hold,
			     const struct moment *sum,
			     struct evidence *evidence)
{
	const struct owner *limit = hold->limit;
	bool in_bytes = limit->kind == LIMIT_DIRTY_BYTES;
	const char *unit = in_bytes ? "bytes" : "ratio";
	const struct episode *other;
	WORDS(who);

	for_each_episode(other, exam, EPISODE_HOLD)
		if (!is_dirty_limit(other) && overlap_ns(hold, other))
			return false;
	if (!in_bytes && limit->limit >= LOW_DIRTY_RATIO &&
	    sum->busy_ns >= sum->watched_ns / 2)
		return false;
	if (others_had_most(exam, sum))
		return false;
	cite(evidence, "%s waited at the dirty limit (vm.dirty_%s=%" PRIu64 ")",
	     who_waited(&who, limit), unit, limit->limit);
	suggest(evidence,
		"Raise it, and memory takes in longer bursts. A long write still goes at the disk's pace.");
	suggest_command(evidence, "sudo sysctl vm.dirty_%s=%" PRIu64, unit,
			in_bytes ?
				2 * limit->limit :
				min_u64(limit->limit + LOW_DIRTY_RATIO, 100));
	evidence->explains = 0;
	return true;
}

static bool tell_hold(const struct exam *exam, const struct episode *hold,
		      struct evidence *evidence)
{
	SCOPED(moment, sum) = sum_of(hold->first, hold->last);
	const struct owner *limit = hold->limit;

	if (limit->kind < LIMIT_LATENCY)
		tell_io_max(exam->disk, limit, evidence);
	else if (limit->kind == LIMIT_LATENCY)
		tell_latency(limit, evidence);
	else if (is_dirty_limit(hold) ?
			 !tell_dirty_limit(exam, hold, &sum, evidence) :
			 !tell_writeback(exam, &sum, limit->limit, evidence))
		return false;
	cite(evidence, " %s, while the disk moved %s.",
	     time_between(exam, hold->first, hold->last).text,
	     throughput(moment_rate(&sum, moment_bytes(&sum, ALL_OPS))).text);
	evidence->variant = limit - exam->disk->owners.list;
	return true;
}

enum answer judge_hold(const struct exam *exam, const struct episode *episode,
		       struct evidence *evidence)
{
	const struct episode *hold;

	if (episode->kind == EPISODE_HOLD)
		return tell_hold(exam, episode, evidence) ? SURE : NO;
	/* The two must be one stretch of time, or the limit was just there too. */
	for_each_episode(hold, exam, EPISODE_HOLD) {
		if (episode->standing == CERTAIN && !is_dirty_limit(hold) &&
		    2 * overlap_ns(hold, episode) >
			    max_u64(episode_length_ns(episode),
				    episode_length_ns(hold))) {
			evidence->through = hold;
			return SURE;
		}
	}
	return NO;
}
