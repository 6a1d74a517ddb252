// SPDX-License-Identifier: GPL-2.0-only
/* Why a spell was slow: other work, a rate that fell for good, or neither. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "check/rules.h"
#include "model/spells.h"

/* A neighbour has at least this many requests in flight, on average. */
#define NEIGHBOUR_DEPTH 0.25
#define MIN_CROWDED_NS (900 * NS_PER_MS)
#define WARMER_MC 5000

static const struct class all_classes = { ALL_OPS, SERIES_DEVICE };

/* As "4 KiB writes". */
static struct label class_name(unsigned int op, struct work work)
{
	double kib = fmax(round(work.bytes / work.count / 1024), 0.5);

	if (op_moves_data(op))
		return label("%s %ss", binary_size((uint64_t)(kib * 1024)).text,
			     op_name(op));
	return label("%s%s", op_name(op),
		     op == BLKLAT_OP_FLUSH ? "es" :
		     op == BLKLAT_OP_OTHER ? " requests" :
					     "s");
}

static uint64_t began_ns(const struct moment *moment)
{
	return moment->time_ns - (moment->to_ns - moment->from_ns);
}

/* The work of @class, without the spell's edges if it has more than those. */
static struct work work_amid(const struct spell *spell, struct class class)
{
	bool edges = spell->last - spell->first > 1;

	return work_in(spell->first + edges, spell->last - edges, class);
}

/* Larger requests take longer, and say nothing of the disk. */
static bool kept_its_size(const struct spell *spell)
{
	return spell->during.bytes / spell->during.count <=
	       2 * spell->usual.bytes / spell->usual.count;
}

static bool is_calm(const struct spell *spell, const struct moment *moment)
{
	struct work work = work_in(moment, moment, spell->class);

	return work.count && work_level(work, spell->gauge) < spell->limit_ns;
}

/* A cause has been named for some of @spell. */
static bool is_explained(const struct exam *exam, const struct spell *spell)
{
	const struct finding *found;

	for_each_finding(found, exam->checkup)
		if (finding_names_cause(found) &&
		    (!found->to_ns || (found->from_ns < spell->last->time_ns &&
				       found->to_ns > began_ns(spell->first))))
			return true;
	return false;
}

/* Begin a finding with what changed and when. Returns its text, to go on with. */
static struct words *raise_change(struct exam *exam, const char *id,
				  const struct spell *spell, struct label from,
				  struct label to)
{
	struct label name = class_name(spell->class.op, spell->usual);

	name.text[0] = (char)toupper(name.text[0]);
	raise_finding(exam, id, SEVERITY_INFO,
		      "%s went from %s to %s between %s and %s", name.text,
		      from.text, to.text,
		      timeline_when(exam->timeline, spell->first->from_ns).text,
		      timeline_when(exam->timeline, spell->last->to_ns).text);
	happened(exam, began_ns(spell->first), spell->last->time_ns);
	return &exam->checkup->findings[exam->checkup->finding_count - 1].text;
}

static struct label mean_time(struct work work)
{
	return duration(work_level(work, BY_TIME));
}

static struct label pace(unsigned int op, struct work work)
{
	return op_moves_data(op) ?
		       throughput(work.rate) :
		       label("%s a second", rate_short(work.iops).text);
}

static bool is_at_work(const struct moment *moment, struct class class,
		       double iops)
{
	return work_in(moment, moment, class).iops >= iops / 2;
}

/* Claim the spell, and where @other did @iops too: its waits are of its making. */
static void explain_spell(struct exam *exam, const struct spell *spell,
			  struct class other, double iops)
{
	static const char *const averages[] = { "queued", "slow-writes",
						"slow-flushes", "drive-bound" };
	const struct moment *at;
	double balance_ns = 0;

	for_each_moment(at, exam->track) {
		bool ours =
			(at >= spell->first && at <= spell->last) ||
			(is_at_work(at, other, iops) && !is_calm(spell, at));

		balance_ns += work_in(at, at, all_classes).waited_ns *
			      (ours ? 1 : -1);
		if (ours)
			explains_waits(exam, began_ns(at), at->time_ns);
	}
	explains_waits(exam, began_ns(spell->first), spell->last->time_ns);
	for (size_t i = 0; balance_ns > 0 && i < ARRAY_SIZE(averages); i++)
		explains(exam, averages[i], 0, UNKNOWN);
}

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
	if (spell->samples < 4 || spell->first == first || kept * MUCH > 1)
		return false;
	if (tags == UNKNOWN)
		return depth >= 1 && deeper && kept < 0.25;
	return depth >= 0.6 * (double)tags && (deeper || kept < 0.25);
}

