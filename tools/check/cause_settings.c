// SPDX-License-Identifier: GPL-2.0-only
/* Settings of the queue whose effect shows. */
#include <inttypes.h>
#include <string.h>

#include "check/cause.h"

/* Fewer than this show no habit. */
#define MIN_REQUESTS 50
/* No kernel chooses less for a disk that can take more. */
#define SMALL_KB 128
/* The kernel's defaults: for a request's size, and for read-ahead. */
#define USUAL_MAX_KB 1280
#define USUAL_READ_AHEAD_KB 128
#define HARD_DISK_READ_AHEAD_KB 2048
#define LARGE_READ_AHEAD_KB 1024
#define PAGE_KB 4
/* Pieces are this full on average, and have this share of the bytes. */
#define FULL_PIECES 0.88
#define CUT_SHARE (1.0 / 3)
/* An adapter that takes one command, as usb-storage does, gets so many requests. */
#define SINGLE_COMMAND_REQUESTS 2
/* The longest that bfq waits for a program's next request, unless it is tuned. */
#define BFQ_IDLE_NS (20 * NS_PER_MS)

static const char *why_settings_hide(const struct exam *exam)
{
	if (!exam->disk->queue.scheduler[0])
		return not_read;
	if (exam->sum.busy_ns == UNKNOWN)
		return iostats_is_off;
	return exam->sum.busy_ns < MIN_BUSY_NS ? too_little_io : NULL;
}

static void suggest_setting(const char *device, const char *file,
			    const char *value, struct evidence *evidence)
{
	WORDS(path);

	suggest(evidence, "Set %s to %s, and compare.", basename(file), value);
	suggest_command(evidence, "echo %s | sudo tee %s", value,
			words_argument(&path, "/sys/block/%s/%s", device,
				       file));
}

/* Most bytes came in requests of @kb to @slack times that, and several at a time. */
static bool is_cut_at(const struct moment *sum, uint64_t kb, double slack)
{
	double limit = 1024 * (double)kb;
	struct work pieces;

	for (unsigned int op = BLKLAT_OP_READ; op_moves_data(op); op++) {
		pieces = work_in(sum, sum,
				 (struct class){ op, blklat_size(kb << 10) });
		if (pieces.count >= MIN_REQUESTS &&
		    pieces.bytes >
			    CUT_SHARE * (double)moment_bytes(sum, ALL_OPS) &&
		    work_size(pieces) >= FULL_PIECES * limit &&
		    work_size(pieces) <= slack * limit &&
		    (double)moment_tally(sum, op, SERIES_TOTAL).sum_ns >
			    MUCH * (double)sum->busy_ns)
			return true;
	}
	return false;
}

enum answer judge_sizes(const struct exam *exam,
			const struct episode *run __maybe_unused,
			struct evidence *evidence)
{
	const struct queue *queue = &exam->disk->queue;
	uint64_t set_kb = queue_get(queue, QUEUE_MAX_SECTORS_KB);
	uint64_t most_kb = min_u64(queue_get(queue, QUEUE_MAX_HW_SECTORS_KB),
				   USUAL_MAX_KB);
	uint64_t segments = queue_get(queue, QUEUE_MAX_SEGMENTS);

	if (why_settings_hide(exam))
		return cannot_tell(evidence, why_settings_hide(exam));
	if (set_kb <= min_u64(SMALL_KB, most_kb / 2) &&
	    is_cut_at(&exam->sum, set_kb, 1)) {
		cite(evidence,
		     "max_sectors_kb cuts requests into pieces of %" PRIu64
		     " KiB, though the disk takes %" PRIu64 " KiB.",
		     set_kb, most_kb);
		suggest_setting(exam->disk->name, "queue/max_sectors_kb",
				label("%" PRIu64, most_kb).text, evidence);
		return SURE;
	}
	if (segments > min_u64(SMALL_KB, set_kb / 2) / PAGE_KB ||
	    track_has_load(exam->track) ||
	    !is_cut_at(&exam->sum, segments * PAGE_KB, MUCH))
		return NO;
	cite(evidence,
	     "Requests are cut into pieces of about %" PRIu64
	     " KiB: max_segments is %" PRIu64
	     ", and each scattered page takes one.",
	     segments * PAGE_KB, segments);
	suggest(evidence,
		"Give the program buffers in huge pages, which need fewer segments.");
	advise(evidence, "The driver or the hypervisor sets that limit.");
	return SURE;
}

/* The kernel gives all that it calls rotational more, whatever the disk is. */
static bool is_beyond_default(const struct queue *queue, uint64_t kb)
{
	if (queue_get(queue, QUEUE_ROTATIONAL) == 1)
		return kb > HARD_DISK_READ_AHEAD_KB;
	return kb >= LARGE_READ_AHEAD_KB;
}

enum answer judge_read_ahead(const struct exam *exam,
			     const struct episode *run __maybe_unused,
			     struct evidence *evidence)
{
	const struct queue *queue = &exam->disk->queue;
	uint64_t kb = queue_get(queue, QUEUE_READ_AHEAD_KB);
	uint64_t read = moment_bytes(&exam->sum, BLKLAT_OP_READ);
	uint64_t unasked = owners_amount(
		&exam->sum.owners, &(struct owner){ .kind = LIMIT_READ_AHEAD },
		AMOUNT_READ);

