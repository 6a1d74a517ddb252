// SPDX-License-Identifier: GPL-2.0-only
/* A volume takes much longer than the disks under it. */
#include <math.h>
#include <string.h>

#include "check/cause.h"

/* Parity takes a read and then a write, so twice as long is still healthy. */
#define SLOWER 2.5
/* It had requests for this part of the run. */
#define LEAST_BUSY 0.1

/* @copies: it can keep its disks busy with I/O of its own making. */
static const struct reason {
	const char *type, *name;
	bool copies;
	const char *suggestion, *command;
} reasons[] = {
	{ "crypt", "dm-crypt", false,
	  "Encryption is the likely limit. Compare that with the cipher's own speed on this CPU.",
	  "cryptsetup benchmark" },
	{ "snapshot", "with a snapshot", true,
	  "A snapshot is the likely reason: it copies the old data at each first write. Remove it once you no longer need the data that it keeps. LVM lists its snapshots with their origins.",
	  "sudo lvs" },
	{ "thin", "a thin volume", true,
	  "At each first write to a block, the pool likely zeroes it, or copies it for a snapshot. Write the same blocks again, and compare.",
	  NULL },
	{ "integrity", "dm-integrity", true,
	  "Its journal is the likely reason: that writes all data twice, so that a crash cannot cost any.",
	  NULL },
	{ "raid", NULL, false,
	  "The array's own thread is the likely limit. See whether it fills a CPU, or is rebuilding.",
	  "top -b -n 1 | head -n 15; cat /proc/mdstat" },
	{ "", NULL, false,
	  "The time goes in that volume, so a faster drive would not help. See what it is made of.",
	  "sudo dmsetup table" },
};

/* What the disks under a volume did between them, for it and for others. */
struct beneath {
	size_t disks;
	double requests, bytes, request_ns, busy_ns;
};

static const struct reason *reason_for(const struct layer *volume)
{
	const struct reason *reason = reasons;

	while (strncmp(volume->type, reason->type, strlen(reason->type)) != 0)
		reason++;
	return reason;
}

static struct beneath beneath_of(const struct exam *exam,
				 const struct layer *volume)
{
	struct beneath sum = {};
	const struct disk *disk;
	enum blklat_op op;

	for_each_disk(disk, exam->snapshot) {
		double ns = 0;

		if (!layers_find(&disk->layers, volume) ||
		    disk->busy_ns == UNKNOWN)
			continue;
		for_each_op(op) {
			ns += (double)disk->ops[op].total.sum_ns;
			sum.requests += (double)disk->ops[op].total.count;
			sum.bytes += op_moves_data(op) ?
					     (double)disk->ops[op].bytes :
					     0;
		}
		sum.disks++;
		sum.request_ns += ns;
		sum.busy_ns += fmin(ns, (double)disk->busy_ns);
	}
	return sum;
}

static double mean_ns(const struct layer *volume)
{
	return (double)volume->figures[LAYER_REQUEST_NS] /
	       fmax((double)volume->figures[LAYER_REQUESTS], 1);
}

static double busy_ns(const struct layer *volume)
{
	return (double)min_u64(volume->figures[LAYER_BUSY_NS],
			       volume->figures[LAYER_REQUEST_NS]);
}

/*
 * Its time includes the wait for a tag below, which the disks' leaves out. So they
 * must also have been idle meanwhile, or have moved far more than it was given.
 */
static bool is_slow(const struct layer *volume, struct beneath beneath)
{
	double theirs_ns = beneath.request_ns / beneath.requests;

	if (!(mean_ns(volume) >=
	      fmax(SLOWER * theirs_ns, theirs_ns + NOTICEABLE_NS)))
		return false;
	return busy_ns(volume) >= SLOWER * beneath.busy_ns ||
	       (reason_for(volume)->copies &&
		beneath.bytes >= 2 * (double)volume->figures[LAYER_BYTES]);
}

/* Writers also wait at the dirty limit, but above any volume. */
static bool was_throttled(const struct exam *exam)
{
	const struct episode *hold;

	for_each_episode(hold, exam, EPISODE_HOLD)
		if (hold->limit->kind <= LIMIT_LATENCY)
			return true;
	return false;
}

static void tell_volume(const struct exam *exam, const struct layer *volume,
			struct evidence *evidence)
{
	struct beneath beneath = beneath_of(exam, volume);
	const struct reason *reason = reason_for(volume);
	const char *kind = reason->name ?: volume->type;
	WORDS(name);

	words_name(&name, "%s", *volume->name ? volume->name : volume->device);
	if (*kind) {
		words_add(&name, " (");
		words_name(&name, "%s", kind);
		words_add(&name, ")");
	}
	cite(evidence,
	     "A request to %s took %s on average, and one to the %s under it %s.",
	     words_text(&name),
	     duration((uint64_t)fmin(mean_ns(volume), 0x1p63)).text,
	     beneath.disks > 1 ? "disks" : "disk",
	     duration((uint64_t)(beneath.request_ns / beneath.requests)).text);
	if (volume->traits & TRAIT_NO_AES) {
		suggest(evidence,
			"This CPU has no AES instructions, which is the likely reason if the volume uses AES. See how much faster Adiantum is. Changing the cipher rewrites all the data, so back up first.");
		suggest_command(
			evidence,
			"cryptsetup benchmark -c aes-xts-plain64; cryptsetup benchmark -c xchacha12,aes-adiantum");
		return;
	}
	suggest(evidence, "%s", reason->suggestion);
	if (reason->command)
		suggest_command(evidence, "%s", reason->command);
}

enum answer judge_volumes(const struct exam *exam,
			  const struct episode *run __maybe_unused,
			  struct evidence *evidence)
{
	const struct layer *volume, *lowest = NULL;
	const char *why = NULL;
	struct beneath beneath;

	if (!exam->disk->queue.scheduler[0])
		return cannot_tell(evidence, not_read);
	if (disk_requests(exam->disk) < MIN_FOR_AVERAGE)
		return cannot_tell(evidence, too_little_io);
	for_each_layer_of(volume, &exam->disk->layers, LAYER_VOLUME) {
		if (volume->figures[LAYER_REQUESTS] < MIN_FOR_AVERAGE ||
		    busy_ns(volume) <
			    fmax(MIN_BUSY_NS,
				 LEAST_BUSY * (double)exam->disk->window_ns))
			continue;
		beneath = beneath_of(exam, volume);
		if (beneath.disks < volume->disks)
			why = "not all the disks of its volume were seen at work";
		/* A wait at a limit on the disk is a part of the volume's time. */
		else if (was_throttled(exam))
			why = "a limit held I/O back";
		/* All that lie over a slow one are slow too. */
		else if (is_slow(volume, beneath) &&
			 (!lowest || volume->height < lowest->height))
			lowest = volume;
	}
	if (!lowest)
		return why ? cannot_tell(evidence, why) : NO;
	tell_volume(exam, lowest, evidence);
	return SURE;
}
