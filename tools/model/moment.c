// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "model/moment.h"

/* A packed bucket has its index in the low bits and its count above them. */
#define INDEX_BITS 10
#define INDEX_OF(packed) ((packed) % (1 << INDEX_BITS))
_Static_assert(BLKLAT_BUCKETS <= 1 << INDEX_BITS, "an index must fit");

/* Requests that take less of the time than this hardly mark a moment. */
#define SLIGHT_LOAD 0.01
/* Even like moments differ by this, so that the short ones merge first. */
#define LEAST_DIFFERENCE 0.001
#define ANOTHER_SETTING 1e9
/* As much as a twentyfold slowdown costs: see track_thin(). */
#define ANOTHER_STATE 1e4
/* Ten degrees count as much as a change of load by a factor of e. */
#define WARMER_MC 10000

#define for_each_tally(tally, moment) \
	for_each(tally, (moment)->tallies, (moment)->tally_count)

static void note_times(struct moment *moment, uint8_t op, uint8_t series,
		       const struct hist *hist, uint64_t bytes)
{
	struct tally tally = { op,
			       series,
			       .count = hist->count,
			       .bytes = bytes,
			       .sum_ns = hist->sum_ns,
			       .min_ns = hist->min_ns,
			       .max_ns = hist->max_ns };
	unsigned int i;

	for_each_bucket(i, hist)
		if (hist->buckets[i])
			*APPEND(tally.buckets, tally.bucket_count) =
				hist->buckets[i] << INDEX_BITS | i;
	if (tally.count || tally.bytes)
		*APPEND(moment->tallies, moment->tally_count) = tally;
}

void moment_fill(struct moment *moment, const struct disk *window)
{
	enum blklat_op op;

	moment->watched_ns = window->window_ns;
	/* Our own load leaves no pause, whatever iostats can tell. */
	moment->busy_ns = window->phase ? window->window_ns : window->busy_ns;
	moment->phase = window->phase;
	moment->load_ns = window->load.ns;
	note_times(moment, phase_op(window->phase), SERIES_CALLS,
		   &window->load.calls, window->load.bytes);
	moment->trouble = window->trouble;
	for (enum op_count count = 0; count < OP_COUNTS; count++)
		moment->counts[count] = disk_count(window, count);
	owners_add(&moment->owners, window->owners.list, window->owners.count);
	moment->has_temperature = window->temperature.state == SENSOR_READ;
	moment->peak_mc = window->temperature.peak_mc;
	for_each_op(op) {
		const struct op_stats *stats = &window->ops[op];
		struct hist untimed = { .count = stats->counts[OP_UNTIMED] };

		for (unsigned int size = 0; size < op_sizes(op); size++)
			note_times(moment, op, size, &stats->sizes[size].device,
				   stats->sizes[size].bytes);
		note_times(moment, op, SERIES_QUEUE, &stats->queue, 0);
		note_times(moment, op, SERIES_TOTAL, &stats->total, 0);
		note_times(moment, op, SERIES_UNTIMED, &untimed, 0);
	}
}

static void add_figures(struct tally *sum, const struct tally *more)
{
	if (more->count && (!sum->count || more->min_ns < sum->min_ns))
		sum->min_ns = more->min_ns;
	sum->max_ns = max_u64(sum->max_ns, more->max_ns);
	sum->count += more->count;
	sum->bytes += more->bytes;
	sum->sum_ns += more->sum_ns;
}

static void add_buckets(struct tally *sum, const struct tally *more)
{
	const uint64_t *packed;
	size_t at = 0;

	for_each(packed, more->buckets, more->bucket_count) {
		while (at < sum->bucket_count &&
		       INDEX_OF(sum->buckets[at]) < INDEX_OF(*packed))
			at++;
		if (at == sum->bucket_count ||
		    INDEX_OF(sum->buckets[at]) > INDEX_OF(*packed))
			sum->buckets = insert_in_array(sum->buckets,
						       sum->bucket_count++,
						       sizeof(*packed), at);
		sum->buckets[at] += *packed - INDEX_OF(sum->buckets[at]);
	}
}

static struct tally *tally_like(struct moment *moment, const struct tally *like)
{
	struct tally *tally;

	for_each_tally(tally, moment)
		if (tally->op == like->op && tally->series == like->series)
			return tally;
	tally = APPEND(moment->tallies, moment->tally_count);
	tally->op = like->op;
	tally->series = like->series;
	return tally;
}

void moment_add(struct moment *sum, const struct moment *later)
{
	const struct tally *more;
	struct tally *tally;

	if (!sum->intervals) {
		sum->from_ns = later->from_ns;
		sum->first = later->first;
	}
	if (later->watched_ns >= sum->watched_ns) {
		sum->link = later->link;
		sum->phase = later->phase;
	}
	if (later->has_temperature &&
	    (!sum->has_temperature || later->peak_mc > sum->peak_mc))
		sum->peak_mc = later->peak_mc;
	sum->has_temperature |= later->has_temperature;
	owners_add(&sum->owners, later->owners.list, later->owners.count);
	sum->to_ns = later->to_ns;
	sum->time_ns = later->time_ns;
	sum->intervals += later->intervals;
	sum->watched_ns += later->watched_ns;
	sum->load_ns += later->load_ns;
	sum->busy_ns = add_known(sum->busy_ns, later->busy_ns);
	for (size_t kind = 0; kind < EVENT_KINDS; kind++)
		sum->events[kind] += later->events[kind];
	for (enum op_count count = 0; count < OP_COUNTS; count++)
		sum->counts[count] += later->counts[count];
	trouble_accumulate(&sum->trouble, &later->trouble);
	for_each_tally(more, later) {
		tally = tally_like(sum, more);
		add_figures(tally, more);
		add_buckets(tally, more);
	}
}

