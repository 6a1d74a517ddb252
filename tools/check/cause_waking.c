// SPDX-License-Identifier: GPL-2.0-only
/* The first request after a pause waits for the drive to wake, or to spin up. */
#include "check/cause.h"

static bool is_after_idle(const struct episode *stall)
{
	return stall->idle_ns >= IDLE_ENOUGH_NS;
}

static bool spun_up(const struct exam *exam, const struct episode *stall)
{
	return is_spin_up(exam->disk, stall->idle_ns, stall->longest_ns);
}

static void advise_on_waking(const struct exam *exam, struct evidence *evidence)
{
	const struct disk *disk = exam->disk;

	if (suggest_experiment(exam, COMPLAINT_WAKING, true, evidence) &&
	    !is_rotational(disk))
		return;
	if (is_a_drive(disk))
		words_say(
			evidence->suggestion.length ? &evidence->advice :
						      &evidence->suggestion,
			"That may be power saving. As an experiment, switch off its %sautosuspend, and compare. It costs power, so undo it if nothing changes.",
			is_rotational(disk) ? "standby timer and " : "");
	else
		suggest(evidence, "Look at what serves this disk.");
}

/* It takes a pattern, but one spin-up is plain enough. */
static enum answer judge_stall(const struct exam *exam,
			       const struct episode *stall,
			       struct evidence *evidence)
{
	uint64_t wakes = 0, spin_ups = 0, others = 0, longest_ns = 0;
	const struct episode *other;
	bool pattern;

	if (!is_after_idle(stall))
		return NO;
	for_each_episode(other, exam, EPISODE_STALL) {
		if (!is_after_idle(other)) {
			others += other->count;
			continue;
		}
		wakes += other->count;
		spin_ups += spun_up(exam, other) ? other->count : 0;
		longest_ns = max_u64(longest_ns, other->longest_ns);
	}
	pattern = wakes >= MIN_WAKES && wakes > others;
	if (!pattern && !spun_up(exam, stall))
		return NO;
	wakes = pattern ? wakes : spin_ups;
	if (wakes > 1)
		cite(evidence,
		     "The first request after a pause stalled %s, for up to %s.",
		     counted(wakes, "time").text, duration(longest_ns).text);
	else
		cite(evidence,
		     "The first request after a pause stalled for %s.",
		     duration(stall->longest_ns).text);
	if (!spun_up(exam, stall))
		advise_on_waking(exam, evidence);
	else
		suggest(evidence,
			"A healthy hard disk does that when it is spinning up. If the wait matters, switch off its standby timer and autosuspend, which costs power.");
	return SURE;
}

/* Each of its requests that was slow took about as long as a wake does. */
static bool is_only_a_wake(const struct exam *exam,
			   const struct episode *slowdown)
{
	const struct shift *shift = slowdown->shifts;
	double wake_ns = (double)exam->wakes.typical_ns;

	return shift->worst_ns < MUCH * wake_ns &&
	       shift->lost_ns <
		       MUCH * wake_ns *
			       ((double)shift_length_ns(shift) / NS_PER_S + 1);
}

enum answer judge_waking(const struct exam *exam, const struct episode *episode,
			 struct evidence *evidence)
{
	const struct wakes *wakes = &exam->wakes;

	if (episode->kind == EPISODE_STALL)
		return judge_stall(exam, episode, evidence);
	/* Longer ones are stalls, and are told as those. */
	if (!wakes->slow || wakes->typical_ns > exam->disk->slow_ns)
		return NO;
	if (episode->kind == EPISODE_SLOWDOWN)
		return episode->standing >= IF_REGULAR &&
				       is_only_a_wake(exam, episode) ?
			       SURE :
			       NO;
	cite(evidence,
	     "After a pause, a request took about %s, far longer than the rest: %s.",
	     duration(wakes->typical_ns).text,
	     counted(wakes->slow, "time").text);
	advise_on_waking(exam, evidence);
	return SURE;
}