/* The class that took the disk from @spell's; of OPS if none did. */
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
		    (other.op == spell->class.op &&
		     other.size == spell->class.size) ||
		    (work.depth < own.depth / 4 && work.rate < own.rate) ||
		    !coincides(exam, spell, other, work.iops))
			continue;
		most = work.depth;
		found = other;
	}
	return found;
}

static void
raise_crowded(struct exam *exam, const struct spell *spell, struct class other)
{
	struct work work = work_amid(spell, other);
	bool timed = spell->gauge == BY_TIME;
	unsigned int op = spell->class.op;
	struct words *text;

	text = raise_change(
		exam, "crowded", spell,
		timed ? mean_time(spell->usual) : pace(op, spell->usual),
		timed ? mean_time(spell->during) : pace(op, spell->during));
	words_add(text, ", while %s took the disk at %s.",
		  class_name(other.op, work).text, pace(other.op, work).text);
	advise(exam, "Limit that work, or run it at a quiet time.");
	explain_spell(exam, spell, other, work.iops);
}

static void advise_on_step(struct exam *exam, const struct spell *spell,
			   const struct moment *start)
{
	const struct moment *at, *hottest = start;

	if (start->link != spell->last->link) {
		advise(exam,
		       "The link changed speed then, so mend that first: \"blklat link\" says how.");
		return;
	}
	for (at = start; at <= spell->last; at++)
		hottest = at->has_temperature &&
					  at->peak_mc > hottest->peak_mc ?
				  at :
				  hottest;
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
	words_add(
		raise_change(exam, "step-down", spell,
			     throughput(spell->usual.rate),
			     throughput(spell->during.rate)),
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

static void raise_unexplained(struct exam *exam, const struct spell *spell)
{
	struct work usual = spell->usual, during = spell->during;

	words_add(
		raise_change(exam, "unexplained", spell, mean_time(usual),
			     mean_time(during)),
		". It matches no other work on the disk, no timeout or reset, and no lasting fall in rate.");
	if (during.depth > MUCH * fmax(usual.depth, 1) &&
	    during.iops * MUCH > usual.iops)
		advise(exam,
		       "%.0f were in flight, against %.1f: a program may have asked for more, or another joined it. \"sudo blklat top %s\" shows who, when it happens again.",
		       during.depth, usual.depth, exam->disk->name);
	else
		advise(exam,
		       "After \"sudo blklat set %s --slow %s\", the event log has the sectors of such requests, and whether the whole disk stalled.",
		       exam->disk->name,
		       duration_short(work_level(during, BY_TIME) * 2 / 3).text);
}

/* A deep queue loses more time than one program can wait, so it counts as one. */
static double harm(const struct spell *spell)
{
	double share = spell->gauge == BY_TIME ? fmin(spell->during.depth, 1) :
						 1e-9;

	return share * (double)spell_length_ns(spell) *
	       log(spell_factor(spell));
}

static int by_harm(const void *one, const void *other)
{
	return (harm(one) < harm(other)) - (harm(one) > harm(other));
}

const char *rule_spells(struct exam *exam)
{
	SCOPED(spells, spells) = spells_of(exam->track, BY_PACE);
	const struct spell *spell, *stray = NULL;
	bool told[OPS] = {};
	struct class class;

	if (track_has_load(exam->track) || !spells.judged)
		return "they need a longer run";
	if (spells.count)
		qsort(spells.found, spells.count, sizeof(*spell), by_harm);
	/* The worst spell that each operation brought about stands for the rest. */
	for_each(spell, spells.found, spells.count) {
		if (is_explained(exam, spell) || !is_victim(exam, spell))
			continue;
		class = neighbour(exam, spell);
		if (class.op != ALL_OPS && !told[class.op]) {
			told[class.op] = true;
			raise_crowded(exam, spell, class);
		} else if (class.op == ALL_OPS && !stray &&
			   spell->gauge == BY_TIME &&
			   spell_length_ns(spell) >= LASTING_NS &&
			   work_in(exam->track->moments, spell->first - 1,
				   spell->class)
				   .count) {
			stray = spell;
		}
	}
	for_each_class(class)
		if (op_moves_data(class.op) && find_steps(exam, class))
			break;
	if (stray && !is_explained(exam, stray))
		raise_unexplained(exam, stray);
	return NULL;
}
