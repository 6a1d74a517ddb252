// SPDX-License-Identifier: GPL-2.0-only
/*
 * The words for a group of episodes of one kind. They stand alone if the group
 * has no cause, and are otherwise told within it.
 */
#include <math.h>

#include "check/inquiry.h"

/* A threshold this far below the slow requests' mean catches most of them. */
#define CATCHING (2.0 / 3)
/* With one slowdown in so many moments, a track has had no room for all. */
#define CROWDED_TRACK 4

static double harm_of(const struct episode *episode)
{
	const struct shift *shift = episode->shifts;

	/* How long a blip was is not known. */
	if (shift)
		return log(shift->worst_ns / shift->baseline_ns) *
		       (shift->lasting ? (double)shift_length_ns(shift) : 1);
	if (episode->outlier)
		return INFINITY;
	return (double)(episode->longest_ns ?: episode_length_ns(episode));
}

const struct episode *worst_of(const struct group *group)
{
	const struct episode **member, *worst = NULL;

	for_each_member(member, group)
		if (!worst || (*member)->standing > worst->standing ||
		    ((*member)->standing == worst->standing &&
		     harm_of(*member) > harm_of(worst)))
			worst = *member;
	return worst;
}

const struct episode *latest_of(const struct group *group)
{
	const struct episode **member, *latest = *group->list;

	for_each_member(member, group)
		if ((*member)->to_ns >= latest->to_ns)
			latest = *member;
	return latest;
}

uint64_t count_of(const struct group *group)
{
	const struct episode **member;
	uint64_t count = 0;

	for_each_member(member, group)
		count += (*member)->count;
	return count;
}

const char *the_latest(uint64_t count)
{
	return count == 1 ? "" : "the latest ";
}

/* A trifle today must not renew the warning for a long wait of last month. */
static uint64_t long_stall_end_ns(const struct episode *stall)
{
	uint64_t last_long_ns = stall->last->trouble.last_long_ns;

	if (stall->event || !last_long_ns)
		return stall->to_ns;
	return min_u64(stall->to_ns, last_long_ns);
}

static enum severity stall_severity(const struct exam *exam,
				    const struct group *group)
{
	const struct episode **member, *stall;

	for_each_member(member, group) {
		stall = *member;
		if (stall->kind == EPISODE_STALL &&
		    stall->longest_ns >= long_stall_ns(exam->disk) &&
		    !is_spin_up(exam->disk, stall->idle_ns,
				stall->longest_ns) &&
		    unless_old(exam, long_stall_end_ns(stall),
			       SEVERITY_WARNING) &&
		    !bulk_ahead_ns(exam, stall->to_ns, stall->longest_ns))
			return SEVERITY_WARNING;
	}
	return SEVERITY_INFO;
}

/* A hard disk that did little but write, without a pause, stalled for seconds. */
static bool stalls_like_smr(const struct exam *exam, const struct group *group)
{
	const struct episode *worst = worst_of(group);
	SCOPED(moment, lately) = lead_up(exam, worst->to_ns);
	struct tally writes =
		moment_tally(&lately, BLKLAT_OP_WRITE, SERIES_DEVICE);

	return may_be_hard_disk(exam->disk) &&
	       count_of(group) >= MIN_SMR_STALLS &&
	       writes.max_ns >= worst->longest_ns - worst->longest_ns / 10 &&
	       writes.sum_ns >= lately.watched_ns / 2 &&
	       worst->idle_ns < IDLE_ENOUGH_NS &&
	       !disk_count(exam->disk, OP_TIMEOUTS) &&
	       !disk_count(exam->disk, OP_ERRORS);
}

static void advise_on_stall(const struct exam *exam,
			    const struct episode *stall,
			    struct evidence *evidence)
{
	const struct disk *disk = exam->disk;
	uint64_t bulk_ns = bulk_ahead_ns(exam, stall->to_ns, stall->longest_ns);
	SCOPED(moment, lately) = lead_up(exam, stall->to_ns);
	/* In a sum since load, the writes may have been weeks before. */
	bool writing = !exam->snapshot->since_load ||
		       (stall->event ? stall->event->op != BLKLAT_OP_READ :
				       disk->ops[BLKLAT_OP_READ].device.max_ns <
					       stall->longest_ns);

	if (bulk_ns)
		suggest(evidence,
			"A discard or zeroing took %s, and may have held the rest up.",
			duration(bulk_ns).text);
	else if (stall->idle_ns >= IDLE_ENOUGH_NS && stall->idle_ns != UNKNOWN)
		suggest(evidence,
			"It had been idle for %s, so it may have been waking.",
			duration(stall->idle_ns).text);
	else if (writing && !disk_count(disk, OP_TIMEOUTS))
		advise_on_room(exam, &lately, evidence);
	suggest(evidence, "See what the disk was doing at the time.");
	suggest_blklat(exam, "events", evidence);
}

static void tell_stalls(const struct exam *exam, const struct group *group,
			struct evidence *evidence)
{
	const struct episode *worst = worst_of(group);
	uint64_t count = count_of(group);

