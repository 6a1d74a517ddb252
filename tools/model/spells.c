// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "model/outlier.h"
#include "model/spells.h"

#define PAUSE_NS (1500 * NS_PER_MS)
/* A level is held by this many requests, in two intervals or in a long one. */
#define HELD_REQUESTS 20
#define HELD_NS(intervals) ((intervals) > 1 ? 0.9e9 : 5e9)
/* The best level must make up this much of the run, in parts of 10,000. */
#define BEST_PART 500
/* A stray request on a quiet disk is no spell: this much of the time is lost. */
#define NOTICEABLE 0.01
/* Among more moments than this, one or two pass the limit by chance. */
#define MANY_MOMENTS 100
/* A shift by less than this factor must not hide a worse spell within it. */
#define SLIGHT 3

const struct class all_classes = { ALL_OPS, SERIES_DEVICE };

/* A moment with completions. Its work's time runs from the one before it. */
struct sample {
	const struct moment *moment;
	struct work work;
	uint64_t level;
};

static void work_add(struct work *sum, struct work more)
{
	sum->ns += more.ns;
	sum->count += more.count;
	sum->bytes += more.bytes;
	sum->waited_ns += more.waited_ns;
	sum->iops = sum->count * NS_PER_S / fmax(sum->ns, 1);
	sum->rate = sum->bytes * NS_PER_S / fmax(sum->ns, 1);
	sum->depth = sum->waited_ns / fmax(sum->ns, 1);
}

/* The queue's time is kept by operation, so each size is given its mean. */
struct work work_in(const struct moment *first, const struct moment *last,
		    struct class class)
{
	struct work sum = {};

	for (; first <= last; first++) {
		struct tally own = moment_tally(first, class.op, class.size);
		uint64_t ns = tally_mean_ns(own);

		if (own.count)
			ns += tally_mean_ns(
				moment_tally(first, class.op, SERIES_QUEUE));
		sum.count += (double)own.count;
		sum.bytes += (double)own.bytes;
		sum.waited_ns += (double)own.count * (double)ns;
		work_add(&sum,
			 (struct work){ .ns = (double)first->watched_ns });
	}
	return sum;
}

uint64_t work_level(struct work work, enum gauge gauge)
{
	double ns = gauge == BY_TIME ? work.waited_ns : work.ns;

	return (uint64_t)fmin(ns / fmax(work.count, 1), 1e18);
}

bool paused_between(const struct moment *earlier, const struct moment *later,
		    unsigned int op)
{
	uint64_t wait_ns = moment_tally(later, op, SERIES_TOTAL).max_ns;

	return later->from_ns > earlier->to_ns + wait_ns + PAUSE_NS;
}

struct work work_amid(const struct spell *spell, struct class class)
{
	bool edges = spell->last - spell->first > 1;

	return work_in(spell->first + edges, spell->last - edges, class);
}

bool kept_its_size(const struct spell *spell)
{
	return spell->during.bytes / spell->during.count <=
	       2 * spell->usual.bytes / spell->usual.count;
}

bool is_calm(const struct spell *spell, const struct moment *moment)
{
	struct work work = work_in(moment, moment, spell->class);

	return work.count && work_level(work, spell->gauge) < spell->limit_ns;
}

/* The best level that was held for long, or by a busier start; or UNKNOWN. */
static uint64_t best_level(const struct sample *samples, size_t count,
			   bool whole)
{
	uint64_t opening = UNKNOWN, most = 0, intervals = 0;
	struct work held = {}, all = {};
	const struct sample *at;
	SCOPED(hist, levels) = {};

	for_each(at, samples, count)
		work_add(&all, at->work);
	for_each(at, samples, count) {
		work_add(&held, at->work);
		most = max_u64(most, at->level);
		intervals += at->moment->intervals;
		if (held.count < HELD_REQUESTS || held.ns < HELD_NS(intervals))
			continue;
		if (!levels.count && held.iops > all.iops)
			opening = most;
		hist_add_bucket(&levels, blklat_bucket(most), 2 * intervals);
		held = (struct work){};
		most = intervals = 0;
	}
	hist_settle(&levels);
	/* A cache may be spent at once. Within a spell, that is just its edge. */
	for (at = samples; whole && at < samples + min_u64(count, 2); at++)
		if (at->work.count >= HELD_REQUESTS &&
		    at->work.iops > SLIGHT * samples[count / 2].work.iops)
			opening = min_u64(opening, at->level);
	return min_u64(hist_percentile_ns(&levels, BEST_PART), opening);
}

/* Grow from the @best level by the scatter found there, until a gap stops it. */
static void find_usual(struct spell *like, const struct sample *samples,
		       size_t count, uint64_t best)
{
	struct norm norm = { best, best * 3 / 2 + 1 };
	struct work inner = {}, busiest = {};
	const struct sample *at;

	for (like->limit_ns = 0; norm.limit_ns > like->limit_ns;) {
		SCOPED(hist, levels) = {};

		like->limit_ns = norm.limit_ns;
		for_each(at, samples, count)
			if (at->level < like->limit_ns)
				hist_add_bucket(
					&levels, blklat_bucket(at->level),
					at->moment->watched_ns / NS_PER_US);
		norm = norm_of(&levels);
		like->usual_ns = norm.usual_ns;
	}
	for_each(at, samples, count) {
		if (at->level >= like->limit_ns)
			continue;
		if (at->work.iops > busiest.iops)
			busiest = at->work;
		if (at > samples && at + 1 < samples + count &&
		    max_u64(at[-1].level, at[1].level) < like->limit_ns &&
		    !paused_between(at[-1].moment, at->moment, like->class.op))
			work_add(&inner, at->work);
	}
	like->usual = inner.count ? inner : busiest;
}

