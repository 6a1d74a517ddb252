// SPDX-License-Identifier: GPL-2.0-only
/* A disk that stops serving: a try fails or times out, it is reset, or it drops off. */
#include <errno.h>
#include <string.h>

#include "check/cause.h"

/* Two events this close are of one occasion. */
#define TOGETHER_NS (2 * NS_PER_S)
/* One recovery accounts for so many stalls, where they cannot be told apart. */
#define STALLS_PER_RECOVERY 10
/* And for so many retries: all that a deep queue had in flight. */
#define RETRIES_PER_RECOVERY 256
/* A drop is noticed within this time of what it causes. */
#define NOTICED_NS (5 * NS_PER_S)
/* Drops further apart than this may be a backup disk's daily round. */
#define REPEATED_NS (6 * (3600 * NS_PER_S))

/* A bad sector is the cause of a timeout or a drop, and not its result. */
static bool is_bad_sector(const struct episode *episode)
{
	return episode->kind == EPISODE_ERROR && episode->event &&
	       episode->event->error == ENODATA;
}

/* Of several that the log does not tell apart, only the latest has a time. */
static uint64_t slack_ns(const struct episode *recovery,
			 const struct episode *episode)
{
	if (episode->kind == EPISODE_RESET ||
	    (!recovery->event && recovery->count > 1) ||
	    (!episode->event && episode->count > 1))
		return RECOVERY_NS;
	return TOGETHER_NS;
}

static bool brought_on(const struct episode *recovery,
		       const struct episode *episode)
{
	uint64_t slack = slack_ns(recovery, episode);
	uint64_t end_ns = recovery->to_ns + recovery->longest_ns;

	if (end_ns + slack < episode->from_ns ||
	    recovery->to_ns > episode->to_ns + slack)
		return false;
	switch (episode->kind) {
	case EPISODE_RESET:
		return episode->count <= recovery->count;
	case EPISODE_RETRY:
		/* Of those that the log does not tell apart, most may be older. */
		return episode->event ||
		       episode->count <= RETRIES_PER_RECOVERY * recovery->count;
	case EPISODE_ERROR:
		return episode->event && !is_bad_sector(episode);
	case EPISODE_STALL:
		return episode->count / STALLS_PER_RECOVERY <= recovery->count;
	case EPISODE_SLOW:
		/* The rest of a long interval's slow requests are not its doing. */
		return episode->outlier ||
		       episode->last->watched_ns <= RECOVERY_NS ||
		       episode->count <= STALLS_PER_RECOVERY * recovery->count;
	case EPISODE_SLOWDOWN:
		/* One that was a single stall has that stall's cause. */
		return !episode->stall && episode->shifts &&
		       episode->shifts->lost_ns <=
			       (double)(2 * (episode_length_ns(recovery) +
					     TOGETHER_NS));
	default:
		return false;
	}
}

static enum answer judge_recovery(const struct exam *exam,
				  enum episode_kind kind,
				  const struct episode *episode,
				  struct evidence *evidence)
{
	const struct episode *recovery;

	for_each_episode(recovery, exam, kind) {
		if (brought_on(recovery, episode)) {
			evidence->through = recovery;
			return SURE;
		}
	}
	return NO;
}

enum answer judge_timeouts(const struct exam *exam,
			   const struct episode *episode,
			   struct evidence *evidence)
{
	return judge_recovery(exam, EPISODE_TIMEOUT, episode, evidence);
}

enum answer judge_resets(const struct exam *exam, const struct episode *episode,
			 struct evidence *evidence)
{
	const struct episodes *resets = &exam->episodes[EPISODE_RESET];

	if (episode->kind != EPISODE_STUCK)
		return judge_recovery(exam, EPISODE_RESET, episode, evidence);
	if (!resets->count ||
	    exam->disk->trouble.stuck_place != BLKLAT_PLACE_RESET)
		return NO;
	evidence->through = &resets->list[resets->count - 1];
	return SURE;
}

