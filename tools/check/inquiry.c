// SPDX-License-Identifier: GPL-2.0-only
/* The one loop: each episode goes to the first cause that is sure of it. */
#include <stdlib.h>

#include "check/inquiry.h"

/* Among stalls with a period, one that is so many times as long is another's. */
#define ODD_LENGTH 10

#define ON(kind) (1U << EPISODE_##kind)
#define ON_FAILURES \
	(ON(TIMEOUT) | ON(RESET) | ON(RETRY) | ON(ERROR) | ON(STUCK))
#define ON_WAITS (ON(SLOWDOWN) | ON(STALL) | ON(SLOW))

const struct finding_row finding_rows[FINDING_KINDS] = {
#define CAUSE(name, id, title, check, severity, ...) \
	{ id, title, CHECK_##check, SEVERITY_##severity, __VA_ARGS__, true },
#define STATE(name, id, title, check, severity, ...) \
	{ id, title, CHECK_##check, SEVERITY_##severity, __VA_ARGS__, false },
#define SYMPTOM(name, id, title, check, severity) \
	{ id, title, CHECK_##check, SEVERITY_##severity, .judge = NULL },
#include "check/findings.def"
};

const char accounted_for[] = "a finding above accounts for what was seen";
static const char may_be_cause[] = "it may be behind a slowdown above";

struct evidence blank_evidence(enum finding_kind finding)
{
	if (finding == NO_FINDING)
		return (struct evidence){ .finding = NO_FINDING };
	return (struct evidence){ finding, finding_rows[finding].severity,
				  .explains = finding_rows[finding].explains };
}

void evidence_free(struct evidence *evidence)
{
	words_clear(&evidence->text);
	words_clear(&evidence->suggestion);
	words_clear(&evidence->command);
	words_clear(&evidence->advice);
}

static struct ruling *ruling_on(const struct inquiry *inquiry,
				const struct episode *episode)
{
	return &inquiry->rulings[episode->kind]
			.list[episode -
			      inquiry->exam->episodes[episode->kind].list];
}

static void note_doubt(struct inquiry *inquiry, enum finding_kind finding,
		       const char *why)
{
	const char **doubt = &inquiry->doubts[finding_rows[finding].check];

	*doubt = *doubt ?: why;
}

static const char *keep_reason(struct checkup *checkup,
			       struct evidence *evidence)
{
	struct words *reason;

	if (evidence->why)
		return evidence->why;
	reason = APPEND(checkup->reasons, checkup->reason_count);
	words_add(reason, "%s", words_text(&evidence->text));
	return words_text(reason);
}

/* Free @evidence afterwards. */
static enum answer ask(struct inquiry *inquiry, enum finding_kind finding,
		       const struct episode *episode, struct evidence *evidence)
{
	const struct finding_row *row = &finding_rows[finding];
	enum answer answer;

	*evidence = blank_evidence(finding);
	if (!(row->asked & 1U << episode->kind) || inquiry->unmet[row->check])
		return NO;
	answer = row->judge(inquiry->exam, episode, evidence);
	if (answer == CANNOT_TELL && !inquiry->doubts[row->check])
		note_doubt(inquiry, finding,
			   keep_reason(inquiry->checkup, evidence));
	if (answer == SURE)
		note_doubt(inquiry, finding, accounted_for);
	return answer;
}

/* Many things can be so of the whole run at once. */
static void judge_run(struct inquiry *inquiry, const struct episode *run)
{
	struct rulings *rulings = &inquiry->rulings[EPISODE_RUN];
	struct evidence evidence;
	uint64_t explained = 0;

	for (enum finding_kind finding = 0; finding < FINDING_KINDS;
	     finding++) {
		if (ask(inquiry, finding, run, &evidence) != SURE ||
		    1ULL << finding & explained & LAST_RESORTS) {
			evidence_free(&evidence);
			continue;
		}
		explained |= evidence.explains;
		*APPEND(rulings->list, rulings->count) =
			(struct ruling){ run, .evidence = evidence };
	}
}

static void share_cause(const struct inquiry *inquiry, struct ruling *ruling,
			const struct episode *with)
{
	const struct evidence *theirs = &ruling_on(inquiry, with)->evidence;

	evidence_free(&ruling->evidence);
	ruling->evidence = blank_evidence(theirs->finding);
	ruling->evidence.variant = theirs->variant;
}

/* A cause that looks only at slowdowns has the waits within them too. */
static bool is_part_of(const struct inquiry *inquiry,
		       const struct episode *episode, enum finding_kind finding)
{
	return episode->within &&
	       !(finding_rows[finding].asked & 1U << episode->kind) &&
	       ruling_on(inquiry, episode->within)->evidence.finding == finding;
}

/* All are asked, since a check passes only if it answered no. */
static void judge_episode(struct inquiry *inquiry, struct ruling *ruling)
{
	const struct episode *episode = ruling->episode;
	struct evidence *cause = &ruling->evidence;

	for (enum finding_kind finding = 0; finding < FINDING_KINDS;
	     finding++) {
		SCOPED(evidence, evidence);
		enum answer answer = ask(inquiry, finding, episode, &evidence);

		if (cause->finding != NO_FINDING)
			continue;
		if (answer == SURE && evidence.through) {
			share_cause(inquiry, ruling, evidence.through);
		} else if (answer == SURE) {
			*cause = evidence;
			evidence = blank_evidence(NO_FINDING);
		} else if (is_part_of(inquiry, episode, finding)) {
			share_cause(inquiry, ruling, episode->within);
		} else if (answer == POSSIBLE && episode->standing == CERTAIN) {
			words_say(&ruling->leads, "%s",
				  words_text(&evidence.advice));
			note_doubt(inquiry, finding, may_be_cause);
		}
	}
}

static bool is_left(const struct ruling *ruling)
{
	return ruling->evidence.finding == NO_FINDING;
}

/* The period of stalls after idle would be the workload's. */
static bool may_recur(const struct ruling *ruling)
{
	const struct episode *episode = ruling->episode;

	return is_left(ruling) && episode->standing >= IF_REGULAR &&
	       !episode->stall && episode->idle_ns < IDLE_ENOUGH_NS;
}

/* Of the episodes of these @kinds that have no cause. */
static bool find_period(struct inquiry *inquiry, unsigned int kinds)
{
	const struct episode **member;
	SCOPED(group, group) = {};
	struct ruling *ruling;
	struct rhythm rhythm;

	for (enum episode_kind kind = 0; kind < EPISODE_KINDS; kind++)
		for_each_ruling(ruling, inquiry, kind)
			if (kinds & 1U << kind && may_recur(ruling))
				group_add(&group, ruling->episode);
	rhythm = rhythm_of(&group);
	for_each(member, group.list, rhythm.regular ? group.count : 0)
		if ((*member)->shifts && (*member)->shifts->lasting ?
			    episode_length_ns(*member) < rhythm.period_ns * 2 :
			    (*member)->longest_ns / ODD_LENGTH <
				    rhythm.length_ns)
			ruling_on(inquiry, *member)->evidence =
				blank_evidence(FINDING_PERIODIC_STALLS);
	return rhythm.regular;
}

static void name_by_symptom(struct inquiry *inquiry, enum episode_kind kind,
			    enum standing at_least)
{
	struct ruling *ruling;

	for_each_ruling(ruling, inquiry, kind)
		if (is_left(ruling) && ruling->episode->standing >= at_least)
			ruling->evidence =
				blank_evidence(symptoms[kind].finding);
}

/* A slowdown that was just one stall is told as that, unless it was our own. */
static void settle_slowdowns(struct inquiry *inquiry)
{
	const struct episode *stall;
	struct ruling *ruling;
	size_t blips = 0;

	for_each_ruling(ruling, inquiry, EPISODE_SLOWDOWN)
		blips += is_left(ruling) && !ruling->episode->stall &&
			 ruling->episode->standing >= IF_REPEATED;
	for_each_ruling(ruling, inquiry, EPISODE_SLOWDOWN) {
		stall = ruling->episode->stall;
		if (!is_left(ruling) || ruling->episode->standing < IF_REPEATED)
			continue;
		if (stall && stall->kind != EPISODE_OWN_STALL)
			share_cause(inquiry, ruling, stall);
		else if (!stall && (ruling->episode->standing == CERTAIN ||
				    blips >= MANY_BLIPS))
			ruling->evidence = blank_evidence(FINDING_UNEXPLAINED);
	}
}

void inquire(struct inquiry *inquiry)
{
	const struct episode *episode;
	struct rulings *rulings;
	struct ruling *ruling;
	enum episode_kind kind;

	judge_run(inquiry, inquiry->exam->episodes[EPISODE_RUN].list);
	for (kind = EPISODE_RUN + 1; kind < EPISODE_KINDS; kind++) {
		rulings = &inquiry->rulings[kind];
		for_each_episode(episode, inquiry->exam, kind) {
			ruling = APPEND(rulings->list, rulings->count);
			ruling->episode = episode;
			ruling->evidence = blank_evidence(NO_FINDING);
			judge_episode(inquiry, ruling);
		}
		/* These may yet turn out to have a period. */
		if (kind != EPISODE_SLOWDOWN && kind != EPISODE_STALL)
			name_by_symptom(inquiry, kind, CERTAIN);
	}
	if (!find_period(inquiry, ON(STALL) | ON(SLOWDOWN)) &&
	    !find_period(inquiry, ON(STALL)))
		find_period(inquiry, ON(SLOWDOWN));
	name_by_symptom(inquiry, EPISODE_STALL, CERTAIN);
	settle_slowdowns(inquiry);
}

void inquiry_free(struct inquiry *inquiry)
{
	struct ruling *ruling;

	for (enum episode_kind kind = 0; kind < EPISODE_KINDS; kind++) {
		for_each_ruling(ruling, inquiry, kind) {
			evidence_free(&ruling->evidence);
			words_clear(&ruling->leads);
		}
		free(inquiry->rulings[kind].list);
	}
}