	evidence->severity = stall_severity(exam, group);
	cite(evidence,
	     "The disk completed nothing for %s%s while %s%s waited: %s, %s%s.",
	     count == 1 ? "" : "up to ", duration(worst->longest_ns).text,
	     worst->event ? "a " : "",
	     worst->event ? event_request(worst->event).text : "requests",
	     counted(count, "stall").text, the_latest(count),
	     time_of(exam, latest_of(group)->to_ns).text);
	if (evidence->severity > SEVERITY_INFO && stalls_like_smr(exam, group))
		suspect_smr(exam, &evidence->suggestion);
	else if (evidence->severity == SEVERITY_INFO ||
		 !suggest_experiment(exam, COMPLAINT_STALLS,
				     came_after_idle(exam, group), evidence))
		advise_on_stall(exam, worst, evidence);
}

static void tell_own_stalls(const struct exam *exam __maybe_unused,
			    const struct group *group,
			    struct evidence *evidence)
{
	uint64_t count = count_of(group);

	cite(evidence,
	     "The disk paused for %s%s while blklat asked for its temperature or SMART data: %s.",
	     count == 1 ? "" : "up to ",
	     duration(worst_of(group)->longest_ns).text,
	     counted(count, "stall").text);
	suggest(evidence,
		"Many healthy drives do that, so watch it again without asking.");
	suggest_blklat(exam,
		       "record --no-sensors --for 60s -o /dev/shm/quiet.jsonl",
		       evidence);
}

static void tell_outlier(const struct exam *exam, const struct episode *slow,
			 struct evidence *evidence)
{
	evidence->severity = unless_old(exam, slow->to_ns, SEVERITY_WARNING);
	cite(evidence,
	     "A %s took %s, though one of its size usually takes %s. The disk served others meanwhile.",
	     op_name(slow->outlier_op), duration(slow->longest_ns).text,
	     duration(hist_percentile_ns(slow->outlier, P50)).text);
	suggest(evidence, "See when it was, and at which sector.");
	suggest_blklat(exam, "events", evidence);
	if (slow->outlier_op == BLKLAT_OP_READ)
		suggest(evidence,
			"If the same sectors recur there, the drive is struggling to read them.");
}

/* Of discards and zeroing if @bulk, and else of all other requests. */
static uint64_t slowest_in(const struct group *group, enum series series,
			   bool bulk)
{
	const struct episode **member;
	enum blklat_op op;
	uint64_t ns = 0;

	for_each_member(member, group)
		for_each_op(op)
			if (op_is_bulk(op) == bulk)
				ns = max_u64(ns, moment_tally((*member)->last,
							      op, series)
							 .max_ns);
	return ns;
}

/* The threshold is for the total time, which can be far above the device's. */
static void tell_slow_requests(const struct exam *exam,
			       const struct group *group,
			       struct evidence *evidence)
{
	uint64_t device_ns = slowest_in(group, SERIES_DEVICE, false);
	uint64_t total_ns =
		max_u64(device_ns, slowest_in(group, SERIES_TOTAL, false));
	uint64_t bulk_ns = max_u64(slowest_in(group, SERIES_DEVICE, true),
				   slowest_in(group, SERIES_TOTAL, true));
	struct label past =
		label("over %s", duration(exam->disk->slow_ns).text);
	uint64_t count = count_of(group);

	if (worst_of(group)->outlier) {
		tell_outlier(exam, worst_of(group), evidence);
		return;
	}
	if (max_u64(total_ns, bulk_ns) < exam->disk->slow_ns)
		past = label("by an earlier threshold");
	cite(evidence, "%s %s slow (%s), %s%s. %s ",
	     counted(count, "request").text, count == 1 ? "was" : "were",
	     past.text, the_latest(count),
	     time_of(exam, latest_of(group)->to_ns).text,
	     count == 1 ? "It" : "The slowest");
	if (bulk_ns > total_ns)
		cite(evidence, "was a discard or zeroing, and took %s.",
		     duration(bulk_ns).text);
	else if (total_ns - device_ns > total_ns / 10)
		cite(evidence,
		     "took %s with its wait in the kernel, at most %s in the device.",
		     duration(total_ns).text, duration(device_ns).text);
	else
		cite(evidence, "took %s.", duration(total_ns).text);
	suggest(evidence, "List them, with their times and sectors.");
	suggest_blklat(exam, "events", evidence);
	advise(evidence, "%s",
	       bulk_ns > total_ns ?
		       "Those take as long as their range is large." :
		       "The disk did not stall then.");
}

/* Each slowdown takes two moments to keep, so of very many some have merged. */
static struct label times_of(const struct exam *exam,
			     const struct rhythm *rhythm)
{
	size_t kept = exam->track->thinned_to;

	return label(
		"%s%zu times",
		kept && rhythm->count > kept / CROWDED_TRACK ? "at least " : "",
		rhythm->count);
}

void tell_recurrence(const struct exam *exam, const struct group *group,
		     struct evidence *evidence)
{
	const struct moment *first = (*group->list)->first, *last = first;
	struct rhythm rhythm = rhythm_of(group);
	const struct episode **member;
	struct label between;

