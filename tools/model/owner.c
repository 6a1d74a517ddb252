// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/intern.h"
#include "base/units.h"
#include "model/owner.h"

#define MOST_OF_A_KIND 8
/* Odd, and with bits that are well mixed: 2^64 over the golden ratio. */
#define SCRAMBLER 0x9e3779b97f4a7c15ULL

#define ORDER(one, other) (((one) > (other)) - ((one) < (other)))

static bool is_one_process(const struct owner *owner)
{
	return owner->id &&
	       (owner->kind == OWNER_PROCESS || owner->kind == OWNER_UNNAMED);
}

int owner_order(const void *one, const void *other)
{
	const struct owner *a = one, *b = other;
	int order = ORDER(a->kind, b->kind) ?: ORDER(a->id, b->id);

	if (order || owner_is_limit(a))
		return order ?: ORDER(a->limit, b->limit);
	order = ORDER(a->started_ns, b->started_ns) ?: ORDER(a->task, b->task);
	if (order || is_one_process(a))
		return order;
	/* Each boot gives out the same inodes, so a cgroup goes by its path too. */
	order = strcmp(a->name, b->name) ?:
			strcmp(a->cgroup ?: "", b->cgroup ?: "");
	return order ?: ORDER(a->program, b->program);
}

static uint64_t all_bytes(const struct owner *owner)
{
	return owner->amounts[AMOUNT_READ] + owner->amounts[AMOUNT_WRITTEN] +
	       owner->amounts[AMOUNT_DISCARDED];
}

/* The bytes keep one that has only dirtied pages, and has no time yet. */
uint64_t owner_weight(const struct owner *owner)
{
	const uint64_t *amounts = owner->amounts;

	return amounts[AMOUNT_BUSY_NS] + amounts[AMOUNT_HELD_NS] +
	       all_bytes(owner) +
	       excess(amounts[AMOUNT_WRITTEN_OUT], amounts[AMOUNT_WRITTEN]);
}

uint64_t owner_bytes(const struct owner *owner, enum blklat_op op)
{
	if (op == BLKLAT_OP_READ)
		return owner->amounts[AMOUNT_READ];
	return owner->amounts[op == BLKLAT_OP_DISCARD ? AMOUNT_DISCARDED :
							AMOUNT_WRITTEN_OUT];
}

bool owner_is_buffered(const struct owner *owner)
{
	const uint64_t *amounts = owner->amounts;
	uint64_t direct =
		excess(amounts[AMOUNT_WRITTEN], amounts[AMOUNT_BUFFERED]);

	return excess(amounts[AMOUNT_WRITTEN_OUT], direct) >
	       direct + amounts[AMOUNT_READ];
}

bool owner_is_unsure(const struct owner *owner)
{
	return owner->amounts[AMOUNT_UNSURE] > all_bytes(owner) / 2;
}

double owner_share(const struct owners *owners, const struct owner *owner)
{
	double busy_ns = 0, bytes = (double)all_bytes(owner), others = 0;
	const struct owner *each;

	for_each_sender(each, owners) {
		busy_ns += (double)each->amounts[AMOUNT_BUSY_NS];
		others += (double)all_bytes(each);
	}
	if (busy_ns > 0)
		return (double)owner->amounts[AMOUNT_BUSY_NS] / busy_ns;
	return bytes < others ? bytes / others : bytes > 0;
}

static int largest_first(const void *a, const void *b)
{
	return ORDER(owner_weight(b), owner_weight(a)) ?: owner_order(a, b);
}

/* A process that ran another program, or moved, goes by where it did most. */
static void merge(struct owner *sum, const struct owner *more)
{
	struct owner both = owner_weight(more) > owner_weight(sum) ? *more :
								     *sum;

	for (size_t i = 0; i < AMOUNTS; i++)
		both.amounts[i] = sum->amounts[i] + more->amounts[i];
	both.program = sum->program || more->program;
	both.levers = sum->levers | more->levers;
	*sum = both;
}

static void merge_and_rank(struct owners *owners)
{
	struct owner *list = owners->list;
	size_t kept = 0;

	qsort(list, owners->count, sizeof(*list), owner_order);
	for (size_t i = 0; i < owners->count; i++)
		if (kept && same_owner(&list[kept - 1], &list[i]))
			merge(&list[kept - 1], &list[i]);
		else if (owner_weight(&list[i]))
			list[kept++] = list[i];
	owners->count = kept;
	qsort(list, kept, sizeof(*list), largest_first);
}

/* Tell it apart by less. A script may run a program often, each time briefly. */
static void blur(struct owner *owner)
{
	struct owner rest = { OWNER_UNNAMED, .cgroup = "",
			      .program = owner->program };

	if (owner->kind == OWNER_PROCESS && owner->id) {
		owner->id = owner->started_ns = 0;
		return;
	}
	/* A lesser cgroup or limit is just left out. */
	if (owner->kind < OWNER_CGROUP)
		memcpy(rest.amounts, owner->amounts, sizeof(rest.amounts));
	*owner = rest;
}

