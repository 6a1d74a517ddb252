// SPDX-License-Identifier: GPL-2.0-only
/* Slow spells that no other work made: a rate that fell for good, or no cause. */
#include <math.h>

#include "check/rules.h"

#define WARMER_MC 5000

static const char link_first[] =
	"The link changed speed then, so mend that first: \"blklat link\" says how.";

static void advise_on_step(struct exam *exam, const struct spell *spell,
			   const struct moment *start)
{
	uint64_t throttled_s = disk_throttled_s(exam->disk);
	const struct moment *at, *hottest = start;

	if (start->link != spell->last->link) {
		advise(exam, "%s", link_first);
		return;
	}
	if (throttled_s && throttled_s != UNKNOWN) {
		advise(exam,
		       "Its own log shows throttling for heat in this run: cool it, and repeat.");
		return;
	}
	for (at = start; at <= spell->last; at++)
		if (at->has_temperature && at->peak_mc > hottest->peak_mc)
			hottest = at;
	if (start->has_temperature &&
	    (int64_t)hottest->peak_mc - start->peak_mc >= WARMER_MC)
		advise(exam,
		       "It warmed from %.0f C to %.0f C, so it may be heat: cool it, and repeat. ",
		       start->peak_mc / 1000.0, hottest->peak_mc / 1000.0);
	advise(exam,
	       spell->class.op == BLKLAT_OP_WRITE ?
		       "A write cache that is used up does this. Let the drive rest, and repeat: if it falls after the same amount, the lower rate is its lasting one." :
		       "Repeat it from another offset: a fall at the same place points to the data there, and one after the same time to the drive or a limit beyond it.");
}

/* A cause has been named for some of @spell. */
static bool is_explained(const struct exam *exam, const struct spell *spell)
{
	const struct finding *found;

	for_each_finding(found, exam->checkup)
		if (finding_names_cause(found) &&
		    found->from_ns < spell->last->time_ns &&
		    found->to_ns > moment_began_ns(spell->first))
			return true;
	return is_claimed(exam, spell_middle_ns(spell));
}

/* The step falls somewhere within the two moments around the spell's start. */
static uint64_t bytes_before(const struct spell *spell,
			     const struct moment *start)
{
	const struct moment *edge = spell->first - (spell->first - 1 > start);
	struct class op = { spell->class.op, SERIES_DEVICE };
	struct work work = work_in(edge, spell->first, op);
	double low = spell->during.rate, high = spell->usual.rate;
	double fast =
		(work.rate - low) / (high - low) * high * work.ns / NS_PER_S;

	return (uint64_t)(work_in(start, edge - 1, op).bytes +
			  fmin(fmax(fast, 0), work.bytes));
}

/* The last of the @spells in @demand took the whole disk's rate down for good. */
static bool is_step(const struct spells *spells, const struct spell *demand)
{
	const struct spell *spell = &spells->found[spells->count - 1], *earlier;
	struct work low = spell->during, high = spell->usual;
	double before =
		work_in(demand->first, spell->first - 1, all_classes).rate;
	uint64_t length_ns = spell_length_ns(spell), dips_ns = 0;
	bool level = spell->samples > 2 &&
		     spell->worst_ns < work_level(low, BY_TIME) * 8 / 7;

	for_each(earlier, spells->found, spells->count - 1)
		dips_ns += spell_length_ns(earlier);
	/* A short one must be flat or deep, or it may be the host's noise. */
	return before && before < 3 * high.rate && spell_intervals(spell) > 1 &&
	       length_ns >= max_u64(LASTING_NS, 4 * dips_ns) &&
	       low.rate * (level || length_ns > 10 * NS_PER_S ? MUCH : 2.5) <=
		       high.rate &&
	       work_amid(spell, all_classes).rate * MUCH <=
		       fmax(before, high.rate) &&
	       work_in(spell->last + 1, demand->last, spell->class).rate <
		       1.2 * low.rate &&
	       low.depth >= fmax(high.depth, 1) / 2 && kept_its_size(spell);
}

