// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "report/measures.h"
#include "report/slowdowns.h"

/* The kernel counts busy time in ticks, so less says little. */
#define MIN_BUSY_NS (500 * NS_PER_MS)

#define MEASURE(name) \
	static double name(const struct run *run, enum blklat_op op)
#define DISK_MEASURE(name)                        \
	static double name(const struct run *run, \
			   enum blklat_op op __attribute__((unused)))

static double figure(uint64_t value)
{
	return value == UNKNOWN ? NAN : (double)value;
}

static double quotient(double amount, uint64_t whole)
{
	return whole ? amount / (double)whole : NAN;
}

static const struct hist *times(const struct run *run, enum blklat_op op)
{
	return &run->disk->ops[op].device;
}

MEASURE(requests)
{
	return (double)op_requests(&run->disk->ops[op]);
}

MEASURE(iops)
{
	return quotient(requests(run, op) * NS_PER_S, run->disk->window_ns);
}

static double bytes_moved(const struct run *run, enum blklat_op op)
{
	return op_moves_data(op) ? (double)run->disk->ops[op].bytes : NAN;
}

MEASURE(rate)
{
	return quotient(bytes_moved(run, op) * NS_PER_S, run->disk->window_ns);
}

MEASURE(of_ceiling)
{
	if (run->track->link_moves)
		return NAN;
	return quotient(rate(run, op),
			link_judge(&run->disk->link).data_bytes_per_s);
}

/* A capture that was started by hand has idle time, which says nothing. */
MEASURE(busy_rate)
{
	uint64_t busy_ns = run->disk->busy_ns;

	if (busy_ns == UNKNOWN || busy_ns < MIN_BUSY_NS)
		return NAN;
	return quotient(bytes_moved(run, op) * NS_PER_S,
			min_u64(busy_ns, run->disk->window_ns));
}

MEASURE(mean_size)
{
	return quotient(bytes_moved(run, op), times(run, op)->count);
}

MEASURE(mean)
{
	return figure(hist_mean_ns(times(run, op)));
}

MEASURE(p50)
{
	return figure(hist_percentile_ns(times(run, op), P50));
}

MEASURE(p99)
{
	return figure(hist_percentile_ns(times(run, op), P99));
}

MEASURE(p99_9)
{
	return figure(hist_percentile_ns(times(run, op), P99_9));
}

MEASURE(longest)
{
	return figure(hist_max_ns(times(run, op)));
}

const struct measure op_measures[] = {
	{ "count", "requests", UNIT_COUNT, false, requests },
	{ "mean_bytes", "size", UNIT_BYTES, false, mean_size },
	{ "iops", "IOPS", UNIT_PER_S, true, iops },
	{ "bytes_per_s", "MB/s", UNIT_BYTES_PER_S, true, rate },
	{ "ceiling_share", "of ceiling", UNIT_SHARE, false, of_ceiling },
	{ "busy_bytes_per_s", "busy MB/s", UNIT_BYTES_PER_S, true, busy_rate },
	{ "mean_ns", "mean", UNIT_NS, true, mean },
	{ "p50_ns", "p50", UNIT_NS, true, p50 },
	{ "p99_ns", "p99", UNIT_NS, true, p99 },
	{ "p99.9_ns", "p99.9", UNIT_NS, true, p99_9 },
	{ "max_ns", "max", UNIT_NS, true, longest },
	{ NULL },
};

DISK_MEASURE(window)
{
	return (double)run->disk->window_ns;
}

/* In ticks, it can pass the window a little. */
DISK_MEASURE(busy)
{
	double share =
		quotient(figure(run->disk->busy_ns), run->disk->window_ns);

	return share > 1 ? 1 : share;
}

DISK_MEASURE(errors)
{
	return (double)disk_count(run->disk, OP_ERRORS);
}

DISK_MEASURE(timeouts)
{
	return (double)disk_count(run->disk, OP_TIMEOUTS);
}

DISK_MEASURE(stalls)
{
	return (double)run->disk->trouble.stalls;
}

DISK_MEASURE(slow_requests)
{
	return (double)run->disk->trouble.slow;
}

DISK_MEASURE(slow_intervals)
{
	SLOWDOWNS(slow, run->track);

	return (double)slow.intervals;
}

DISK_MEASURE(link_errors)
{
	uint64_t before, after;

	if (!disk_link_errors(run->disk, &before, &after))
		return NAN;
	return (double)(after - before);
}

DISK_MEASURE(heat)
{
	const struct temperature *sensor = &run->disk->temperature;

	return sensor->state == SENSOR_READ ? sensor->peak_mc / 1000.0 : NAN;
}

const struct measure disk_measures[] = {
	{ "window_ns", "time", UNIT_NS, false, window },
	{ "busy_share", "busy", UNIT_SHARE, false, busy },
	{ "errors", "errors", UNIT_COUNT, false, errors },
	{ "timeouts", "timeouts", UNIT_COUNT, false, timeouts },
	{ "stalls", "stalls", UNIT_COUNT, false, stalls },
	{ "slow", "slow requests", UNIT_COUNT, false, slow_requests },
	{ "slow_intervals", "slow intervals", UNIT_COUNT, false,
	  slow_intervals },
	{ "link_errors", "link errors", UNIT_COUNT, false, link_errors },
	{ "peak_c", "temperature", UNIT_CELSIUS, false, heat },
	{ NULL },
};
