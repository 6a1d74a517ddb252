// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "model/pace.h"
#include "report/comparison.h"

const struct measure measures[MEASURES] = {
	[REQUESTS] = { "count", "requests", UNIT_COUNT, false },
	[MEAN_SIZE] = { "mean_bytes", "size", UNIT_BYTES, false },
	[DEPTH] = { "depth", "depth", UNIT_REAL, false },
	[IOPS] = { "iops", "IOPS", UNIT_REAL, true },
	[RATE] = { "bytes_per_s", "MB/s", UNIT_BYTES_PER_S, true },
	[OF_CEILING] = { "ceiling_share", "of ceiling", UNIT_SHARE, false },
	[BUSY_RATE] = { "busy_bytes_per_s", NULL, UNIT_BYTES_PER_S, true },
	[DEVICE_MEAN] = { "mean_ns", "mean", UNIT_NS, true },
	[DEVICE_P50] = { "p50_ns", "p50", UNIT_NS, true },
	[DEVICE_P99] = { "p99_ns", "p99", UNIT_NS, true },
	[DEVICE_P99_9] = { "p99.9_ns", "p99.9", UNIT_NS, true },
	[DEVICE_MAX] = { "max_ns", "max", UNIT_NS, true },
	[TOTAL_MEAN] = { "total_mean_ns", "total mean", UNIT_NS, true },
	[TOTAL_P99] = { "total_p99_ns", "total p99", UNIT_NS, true },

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

void measure_op(double *values, const struct run *run, enum blklat_op op,
		enum load_phase phase)
{
	uint64_t busy_ns = run->disk->busy_ns;
	PACE(pace, run->track, op, phase);

	values[REQUESTS] = (double)pace.requests;
	values[MEAN_SIZE] = pace.mean_bytes;
	values[DEPTH] = pace.device.count ? work_depth(pace.work) : NAN;
	values[IOPS] = pace.work.ns ? work_iops(pace.work) : NAN;
	values[RATE] =
		pace.work.ns && op_moves_data(op) ? work_rate(pace.work) : NAN;
	values[OF_CEILING] = pace.ceiling_share >= 0 && op_moves_data(op) ?
				     pace.ceiling_share :
				     NAN;
	values[BUSY_RATE] = NAN;
	if (!phase && op_moves_data(op) && run->disk->window_ns &&
	    busy_ns != UNKNOWN && busy_ns >= MIN_BUSY_NS)
		values[BUSY_RATE] =
			busy_rate(pace.bytes, busy_ns, run->disk->window_ns);
	values[DEVICE_MEAN] = figure(hist_mean_ns(&pace.device));
	values[DEVICE_P50] = figure(hist_percentile_ns(&pace.device, P50));
	values[DEVICE_P99] = figure(hist_percentile_ns(&pace.device, P99));
	values[DEVICE_P99_9] = figure(hist_percentile_ns(&pace.device, P99_9));
	values[DEVICE_MAX] = figure(hist_max_ns(&pace.device));
	values[TOTAL_MEAN] = figure(hist_mean_ns(&pace.total));
	values[TOTAL_P99] = figure(hist_percentile_ns(&pace.total, P99));
}

void measure_disk(double *values, const struct run *run)
{
	const struct disk *disk = run->disk;
	const struct temperature *heat = &disk->temperature;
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
	values[SLOW_INTERVALS] = (double)run->checkup->slow_intervals;
	values[LINK_ERRORS] = disk_link_errors(disk, &before, &after) ?
				      (double)(after - before) :
				      NAN;
	values[HEAT] = heat->state == SENSOR_READ ? heat->peak_mc / 1000.0 :
						    NAN;
}
