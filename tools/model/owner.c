// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "model/owner.h"

#define MOST_OF_A_KIND 5

static struct owner *find(const struct owners *owners, const struct owner *like)
{
	struct owner *owner;

	for_each_owner(owner, owners)
		if (owner->kind == like->kind && owner->id == like->id &&
		    owner->limit == like->limit &&
		    /* Each boot gives out the same inodes. */
		    (owner->kind != OWNER_CGROUP ||
		     !strcmp(owner->cgroup, like->cgroup)))
			return owner;
	return NULL;
}

uint64_t owner_weight(const struct owner *owner)
{
	return owner->amounts[AMOUNT_READ] + owner->amounts[AMOUNT_WRITTEN] +
	       owner->amounts[AMOUNT_DISCARDED] +
	       owner->amounts[AMOUNT_HELD_NS];
}

static int largest_first(const void *a, const void *b)
{
	return (owner_weight(a) < owner_weight(b)) -
	       (owner_weight(a) > owner_weight(b));
}

void owners_add(struct owners *sum, const struct owner *more, size_t count)
{
	size_t of_kind[OWNER_KINDS] = {}, i;
	struct owner *owner, earlier;

	if (!count)
		return;
	for (; count; count--, more++) {
		owner = find(sum, more) ?: APPEND(sum->list, sum->count);
		earlier = *owner;
		*owner = *more;
		for (i = 0; i < AMOUNTS; i++)
			owner->amounts[i] += earlier.amounts[i];
	}
	qsort(sum->list, sum->count, sizeof(*owner), largest_first);
	for_each_owner(owner, sum)
		if (owner_weight(owner) &&
		    of_kind[owner->kind]++ < MOST_OF_A_KIND)
			sum->list[count++] = *owner;
	sum->count = count;
}

uint64_t owners_amount(const struct owners *owners, const struct owner *like,
		       enum amount amount)
{
	const struct owner *owner = find(owners, like);

	return owner ? owner->amounts[amount] : 0;
}

const char *owner_name(struct words *words, const struct owner *owner)
{
	const char *unit = basename(owner->cgroup);

	if (owner->kind == OWNER_PROCESS)
		words_say(words, "%s (pid %d%s%s)", owner->name, (int)owner->id,
			  *unit ? ", in " : "", unit);
	else
		words_say(words, "%s", *unit ? unit : "a cgroup");
	return words_text(words);
}
