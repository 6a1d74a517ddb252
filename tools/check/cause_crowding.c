// SPDX-License-Identifier: GPL-2.0-only
/* One class of requests, or one owner, was slow just while another took the disk. */
#include <math.h>

#include "check/cause.h"

/* A neighbour has at least this many requests in flight, on average. */
#define NEIGHBOUR_DEPTH 0.25
/* One interval of a second, which a timer may cut a little short. */
#define MIN_CROWDED_NS (900 * NS_PER_MS)
/* It was at work for this share of the slowdown. */
#define COVERING 0.6
/* So many moments on each side are compared, however long the run is. */
#define NEARBY 128
/* The nearest moment that is surely outside a blip. */
#define NEXT_TO 2
/* With this share of the tags in use, some programs wait for one. */
#define TAGS_IN_USE 0.6
/* Where the number of tags is not known, the pace must fall to this share. */
#define STARVED 0.25
/* An owner that has less than this share of a disk is no longer alone on it. */
#define LESSER_PART (2.0 / 3)
/* Fewer requests than this show no shares. */
#define MIN_SHARED 20

/* From @first up to, but not including, @end. */
struct stretch {
	const struct moment *first, *end;
};

static struct stretch nearby(const struct exam *exam, const struct shift *shift)
{
	size_t first = shift->first - exam->moments;
	size_t end = shift->last - exam->moments + 1;

	return (struct stretch){ exam->moments + excess(first, NEARBY),
				 exam->moments + min_u64(end + NEARBY,
							 exam->moment_count) };
}

static struct work amid(const struct shift *shift, struct class class)
{
	return work_amid(shift->first, shift->last, class);
}

/* @other did @iops through the shift, and seldom while the victim did well. */
static bool coincides(const struct exam *exam, const struct shift *shift,
		      struct class other, double iops)
{
	double covered = 0, guilty = 0, harmless = 0, surplus = 0, until_ns = 0;
	double length_ns = (double)shift_length_ns(shift), ns;
	struct stretch around = nearby(exam, shift);
	const struct moment *at;

	for (at = around.first; at < around.end; at++) {
		struct work work = work_in(at, at, other);

		/* Long requests end in only some of the moments that they fill. */
		if (work_iops(work) >= iops / 2)
			until_ns = (double)at->to_ns + NS_PER_S / iops;
		ns = (double)at->to_ns <= until_ns ? work.ns : 0;
		if (at >= shift->first && at <= shift->last) {
			covered += ns;
		} else if (is_calm(shift, at)) {
			harmless += ns;
			surplus += (work_iops(work) - iops / 2) * work.ns;
		} else if (work_in(at, at, shift->class).count) {
			guilty += ns;
		}
	}
	/* It began and ended somewhere within the intervals at the edges. */
	ns = (double)shift->first->watched_ns / (double)shift->first->intervals;
	return covered + ns / 2 >= COVERING * length_ns &&
	       harmless <= (covered + guilty) / 2 && surplus < 0;
}

/* Wherever @other worked nearby, the victim was slower than where it did not. */
static bool makes_a_difference(const struct exam *exam,
			       const struct shift *shift, struct class other,
			       double iops)
{
	double log_sums[2] = {}, ns[2] = {}, its_iops;
	struct stretch around = nearby(exam, shift);
	struct work own;
	bool with;

	for (const struct moment *at = around.first; at < around.end; at++) {
		own = work_in(at, at, shift->class);
		its_iops = work_iops(work_in(at, at, other));
		with = its_iops >= iops / 2 ||
		       (at >= shift->first && at <= shift->last);
		if (!own.count)
			continue;
		log_sums[with] += own.ns * log(level_of(own, shift->gauge));
		ns[with] += own.ns;
	}
	return log_sums[true] / ns[true] - log_sums[false] / ns[false] >=
	       log(MUCH);
}

/* It was as busy just before and just after. That spares most blips a search. */
static bool surrounds(const struct exam *exam, const struct shift *shift,
		      struct class other, double iops)
{
	struct stretch around = nearby(exam, shift);

	return !shift->lasting && around.first + NEXT_TO <= shift->first &&
	       shift->last + NEXT_TO < around.end &&
	       is_calm(shift, shift->first - NEXT_TO) &&
	       is_calm(shift, shift->last + NEXT_TO) &&
	       work_iops(work_in(shift->first - NEXT_TO, shift->first - NEXT_TO,
				 other)) >= iops &&
	       work_iops(work_in(shift->last + NEXT_TO, shift->last + NEXT_TO,
				 other)) >= iops;
}

static bool is_between_calm(const struct exam *exam, const struct shift *shift)
{
	return shift->first > exam->moments &&
	       is_calm(shift, shift->first - 1) &&
	       shift->last + 1 < exam->moments + exam->moment_count &&
	       is_calm(shift, shift->last + 1);
}

