// SPDX-License-Identifier: GPL-2.0-only
/* The way that a file system is mounted holds programs up. */
#include <math.h>

#include "check/cause.h"

/* As "/data (ext4 on sda1)", or without names "ext4 on sda1". */
static const char *mount_name(struct words *words, const struct layer *mount)
{
	if (!*mount->device) {
		words_add(words, "a file system");
		return words_text(words);
	}
	if (*mount->name) {
		words_name(words, "%s", mount->name);
		words_add(words, " (");
	}
	words_name(words, "%s on %s", mount->type, mount->device);
	words_add(words, "%s", *mount->name ? ")" : "");
	return words_text(words);
}

/* A program's own waits say more than the disk's time. */
static bool writes_wait(const struct exam *exam)
{
	const struct program *program = &exam->snapshot->program;
	const struct moment *sum = &exam->sum;
	uint64_t ns = moment_tally(sum, BLKLAT_OP_WRITE, SERIES_DEVICE).sum_ns +
		      moment_tally(sum, BLKLAT_OP_FLUSH, SERIES_DEVICE).sum_ns;

	if (program_waits(exam))
		return program_share(program, ACTIVITY_WRITE) +
			       program_share(program, ACTIVITY_SYNC) >=
		       WAITING_SHARE;
	return ns >= MIN_BUSY_NS &&
	       (exam->snapshot->since_load ||
		(double)ns >= WAITING_SHARE * (double)sum->watched_ns);
}

enum answer judge_sync_mount(const struct exam *exam,
			     const struct episode *run __maybe_unused,
			     struct evidence *evidence)
{
	const struct op_stats *writes = &exam->disk->ops[BLKLAT_OP_WRITE];
	const struct layer *mount;
	WORDS(name);
	WORDS(place);

	if (!exam->disk->queue.scheduler[0])
		return cannot_tell(evidence, not_read);
	if (writes->device.count < MIN_FOR_AVERAGE)
		return cannot_tell(evidence, too_few_writes);
	for_each_layer_of(mount, &exam->disk->layers, LAYER_MOUNT) {
		if (!(mount->traits & TRAIT_SYNC) || !writes_wait(exam) ||
		    mount->figures[LAYER_WRITTEN] < writes->bytes / 2)
			continue;
		cite(evidence,
		     "Each write to %s waits until it is on the disk, since that is mounted with the \"sync\" option.",
		     mount_name(&name, mount));
		suggest(evidence,
			"Mount it without. A power cut, or unplugging it while mounted, can then cost the latest writes.");
		suggest_command(evidence, "sudo mount -o remount,async %s",
				*mount->name ? words_argument(&place, "%s",
							      mount->name) :
					       words_argument(&place, "/dev/%s",
							      mount->device));
		advise(evidence,
		       "To keep that, take \"sync\" out of /etc/fstab.");
		explain_short_waits(exam, evidence);
		return SURE;
	}
	return NO;
}

/* The mount that the program waited on longest, in that way; or NULL. */
static const struct layer *most_awaited(const struct exam *exam,
					enum layer_figure figure)
{
	const struct layer *mount, *most = NULL;

	for_each_layer_of(mount, &exam->disk->layers, LAYER_MOUNT)
		if (mount->figures[figure] > (most ? most->figures[figure] : 0))
			most = mount;
	return most;
}

enum answer judge_frozen(const struct exam *exam,
			 const struct episode *run __maybe_unused,
			 struct evidence *evidence)
{
	const struct layer *mount = most_awaited(exam, LAYER_FROZEN_NS);
	WORDS(name);
	WORDS(place);

	/* A wait for a cgroup's lock looks the same, but is never that long. */
	if (!mount || mount->figures[LAYER_FROZEN_NS] < ALARMING_NS)
		return NO;
	cite(evidence, "The program waited for %s on %s, which was frozen.",
	     duration(mount->figures[LAYER_FROZEN_NS]).text,
	     mount_name(&name, mount));
	suggest(evidence,
		"A backup or a snapshot freezes it, and should thaw it at once. If it is still frozen and none is running, thaw it with fsfreeze.");
	if (*mount->name)
		suggest_command(evidence, "sudo fsfreeze --unfreeze %s",
				words_argument(&place, "%s", mount->name));
	return SURE;
}

enum answer judge_fuse(const struct exam *exam,
		       const struct episode *run __maybe_unused,
		       struct evidence *evidence)
{
	double wall_ns = (double)program_wall_ns(&exam->snapshot->program), ns;
	const struct layer *mount;
	WORDS(name);

	for_each_layer_of(mount, &exam->disk->layers, LAYER_MOUNT)
		if (mount->traits & TRAIT_FUSE && !wall_ns)
			return cannot_tell(
				evidence,
				"waits for FUSE show only in a command, or with --pid");
	mount = most_awaited(exam, LAYER_FUSE_NS);
	ns = mount ? (double)mount->figures[LAYER_FUSE_NS] : 0;
	if (!mount || ns < MIN_BUSY_NS || ns < WAITING_SHARE * wall_ns ||
	    ns < 2 * working_ns(&exam->sum))
		return NO;
	cite(evidence,
	     "The program waited for %s on %s, while the disk worked for only %s.",
	     duration((uint64_t)fmin(ns, 0x1p63)).text,
	     mount_name(&name, mount),
	     duration((uint64_t)working_ns(&exam->sum)).text);
	suggest(evidence,
		"The program that serves that mount is the likely limit, so a faster drive would not help. For NTFS or exFAT, mount it with the kernel's own ntfs3 or exfat, and compare.");
	return SURE;
}
