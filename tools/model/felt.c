// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "model/felt.h"

/* Less than a fifth moves a request by under a row of any chart. */
#define REAL_SHARE 0.2
/* In one interval of many, it takes this share and this much waiting to stand out. */
#define BRIEF_SHARE 0.5
#define BRIEF_NS (100 * NS_PER_MS)

enum blklat_time moment_felt_time(const struct moment *moment, unsigned int op)
{
	SCOPED(hist, device) = moment_hist(moment, op, SERIES_DEVICE);
	SCOPED(hist, total) = moment_hist(moment, op, SERIES_TOTAL);
	uint64_t device_ns = hist_percentile_ns(&device, P99);
	uint64_t total_ns = hist_percentile_ns(&total, P99);

	/* While iostats is off, most requests have no total. */
	if (total.count <= device.count / 2)
		return BLKLAT_TIME_DEVICE;
	if (1 - moment_device_share(moment, op) >= REAL_SHARE ||
	    (total_ns != UNKNOWN && total_ns / 2 > device_ns))
		return BLKLAT_TIME_TOTAL;
	return BLKLAT_TIME_DEVICE;
}

enum blklat_time track_felt_time(const struct track *track, unsigned int op)
{
	SCOPED(moment, sum) = track_sum(track, ANY, ANY);
	const struct moment *moment;

	if (moment_tally(&sum, op, SERIES_TOTAL).count <=
	    moment_tally(&sum, op, SERIES_DEVICE).count / 2)
		return BLKLAT_TIME_DEVICE;
	for_each_moment(moment, track)
		if (moment_tally(moment, op, SERIES_QUEUE).sum_ns >= BRIEF_NS &&
		    1 - moment_device_share(moment, op) >= BRIEF_SHARE)
			return BLKLAT_TIME_TOTAL;
	return moment_felt_time(&sum, op);
}

double moment_device_share(const struct moment *moment, unsigned int op)
{
	uint64_t total_ns = moment_tally(moment, op, SERIES_TOTAL).sum_ns;
	uint64_t queue_ns = moment_tally(moment, op, SERIES_QUEUE).sum_ns;

	return total_ns ?
		       (double)excess(total_ns, queue_ns) / (double)total_ns :
		       NAN;
}

enum blklat_time disk_felt_time(const struct disk *disk, unsigned int op)
{
	SCOPED(moment, all) = {};

	moment_fill(&all, disk);
	return moment_felt_time(&all, op);
}

double disk_device_share(const struct disk *disk, unsigned int op)
{
	SCOPED(moment, all) = {};

	moment_fill(&all, disk);
	return moment_device_share(&all, op);
}

struct hist disk_time_hist(const struct disk *disk, unsigned int op,
			   enum blklat_time time)
{
	struct hist all = {};
	enum blklat_op each;

	for_each_op(each)
		if (op == ALL_OPS || op == each)
			hist_merge(&all, op_hist(&disk->ops[each], time));
	return all;
}

struct hist moment_time_hist(const struct moment *moment, unsigned int op,
			     enum blklat_time time)
{
	static const enum series series[] = { SERIES_DEVICE, SERIES_QUEUE,
					      SERIES_TOTAL };

	return moment_hist(moment, op, series[time]);
}

const char *time_name(enum blklat_time time)
{
	static const char *const names[] = { "device", "queue", "total" };

	return names[time];
}
