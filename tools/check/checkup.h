/* SPDX-License-Identifier: GPL-2.0-only */
/* What is wrong with a disk, or limits it: a pure function of a timeline. */
#ifndef BLKLAT_CHECK_CHECKUP_H
#define BLKLAT_CHECK_CHECKUP_H

#include "model/timeline.h"

enum severity {
	SEVERITY_INFO,
	SEVERITY_WARNING,
	SEVERITY_ERROR
};

/**
 * struct finding - one thing that is wrong with a disk, or limits it
 * @id: listed in docs/findings.md, and never changed
 * @text: the evidence
 * @from_ns: when it happened, since 1970; 0, as is @to_ns, for a run's average
 * @explained_by: the id of its cause, or NULL; if set, it has no @advice
 * @symptoms: the text and id of each finding that it explains
 */
struct finding {
	const char *id;
	enum severity severity;
	struct words text;
	struct words advice;
	uint64_t from_ns;
	uint64_t to_ns;
	const char *explained_by;
	struct words symptoms;
};

/* A subject that gave no finding: it is well, unless @unchecked_why is set. */
struct subject {
	const char *name;
	const char *unchecked_why;
};

/* The findings are worst first. */
struct checkup {
	struct finding *findings;
	size_t finding_count;
	struct subject *subjects;
	size_t subject_count;
	struct words link_errors_why; /* holds that subject's reason */
	const char *safe; /* "yes", "no" or "unknown"; NULL if not asked */
	struct words safety;
};

#define for_each_finding(finding, checkup) \
	for_each(finding, (checkup)->findings, (checkup)->finding_count)
/* Those that people are told: each has its symptoms within it. */
#define for_each_cause(finding, checkup)   \
	for_each_finding(finding, checkup) \
		if (!(finding)->explained_by)

/* Declares the checkup of @disk, one of @timeline's total, for this block. */
#define CHECKUP(name, timeline, disk) \
	SCOPED(checkup, name) = checkup_disk(timeline, disk)

struct checkup checkup_disk(const struct timeline *timeline,
			    const struct disk *disk);
void checkup_free(struct checkup *checkup);
/* It says why the disk was slow, and not only that it was. */
bool finding_names_cause(const struct finding *finding);
/* NULL, unless so little of @disk was seen that no findings means nothing. */
const char *why_not_checked(const struct disk *disk);
/* A fault is a warning or an error. */
bool checkup_has_fault(const struct checkup *checkup);
/* Of the disks that it shows. */
bool timeline_has_fault(const struct timeline *timeline);
const char *severity_name(enum severity severity);

#endif
