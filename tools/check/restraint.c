// SPDX-License-Identifier: GPL-2.0-only
/* How to hold back whoever took the disk, by a lever that this machine has. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "check/cause.h"

/* It keeps this part of its rate, which leaves most of the disk to the rest. */
#define KEPT_PART 0.25
#define LEAST_CAP_BYTES 1e5
/* md's own default for sync_speed_min, in KiB/s. */
#define LEAST_SYNC_KIB 1000
/* A few seconds of a slow card's writing; the default is a fifth of memory. */
#define SHORT_BACKLOG_BYTES (64 << 20)

/**
 * struct restraint - what is to be held back
 * @cap: in bytes a second, and a round figure
 */
struct restraint {
	const struct disk *disk;
	const struct owner *culprit;
	bool reads;
	uint64_t cap;
};

static uint64_t cap_for(double bytes_per_s)
{
	double cap = fmax(KEPT_PART * bytes_per_s, LEAST_CAP_BYTES);
	double unit = pow(10, floor(log10(cap)));

	return (uint64_t)(round(cap / unit) * unit);
}

/* systemd counts these in thousands. */
static struct label bandwidth(uint64_t cap)
{
	return cap % 1000000 ? label("%" PRIu64 "K", cap / 1000) :
			       label("%" PRIu64 "M", cap / 1000000);
}

/* md heeds the maximum only above the minimum. */
static void slow_array_sync(struct restraint what, struct evidence *evidence)
{
	uint64_t kib = max_u64(what.cap / 1000, LEAST_SYNC_KIB);
	const char *array = what.culprit->device;
	WORDS(files);

	if (!*array) {
		suggest(evidence,
			"Wait for it to end, or slow it with lvchange's --maxrecoveryrate.");
		return;
	}
	suggest(evidence, "Slow it down, or wait for it to end.");
	suggest_command(evidence, "echo %" PRIu64 " | sudo tee %s", kib,
			words_argument(&files,
				       "/sys/block/%s/md/sync_speed_max",
				       array));
	words_clear(&files);
	if (what.culprit->limit > kib)
		suggest_command(
			evidence, " %s",
			words_argument(&files,
				       "/sys/block/%s/md/sync_speed_min",
				       array));
	advise(evidence,
	       "Writing \"system\" there undoes it. An array that is being rebuilt is at risk until that ends.");
}

static void suggest_for_kernel(struct restraint what, struct evidence *evidence)
{
	WORDS(node);

	switch (what.culprit->task) {
	case TASK_ARRAY_SYNC:
		slow_array_sync(what, evidence);
		break;
	case TASK_SCRUB:
		suggest(evidence,
			"Slow the scrub down, or wait for it to end.");
		suggest_command(
			evidence,
			"echo %" PRIu64
			" | sudo tee /sys/fs/btrfs/*/devinfo/*/scrub_speed_max",
			what.cap);
		advise(evidence, "Writing 0 there undoes it.");
		break;
	case TASK_LAZY_INIT:
		suggest(evidence,
			"This happens once, on a new file system. Wait for it to end, or put it off until the next mount.");
		suggest_command(
			evidence, "sudo mount -o remount,noinit_itable %s",
			words_argument(&node, "/dev/%s", what.culprit->device));
		break;
	case TASK_SWAP:
		suggest(evidence,
			"Memory is short, or a cgroup is at its memory limit. See what uses most.");
		suggest_command(evidence, "ps -eo rss,comm --sort=-rss | head");
		break;
	default:
		suggest(evidence,
			"It was written before blklat began to watch, and ends by itself. See how much is left.");
		suggest_command(evidence, "grep Dirty /proc/meminfo");
	}
}

static void suggest_for_trim(const struct owner *culprit,
			     struct evidence *evidence)
{
	if (!culprit || strcmp(culprit->name, "fstrim") != 0) {
		suggest(evidence,
			"Trim at a quiet time: use fstrim.timer, and not the \"discard\" mount option.");
		return;
	}
	suggest(evidence, "Run fstrim at a quiet time.");
	if (strcmp(basename(culprit->cgroup), "fstrim.service") != 0)
		return;
	suggest(evidence, "Set another OnCalendar= for fstrim.timer.");
	suggest_command(evidence, "sudo systemctl edit fstrim.timer");
}

/* A limit on its cgroup would hold back @victim too. */
static bool shares_cgroup(const struct owner *culprit,
			  const struct owner *victim)
{
	size_t length = strlen(culprit->cgroup);

	return victim && !strncmp(victim->cgroup, culprit->cgroup, length) &&
	       strchr("/", victim->cgroup[length]);
}

/* systemd does not hand the io controller to a user's own services. */
static bool is_system_service(const char *cgroup)
{
	const char *ending = strrchr(cgroup, '.');

	return ending && !strcmp(ending, ".service") &&
	       !strstr(cgroup, "/user@");
}

