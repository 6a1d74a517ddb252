// SPDX-License-Identifier: GPL-2.0-only
/*
 * Requests that took far too long. Under a deep queue every request of a healthy
 * disk can pass the threshold, so that alone is never a warning.
 */
#include <math.h>
#include <stdlib.h>

#include "check/rules.h"
#include "link/transport.h"

#define ALARMING_NS NS_PER_S
#define OUTLIER_FACTOR 100
/* So many requests of a like time are the work of a queue, not of a fault. */
#define CROWD 8

#define MIN_RECURRENCES 4
#define MIN_WAKES 3

/* Slow requests that overlap in time. */
struct episode {
	uint64_t start_ns;
	uint64_t end_ns;
};

bool is_usual(const struct disk *disk, uint64_t device_ns)
{
	struct hist all = disk_device_hist(disk);
	uint64_t like = hist_count_in(&all, blklat_bucket(device_ns / 3),
				      BLKLAT_BUCKETS);

	hist_free(&all);
	return like >= CROWD;
}

/* A trifle today must not renew the warning for a long wait of last month. */
static enum severity warn_unless_old(const struct exam *exam, uint64_t last_ns)
{
	uint64_t last_long_ns = exam->disk->trouble.last_long_ns;

	if (last_long_ns)
		last_ns = min_u64(last_ns, last_long_ns);
	return unless_old(exam, last_ns, SEVERITY_WARNING);
}

/* From the counters alone, so that root and a user get the same exit status. */
static enum severity stall_severity(const struct exam *exam)
{
	const struct trouble *trouble = &exam->disk->trouble;
	uint64_t long_ms = transports[exam->disk->link.type]->long_stall_ms;

	if (trouble->longest_stall_ns < long_ms * NS_PER_MS)
		return SEVERITY_INFO;
	return warn_unless_old(exam, trouble->last_stall_ns);
}

/* A queue that fills leaves a slope of times that lead up to its longest. */
static bool max_stands_alone(const struct hist *hist)
{
	return hist->max_ns / OUTLIER_FACTOR >= hist_percentile_ns(hist, P50) &&
	       hist_count_in(hist, blklat_bucket(hist->max_ns / 16),
			     blklat_bucket(hist->max_ns / 2)) < CROWD;
}

/* The operation and size whose longest time stands out most, or NULL. */
static const struct hist *worst_outlier(const struct disk *disk)
{
	const struct hist *hist, *worst = NULL;
	unsigned int size;
	enum blklat_op op;

	for_each_op(op) {
		if (op_is_bulk(op))
			continue;
		for (size = 0; size < op_sizes(op); size++) {
			hist = &disk->ops[op].sizes[size].device;
			if (hist->max_ns >= ALARMING_NS &&
			    max_stands_alone(hist) &&
			    (!worst || hist->max_ns > worst->max_ns))
				worst = hist;
		}
	}
	return worst;
}

