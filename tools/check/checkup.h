/* SPDX-License-Identifier: GPL-2.0-only */
/* What is wrong with a disk, or limits it: a pure function of a window. */
#ifndef BLKLAT_CHECK_CHECKUP_H
#define BLKLAT_CHECK_CHECKUP_H

#include "model/snapshot.h"

#define MAX_FINDINGS 18

enum severity {
	SEVERITY_INFO,
	SEVERITY_WARNING,
	SEVERITY_ERROR
};

/* @id is listed in docs/findings.md and never changes. @text is the evidence. */
struct finding {
	const char *id;
	enum severity severity;
	char text[512];
	char advice[512];
};

/* A subject that gave no finding: it is well, unless @unchecked_why is set. */
struct subject {
	const char *name;
	const char *unchecked_why;
};

/* The findings are worst first. */
struct checkup {
	struct finding findings[MAX_FINDINGS];
	size_t finding_count;
	struct subject subjects[MAX_FINDINGS];
	size_t subject_count;
};

void checkup_disk(struct checkup *checkup, const struct snapshot *snapshot,
		  const struct disk *disk);
/* A fault is a warning or an error. */
bool checkup_has_fault(const struct checkup *checkup);
bool snapshot_has_fault(const struct snapshot *snapshot);
const char *severity_name(enum severity severity);

#endif
