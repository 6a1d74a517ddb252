// SPDX-License-Identifier: GPL-2.0-only
/* The program waited for a busy disk, of which others had the greater part. */
#include "check/cause.h"

/* Any less, and a request mostly finds the disk idle. */
#define BUSY 0.5
/* Others with less than this leave the program much as it is alone. */
#define QUIET_SHARE 0.2
/* It lasted for this part of the run, and at least two intervals of a second. */
#define LEAST_PART 0.1
#define MIN_SHARED_NS (1800 * NS_PER_MS)
/* A program that keeps this part of the pace that it has alone is not crowded. */
#define UNHARMED 0.8
/* This disk is one that it waits for, if it sent it a request so often. */
#define LEAST_PACE 0.2

/* Of a moment's busy time, of which journals and the like are nobody's. */
struct sides {
	double others_ns, all_ns;
	uint64_t own_requests;
};

static bool program_swaps(const struct owners *owners)
{
	const struct owner *owner;

	for_each_sender(owner, owners)
		if (owner->program && owner->task == TASK_SWAP)
			return true;
	return false;
}

static bool program_writes(const struct exam *exam)
{
	const struct program *program = &exam->snapshot->program;
	const struct owner *owner;

	for_each_sender(owner, &exam->sum.owners)
		if (owner->program && owner->amounts[AMOUNT_WRITTEN])
			return true;
	return program->ns[ACTIVITY_WRITE] || program->ns[ACTIVITY_SYNC];
}

/* Pages that were dirty, or are swapped out, may be the program's if it has such. */
static bool is_neighbour(const struct exam *exam, const struct owner *owner)
{
	if (owner->program || owner_serves_others(owner))
		return false;
	if (owner->task == TASK_WRITEBACK)
		return !program_writes(exam);
	return owner->task != TASK_SWAP || owner->kind != OWNER_KERNEL ||
	       !program_swaps(&exam->sum.owners);
}

static struct sides sides_of(const struct exam *exam,
			     const struct moment *moment)
{
	const struct owner *owner;
	struct sides sides = {};

	for_each_sender(owner, &moment->owners) {
		double ns = (double)owner->amounts[AMOUNT_BUSY_NS];

		sides.all_ns += ns;
		sides.others_ns += is_neighbour(exam, owner) ? ns : 0;
		if (owner->program)
			sides.own_requests += owner->amounts[AMOUNT_REQUESTS];
	}
	return sides;
}

double senders_ns(const struct moment *moment)
{
	const struct owner *owner;
	double ns = 0;

	for_each_sender(owner, &moment->owners)
		ns += (double)owner->amounts[AMOUNT_BUSY_NS];
	return ns;
}

bool others_had_most(const struct exam *exam, const struct moment *moment)
{
	struct sides sides = sides_of(exam, moment);

	return program_waits(exam) && sides.others_ns > sides.all_ns / 2 &&
	       sides.all_ns >= BUSY * (double)moment->watched_ns;
}

static const struct owner *largest(const struct exam *exam,
				   const struct owners *owners, bool neighbour)
{
	const struct owner *owner, *most = NULL;

	for_each_sender(owner, owners)
		if ((neighbour ? is_neighbour(exam, owner) : owner->program) &&
		    (!most || owner->amounts[AMOUNT_BUSY_NS] >
				      most->amounts[AMOUNT_BUSY_NS]))
			most = owner;
	return most;
}

static enum blklat_op main_op(const struct owner *owner)
{
	uint64_t read = owner_bytes(owner, BLKLAT_OP_READ);
	uint64_t written = owner_bytes(owner, BLKLAT_OP_WRITE);

	if (owner_bytes(owner, BLKLAT_OP_DISCARD) > read + written)
		return BLKLAT_OP_DISCARD;
	return read >= written ? BLKLAT_OP_READ : BLKLAT_OP_WRITE;
}

static double pace_in(const struct exam *exam, const struct moment *moment)
{
	return moment_rate(moment, sides_of(exam, moment).own_requests);
}

/**
 * struct sharing - a run, sorted by who had the disk
 * @shared: the sum of the moments in which others had most, from @first to @last
 * @alone: that of those in which the program had it nearly to itself
 */
struct sharing {
	struct moment shared, alone;
	const struct moment *first, *last;
};

static void sharing_free(struct sharing *sharing)
{
	moment_free(&sharing->shared);
	moment_free(&sharing->alone);
}

static struct sharing sharing_of(const struct exam *exam)
{
	struct sharing sharing = {};
	const struct moment *at;

	for_each_own_moment(at, exam) {
		struct sides sides = sides_of(exam, at);

		if (others_had_most(exam, at)) {
			moment_add(&sharing.shared, at);
			sharing.first = sharing.first ?: at;
			sharing.last = at;
		} else if (sides.own_requests &&
			   sides.others_ns < QUIET_SHARE * sides.all_ns) {
			moment_add(&sharing.alone, at);
		}
	}
	return sharing;
}

static bool was_ever_alone(const struct sharing *sharing)
{
	return sharing->alone.watched_ns >= MIN_SHARED_NS;
}

static void tell_sharing(const struct exam *exam, const struct sharing *sharing,
			 struct evidence *evidence)
{
	const struct moment *shared = &sharing->shared;
	SCOPED(owners, names) = owners_by_name(&shared->owners);
	struct crowding crowding = { shared, largest(exam, &names, true),
				     largest(exam, &exam->sum.owners, false),
				     BLKLAT_OP_READ };
	struct sides sides = sides_of(exam, shared);
	double share = owner_share(&names, crowding.culprit);
	WORDS(who);

	crowding.op = main_op(crowding.culprit);
	cite(evidence, "%s had %.0f%% of the disk",
	     culprit_name(&who, crowding.culprit), 100 * share);
	if (share < 0.5)
		cite(evidence, ", and all others together %.0f%%,",
		     100 * sides.others_ns / sides.all_ns);
	if (was_ever_alone(sharing))
		cite(evidence,
		     " %s. The program went from %s requests a second to %s.",
		     time_between(exam, sharing->first, sharing->last).text,
		     rate_short(pace_in(exam, &sharing->alone)).text,
		     rate_short(pace_in(exam, shared)).text);
	else
		cite(evidence, " while the program waited for it.");
	suggest_restraint(exam, crowding, evidence);
	evidence->variant = culprit_variant(crowding.culprit, crowding.op);
	/* The averages of a run that was mostly its own are not a neighbour's doing. */
	if (shared->watched_ns < exam->sum.watched_ns / 4)
		evidence->explains = 0;
}

enum answer judge_sharing(const struct exam *exam, struct evidence *evidence)
{
	SCOPED(sharing, sharing) = {};
	const struct moment *shared = &sharing.shared;

	if (!program_waits(exam))
		return NO;
	if (!senders_ns(&exam->sum))
		return cannot_tell(evidence, only_root_sees_owners);

	sharing = sharing_of(exam);
	if (shared->watched_ns < MIN_SHARED_NS ||
	    (double)shared->watched_ns <
		    LEAST_PART * (double)exam->sum.watched_ns ||
	    pace_in(exam, shared) < LEAST_PACE)
		return NO;
	if (was_ever_alone(&sharing) &&
	    pace_in(exam, shared) > UNHARMED * pace_in(exam, &sharing.alone))
		return NO;
	tell_sharing(exam, &sharing, evidence);
	return SURE;
}
