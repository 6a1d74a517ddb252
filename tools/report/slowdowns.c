// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "report/outlier.h"
#include "report/slowdowns.h"

/* A stray request on a quiet disk is no slow interval: 1% of it must be lost. */
#define NOTICEABLE_PART 100

double slowdown_factor(const struct slowdown *slowdown)
{
	return (double)slowdown->mean_ns / (double)slowdown->usual_ns;
}

static struct norm class_norm(const struct track *track, enum blklat_op op,
			      unsigned int size)
{
	const struct moment *moment;
	struct hist means = {};
	struct tally tally;
	struct norm norm;

	for_each_moment(moment, track) {
		tally = moment_tally(moment, op, size);
		hist_add_bucket(&means, blklat_bucket(tally_mean_ns(tally)),
				min_u64(moment->intervals, tally.count));
	}
	norm = norm_of(&means);
	hist_free(&means);
	return norm;
}

/* Make @worst that of this class in its moment, if it is slow and is worse. */
static void judge_class(struct slowdown *worst, enum blklat_op op,
			unsigned int size, const struct norm *norm)
{
	const struct moment *moment = worst->last;
	struct tally tally = moment_tally(moment, op, size);
	struct slowdown slow = { moment,
				 moment,
				 op,
				 size,
				 bucket_middle_ns(
					 blklat_bucket(tally_mean_ns(tally))),
				 norm->usual_ns };

	if (tally.count && slow.mean_ns >= norm->limit_ns &&
	    (double)(slow.mean_ns - slow.usual_ns) * (double)tally.count >=
		    (double)(moment->to_ns - moment->from_ns) /
			    NOTICEABLE_PART &&
	    (!worst->first || slowdown_factor(&slow) > slowdown_factor(worst)))
		*worst = slow;
}

static void add_slowdown(struct slowdowns *slowdowns, struct slowdown slow)
{
	struct slowdown *latest =
		slowdowns->count ? &slowdowns->found[slowdowns->count - 1] :
				   NULL;

	slowdowns->intervals += slow.first->intervals;
	if (!latest || latest->last + 1 != slow.first) {
		*APPEND(slowdowns->found, slowdowns->count) = slow;
		return;
	}
	slow.first = latest->first;
	latest->last = slow.last;
	if (slowdown_factor(&slow) > slowdown_factor(latest))
		*latest = slow;
}

struct slowdowns slowdowns_of(const struct track *track)
{
	struct slowdowns slowdowns = {};
	struct norm norms[OPS][BLKLAT_SIZES];
	const struct moment *moment;
	struct slowdown worst;
	unsigned int size;
	enum blklat_op op;

	for_each_op(op)
		for (size = 0; size < op_sizes(op); size++)
			norms[op][size] = class_norm(track, op, size);
	for_each_moment(moment, track) {
		worst = (struct slowdown){ .last = moment };
		for_each_op(op)
			for (size = 0; size < op_sizes(op); size++)
				judge_class(&worst, op, size, &norms[op][size]);
		if (worst.first)
			add_slowdown(&slowdowns, worst);
	}
	return slowdowns;
}

void slowdowns_free(struct slowdowns *slowdowns)
{
	free(slowdowns->found);
}
