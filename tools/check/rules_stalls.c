// SPDX-License-Identifier: GPL-2.0-only
/*
 * Requests that took far too long. Under a deep queue every request of a healthy
 * disk can pass the threshold, so that alone is never a warning.
 */
#include <math.h>
#include <stdlib.h>

#include "check/rules.h"
#include "link/transport.h"

#define HUNG_BULK_NS (10 * NS_PER_S)
#define OUTLIER_FACTOR 100
/* So many requests of a like time are the work of a queue, not of a fault. */
#define CROWD 8

#define MIN_RECURRENCES 4
#define MIN_WAKES 3
/* The shortest standby timer that a drive can be given. */
#define SPIN_DOWN_NS (5 * NS_PER_S)

/* Slow requests that overlap in time. */
struct episode {
	uint64_t start_ns;
	uint64_t end_ns;
};

bool is_usual(const struct disk *disk, uint64_t device_ns)
{
	SCOPED(hist, all) = disk_device_hist(disk);

	return count_from(&all, device_ns / 3) >= CROWD;
}

/* A trifle today must not renew the warning for a long wait of last month. */
static enum severity warn_unless_old(const struct exam *exam, uint64_t last_ns)
{
	uint64_t last_long_ns = exam->disk->trouble.last_long_ns ?: last_ns;

	return unless_old(exam, min_u64(last_ns, last_long_ns),
			  SEVERITY_WARNING);
}

static uint64_t long_stall_ns(const struct disk *disk)
{
	return transports[disk->link.type]->long_stall_ms * NS_PER_MS;
}

/* The time of a discard or zeroing that @wait_ns was spent behind, or 0. */
static uint64_t bulk_ahead_ns(const struct exam *exam, uint64_t wait_ns)
{
	SCOPED(moment, lately) =
		lead_up(exam, exam->disk->trouble.last_long_ns);
	SCOPED(hist, bulk) =
		moment_hist(&lately, BLKLAT_OP_DISCARD, SERIES_DEVICE);
	SCOPED(hist, zeroing) =
		moment_hist(&lately, BLKLAT_OP_OTHER, SERIES_DEVICE);
	uint64_t least_ns = wait_ns - wait_ns / 10;

	hist_merge(&bulk, &zeroing);
	if (bulk.max_ns < least_ns || wait_ns >= HUNG_BULK_NS)
		return 0;
	/* Since load, only their like lengths say that the two met. */
	if (exam->snapshot->since_load &&
	    !hist_count_in(&bulk, blklat_bucket(least_ns),
			   blklat_bucket(3 * wait_ns)))
		return 0;
	return bulk.max_ns;
}

/* From the counters alone, so that root and a user get the same exit status. */
static enum severity stall_severity(const struct exam *exam)
{
	const struct trouble *trouble = &exam->disk->trouble;

	if (trouble->longest_stall_ns < long_stall_ns(exam->disk) ||
	    bulk_ahead_ns(exam, trouble->longest_stall_ns))
		return SEVERITY_INFO;
	return warn_unless_old(exam, trouble->last_stall_ns);
}

/*
 * A queue that fills leaves a slope of times that lead up to its longest, and a
 * request that joins a full one waits as long as the crowd of other sizes does.
 */
static bool max_stands_alone(const struct disk *disk, const struct hist *hist)
{
	SCOPED(hist, all) = disk_device_hist(disk);
	uint64_t ns = hist->max_ns;

	return ns / OUTLIER_FACTOR >= hist_percentile_ns(hist, P50) &&
	       count_from(hist, ns / 16) < CROWD + count_from(hist, ns / 2) &&
	       count_from(&all, ns / 3) < CROWD + count_from(hist, ns / 3);
}

/* The operation and size whose longest time stands out most, or NULL. */
static const struct hist *worst_outlier(const struct disk *disk,
					enum blklat_op *its_op)
{
	const struct hist *hist, *worst = NULL;
	unsigned int size;
	enum blklat_op op;

