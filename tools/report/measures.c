// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "report/comparison.h"
#include "report/slowdowns.h"

/* The kernel counts busy time in ticks, so less says little. */
#define MIN_BUSY_NS (500 * NS_PER_MS)

const struct measure measures[MEASURES] = {
	[REQUESTS] = { "count", "requests", UNIT_COUNT, false },
	[MEAN_SIZE] = { "mean_bytes", "size", UNIT_BYTES, false },
	[IOPS] = { "iops", "IOPS", UNIT_PER_S, true },
	[RATE] = { "bytes_per_s", "MB/s", UNIT_BYTES_PER_S, true },
	[OF_CEILING] = { "ceiling_share", "of ceiling", UNIT_SHARE, false },
	[BUSY_RATE] = { "busy_bytes_per_s", "busy MB/s", UNIT_BYTES_PER_S,
			true },
	[DEVICE_MEAN] = { "mean_ns", "mean", UNIT_NS, true },
	[DEVICE_P50] = { "p50_ns", "p50", UNIT_NS, true },
	[DEVICE_P99] = { "p99_ns", "p99", UNIT_NS, true },
	[DEVICE_P99_9] = { "p99.9_ns", "p99.9", UNIT_NS, true },
	[DEVICE_MAX] = { "max_ns", "max", UNIT_NS, true },

	[WINDOW] = { "window_ns", "time", UNIT_NS, false },
	[BUSY] = { "busy_share", "busy", UNIT_SHARE, false },
	[ERRORS] = { "errors", "errors", UNIT_COUNT, false },
	[TIMEOUTS] = { "timeouts", "timeouts", UNIT_COUNT, false },
	[STALLS] = { "stalls", "stalls", UNIT_COUNT, false },
	[SLOW_REQUESTS] = { "slow", "slow requests", UNIT_COUNT, false },
	[SLOW_INTERVALS] = { "slow_intervals", "slow intervals", UNIT_COUNT,
			     false },
	[LINK_ERRORS] = { "link_errors", "link errors", UNIT_COUNT, false },
	[HEAT] = { "peak_c", "temperature", UNIT_CELSIUS, false },
};

static double figure(uint64_t value)
{
	return value == UNKNOWN ? NAN : (double)value;
}

static double quotient(double amount, uint64_t whole)
{
	return whole ? amount / (double)whole : NAN;
}

void measure_op(double *values, const struct run *run, enum blklat_op op)
{
	const struct disk *disk = run->disk;
	const struct hist *times = &disk->ops[op].device;
	double bytes = op_moves_data(op) ? (double)disk->ops[op].bytes : NAN;
	bool was_busy = disk->busy_ns != UNKNOWN &&
			disk->busy_ns >= MIN_BUSY_NS;

	values[REQUESTS] = (double)op_requests(&disk->ops[op]);
	values[MEAN_SIZE] = quotient(bytes, times->count);
	values[IOPS] = quotient(values[REQUESTS] * NS_PER_S, disk->window_ns);
	values[RATE] = quotient(bytes * NS_PER_S, disk->window_ns);
	values[OF_CEILING] =
		run->track->link_moves ?
			NAN :
			quotient(values[RATE],
				 link_judge(&disk->link).data_bytes_per_s);
	values[BUSY_RATE] =
		was_busy ? quotient(bytes * NS_PER_S,
				    min_u64(disk->busy_ns, disk->window_ns)) :
			   NAN;
	values[DEVICE_MEAN] = figure(hist_mean_ns(times));
	values[DEVICE_P50] = figure(hist_percentile_ns(times, P50));
	values[DEVICE_P99] = figure(hist_percentile_ns(times, P99));
	values[DEVICE_P99_9] = figure(hist_percentile_ns(times, P99_9));
	values[DEVICE_MAX] = figure(hist_max_ns(times));
}

void measure_disk(double *values, const struct run *run)
{
	const struct disk *disk = run->disk;
	const struct temperature *heat = &disk->temperature;
	SLOWDOWNS(slow, run->track);
	uint64_t before, after;

	values[WINDOW] = (double)disk->window_ns;
	/* In ticks, busy time can pass the window a little. */
	values[BUSY] = disk->busy_ns == UNKNOWN ?
			       NAN :
			       quotient((double)min_u64(disk->busy_ns,
							disk->window_ns),
					disk->window_ns);
	values[ERRORS] = (double)disk_count(disk, OP_ERRORS);
	values[TIMEOUTS] = (double)disk_count(disk, OP_TIMEOUTS);
	values[STALLS] = (double)disk->trouble.stalls;
	values[SLOW_REQUESTS] = (double)disk->trouble.slow;
	values[SLOW_INTERVALS] = (double)slow.intervals;
	values[LINK_ERRORS] = disk_link_errors(disk, &before, &after) ?
				      (double)(after - before) :
				      NAN;
	values[HEAT] = heat->state == SENSOR_READ ? heat->peak_mc / 1000.0 :
						    NAN;
}
