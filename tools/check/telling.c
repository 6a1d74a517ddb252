// SPDX-License-Identifier: GPL-2.0-only
/* Words come last: the episodes of one cause are one finding, with its symptoms. */
#include <math.h>
#include <stdlib.h>

#include "check/inquiry.h"

/* The run's averages are a cause's doing if it had this share of the waiting. */
#define MOST_OF_THE_WAITING 0.5
/* A quarter of the busy time in stalls is enough to spoil any average. */
#define STALL_WEIGHT 2

/**
 * struct draft - a finding that is being put together
 * @cause: the index of the one that explains it, or NO_CAUSE
 * @last_ns: as in struct finding
 */
struct draft {
	struct evidence evidence;
	size_t cause;
	uint64_t last_ns;
};

#define NO_CAUSE SIZE_MAX

struct drafts {
	struct draft *list;
	size_t count;
};

/* The episodes of one cause, by kind. */
struct cohort {
	struct group of[EPISODE_KINDS];
};

static bool is_same_cause(const struct evidence *one,
			  const struct evidence *other)
{
	return one->finding == other->finding && one->variant == other->variant;
}

static struct cohort cohort_of(const struct inquiry *inquiry,
			       const struct evidence *cause)
{
	const struct ruling *ruling;
	struct cohort cohort = {};

	for (enum episode_kind kind = 0; kind < EPISODE_KINDS; kind++)
		for_each_ruling(ruling, inquiry, kind)
			if (is_same_cause(&ruling->evidence, cause))
				group_add(&cohort.of[kind], ruling->episode);
	return cohort;
}

static void cohort_free(struct cohort *cohort)
{
	for (enum episode_kind kind = 0; kind < EPISODE_KINDS; kind++)
		group_free(&cohort->of[kind]);
}

static uint64_t latest_ns(const struct group *group)
{
	const struct episode **member;
	uint64_t ns = 0;

	for_each_member(member, group)
		ns = max_u64(ns, (*member)->to_ns);
	return ns;
}

static double share_of_waiting(const struct exam *exam,
			       const struct cohort *cohort)
{
	const struct disk *disk = exam->disk;
	double waited_ns = 0, held_ns = 0, stalled_ns = 0;
	const struct episode **member;

	for_each_member(member, &cohort->of[EPISODE_SLOWDOWN])
		waited_ns +=
			work_in((*member)->first, (*member)->last, all_classes)
				.waited_ns;
	for_each_member(member, &cohort->of[EPISODE_HOLD])
		held_ns += (double)episode_length_ns(*member);
	for_each_member(member, &cohort->of[EPISODE_STALL])
		stalled_ns += (double)(*member)->longest_ns;
	return fmax(
		fmax(waited_ns / work_in(&exam->sum, &exam->sum, all_classes)
					 .waited_ns,
		     held_ns / (double)disk->window_ns),
		STALL_WEIGHT * stalled_ns /
			(double)min_u64(disk->busy_ns, disk->window_ns));
}

/* The worst of those of @kind that @cause has words for, or NULL. */
static const struct ruling *best_told(const struct inquiry *inquiry,
				      const struct evidence *cause,
				      enum episode_kind kind)
{
	const struct episode *worst;
	const struct ruling *ruling;
	SCOPED(group, told) = {};

	for_each_ruling(ruling, inquiry, kind)
		if (is_same_cause(&ruling->evidence, cause) &&
		    ruling->evidence.text.length)
			group_add(&told, ruling->episode);
	worst = worst_of(&told);
	for_each_ruling(ruling, inquiry, kind)
		if (ruling->episode == worst &&
		    is_same_cause(&ruling->evidence, cause))
			return ruling;
	return NULL;
}

