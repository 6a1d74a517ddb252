// SPDX-License-Identifier: GPL-2.0-only
#include "model/work.h"

/* Longer than a script takes to start its next program. */
#define PAUSE_NS (1500 * NS_PER_MS)

const struct class all_classes = { ALL_OPS, SERIES_DEVICE };

void work_add(struct work *sum, struct work more)
{
	sum->ns += more.ns;
	sum->count += more.count;
	sum->bytes += more.bytes;
	sum->waited_ns += more.waited_ns;
}

/* The queue's time is kept by operation, so each size is given its mean. */
static struct work work_of(const struct moment *moment, struct class class)
{
	struct tally own = moment_tally(moment, class.op, class.size);
	uint64_t each_ns = tally_mean_ns(own);

	if (own.count)
		each_ns += tally_mean_ns(
			moment_tally(moment, class.op, SERIES_QUEUE));
	return (struct work){ (double)moment->watched_ns, (double)own.count,
			      (double)own.bytes,
			      (double)own.count * (double)each_ns };
}

struct work work_in(const struct moment *first, const struct moment *last,
		    struct class class)
{
	struct work sum = {};

	for (; first <= last; first++)
		work_add(&sum, work_of(first, class));
	return sum;
}

struct work work_amid(const struct moment *first, const struct moment *last,
		      struct class class)
{
	const struct moment *from = first + (first->intervals == 1);
	const struct moment *to = last - (last > first && last->intervals == 1);

	return from <= to ? work_in(from, to, class) :
			    work_in(first, last, class);
}

static double quotient(double amount, double whole)
{
	return whole ? amount / whole : 0;
}

double work_iops(struct work work)
{
	return quotient(work.count * NS_PER_S, work.ns);
}

double work_rate(struct work work)
{
	return quotient(work.bytes * NS_PER_S, work.ns);
}

double work_depth(struct work work)
{
	return quotient(work.waited_ns, work.ns);
}

double work_latency_ns(struct work work)
{
	return quotient(work.waited_ns, work.count);
}

double work_size(struct work work)
{
	return quotient(work.bytes, work.count);
}

double busy_rate(uint64_t bytes, uint64_t busy_ns, uint64_t watched_ns)
{
	return quotient((double)bytes * NS_PER_S,
			(double)min_u64(busy_ns, watched_ns));
}

bool paused_between(const struct moment *earlier, const struct moment *later,
		    unsigned int op)
{
	uint64_t gap_ns = excess(later->from_ns, earlier->to_ns);

	return gap_ns > PAUSE_NS &&
	       gap_ns - PAUSE_NS > moment_tally(later, op, SERIES_TOTAL).max_ns;
}
