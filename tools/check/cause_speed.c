// SPDX-License-Identifier: GPL-2.0-only
/* What limits a disk. Every disk has a limit, so all of this is only info. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "check/cause.h"
#include "link/transport.h"

/* Shares of the data ceiling: real drives reach the first, at their best. */
#define NEAR_CEILING 0.8
#define FAR_BELOW_CEILING 0.5
#define CRAWLING 0.1
/* Busy time is counted in ticks, so a rate can be somewhat too high. */
#define BEYOND_CEILING 1.25
/* Drives reach their best rate with so many requests in flight, of this size. */
#define DEEP_QUEUE 4
#define LARGE_BYTES 65536
/* This share of the time, spent on anything else, spoils a rate. */
#define SPOILING 0.25

/* Fewer than this give no mean. */
#define MIN_FLUSHES 5
/* Healthy drives take less than so many times a read for a write, or a flush. */
#define WRITE_FACTOR 5
#define FLUSH_FACTOR 20
/* Programs feel nothing of flushes that are shorter than the first. */
#define NOTICEABLE_FLUSH_NS (5 * NS_PER_MS)
#define LONG_FLUSH_NS (20 * NS_PER_MS)

static const char too_few_reads[] = "too few reads to compare with";
static const char see_the_figures[] = "the load's own figures say that";

static struct tally reads_and_writes(const struct moment *sum,
				     unsigned int series)
{
	struct tally both = moment_tally(sum, BLKLAT_OP_READ, series);
	struct tally writes = moment_tally(sum, BLKLAT_OP_WRITE, series);

	both.count += writes.count;
	both.sum_ns += writes.sum_ns;
	return both;
}

/* An average over a deep load and a shallow one describes neither. */
static bool is_mostly_one_size(const struct moment *sum)
{
	struct tally all = reads_and_writes(sum, SERIES_DEVICE), some;
	uint64_t of_all_ops_ns =
		moment_tally(sum, ALL_OPS, SERIES_DEVICE).sum_ns;

	/* Flushes and discards take the disk's time, and move nothing. */
	if ((double)(of_all_ops_ns - all.sum_ns) >
	    SPOILING * (double)sum->busy_ns)
		return false;
	for (unsigned int size = 0; size < BLKLAT_SIZES; size++) {
		some = reads_and_writes(sum, size);
		if (some.count >= all.count / 2 &&
		    some.sum_ns >= all.sum_ns / 2)
			return true;
	}
	return false;
}

/* Of the run on its main link; of our own load, the one @phase that can tell. */
static struct moment telling_part(const struct exam *exam,
				  enum load_phase phase)
{
	return track_sum(exam->track,
			 track_has_load(exam->track) ? (int)phase : ANY,
			 (int)track_main_link(exam->track));
}

/* Short stalls are a part of how fast a drive is, so only the longest counts. */
static bool was_held_up(const struct disk *disk)
{
	uint64_t mishaps = !!disk->trouble.stalls +
			   disk_count(disk, OP_TIMEOUTS) +
			   disk->ops[BLKLAT_OP_READ].counts[OP_ERRORS] +
			   disk->ops[BLKLAT_OP_WRITE].counts[OP_ERRORS];

	return (double)mishaps *
		       (double)slowest_ns(disk, BLKLAT_TIME_DEVICE, false) >=
	       SPOILING * (double)min_u64(disk->busy_ns, disk->window_ns);
}

static const struct link *main_link(const struct exam *exam)
{
	return &exam->track->links[track_main_link(exam->track)];
}

static double rate_of(const struct moment *sum, uint64_t bytes)
{
	return busy_rate(bytes, sum->busy_ns, sum->watched_ns);
}

/* PCIe carries its full rate in each direction at once. */
static double rate_on(const struct link *link, const struct moment *sum)
{
	uint64_t bytes = moment_bytes(sum, ALL_OPS);
	uint64_t read = moment_bytes(sum, BLKLAT_OP_READ);

	return rate_of(sum, transports[link->type]->duplex ?
				    max_u64(read, bytes - read) :
				    bytes);
}

static const char *why_no_rate(const struct link *link,
			       const struct moment *sum)
{
	if (!link_judge(link).data_bytes_per_s)
		return "the link's ceiling is not known";
	if (sum->busy_ns == UNKNOWN)
		return iostats_is_off;
	if (sum->busy_ns < MIN_BUSY_NS || !moment_bytes(sum, ALL_OPS))
		return too_little_io;
	if (ceiling_share(link, rate_on(link, sum)) > BEYOND_CEILING)
		return "faster than its link, which has changed or is virtual";
	return NULL;
}

