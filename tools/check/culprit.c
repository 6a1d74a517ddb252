// SPDX-License-Identifier: GPL-2.0-only
/* Who took the disk. */
#include <math.h>
#include <string.h>

#include "check/cause.h"

/* An owner is named if it made this part of the rise. */
#define LEAST_PART 0.2

struct change {
	const struct moment *during, *usual;
	enum blklat_op op;
};

static double rate_in(const struct moment *moment, const struct owner *owner,
		      enum blklat_op op)
{
	return owner ? moment_rate(moment, owner_bytes(owner, op)) : 0;
}

static double rise_of(struct change change, const struct owner *owner)
{
	return rate_in(change.during, owner, change.op) -
	       rate_in(change.usual, owners_find(&change.usual->owners, owner),
		       change.op);
}

/* The sender or else the cgroup that rose most, if by @least and by half. */
static const struct owner *riser(struct change change, bool cgroup,
				 double least)
{
	const struct owner *owner, *most = NULL;

	for_each_owner(owner, &change.during->owners) {
		double rise = rise_of(change, owner);

		if (owner_is_limit(owner) || owner_serves_others(owner) ||
		    (owner->kind == OWNER_CGROUP) != cgroup)
			continue;
		if (rise > least &&
		    rise * FAR >= rate_in(change.during, owner, change.op)) {
			most = owner;
			least = rise;
		}
	}
	return most;
}

static double rate_of(const struct moment *moment, enum blklat_op op)
{
	return moment_rate(moment,
			   moment_tally(moment, op, SERIES_DEVICE).bytes);
}

const struct owner *find_culprit(const struct moment *during,
				 const struct moment *usual, enum blklat_op op,
				 bool *alone)
{
	struct change change = { during, usual, op };
	double rise = rate_of(during, op) - rate_of(usual, op);
	double least = op == BLKLAT_OP_FLUSH ? INFINITY :
					       fmax(rise * LEAST_PART, 0);
	const struct owner *culprit = riser(change, false, least);
	const struct owner *group = riser(change, true, least);

	/* In an old capture, only a cgroup's bytes were surely this disk's. */
	if (!culprit || (owner_is_unsure(culprit) &&
			 !(group && !strcmp(group->cgroup, culprit->cgroup))))
		culprit = group;
	*alone = !culprit || rise_of(change, culprit) >= rise / 2;
	return culprit;
}

const struct owner *main_sender(const struct moment *moment, enum blklat_op op)
{
	const struct owner *owner;

	for_each_sender(owner, &moment->owners)
		if (owner_bytes(owner, op) >
		    moment_tally(moment, op, SERIES_DEVICE).bytes / 2)
			return owner;
	return NULL;
}

const char *culprit_name(struct words *words, const struct owner *culprit)
{
	WORDS(name);

	owner_name(&name, culprit);
	if (culprit->kind != OWNER_KERNEL && culprit->kind != OWNER_UNNAMED)
		return words_name(words, "%s", words_text(&name));
	words_add(words, "%s", words_text(&name));
	return words_text(words);
}

/* Each night's backup has another pid, and is the same cause. */
unsigned int culprit_variant(const struct owner *culprit, enum blklat_op op)
{
	unsigned int variant = op;

	for (const char *at = culprit ? culprit->name : ""; *at; at++)
		variant = 31 * variant + (unsigned char)*at;
	return variant;
}
