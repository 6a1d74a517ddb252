// SPDX-License-Identifier: GPL-2.0-only
/*
 * Timeouts, resets, retries, errors and stuck requests. The counters say how many
 * there were in each moment, and the log, where it has them, says when.
 */
#include "check/facts.h"

/**
 * struct failures - those of one kind in one moment
 * @last_ns: when the latest was, since 1970
 * @length_ns: how long they took together, if that is counted
 */
struct failures {
	enum episode_kind kind;
	enum blklat_event_kind logged_as;
	uint64_t count;
	uint64_t last_ns;
	uint64_t length_ns;
};

/* The log is read a little after the counters, and on a clock of its own. */
#define SAME_TIME_NS (10 * NS_PER_MS)

static void add_unlogged(struct exam *exam, const struct moment *moment,
			 struct failures failures, uint64_t time_ns)
{
	struct episode *episode =
		add_episode(exam, failures.kind, moment, moment);

	episode->count = failures.count;
	episode->to_ns = time_ns;
	episode->from_ns = excess(time_ns, failures.length_ns);
}

static void add_failures(struct exam *exam, const struct moment *moment,
			 struct failures failures)
{
	const struct event **first, **event, **end;
	struct episode *episode = NULL;
	uint64_t logged = 0;

	if (!failures.count)
		return;
	end = events_in(exam, moment, &first);
	for (event = end; event > first && logged < failures.count;)
		logged += (*--event)->kind == failures.logged_as;
	for (; event < end; event++) {
		if ((*event)->kind != failures.logged_as)
			continue;
		episode = add_episode(exam, failures.kind, moment, moment);
		episode->event = *event;
		episode->to_ns = (*event)->time_ns;
		episode->from_ns =
			excess(episode->to_ns, event_total_ns(*event));
	}
	failures.count -= logged;
	if (!failures.count)
		return;
	/* In a flood, those that were logged stand for the rest. */
	if (episode && episode->to_ns + SAME_TIME_NS >= failures.last_ns)
		episode->count += failures.count;
	else
		add_unlogged(exam, moment, failures, failures.last_ns);
}

static void add_ongoing(struct exam *exam, enum episode_kind kind,
			uint64_t count, uint64_t age_ns)
{
	const struct moment *last =
		exam->own ? exam->own + exam->track->moment_count - 1 : NULL;
	struct episode *episode = add_episode(exam, kind, last, last);

	episode->count = count;
	episode->longest_ns = age_ns;
	episode->to_ns = exam->snapshot->time_ns;
	episode->from_ns = excess(episode->to_ns, age_ns);
	episode->idle_ns = idle_before(exam, episode);
}

void find_failures(struct exam *exam)
{
	const struct trouble *now = &exam->disk->trouble;
	struct episodes *resets = &exam->episodes[EPISODE_RESET];
	const struct moment *at;

	for_each_own_moment(at, exam) {
		add_failures(exam, at,
			     (struct failures){
				     EPISODE_TIMEOUT, BLKLAT_EVENT_KIND_TIMEOUT,
				     at->counts[OP_TIMEOUTS],
				     at->trouble.last_timeout_ns, 0 });
		add_failures(exam, at,
			     (struct failures){ EPISODE_RESET,
						BLKLAT_EVENT_KIND_RESET,
						at->trouble.resets,
						at->trouble.last_reset_ns, 0 });
		add_failures(exam, at,
			     (struct failures){ EPISODE_RETRY,
						BLKLAT_EVENT_KIND_RETRY,
						at->counts[OP_RETRIES],
						at->trouble.last_retry_ns,
						at->trouble.retried_ns });
		add_failures(exam, at,
			     (struct failures){ EPISODE_ERROR,
						BLKLAT_EVENT_KIND_ERROR,
						at->counts[OP_ERRORS],
						at->trouble.last_error_ns, 0 });
	}
	/* One that is under way was counted as it began, maybe before the run. */
	if (now->resetting_ns && !resets->count)
		add_ongoing(exam, EPISODE_RESET, 0, now->resetting_ns);
	else if (now->resetting_ns)
		resets->list[resets->count - 1].longest_ns = now->resetting_ns;
	if (now->stuck)
		add_ongoing(exam, EPISODE_STUCK, now->stuck,
			    now->oldest_stuck_ns);
}
