/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs side by side, as data that every view lays out in its own way. */
#ifndef BLKLAT_REPORT_COMPARISON_H
#define BLKLAT_REPORT_COMPARISON_H

#include "model/timeline.h"
#include "report/measures.h"

#define FACT_SIZE 160

enum fact {
	FACT_DISK,
	FACT_LINK,
	FACT_MODE,
	FACT_VERDICT,
	FACT_DRIVE,
	FACT_FIRMWARE,
	FACT_KERNEL,
	FACT_BOARD,
	FACTS
};

/**
 * struct run - one disk in one capture
 * @label: short, and like no other
 * @numbered: the label is a number, since the file's name would not do
 * @facts: for people; "" where unknown
 * @judged: it did enough to tell whether it was slow
 * @slow_factor: how many times as long its requests of @slow_op took as the
 *	median run's, if that makes it an outlier; otherwise 0
 */
struct run {
	const struct timeline *capture;
	const struct disk *disk;
	const struct track *track;
	char label[DISK_NAME_SIZE];
	bool numbered;
	char facts[FACTS][FACT_SIZE];
	bool judged;
	double slow_factor;
	enum blklat_op slow_op;
};

/* @op is OPS for a measure of the whole disk. */
struct row {
	const struct measure *measure;
	enum blklat_op op;
	double *values;
};

/* @across: the runs are of several captures, and the first is the yardstick. */
struct comparison {
	bool across;
	struct run *runs;
	size_t run_count;
	struct row *rows;
	size_t row_count;
};

/*
 * Several captures give a run each, their busiest disk; one gives a run for each
 * disk that worked, failed or went. Every capture must have a disk.
 */
void compare(struct comparison *comparison, const struct timeline *captures,
	     size_t count);
void comparison_free(struct comparison *comparison);

const char *fact_name(enum fact fact);
bool fact_is_shared(const struct run *a, const struct run *b, enum fact fact);
bool fact_differs(const struct comparison *comparison, enum fact fact);
/* Some run has it, and it is not already the runs' label. */
bool fact_is_shown(const struct comparison *comparison, enum fact fact);
/* A run's value over the first run's; NAN where that would mean nothing. */
double row_ratio(const struct comparison *comparison, const struct row *row,
		 size_t run);
/* NULL if no run has a value for it. */
const struct row *comparison_row(const struct comparison *comparison,
				 enum blklat_op op, enum measure_id id);

#endif
