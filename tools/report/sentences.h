/* SPDX-License-Identifier: GPL-2.0-only */
/* What a report says, whether as text, Markdown or HTML. */
#ifndef BLKLAT_REPORT_SENTENCES_H
#define BLKLAT_REPORT_SENTENCES_H

#include "base/units.h"
#include "report/comparison.h"

/*
 * A view gets each sentence as the @name that it is about, which a user or a
 * device chose and so needs care, and our own @words, which follow it.
 */
struct teller {
	void (*tell)(const char *name, const char *words, void *data);
	void *data;
};

/* How each run did against the first, and which are outliers. */
void tell_outcome(const struct teller *teller,
		  const struct comparison *comparison);
/* When its capture was recorded, and for how long. */
void tell_capture(const struct teller *teller, const struct run *run);
/* What a disk's figures lack, if anything. */
void tell_gaps(const struct teller *teller, const struct timeline *capture,
	       const struct disk *disk, const char *name);
/* Who used it most, if the capture has names. */
void tell_owners(const struct teller *teller, const struct timeline *capture,
		 const struct disk *disk);
/* The worst few, in the order of time. */
void tell_slowdowns(const struct teller *teller, const struct timeline *capture,
		    const struct disk *disk, const char *name);

/* As "read", "large write" or "sequential"; empty for the disk's own rows. */
struct label group_name(const struct comparison *comparison,
			const struct group *group);
struct label row_name(const struct comparison *comparison, struct row row);
struct label row_value(struct row row, size_t run);
/* As "1.93x"; empty for the first run, and where there is none. */
struct label row_ratio_text(const struct comparison *comparison, struct row row,
			    size_t run);
/* The size and depth of a run's requests, or "none". */
struct label group_load(const struct group *group, size_t run);
/* "unknown" in place of nothing. */
const char *fact_text(const struct run *run, enum fact fact);

#endif
