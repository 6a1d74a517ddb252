// SPDX-License-Identifier: GPL-2.0-only
/* What /proc adds on a disk's busiest senders: where they wait, and what they ask. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/deadline.h"
#include "source/accounts.h"
#include "source/sysfs.h"

/* A stack costs more than all else that is done for a sender. */
#define MAX_STACKS 24
#define THREADS_EACH 8
#define SENDERS_EACH 4
/* Of a larger program, only the busiest processes are asked for their counts. */
#define MAX_MEMBERS 16
/* The kernel's default for flash, up to which read-ahead wastes little. */
#define SMALL_READ_AHEAD_KB 128
#define MOST_AHEAD 64
#define FAULT_AROUND_BYTES 65536

/* Only its stack tells these apart. Bit N of a set of sightings is row N. */
static const char *const symbols[] = {
	[LIMIT_LATENCY] = "iolatency",
	[LIMIT_WRITEBACK] = "wbt_wait",
	[LIMIT_DIRTY_BYTES] = "balance_dirty_pages",
	[OWNER_KINDS] = "scrub_",
};
#define SEEN_SCRUBBING (1U << OWNER_KINDS)

/* A reader's counts. */
enum {
	READ_BYTES,
	CHARACTERS,
	FAULTS,
	MAJOR_FAULTS
};

/* A process's files wait for its exec lock, so a child fills this in. */
struct look {
	int pid;
	unsigned int stacks, seen;
	uint64_t totals[COUNTS];
};

static void read_stacks(void *data)
{
	struct look *look = data;
	char stack[2048];
	glob_t tasks;

	sysfs_glob(&tasks, "/proc/%d/task/*", look->pid);
	for (; look->stacks < min_u64(tasks.gl_pathc, THREADS_EACH);
	     look->stacks++) {
		sysfs_read_all(stack, sizeof(stack), "%s/stack",
			       tasks.gl_pathv[look->stacks]);
		for (size_t i = 0; i < ARRAY_SIZE(symbols); i++)
			if (symbols[i] && strstr(stack, symbols[i]))
				look->seen |= 1U << i;
	}
	globfree(&tasks);
}

static void read_counts(void *data)
{
	/* The numbers that follow the state in /proc/PID/stat. */
	enum {
		MINFLT = 6,
		MAJFLT = 8
	};
	uint64_t fields[MAJFLT + 1] = {};
	struct look *look = data;
	char text[1024], *end;

	sysfs_read_all(text, sizeof(text), "/proc/%d/io", look->pid);
	look->totals[READ_BYTES] = figure_after(text, "read_bytes:");
	look->totals[CHARACTERS] = figure_after(text, "rchar:");
	sysfs_read_all(text, sizeof(text), "/proc/%d/stat", look->pid);
	end = strrchr(text, ')');
	end = end ? end + strlen(") S") : NULL;
	for (size_t i = 0; end && i < ARRAY_SIZE(fields); i++)
		fields[i] = strtoull(end, &end, 10);
	look->totals[FAULTS] = fields[MINFLT] + fields[MAJFLT];
	look->totals[MAJOR_FAULTS] = fields[MAJFLT];
}

static struct look look_at(const struct sample *sample, pid_t pid,
			   void (*read)(void *data))
{
	struct look look = { .pid = pid };

	if (!sample->ledger->has_own_pids)
		deadline_call(label("/proc/%d", look.pid).text,
			      PATIENCE_KERNEL_NS, read, &look, sizeof(look));
	return look;
}

/* The program's waits matter most, so it is remembered before any other. */
static unsigned int sight(struct sample *sample, const struct owner *who)
{
	struct look look;

	if (!who->id || who->kind == OWNER_UNNAMED ||
	    sample->stacks >= MAX_STACKS)
		return 0;
	look = look_at(sample, (pid_t)who->id, read_stacks);
	sample->stacks += look.stacks;
	for (size_t kind = 0; kind < OWNER_KINDS; kind++)
		if (look.seen & 1U << kind && !sample->waiters[kind].program)
			sample->waiters[kind] = *who;
	return look.seen;
}

