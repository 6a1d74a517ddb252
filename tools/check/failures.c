// SPDX-License-Identifier: GPL-2.0-only
/* The words for timeouts, resets, retries, errors and stuck requests. */
#include "check/inquiry.h"

/* One retry, or two, is chance. */
#define SEVERAL_RETRIES 3
/* The kernel rounds a timeout up to its next second, and timers run late. */
#define TIMER_SLACK_NS (1500 * NS_PER_MS)

bool came_after_idle(const struct exam *exam, const struct group *group)
{
	const struct episode **member, *stall;
	bool woke;

	for_each_member(member, group) {
		woke = false;
		for_each_episode(stall, exam, EPISODE_STALL)
			woke |= overlap_ns(stall, *member) &&
				stall->idle_ns >= IDLE_ENOUGH_NS &&
				stall->idle_ns != UNKNOWN;
		if (!woke)
			return false;
	}
	return true;
}

static bool was_followed_by(const struct exam *exam,
			    const struct episode *timeout,
			    enum episode_kind kind)
{
	const struct episode *other;

	for_each_episode(other, exam, kind)
		if (other->to_ns + TIMER_SLACK_NS >= timeout->to_ns &&
		    other->from_ns <= timeout->to_ns + RECOVERY_NS)
			return true;
	return false;
}

/* At a timeout, NVMe first looks whether the request is done. Each of these was. */
static bool were_done_already(const struct exam *exam,
			      const struct group *group)
{
	const struct disk *disk = exam->disk;
	uint64_t timeout_ms = queue_get(&disk->queue, QUEUE_IO_TIMEOUT), ns;
	const struct episode **member;

	if (disk->link.type != LINK_PCIE || !disk->shows_retries ||
	    timeout_ms == UNKNOWN || disk->trouble.stuck)
		return false;
	for_each_member(member, group) {
		ns = (*member)->event ? (*member)->event->device_ns :
					moment_tally((*member)->last, ALL_OPS,
						     SERIES_DEVICE)
						.max_ns;
		if (excess(ns, TIMER_SLACK_NS) / NS_PER_MS > timeout_ms ||
		    was_followed_by(exam, *member, EPISODE_RESET) ||
		    was_followed_by(exam, *member, EPISODE_RETRY) ||
		    was_followed_by(exam, *member, EPISODE_ERROR))
			return false;
	}
	return true;
}

/* The transport's own experiment, or else the parts that any drive has. */
static void suggest_for_link(const struct exam *exam, const struct group *group,
			     enum complaint_kind kind,
			     struct evidence *evidence)
{
	if (suggest_experiment(exam, kind, came_after_idle(exam, group),
			       evidence)) {
		advise(evidence, "dmesg says what the driver did about it.");
		advise_on_contacts(exam, &evidence->advice);
		return;
	}
	advise_on_contacts(exam, &evidence->suggestion);
	suggest(evidence, "dmesg says what the driver did about it.");
	suggest_dmesg(kind == COMPLAINT_RETRIES ?
			      "error|fail|abort|reset" :
			      "timeout|timed out|timing out|abort|reset",
		      evidence);
}

void tell_timeouts(const struct exam *exam, const struct group *group,
		   struct evidence *evidence)
{
	uint64_t last_ns = latest_of(group)->to_ns, count = count_of(group);
	const struct disk *disk = exam->disk;
	WORDS(version);

	evidence->severity = unless_old(exam, last_ns, SEVERITY_ERROR);
	cite(evidence, "The disk did not answer in time: %s, %s%s.",
	     counted(count, "timeout").text, the_latest(count),
	     time_of(exam, last_ns).text);
	if (were_done_already(exam, group)) {
		cite(evidence,
		     " %s request ended well just as it timed out, with no reset.",
		     count == 1 ? "The" : "Each");
		suggest(evidence,
			"Suspect a lost interrupt: if so, dmesg says \"completion polled\".");
		suggest_dmesg("completion polled", evidence);
		suggest_experiment(exam, COMPLAINT_LOST_INTERRUPTS, false,
				   evidence);
	} else {
		suggest_for_link(exam, group, COMPLAINT_HANGS, evidence);
	}
	if (disk->firmware[0])
		advise(evidence, "Look for newer firmware than version %s.",
		       words_name(&version, "%s", disk->firmware));
}

/* By the counters alone, so that any user gets the same. A reset retries all. */
static bool retries_are_several(const struct disk *disk)
{
	const struct trouble *trouble = &disk->trouble;

	return excess(disk_count(disk, OP_RETRIES),
		      disk_count(disk, OP_TIMEOUTS)) >= SEVERAL_RETRIES &&
	       (!trouble->resets ||
		trouble->last_retry_ns > trouble->last_reset_ns + RECOVERY_NS);
}

void tell_retries(const struct exam *exam, const struct group *group,
		  struct evidence *evidence)
{
	uint64_t last_ns = latest_of(group)->to_ns, count = count_of(group);
	const struct disk *disk = exam->disk;

	evidence->severity =
		retries_are_several(disk) ?
			unless_old(exam, last_ns, SEVERITY_WARNING) :
			SEVERITY_INFO;
	cite(evidence, "%s failed on the way, and a retry cured %s, %s%s.",
	     counted(count, "request").text, count == 1 ? "it" : "each",
	     the_latest(count), time_of(exam, last_ns).text);
	if (count == disk_count(disk, OP_RETRIES))
		cite(evidence,
		     count == 1 ? " It took %s." : " They took %s in all.",
		     duration(disk->trouble.retried_ns).text);
	suggest_for_link(exam, group, COMPLAINT_RETRIES, evidence);
}

