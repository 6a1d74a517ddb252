// SPDX-License-Identifier: GPL-2.0-only
/* What limits a disk. Every disk has a limit, so all of this is only info. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "check/rules.h"
#include "link/transport.h"

#define NEAR_CEILING 0.8
#define FAR_BELOW_CEILING 0.5
#define DEEP_QUEUE 4
#define LARGE_BYTES 65536
/* Busy time is counted in ticks, so a rate can be somewhat too high. */
#define BEYOND_CEILING 1.25

#define MIN_REQUESTS 20
#define MIN_FLUSHES 5
#define WRITE_FACTOR 5
#define CRAWLING 0.1
#define FLUSH_FACTOR 20
#define NOTICEABLE_NS NS_PER_MS
#define NOTICEABLE_FLUSH_NS (5 * NS_PER_MS)
#define LONG_FLUSH_NS (20 * NS_PER_MS)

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
	if (of_all_ops_ns - all.sum_ns > sum->busy_ns / 4)
		return false;
	for (unsigned int size = 0; size < BLKLAT_SIZES; size++) {
		some = reads_and_writes(sum, size);
		if (some.count >= all.count / 2 &&
		    some.sum_ns >= all.sum_ns / 2)
			return true;
	}
	return false;
}

static double busy_rate(const struct moment *sum, uint64_t bytes)
{
	return (double)bytes * NS_PER_S / (double)sum->busy_ns;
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
static uint64_t mishaps(const struct disk *disk)
{
	return !!disk->trouble.stalls + disk_count(disk, OP_TIMEOUTS) +
	       disk->ops[BLKLAT_OP_READ].counts[OP_ERRORS] +
	       disk->ops[BLKLAT_OP_WRITE].counts[OP_ERRORS];
}

const char *rule_throughput(struct exam *exam)
{
	const struct link *link =
		&exam->track->links[track_main_link(exam->track)];
	SCOPED(moment, sum) = telling_part(exam, LOAD_SEQUENTIAL);
	uint64_t ceiling = link_judge(link).data_bytes_per_s;
	uint64_t requests = moment_requests(&sum, BLKLAT_OP_READ) +
			    moment_requests(&sum, BLKLAT_OP_WRITE);
	uint64_t bytes = moment_bytes(&sum, ALL_OPS);
	uint64_t read = moment_bytes(&sum, BLKLAT_OP_READ);
	double rate, share, depth;

	if (!ceiling)
		return "the link's ceiling is not known";
	if (sum.busy_ns == UNKNOWN)
		return iostats_is_off;
	if (sum.busy_ns < MIN_BUSY_NS || !requests)
		return too_little_io;

	/* PCIe carries its full rate in each direction at once. */
	rate = busy_rate(&sum, transports[link->type]->duplex ?
				       max_u64(read, bytes - read) :
				       bytes);
	share = ceiling_share(link, rate);
	if (share > BEYOND_CEILING)
		return "faster than its link, which has changed or is virtual";
	if (share >= NEAR_CEILING) {
		inform(exam, "link-bound",
		       "The link is the limit: %s while busy is %.0f%% of its %s.",
		       throughput(rate).text, 100 * share,
		       throughput((double)ceiling).text);
		advise(exam,
		       "A faster drive would not help. \"blklat link\" says whether the link can go faster.");
		return NULL;
	}

	/* But the two may have taken turns, each at the link's limit. */
	rate = busy_rate(&sum, bytes);
	share = ceiling_share(link, rate);
	/* Some disks take one request at a time, and the rest wait in the kernel. */
	depth = (double)max_u64(reads_and_writes(&sum, SERIES_DEVICE).sum_ns,
				reads_and_writes(&sum, SERIES_TOTAL).sum_ns) /
		(double)sum.busy_ns;
	if (depth < DEEP_QUEUE)
		return "the queue was too shallow to find a limit";
	if (!sum.phase && !is_mostly_one_size(&sum))
		return "the load was too mixed to find a limit";
	if (was_held_up(exam->disk, mishaps(exam->disk)))
		return "stalls, failures or timeouts took too much of the time";
	if (share >= FAR_BELOW_CEILING)
		return NULL;
	inform(exam, "drive-bound",
	       "The link is not the limit: with %.0f requests of about %s in flight the drive moved %s, %.0f%% of the link's %s.",
	       depth, binary_size(bytes / requests).text, throughput(rate).text,
	       100 * share, throughput((double)ceiling).text);
	if (verdict_is_fault(link_judge(&exam->disk->link).verdict) ||
	    track_link_lapsed(exam->track, exam->disk))
		advise(exam, "Mend the link first, and then measure again.");
	else
		advise(exam,
		       "A faster link would not help. %s faster drive would.",
		       bytes / requests < LARGE_BYTES ? "Larger requests or a" :
							"A");
	return NULL;
}

const char *rule_queueing(struct exam *exam)
{
	/* The other phase fills the queue on purpose. */
	SCOPED(moment, sum) = telling_part(exam, LOAD_RANDOM);
	const struct disk *disk = exam->disk;
	uint64_t queued_ns = moment_tally(&sum, ALL_OPS, SERIES_QUEUE).sum_ns;
	uint64_t total_ns = moment_tally(&sum, ALL_OPS, SERIES_TOTAL).sum_ns;
	uint64_t count = moment_tally(&sum, ALL_OPS, SERIES_TOTAL).count;

	if (count < MIN_REQUESTS)
		return disk->busy_ns == UNKNOWN ? iostats_is_off :
						  too_little_io;
	if (queued_ns <= total_ns / 2 || queued_ns / count < NOTICEABLE_NS)
		return NULL;

	inform(exam, "queued",
	       "Requests spent %.0f%% of their time, %s each, queued in the kernel and not in the device.",
	       100 * (double)queued_ns / (double)total_ns,
	       duration(queued_ns / count).text);
	/* With one request at a time there is no other to wait behind. */
	if (total_ns / 2 < excess(sum.busy_ns, disk->trouble.oldest_stuck_ns))
		advise(exam,
		       "Few were waiting at once, so the scheduler or the driver may have held them back.%s",
		       disk_count(disk, OP_REQUEUES) ?
			       " \"blklat hist\" shows how many the driver gave back." :
			       "");
	else
		advise(exam,
		       "More is asked of the disk than it is given at once. Send less at a time, or let %sionice put urgent work first.",
		       strcmp(disk->queue.scheduler, "bfq") ?
			       "the bfq scheduler and " :
			       "");
	if (slowest_ns(disk, BLKLAT_TIME_DEVICE, false) < disk->slow_ns &&
	    slowest_ns(disk, BLKLAT_TIME_DEVICE, true) < disk->slow_ns)
		explains(exam, "slow-requests", 0, UNKNOWN);
	return NULL;
}

static bool has_enough(const struct size_stats *stats)
{
	return stats->device.count >= MIN_REQUESTS && stats->device.sum_ns &&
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

static void advise_on_writes(struct exam *exam, const struct size_stats *write)
{
	SCOPED(moment, run) = track_sum(exam->track, ANY, ANY);

	if (is_rotational(exam->disk) &&
	    write->bytes / write->device.count < LARGE_BYTES)
		advise(exam,
		       " The kernel takes it for a hard disk, where each scattered write costs a seek.");
	advise_on_room(exam, &run);
}

static bool slower_than_reads(struct exam *exam, const struct size_stats *write,
			      const struct size_stats *read)
{
	double factor = times_slower(write, read);

	if (factor < WRITE_FACTOR)
		return false;
	inform(exam, "slow-writes",
	       "Writes are %.0f times as slow as reads: %s for %s, against %s for %s.",
	       factor, duration(hist_mean_ns(&write->device)).text,
	       mean_size(write).text,
	       duration(hist_mean_ns(&read->device)).text,
	       mean_size(read).text);
	advise(exam,
	       "Writes that are queued deeper take longer for that alone, so compare both at one depth.");
	advise_on_writes(exam, write);
	return true;
}

/* At least this: requests that overlap took no longer than the disk was busy. */
static double least_rate(const struct disk *disk,
			 const struct size_stats *stats)
{
	uint64_t took_ns = min_u64(stats->device.sum_ns, disk->busy_ns);

	return (double)stats->bytes * NS_PER_S / (double)max_u64(took_ns, 1);
}

/* For when there are no reads, or their times are those of a deep queue. */
static bool slower_than_link(struct exam *exam, const struct size_stats *write,
			     const struct size_stats *same_reads)
{
	double rate = least_rate(exam->disk, write), share;

	/* No drive fills its link with small writes. */
	if (write->bytes / write->device.count < LARGE_BYTES &&
	    exam->disk->busy_ns / write->device.count < NOTICEABLE_NS)
		return false;
	if (same_reads && least_rate(exam->disk, same_reads) < 2 * rate)
		return false;
	share = ceiling_share(&exam->track->links[track_main_link(exam->track)],
			      rate);
	if (share < 0 || share >= CRAWLING)
		return false;
	inform(exam, "slow-writes",
	       "Writes of %s moved %s, only %.1f%% of the link's ceiling.",
	       mean_size(write).text, throughput(rate).text, 100 * share);
	advise(exam,
	       "\"sudo blklat check --load\" shows whether reads are as slow.");
	advise_on_writes(exam, write);
	return true;
}

const char *rule_writes(struct exam *exam)
{
	const struct size_stats *reads = exam->disk->ops[BLKLAT_OP_READ].sizes;
	const struct size_stats *read, *write;
	const char *why = "too few writes";

	/* The largest first: those tell most. */
	for (int size = BLKLAT_SIZES; size--;) {
		write = &exam->disk->ops[BLKLAT_OP_WRITE].sizes[size];
		if (!has_enough(write))
			continue;
		read = nearest_in_size(reads, size);
		why = read ? NULL : "too few reads to compare with";
		if (hist_mean_ns(&write->device) < NOTICEABLE_NS)
			continue;
		if (read && slower_than_reads(exam, write, read))
			return NULL;
		if ((!read || read == &reads[size]) &&
		    slower_than_link(exam, write, read))
			return NULL;
		if (read && read->device.sum_ns > exam->disk->busy_ns &&
		    write->device.sum_ns <= exam->disk->busy_ns)
			return "the reads were queued too deep to compare with";
	}
	return why;
}

const char *rule_flushes(struct exam *exam)
{
	const struct disk *disk = exam->disk;
	const struct hist *flush = &disk->ops[BLKLAT_OP_FLUSH].device;
	const struct hist *read = &disk->ops[BLKLAT_OP_READ].device;
	SCOPED(hist, all) = disk_device_hist(disk);
	uint64_t mean_ns = hist_mean_ns(flush);
	bool much_of_the_work, most_of_the_time, far_above_reads;

	if (flush->count < MIN_FLUSHES)
		return "too few flushes";
	much_of_the_work = mean_ns >= NOTICEABLE_FLUSH_NS &&
			   flush->sum_ns >= all.sum_ns / 4;
	most_of_the_time = mean_ns >= NOTICEABLE_NS &&
			   flush->sum_ns >= disk->window_ns / 2;
	far_above_reads = mean_ns >= LONG_FLUSH_NS &&
			  read->count >= MIN_REQUESTS &&
			  mean_ns / FLUSH_FACTOR >= hist_mean_ns(read);
	if (!much_of_the_work && !most_of_the_time && !far_above_reads)
		return mean_ns >= LONG_FLUSH_NS && read->count < MIN_REQUESTS ?
			       "too few reads to compare with" :
			       NULL;

	inform(exam, "slow-flushes",
	       "An fsync waits for a flush, and %" PRIu64
	       " flushes took %s on average: %.0f%% of all requests' time.",
	       flush->count, duration(mean_ns).text,
	       100 * (double)flush->sum_ns / (double)all.sum_ns);
	advise(exam,
	       "Have the program sync less often, or for more at a time.%s",
	       is_flash(disk) ?
		       " An SSD with power-loss protection flushes at once." :
		       "");
	return NULL;
}
