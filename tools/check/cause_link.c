// SPDX-License-Identifier: GPL-2.0-only
/* A disk's link: its verdict, its changes and its errors. */
#include <inttypes.h>

#include "check/cause.h"
#include "link/transport.h"

/* A dead link can be noticed this long before or after a driver gives up. */
#define NOTICE_NS (120 * NS_PER_S)

static const char no_link[] = "not a " LINK_KINDS " disk";

static const struct {
	enum finding_kind finding;
	enum severity severity;
} outcomes[] = {
	[VERDICT_OK] = { NO_FINDING, SEVERITY_INFO },
	[VERDICT_LIMITED] = { FINDING_LINK_LIMITED, SEVERITY_INFO },
	[VERDICT_UNKNOWN] = { NO_FINDING, SEVERITY_INFO },
	[VERDICT_DEGRADED] = { FINDING_LINK_DEGRADED, SEVERITY_WARNING },
	[VERDICT_UNSTABLE] = { FINDING_LINK_UNSTABLE, SEVERITY_ERROR },
	[VERDICT_DOWN] = { FINDING_LINK_DOWN, SEVERITY_ERROR },
};

static enum answer tell_verdict(const struct link *link,
				struct evidence *evidence)
{
	struct verdict verdict = link_judge(link);
	WORDS(answer);
	WORDS(remedy);

	evidence->severity = outcomes[verdict.verdict].severity;
	cite(evidence, "%s.", link_answer(&answer, link, ": "));
	suggest(evidence, "%s", link_remedy(&remedy, link));
	if (verdict.cause != CAUSE_ERRORS)
		evidence->explains &= ~ID(LINK_ERRORS);
	return SURE;
}

/* @link is as it was at @time_ns. Was it down as @failure began? */
static enum answer was_down_for(const struct link *link, uint64_t time_ns,
				const struct episode *failure)
{
	uint64_t from_ns =
		link->nr_change_ages ?
			excess(time_ns, link->change_ages_ns[0] + NOTICE_NS) :
			0;

	return link_judge(link).verdict == VERDICT_DOWN &&
			       failure->to_ns >= from_ns &&
			       failure->from_ns <= time_ns + NOTICE_NS ?
		       SURE :
		       NO;
}

/* It is asked for each verdict in turn. */
enum answer judge_link(const struct exam *exam, const struct episode *episode,
		       struct evidence *evidence)
{
	const struct link *link = &exam->disk->link;
	enum link_verdict verdict = link_judge(link).verdict;

	if (episode->kind != EPISODE_RUN)
		return was_down_for(link, exam->snapshot->time_ns, episode);
	if (link->type == LINK_NONE)
		return cannot_tell(evidence, no_link);
	if (verdict == VERDICT_UNKNOWN)
		return cannot_tell(evidence,
				   "no verdict; \"blklat link\" says why");
	if (outcomes[verdict].finding == evidence->finding)
		return tell_verdict(link, evidence);
	if (link_latches(link, NULL, NULL).fresh)
		return cannot_tell(evidence,
				   "it has its speed, but made errors");
	return NO;
}

enum answer judge_lapse(const struct exam *exam, const struct episode *episode,
			struct evidence *evidence)
{
	const struct track *track = exam->track;

	if (!track_link_lapsed(track, exam->disk))
		return NO;
	if (episode->kind != EPISODE_RUN)
		return was_down_for(&track->worst_link, track->worst_link_ns,
				    episode);
	cite(evidence, "The link as it was %s: ",
	     time_of(exam, track->worst_link_ns).text);
	return tell_verdict(&track->worst_link, evidence);
}

/* A link that dipped under load and came back is judged well, and must be named. */
enum answer judge_link_change(const struct exam *exam,
			      const struct episode *episode,
			      struct evidence *evidence)
{
	const struct link *link = &exam->disk->link;
	enum link_verdict verdict;