	if (rhythm.count < 2)
		return;
	for_each_member(member, group) {
		first = (*member)->first < first ? (*member)->first : first;
		last = (*member)->last > last ? (*member)->last : last;
	}
	between = time_between(exam, first, last);
	if (rhythm.regular || (rhythm.even && rhythm.count >= MIN_RECURRENCES))
		cite(evidence, " It happened %s %s, every %s.",
		     times_of(exam, &rhythm).text, between.text,
		     duration(rhythm.period_ns).text);
	else if (rhythm.count < MIN_RECURRENCES)
		cite(evidence, " That was the worst of %zu times %s.",
		     rhythm.count, between.text);
	else
		cite(evidence,
		     " It happened %s %s, about every %s (%s to %s apart).",
		     times_of(exam, &rhythm).text, between.text,
		     duration(rhythm.period_ns).text,
		     duration(rhythm.shortest_ns).text,
		     duration(rhythm.longest_ns).text);
}

static void advise_on_log(const struct exam *exam, const struct shift *shift,
			  struct evidence *evidence)
{
	double level_ns = fmin(work_latency_ns(shift->during), 0x1p63);

	if (level_ns > (double)exam->disk->slow_ns) {
		suggest(evidence,
			"See in the event log which sectors were slow, and whether the whole disk stalled.");
		suggest_blklat(exam, "events", evidence);
		return;
	}
	suggest(evidence,
		"Have the event log keep such requests, and repeat: it will show their sectors, and whether the whole disk stalled.");
	suggest_blklat(
		exam,
		label("set --slow %s",
		      duration_short((uint64_t)(CATCHING * level_ns)).text)
			.text,
		evidence);
}

/* It may have the advice of the causes that are possible already. */
static void tell_unexplained(const struct exam *exam, const struct group *group,
			     struct evidence *evidence)
{
	const struct shift *shift = worst_of(group)->shifts;
	bool has_leads = evidence->suggestion.length;

	cite_change(exam, shift, mean_time(shift->usual),
		    label("%s on average", mean_time(shift->during).text),
		    evidence);
	if (only_deepened(shift)) {
		cite(evidence,
		     ", as the queue grew from %.1f requests to %.0f. The disk itself did about as much as before.",
		     work_depth(shift->usual), work_depth(shift->during));
		suggest(evidence,
			"A program asked for more, or another joined it: see which, when it happens again.");
		suggest_blklat(exam, "top", evidence);
	} else if (has_leads) {
		cite(evidence, ". No cause is certain.");
	} else {
		cite(evidence,
		     ". No other I/O, timeout or reset came with it, and the rate did not stay down.");
		advise_on_log(exam, shift, evidence);
	}
	tell_recurrence(exam, group, evidence);
}

void tell_period(const struct exam *exam, const struct group *group,
		 struct evidence *evidence)
{
	const struct episode *worst = worst_of(group);
	const struct shift *shift = worst->shifts;
	struct rhythm rhythm = rhythm_of(group);

	if (shift) {
		cite(evidence, "The disk slows down every %s: %s. At worst, ",
		     duration(rhythm.period_ns).text,
		     times_of(exam, &rhythm).text);
		cite(evidence, "%s went from %s to %s on average %s.",
		     class_name(shift->class.op, shift->usual).text,
		     mean_time(shift->usual).text,
		     mean_time(shift->during).text,
		     time_between(exam, shift->first, shift->last).text);
	} else {
		cite(evidence, "The disk stalls every %s, for about %s: %s.",
		     duration(rhythm.period_ns).text,
		     duration(rhythm.length_ns).text,
		     counted(rhythm.count, "time").text);
	}
	suggest(evidence, "Look for something with that period%s",
		!shift && bulk_ahead_ns(exam, worst->to_ns, worst->longest_ns) ?
			" that sends a discard or zeroing: those took as long." :
			": a SMART or temperature poller, a journal commit or a timer. If there is none, the disk itself is the likely cause.");
}

const struct symptom symptoms[EPISODE_KINDS] = {
	[EPISODE_RUN] = { NO_FINDING, NULL },
	[EPISODE_TIMEOUT] = { FINDING_TIMEOUTS, tell_timeouts },
	[EPISODE_RESET] = { FINDING_RESETS, tell_resets },
	[EPISODE_RETRY] = { FINDING_RETRIES, tell_retries },
	[EPISODE_ERROR] = { FINDING_IO_ERRORS, tell_errors },
	[EPISODE_STUCK] = { FINDING_STUCK, tell_stuck },
	[EPISODE_HOLD] = { NO_FINDING, NULL },
	[EPISODE_SLOWDOWN] = { FINDING_UNEXPLAINED, tell_unexplained },
	[EPISODE_STALL] = { FINDING_STALLS, tell_stalls },
	[EPISODE_SLOW] = { FINDING_SLOW_REQUESTS, tell_slow_requests },
	[EPISODE_OWN_STALL] = { FINDING_OWN_STALLS, tell_own_stalls },
};