static struct label ceiling_of(const struct link *link)
{
	return throughput((double)link_judge(link).data_bytes_per_s);
}

typedef enum answer limit_fn(const struct exam *exam, enum load_phase phase,
			     struct evidence *evidence);

/* A load that writes can find each direction at a limit of its own. */
static enum answer in_each_direction(limit_fn *judge_limit,
				     const struct exam *exam,
				     struct evidence *evidence)
{
	enum answer reads = judge_limit(exam, LOAD_SEQUENTIAL, evidence),
		    writes;

	if (!track_has_writes(exam->track))
		return reads;
	writes = judge_limit(exam, LOAD_SEQUENTIAL_WRITE, evidence);
	return reads > writes ? reads : writes;
}

static const char *verb_of(const struct exam *exam, enum load_phase phase)
{
	if (!track_has_writes(exam->track))
		return "moved";
	return phase == LOAD_SEQUENTIAL ? "read" : "wrote";
}

/* What it would not help with: nothing to say, once both directions are known. */
static const char *scope_of(const struct exam *exam, enum load_phase phase,
			    struct evidence *evidence)
{
	bool both = evidence->suggestion.length;

	words_clear(&evidence->suggestion);
	words_clear(&evidence->command);
	if (both || !track_has_writes(exam->track))
		return "";
	return phase == LOAD_SEQUENTIAL ? " with reads" : " with writes";
}

static enum answer is_link_bound(const struct exam *exam, enum load_phase phase,
				 struct evidence *evidence)
{
	SCOPED(moment, sum) = telling_part(exam, phase);
	const struct link *link = main_link(exam);
	double rate = rate_on(link, &sum), share = ceiling_share(link, rate);

	if (why_no_rate(link, &sum))
		return cannot_tell(evidence, why_no_rate(link, &sum));
	if (share < NEAR_CEILING)
		return NO;
	words_say(&evidence->text,
		  "While busy it %s %s, which is %.0f%% of the link's %s.",
		  verb_of(exam, phase), throughput(rate).text, 100 * share,
		  ceiling_of(link).text);
	suggest(evidence,
		"A faster drive would not help%s: see whether the link can go faster.",
		scope_of(exam, phase, evidence));
	suggest_blklat(exam, "link", evidence);
	return SURE;
}

enum answer judge_link_bound(const struct exam *exam,
			     const struct episode *run __maybe_unused,
			     struct evidence *evidence)
{
	return in_each_direction(is_link_bound, exam, evidence);
}

/* Some disks take one request at a time, and the rest wait in the kernel. */
static double busy_depth(const struct moment *sum)
{
	return (double)max_u64(reads_and_writes(sum, SERIES_DEVICE).sum_ns,
			       reads_and_writes(sum, SERIES_TOTAL).sum_ns) /
	       (double)sum->busy_ns;
}

/* Both directions count: they may have taken turns, each at the link's limit. */
static enum answer is_drive_bound(const struct exam *exam,
				  enum load_phase phase,
				  struct evidence *evidence)
{
	SCOPED(moment, sum) = telling_part(exam, phase);
	const struct link *link = main_link(exam);
	uint64_t bytes = moment_bytes(&sum, ALL_OPS), mean_bytes;
	double rate = rate_of(&sum, bytes), share = ceiling_share(link, rate);
	const char *scope;

	if (why_no_rate(link, &sum))
		return cannot_tell(evidence, why_no_rate(link, &sum));
	if (busy_depth(&sum) < DEEP_QUEUE)
		return cannot_tell(evidence,
				   "the queue was too shallow to find a limit");
	if (!sum.phase && !is_mostly_one_size(&sum))
		return cannot_tell(evidence,
				   "the load was too mixed to find a limit");
	if (was_held_up(exam->disk))
		return cannot_tell(
			evidence,
			"stalls, failures or timeouts took too much of the time");
	if (share >= FAR_BELOW_CEILING)
		return NO;
	/* Then the drive is not what the work was waiting for. */
	if (!exam->snapshot->since_load && sum.busy_ns < sum.watched_ns / 2)
		return cannot_tell(evidence,
				   "the disk was idle for most of the run");
	mean_bytes =
		bytes / max_u64(moment_requests(&sum, BLKLAT_OP_READ) +
					moment_requests(&sum, BLKLAT_OP_WRITE),
				1);
	words_say(
		&evidence->text,
		"With %.0f requests of about %s in flight the drive %s %s, only %.0f%% of the link's %s.",
		busy_depth(&sum), binary_size(mean_bytes).text,
		verb_of(exam, phase), throughput(rate).text, 100 * share,
		ceiling_of(link).text);
	scope = scope_of(exam, phase, evidence);
	if (verdict_is_fault(link_judge(&exam->disk->link).verdict) ||
	    track_link_lapsed(exam->track, exam->disk))
		suggest(evidence,
			"Fix the link first, and then measure again.");
	else
		suggest(evidence,
			"A faster link would not help%s. %s faster drive would.",
			scope,
			mean_bytes < LARGE_BYTES ? "Larger requests or a" :
						   "A");
	return SURE;
}