/* Record @limit, which is 0 if it is not set, if a task was seen to wait in it. */
static void note_wait(const struct sample *sample, struct disk *disk,
		      enum owner_kind seen, struct owner limit)
{
	const struct owner *waiter = &sample->waiters[seen];

	limit.amounts[AMOUNT_HELD_NS] = disk->window_ns;
	limit.program = waiter->program;
	if (waiter->kind == OWNER_PROCESS)
		COPY_TEXT(limit.name, waiter->name);
	if (waiter->id && limit.limit && limit.limit != UNKNOWN)
		owners_add(&disk->owners, &limit, 1);
}

uint64_t dirty_bytes(struct sample *sample)
{
	uint64_t page = getpagesize();
	char *text;

	if (sample->dirty_bytes != UNKNOWN)
		return sample->dirty_bytes;
	text = sysfs_read_whole("/proc/vmstat");
	sample->dirty_bytes = page * (figure_after(text, "\nnr_dirty ") +
				      figure_after(text, "\nnr_writeback "));
	sample->near_dirty_limit =
		sample->dirty_bytes >=
		figure_after(text, "\nnr_dirty_threshold ") * page / 2;
	free(text);
	return sample->dirty_bytes;
}

static struct owner dirty_limit(void)
{
	long long value = 0;

	if (sysfs_read_number(&value, "/proc/sys/vm/dirty_bytes") && value)
		return (struct owner){ LIMIT_DIRTY_BYTES, .limit = value };
	sysfs_read_number(&value, "/proc/sys/vm/dirty_ratio");
	return (struct owner){ LIMIT_DIRTY_RATIO, .limit = value };
}