	if (episode->kind == EPISODE_SLOWDOWN)
		return advise_on_link_change(exam, episode->shifts,
					     &evidence->advice) ?
			       POSSIBLE :
			       NO;
	verdict = link_judge(link).verdict;
	if (verdict_is_fault(verdict) || verdict == VERDICT_UNKNOWN ||
	    track_link_lapsed(exam->track, exam->disk) ||
	    !link->nr_change_ages ||
	    link->change_ages_ns[0] > exam->disk->window_ns)
		return NO;
	cite(evidence, "The link changed %s ago, and is now %s.",
	     duration(link->change_ages_ns[0]).text, link_label(link).text);
	suggest(evidence, "See what it was before.");
	suggest_blklat(exam, "events", evidence);
	return SURE;
}

/* Returns false if none was counted. The verdict says whether they are a fault. */
static bool tell_counted(const struct exam *exam, struct evidence *evidence)
{
	const struct link *link = &exam->disk->link;
	bool since_boot = exam->snapshot->since_load;
	struct link_errors errors;
	WORDS(counts);

	(since_boot ? link_errors_total : link_errors_rise)(link, &errors);
	if (errors.corrected)
		words_add(&counts, "%" PRIu64 " corrected", errors.corrected);
	if (errors.uncorrected)
		words_list(&counts, "%" PRIu64 " uncorrected",
			   errors.uncorrected);
	if (!counts.length)
		return false;
	cite(evidence, "The link has had %s error%s", counts.buffer,
	     errors.corrected + errors.uncorrected > 1 ? "s" : "");
	cite(evidence, since_boot ? " since boot." : " in %s.",
	     duration(link->window_ns).text);
	if (!suggest_experiment(exam, COMPLAINT_ERRORS, false, evidence) &&
	    !track_has_load(exam->track)) {
		suggest(evidence, "See whether they recur under load.");
		suggest_blklat(exam, "check --load", evidence);
	}
	return true;
}

/* With reporting off, the bits that errors latch are all the evidence there is. */
enum answer judge_link_errors(const struct exam *exam,
			      const struct episode *run __maybe_unused,
			      struct evidence *evidence)
{
	const struct link *link = &exam->disk->link;
	WORDS(kinds);
	WORDS(clearing);
	WORDS(remedy);
	struct latches latches = link_latches(link, &kinds, &clearing);
	bool counts = link_counts_errors(link);

	/* The kernel clears the bits of what it counts, so these may be the same. */
	if ((counts || !latches.fresh) && tell_counted(exam, evidence))
		return SURE;
	if (latches.fresh) {
		evidence->severity = SEVERITY_WARNING;
		cite(evidence,
		     "The link made errors during this run: %s. They are latched but not counted, so there may have been one or many.",
		     words_text(&kinds));
		suggest(evidence, "%s",
			link_steadying(&remedy, link, latches.hop));
		if (clearing.length)
			advise(evidence,
			       "To test again, first clear the bits: %s",
			       words_text(&clearing));
		return SURE;
	}
	if (link->type == LINK_NONE)
		return cannot_tell(evidence, no_link);
	if (!transports[link->type]->count_errors)
		return cannot_tell(evidence,
				   "this kind of link keeps no record of them");
	if (!counts && latches.set) {
		cite(evidence,
		     "not counted, and bits that were latched already prove nothing (%s). Clear them with %s, then run \"sudo blklat check --load\"",
		     words_text(&kinds), words_text(&clearing));
		return CANNOT_TELL;
	}
	if (!counts && !latches.kept)
		return cannot_tell(
			evidence,
			"not counted, and a hop has no error bits to read");
	if (!counts && (exam->snapshot->since_load || !link->window_ns))
		return cannot_tell(
			evidence,
			"not counted; none is latched now, and \"sudo blklat check --load\" tests for them");
	return disk_requests(exam->disk) ? NO :
					   cannot_tell(evidence, no_io_yet);
}
