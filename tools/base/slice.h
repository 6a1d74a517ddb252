/* SPDX-License-Identifier: GPL-2.0-only */
/* The stretch of time that --since and --until name. Zeroed, it is all time. */
#ifndef BLKLAT_BASE_SLICE_H
#define BLKLAT_BASE_SLICE_H

#include "base/units.h"

struct period {
	uint64_t from_ns, to_ns;
};

/**
 * struct slice - the caller may set @since and @until, as they were typed
 * @margin_ns: how much on either side the caller wants too, to compare with
 * @ongoing: the source should reach to the present
 * @asked: what they mean, since 1970; nothing if there is a @fault
 * @kept: all that the source has
 * @fault: what is wrong with @faulty, which is one of the two
 */
struct slice {
	const char *since, *until;
	uint64_t margin_ns;
	bool ongoing;
	struct period asked, kept;
	const char *faulty, *fault;
};

/* A time with no date is the first from @base_ns on, unless that is to come. */
void slice_resolve(struct slice *slice, uint64_t base_ns);
/* Some of the time from @from_ns to @to_ns is in the slice, or in its margin. */
bool slice_is_near(const struct slice *slice, uint64_t from_ns, uint64_t to_ns);
/* Say what @source lacks, given the part @found. EXIT_UNABLE if that is none. */
int slice_explain(const struct slice *slice, const char *source,
		  struct period found);

#endif
