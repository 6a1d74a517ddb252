/* SPDX-License-Identifier: GPL-2.0-only */
/* How some episodes recur. */
#ifndef BLKLAT_CHECK_RHYTHM_H
#define BLKLAT_CHECK_RHYTHM_H

#include "check/episode.h"

/* Episodes of any kinds, in any order. Free the list. */
struct group {
	const struct episode **list;
	size_t count;
};

/* @member points to a pointer. */
#define for_each_member(member, group) \
	for_each(member, (group)->list, (group)->count)

/**
 * struct rhythm - episodes that overlap count as one
 * @period_ns: the median time from one to the next; 0 if there was only one
 * @shortest_ns: of those times, leaving out the most extreme; so is @longest_ns
 * @length_ns: how long the median one lasted, or what it cost if it was a blip
 * @even: those two are much the same
 * @regular: enough of them kept to the period, and most of it lay between them
 */
struct rhythm {
	size_t count;
	uint64_t period_ns, shortest_ns, longest_ns;
	uint64_t length_ns;
	bool even, regular;
};

struct rhythm rhythm_of(const struct group *group);
void group_add(struct group *group, const struct episode *episode);
void group_free(struct group *group);

#endif
