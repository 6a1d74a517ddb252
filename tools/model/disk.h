/* SPDX-License-Identifier: GPL-2.0-only */
/* All that is known of one disk over a window of time. */
#ifndef BLKLAT_MODEL_DISK_H
#define BLKLAT_MODEL_DISK_H

#include "link/link.h"
#include "model/hist.h"
#include "model/layer.h"
#include "model/load.h"
#include "model/owner.h"
#include "model/queue.h"
#include "uapi/blklat.h"

/* As long as the device mapper's. */
#define VOLUME_NAME_SIZE 128

#define OPS (BLKLAT_OP_OTHER + 1)
#define for_each_op(op) for ((op) = BLKLAT_OP_READ; (op) < OPS; (op)++)

/* In the order of their netlink attributes. */
enum op_count {
	OP_ERRORS,
	OP_REQUEUES,
	OP_TIMEOUTS,
	OP_FAILOVERS,
	OP_UNTIMED,
	OP_RETRIES,
	OP_COUNTS
};

/* An operation that is not kept by size has all its requests in sizes[0]. */
struct op_stats {
	struct size_stats {
		struct hist device;
		uint64_t bytes;
	} sizes[BLKLAT_SIZES];
	struct hist queue;
	struct hist total;
	uint64_t counts[OP_COUNTS];

	/* The sum of the sizes, kept by disk_sum_sizes(). */
	struct hist device;
	uint64_t bytes;
};

/**
 * struct trouble - what went badly, as far as any user may know
 * @slow: requests past the threshold
 * @stalls: times the disk completed nothing for that long while one waited
 * @longest_stall_ns: of those; 0 with none
 * @own_stalls: those of them that blklat caused, by asking for a sensor
 * @longest_own_stall_ns: of those
 * @wakes: those of the stalls that followed BLKLAT_ASLEEP_MS of idle
 * @stuck: waiting past the threshold at the window's end
 * @oldest_stuck_ns: of those; 0 with none
 * @stuck_place: where that one waits: an enum blklat_place
 * @resets: of its NVMe controller
 * @longest_reset_ns: a lower bound; 0 if not known
 * @resetting_ns: how long one had been under way at the window's end, or 0
 * @drops: times it went away
 * @away: 1 if it had not returned by the window's end
 * @retried_ns: the device time of the requests that a retry cured
 * @last_slow_ns: since 1970, like all that follow, or 0 for never
 * @last_long_ns: the latest slow request that reached BLKLAT_LONG_MS, or on
 *	PCIe BLKLAT_LONG_PCIE_MS
 * @last_long_awake_ns: the same, of those that did not wait for a wake
 * @unclean_drop_ns: the latest time that it went away while in use
 */
struct trouble {
	uint64_t slow;
	uint64_t stalls;
	uint64_t longest_stall_ns;
	uint64_t own_stalls;
	uint64_t longest_own_stall_ns;
	uint64_t wakes;
	uint64_t stuck;
	uint64_t oldest_stuck_ns;
	uint64_t stuck_place;
	uint64_t resets;
	uint64_t longest_reset_ns;
	uint64_t resetting_ns;
	uint64_t drops;
	uint64_t away;
	uint64_t retried_ns;
	uint64_t last_slow_ns;
	uint64_t last_long_ns;
	uint64_t last_long_awake_ns;
	uint64_t last_stall_ns;
	uint64_t last_error_ns;
	uint64_t last_timeout_ns;
	uint64_t last_retry_ns;
	uint64_t last_reset_ns;
	uint64_t last_drop_ns;
	uint64_t previous_drop_ns;
	uint64_t unclean_drop_ns;
};

/* A member of struct trouble. A time lasts; any other is of one window alone. */
struct trouble_field {
	const char *key; /* in captures and JSON alike, for ever */
	size_t offset;
	enum {
		TROUBLE_COUNT,
		TROUBLE_PEAK,
		TROUBLE_AT_END,
		TROUBLE_TIME
	} kind;
	int attr;
};

extern const struct trouble_field trouble_fields[];
#define for_each_trouble_field(field) \
	for ((field) = trouble_fields; (field)->key; (field)++)
#define FIGURE_AT(base, field) \
	(*(uint64_t *)((const char *)(base) + (field)->offset))

/* Lengthen @total by the window that follows it. */
void trouble_accumulate(struct trouble *total, const struct trouble *next);

enum sensor_state {
	SENSOR_UNREAD,
	SENSOR_ABSENT,
	SENSOR_SILENT,
	SENSOR_READ
};

/* In thousandths of a degree Celsius. A threshold the drive lacks is 0. */
struct temperature {
	enum sensor_state state;
	int32_t first_mc;
	int32_t last_mc;
	int32_t peak_mc;
	int32_t warning_mc;
	int32_t critical_mc;
};

enum log_figure {
	LOG_CRITICAL_WARNING, /* NVMe's bits */
	LOG_USED_PERCENT, /* of its rated life; for an eMMC, the least that it may be */
	LOG_MEDIA_ERRORS,
	LOG_THROTTLINGS,
	LOG_THROTTLED_S,
	LOG_PRE_EOL, /* an eMMC's: 2 once 80% of its spare blocks are used, 3 at 90% */
	LOG_FIGURES
};

