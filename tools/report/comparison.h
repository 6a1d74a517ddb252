/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs side by side, as data that every view lays out in its own way. */
#ifndef BLKLAT_REPORT_COMPARISON_H
#define BLKLAT_REPORT_COMPARISON_H

#include "base/units.h"
#include "check/checkup.h"
#include "report/measures.h"

#define MAX_GROUPS (3 * OPS)

enum fact {
	FACT_DISK,
	FACT_LINK,
	FACT_MODE,
	FACT_VERDICT,
	FACT_DRIVE,
	FACT_FIRMWARE,
	FACT_KERNEL,
	FACT_BOARD,
	FACT_SETTINGS,
	FACTS
};

/**
 * struct run - one disk in one capture
 * @yardstick: the first run, or NULL if all are of one capture
 * @label: short, and like no other
 * @numbered: the label ends in a number, since the file's name would not do
 * @facts: for people; empty where unknown
 * @values: for each group and measure; NAN where unknown
 * @matters: for each group, it did enough of that for its figures to tell
 * @same_load: its requests had the size and depth of the first run's
 * @judged: it did enough to tell whether it was slow
 * @slow_factor: how many times as long its requests of @slow_op took as the
 *	median of the runs with a like load, if that makes it an outlier; otherwise 0
 */
struct run {
	const struct timeline *capture;
	const struct judgement *judgement;
	const struct disk *disk;
	const struct checkup *checkup;
	const struct track *track;
	const struct run *yardstick;
	char label[56];
	bool numbered;
	struct words facts[FACTS];
	double values[MAX_GROUPS][MEASURES];
	bool matters[MAX_GROUPS];
	bool same_load;
	bool judged;
	double slow_factor;
	enum blklat_op slow_op;
};

/**
 * struct group - the rows of one kind of request, or with @op OPS of the disk
 * @blended: it averages phases that have groups of their own, so only JSON has it
 * @name: as "read", "large write" or "sequential"; empty for the disk
 */
struct group {
	enum blklat_op op;
	enum load_phase phase;
	bool blended;
	size_t index;
	struct label name;
};

/* A measure that some run has a value for. */
struct row {
	const struct group *group;
	enum measure_id measure;
};

/**
 * struct comparison - the runs, and their figures
 * @judgements: one for each of the @captures
 * @across: the runs are of several captures, and the first is the yardstick
 * @own_load: each capture is of "check --load"
 * @rows: first the @shown_rows, then those that only JSON has
 */
struct comparison {
	const struct timeline *captures;
	size_t capture_count;
	struct judgement *judgements;
	bool across;
	bool own_load;
	struct run *runs;
	size_t run_count;
	struct group groups[MAX_GROUPS];
	size_t group_count;
	struct row *rows;
	size_t row_count;
	size_t shown_rows;
};

#define for_each_run(run, comparison) \
	for_each(run, (comparison)->runs, (comparison)->run_count)
#define for_each_shown_row(row, comparison) \
	for_each(row, (comparison)->rows, (comparison)->shown_rows)
/* Those of requests that people are shown. */
#define for_each_group(group, comparison)                                    \
	for_each(group, (comparison)->groups, (comparison)->group_count - 1) \
		if (!(group)->blended)

/*
 * Several captures give a run each, their busiest disk; one gives a run for each
 * disk that worked, failed or went. Every capture must have a disk.
 */
void compare(struct comparison *comparison, const struct timeline *captures,
	     size_t count);
void comparison_free(struct comparison *comparison);

extern const char *const fact_names[FACTS];
bool fact_is_shared(const struct run *a, const struct run *b, enum fact fact);
bool fact_differs(const struct comparison *comparison, enum fact fact);
/* Some run has it, and it is not already the runs' label. */
bool fact_is_shown(const struct comparison *comparison, enum fact fact);
double row_value(struct row row, const struct run *run);
/* A run's value over the first run's; NAN where that would mean nothing. */
double row_ratio(struct row row, const struct run *run);
/* The two runs gave the disk such requests in another size or depth. */
bool group_load_differs(const struct comparison *comparison,
			const struct group *group, const struct run *a,
			const struct run *b);

#endif