/* The retried requests took much of the time that was lost. */
static bool took_its_time(const struct episode *retry,
			  const struct episode *wait)
{
	double retried_ns = 0;

	if (!wait->shifts)
		return 2 * episode_length_ns(retry) >= wait->longest_ns &&
		       brought_on(retry, wait);
	if (wait->stall || retry->last < wait->first ||
	    retry->last > wait->last)
		return false;
	for (const struct moment *at = wait->first; at <= wait->last; at++)
		retried_ns += (double)at->trouble.retried_ns;
	return 2 * retried_ns >= wait->shifts->lost_ns;
}

enum answer judge_retries(const struct exam *exam,
			  const struct episode *episode,
			  struct evidence *evidence)
{
	const struct episode *retry;

	for_each_episode(retry, exam, EPISODE_RETRY) {
		if (took_its_time(retry, episode)) {
			evidence->through = retry;
			return SURE;
		}
	}
	return NO;
}

/* Within a run, even a clean unplugging has spoilt it. */
static enum severity drop_severity(const struct exam *exam)
{
	const struct trouble *trouble = &exam->disk->trouble;
	bool repeated = trouble->drops > 1 &&
			trouble->last_drop_ns - trouble->previous_drop_ns <
				REPEATED_NS;

	if (!exam->snapshot->since_load)
		return SEVERITY_WARNING;
	return unless_old(exam,
			  repeated ? trouble->last_drop_ns :
				     trouble->unclean_drop_ns,
			  SEVERITY_WARNING);
}

static bool led_up_to(const struct episode *error, uint64_t drop_ns)
{
	return error->to_ns <= drop_ns && error->to_ns + NOTICED_NS >= drop_ns;
}

static bool came_with_a_drop(const struct exam *exam,
			     const struct episode *error)
{
	uint64_t unclean_ns = exam->disk->trouble.unclean_drop_ns;
	const struct event **event;

	if (!unclean_ns || is_bad_sector(error))
		return false;
	for_each_event(event, exam, BLKLAT_EVENT_KIND_DISK)
		if (!(*event)->present && led_up_to(error, (*event)->time_ns))
			return true;
	return led_up_to(error, unclean_ns);
}

enum answer judge_drops(const struct exam *exam, const struct episode *episode,
			struct evidence *evidence)
{
	const struct disk *disk = exam->disk;
	const struct trouble *trouble = &disk->trouble;
	/* The track also knows of drives that the module cannot tell apart. */
	uint64_t last_ns = trouble->drops ? trouble->last_drop_ns :
					    exam->track->lost_ns;

	if (!last_ns)
		return NO;
	if (episode->kind == EPISODE_ERROR)
		return came_with_a_drop(exam, episode) ? SURE : NO;

	evidence->severity = drop_severity(exam);
	cite(evidence, "The disk went away %s%s%s.",
	     how_often(exam, trouble->drops, last_ns).text,
	     last_ns == trouble->unclean_drop_ns ? ", while in use" : "",
	     trouble->away ? ", and has not returned" : "");
	if (trouble->drops && disk->former_name[0] &&
	    strcmp(disk->former_name, disk->name) != 0)
		cite(evidence, " It was then called %s.", disk->former_name);
	suggest(evidence,
		"Unless it was removed on purpose, %s. The kernel's log says more.",
		is_a_drive(disk) ? "check its power and connections" :
				   "find out why");
	suggest_dmesg("disconnect|remov|offline|detach|down", evidence);
	/* Only a PCIe port can say more of it than that the drive has gone. */
	if (!trouble->away || disk->link.type == LINK_PCIE)
		evidence->explains = 0;
	return SURE;
}

enum answer judge_failovers(const struct exam *exam,
			    const struct episode *run __maybe_unused,
			    struct evidence *evidence)
{
	uint64_t failovers = disk_count(exam->disk, OP_FAILOVERS);

	if (!failovers)
		return NO;
	cite(evidence, "%s had to be sent down another path.",
	     counted(failovers, "request").text);
	suggest(evidence, "See in dmesg what happened to this controller.");
	suggest_dmesg("nvme", evidence);
	return SURE;
}
