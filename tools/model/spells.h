/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What changed, and when: the spells in which a class of requests did much worse
 * than the run shows that it can. Only one operation and size is compared, so a
 * turn from small reads to large writes is no spell.
 */
#ifndef BLKLAT_MODEL_SPELLS_H
#define BLKLAT_MODEL_SPELLS_H

#include "model/track.h"

/* A change by less than this factor is none; one this long is no blip. */
#define MUCH 1.5
#define LASTING_NS (2900 * NS_PER_MS)

/* @size is a series, so SERIES_DEVICE takes in all sizes. */
struct class
{
	unsigned int op;
	unsigned int size;
};

extern const struct class all_classes;

/* What a class did in @ns. Its requests' total times add up to @waited_ns. */
struct work {
	double ns, count, bytes, waited_ns;
	double iops, rate, depth; /* a second, and in flight on average */
};

/* A spell is of a long total time, or of a long time between completions. */
enum gauge {
	BY_TIME,
	BY_PACE
};

/**
 * struct spell - moments from @first to @last; the times are those of @gauge
 * @usual_ns: in the median moment of those below @limit_ns
 * @usual: the work in those, and @during that in the spell; both without edges
 * @samples: how many of the moments had a completion
 */
struct spell {
	const struct moment *first, *last;
	struct class class;
	enum gauge gauge;
	uint64_t usual_ns, limit_ns, worst_ns;
	struct work usual, during;
	size_t samples;
};

/* @judged: some class had enough requests, for long enough, to show a spell. */
struct spells {
	struct spell *found;
	size_t count;
	uint64_t intervals;
	bool judged;
};

#define for_each_class(class)                                               \
	for_each_op((class).op)                                             \
		for ((class).size = 0; (class).size < op_sizes((class).op); \
		     (class).size++)

/* Both ends are included. */
struct work work_in(const struct moment *first, const struct moment *last,
		    struct class class);
/* In @spell, without its edges if it has more than those. */
struct work work_amid(const struct spell *spell, struct class class);
uint64_t work_level(struct work work, enum gauge gauge);
/* No @op was waiting, for a while, between these moments. */
bool paused_between(const struct moment *earlier, const struct moment *later,
		    unsigned int op);

/* Larger requests take longer, and say nothing of the disk. */
bool kept_its_size(const struct spell *spell);
/* In @moment, the class of @spell was at work and did well. */
bool is_calm(const struct spell *spell, const struct moment *moment);

/* Add those of @like's class and gauge within its moments, oldest first. */
void spells_find(struct spells *spells, struct spell like);
/* Those of all classes, by each gauge up to @last_gauge. */
struct spells spells_of(const struct track *track, enum gauge last_gauge);
/* By time, oldest first. Those that touch are one, told by the worst class. */
struct spells slowdowns_of(const struct track *track);
#define SLOWDOWNS(name, track) SCOPED(spells, name) = slowdowns_of(track)
void spells_free(struct spells *spells);

static inline bool same_class(struct class one, struct class other)
{
	return one.op == other.op && one.size == other.size;
}

static inline double spell_factor(const struct spell *spell)
{
	return (double)spell->worst_ns / (double)spell->usual_ns;
}

static inline uint64_t spell_length_ns(const struct spell *spell)
{
	return spell->last->to_ns - spell->first->from_ns;
}

/* Since 1970. */
static inline uint64_t spell_middle_ns(const struct spell *spell)
{
	return spell->last->time_ns - spell_length_ns(spell) / 2;
}

static inline uint64_t spell_intervals(const struct spell *spell)
{
	return spell->last->first + spell->last->intervals -
	       spell->first->first;
}

#endif