static double squared_log_ratio(double a, double b)
{
	return pow(log(a / b), 2);
}

static double load_of(const struct moment *moment, struct tally tally)
{
	return moment_rate(moment, tally.sum_ns) / NS_PER_S + SLIGHT_LOAD;
}

/* How unlike @a's requests are those of their kinds in @b. */
static double difference(const struct moment *a, const struct moment *b)
{
	const struct tally *one;
	struct tally other;
	double sum = 0;

	for_each_tally(one, a) {
		other = moment_tally(b, one->op, one->series);
		sum += squared_log_ratio(load_of(a, *one), load_of(b, other));
		if (tally_mean_ns(*one) && tally_mean_ns(other))
			sum += squared_log_ratio((double)tally_mean_ns(*one),
						 (double)tally_mean_ns(other));
	}
	for (size_t kind = 0; kind < EVENT_KINDS; kind++)
		sum += a->events[kind] && !b->events[kind];
	return sum;
}

static bool is_troubled(const struct moment *moment)
{
	return moment->counts[OP_TIMEOUTS] || moment->counts[OP_ERRORS] ||
	       moment->counts[OP_RETRIES] || moment->trouble.resets;
}

/* The share of its time in which a limit held programs back. */
static double held_share(const struct moment *moment)
{
	const struct owner *owner;
	uint64_t most_ns = 0;

	for_each_owner(owner, &moment->owners)
		most_ns = max_u64(most_ns, owner->amounts[AMOUNT_HELD_NS]);
	return fmin(moment_rate(moment, most_ns) / NS_PER_S, 1);
}

/* A hold is known by its share of the time, which nothing else may water down. */
static double change_of_state(const struct moment *a, const struct moment *b)
{
	return (is_troubled(a) || is_troubled(b)) +
	       (!a->trouble.stalls != !b->trouble.stalls) +
	       pow(pow(held_share(a), 4) - pow(held_share(b), 4), 2);
}

double moment_merge_cost(const struct moment *a, const struct moment *b)
{
	double cost = LEAST_DIFFERENCE + difference(a, b) + difference(b, a) +
		      ANOTHER_STATE * change_of_state(a, b);

	if (a->link != b->link || a->phase != b->phase ||
	    a->to_ns != b->from_ns || !a->watched_ns != !b->watched_ns)
		cost += ANOTHER_SETTING;
	if (a->has_temperature && b->has_temperature)
		cost += pow(((double)a->peak_mc - b->peak_mc) / WARMER_MC, 2);
	return cost;
}

void moment_free(struct moment *moment)
{
	while (moment->tally_count)
		free(moment->tallies[--moment->tally_count].buckets);
	free(moment->tallies);
	free(moment->owners.list);
	*moment = (struct moment){};
}

static bool is_among(const struct tally *tally, unsigned int op,
		     unsigned int series)
{
	return (op == ALL_OPS || tally->op == op) &&
	       (tally->series == series ||
		(series == SERIES_DEVICE && tally->series < BLKLAT_SIZES));
}

struct tally moment_tally(const struct moment *moment, unsigned int op,
			  unsigned int series)
{
	struct tally sum = { op, .series = series };
	const struct tally *tally;

	for_each_tally(tally, moment)
		if (is_among(tally, op, series))
			add_figures(&sum, tally);
	return sum;
}

struct hist moment_hist(const struct moment *moment, unsigned int op,
			unsigned int series)
{
	struct tally sum = moment_tally(moment, op, series);
	struct hist hist = { 0, sum.sum_ns, sum.min_ns, sum.max_ns, NULL };
	const struct tally *tally;
	const uint64_t *packed;

	for_each_tally(tally, moment)
		if (is_among(tally, op, series))
			for_each(packed, tally->buckets, tally->bucket_count)
				hist_add_bucket(&hist, INDEX_OF(*packed),
						*packed >> INDEX_BITS);
	return hist;
}

uint64_t moment_requests(const struct moment *moment, unsigned int op)
{
	return moment_tally(moment, op, SERIES_DEVICE).count +
	       moment_tally(moment, op, SERIES_UNTIMED).count;
}

uint64_t moment_bytes(const struct moment *moment, unsigned int op)
{
	const struct tally *tally;
	uint64_t bytes = 0;

	for_each_tally(tally, moment)
		if (is_among(tally, op, SERIES_DEVICE) &&
		    op_moves_data(tally->op))
			bytes += tally->bytes;
	return bytes;
}

double moment_rate(const struct moment *moment, uint64_t amount)
{
	if (!moment->watched_ns)
		return 0;
	return (double)amount * NS_PER_S / (double)moment->watched_ns;
}

uint64_t tally_mean_ns(struct tally tally)
{
	if (!tally.count)
		return 0;
	/* The sum and the count may be a request apart on a busy disk. */
	return min_u64(max_u64(tally.sum_ns / tally.count, tally.min_ns),
		       tally.max_ns);
}
