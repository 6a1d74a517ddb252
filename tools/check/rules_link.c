// SPDX-License-Identifier: GPL-2.0-only
/* A disk's link: its verdict, its errors, and whether a forced speed is safe. */
#include <inttypes.h>
#include <string.h>

#include "check/rules.h"
#include "link/board.h"

/* A dead link can be noticed this long before or after a driver gives up. */
#define NOTICE_NS (120 * NS_PER_S)

static const char no_link[] = "not a PCIe, mmc or USB disk";

#define DEAD_LINK_SYMPTOMS "stuck timeouts resets io-errors"
/* A marginal link could be behind any of these. */
#define DOUBTS \
	DEAD_LINK_SYMPTOMS " disk-lost undervoltage link-errors link-changed"

static const struct {
	const char *id;
	enum severity severity;
} outcomes[] = {
	[VERDICT_LIMITED] = { "link-limited", SEVERITY_INFO },
	[VERDICT_DEGRADED] = { "link-degraded", SEVERITY_WARNING },
	[VERDICT_UNSTABLE] = { "link-unstable", SEVERITY_ERROR },
	[VERDICT_DOWN] = { "link-down", SEVERITY_ERROR },
};

/* A link that dipped under load and came back is judged well, and must be named. */
static void note_change(struct exam *exam)
{
	const struct link *link = &exam->disk->link;

	if (!link->nr_change_ages ||
	    link->change_ages_ns[0] > exam->disk->window_ns)
		return;
	inform(exam, "link-changed", "The link changed %s ago, and is now %s.",
	       duration(link->change_ages_ns[0]).text, link_label(link).text);
	advise(exam, "\"sudo blklat events\" shows from what.");
}

/* @link is as it was at @time_ns: now, unless its fault has @lapsed. */
static void raise_verdict(struct exam *exam, const struct link *link,
			  uint64_t time_ns, bool lapsed)
{
	uint64_t from_ns = excess(time_ns, link->change_ages_ns[0] + NOTICE_NS);
	struct verdict verdict = link_judge(link);
	WORDS(answer);
	WORDS(remedy);
	WORDS(when);

	if (lapsed)
		words_add(&when, "%s ago, ", time_since(exam, time_ns).text);
	raise_finding(exam,
		      lapsed ? "link-lapsed" : outcomes[verdict.verdict].id,
		      outcomes[verdict.verdict].severity, "%s%s.",
		      words_text(&when), link_answer(&answer, link, ": "));
	advise(exam, "%s", link_remedy(&remedy, link));
	if (verdict.cause == CAUSE_ERRORS)
		explains(exam, "link-errors", 0, UNKNOWN);
	if (verdict.verdict == VERDICT_UNSTABLE && !lapsed)
		explains(exam, "drive-bound", 0, UNKNOWN);
	if (verdict.verdict == VERDICT_DOWN)
		explains(exam, DEAD_LINK_SYMPTOMS,
			 link->nr_change_ages ? from_ns : 0,
			 time_ns + NOTICE_NS);
}

const char *rule_link(struct exam *exam)
{
	const struct track *track = exam->track;
	const struct link *link = &exam->disk->link;
	enum link_verdict verdict = link_judge(link).verdict;

	raise_drops(exam);
	if (track_link_lapsed(track, exam->disk))
		raise_verdict(exam, &track->worst_link, track->worst_link_ns,
			      true);
	else if (!verdict_is_fault(verdict) && verdict != VERDICT_UNKNOWN)
		note_change(exam);
	if (link->type == LINK_NONE)
		return no_link;
	if (verdict == VERDICT_UNKNOWN)
		return "no verdict; \"blklat link\" says why";
	if (verdict != VERDICT_OK)
		raise_verdict(exam, link, exam->snapshot->time_ns, false);
	return link_latches(link, NULL, NULL).fresh ?
		       "it has its speed, but made errors" :
		       NULL;
}

/* Returns false if none was counted. The verdict says whether they are a fault. */
static bool note_counted(struct exam *exam)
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
	inform(exam, "link-errors", "The link has had %s error%s",
	       counts.buffer,
	       errors.corrected + errors.uncorrected > 1 ? "s" : "");
	cite(exam, since_boot ? " since boot." : " in %s.",
	     duration(link->window_ns).text);
	if (!track_has_load(exam->track))
		advise(exam,
		       "To see whether they recur under load, run \"sudo blklat check --load\".");
	return true;
}

