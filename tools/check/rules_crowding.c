// SPDX-License-Identifier: GPL-2.0-only
/* One class of requests, or one owner, was slow just while another took the disk. */
#include <math.h>

#include "check/rules.h"

/* A neighbour has at least this many requests in flight, on average. */
#define NEIGHBOUR_DEPTH 0.25
#define MIN_CROWDED_NS (900 * NS_PER_MS)

/* @other did @iops through the spell, and seldom while the victim did well. */
static bool coincides(const struct exam *exam, const struct spell *spell,
		      struct class other, double iops)
{
	uint64_t covered = 0, guilty = 0, harmless = 0, until_ns = 0, ns;
	const struct moment *at;
	double surplus = 0;

	for_each_moment(at, exam->track) {
		struct work work = work_in(at, at, other);

		/* Long requests end in only some of the moments that they fill. */
		if (work.iops >= iops / 2)
			until_ns = at->to_ns + (uint64_t)(NS_PER_S / iops);
		ns = at->to_ns <= until_ns ? at->watched_ns : 0;
		if (at >= spell->first && at <= spell->last) {
			covered += ns;
		} else if (is_calm(spell, at)) {
			harmless += ns;
			surplus += (work.iops - iops / 2) * work.ns;
		} else if (work_in(at, at, spell->class).count) {
			guilty += ns;
		}
	}
	ns = spell_length_ns(spell);
	return covered + ns / spell_intervals(spell) / 2 >= ns * 3 / 5 &&
	       harmless <= (covered + guilty) / 2 && surplus < 0;
}

/* It went on asking as before, and did not just hand over to the next job. */
static bool is_victim(const struct exam *exam, const struct spell *spell)
{
	const struct moment *first = exam->track->moments;
	uint64_t tags = queue_get(&exam->disk->queue, QUEUE_NR_REQUESTS);
	double depth = work_amid(spell, all_classes).depth;
	double kept = spell->during.iops / spell->usual.iops;
	bool deeper = depth >= MUCH * spell->usual.depth;

	if (spell_length_ns(spell) < MIN_CROWDED_NS || !kept_its_size(spell))
		return false;
	if (spell->gauge == BY_TIME)
		return spell_intervals(spell) > 2 ||
		       (spell->first > first &&
			is_calm(spell, spell->first - 1) &&
			spell->last + 1 < first + exam->track->moment_count &&
			is_calm(spell, spell->last + 1));
	/* A wait for a tag shows in the pace alone, but so does asking for less. */
	if (spell->samples < (spell_length_ns(spell) < 10 * NS_PER_S ? 4 : 2) ||
	    spell->first == first || kept * MUCH > 1)
		return false;
	if (tags == UNKNOWN)
		return depth >= 1 && deeper && kept < 0.25;
	return depth >= 0.6 * (double)tags && (deeper || kept < 0.25);
}

/* A busy job that deepens its queue beside its like has turned to a mixed load. */
static bool grew_with(const struct spell *spell, struct work own,
		      struct work other)
{
	return spell->usual.depth > 0.8 && own.depth > 3 * spell->usual.depth &&
	       other.depth < 3 * own.depth &&
	       spell->during.iops * 8 > spell->usual.iops &&
	       other.iops < 3 * own.iops;
}

/* The class that took the disk from @spell's; of ALL_OPS if none did. */
static struct class neighbour(const struct exam *exam,
			      const struct spell *spell)
{
	struct work work, own = work_amid(spell, spell->class);
	struct class other, found = all_classes;
	double most = NEIGHBOUR_DEPTH;

	for_each_class(other) {
		work = work_amid(spell, other);
		if (work.depth <= most ||
		    spell->during.iops > MUCH * spell->usual.iops ||
		    same_class(other, spell->class) ||
		    (work.depth < own.depth / 4 && work.rate < own.rate) ||
		    grew_with(spell, own, work) ||
		    !coincides(exam, spell, other, work.iops))
			continue;
		most = work.depth;
		found = other;
	}
	return found;
}

/*
 * Sum up the moments of @spell, and those in which its class did well. An owner
 * is charged as it queues a request, which may be the moment before. Shares among
 * requests that are @alike are true only within the edges.
 */
static void
sum_up(const struct exam *exam, const struct spell *spell, bool alike,
       struct moment *during, struct moment *usual)
{
	bool edges = alike && spell->last - spell->first > 1;
	const struct moment *at;