/* An NVMe drive's SMART log, or an eMMC's wear, at the first and last reading. */
struct drive_log {
	unsigned int readings;
	uint64_t first[LOG_FIGURES], last[LOG_FIGURES];
};

/**
 * struct disk - zeroed, it is a window in which nothing happened
 * @id: new each time the counters start from zero
 * @first_id: stays when the drive goes away and returns, as do its errors,
 *	timeouts, resets and drops; 0 if not known
 * @former_name: when it last went away, or ""
 * @under: the dm, md, loop or multipath device through which it was named, or ""
 * @volume: what people call that device, or ""; it is in no capture
 * @unconnected: an nbd disk with no server
 * @shows_retries: without this, OP_RETRIES is not known
 * @window_ns: the time it was watched, which leaves out time switched off
 * @busy_ns: how much of that it had a request; UNKNOWN with iostats off
 * @phase: of our own load in this window; LOAD_NONE in a sum of windows
 * @load: in such a sum, it has only the latest that was read back
 */
struct disk {
	uint64_t id;
	uint64_t first_id;
	char name[DISK_NAME_SIZE];
	char former_name[DISK_NAME_SIZE];
	char under[DISK_NAME_SIZE];
	char volume[VOLUME_NAME_SIZE];
	char model[64];
	char firmware[24];
	bool enabled;
	bool unconnected;
	bool shows_retries;
	enum load_phase phase;
	uint64_t slow_ns;
	uint64_t rows_bytes;
	uint64_t slots_bytes;
	uint64_t sectors; /* its size, or 0: read only while events come */
	struct queue queue;

	uint64_t window_ns;
	uint64_t busy_ns;
	struct op_stats ops[OPS];
	struct trouble trouble;
	struct link link;
	struct temperature temperature;
	struct drive_log log;
	struct owners owners;
	struct layers layers;
	struct own_load load;
};

/* A discard has a length, but moves nothing. */
static inline bool op_moves_data(enum blklat_op op)
{
	return op <= BLKLAT_OP_WRITE;
}

/* A discard, or a zeroing, takes as long as its range is large. */
static inline bool op_is_bulk(enum blklat_op op)
{
	return op == BLKLAT_OP_DISCARD || op == BLKLAT_OP_OTHER;
}

/* How many of an operation's sizes are in use: all of them, or one. */
static inline unsigned int op_sizes(enum blklat_op op)
{
	return op_moves_data(op) ? BLKLAT_SIZES : 1;
}

/* In captures and JSON alike, for ever. NULL ends them. */
extern const char *const op_names[], *const op_count_names[];
#define op_name(op) op_names[op]
#define op_count_name(count) op_count_names[count]

uint64_t op_requests(const struct op_stats *stats);
const struct hist *op_hist(const struct op_stats *stats, enum blklat_time time);

/* UNKNOWN where the disk's driver does not show it. */
uint64_t op_count(const struct disk *disk, enum blklat_op op,
		  enum op_count count);

/* These add up all operations. Free the histogram. */
uint64_t disk_requests(const struct disk *disk);
uint64_t disk_count(const struct disk *disk, enum op_count count);
struct hist disk_device_hist(const struct disk *disk);

/* @amount over the window, per second; 0 for a window of no length. */
double disk_rate(const struct disk *disk, uint64_t amount);
/* The share of @link's ceiling that this rate is; negative if not known. */
double ceiling_share(const struct link *link, double bytes_per_s);
/* Link errors at the window's ends. False, with neither set, if not counted. */
bool disk_link_errors(const struct disk *disk, uint64_t *before,
		      uint64_t *after);
/* How long the drive's log says that it throttled in this window, or UNKNOWN. */
uint64_t disk_throttled_s(const struct disk *disk);
/* The name in /dev: a multipath disk's path, nvme0c1n1, has only its head's. */
struct label disk_node(const char *name);
/* Switched off and never on in this window, as loop devices are. */
bool disk_is_dormant(const struct disk *disk);
/* Shown only if named: dormant, or unconnected with nothing to tell. */
bool disk_is_unused(const struct disk *disk);

/* Of processes, cgroups, volumes and mounts: what people may not want to post. */
bool disk_has_names(const struct disk *disk);
void disk_drop_names(struct disk *disk);

void disk_sum_sizes(struct disk *disk);
/*
 * A reading can hold a request's time but not yet its count, and a window with
 * no count has no sum. So take such time out of @now, for the next to find.
 */
void disk_defer_sums(struct disk *now, const struct disk *before);
/* Turn @now into the window since @before, an earlier reading of the same id. */
void disk_subtract(struct disk *now, const struct disk *before,
		   uint64_t elapsed_ns);
/* The same for a drive that has gone away since @before. */
void disk_subtract_past(struct disk *now, const struct disk *before);
/* Lengthen @total, which may be zeroed, by the window that follows it. */
void disk_accumulate(struct disk *total, const struct disk *next);
void disk_free(struct disk *disk);

#endif