static void tell_by_cause(const struct inquiry *inquiry,
			  const struct cohort *cohort, struct evidence *head)
{
	const struct ruling *ruling = NULL;
	enum episode_kind kind;

	for (kind = 0; kind < EPISODE_KINDS; kind++) {
		ruling = best_told(inquiry, head, kind);
		if (ruling)
			break;
	}
	if (!ruling)
		return;
	head->severity = ruling->evidence.severity;
	head->explains = ruling->evidence.explains;
	cite(head, "%s", words_text(&ruling->evidence.text));
	suggest(head, "%s", words_text(&ruling->evidence.suggestion));
	suggest_command(head, "%s", words_text(&ruling->evidence.command));
	advise(head, "%s", words_text(&ruling->evidence.advice));
	if ((kind == EPISODE_SLOWDOWN || kind == EPISODE_HOLD) &&
	    !ruling->evidence.tells_all)
		tell_recurrence(inquiry->exam, &cohort->of[kind], head);
}

static void tell_by_symptom(const struct inquiry *inquiry,
			    const struct group *group, struct evidence *head)
{
	const struct episode *worst = worst_of(group);
	const struct ruling *ruling;

	for_each_ruling(ruling, inquiry, worst->kind)
		if (ruling->episode == worst && ruling->leads.length)
			suggest(head, "%s", words_text(&ruling->leads));
	symptoms[worst->kind].tell(inquiry->exam, group, head);
}

static void tell_by_period(const struct exam *exam, const struct cohort *cohort,
			   struct evidence *head)
{
	const struct episode **member;
	SCOPED(group, beats) = {};

	for_each_member(member, &cohort->of[EPISODE_STALL])
		group_add(&beats, *member);
	for_each_member(member, &cohort->of[EPISODE_SLOWDOWN])
		if (!(*member)->stall)
			group_add(&beats, *member);
	tell_period(exam, &beats, head);
}

/* Slow requests beside stalls are no news, unless one stands far out. */
static bool is_worth_a_finding(const struct cohort *cohort,
			       enum episode_kind kind)
{
	const struct group *group = &cohort->of[kind];

	return group->count &&
	       (kind != EPISODE_SLOW || !cohort->of[EPISODE_STALL].count ||
		worst_of(group)->outlier);
}

static void add_symptoms(const struct exam *exam, const struct cohort *cohort,
			 struct drafts *drafts, size_t cause)
{
	enum finding_kind finding = drafts->list[cause].evidence.finding;
	struct draft *draft;

	for (enum episode_kind kind = 0; kind < EPISODE_KINDS; kind++) {
		/* A cause of a slowdown tells of it in its own words. */
		if (!symptoms[kind].tell || kind == EPISODE_SLOWDOWN ||
		    symptoms[kind].finding == finding ||
		    !is_worth_a_finding(cohort, kind))
			continue;
		draft = APPEND(drafts->list, drafts->count);
		*draft = (struct draft){ blank_evidence(symptoms[kind].finding),
					 cause, latest_ns(&cohort->of[kind]) };
		symptoms[kind].tell(exam, &cohort->of[kind], &draft->evidence);
	}
}

static void draft_cause(const struct inquiry *inquiry,
			const struct evidence *cause, struct drafts *drafts)
{
	SCOPED(cohort, cohort) = cohort_of(inquiry, cause);
	struct draft head = { blank_evidence(cause->finding),
			      .cause = NO_CAUSE };
	const struct group *own = NULL;

	head.evidence.variant = cause->variant;
	for (enum episode_kind kind = 0; kind < EPISODE_KINDS; kind++) {
		head.last_ns =
			max_u64(head.last_ns, latest_ns(&cohort.of[kind]));
		if (symptoms[kind].finding == cause->finding)
			own = &cohort.of[kind];
	}
	if (own)
		tell_by_symptom(inquiry, own, &head.evidence);
	else if (cause->finding == FINDING_PERIODIC_STALLS)
		tell_by_period(inquiry->exam, &cohort, &head.evidence);
	else
		tell_by_cause(inquiry, &cohort, &head.evidence);
	if (!cohort.of[EPISODE_RUN].count &&
	    !(share_of_waiting(inquiry->exam, &cohort) > MOST_OF_THE_WAITING))
		head.evidence.explains = 0;
	*APPEND(drafts->list, drafts->count) = head;
	add_symptoms(inquiry->exam, &cohort, drafts, drafts->count - 1);
}

