// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/disk.h"

const char *const queue_setting_names[QUEUE_SETTINGS] = {
	"rotational",
	"discard_max_bytes",
	"max_sectors_kb",
	"max_hw_sectors_kb",
	"max_segments",
	"max_segment_size",
	"read_ahead_kb",
	"nr_requests",
	"wbt_lat_usec",
	"queue_depth",
	"io_timeout",
	"write_cache",
	"pm_qos_latency_tolerance_us",
	"hmb",
};

const char *const op_names[OPS + 1] = { "read", "write", "flush", "discard",
					"other" };
const char *const op_count_names[] = { "errors",    "requeues", "timeouts",
				       "failovers", "untimed",	"retries",
				       NULL };

_Static_assert(ARRAY_SIZE(op_count_names) == OP_COUNTS + 1,
	       "each count needs a name here, and one in docs/captures.md");

#define FIGURE(name, kind, attr) \
	{ #name, offsetof(struct trouble, name), kind, BLKLAT_A_DISK_##attr }
#define DERIVED(name, kind) { #name, offsetof(struct trouble, name), kind, 0 }
#define TIME(name, attr)                                                    \
	{ #name "_time", offsetof(struct trouble, name##_ns), TROUBLE_TIME, \
	  BLKLAT_A_DISK_##attr##_TIME }

const struct trouble_field trouble_fields[] = {
	FIGURE(slow, TROUBLE_COUNT, SLOW),
	FIGURE(stalls, TROUBLE_COUNT, STALLS),
	FIGURE(longest_stall_ns, TROUBLE_PEAK, LONGEST_STALL_NS),
	DERIVED(own_stalls, TROUBLE_COUNT),
	DERIVED(longest_own_stall_ns, TROUBLE_PEAK),
	FIGURE(wakes, TROUBLE_COUNT, WAKES),
	FIGURE(stuck, TROUBLE_AT_END, STUCK),
	FIGURE(oldest_stuck_ns, TROUBLE_AT_END, OLDEST_STUCK_NS),
	FIGURE(stuck_place, TROUBLE_AT_END, STUCK_PLACE),
	FIGURE(resets, TROUBLE_COUNT, RESETS),
	FIGURE(longest_reset_ns, TROUBLE_PEAK, LONGEST_RESET_NS),
	FIGURE(resetting_ns, TROUBLE_AT_END, RESETTING_NS),
	FIGURE(drops, TROUBLE_COUNT, DROPS),
	DERIVED(away, TROUBLE_AT_END),
	FIGURE(retried_ns, TROUBLE_COUNT, RETRIED_NS),
	TIME(last_slow, LAST_SLOW),
	TIME(last_long, LAST_LONG),
	TIME(last_long_awake, LAST_LONG_AWAKE),
	TIME(last_stall, LAST_STALL),
	TIME(last_error, LAST_ERROR),
	TIME(last_timeout, LAST_TIMEOUT),
	TIME(last_retry, LAST_RETRY),
	TIME(last_reset, LAST_RESET),
	TIME(last_drop, LAST_DROP),
	TIME(previous_drop, PREVIOUS_DROP),
	TIME(unclean_drop, UNCLEAN_DROP),
	{ NULL },
};

_Static_assert(ARRAY_SIZE(trouble_fields) - 1 ==
		       sizeof(struct trouble) / sizeof(uint64_t),
	       "each member needs a row here, and one in docs/captures.md");

uint64_t op_requests(const struct op_stats *stats)
{
	return stats->device.count + stats->counts[OP_UNTIMED];
}

const struct hist *op_hist(const struct op_stats *stats, enum blklat_time time)
{
	if (time == BLKLAT_TIME_DEVICE)
		return &stats->device;
	return time == BLKLAT_TIME_QUEUE ? &stats->queue : &stats->total;
}

uint64_t op_count(const struct disk *disk, enum blklat_op op,
		  enum op_count count)
{
	if (count == OP_RETRIES && !disk->shows_retries)
		return UNKNOWN;
	return disk->ops[op].counts[count];
}

uint64_t disk_requests(const struct disk *disk)
{
	uint64_t requests = 0;
	enum blklat_op op;

	for_each_op(op)
		requests += op_requests(&disk->ops[op]);
	return requests;
}

uint64_t disk_count(const struct disk *disk, enum op_count count)
{
	uint64_t sum = 0;
	enum blklat_op op;

	for_each_op(op)
		sum += disk->ops[op].counts[count];
	return sum;
}

struct hist disk_device_hist(const struct disk *disk)
{
	struct hist all = {};
	enum blklat_op op;

	for_each_op(op)
		hist_merge(&all, &disk->ops[op].device);
	return all;
}

double disk_rate(const struct disk *disk, uint64_t amount)
{
	if (!disk->window_ns)
		return 0;
	return (double)amount * NS_PER_S / (double)disk->window_ns;
}

double ceiling_share(const struct link *link, double bytes_per_s)
{
	uint64_t ceiling = link_judge(link).data_bytes_per_s;

	return ceiling ? bytes_per_s / (double)ceiling : -1;
}

bool disk_link_errors(const struct disk *disk, uint64_t *before,
		      uint64_t *after)
{
	struct link_errors total, rise;

	if (!link_errors_total(&disk->link, &total) ||
	    !link_errors_rise(&disk->link, &rise))
		return false;
	*after = total.corrected + total.uncorrected;
	*before = *after - rise.corrected - rise.uncorrected;
	return true;
}

uint64_t disk_throttled_s(const struct disk *disk)
{
	const uint64_t *first = disk->log.first, *last = disk->log.last;

	/* A drive that lacks these counters leaves them at 0. */
	if (disk->log.readings < 2 ||
	    !(last[LOG_THROTTLINGS] || last[LOG_THROTTLED_S]))
		return UNKNOWN;
	return max_u64(excess(last[LOG_THROTTLED_S], first[LOG_THROTTLED_S]),
		       last[LOG_THROTTLINGS] > first[LOG_THROTTLINGS]);
}

struct label disk_node(const char *name)
{
	char subsystem[11], namespace[11];

	if (sscanf(name, "nvme%10[0-9]c%*[0-9]n%10[0-9]", subsystem,
		   namespace) == 2)
		return label("nvme%sn%s", subsystem, namespace);
	return label("%s", name);
}

bool disk_is_dormant(const struct disk *disk)
{
	return !disk->enabled && !disk->window_ns;
}

bool disk_is_unused(const struct disk *disk)
{
	return disk_is_dormant(disk) ||
	       (disk->unconnected && !disk_requests(disk) &&
		!disk->trouble.stuck);
}

bool disk_has_names(const struct disk *disk)
{
	return owners_have_names(&disk->owners) ||
	       layers_have_names(&disk->layers);
}

void disk_drop_names(struct disk *disk)
{
	owners_drop_names(&disk->owners);
	layers_drop_names(&disk->layers);
}

void disk_sum_sizes(struct disk *disk)
{
	struct op_stats *stats;

	for (stats = disk->ops; stats < disk->ops + OPS; stats++) {
		hist_free(&stats->device);
		stats->bytes = 0;
		for (size_t size = 0; size < BLKLAT_SIZES; size++) {
			hist_merge(&stats->device, &stats->sizes[size].device);
			stats->bytes += stats->sizes[size].bytes;
		}
	}
}

static void defer_sum(struct hist *now, const struct hist *before)
{
	if (now->count == before->count)
		now->sum_ns = before->sum_ns;
}

void disk_defer_sums(struct disk *now, const struct disk *before)
{
	enum blklat_op op;

	for_each_op(op) {
		const struct op_stats *old = &before->ops[op];
		struct op_stats *stats = &now->ops[op];

		for (size_t i = 0; i < BLKLAT_SIZES; i++)
			defer_sum(&stats->sizes[i].device,
				  &old->sizes[i].device);
		defer_sum(&stats->queue, &old->queue);
		defer_sum(&stats->total, &old->total);
	}
}

static void op_subtract(struct op_stats *now, const struct op_stats *before)
{
	for (size_t i = 0; i < BLKLAT_SIZES; i++) {
		hist_subtract(&now->sizes[i].device, &before->sizes[i].device);
		now->sizes[i].bytes -= before->sizes[i].bytes;
	}
	hist_subtract(&now->queue, &before->queue);
	hist_subtract(&now->total, &before->total);
	/* The rest outlast a drive's absence: see disk_subtract_past(). */
	for (size_t i = 0; i < OP_COUNTS; i++)
		if (i != OP_ERRORS && i != OP_TIMEOUTS)
			now->counts[i] -= before->counts[i];
}

static void trouble_subtract(struct disk *now, const struct trouble *before)
{
	struct trouble *trouble = &now->trouble;
	uint64_t slowest_ns = 0;
	enum blklat_op op;

	trouble->slow -= before->slow;
	trouble->stalls -= before->stalls;
	trouble->wakes -= before->wakes;
	trouble->retried_ns -= before->retried_ns;
	trouble->own_stalls = trouble->longest_own_stall_ns = 0;
	if (trouble->longest_stall_ns > before->longest_stall_ns &&
	    trouble->stalls)
		return;

	/* No new record, but no stall outlasts the request that waits in it. */
	for_each_op(op)
		slowest_ns = max_u64(slowest_ns, now->ops[op].device.max_ns);
	trouble->longest_stall_ns = min_u64(trouble->longest_stall_ns,
					    trouble->stalls ? slowest_ns : 0);
}

void disk_subtract_past(struct disk *now, const struct disk *before)
{
	struct trouble *trouble = &now->trouble;
	enum blklat_op op;

	for_each_op(op) {
		const uint64_t *past = before->ops[op].counts;

		now->ops[op].counts[OP_ERRORS] -= past[OP_ERRORS];
		now->ops[op].counts[OP_TIMEOUTS] -= past[OP_TIMEOUTS];
	}
	trouble->resets -= before->trouble.resets;
	trouble->drops -= before->trouble.drops;
	if (trouble->longest_reset_ns == before->trouble.longest_reset_ns)
		trouble->longest_reset_ns = 0;
}

void disk_subtract(struct disk *now, const struct disk *before,
		   uint64_t elapsed_ns)
{
	enum blklat_op op;

	now->window_ns -= before->window_ns;
	if (now->busy_ns != UNKNOWN && before->busy_ns != UNKNOWN)
		now->busy_ns -= before->busy_ns;
	else
		now->busy_ns = UNKNOWN;
	for_each_op(op)
		op_subtract(&now->ops[op], &before->ops[op]);
	disk_sum_sizes(now);
	trouble_subtract(now, &before->trouble);
	disk_subtract_past(now, before);
	layers_subtract(&now->layers, &before->layers);
	link_subtract(&now->link, &before->link, elapsed_ns);
}

static void op_accumulate(struct op_stats *total, const struct op_stats *next)
{
	for (size_t i = 0; i < BLKLAT_SIZES; i++) {
		hist_merge(&total->sizes[i].device, &next->sizes[i].device);
		total->sizes[i].bytes += next->sizes[i].bytes;
	}
	hist_merge(&total->queue, &next->queue);
	hist_merge(&total->total, &next->total);
	hist_merge(&total->device, &next->device);
	total->bytes += next->bytes;
	for (size_t i = 0; i < OP_COUNTS; i++)
		total->counts[i] += next->counts[i];
}

void trouble_accumulate(struct trouble *total, const struct trouble *next)
{
	const struct trouble_field *field;

	for_each_trouble_field(field) {
		uint64_t *sum = &FIGURE_AT(total, field);

		if (field->kind == TROUBLE_COUNT)
			*sum += FIGURE_AT(next, field);
		else if (field->kind == TROUBLE_AT_END ||
			 FIGURE_AT(next, field) > *sum)
			*sum = FIGURE_AT(next, field);
	}
}

static void temperature_accumulate(struct temperature *total,
				   struct temperature next)
{
	if (next.state == SENSOR_READ && total->state == SENSOR_READ) {
		next.first_mc = total->first_mc;
		if (total->peak_mc > next.peak_mc)
			next.peak_mc = total->peak_mc;
	}
	/* A sensor that falls silent does not undo what it has told. */
	if (next.state == SENSOR_READ ||
	    (next.state != SENSOR_UNREAD && total->state != SENSOR_READ))
		*total = next;
}

void disk_accumulate(struct disk *total, const struct disk *next)
{
	enum blklat_op op;

	if (total->name[0])
		link_accumulate(&total->link, &next->link);
	else
		total->link = next->link;

	if (next->log.readings &&
	    (!total->log.readings || total->id != next->id)) {
		total->log = next->log;
	} else if (next->log.readings) {
		total->log.readings += next->log.readings;
		memcpy(total->log.last, next->log.last, sizeof(next->log.last));
	}
	owners_add(&total->owners, next->owners.list, next->owners.count);

	layers_add(&total->layers, next->layers.list, next->layers.count);
	if (next->load.read_back.bytes)
		total->load.read_back = next->load.read_back;
	total->id = next->id;
	total->first_id = next->first_id;
	COPY_TEXT(total->name, next->name);
	COPY_TEXT(total->former_name, next->former_name);
	COPY_TEXT(total->under, next->under);
	COPY_TEXT(total->volume, next->volume);
	COPY_TEXT(total->model, next->model);
	COPY_TEXT(total->firmware, next->firmware);
	total->enabled = next->enabled;
	total->unconnected = next->unconnected;
	total->shows_retries |= next->shows_retries;
	total->slow_ns = next->slow_ns;
	total->rows_bytes = next->rows_bytes;
	total->slots_bytes = next->slots_bytes;
	total->queue = next->queue;
	total->sectors = next->sectors ?: total->sectors;

	total->window_ns += next->window_ns;
	total->busy_ns = add_known(total->busy_ns, next->busy_ns);
	for_each_op(op)
		op_accumulate(&total->ops[op], &next->ops[op]);
	trouble_accumulate(&total->trouble, &next->trouble);
	temperature_accumulate(&total->temperature, next->temperature);
}

void disk_free(struct disk *disk)
{
	struct op_stats *stats;

	for (stats = disk->ops; stats < disk->ops + OPS; stats++) {
		for (size_t size = 0; size < BLKLAT_SIZES; size++)
			hist_free(&stats->sizes[size].device);
		hist_free(&stats->queue);
		hist_free(&stats->total);
		hist_free(&stats->device);
	}
	owners_free(&disk->owners);
	layers_free(&disk->layers);
	hist_free(&disk->load.calls);
}
