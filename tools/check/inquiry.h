/* SPDX-License-Identifier: GPL-2.0-only */
/* From a disk's episodes to its checkup. No cause includes this. */
#ifndef BLKLAT_CHECK_INQUIRY_H
#define BLKLAT_CHECK_INQUIRY_H

#include "check/cause.h"
#include "check/rhythm.h"

/* In the order in which they are listed. */
enum check {
	CHECK_LINK,
	CHECK_LINK_ERRORS,
	CHECK_STUCK,
	CHECK_ERRORS,
	CHECK_TIMEOUTS,
	CHECK_RETRIES,
	CHECK_SUPPLY,
	CHECK_TEMPERATURE,
	CHECK_CROWDING,
	CHECK_MEMORY,
	CHECK_REGIONS,
	CHECK_SLOWDOWNS,
	CHECK_LIMITS,
	CHECK_SYNC_MOUNTS,
	CHECK_LAYERS,
	CHECK_SETTINGS,
	CHECK_MEMBERS,
	CHECK_DRIVE,
	CHECK_SMART,
	CHECK_THROUGHPUT,
	CHECK_QUEUEING,
	CHECK_WRITES,
	CHECK_FLUSHES,
	CHECK_STALLS,
	CHECK_RECURRING,
	CHECK_WAKING,
	CHECK_NONE, /* of a finding that is news, and never passes */
	CHECKS
};

/* A row of findings.def. */
extern const struct finding_row {
	const char *id;
	const char *title;
	enum check check;
	enum severity severity;
	cause_fn *judge;
	uint64_t asked;
	uint64_t explains;
	bool names_cause;
} finding_rows[FINDING_KINDS];

/**
 * struct ruling - what became of an episode
 * @evidence: its cause's. Its finding is the episode's symptom if it has no
 *	cause, and NO_FINDING if it is not worth telling.
 * @leads: the advice of the causes that are possible
 */
struct ruling {
	const struct episode *episode;
	struct evidence evidence;
	struct words leads;
};

/**
 * struct inquiry - an exam, and what the causes have answered
 * @rulings: of each episode, in their order; but of the run, one for each cause
 *	that is sure of it
 * @unmet: for each check, what it lacks for its causes to be asked; or NULL
 * @doubts: for each check, the first reason that a cause did not answer no
 */
struct inquiry {
	const struct exam *exam;
	struct checkup *checkup;
	struct rulings {
		struct ruling *list;
		size_t count;
	} rulings[EPISODE_KINDS];
	const char *unmet[CHECKS];
	const char *doubts[CHECKS];
};

#define for_each_ruling(ruling, inquiry, kind)          \
	for_each(ruling, (inquiry)->rulings[kind].list, \
		 (inquiry)->rulings[kind].count)

extern const char accounted_for[];

/* checks.c */
void note_unmet_needs(struct inquiry *inquiry);
/* List each check that gave no finding, as passed or skipped. */
void list_checks(const struct inquiry *inquiry);

/* inquiry.c. Give each episode to its cause. */
void inquire(struct inquiry *inquiry);
void inquiry_free(struct inquiry *inquiry);
struct evidence blank_evidence(enum finding_kind finding);
void evidence_free(struct evidence *evidence);

/* telling.c. Make the findings, and list the slowdowns that they account for. */
void tell_findings(const struct inquiry *inquiry);

typedef void tell_fn(const struct exam *exam, const struct group *group,
		     struct evidence *evidence);

/* symptoms.c. What episodes of a kind are called, and the words for a group. */
extern const struct symptom {
	enum finding_kind finding;
	tell_fn *tell;
} symptoms[EPISODE_KINDS];
void tell_period(const struct exam *exam, const struct group *group,
		 struct evidence *evidence);
/* Add how often @group recurred, if it did. */
void tell_recurrence(const struct exam *exam, const struct group *group,
		     struct evidence *evidence);
/* The one that did most harm. */
const struct episode *worst_of(const struct group *group);
const struct episode *latest_of(const struct group *group);
uint64_t count_of(const struct group *group);
/* "the latest ", unless there is only one. */
const char *the_latest(uint64_t count);

/* failures.c */
tell_fn tell_timeouts, tell_resets, tell_retries, tell_errors, tell_stuck;
/* Each of them met a stall that followed a pause. */
bool came_after_idle(const struct exam *exam, const struct group *group);

/* safety.c. On a board whose speed can be forced, was that safe? */
void answer_safety(const struct exam *exam, struct checkup *checkup);

#endif