/* A wait for a tag shows in the pace alone, but so does asking for less. */
static bool waited_for_tags(const struct exam *exam, const struct shift *shift)
{
	uint64_t tags = queue_get(&exam->disk->queue, QUEUE_NR_REQUESTS);
	double depth = work_depth(amid(shift, all_classes));
	double kept = work_iops(shift->during) / work_iops(shift->usual);
	bool deeper = depth >= MUCH * work_depth(shift->usual);

	if (!shift->lasting || shift->first == exam->moments || kept * MUCH > 1)
		return false;
	if (tags == UNKNOWN)
		return depth >= 1 && deeper && kept < STARVED;
	return depth >= TAGS_IN_USE * (double)tags &&
	       (deeper || kept < STARVED);
}

/*
 * It went on asking, and did not just hand over to the next job. A trim or a
 * zeroing is housekeeping, and nobody's victim.
 */
static bool is_victim(const struct exam *exam, const struct shift *shift)
{
	if (op_is_bulk(shift->class.op) ||
	    shift_length_ns(shift) < MIN_CROWDED_NS)
		return false;
	if (shift->gauge == BY_PACE)
		return waited_for_tags(exam, shift);
	return shift->lasting || shift->last - shift->first > 1 ||
	       is_between_calm(exam, shift);
}

/* The victim itself asked for more, so its own queue could be why it slowed. */
static bool got_busier(const struct shift *shift, struct work own)
{
	return work_iops(own) > MUCH * work_iops(shift->usual) ||
	       (work_depth(own) > FAR * fmax(work_depth(shift->usual), 1) &&
		work_iops(own) * FAR * FAR > work_iops(shift->usual));
}

/* Of two that slow each other, the one that asks more of the disk is to blame. */
static bool outweighs(const struct shift *shift, struct class class,
		      struct work other, struct work own)
{
	double depths = work_depth(other) / work_depth(own);
	double each_ns = work_latency_ns(own) / fmax(work_depth(own), 1);
	double usual_ns = work_latency_ns(shift->usual) /
			  fmax(work_depth(shift->usual), 1);

	if (got_busier(shift, own))
		return depths >= FAR ||
		       work_iops(other) >= FAR * work_iops(own) ||
		       (work_rate(other) >= FAR * work_rate(own) &&
			(depths >= 1 || each_ns >= MUCH * usual_ns));
	if (op_moves_data(class.op) && work_size(other) * FAR < work_size(own))
		return depths >= MUCH;
	return depths >= NEIGHBOUR_DEPTH || work_rate(other) >= work_rate(own);
}

/* The class that took the disk from @shift's; of ALL_OPS if none did. */
static struct class neighbour(const struct exam *exam,
			      const struct shift *shift)
{
	struct work work, own = amid(shift, shift->class);
	struct class other, found = all_classes;
	double most = NEIGHBOUR_DEPTH;

	if (!own.count)
		own = shift->during;
	for_each_class(other) {
		if (same_class(other, shift->class))
			continue;
		work = amid(shift, other);
		if (work_depth(work) <= most ||
		    !outweighs(shift, other, work, own) ||
		    surrounds(exam, shift, other, work_iops(work)) ||
		    !coincides(exam, shift, other, work_iops(work)) ||
		    (shift->standing < CERTAIN &&
		     !makes_a_difference(exam, shift, other, work_iops(work))))
			continue;
		most = work_depth(work);
		found = other;
	}
	return found;
}

/*
 * Sum up the moments of @shift, and those in which its class did well. An owner
 * is charged as it queues a request, which may be the moment before. Shares among
 * requests that are @alike are true only within the edges.
 */
static void
sum_up(const struct exam *exam, const struct shift *shift, bool alike,
       struct moment *during, struct moment *usual)
{
	bool edges = alike && shift->last - shift->first > 1;
	struct stretch around = nearby(exam, shift);
	const struct moment *at;

	for (at = around.first; at < around.end; at++)
		if (at + (!alike && at->intervals == 1) >=
			    shift->first + edges &&
		    at <= shift->last - edges)
			moment_add(during, at);
		else if ((at < shift->first || at > shift->last) &&
			 is_calm(shift, at))
			moment_add(usual, at);
}

/* More of the same was in flight, and as much of it was done. */
static bool may_have_company(const struct shift *shift)
{
	return op_moves_data(shift->class.op) && shift->lasting &&
	       shift->gauge == BY_TIME && shift->during.count >= MIN_SHARED &&
	       work_depth(shift->during) >= MUCH * work_depth(shift->usual) &&
	       work_iops(shift->during) * MUCH >= work_iops(shift->usual);
}