/* Of single processes, or else of all. Returns whether there were too many. */
static bool blur_the_lesser(struct owners *owners, bool only_processes)
{
	size_t seen[OWNER_KINDS][2] = {};
	struct owner *owner;
	bool any = false;

	for_each_owner(owner, owners) {
		if ((only_processes && !is_one_process(owner)) ||
		    seen[owner->kind][!owner->id]++ < MOST_OF_A_KIND)
			continue;
		blur(owner);
		any = true;
	}
	return any;
}

void owners_add(struct owners *sum, const struct owner *more, size_t count)
{
	struct owner *added;

	if (!count)
		return;
	for (; count; count--, more++) {
		added = APPEND(sum->list, sum->count);
		*added = *more;
		added->cgroup = intern(more->cgroup);
	}
	merge_and_rank(sum);
	/* A name is ranked only once its processes have been summed. */
	if (blur_the_lesser(sum, true))
		merge_and_rank(sum);
	if (blur_the_lesser(sum, false))
		merge_and_rank(sum);
}

void owners_free(struct owners *owners)
{
	free(owners->list);
	*owners = (struct owners){};
}

static bool has_namesake(const struct owners *owners,
			 const struct owner *process)
{
	const struct owner *other;

	for_each_owner(other, owners)
		if (other != process && other->kind == OWNER_PROCESS &&
		    other->program == process->program &&
		    other->task == process->task &&
		    !strcmp(other->name, process->name) &&
		    !strcmp(other->cgroup, process->cgroup))
			return true;
	return false;
}

struct owners owners_by_name(const struct owners *owners)
{
	SCOPED(owners, copy) = {};
	const struct owner *owner;
	struct owners sum = {};

	for_each_owner(owner, owners) {
		*APPEND(copy.list, copy.count) = *owner;
		if (owner->kind == OWNER_PROCESS && owner->id &&
		    has_namesake(owners, owner))
			blur(&copy.list[copy.count - 1]);
	}
	owners_add(&sum, copy.list, copy.count);
	return sum;
}

bool owners_have_names(const struct owners *owners)
{
	const struct owner *owner;

	for_each_owner(owner, owners)
		if (*owner->cgroup ||
		    (*owner->name && owner->kind != OWNER_KERNEL))
			return true;
	return false;
}

/* Nobody who lacks the nanosecond of its start can get the pid back from this. */
static uint64_t pseudonym(const struct owner *process)
{
	return ((process->started_ns + process->id) * SCRAMBLER >> 33) + 1;
}

void owners_drop_names(struct owners *owners)
{
	SCOPED(owners, named) = *owners;
	struct owner *owner;

	for_each_owner(owner, &named) {
		if (owner->kind == OWNER_CGROUP)
			memset(owner->amounts, 0, sizeof(owner->amounts));
		if (owner->kind == OWNER_PROCESS) {
			owner->kind = OWNER_UNNAMED;
			owner->id = owner->id ? pseudonym(owner) : 0;
			owner->started_ns = 0;
		}
		if (owner->kind != OWNER_KERNEL)
			memset(owner->name, 0, sizeof(owner->name));
		owner->cgroup = "";
	}
	*owners = (struct owners){};
	owners_add(owners, named.list, named.count);
}

const struct owner *owners_find(const struct owners *owners,
				const struct owner *like)
{
	const struct owner *owner;

	for_each_owner(owner, owners)
		if (same_owner(owner, like))
			return owner;
	return NULL;
}

uint64_t owners_amount(const struct owners *owners, const struct owner *like,
		       enum amount amount)
{
	const struct owner *owner = owners_find(owners, like);

	return owner ? owner->amounts[amount] : 0;
}

static const char *unnamed(const struct owner *owner)
{
	if (owner->program)
		return "the program";
	return owner->id ? "another process" : "other processes";
}

const char *owner_name(struct words *words, const struct owner *owner)
{
	const char *unit = basename(owner->cgroup ?: "");

	if (owner->kind == OWNER_KERNEL) {
		words_say(words, "%s", owner->name);
		return words_text(words);
	}
	if (owner->task == TASK_SWAP)
		words_say(words, "swap for");
	else if (owner->task == TASK_SCRUB)
		words_say(words, "a scrub by");
	else if (owner->kind < OWNER_CGROUP && owner_is_buffered(owner))
		words_say(words, "writeback for");

	if (owner->kind == OWNER_UNNAMED)
		words_say(words, "%s", unnamed(owner));
	else if (owner->kind == OWNER_PROCESS && owner->task != TASK_THROTTLED)
		words_say(words, "%s (%s%s%s)", owner->name,
			  owner->id ? label("pid %d", (int)owner->id).text :
				      "several",
			  *unit ? ", in " : "", unit);
	else
		words_say(words, "%s", *unit ? unit : "a cgroup");
	return words_text(words);
}
