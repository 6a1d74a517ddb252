// SPDX-License-Identifier: GPL-2.0-only
/* Settings of the queue whose effect shows. */
#include <inttypes.h>
#include <string.h>

#include "check/rules.h"

#define MIN_REQUESTS 50
/* No kernel chooses less for a disk that can take more. */
#define SMALL_KB 128
#define USUAL_MAX_KB 1280
#define ABSURD_READ_AHEAD_KB 1024
#define PAGE_KB 4
/* The longest that bfq waits for a program's next request, unless it is tuned. */
#define BFQ_IDLE_NS (20 * NS_PER_MS)

static void advise_setting(struct exam *exam, const char *file,
			   const char *value)
{
	advise(exam,
	       "Run \"echo %s | sudo tee /sys/block/%s/%s\", and compare.",
	       value, exam->disk->name, file);
}

/* Most bytes came in requests of @kb to @slack times that, and several at a time. */
static bool is_cut_at(const struct moment *sum, uint64_t kb, double slack)
{
	unsigned int size = blklat_size(kb << 10), op;
	struct tally pieces;

	for (op = BLKLAT_OP_READ; op <= BLKLAT_OP_WRITE; op++) {
		pieces = moment_tally(sum, op, size);
		if (pieces.count >= MIN_REQUESTS &&
		    pieces.bytes > moment_bytes(sum, ALL_OPS) / 3 &&
		    pieces.bytes / pieces.count >= kb * 900 &&
		    (double)pieces.bytes <=
			    slack * (double)(pieces.count * kb << 10) &&
		    moment_tally(sum, op, SERIES_TOTAL).sum_ns >
			    sum->busy_ns / 2 * 3)
			return true;
	}
	return false;
}

static void judge_sizes(struct exam *exam, const struct moment *sum)
{
	const struct queue *queue = &exam->disk->queue;
	uint64_t set_kb = queue_get(queue, QUEUE_MAX_SECTORS_KB);
	uint64_t most_kb = min_u64(queue_get(queue, QUEUE_MAX_HW_SECTORS_KB),
				   USUAL_MAX_KB);
	uint64_t segments = queue_get(queue, QUEUE_MAX_SEGMENTS);

	if (set_kb <= min_u64(SMALL_KB, most_kb / 2) &&
	    is_cut_at(sum, set_kb, 1)) {
		inform(exam, "queue-settings",
		       "Requests come several at a time in pieces of %" PRIu64
		       " KiB, the most that max_sectors_kb allows, though the disk takes %" PRIu64
		       " KiB.",
		       set_kb, most_kb);
		advise_setting(exam, "queue/max_sectors_kb",
			       label("%" PRIu64, most_kb).text);
	} else if (segments <= min_u64(SMALL_KB, set_kb / 2) / PAGE_KB &&
		   !track_has_load(exam->track) &&
		   is_cut_at(sum, segments * PAGE_KB, 1.5)) {
		inform(exam, "queue-settings",
		       "Requests come several at a time in pieces of about %" PRIu64
		       " KiB: max_segments is %" PRIu64
		       ", and each scattered page takes one.",
		       segments * PAGE_KB, segments);
		advise(exam,
		       "The driver or the hypervisor sets that. Buffers in huge pages need fewer segments.");
	} else {
		return;
	}
	explains(exam, RATES " queued", 0, UNKNOWN);
}

static void judge_read_ahead(struct exam *exam, const struct moment *sum)
{
	uint64_t kb = queue_get(&exam->disk->queue, QUEUE_READ_AHEAD_KB),
		 read = moment_bytes(sum, BLKLAT_OP_READ);
	uint64_t unasked = owners_amount(
		&sum->owners, &(struct owner){ .kind = LIMIT_READ_AHEAD },
		AMOUNT_READ);

	if (kb < ABSURD_READ_AHEAD_KB || unasked >> 11 < kb ||
	    unasked < read / 2 ||
	    read >> 10 < SMALL_KB / 4 * moment_requests(sum, BLKLAT_OP_READ))
		return;
	inform(exam, "queue-settings",
	       "With read_ahead_kb at %" PRIu64
	       ", the disk read %s, of which programs asked for at most %s.",
	       kb, binary_size(read).text,
	       binary_size(excess(read, unasked)).text);
	advise_setting(exam, "queue/read_ahead_kb", "128");
}