/*
 * Among requests that are alike, only owners tell a neighbour from a deeper
 * queue: one that did most of the work goes on, and now has the lesser part.
 */
static bool lost_its_share(enum blklat_op op, const struct moment *during,
			   const struct moment *usual)
{
	const struct owner *owner, *later;

	for_each_owner(owner, &usual->owners) {
		later = owners_find(&during->owners, owner);
		if (owner_is_limit(owner) || !later ||
		    !owner_bytes(later, op) ||
		    owner_bytes(owner, op) <= moment_bytes(usual, op) / 2)
			continue;
		if ((double)owner_bytes(later, op) <
			    LESSER_PART * (double)moment_bytes(during, op) &&
		    moment_rate(during, owner_bytes(later, op)) <
			    MUCH * moment_rate(usual, owner_bytes(owner, op)))
			return true;
	}
	return false;
}

/* What the kernel writes for a program is no neighbour of that program's. */
static bool is_its_own_doing(struct crowding crowding)
{
	const struct owner *victim = crowding.victim, *own;
	const struct owner *writer = main_sender(crowding.during, crowding.op);

	if (!victim || !victim->amounts[AMOUNT_REQUESTS] || !writer ||
	    crowding.op == BLKLAT_OP_READ)
		return false;
	own = owners_find(&crowding.during->owners, victim);
	if (writer->task == TASK_JOURNAL)
		return !crowding.culprit && own && own->amounts[AMOUNT_WRITTEN];
	return writer == own && owner_is_buffered(own);
}

/* The findings are about the program while it waits, and not about its victims. */
static bool only_others_suffered(const struct exam *exam,
				 struct crowding crowding)
{
	return program_waits(exam) && crowding.culprit && crowding.victim &&
	       crowding.culprit->program && !crowding.victim->program;
}

static struct label pace(unsigned int op, struct work work)
{
	return op_moves_data(op) ?
		       throughput(work_rate(work)) :
		       label("%s a second", rate_short(work_iops(work)).text);
}

static struct label suffering(const struct shift *shift, struct work work)
{
	return shift->gauge == BY_TIME ? mean_time(work) :
					 pace(shift->class.op, work);
}

static bool was_crowded(const struct exam *exam, const struct shift *shift,
			struct evidence *evidence)
{
	struct class other = neighbour(exam, shift);
	bool alike = other.op == ALL_OPS;
	SCOPED(moment, during) = {};
	SCOPED(moment, usual) = {};
	struct crowding crowding = { .during = &during };
	struct work work;
	bool alone;
	WORDS(who);

	if (alike && !(shift->worst->owners.count && may_have_company(shift)))
		return false;
	other = alike ? shift->class : other;
	sum_up(exam, shift, alike, &during, &usual);
	crowding.op = other.op;
	crowding.culprit = find_culprit(&during, &usual, other.op, &alone);
	crowding.victim = main_sender(&usual, shift->class.op);
	if (is_its_own_doing(crowding) ||
	    only_others_suffered(exam, crowding) ||
	    (alike &&
	     !(crowding.culprit && lost_its_share(other.op, &during, &usual))))
		return false;

	if (crowding.culprit)
		culprit_name(&who, crowding.culprit);
	words_add(&who, "%s", alone ? "" : " and others");
	work = amid(shift, other);
	cite_change(exam, shift, suffering(shift, shift->usual),
		    label("%s on average",
			  suffering(shift, shift->during).text),
		    evidence);
	if (alike)
		cite(evidence, ", while %s raised the queue from %s to %.0f.",
		     words_text(&who),
		     counted((uint64_t)lround(fmax(work_depth(shift->usual), 1)),
			     "request")
			     .text,
		     work_depth(work));
	else
		cite(evidence, ", while %s%s%s took the disk at %s.",
		     class_name(other.op, work).text, who.length ? " by " : "",
		     words_text(&who), pace(other.op, work).text);
	suggest_restraint(exam, crowding, evidence);
	evidence->variant = culprit_variant(crowding.culprit, other.op);
	return true;
}

enum answer judge_crowding(const struct exam *exam,
			   const struct episode *episode,
			   struct evidence *evidence)
{
	const struct shift *shift;
	struct class other;

	if (episode->kind == EPISODE_RUN)
		return judge_sharing(exam, evidence);
	for_each(shift, episode->shifts, episode->shift_count)
		if (is_victim(exam, shift) &&
		    was_crowded(exam, shift, evidence))
			return SURE;
	shift = episode->shifts;
	other = neighbour(exam, shift);
	if (other.op == ALL_OPS || op_is_bulk(shift->class.op))
		return NO;
	advise(evidence,
	       "It came with %s, but too briefly to be sure of them: repeat it without those.",
	       class_name(other.op, amid(shift, other)).text);
	return POSSIBLE;
}
