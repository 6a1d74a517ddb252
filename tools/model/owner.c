// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/intern.h"
#include "base/units.h"
#include "model/owner.h"

#define MOST_OF_A_KIND 5

static bool has_pid(const struct owner *owner)
{
	return owner->kind == OWNER_PROCESS && owner->id;
}

static struct owner *find(const struct owners *owners, const struct owner *like)
{
	struct owner *owner;

	for_each_owner(owner, owners)
		if (owner->kind == like->kind && owner->id == like->id &&
		    owner->limit == like->limit &&
		    /* Each boot gives out the same inodes. */
		    (owner->kind > OWNER_CGROUP || has_pid(owner) ||
		     !(strcmp(owner->name, like->name) ||
		       strcmp(owner->cgroup, like->cgroup ?: ""))))
			return owner;
	return NULL;
}

uint64_t owner_weight(const struct owner *owner)
{
	return owner->amounts[AMOUNT_READ] + owner->amounts[AMOUNT_WRITTEN] +
	       owner->amounts[AMOUNT_DISCARDED] +
	       owner->amounts[AMOUNT_HELD_NS];
}

bool owner_is_unsure(const struct owner *owner)
{
	return owner->amounts[AMOUNT_UNSURE] > owner_weight(owner) / 2;
}

static int largest_first(const void *a, const void *b)
{
	return (owner_weight(a) < owner_weight(b)) -
	       (owner_weight(a) > owner_weight(b));
}

static void add_one(struct owners *sum, struct owner more)
{
	struct owner *owner = find(sum, &more) ?: APPEND(sum->list, sum->count);

	for (size_t i = 0; i < AMOUNTS; i++)
		more.amounts[i] += owner->amounts[i];
	more.cgroup = intern(more.cgroup);
	*owner = more;
}

void owners_add(struct owners *sum, const struct owner *more, size_t count)
{
	size_t kept[OWNER_KINDS][2] = {}, pids = 0, i;
	struct owner *owner, lesser;

	if (!count)
		return;
	for (; count; count--)
		add_one(sum, *more++);
	qsort(sum->list, sum->count, sizeof(*owner), largest_first);
	/* A script may run a program many times over, each too little to keep. */
	for (i = 0; i < sum->count; i++) {
		lesser = sum->list[i];
		if (!has_pid(&lesser) || ++pids <= MOST_OF_A_KIND)
			continue;
		memset(sum->list[i].amounts, 0, sizeof(lesser.amounts));
		lesser.id = 0;
		add_one(sum, lesser);
	}
	qsort(sum->list, sum->count, sizeof(*owner), largest_first);
	for_each_owner(owner, sum)
		if (owner_weight(owner) &&
		    kept[owner->kind][!owner->id]++ < MOST_OF_A_KIND)
			sum->list[count++] = *owner;
	sum->count = count;
}

bool owners_have_names(const struct owners *owners)
{
	const struct owner *owner;

	for_each_owner(owner, owners)
		if (*owner->name || *owner->cgroup)
			return true;
	return false;
}

void owners_drop_names(struct owners *owners)
{
	struct owner *owner;
	size_t kept = 0;

	for_each_owner(owner, owners) {
		owner->name[0] = '\0';
		owner->cgroup = "";
		if (owner->kind > OWNER_CGROUP)
			owners->list[kept++] = *owner;
	}
	owners->count = kept;
}

uint64_t owners_amount(const struct owners *owners, const struct owner *like,
		       enum amount amount)
{
	const struct owner *owner = find(owners, like);

	return owner ? owner->amounts[amount] : 0;
}

const char *owner_name(struct words *words, const struct owner *owner)
{
	const char *unit = basename(owner->cgroup ?: "");

	if (owner->kind == OWNER_PROCESS)
		words_say(words, "%s (%s%s%s)", owner->name,
			  owner->id ? label("pid %d", (int)owner->id).text :
				      "several",
			  *unit ? ", in " : "", unit);
	else
		words_say(words, "%s", *unit ? unit : "a cgroup");
	return words_text(words);
}