static bool limit_its_cgroup(struct restraint what, struct evidence *evidence)
{
	const struct owner *culprit = what.culprit;
	const char *way = what.reads ? "Read" : "Write";
	struct label node = disk_node(what.disk->name);
	WORDS(unit);
	WORDS(where);

	words_argument(&unit, "%s", basename(culprit->cgroup));
	if (culprit->levers & LEVER_SYSTEMD &&
	    is_system_service(culprit->cgroup)) {
		suggest_command(
			evidence, "sudo systemctl set-property --runtime %s %s",
			words_text(&unit),
			words_argument(&where, "IO%sBandwidthMax=/dev/%s %s",
				       way, node.text,
				       bandwidth(what.cap).text));
		advise(evidence,
		       "That lasts until the next boot, or without --runtime for good.");
	} else if (culprit->levers & LEVER_IO_MAX) {
		suggest_command(
			evidence,
			"echo $(cat /sys/block/%s/dev) %s=%" PRIu64
			" | sudo tee %s",
			node.text, what.reads ? "rbps" : "wbps", what.cap,
			words_argument(&where, "/sys/fs/cgroup%s/io.max",
				       culprit->cgroup));
		advise(evidence,
		       "A limit of \"max\" undoes it. In a systemd unit, the same is IO%sBandwidthMax=.",
		       way);
	} else {
		return false;
	}
	suggest(evidence, "Limit its %ss to %s.", what.reads ? "read" : "write",
		ceiling_rate(what.cap).text);
	return true;
}

/* The kernel's own threads write the page cache out, at their own priority. */
static void shorten_backlog(struct evidence *evidence)
{
	suggest(evidence,
		"Have it write more slowly, as rsync --bwlimit does, or at a quiet time. Letting less pile up in memory shortens each wait.");
	suggest_command(evidence, "sudo sysctl vm.dirty_bytes=%d",
			SHORT_BACKLOG_BYTES);
	advise(evidence,
	       "Its writes are buffered, so ionice has no effect on them.");
}

/* Only these two schedulers heed a priority, and a process is known by its pid. */
static void lower_priority(struct restraint what, struct evidence *evidence)
{
	const struct owner *culprit = what.culprit;
	const char *scheduler = what.disk->queue.scheduler;
	bool heeds = !strcmp(scheduler, "bfq") ||
		     !strcmp(scheduler, "mq-deadline");

	if (culprit->kind != OWNER_PROCESS || !culprit->id) {
		suggest(evidence,
			"Run it at a quiet time, or under \"ionice -c3\"%s.",
			heeds ? "" : " with the mq-deadline scheduler");
		return;
	}
	suggest(evidence, "While it runs, lower its I/O priority.");
	if (!heeds)
		suggest_command(
			evidence,
			"echo mq-deadline | sudo tee /sys/block/%s/queue/scheduler && ",
			what.disk->name);
	suggest_command(evidence, "sudo ionice -c3 -p $(ls /proc/%d/task)",
			(int)culprit->id);
}

static void suggest_for_process(const struct owner *victim,
				struct restraint what,
				struct evidence *evidence)
{
	const struct owner *culprit = what.culprit;
	bool buffered = !what.reads && owner_is_buffered(culprit);
	bool limitable = !(buffered && culprit->levers & LEVER_ESCAPES);

	if (limitable && *basename(culprit->cgroup) &&
	    !shares_cgroup(culprit, victim) && limit_its_cgroup(what, evidence))
		return;
	if (buffered)
		shorten_backlog(evidence);
	else
		lower_priority(what, evidence);
	if (limitable && culprit->levers & LEVER_SYSTEMD)
		advise(evidence,
		       "Next time, start it under \"sudo systemd-run --scope -p 'IO%sBandwidthMax=/dev/%s %s'\".",
		       what.reads ? "Read" : "Write",
		       disk_node(what.disk->name).text,
		       bandwidth(what.cap).text);
}

void suggest_restraint(const struct exam *exam, struct crowding crowding,
		       struct evidence *evidence)
{
	const struct owner *culprit = crowding.culprit;
	enum blklat_op op = crowding.op;
	struct restraint what = { exam->disk, culprit,
				  .reads = op == BLKLAT_OP_READ };

	if (op == BLKLAT_OP_DISCARD) {
		suggest_for_trim(culprit, evidence);
		return;
	}
	if (!culprit || (culprit->kind == OWNER_UNNAMED &&
			 culprit->task <= TASK_THROTTLED)) {
		suggest(evidence,
			"To see who it is, watch as root while it happens, or record with --names.");
		suggest_command(evidence, "sudo blklat check --for 30 %s",
				disk_node(exam->disk->name).text);
		return;
	}
	what.cap =
		cap_for(moment_rate(crowding.during, owner_bytes(culprit, op)));
	if (culprit->task > TASK_THROTTLED)
		suggest_for_kernel(what, evidence);
	else
		suggest_for_process(crowding.victim, what, evidence);
}