static void raise_slow_requests(struct exam *exam)
{
	const struct trouble *trouble = &exam->disk->trouble;
	const struct hist *outlier = worst_outlier(exam->disk);

	if (outlier && outlier->max_ns / 2 > trouble->longest_stall_ns) {
		raise_finding(
			exam, "slow-requests",
			warn_unless_old(exam, trouble->last_slow_ns),
			"A request took %s, where its like take %s, and the disk was not stalled as a whole.",
			duration(outlier->max_ns).text,
			duration(hist_percentile_ns(outlier, P50)).text);
		happened(exam, trouble->last_long_ns, trouble->last_long_ns);
		advise(exam,
		       "\"sudo blklat events\" lists the sectors. If the same ones recur, the drive is struggling to read them.");
	} else if (!trouble->stalls) {
		raise_finding(
			exam, "slow-requests", SEVERITY_INFO,
			"%s passed the slow threshold (now %s), the latest %s ago.",
			counted(trouble->slow, "request").text,
			duration(exam->disk->slow_ns).text,
			time_since(exam, trouble->last_slow_ns).text);
		happened(exam, trouble->last_slow_ns, trouble->last_slow_ns);
		advise(exam,
		       "The disk kept working, so a deep queue can explain it. \"sudo blklat events\" shows each.");
	}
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

static void raise_stalls(struct exam *exam)
{
	const struct trouble *trouble = &exam->disk->trouble;
	const struct event *longest = longest_stalled(exam);
	bool once = trouble->stalls == 1;

	raise_finding(
		exam, "stalls", stall_severity(exam),
		"The disk completed nothing for %s%s while %s%s waited: %s, %s%s ago.",
		once ? "" : "up to ", duration(trouble->longest_stall_ns).text,
		longest ? "a " : "",
		longest ? event_request(longest).text : "requests",
		counted(trouble->stalls, "stall").text,
		once ? "" : "the latest ",
		time_since(exam, trouble->last_stall_ns).text);
	happened(exam, longest ? longest->time_ns : trouble->last_stall_ns,
		 trouble->last_stall_ns);
	if (longest && event_pattern(longest) == SLOW_AFTER_IDLE)
		advise(exam,
		       "It had been idle for %s, so it may have been waking or spinning up. See in \"sudo blklat events\" whether it also stalls while busy.",
		       duration(longest->idle_ns).text);
	else
		advise(exam,
		       "\"sudo blklat events\" shows what it was doing. Flash stalls to make room after heavy writes: leave more free, run fstrim, or try another drive.");
}

const char *rule_stalls(struct exam *exam)
{
	if (exam->disk->trouble.stalls)
		raise_stalls(exam);
	if (exam->disk->trouble.slow)
		raise_slow_requests(exam);
	return NULL;
}

static uint64_t issued_ns(const struct event *event)
{
	return event->time_ns - min_u64(event->device_ns, event->time_ns);
}

/* Those after idle are left out: their period would be the workload's. */
static size_t find_episodes(const struct exam *exam, struct episode **found)
{
	struct episode *episodes = NULL, *last = NULL;
	const struct event *event;
	size_t count = 0;

	for_each_event(event, exam, BLKLAT_EVENT_KIND_SLOW) {
		if (event_pattern(event) != SLOW_STALL)
			continue;
		if (!last || issued_ns(event) > last->end_ns) {
			last = APPEND(episodes, count);
			last->start_ns = issued_ns(event);
		}
		last->end_ns = max_u64(last->end_ns, event->time_ns);
	}
	*found = episodes;
	return count;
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
	advise(exam,
	       "Look for something with that period: a SMART or temperature poller, a journal commit or a timer. If there is none, it is the drive's firmware.");
}

const char *rule_period(struct exam *exam)
{
	struct episode *episodes;
	size_t count = find_episodes(exam, &episodes);

	if (count >= MIN_RECURRENCES)
		judge_episodes(exam, episodes, count);
	free(episodes);
	return NULL;
}

static const char *idle_experiment(const struct link *link)
{
	if (transports[link->type]->idle_experiment)
		return transports[link->type]->idle_experiment(link);
	return "switch off its standby timer or autosuspend";
}

const char *rule_idle(struct exam *exam)
{
	uint64_t wakes = 0, others = 0, longest_ns = 0, last_end_ns = 0;
	const struct event *event;
	bool overlaps;

	for_each_event(event, exam, BLKLAT_EVENT_KIND_SLOW) {
		/* Requests that waited for one wake count once. */
		overlaps = issued_ns(event) < last_end_ns;
		last_end_ns = event->time_ns;
		if (overlaps)
			continue;
		if (event_pattern(event) != SLOW_AFTER_IDLE) {
			others++;
			continue;
		}
		wakes++;
		longest_ns = max_u64(longest_ns, event->device_ns);
	}
	if (wakes < MIN_WAKES || wakes <= others)
		return NULL;

	raise_finding(
		exam, "slow-after-idle", SEVERITY_INFO,
		"The first request after a pause was slow %s, and took up to %s. That looks like power saving.",
		counted(wakes, "time").text, duration(longest_ns).text);
	advise(exam,
	       "As an experiment, %s, and compare. It costs power, so undo it if nothing changes.",
	       idle_experiment(&exam->disk->link));
	return NULL;
}
