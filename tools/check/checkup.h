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

/* @id is listed in docs/findings.md and never changes. @text is the evidence. */
struct finding {
	const char *id;
	enum severity severity;
	struct words text;
	struct words advice;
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
};

#define for_each_finding(finding, checkup) \
	for_each(finding, (checkup)->findings, (checkup)->finding_count)

/* Declares the checkup of @disk, one of @timeline's total, for this block. */
#define CHECKUP(name, timeline, disk) \
	SCOPED(checkup, name) = checkup_disk(timeline, disk)

struct checkup checkup_disk(const struct timeline *timeline,
			    const struct disk *disk);
void checkup_free(struct checkup *checkup);
/* A fault is a warning or an error. */
bool checkup_has_fault(const struct checkup *checkup);
/* Of the disks that it shows. */
bool timeline_has_fault(const struct timeline *timeline);
const char *severity_name(enum severity severity);

#endif
