/* SPDX-License-Identifier: GPL-2.0-only */
/* What is wrong with a disk, or limits it: a pure function of a timeline. */
#ifndef BLKLAT_CHECK_CHECKUP_H
#define BLKLAT_CHECK_CHECKUP_H

#include "model/timeline.h"
#include "model/work.h"

enum severity {
	SEVERITY_INFO,
	SEVERITY_WARNING,
	SEVERITY_ERROR
};

enum finding_kind {
#define SYMPTOM(name, ...) FINDING_##name,
#define CAUSE SYMPTOM
#define STATE SYMPTOM
#include "check/findings.def"
#undef STATE
#undef CAUSE
#undef SYMPTOM
	FINDING_KINDS,
	NO_FINDING = FINDING_KINDS
};

/**
 * struct wording - all that is said of a finding
 * @suggestion: the one thing to try
 * @command: what does that, if a command can
 * @further: the rest of the advice
 * @advice: those three in one
 */
struct wording {
	struct words text;
	struct words suggestion;
	struct words command;
	struct words further;
	struct words advice;
};

/**
 * struct finding - one thing that is wrong with a disk, or limits it
 * @id: listed in docs/findings.md, and never changed
 * @marked: the same words as @plain, with marks around names: see base/names.h
 * @last_ns: when it last happened, since 1970; 0 if it is of the whole run
 * @explained_by: the id of its cause, or NULL; if set, it has no advice
 * @index: no other finding of its disk has the same
 * @cause_index: that of its cause, if it has one
 */
struct finding {
	enum finding_kind kind;
	const char *id;
	enum severity severity;
	struct wording plain, marked;
	uint64_t last_ns;
	const char *explained_by;
	size_t index, cause_index;
};

/*
 * A check that gave no finding: it passed, unless @unchecked_why is set. @name
 * is for JSON, and @title for people.
 */
struct subject {
	const char *name;
	const char *title;
	const char *unchecked_why;
};

/**
 * struct slowdown - moments of a disk's track, from @first to @last
 * @class: the one that slowed most
 * @worst_ns: its mean total time in the worst interval
 * @finding: the one that accounts for it
 */
struct slowdown {
	const struct moment *first, *last;
	struct class class;
	uint64_t baseline_ns;
	uint64_t worst_ns;
	enum finding_kind finding;
};

/**
 * struct checkup - the result for one disk
 * @findings: worst first
 * @slowdowns: oldest first; a long one may have a worse one within it
 * @slow_intervals: how many intervals lie in any of them
 * @reasons: holds those of the subjects' reasons that had to be worded
 * @safe: "yes", "no" or "unknown"; NULL if not asked
 */
struct checkup {
	struct finding *findings;
	size_t finding_count;
	struct subject *subjects;
	size_t subject_count;
	struct slowdown *slowdowns;
	size_t slowdown_count;
	uint64_t slow_intervals;
	struct words *reasons;
	size_t reason_count;
	const char *safe;
	struct words safety;
};

/* A timeline, judged once. @checkups has one for each disk of its total. */
struct judgement {
	const struct timeline *timeline;
	struct checkup *checkups;
};

#define for_each_finding(finding, checkup) \
	for_each(finding, (checkup)->findings, (checkup)->finding_count)
/* Those that people are told: each has its symptoms within it. */
#define for_each_cause(finding, checkup)   \
	for_each_finding(finding, checkup) \
		if (!(finding)->explained_by)
#define for_each_symptom(symptom, cause, checkup) \
	for_each_finding(symptom, checkup)        \
		if ((symptom)->explained_by &&    \
		    (symptom)->cause_index == (cause)->index)
#define for_each_slowdown(slowdown, checkup) \
	for_each(slowdown, (checkup)->slowdowns, (checkup)->slowdown_count)

/* @disk is one of @timeline's total. The result points into @timeline. */
struct checkup checkup_disk(const struct timeline *timeline,
			    const struct disk *disk);
void checkup_free(struct checkup *checkup);
/* A fault is a warning or an error. */
bool checkup_has_fault(const struct checkup *checkup);

/* The finding for which a write would put data at risk, or NULL. */
const struct finding *why_not_to_write(const struct checkup *checkup);

struct judgement judge(const struct timeline *timeline);
const struct checkup *checkup_of(const struct judgement *judgement,
				 const struct disk *disk);
/* Of the disks that its timeline shows. */
bool judgement_has_fault(const struct judgement *judgement);
void judgement_free(struct judgement *judgement);

const char *finding_id(enum finding_kind kind);
const char *finding_title(const struct finding *finding);
/* It tells of lost speed, and not of a limit that any disk has, or of one wait. */
bool finding_is_slowness(const struct finding *finding,
			 const struct checkup *checkup);
/* It says why the disk was slow, and not only that it was. */
bool finding_names_cause(const struct finding *finding);
const char *severity_name(enum severity severity);
/* NULL, unless so little of @disk was seen that no findings means nothing. */
const char *why_not_checked(const struct disk *disk);
/* It did too little for anything to show, and nothing did. */
bool was_idle(const struct disk *disk, const struct checkup *checkup);

static inline double slowdown_factor(const struct slowdown *slowdown)
{
	return (double)slowdown->worst_ns / (double)slowdown->baseline_ns;
}

#endif