/* @demand is a class's moments from one pause to the next. */
static bool find_step(struct exam *exam, struct spell demand)
{
	SCOPED(spells, spells) = {};
	const struct spell *spell;

	spells_find(&spells, demand);
	if (!spells.count || !is_step(&spells, &demand))
		return false;
	spell = &spells.found[spells.count - 1];
	if (is_explained(exam, spell))
		return false;
	raise_change(exam, "step-down", spell, throughput(spell->usual.rate),
		     throughput(spell->during.rate));
	cite(exam,
	     ": they fell after %s and stayed down, at %s each against %s.",
	     binary_size(bytes_before(spell, demand.first)).text,
	     mean_time(spell->during).text, mean_time(spell->usual).text);
	advise_on_step(exam, spell, demand.first);
	explain_spell(exam, spell, all_classes, INFINITY);
	return true;
}

static bool find_steps(struct exam *exam, struct class class)
{
	struct spell demand = { exam->track->moments, exam->track->moments,
				.class = class };
	const struct moment *at;

	for_each_moment(at, exam->track) {
		if (!moment_tally(at, class.op, class.size).count)
			continue;
		if (paused_between(demand.last, at, class.op)) {
			if (find_step(exam, demand))
				return true;
			demand.first = at;
		}
		demand.last = at;
	}
	return find_step(exam, demand);
}

/* More was in flight, and the disk did about as much as ever. */
static bool only_deepened(const struct spell *spell)
{
	struct work all = work_amid(spell, all_classes);

	return spell->during.depth > MUCH * fmax(spell->usual.depth, 1) &&
	       fmax(all.iops / spell->usual.iops,
		    all.rate / spell->usual.rate) *
			       MUCH >
		       1;
}

/* It is no single stall, slow start or filling queue, nor of larger requests. */
static bool is_worth_telling(const struct exam *exam, const struct spell *spell)
{
	return spell->samples > 2 && spell_length_ns(spell) >= LASTING_NS &&
	       kept_its_size(spell) &&
	       !(only_deepened(spell) && spell->usual.depth > MUCH) &&
	       work_in(exam->track->moments, spell->first - 1, spell->class)
		       .count;
}

static void raise_unexplained(struct exam *exam, const struct spell *spell)
{
	uint64_t level_ns = work_level(spell->during, BY_TIME);
	const char *name = exam->disk->name;

	raise_change(exam, "unexplained", spell, mean_time(spell->usual),
		     mean_time(spell->during));
	if (only_deepened(spell)) {
		cite(exam,
		     ", with %.0f in flight against %.1f. The disk itself did about as much as ever.",
		     spell->during.depth, spell->usual.depth);
		advise(exam,
		       "A program asked for more, or another joined it: \"sudo blklat top %s\" shows who, when it happens again.",
		       name);
		return;
	}
	cite(exam,
	     ". It matches no other work on the disk, no timeout or reset, and no lasting fall in rate.");
	if (spell->first[-1].link != spell->last->link)
		advise(exam, "%s", link_first);
	else if (level_ns > exam->disk->slow_ns)
		advise(exam,
		       "As root, \"blklat events %s\" has the sectors of such requests, and whether the whole disk stalled.",
		       name);
	else
		advise(exam,
		       "After \"sudo blklat set %s --slow %s\", the event log has the sectors of such requests, and whether the whole disk stalled.",
		       name, duration_short(level_ns * 2 / 3).text);
}

const char *rule_spells(struct exam *exam)
{
	SCOPED(spells, spells) = worst_spells(exam->track, BY_TIME);
	const struct spell *spell;
	struct class class;

	if (!spells.judged)
		return too_short_a_run;
	for_each_class(class)
		if (op_moves_data(class.op) && find_steps(exam, class))
			break;
	for_each(spell, spells.found, spells.count) {
		if (is_worth_telling(exam, spell) &&
		    !is_explained(exam, spell)) {
			raise_unexplained(exam, spell);
			break;
		}
	}
	for_each(spell, spells.found, spells.count)
		if (is_explained(exam, spell))
			return "a finding above accounts for those seen";
	return NULL;
}
