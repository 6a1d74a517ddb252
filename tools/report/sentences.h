/* SPDX-License-Identifier: GPL-2.0-only */
/* What a report says, whether as text, Markdown or HTML. */
#ifndef BLKLAT_REPORT_SENTENCES_H
#define BLKLAT_REPORT_SENTENCES_H

#include "report/comparison.h"

/*
 * A view gets each sentence as the @name that it is about, which a user or a
 * device chose and so needs care, and our own @words, which follow it. Names
 * within those have marks if it @takes_marks: see base/names.h.
 */
struct teller {
	void (*tell)(const char *name, const char *words, void *data);
	void *data;
	bool takes_marks;
};

/* How each run did against the first, and which are outliers. */
void tell_outcome(const struct teller *teller,
		  const struct comparison *comparison);
/* Where the time of its program went, if it has one. */
void tell_program(const struct teller *teller, const struct timeline *capture);
/* Of each run of our own load that others took a real share of. */
void tell_others_shares(const struct teller *teller,
			const struct comparison *comparison);
/* When its capture was recorded, and for how long. */
void tell_capture(const struct teller *teller, const struct run *run);
/* What a disk's figures lack, if anything. */
void tell_gaps(const struct teller *teller, const struct timeline *capture,
	       const struct disk *disk, const char *name);
/* Who used it most, with their shares. */
void tell_owners(const struct teller *teller, const struct timeline *capture,
		 const struct disk *disk);
/* In the order of time. Of many that one finding accounts for, only the worst. */
void tell_slowdowns(const struct teller *teller,
		    const struct judgement *judgement, const struct disk *disk,
		    const char *name, bool detail);

struct label row_name(struct row row);
struct label row_text(struct row row, const struct run *run);
/* As "1.93x"; empty for the first run, and where there is none. */
struct label row_ratio_text(struct row row, const struct run *run);
/* The size and depth of a run's requests, or "none". */
struct label group_load(const struct group *group, const struct run *run);
/* "unknown" in place of nothing. */
const char *fact_text(const struct run *run, enum fact fact);

#endif
