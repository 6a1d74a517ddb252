// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "check/facts.h"
#include "link/transport.h"

#define DAY_NS (86400 * NS_PER_S)
#define LATELY_NS (60 * NS_PER_S)
/* A command that starts with a run has sent its first request by then. */
#define AT_ONCE_NS NS_PER_S
/* The largest drives state up to this, and the kernel waits no longer. */
#define SPIN_UP_NS (30 * NS_PER_S)
/* On the inner tracks of a small, old disk. */
#define SLOWEST_PLATTER_BYTES_PER_S 30e6
/* If more than one request in so many is amiss, a median may be one of them. */
#define MEDIAN_SPOILING_PART 4

bool is_a_drive(const struct disk *disk)
{
	return disk->link.type != LINK_NONE || disk->firmware[0] ||
	       disk->model[0];
}

bool is_flash(const struct disk *disk)
{
	return is_a_drive(disk) && !queue_get(&disk->queue, QUEUE_ROTATIONAL);
}

bool is_rotational(const struct disk *disk)
{
	return is_a_drive(disk) &&
	       queue_get(&disk->queue, QUEUE_ROTATIONAL) == 1;
}

bool is_spin_up(const struct disk *disk, uint64_t idle_ns, uint64_t wait_ns)
{
	return is_rotational(disk) && idle_ns >= ASLEEP_NS &&
	       wait_ns < SPIN_UP_NS;
}

uint64_t idle_before(const struct exam *exam, const struct episode *wait)
{
	const struct disk *disk = exam->disk;
	const struct moment *at = wait->last;
	uint64_t idle_ns = 0;

	if (!at || exam->snapshot->since_load)
		return excess(disk->window_ns,
			      disk->busy_ns == UNKNOWN ? 0 : disk->busy_ns);
	while (at > exam->moments) {
		if (moment_requests(--at, ALL_OPS))
			return idle_ns;
		if (at->time_ns <= wait->from_ns + NS_PER_MS)
			idle_ns += at->watched_ns;
	}
	if (idle_ns || wait->from_ns < moment_began_ns(at) + AT_ONCE_NS)
		return UNKNOWN;
	return 0;
}

uint64_t long_stall_ns(const struct disk *disk)
{
	return transports[disk->link.type]->long_stall_ms * NS_PER_MS;
}

uint64_t slowest_ns(const struct disk *disk, enum blklat_time time, bool bulk)
{
	uint64_t ns = 0;
	enum blklat_op op;

	for_each_op(op)
		if (op_is_bulk(op) == bulk)
			ns = max_u64(ns, op_hist(&disk->ops[op], time)->max_ns);
	return ns;
}

uint64_t count_from(const struct hist *hist, uint64_t ns)
{
	return hist_count_in(hist, blklat_bucket(ns), BLKLAT_BUCKETS);
}

struct moment sum_of(const struct moment *first, const struct moment *last)
{
	struct moment sum = {};

	for (; first <= last; first++)
		moment_add(&sum, first);
	return sum;
}

struct moment lead_up(const struct exam *exam, uint64_t time_ns)
{
	const struct moment *moment;
	struct moment sum = {};

	for_each_own_moment(moment, exam) {
		if (moment->time_ns + LATELY_NS >= time_ns)
			moment_add(&sum, moment);
		if (moment->time_ns >= time_ns)
			break;
	}
	return sum;
}

uint64_t bulk_ahead_ns(const struct exam *exam, uint64_t end_ns,
		       uint64_t wait_ns)
{
	uint64_t least_ns = wait_ns - wait_ns / 10;
	SCOPED(moment, lately) = {};
	SCOPED(hist, zeroing) = {};
	SCOPED(hist, bulk) = {};

	if (wait_ns >= HUNG_NS ||
	    slowest_ns(exam->disk, BLKLAT_TIME_DEVICE, true) < least_ns)
		return 0;
	lately = lead_up(exam, end_ns);
	bulk = moment_hist(&lately, BLKLAT_OP_DISCARD, SERIES_DEVICE);
	zeroing = moment_hist(&lately, BLKLAT_OP_OTHER, SERIES_DEVICE);
	hist_merge(&bulk, &zeroing);
	if (bulk.max_ns < least_ns)
		return 0;
	/* Since load, only their like lengths say that the two met. */
	if (exam->snapshot->since_load &&
	    !hist_count_in(&bulk, blklat_bucket(least_ns),
			   blklat_bucket(FAR * wait_ns)))
		return 0;
	return bulk.max_ns;
}

enum severity unless_old(const struct exam *exam, uint64_t last_ns,
			 enum severity severity)
{
	if (exam->snapshot->since_load &&
	    excess(exam->snapshot->time_ns, last_ns) > DAY_NS)
		return SEVERITY_INFO;
	return severity;
}

bool program_waits(const struct exam *exam)
{
	const struct program *program = &exam->snapshot->program;

	return program_bound_by(program) != BOUND_UNKNOWN &&
	       program_storage_share(program) >= WAITING_SHARE;
}

double working_ns(const struct moment *moment)
{
	return (double)min_u64(
		min_u64(moment->busy_ns, moment->watched_ns),
		moment_tally(moment, ALL_OPS, SERIES_DEVICE).sum_ns);
}

uint64_t median_ns(const struct moment *moment, struct class class)
{
	SCOPED(hist, times) = moment_hist(moment, class.op, class.size);

	return hist_percentile_ns(&times, P50);
}

double service_ns(const struct moment *moment, struct class class)
{
	struct tally own = moment_tally(moment, class.op, class.size);
	double depth =
		(double)moment_tally(moment, ALL_OPS, SERIES_DEVICE).sum_ns /
		working_ns(moment);

	return (double)min_u64(median_ns(moment, class), tally_mean_ns(own)) /
	       fmax(depth, 1);
}

struct class main_class(const struct moment *moment, enum blklat_op op)
{
	struct class most = { op, 0 };

	for (unsigned int size = 1; size < op_sizes(op); size++)
		if (moment_tally(moment, op, size).sum_ns >
		    moment_tally(moment, op, most.size).sum_ns)
			most.size = size;
	return most;
}

bool failures_took_the_time(const struct moment *moment)
{
	return moment->counts[OP_ERRORS] + moment->counts[OP_TIMEOUTS] +
		       moment->counts[OP_RETRIES] >
	       moment_requests(moment, ALL_OPS) / MEDIAN_SPOILING_PART;
}

bool is_beyond_seeking(double ns, double bytes)
{
	return ns >
	       2 * SEEK_NS + bytes / SLOWEST_PLATTER_BYTES_PER_S * NS_PER_S;
}