/* With reporting off, the bits that errors latch are all the evidence there is. */
const char *rule_link_errors(struct exam *exam)
{
	const struct link *link = &exam->disk->link;
	struct words *why = &exam->checkup->link_errors_why;
	WORDS(kinds);
	WORDS(clearing);
	WORDS(remedy);
	struct latches latches = link_latches(link, &kinds, &clearing);
	bool counts = link_counts_errors(link);

	/* The kernel clears the bits of what it counts, so these may be the same. */
	if ((counts || !latches.fresh) && note_counted(exam))
		return NULL;
	if (latches.fresh) {
		raise_finding(
			exam, "link-errors", SEVERITY_WARNING,
			"The link made errors during this run: %s. They are latched but not counted, so there may have been one or many.",
			words_text(&kinds));
		advise(exam, "%s", link_steadying(&remedy, link, latches.hop));
		if (clearing.length)
			advise(exam, " To test again, first clear the bits: %s",
			       words_text(&clearing));
		return NULL;
	}
	if (link->type == LINK_NONE)
		return no_link;
	if (link->type != LINK_PCIE)
		return "this kind of link keeps no record of them";
	if (!counts && latches.set) {
		words_add(
			why,
			"not counted, and bits that were latched already prove nothing (%s). Clear them with %s, then run \"sudo blklat check --load\"",
			words_text(&kinds), words_text(&clearing));
		return words_text(why);
	}
	if (!counts && !latches.kept)
		return "not counted, and a hop has no error bits to read";
	if (!counts && (exam->snapshot->since_load || !link->window_ns))
		return "not counted; none is latched now, and \"sudo blklat check --load\" tests for them";
	return disk_requests(exam->disk) ? NULL : no_io_yet;
}

/* Returns the answer as in JSON, and says in @why what it rests on. */
static const char *judge_safety(const struct exam *exam,
				const struct board *board, struct words *why)
{
	const struct link *link = &exam->disk->link;
	const struct finding *doubt = find_among(exam->checkup, DOUBTS);
	const struct finding *finding;
	struct latches latches = link_latches(link, NULL, NULL);

	for_each_finding(finding, exam->checkup) {
		/* A speed that was never tried has not failed. */
		bool of_link =
			!strncmp(finding->id, "link-", strlen("link-")) &&
			link_judge(link).cause != CAUSE_NOT_APPLIED;

		if (of_link && finding->severity > SEVERITY_INFO) {
			words_add(
				why,
				"No. The link was at %s and had a fault: see [%s] above.",
				link_label(link).text,
				finding->explained_by ?: finding->id);
			return "no";
		}
	}
	if (link_judge(link).gen < board->max_gen ||
	    !disk_requests(exam->disk)) {
		words_add(why, "Not tested: %s ran at %s.",
			  counted(disk_requests(exam->disk), "request").text,
			  link_label(link).text);
		return "unknown";
	}
	if (doubt) {
		words_add(
			why,
			"Cannot tell. It trained, but see [%s] above. The same test at Gen%u would tell whether the speed is to blame.",
			doubt->id, board->certified_gen);
		return "unknown";
	}
	if (!link_counts_errors(link) && (latches.set || !latches.kept)) {
		words_add(
			why,
			"Cannot tell yet. It trained, but %s: see \"link errors\" above.",
			latches.set ? "old error bits would hide new errors" :
				      "its errors cannot be seen");
		return "unknown";
	}
	words_add(
		why,
		"Yes, as far as %s of reads can show: the link stayed at %s, no request failed, and %s%s. Writes and longer heat were not tested.",
		duration(exam->disk->window_ns).text, link_label(link).text,
		link_counts_errors(link) ?
			"no link error was counted" :
		latches.one_end ?
			"the error bits, which only one end has, were clear before and after" :
			"its error bits were clear before and after, at both ends",
		exam->snapshot->host.supply == SENSOR_READ ?
			", with no undervoltage" :
			"");
	return "yes";
}

void answer_safety(struct exam *exam)
{
	const struct board *board = exam->disk->link.board;
	struct checkup *checkup = exam->checkup;

	if (!board || board->type != exam->disk->link.type ||
	    !track_has_load(exam->track))
		return;
	words_add(&checkup->safety, "Is Gen%u safe for %s? ", board->max_gen,
		  exam->disk->name);
	checkup->safe = judge_safety(exam, board, &checkup->safety);
}