static bool is_drafted(const struct drafts *drafts,
		       const struct evidence *cause)
{
	const struct draft *draft;

	for_each(draft, drafts->list, drafts->count)
		if (draft->cause == NO_CAUSE &&
		    is_same_cause(&draft->evidence, cause))
			return true;
	return false;
}

/* Beside stalls that have no cause either, they are no news. */
static bool is_overshadowed(const struct inquiry *inquiry,
			    const struct ruling *slow)
{
	const struct ruling *stall;

	if (slow->evidence.finding != FINDING_SLOW_REQUESTS ||
	    slow->episode->outlier || slow->episode->kind != EPISODE_SLOW)
		return false;
	for_each_ruling(stall, inquiry, EPISODE_STALL)
		if (stall->evidence.finding == FINDING_STALLS)
			return true;
	return false;
}

static void draft_all(const struct inquiry *inquiry, enum finding_kind finding,
		      struct drafts *drafts)
{
	const struct ruling *ruling;

	for (enum episode_kind kind = 0; kind < EPISODE_KINDS; kind++)
		for_each_ruling(ruling, inquiry, kind)
			if (ruling->evidence.finding == finding &&
			    !is_drafted(drafts, &ruling->evidence) &&
			    !is_overshadowed(inquiry, ruling))
				draft_cause(inquiry, &ruling->evidence, drafts);
}

static size_t first_cause(const struct drafts *drafts, size_t index)
{
	while (drafts->list[index].cause != NO_CAUSE)
		index = drafts->list[index].cause;
	return index;
}

/* What is so of the whole run goes to the first finding that can explain it. */
static void explain_the_rest(struct drafts *drafts)
{
	for (size_t i = 0; i < drafts->count; i++) {
		struct draft *draft = &drafts->list[i];

		for (size_t by = 0; by < drafts->count; by++)
			if (draft->cause == NO_CAUSE &&
			    drafts->list[by].evidence.explains &
				    1ULL << draft->evidence.finding &&
			    first_cause(drafts, by) != i)
				draft->cause = by;
	}
}

/* A symptom is told within its cause, which becomes as severe as it. */
static void fold_into(struct finding *cause, struct finding *symptom)
{
	symptom->explained_by = cause->id;
	symptom->cause_index = cause->index;
	words_clear(&symptom->marked.suggestion);
	words_clear(&symptom->marked.command);
	words_clear(&symptom->marked.further);

	if (cause->severity < symptom->severity)
		cause->severity = symptom->severity;
}

/* Advice that singles out nothing is all the suggestion. */
static void join_advice(struct wording *wording)
{
	if (!wording->suggestion.length && !wording->command.length) {
		words_clear(&wording->suggestion);
		wording->suggestion = wording->further;
		wording->further = (struct words){};
	}
	words_add(&wording->advice, "%s", words_text(&wording->suggestion));
	if (wording->command.length)
		words_say(&wording->advice, "Run \"%s\".",
			  words_text(&wording->command));
	if (wording->further.length)
		words_say(&wording->advice, "%s",
			  words_text(&wording->further));
}

static void unmark(struct finding *finding)
{
	const struct wording *marked = &finding->marked;
	struct wording *plain = &finding->plain;

	words_unmark(&plain->text, words_text(&marked->text));
	words_unmark(&plain->suggestion, words_text(&marked->suggestion));
	words_unmark(&plain->command, words_text(&marked->command));
	words_unmark(&plain->further, words_text(&marked->further));
	join_advice(&finding->marked);
	join_advice(plain);
}

/* Findings of one severity stay in the order of blame, with causes first. */
static int worst_first(const void *one, const void *other)
{
	const struct finding *a = one, *b = other;

	return (int)b->severity - (int)a->severity	     ?:
		       !!a->explained_by - !!b->explained_by ?:
		       (int)a->kind - (int)b->kind	     ?:
		       (a->last_ns > b->last_ns) - (a->last_ns < b->last_ns);
}

