// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "check/rules.h"

/* Each costs a pass over the run, and "top" asks at every interval. */
#define MOST_SPELLS 32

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

struct spells worst_spells(const struct track *track, enum gauge last_gauge)
{
	struct spells spells = {};

	if (!track_has_load(track))
		spells = spells_of(track, last_gauge);
	if (spells.count)
		qsort(spells.found, spells.count, sizeof(*spells.found),
		      by_harm);
	spells.count = min_u64(spells.count, MOST_SPELLS);
	return spells;
}

struct label class_name(unsigned int op, struct work work)
{
	double kib = fmax(round(work.bytes / work.count / 1024), 0.5);

	if (op_moves_data(op))
		return label("%s %ss", binary_size((uint64_t)(kib * 1024)).text,
			     op_name(op));
	if (op == BLKLAT_OP_OTHER)
		return label("other requests");
	return label(op == BLKLAT_OP_FLUSH ? "%ses" : "%ss", op_name(op));
}

struct label mean_time(struct work work)
{
	return duration(work_level(work, BY_TIME));
}

void raise_change(struct exam *exam, const char *id, const struct spell *spell,
		  struct label from, struct label to)
{
	struct label name = class_name(spell->class.op, spell->usual);

	name.text[0] = (char)toupper(name.text[0]);
	inform(exam, id, "%s went from %s to %s between %s and %s", name.text,
	       from.text, to.text,
	       timeline_when(exam->timeline, spell->first->from_ns).text,
	       timeline_when(exam->timeline, spell->last->to_ns).text);
	happened(exam, moment_began_ns(spell->first), spell->last->time_ns);
}

void explain_spell(struct exam *exam, const struct spell *spell,
		   struct class other, double iops)
{
	const struct moment *end =
		exam->track->moments + exam->track->moment_count;
	const struct moment *at, *first = NULL;
	double balance_ns = 0;

	for (at = exam->track->moments; at <= end; at++) {
		bool ours = at < end &&
			    ((at >= spell->first && at <= spell->last) ||
			     (work_in(at, at, other).iops >= iops / 2 &&
			      !is_calm(spell, at)));

		if (at < end)
			balance_ns += work_in(at, at, all_classes).waited_ns *
				      (ours ? 1 : -1);
		if (first && !ours)
			explains(exam, WAITS, moment_began_ns(first),
				 at[-1].time_ns + NS_PER_S);
		first = ours ? first ?: at : NULL;
	}
	if (balance_ns > 0)
		explains(exam, AVERAGES " drive-bound", 0, UNKNOWN);
}