static int most_first(const void *one, const void *other)
{
	const struct sending *a = one, *b = other;

	return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

/* Direct writes are not throttled, and a scrub is a call by the btrfs program. */
static void sight_senders(struct sample *sample, struct sendings *sendings)
{
	size_t writers = 0, readers = 0;
	struct sending *sending;

	qsort(sendings->list, sendings->count, sizeof(*sending), most_first);
	for_each_sending(sending, sendings)
		if (sending->io >= BLKLAT_IO_WRITEBACK &&
		    writers++ < SENDERS_EACH)
			sight(sample, &sending->who);
		else if (!strcmp(sending->who.name, "btrfs") &&
			 readers++ < SENDERS_EACH &&
			 sight(sample, &sending->who) & SEEN_SCRUBBING)
			sending->who.task = TASK_SCRUB;
}

/* When the flusher is held, so is whoever has most waiting for it. */
static bool program_dirtied_most(const struct sendings *sendings,
				 const struct owners *dirtiers)
{
	const struct sending *sending;

	for_each_sending(sending, sendings)
		if (sending->io == BLKLAT_IO_DIRTIED)
			return sending->who.program ||
			       (dirtiers->count && dirtiers->list->program);
	return dirtiers->count && dirtiers->list->program;
}

void find_waits(struct sample *sample, struct disk *disk,
		struct sendings *sendings, const struct owners *dirtiers)
{
	struct owner *throttled = &sample->waiters[LIMIT_WRITEBACK];

	memset(sample->waiters, 0, sizeof(sample->waiters));
	sight_senders(sample, sendings);
	/* One that has waited all through the window has sent nothing in it. */
	if (dirtiers->count)
		sight(sample, dirtiers->list);

	if (throttled->kind == OWNER_KERNEL)
		throttled->program = program_dirtied_most(sendings, dirtiers);
	note_wait(sample, disk, LIMIT_WRITEBACK,
		  (struct owner){ LIMIT_WRITEBACK,
				  .limit = queue_get(&disk->queue,
						     QUEUE_WBT_LAT_USEC) });
	/* A cgroup's or a device's own share can be what is used up. */
	if (sample->waiters[LIMIT_DIRTY_BYTES].id && dirty_bytes(sample) &&
	    sample->near_dirty_limit)
		note_wait(sample, disk, LIMIT_DIRTY_BYTES, dirty_limit());
}

void find_latency_wait(struct sample *sample, struct disk *disk,
		       struct owner limit)
{
	const struct owner *owner;

	sample->waiters[LIMIT_LATENCY] = (struct owner){};
	for_each_sender(owner, &disk->owners)
		sight(sample, owner);
	note_wait(sample, disk, LIMIT_LATENCY, limit);
}

/* Of the @reader's bytes, given the counts in @look. */
static uint64_t unasked_bytes(struct sample *sample, const struct owner *reader,
			      struct look look, uint64_t ahead_kb)
{
	struct accounts *now = &sample->readers;
	const uint64_t *rise;
	uint64_t asked;

	if (!accounts_carry_over(now, &sample->ledger->readers,
				 reader->started_ns + reader->id,
				 look.totals) &&
	    reader->started_ns < sample->ledger->boot_ns)
		return 0;
	rise = now->list[now->count - 1].rise;
	/* Reading a mapped file from the disk takes at least one major fault. */
	asked = rise[CHARACTERS] + (look.totals[MAJOR_FAULTS] ?
					    rise[FAULTS] * FAULT_AROUND_BYTES :
					    0);
	/* Asynchronous reads count as neither characters nor faults. */
	if (rise[READ_BYTES] <= 2 * asked ||
	    rise[READ_BYTES] > MOST_AHEAD * rise[CHARACTERS] +
				       rise[MAJOR_FAULTS] * (ahead_kb << 11))
		return 0;
	return excess(reader->amounts[AMOUNT_READ], asked);
}

/*
 * Its short-lived processes have gone, but their parents have taken over their
 * bytes. For the command itself, that parent is us.
 */
static struct look look_at_program(const struct sample *sample)
{
	const struct family *family = &sample->ledger->sampler->family;
	const struct member *member;
	struct look sum = {}, each;

	if (family->root == getpid()) {
		sum = look_at(sample, getpid(), read_counts);
		sum.totals[FAULTS] = sum.totals[MAJOR_FAULTS] = 0;
	}
	for_each(member, family->members, family->count) {
		each = look_at(sample, member->pid, read_counts);
		for (size_t i = 0; i < COUNTS; i++)
			sum.totals[i] += each.totals[i];
	}
	return sum;
}

void find_unasked_reads(struct sample *sample, struct disk *disk)
{
	const struct family *family = &sample->ledger->sampler->family;
	uint64_t ahead_kb = queue_get(&disk->queue, QUEUE_READ_AHEAD_KB);
	/* A command began after us, so all its counts are of this run. */
	struct owner program = { .started_ns = family->root == getpid() ?
						       UNKNOWN :
						       0 };
	struct owner ahead = { .kind = LIMIT_READ_AHEAD };
	const struct owner *owner;
	size_t readers = 0;

	if (ahead_kb == UNKNOWN || ahead_kb <= SMALL_READ_AHEAD_KB)
		return;
	for_each_sender(owner, &disk->owners) {
		uint64_t read = owner->amounts[AMOUNT_READ];

		if (owner->program && family->count <= MAX_MEMBERS)
			program.amounts[AMOUNT_READ] += read;
		else if (owner->kind == OWNER_PROCESS && owner->id &&
			 read > ahead_kb << 9 && readers++ < SENDERS_EACH)
			ahead.amounts[AMOUNT_READ] += unasked_bytes(
				sample, owner,
				look_at(sample, (pid_t)owner->id, read_counts),
				ahead_kb);
	}
	if (program.amounts[AMOUNT_READ] > ahead_kb << 9)
		ahead.amounts[AMOUNT_READ] += unasked_bytes(
			sample, &program, look_at_program(sample), ahead_kb);
	owners_add(&disk->owners, &ahead, 1);
}