enum answer judge_drive_bound(const struct exam *exam,
			      const struct episode *run __maybe_unused,
			      struct evidence *evidence)
{
	return in_each_direction(is_drive_bound, exam, evidence);
}

enum answer judge_queueing(const struct exam *exam,
			   const struct episode *run __maybe_unused,
			   struct evidence *evidence)
{
	/* The other phase fills the queue on purpose. */
	SCOPED(moment, sum) = telling_part(exam, LOAD_RANDOM);
	const struct disk *disk = exam->disk;
	uint64_t queued_ns = moment_tally(&sum, ALL_OPS, SERIES_QUEUE).sum_ns;
	uint64_t total_ns = moment_tally(&sum, ALL_OPS, SERIES_TOTAL).sum_ns;
	uint64_t count = moment_tally(&sum, ALL_OPS, SERIES_TOTAL).count;

	if (count < MIN_FOR_AVERAGE)
		return cannot_tell(evidence, disk->busy_ns == UNKNOWN ?
						     iostats_is_off :
						     too_little_io);
	if (queued_ns <= total_ns / 2 || queued_ns / count < NOTICEABLE_NS)
		return NO;

	cite(evidence,
	     "Requests spent %.0f%% of their time, %s each, queued in the kernel and not in the device.",
	     100 * (double)queued_ns / (double)total_ns,
	     duration(queued_ns / count).text);
	/* With one request at a time there is no other to wait behind. */
	if (total_ns / 2 < excess(sum.busy_ns, disk->trouble.oldest_stuck_ns))
		suggest(evidence,
			"Few were waiting at once, so the scheduler or the driver may have held them back.%s",
			disk_count(disk, OP_REQUEUES) ?
				" \"blklat hist\" shows how many the driver gave back." :
				"");
	else
		suggest(evidence,
			"Programs send requests faster than the disk finishes them. Send less at a time, or let %sionice put urgent work first.",
			strcmp(disk->queue.scheduler, "bfq") ?
				"the bfq scheduler and " :
				"");
	if (slowest_ns(disk, BLKLAT_TIME_DEVICE, false) >= disk->slow_ns ||
	    slowest_ns(disk, BLKLAT_TIME_DEVICE, true) >= disk->slow_ns)
		evidence->explains = 0;
	return SURE;
}

static bool has_enough(const struct size_stats *stats)
{
	return stats->device.count >= MIN_FOR_AVERAGE && stats->device.sum_ns &&
	       stats->bytes;
}

/* By the request or by the byte, whichever is kinder to the write. */
static double times_slower(const struct size_stats *write,
			   const struct size_stats *read)
{
	double time =
		(double)write->device.sum_ns / (double)read->device.sum_ns;

	return time *
	       fmin((double)read->device.count / (double)write->device.count,
		    (double)read->bytes / (double)write->bytes);
}

static struct label mean_size(const struct size_stats *stats)
{
	return binary_size(stats->bytes / stats->device.count);
}

/* Those of the size nearest to @size, or NULL if no size has enough. */
static const struct size_stats *nearest_in_size(const struct size_stats *reads,
						int size)
{
	int i, nearest = -1;

	for (i = 0; i < (int)BLKLAT_SIZES; i++)
		if (has_enough(&reads[i]) &&
		    (nearest < 0 || abs(i - size) <= abs(nearest - size)))
			nearest = i;
	return nearest < 0 ? NULL : &reads[nearest];
}

static bool slower_than_reads(const struct exam *exam,
			      const struct size_stats *write,
			      const struct size_stats *read,
			      struct evidence *evidence)
{
	double factor = times_slower(write, read);

	if (factor < WRITE_FACTOR)
		return false;
	cite(evidence,
	     "Writes are %.0f times as slow as reads: a write of %s took %s on average, and a read of %s took %s.",
	     factor, mean_size(write).text,
	     duration(hist_mean_ns(&write->device)).text, mean_size(read).text,
	     duration(hist_mean_ns(&read->device)).text);
	suggest(evidence,
		"Compare both at the same queue depth: writes that are queued deeper take longer for that alone.");
	advise_on_room(exam, &exam->sum, evidence);
	return true;
}