void tell_resets(const struct exam *exam, const struct group *group,
		 struct evidence *evidence)
{
	const struct trouble *trouble = &exam->disk->trouble;
	const struct episode *latest = latest_of(group);
	uint64_t count = count_of(group);

	evidence->severity = SEVERITY_INFO;
	if (trouble->resets > 1)
		evidence->severity =
			unless_old(exam, latest->to_ns, SEVERITY_WARNING);
	if (latest->longest_ns >= HUNG_NS)
		evidence->severity = SEVERITY_ERROR;
	cite(evidence, "The controller was reset %s",
	     how_often(exam, count, count ? latest->to_ns : latest->from_ns)
		     .text);
	if (latest->longest_ns)
		cite(evidence, ", and is not back yet");
	else if (trouble->longest_reset_ns && count == trouble->resets)
		cite(evidence, "; %s took at least %s",
		     count > 1 ? "the longest" : "that",
		     duration(trouble->longest_reset_ns).text);
	cite(evidence, ".");
	suggest(evidence,
		"Look in dmesg for what began it: a timeout, a failed controller, or a command such as \"nvme reset\".");
	suggest_dmesg("nvme", evidence);
	advise(evidence, "No request is served during a reset.");
	if (evidence->severity > SEVERITY_INFO)
		suggest_experiment(exam, COMPLAINT_HANGS, false, evidence);
}

/* The kernel learns that a disk lacks a bulk operation by trying it. */
static bool errors_are_grave(const struct exam *exam, const struct group *group)
{
	bool any = false, all_bulk = true;
	const struct episode **member;
	enum blklat_op op;

	for_each_op(op)
		any |= !op_is_bulk(op) && exam->disk->ops[op].counts[OP_ERRORS];
	for_each_member(member, group)
		all_bulk &= (*member)->event && (*member)->count == 1 &&
			    op_is_bulk((*member)->event->op);
	return any && !all_bulk;
}

void tell_errors(const struct exam *exam, const struct group *group,
		 struct evidence *evidence)
{
	uint64_t last_ns = latest_of(group)->to_ns;
	bool grave = errors_are_grave(exam, group);
	const struct event *logged = NULL;
	const struct episode **member;

	for_each_member(member, group)
		logged = (*member)->event ?: logged;
	evidence->severity = grave ? unless_old(exam, last_ns, SEVERITY_ERROR) :
				     SEVERITY_INFO;
	cite(evidence, "%s failed, %s%s",
	     counted(count_of(group), "request").text,
	     the_latest(count_of(group)), time_of(exam, last_ns).text);
	if (logged)
		cite(evidence, ": %s error in a %s", event_status_name(logged),
		     event_request(logged).text);
	cite(evidence, ".");
	if (!grave) {
		cite(evidence, " None was a read, write or flush.");
		suggest(evidence,
			"Nothing, for now: the disk may just lack discard or write-zeroes.");
		return;
	}
	suggest(evidence,
		"Back up what matters first, and then list the failures.");
	suggest_blklat(exam, "events", evidence);
	advise(evidence, "dmesg says more.");
	suggest_experiment(exam, COMPLAINT_ERRORS, came_after_idle(exam, group),
			   evidence);
}

static const char *why_stuck(uint64_t place)
{
	switch (place) {
	case BLKLAT_PLACE_DRIVER:
		return "The driver should time out and reset the disk: watch dmesg for that.";
	case BLKLAT_PLACE_REQUEUED:
		return "The driver or the disk keeps answering that it is busy, which may never time out. dmesg may say why.";
	case BLKLAT_PLACE_RESET:
		return "Requests wait until the controller is back. dmesg says how the reset is going.";
	default:
		return "The disk has not been given the request, so no timeout will end the wait. Look in dmesg for error recovery, a suspend or a lost connection.";
	}
}

static bool is_usual_wait(const struct disk *disk, uint64_t device_ns)
{
	SCOPED(hist, all) = disk_device_hist(disk);

	return count_from(&all, device_ns / FAR) >= CROWD;
}

/* A queue that was suspended with its disk is frozen until that has spun up. */
static bool may_be_spinning_up(const struct exam *exam,
			       const struct episode *stuck)
{
	uint64_t place = exam->disk->trouble.stuck_place;

	return (place == BLKLAT_PLACE_DRIVER || place == BLKLAT_PLACE_FROZEN) &&
	       is_spin_up(exam->disk, stuck->idle_ns, stuck->longest_ns);
}

void tell_stuck(const struct exam *exam, const struct group *group,
		struct evidence *evidence)
{
	const struct episode *stuck = *group->list;
	uint64_t place = exam->disk->trouble.stuck_place;
	bool in_driver = place == BLKLAT_PLACE_DRIVER;
	uint64_t age_ns = stuck->longest_ns;

	cite(evidence, "%s %s %s for %s%s.",
	     counted(stuck->count, "request").text,
	     stuck->count == 1 ? "has been stuck" : "are stuck, the oldest",
	     place_of(place)->words, in_driver ? "" : "at least ",
	     duration(age_ns).text);
	evidence->severity = SEVERITY_INFO;
	if (age_ns < ALARMING_NS || (age_ns < HUNG_NS && in_driver &&
				     is_usual_wait(exam->disk, age_ns))) {
		suggest(evidence,
			"That may be a passing wait. Look again in a few seconds.");
	} else if (may_be_spinning_up(exam, stuck)) {
		suggest(evidence,
			"A hard disk that is spinning up does this. Look again in half a minute.");
	} else {
		evidence->severity = SEVERITY_ERROR;
		suggest(evidence, "%s", why_stuck(place));
		suggest_command(evidence, "sudo dmesg | tail -n 30");
		if (!in_driver)
			return;
		suggest_experiment(exam, COMPLAINT_HANGS, false, evidence);
		advise_on_contacts(exam, &evidence->advice);
	}
}