static void make_findings(const struct drafts *drafts, struct checkup *checkup)
{
	const struct draft *draft;
	struct finding *finding;

	for_each(draft, drafts->list, drafts->count)
		*APPEND(checkup->findings, checkup->finding_count) =
			(struct finding){
				draft->evidence.finding,
				finding_id(draft->evidence.finding),
				draft->evidence.severity,
				.marked.text = draft->evidence.text,
				.marked.suggestion = draft->evidence.suggestion,
				.marked.command = draft->evidence.command,
				.marked.further = draft->evidence.advice,
				.last_ns = draft->last_ns,
				.index = draft - drafts->list,
			};
	for (size_t i = 0; i < checkup->finding_count; i++)
		if (first_cause(drafts, i) != i)
			fold_into(&checkup->findings[first_cause(drafts, i)],
				  &checkup->findings[i]);
	for_each_finding(finding, checkup)
		unmark(finding);
	if (checkup->finding_count)
		qsort(checkup->findings, checkup->finding_count,
		      sizeof(*finding), worst_first);
}

/* The class whose requests slowed most, by a baseline that is as sure as any. */
static const struct shift *most_slowed(const struct episode *episode)
{
	const struct shift *shift, *most = episode->shifts;

	for_each(shift, episode->shifts, episode->shift_count)
		if (shift->gauge == BY_TIME &&
		    shift->standing == episode->standing &&
		    shift->worst_ns / shift->baseline_ns >
			    most->worst_ns / most->baseline_ns)
			most = shift;
	return most;
}

/* As a moment of the track, which of a slice has only the part within it. */
static const struct moment *in_track(const struct exam *exam,
				     const struct moment *moment)
{
	size_t index = moment > exam->own ? moment - exam->own : 0;

	return exam->track->moments +
	       min_u64(index, exam->track->moment_count - 1);
}

static struct slowdown slowdown_of(const struct exam *exam,
				   const struct ruling *ruling)
{
	const struct shift *shift = most_slowed(ruling->episode);
	double baseline_ns = shift->baseline_ns, worst_ns = shift->worst_ns;

	if (shift->gauge == BY_PACE) {
		baseline_ns = work_latency_ns(shift->usual);
		worst_ns = work_latency_ns(
			work_in(shift->worst, shift->worst, shift->class));
	}
	return (struct slowdown){ in_track(exam, ruling->episode->first),
				  in_track(exam, ruling->episode->last),
				  shift->class,
				  (uint64_t)fmin(fmax(baseline_ns, 1), 0x1p63),
				  (uint64_t)fmin(worst_ns, 0x1p63),
				  ruling->evidence.finding };
}

static void list_slowdowns(const struct inquiry *inquiry)
{
	struct checkup *checkup = inquiry->checkup;
	const struct ruling *ruling;
	struct slowdown slowdown;
	uint64_t counted_to = 0, end;

	for_each_ruling(ruling, inquiry, EPISODE_SLOWDOWN) {
		if (ruling->evidence.finding == NO_FINDING)
			continue;
		slowdown = slowdown_of(inquiry->exam, ruling);
		*APPEND(checkup->slowdowns, checkup->slowdown_count) = slowdown;
		end = slowdown.last->first + slowdown.last->intervals;
		checkup->slow_intervals +=
			excess(end, max_u64(counted_to, slowdown.first->first));
		counted_to = max_u64(counted_to, end);
	}
}

void tell_findings(const struct inquiry *inquiry)
{
	struct drafts drafts = {};

	for (enum finding_kind finding = 0; finding < FINDING_KINDS; finding++)
		draft_all(inquiry, finding, &drafts);
	explain_the_rest(&drafts);
	make_findings(&drafts, inquiry->checkup);
	free(drafts.list);
	list_slowdowns(inquiry);
}