	for_each_op(op) {
		for (size = 0; !op_is_bulk(op) && size < op_sizes(op); size++) {
			hist = &disk->ops[op].sizes[size].device;
			if (hist->max_ns < ALARMING_NS ||
			    !max_stands_alone(disk, hist) ||
			    (worst && hist->max_ns <= worst->max_ns))
				continue;
			worst = hist;
			*its_op = op;
		}
	}
	return worst;
}

static bool raise_outlier(struct exam *exam)
{
	const struct trouble *trouble = &exam->disk->trouble;
	enum blklat_op op = BLKLAT_OP_READ;
	const struct hist *outlier = worst_outlier(exam->disk, &op);

	if (!outlier || outlier->max_ns / 2 <= trouble->longest_stall_ns ||
	    bulk_ahead_ns(exam, outlier->max_ns))
		return false;
	raise_finding(
		exam, "slow-requests",
		warn_unless_old(exam, trouble->last_slow_ns),
		"A %s took %s, though one of its size usually takes %s. The disk served others meanwhile.",
		op_name(op), duration(outlier->max_ns).text,
		duration(hist_percentile_ns(outlier, P50)).text);
	happened(exam, trouble->last_long_ns, trouble->last_long_ns);
	advise(exam, "\"sudo blklat events\" shows when.%s",
	       op == BLKLAT_OP_READ ?
		       " If the same sectors recur there, the drive is struggling to read them." :
		       "");
	return true;
}

/* The threshold is for the total time, which can be far above the device's. */
static void raise_slow_requests(struct exam *exam)
{
	const struct disk *disk = exam->disk;
	uint64_t device_ns = slowest_ns(disk, BLKLAT_TIME_DEVICE, false);
	uint64_t total_ns =
		max_u64(device_ns, slowest_ns(disk, BLKLAT_TIME_TOTAL, false));
	uint64_t bulk_ns = max_u64(slowest_ns(disk, BLKLAT_TIME_DEVICE, true),
				   slowest_ns(disk, BLKLAT_TIME_TOTAL, true));
	struct label past = label("over %s", duration(disk->slow_ns).text);

	if (max_u64(total_ns, bulk_ns) < disk->slow_ns)
		past = label("by an earlier threshold");
	inform(exam, "slow-requests",
	       "%s %s slow (%s), the latest %s ago. The slowest ",
	       counted(disk->trouble.slow, "request").text,
	       disk->trouble.slow == 1 ? "was" : "were", past.text,
	       time_since(exam, disk->trouble.last_slow_ns).text);
	if (bulk_ns > total_ns)
		cite(exam, "was a discard or zeroing, and took %s.",
		     duration(bulk_ns).text);
	else if (total_ns - device_ns > total_ns / 10)
		cite(exam,
		     "took %s with its wait in the kernel, at most %s in the disk.",
		     duration(total_ns).text, duration(device_ns).text);
	else
		cite(exam, "took %s.", duration(total_ns).text);
	happened(exam, disk->trouble.last_slow_ns, disk->trouble.last_slow_ns);
	advise(exam, "%s \"sudo blklat events\" shows each.",
	       bulk_ns > total_ns ?
		       "Those take as long as their range is large." :
		       "The disk did not stall.");
}

/* The request that waited through the longest stall, if the log has it. */
static const struct event *longest_stalled(const struct exam *exam)
{
	uint64_t stall_ns = exam->disk->trouble.longest_stall_ns;
	const struct event *event, *longest = NULL;

	for_each_event(event, exam, BLKLAT_EVENT_KIND_SLOW)
		if (!op_is_bulk(event->op) && event->silent_ns != UNKNOWN &&
		    event->silent_ns >= stall_ns - stall_ns / 10 &&
		    (!longest || event->silent_ns > longest->silent_ns))
			longest = event;
	return longest;
}