	for_each_moment(at, exam->track)
		if (at + !alike >= spell->first + edges &&
		    at <= spell->last - edges)
			moment_add(during, at);
		else if ((at < spell->first || at > spell->last) &&
			 is_calm(spell, at))
			moment_add(usual, at);
}

/*
 * Among requests that are alike, only owners tell a neighbour from a deeper
 * queue: one that did most of the work goes on, and now has the lesser part.
 */
static bool lost_its_share(const struct spell *spell,
			   const struct moment *during,
			   const struct moment *usual)
{
	enum amount amount = (enum amount)spell->class.op;
	const struct owner *owner;

	if (!op_moves_data(spell->class.op) || spell->samples < 3 ||
	    spell->gauge != BY_TIME ||
	    spell->during.depth < MUCH * spell->usual.depth ||
	    spell->during.iops * MUCH < spell->usual.iops)
		return false;
	for_each_owner(owner, &usual->owners) {
		uint64_t now = owners_amount(&during->owners, owner, amount);

		if (owner->kind <= OWNER_CGROUP && now &&
		    owner->amounts[amount] >
			    moment_bytes(usual, spell->class.op) / 2 &&
		    now < moment_bytes(during, spell->class.op) * 2 / 3 &&
		    moment_rate(during, now) <
			    MUCH * moment_rate(usual, owner->amounts[amount]))
			return true;
	}
	return false;
}

static struct label pace(unsigned int op, struct work work)
{
	return op_moves_data(op) ?
		       throughput(work.rate) :
		       label("%s a second", rate_short(work.iops).text);
}

/* The worst spell stands for the others of its class that have @other in them. */
static void tell_repeats(struct exam *exam, const struct spells *spells,
			 const struct spell *worst, struct class other)
{
	const struct spell *spell;
	uint64_t more = 0, end_ns = 0;

	for_each(spell, spells->found, spells->count) {
		if (spell == worst || spell->gauge != worst->gauge ||
		    !same_class(spell->class, worst->class) ||
		    same_class(other, worst->class) ||
		    work_amid(spell, other).depth <= NEIGHBOUR_DEPTH)
			continue;
		more++;
		end_ns = max_u64(end_ns, spell->last->to_ns);
	}
	if (more)
		cite(exam, " Such requests slowed them in %s too, until %s.",
		     counted(more, "other spell").text,
		     timeline_when(exam->timeline, end_ns).text);
}

/* @told has a flag for each operation that has been blamed. */
static void judge_spell(struct exam *exam, const struct spells *spells,
			const struct spell *spell, bool *told)
{
	struct class other = neighbour(exam, spell);
	bool alike = other.op == ALL_OPS, timed = spell->gauge == BY_TIME;
	unsigned int op = spell->class.op;
	SCOPED(moment, during) = {};
	SCOPED(moment, usual) = {};
	struct work work;
	WORDS(remedy);
	WORDS(who);

	other = alike ? spell->class : other;
	if (told[other.op] || (alike && !spell->last->owners.count))
		return;
	sum_up(exam, spell, alike, &during, &usual);
	name_owner(exam, &during, &usual, other.op, &who, &remedy);
	if (alike && !(who.length && lost_its_share(spell, &during, &usual)))
		return;
	told[other.op] = true;
	work = work_amid(spell, other);
	raise_change(exam, "crowded", spell,
		     timed ? mean_time(spell->usual) : pace(op, spell->usual),
		     timed ? mean_time(spell->during) :
			     pace(op, spell->during));
	if (alike)
		cite(exam,
		     ", while %s sent more of the same: %.0f were in flight, against %.1f.",
		     words_text(&who), work.depth, spell->usual.depth);
	else
		cite(exam, ", while %s%s%s took the disk at %s.",
		     class_name(other.op, work).text, who.length ? " by " : "",
		     words_text(&who), pace(other.op, work).text);
	tell_repeats(exam, spells, spell, other);
	advise(exam, "%s", words_text(&remedy));
	explain_spell(exam, spell, other, alike ? INFINITY : work.iops);
}

const char *rule_crowding(struct exam *exam)
{
	SCOPED(spells, spells) = worst_spells(exam->track, BY_PACE);
	const struct spell *spell;
	bool told[OPS] = {};

	for_each(spell, spells.found, spells.count)
		if (is_victim(exam, spell) &&
		    !is_claimed(exam, spell_middle_ns(spell)))
			judge_spell(exam, &spells, spell, told);
	return spells.judged ? NULL : too_short_a_run;
}