static uint64_t time_in(const struct moment *moment, enum series series)
{
	return moment_tally(moment, ALL_OPS, series).sum_ns;
}

static bool judge_depth(struct exam *exam, const struct moment *sum)
{
	struct tally queued = moment_tally(sum, ALL_OPS, SERIES_QUEUE);

	/* An adapter that takes one command, as usb-storage does, gets 2 requests. */
	if (queue_get(&exam->disk->queue, QUEUE_DEPTH) != 1 ||
	    queue_get(&exam->disk->queue, QUEUE_NR_REQUESTS) <= 2 ||
	    queued.count < MIN_REQUESTS ||
	    queued.sum_ns <
		    max_u64(time_in(sum, SERIES_DEVICE), sum->busy_ns / 2))
		return false;
	inform(exam, "queue-settings",
	       "With queue_depth at 1 the disk gets one request at a time, and each waited %s for its turn.",
	       duration(tally_mean_ns(queued)).text);
	advise_setting(exam, "device/queue_depth", "32");
	advise(exam,
	       " If it stays at 1, the drive or its adapter cannot queue.");
	explains(exam, RATES " queued", 0, UNKNOWN);
	return true;
}

static bool idled_while_waited(const struct moment *moment)
{
	return time_in(moment, SERIES_DEVICE) < moment->busy_ns / 3 * 2 &&
	       time_in(moment, SERIES_QUEUE) > moment->busy_ns / 2;
}

/* bfq idles for one program while others wait, until it learns better. */
static void judge_scheduler(struct exam *exam, const struct moment *sum)
{
	uint64_t least_ns = max_u64(MIN_BUSY_NS, sum->busy_ns / 3);
	SCOPED(moment, part) = {};
	const struct moment *moment, *idling = &part;
	struct tally queued;

	if (strcmp(exam->disk->queue.scheduler, "bfq") != 0 ||
	    disk_count(exam->disk, OP_REQUEUES))
		return;
	for_each_moment(moment, exam->track)
		if (idled_while_waited(moment))
			moment_add(&part, moment);
	/* A wait counts where it ends, which can be seconds after the idling. */
	if (part.busy_ns < least_ns && idled_while_waited(sum))
		idling = sum;
	queued = moment_tally(idling, ALL_OPS, SERIES_QUEUE);
	if (idling->busy_ns < least_ns || queued.count < MIN_REQUESTS ||
	    tally_mean_ns(queued) < NS_PER_MS)
		return;
	/* A request that has yet to end is busy time too, and in no device time. */
	if (idling->busy_ns - time_in(idling, SERIES_DEVICE) >
	    queued.count * BFQ_IDLE_NS)
		return;
	inform(exam, "queue-settings",
	       "For %s the bfq scheduler kept requests waiting %s each, while the disk had none for over a third of that time.",
	       duration(idling->busy_ns).text,
	       duration(tally_mean_ns(queued)).text);
	advise_setting(exam, "queue/scheduler", "mq-deadline");
	if (idling->busy_ns > sum->busy_ns / 2)
		explains(exam, RATES " queued", 0, UNKNOWN);
}

const char *rule_settings(struct exam *exam)
{
	SCOPED(moment, sum) = track_sum(exam->track, ANY, ANY);

	if (!exam->disk->queue.scheduler[0])
		return not_read;
	if (sum.busy_ns == UNKNOWN)
		return iostats_is_off;
	if (sum.busy_ns < MIN_BUSY_NS)
		return too_little_io;
	judge_read_ahead(exam, &sum);
	judge_sizes(exam, &sum);
	if (!track_has_load(exam->track) && !judge_depth(exam, &sum))
		judge_scheduler(exam, &sum);
	return NULL;
}