/* At least this: requests that overlap took no longer than the disk was busy. */
static double least_rate(const struct disk *disk,
			 const struct size_stats *stats)
{
	return busy_rate(stats->bytes, stats->device.sum_ns, disk->busy_ns);
}

/* For when there are no reads, or their times are those of a deep queue. */
static bool slower_than_link(const struct exam *exam,
			     const struct size_stats *write,
			     const struct size_stats *same_reads,
			     struct evidence *evidence)
{
	double rate = least_rate(exam->disk, write), share;

	/* No drive fills its link with small writes. */
	if (write->bytes / write->device.count < LARGE_BYTES &&
	    exam->disk->busy_ns / write->device.count < NOTICEABLE_NS)
		return false;
	if (same_reads && least_rate(exam->disk, same_reads) < 2 * rate)
		return false;
	share = ceiling_share(main_link(exam), rate);
	if (share < 0 || share >= CRAWLING)
		return false;
	cite(evidence,
	     "Writes of %s moved %s, only %.1f%% of the link's ceiling.",
	     mean_size(write).text, throughput(rate).text, 100 * share);
	suggest(evidence, "See whether reads are as slow.");
	suggest_blklat(exam, "check --load", evidence);
	advise_on_room(exam, &exam->sum, evidence);
	return true;
}

enum answer judge_writes(const struct exam *exam,
			 const struct episode *run __maybe_unused,
			 struct evidence *evidence)
{
	const struct size_stats *reads = exam->disk->ops[BLKLAT_OP_READ].sizes;
	const struct size_stats *read, *write;
	const char *why = too_few_writes;

	if (track_has_writes(exam->track))
		return cannot_tell(evidence, see_the_figures);
	/* The largest first: those tell most. */
	for (int size = BLKLAT_SIZES; size--;) {
		write = &exam->disk->ops[BLKLAT_OP_WRITE].sizes[size];
		if (!has_enough(write))
			continue;
		read = nearest_in_size(reads, size);
		why = read ? NULL : too_few_reads;
		/* A few long waits among quick writes are stalls, or wakes. */
		if (min_u64(hist_mean_ns(&write->device),
			    hist_percentile_ns(&write->device, P50)) <
		    NOTICEABLE_NS)
			continue;
		if (read && slower_than_reads(exam, write, read, evidence))
			return SURE;
		if ((!read || read == &reads[size]) &&
		    slower_than_link(exam, write, read, evidence))
			return SURE;
		if (read && read->device.sum_ns > exam->disk->busy_ns &&
		    write->device.sum_ns <= exam->disk->busy_ns)
			return cannot_tell(
				evidence,
				"the reads were queued too deep to compare with");
	}
	return why ? cannot_tell(evidence, why) : NO;
}

enum answer judge_flushes(const struct exam *exam,
			  const struct episode *run __maybe_unused,
			  struct evidence *evidence)
{
	const struct disk *disk = exam->disk;
	const struct hist *flush = &disk->ops[BLKLAT_OP_FLUSH].device;
	const struct hist *read = &disk->ops[BLKLAT_OP_READ].device;
	SCOPED(hist, all) = disk_device_hist(disk);
	uint64_t mean_ns = hist_mean_ns(flush);
	bool much_of_the_work, most_of_the_time, far_above_reads;

	if (track_has_writes(exam->track))
		return cannot_tell(evidence, see_the_figures);
	if (flush->count < MIN_FLUSHES)
		return cannot_tell(evidence, "too few flushes");
	much_of_the_work = mean_ns >= NOTICEABLE_FLUSH_NS &&
			   (double)flush->sum_ns >=
				   SPOILING * (double)all.sum_ns;
	most_of_the_time = mean_ns >= NOTICEABLE_NS &&
			   flush->sum_ns >= disk->window_ns / 2;
	far_above_reads = mean_ns >= LONG_FLUSH_NS &&
			  read->count >= MIN_FOR_AVERAGE &&
			  mean_ns / FLUSH_FACTOR >= hist_mean_ns(read);
	if (!much_of_the_work && !most_of_the_time && !far_above_reads)
		return mean_ns >= LONG_FLUSH_NS &&
				       read->count < MIN_FOR_AVERAGE ?
			       cannot_tell(evidence, too_few_reads) :
			       NO;

	cite(evidence,
	     "An fsync waits for a flush, and %" PRIu64
	     " flushes took %s on average: %.0f%% of all requests' time.",
	     flush->count, duration(mean_ns).text,
	     100 * (double)flush->sum_ns / (double)all.sum_ns);
	suggest(evidence,
		"Have the program sync less often, as with larger transactions.");
	if (is_flash(disk))
		advise(evidence,
		       "An SSD with power-loss protection flushes at once.");
	return SURE;
}