static void advise_on_stall(struct exam *exam, const struct event *longest,
			    uint64_t time_ns)
{
	const struct disk *disk = exam->disk;
	uint64_t stall_ns = disk->trouble.longest_stall_ns;
	uint64_t bulk_ns = bulk_ahead_ns(exam, stall_ns);
	SCOPED(moment, lately) = lead_up(exam, time_ns);
	/* In a sum since load, the writes may have been weeks before. */
	bool writing =
		!exam->snapshot->since_load ||
		(longest ? longest->op != BLKLAT_OP_READ :
			   disk->ops[BLKLAT_OP_READ].device.max_ns < stall_ns);

	advise(exam, "\"sudo blklat events\" shows what it was doing.");
	if (bulk_ns)
		advise(exam,
		       " A discard or zeroing took %s, and may have held the rest up.",
		       duration(bulk_ns).text);
	else if (longest && event_pattern(longest) == SLOW_AFTER_IDLE)
		advise(exam,
		       " It had been idle for %s, so it may have been %s.",
		       duration(longest->idle_ns).text,
		       is_rotational(disk) && longest->idle_ns >= SPIN_DOWN_NS ?
			       "spinning up, if it is the hard disk that the kernel takes it for" :
			       "waking");
	else if (writing && !disk_count(disk, OP_TIMEOUTS))
		advise_on_room(exam, &lately);
}

static void raise_stalls(struct exam *exam)
{
	const struct trouble *trouble = &exam->disk->trouble;
	const struct event *longest = longest_stalled(exam);
	uint64_t worst_ns = trouble->last_stall_ns;
	bool once = trouble->stalls == 1;

	if (longest)
		worst_ns = longest->time_ns;
	else if (trouble->longest_stall_ns >= long_stall_ns(exam->disk))
		worst_ns = min_u64(worst_ns, trouble->last_long_ns);
	raise_finding(
		exam, "stalls", stall_severity(exam),
		"The disk completed nothing for %s%s while %s%s waited: %s, %s%s ago.",
		once ? "" : "up to ", duration(trouble->longest_stall_ns).text,
		longest ? "a " : "",
		longest ? event_request(longest).text : "requests",
		counted(trouble->stalls, "stall").text,
		once ? "" : "the latest ",
		time_since(exam, trouble->last_stall_ns).text);
	happened(exam, worst_ns, trouble->last_stall_ns);
	advise_on_stall(exam, longest, worst_ns);
}

const char *why_stalls_hide(const struct disk *disk)
{
	if (!disk->trouble.stalls && disk->slow_ns > long_stall_ns(disk) &&
	    slowest_ns(disk, BLKLAT_TIME_DEVICE, false) >= long_stall_ns(disk))
		return threshold_too_high;
	return NULL;
}

const char *rule_stalls(struct exam *exam)
{
	const struct trouble *trouble = &exam->disk->trouble;

	if (trouble->stalls)
		raise_stalls(exam);
	if (trouble->slow && !raise_outlier(exam) && !trouble->stalls)
		raise_slow_requests(exam);
	if (trouble->stuck)
		return "a wait counts only once it has ended";
	return why_stalls_hide(exam->disk);
}

static uint64_t issued_ns(const struct event *event)
{
	return excess(event->time_ns, event->device_ns);
}

static void judge_episodes(struct exam *exam, const struct episode *episodes,
			   size_t count)
{
	double *values = alloc_zeroed(count, sizeof(*values));
	uint64_t length_ns, period_ns;
	size_t steady = 0, i;

	for (i = 0; i < count; i++)
		values[i] = (double)(episodes[i].end_ns - episodes[i].start_ns);
	length_ns = (uint64_t)nth_least(values, count, count / 2);

	for (i = 1; i < count; i++)
		values[i - 1] = (double)(episodes[i].start_ns -
					 episodes[i - 1].start_ns);
	period_ns = (uint64_t)nth_least(values, count - 1, (count - 1) / 2);
	for (i = 0; i < count - 1; i++)
		steady += fabs(values[i] - (double)period_ns) <=
			  (double)period_ns / 10;
	free(values);

	/* Back to back, they are just a slow disk. */
	if (4 * steady < 3 * (count - 1) || period_ns / 2 < length_ns)
		return;
	raise_finding(exam, "periodic-stalls",
		      unless_old(exam, episodes[count - 1].end_ns,
				 stall_severity(exam)),
		      "The disk stalls every %s, for about %s: %s.",
		      duration(period_ns).text, duration(length_ns).text,
		      counted(count, "time").text);
	happened(exam, episodes[0].start_ns, episodes[count - 1].end_ns);
	advise(exam, "Look for something with that period%s",
	       bulk_ahead_ns(exam, exam->disk->trouble.longest_stall_ns) ?
		       " that sends a discard or zeroing: those took as long." :
		       ": a SMART or temperature poller, a journal commit or a timer. If there is none, the disk itself is the likely cause.");
	if (4 * count >= 3 * exam->disk->trouble.stalls)
		explains(exam, "stalls", episodes[0].start_ns,
			 episodes[count - 1].end_ns + period_ns);
}