	if (why_settings_hide(exam))
		return cannot_tell(evidence, why_settings_hide(exam));
	if (is_beyond_default(queue, kb) && kb != UNKNOWN && !unasked &&
	    !senders_ns(&exam->sum)) {
		cite(evidence,
		     "read_ahead_kb is %" PRIu64
		     ", and whether that is wasted shows only in a run as root",
		     kb);
		return CANNOT_TELL;
	}
	/* It went to waste more than once, in requests large enough to be its own. */
	if (!is_beyond_default(queue, kb) || unasked / 1024 / 2 < kb ||
	    unasked < read / 2 ||
	    read / 1024 <
		    SMALL_KB / 4 * moment_requests(&exam->sum, BLKLAT_OP_READ))
		return NO;
	cite(evidence,
	     "With read_ahead_kb at %" PRIu64
	     ", the disk read %s, of which programs asked for at most %s.",
	     kb, binary_size(read).text,
	     binary_size(excess(read, unasked)).text);
	suggest_setting(queue->read_ahead_device[0] ? queue->read_ahead_device :
						      exam->disk->name,
			"queue/read_ahead_kb",
			label("%d", USUAL_READ_AHEAD_KB).text, evidence);
	return SURE;
}

static uint64_t time_in(const struct moment *moment, enum series series)
{
	return moment_tally(moment, ALL_OPS, series).sum_ns;
}

static bool waits_its_turn(const struct exam *exam)
{
	struct tally queued = moment_tally(&exam->sum, ALL_OPS, SERIES_QUEUE);

	return queue_get(&exam->disk->queue, QUEUE_DEPTH) == 1 &&
	       queue_get(&exam->disk->queue, QUEUE_NR_REQUESTS) >
		       SINGLE_COMMAND_REQUESTS &&
	       queued.count >= MIN_REQUESTS &&
	       queued.sum_ns >= max_u64(time_in(&exam->sum, SERIES_DEVICE),
					exam->sum.busy_ns / 2);
}

enum answer judge_depth(const struct exam *exam,
			const struct episode *run __maybe_unused,
			struct evidence *evidence)
{
	if (why_settings_hide(exam))
		return cannot_tell(evidence, why_settings_hide(exam));
	if (track_has_load(exam->track) || !waits_its_turn(exam))
		return NO;
	cite(evidence,
	     "With queue_depth at 1 the disk gets one request at a time, and each waited %s for its turn.",
	     duration(tally_mean_ns(
			      moment_tally(&exam->sum, ALL_OPS, SERIES_QUEUE)))
		     .text);
	suggest_setting(exam->disk->name, "device/queue_depth", "32", evidence);
	suggest(evidence,
		"If it stays at 1, the drive or its adapter cannot queue.");
	return SURE;
}

/* For a third of its busy time the disk had no request, and for half one waited. */
static bool idled_while_waited(const struct moment *moment)
{
	return time_in(moment, SERIES_DEVICE) < moment->busy_ns / 3 * 2 &&
	       time_in(moment, SERIES_QUEUE) > moment->busy_ns / 2;
}

/* bfq idles for one program while others wait, until it learns better. */
enum answer judge_scheduler(const struct exam *exam,
			    const struct episode *run __maybe_unused,
			    struct evidence *evidence)
{
	const struct moment *sum = &exam->sum;
	uint64_t least_ns = max_u64(MIN_BUSY_NS, sum->busy_ns / 3);
	SCOPED(moment, part) = {};
	const struct moment *moment, *idling = &part;
	struct tally queued;

	if (why_settings_hide(exam))
		return cannot_tell(evidence, why_settings_hide(exam));
	if (strcmp(exam->disk->queue.scheduler, "bfq") != 0 ||
	    disk_count(exam->disk, OP_REQUEUES) ||
	    track_has_load(exam->track) || waits_its_turn(exam))
		return NO;
	for_each_moment(moment, exam->track)
		if (idled_while_waited(moment))
			moment_add(&part, moment);
	/* A wait counts where it ends, which can be seconds after the idling. */
	if (part.busy_ns < least_ns && idled_while_waited(sum))
		idling = sum;
	queued = moment_tally(idling, ALL_OPS, SERIES_QUEUE);
	if (idling->busy_ns < least_ns || queued.count < MIN_REQUESTS ||
	    tally_mean_ns(queued) < NS_PER_MS)
		return NO;
	/* A request that has yet to end is busy time too, and in no device time. */
	if (idling->busy_ns - time_in(idling, SERIES_DEVICE) >
	    queued.count * BFQ_IDLE_NS)
		return NO;
	cite(evidence,
	     "For %s the bfq scheduler kept requests waiting %s each, while the disk had none for over a third of that time.",
	     duration(idling->busy_ns).text,
	     duration(tally_mean_ns(queued)).text);
	suggest_setting(exam->disk->name, "queue/scheduler", "mq-deadline",
			evidence);
	if (idling->busy_ns <= sum->busy_ns / 2)
		evidence->explains = 0;
	return SURE;
}
