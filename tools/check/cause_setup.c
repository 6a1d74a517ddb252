// SPDX-License-Identifier: GPL-2.0-only
/* How a drive was set up, where the requests that this would slow are slow. */
#include "check/cause.h"
#include "link/board.h"

/* Half a turn of a slow platter: a cache takes a write in far less. */
#define HALF_A_TURN_NS (5.5 * NS_PER_MS)
/* The slowest healthy flash, other than cards and sticks, writes within this. */
#define SLOW_FLASH_WRITE_NS (4 * NS_PER_MS)
/* No healthy NVMe drive in published benchmarks takes so long for a small read. */
#define SLOW_NVME_READ_NS (300 * NS_PER_US)
/* Below this rate, a write's time is not just that of its bytes. */
#define SLOW_BYTES_PER_S 50e6
/* Requests that have less of the disk's time than this are not what slows it. */
#define LEAST_SHARE 0.25

/* What each of its main size took, beyond its bytes; 0 if they hardly matter. */
static double overhead_ns(const struct moment *sum, struct class class)
{
	struct tally own = moment_tally(sum, class.op, class.size);
	struct tally all = moment_tally(sum, ALL_OPS, SERIES_DEVICE);

	if (own.count < MIN_FOR_AVERAGE || own.sum_ns < MIN_BUSY_NS ||
	    (double)own.sum_ns < LEAST_SHARE * (double)all.sum_ns)
		return 0;
	return service_ns(sum, class) - (double)own.bytes / (double)own.count /
						SLOW_BYTES_PER_S * NS_PER_S;
}

static void cite_slow(const struct moment *sum, struct class class,
		      struct evidence *evidence)
{
	cite(evidence, ", and %s took %s each (the median).",
	     class_name(class.op, work_in(sum, sum, class)).text,
	     duration(median_ns(sum, class)).text);
}

/* Against reads of their size, or else against what such a medium should take. */
static bool writes_are_slow(const struct exam *exam, struct class writes)
{
	struct class reads = { BLKLAT_OP_READ, writes.size };
	double ns = overhead_ns(&exam->sum, writes);

	if (moment_tally(&exam->sum, reads.op, reads.size).count >=
	    MIN_FOR_AVERAGE)
		return ns >= NOTICEABLE_NS &&
		       median_ns(&exam->sum, writes) / FAR >=
			       median_ns(&exam->sum, reads);
	return ns >=
	       (is_rotational(exam->disk) ? SEEK_NS : SLOW_FLASH_WRITE_NS);
}

enum answer judge_alignment(const struct exam *exam,
			    const struct episode *run __maybe_unused,
			    struct evidence *evidence)
{
	struct class writes = main_class(&exam->sum, BLKLAT_OP_WRITE);
	const struct layer *partition;
	WORDS(name);
	WORDS(node);

	for_each_layer_of(partition, &exam->disk->layers, LAYER_PARTITION) {
		if (partition->figures[LAYER_WRITTEN] <
			    moment_bytes(&exam->sum, BLKLAT_OP_WRITE) / 2 ||
		    !writes_are_slow(exam, writes))
			continue;
		cite(evidence,
		     "%s does not begin at one of the drive's own blocks (an alignment_offset of %u bytes)",
		     words_name(&name, "%s", partition->device),
		     partition->offset);
		cite_slow(&exam->sum, writes, evidence);
		suggest(evidence,
			"The drive has to read a block before it can write a part of it. Make the partition again at a multiple of 1 MiB. That destroys what is on it, so back it up first. See where it begins.");
		suggest_command(
			evidence, "sudo fdisk -l %s",
			words_argument(&node, "/dev/%s",
				       disk_node(exam->disk->name).text));
		explain_short_waits(exam, evidence);
		return SURE;
	}
	return NO;
}

/* Of a USB disk that does not say, the kernel only assumes that it is off. */
enum answer judge_write_cache(const struct exam *exam,
			      const struct episode *run __maybe_unused,
			      struct evidence *evidence)
{
	struct class writes = main_class(&exam->sum, BLKLAT_OP_WRITE);
	WORDS(device);

	if (queue_get(&exam->disk->queue, QUEUE_WRITE_CACHE) ||
	    !is_hard_disk(exam->disk) ||
	    overhead_ns(&exam->sum, writes) < HALF_A_TURN_NS)
		return NO;
	cite(evidence,
	     "Its write_cache is \"write through\", so each write waits for the platter");
	cite_slow(&exam->sum, writes, evidence);
	suggest(evidence,
		"Unless that is meant, switch the cache on, and compare. A power cut can then cost data that was not yet synced.");
	suggest_command(
		evidence, "echo 'write back' | sudo tee %s/*/cache_type",
		words_argument(&device, "/sys/block/%s/device/scsi_disk",
			       exam->disk->name));
	advise(evidence, "Writing \"write through\" there undoes it.");
	explain_short_waits(exam, evidence);
	return SURE;
}

enum answer judge_host_memory(const struct exam *exam,
			      const struct episode *run __maybe_unused,
			      struct evidence *evidence)
{
	struct class reads = main_class(&exam->sum, BLKLAT_OP_READ);

	if (queue_get(&exam->disk->queue, QUEUE_HMB) ||
	    overhead_ns(&exam->sum, reads) <= 0 ||
	    service_ns(&exam->sum, reads) < SLOW_NVME_READ_NS)
		return NO;
	cite(evidence,
	     "The drive asks for a host memory buffer, to keep its map of blocks in, but has none");
	cite_slow(&exam->sum, reads, evidence);
	suggest(evidence,
		"See in dmesg why. If the buffer is above a limit, add nvme.max_host_mem_size_mb=128 to %s, reboot, and compare. That takes up to so much RAM; remove it to undo that.",
		kernel_command_line(exam->snapshot->host.board));
	suggest_dmesg("host mem", evidence);
	return SURE;
}