const char *rule_period(struct exam *exam)
{
	struct episode *episodes = NULL, *last = NULL;
	const struct event *event;
	size_t count = 0;

	for_each_event(event, exam, BLKLAT_EVENT_KIND_SLOW) {
		/* The period of those after idle would be the workload's. */
		if (event_pattern(event) != SLOW_STALL)
			continue;
		if (!last || issued_ns(event) > last->end_ns) {
			last = APPEND(episodes, count);
			last->start_ns = issued_ns(event);
		}
		last->end_ns = max_u64(last->end_ns, event->time_ns);
	}
	if (count >= MIN_RECURRENCES)
		judge_episodes(exam, episodes, count);
	free(episodes);
	if (count < MIN_RECURRENCES && exam->snapshot->events_dropped &&
	    exam->disk->trouble.stalls >= MIN_RECURRENCES)
		return "the log has dropped events";
	return NULL;
}

static void advise_on_waking(struct exam *exam)
{
	const struct disk *disk = exam->disk;
	const struct transport *transport = transports[disk->link.type];
	const char *experiment =
		is_rotational(disk) ?
			"switch off its standby timer and autosuspend" :
			"switch off its autosuspend";

	if (transport->idle_experiment)
		experiment = transport->idle_experiment(&disk->link);
	if (is_a_drive(disk))
		advise(exam,
		       "That may be power saving. As an experiment, %s, and compare. It costs power, so undo it if nothing changes.",
		       experiment);
	else
		advise(exam, "Look at what serves this disk.");
}

/* Much idle time may be many short gaps, unless few requests divide it. */
static uint64_t sure_pauses(const struct track *track)
{
	const struct moment *moment;
	uint64_t pauses = 0, requests;
	bool paused = false, sparse;

	for_each_moment(moment, track) {
		requests = moment_requests(moment, ALL_OPS);
		sparse = excess(moment->watched_ns, moment->busy_ns) >=
			 (requests + 1) * IDLE_ENOUGH_NS;
		pauses += sparse ? requests : requests && paused;
		paused = sparse;
	}
	return pauses;
}

const char *rule_idle(struct exam *exam)
{
	uint64_t wakes = 0, others = 0, longest_ns = 0, last_end_ns = 0;
	uint64_t first_wake_ns = 0, last_wake_ns = 0;
	const struct disk *disk = exam->disk;
	const struct event *event;

	for_each_event(event, exam, BLKLAT_EVENT_KIND_SLOW) {
		/* Requests that waited for one wake count once. */
		bool overlaps = issued_ns(event) < last_end_ns;

		last_end_ns = event->time_ns;
		if (event_pattern(event) != SLOW_AFTER_IDLE) {
			others += !overlaps;
			continue;
		}
		wakes += !overlaps;
		longest_ns = max_u64(longest_ns, event->device_ns);
		first_wake_ns = first_wake_ns ?: issued_ns(event);
		last_wake_ns = event->time_ns;
	}
	if (wakes < MIN_WAKES || wakes <= others) {
		if (disk->busy_ns == UNKNOWN)
			return iostats_is_off;
		return sure_pauses(exam->track) < MIN_WAKES ?
			       "too few pauses were seen" :
			       NULL;
	}

	inform(exam, "slow-after-idle",
	       "The first request after a pause stalled %s, for up to %s.",
	       counted(wakes, "time").text, duration(longest_ns).text);
	happened(exam, first_wake_ns, last_wake_ns);
	if (4 * wakes >= 3 * disk->trouble.stalls)
		explains(exam, "stalls", first_wake_ns,
			 last_wake_ns + NS_PER_MS);
	advise_on_waking(exam);
	return NULL;
}