static bool is_slow(const struct spell *like, const struct sample *at)
{
	double count = at->work.count, others_ns, least_ns;
	struct tally queue;

	if (at->level < like->limit_ns ||
	    (double)(at->level - like->usual_ns) * count <
		    NOTICEABLE * (double)at->moment->watched_ns)
		return false;
	/* The wait in the queue may be other sizes' alone, unless the pace fell. */
	queue = moment_tally(at->moment, like->class.op, SERIES_QUEUE);
	others_ns = fmax((double)queue.count - count, 0) * (double)queue.max_ns;
	least_ns = fmax((double)queue.min_ns,
			((double)queue.sum_ns - others_ns) / count);
	return like->gauge == BY_PACE ||
	       at->work.iops * MUCH < like->usual.iops ||
	       least_ns + (double)at->level >=
		       (double)(like->limit_ns + tally_mean_ns(queue));
}

/* A spell outlasts idle time of about its length, and a lull of a quarter. */
static const struct sample *spell_end(const struct spell *like,
				      const struct sample *first,
				      const struct sample *end)
{
	const struct sample *last = first, *next;

	for (next = first + 1; next < end; next++) {
		uint64_t length_ns =
			last->moment->to_ns - first->moment->from_ns;
		uint64_t gap_ns = next->moment->from_ns - last->moment->to_ns;

		if (next > last + 1 ?
			    gap_ns > length_ns / 4 :
			    gap_ns > length_ns * 3 / 2 &&
				    paused_between(last->moment, next->moment,
						   like->class.op))
			break;
		last = is_slow(like, next) ? next : last;
	}
	return last;
}

static struct spell spell_over(struct spell spell, const struct sample *first,
			       const struct sample *last)
{
	const struct moment *start = first->moment;
	const struct sample *at, *worst = first;

	for (at = first; at <= last; at++) {
		worst = at->level > worst->level ? at : worst;
		if (at > first && at < last)
			work_add(&spell.during, at->work);
	}
	spell.during = spell.during.count ? spell.during : worst->work;
	spell.worst_ns = worst->level;
	spell.samples = last - first + 1;
	/* A request that is starved shows only at its end. */
	while (start > spell.first &&
	       first->moment->to_ns - start[-1].to_ns < first->level &&
	       !work_in(start - 1, start - 1, spell.class).count)
		start--;
	spell.first = start;
	spell.last = last->moment;
	return spell;
}

/* Given an @outer spell, add only those within it that are far worse. */
static void search(struct spells *spells, struct spell like,
		   const struct sample *samples, size_t count,
		   const struct spell *outer)
{
	uint64_t best = best_level(samples, count, !outer);
	const struct sample *first, *last;

	if (best >= (outer ? SLIGHT * outer->usual_ns : UNKNOWN))
		return;
	spells->judged |= count > 2;
	find_usual(&like, samples, count, best);
	for_each(first, samples, count) {
		double limit = (double)like.limit_ns / (double)like.usual_ns;
		size_t before = spells->count;
		struct spell spell;

		if (!is_slow(&like, first))
			continue;
		last = spell_end(&like, first, samples + count);
		spell = spell_over(like, first, last);
		if (!outer && like.gauge == BY_TIME)
			search(spells, like, first, spell.samples, &spell);
		if (outer ? spell_length_ns(&spell) >= LASTING_NS &&
				    spell_factor(&spell) >= SLIGHT :
			    spells->count == before &&
				    (count < MANY_MOMENTS ||
				     spell_intervals(&spell) > 2 ||
				     spell_factor(&spell) >= pow(limit, 1.5)))
			*APPEND(spells->found, spells->count) = spell;
		first = last;
	}
}

void spells_find(struct spells *spells, struct spell like)
{
	struct sample *samples = NULL;
	const struct moment *at;
	uint64_t seen_ns = 0;
	size_t count = 0;

	for (at = like.first; at <= like.last; at++) {
		struct work work = work_in(at, at, like.class);

		if (!work.count || work.ns < NS_PER_MS)
			continue;
		work_add(&work,
			 (struct work){
				 .ns = (double)(at->from_ns -
						(seen_ns ?: at->from_ns)) });
		seen_ns = at->to_ns;
		*APPEND(samples, count) =
			(struct sample){ at, work,
					 work_level(work, like.gauge) };
	}
	search(spells, like, samples, count, NULL);
	free(samples);
}

struct spells spells_of(const struct track *track, enum gauge last_gauge)
{
	struct spell like = { .first = track->moments };
	struct spells spells = {};

	for (; track->moment_count && like.gauge <= last_gauge; like.gauge++) {
		like.last = like.first + track->moment_count - 1;
		for_each_class(like.class)
			spells_find(&spells, like);
	}
	return spells;
}

static int by_start(const void *one, const void *other)
{
	return (int)(((const struct spell *)one)->first -
		     ((const struct spell *)other)->first);
}

struct spells slowdowns_of(const struct track *track)
{
	SCOPED(spells, all) = spells_of(track, BY_TIME);
	struct spell *spell, *joint = NULL;
	struct spells joined = {};

	if (all.count)
		qsort(all.found, all.count, sizeof(*spell), by_start);
	for_each(spell, all.found, all.count) {
		if (!joint || spell->first > joint->last + 1) {
			joint = APPEND(joined.found, joined.count);
			*joint = *spell;
		}
		spell->first = joint->first;
		joint->last = spell->last =
			spell->last > joint->last ? spell->last : joint->last;
		if (spell_factor(spell) > spell_factor(joint))
			*joint = *spell;
	}
	for_each(spell, joined.found, joined.count)
		joined.intervals += spell_intervals(spell);
	return joined;
}

void spells_free(struct spells *spells)
{
	free(spells->found);
}
