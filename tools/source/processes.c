// SPDX-License-Identifier: GPL-2.0-only
/* Which process did a disk's I/O, from /proc and the kernel's reports of exits. */
#include <dirent.h>
#include <limits.h>
#include <linux/acct.h>
#include <linux/taskstats.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/deadline.h"
#include "base/intern.h"
#include "source/accounts.h"
#include "source/sysfs.h"

/* Below both, the machine is idle, and the processes' counts are left to add up. */
#define IDLE_BYTES (1 << 20)
#define IDLE_IOPS 5
/* A stack costs as much as several processes. */
#define MAX_STACKS 48
#define MAX_GENERATIONS 8
/* Room for the reports of about 3,000 exits. */
#define EXITS_BYTES (2 << 20)
#define KTHREADD 2
#define MOST_AHEAD 64
#define FAULT_AROUND_BYTES 65536

/* The numbers that follow the state in /proc/PID/stat. */
enum {
	PPID,
	MINFLT = 6,
	CMINFLT,
	MAJFLT,
	STAT_FIELDS
};

/* @text is as long as the caller says. */
struct file_call {
	char path[sizeof(struct label)];
	size_t size;
	char text[2 * PATH_MAX];
};

static void read_in_child(void *data)
{
	struct file_call *call = data;

	sysfs_read_all(call->text, call->size, "%s", call->path);
}

/*
 * Most of a process's files wait for its exec lock, which it can hold for as long
 * as a disk hangs. Returns false if it did not answer; @text is "" if it is gone.
 */
static bool read_of(int pid, const char *file, char *text, size_t size)
{
	static struct file_call call;
	struct label directory = label("/proc/%d", pid);
	bool answered;

	COPY_TEXT(call.path, label("%s/%s", directory.text, file).text);
	call.size = size;
	call.text[0] = '\0';
	answered = deadline_call(directory.text, PATIENCE_KERNEL_NS,
				 read_in_child, &call,
				 offsetof(struct file_call, text) + size);
	copy_text(text, size, call.text);
	return answered;
}

/* Only its stack tells these waits apart, and nothing counts a task's discards. */
static void find_waits(struct sample *sample, struct account *account)
{
	static const char *const symbols[OWNER_KINDS] = {
		[LIMIT_LATENCY] = "iolatency",
		[LIMIT_WRITEBACK] = "wbt_wait",
		[LIMIT_DIRTY_BYTES] = "balance_dirty_pages",
	};
	char stack[2048];
	glob_t tasks;

	sysfs_glob(&tasks, "/proc/%d/task/*", (int)account->key);
	for (size_t i = 0; i < tasks.gl_pathc && i < MAX_STACKS / 4; i++) {
		sample->stacks++;
		read_of((int)account->key,
			label("task/%s/stack", basename(tasks.gl_pathv[i])).text,
			stack, sizeof(stack));
		account->discarding |= strstr(stack, "_trim_fs") ||
				       strstr(stack, "issue_discard") ||
				       strstr(stack, "ioc_trim") ||
				       strstr(stack, "blkdev_common_ioctl");
		for (size_t kind = 0; kind < OWNER_KINDS; kind++)
			if (symbols[kind] && strstr(stack, symbols[kind]))
				sample->waiters[kind] = account->owner;
	}
	sample->discarders += account->discarding;
	globfree(&tasks);
}

/*
 * A wait can end on the very tick that wakes us, or while we have the CPU. The
 * writer or flusher is then runnable, but its stack still shows the wait.
 */
static bool may_show_wait(const struct account *account, char state)
{
	return state == 'D' || account->rise[WRITTEN] ||
	       (state == 'R' &&
		(account->dirty || account->parent == KTHREADD));
}

/* Most processes do no I/O, and their state costs more than their counts. */
static bool is_at_rest(const struct sample *sample, const struct account *known,
		       const uint64_t *totals)
{
	return known && known->parent != KTHREADD && !known->dirty &&
	       !known->discarding && !sample->has_discards &&
	       !memcmp(known->totals, totals,
		       sizeof(*totals) * (CHARACTERS + 1)) &&
	       accounts_find(&sample->ledger->processes, known->parent);
}

static const char *read_cgroup_of(int pid)
{
	char text[2 * PATH_MAX], *line;

	read_of(pid, "cgroup", text, sizeof(text));
	line = strstr(text, "0::/");
	return line ? intern(strsep(&line, "\n") + strlen("0::")) : NULL;
}

static void carry_unchanged(struct sample *sample, const struct account *known)
{
	if (known)
		accounts_carry_over(&sample->processes,
				    &sample->ledger->processes, known->key,
				    known->totals);
}

static void read_process(struct sample *sample, int pid)
{
	const struct account *known =
		accounts_find(&sample->ledger->processes, pid);
	uint64_t fields[STAT_FIELDS], totals[COUNTS];
	char text[1024], *name, *end, state;
	struct account *account;
	size_t i;

	if (!read_of(pid, "io", text, sizeof(text)))
		carry_unchanged(sample, known);
	if (!*text)
		return;
	totals[READ] = figure_after(text, "read_bytes:");
	totals[WRITTEN] = figure_after(text, "write_bytes:");
	totals[CHARACTERS] = figure_after(text, "rchar:");
	if (is_at_rest(sample, known, totals) ||
	    !read_of(pid, "stat", text, sizeof(text))) {
		carry_unchanged(sample, known);
		return;
	}
	name = strchr(text, '(');
	end = strrchr(text, ')');
	if (!name || !end)
		return;
	*end = '\0';
	state = end[2];
	for (i = 0, end += 3; i < ARRAY_SIZE(fields); i++)
		fields[i] = strtoull(end, &end, 10);
	totals[MAJOR_FAULTS] = fields[MAJFLT];
	totals[FAULTS] = fields[MINFLT] + fields[MAJFLT];
	totals[CHILD_FAULTS] = fields[CMINFLT];
	account = accounts_carry_over(&sample->processes,
				      &sample->ledger->processes, pid, totals);
	account->parent = fields[PPID];
	account->discarding = false;
	account->owner.id = pid;
	COPY_TEXT(account->owner.name, name + 1);
	if (sample->stacks < MAX_STACKS && may_show_wait(account, state) &&
	    sample->ledger->opened)
		find_waits(sample, account);
	if (sample->ledger->names && sample->ledger->opened &&
	    (account->rise[READ] || account->rise[WRITTEN] ||
	     account->discarding))
		account->owner.cgroup = read_cgroup_of(pid) ?:
						account->owner.cgroup;
}

/* The kernel reports each task as it exits, so that a brief one has a name too. */
static void listen_for_exits(struct netlink *exits)
{
	struct nl_msg *request;
	char cpus[256];

	if (netlink_open(exits, TASKSTATS_GENL_NAME))
		return;
	setsockopt(nl_socket_get_fd(exits->socket), SOL_SOCKET, SO_RCVBUFFORCE,
		   &(int){ EXITS_BYTES }, sizeof(int));
	sysfs_read(cpus, sizeof(cpus), "/sys/devices/system/cpu/possible");
	request = netlink_request(exits, TASKSTATS_CMD_GET, 0);
	nla_put_string(request, TASKSTATS_CMD_ATTR_REGISTER_CPUMASK, cpus);
	netlink_send(exits, request);
}

static void read_exit(struct nl_msg *report, void *data)
{
	struct nlattr *task = nlmsg_find_attr(nlmsg_hdr(report), GENL_HDRLEN,
					      TASKSTATS_TYPE_AGGR_PID);
	uint64_t totals[COUNTS] = {};
	struct taskstats stats = {};
	struct sample *sample = data;
	struct account *account;

	if (task)
		nla_memcpy(&stats,
			   nla_find(nla_data(task), nla_len(task),
				    TASKSTATS_TYPE_STATS),
			   sizeof(stats));
	if (!stats.ac_pid || accounts_find(&sample->processes, stats.ac_pid))
		return;
	/* One that ran no program may be a thread, whose process has its counts. */
	if (!(stats.ac_flag & AFORK) ||
	    accounts_find(&sample->ledger->processes, stats.ac_pid)) {
		totals[READ] = stats.read_bytes;
		totals[WRITTEN] = stats.write_bytes;
		totals[CHARACTERS] = stats.read_char;
	}
	account = accounts_carry_over(&sample->exited,
				      &sample->ledger->processes, stats.ac_pid,
				      totals);
	account->parent = stats.ac_ppid;
	account->owner.id = stats.ac_pid;
	COPY_TEXT(account->owner.name, stats.ac_comm);
}

/* A parent takes in the counts of a child that it reaps. Take them off again. */
static void settle_exit(struct sample *sample, struct account *gone)
{
	const struct account *before =
		accounts_find(&sample->ledger->processes, gone->key);
	struct account *heir = NULL, *child = gone;
	size_t i;

	for (i = 0; child && !heir && i < MAX_GENERATIONS; i++) {
		heir = accounts_find(&sample->processes, child->parent);
		child = accounts_find(&sample->exited, child->parent);
	}
	for (i = READ; heir && i <= CHARACTERS; i++)
		heir->rise[i] = excess(
			heir->rise[i],
			gone->rise[i] + (before ? before->totals[i] : 0));
	memset(gone->totals, 0, sizeof(gone->totals));
	gone->discarding = false;
}

static void read_processes(struct sample *sample)
{
	struct accounts *now = &sample->processes, *gone = &sample->exited,
			*before = &sample->ledger->processes;
	DIR *proc = opendir("/proc");
	struct account *account;
	struct dirent *entry;
	size_t reported;
	int pid;

	while (proc && (entry = readdir(proc))) {
		pid = (int)strtol(entry->d_name, NULL, 10);
		if (pid)
			read_process(sample, pid);
	}
	if (proc)
		closedir(proc);
	/* /proc lists them in order, so accounts_find() works already. */
	netlink_drain(&sample->ledger->exits, read_exit, sample);
	accounts_sort(gone);
	reported = gone->count;
	for_each_account(account, before)
		if (!accounts_find(now, account->key) &&
		    !accounts_find(&(struct accounts){ gone->list, reported },
				   account->key))
			accounts_carry_over(gone, before, account->key,
					    account->totals);
	accounts_sort(gone);
	for_each_account(account, gone)
		settle_exit(sample, account);
	/* Its pages may be dirty yet. */
	for_each_account(account, gone)
		if (account->dirty || account->rise[READ] ||
		    account->rise[WRITTEN])
			*APPEND(now->list, now->count) = *account;
	free(gone->list);
}

/* It wrote too much for the machine's @direct bytes, or has more waiting. */
static bool is_buffering(const struct account *account, uint64_t direct)
{
	return account->rise[WRITTEN] > 2 * direct ||
	       account->dirty > (double)account->rise[WRITTEN];
}

/*
 * A process counts a buffered write as it dirties the page. What the machine
 * wrote out goes first to direct writers, then to new pages, then to old ones.
 */
static void share_out(struct sample *sample)
{
	enum {
		DIRECT,
		NEW,
		OLD,
		POOLS
	};
	double pools[POOLS] = { 1, 1, 1 }, parts[POOLS], unwritten = 1, out;
	double left = (double)sample->moved[WRITTEN];
	uint64_t *amounts, read = 0, direct = 0;
	struct account *account;
	size_t pool;

	for_each_account(account, &sample->processes) {
		direct += account->rise[WRITTEN];
		read += account->rise[READ];
	}
	/* Reads from a network file system count for a process too. */
	sample->moved[READ] = max_u64(sample->moved[READ], read);
	direct = excess(direct, sample->dirtied);
	for_each_account(account, &sample->processes) {
		pools[is_buffering(account, direct) ? NEW : DIRECT] +=
			(double)account->rise[WRITTEN];
		pools[OLD] += account->dirty;
	}
	for (pool = 0; pool < POOLS; pool++) {
		parts[pool] = fmin(left / pools[pool], 1);
		left = fmax(left - pools[pool], 0);
		unwritten += (1 - parts[pool]) * pools[pool];
	}
	for_each_account(account, &sample->processes) {
		pool = is_buffering(account, direct) ? NEW : DIRECT;
		out = (double)account->rise[WRITTEN] * parts[pool] +
		      account->dirty * parts[OLD];
		amounts = account->owner.amounts;
		amounts[AMOUNT_READ] = account->rise[READ];
		amounts[AMOUNT_WRITTEN] = (uint64_t)out;
		amounts[AMOUNT_BUFFERED] = pool == NEW ? (uint64_t)out : 0;
		account->dirty =
			floor((account->dirty + (double)account->rise[WRITTEN] -
			       out) *
			      fmin((double)sample->dirty / unwritten, 1));
	}
}

static void credit_process(struct sample *sample, struct account *account,
			   struct disk *disk)
{
	const uint64_t *rise = account->rise;
	/* Reading a mapped file from the disk takes at least one major fault. */
	uint64_t asked =
		rise[CHARACTERS] + (account->totals[MAJOR_FAULTS] ?
					    rise[FAULTS] * FAULT_AROUND_BYTES :
					    0);
	struct owner owner = account->owner,
		     ahead = { .kind = LIMIT_READ_AHEAD };
	uint64_t here, *amount;

	for (size_t op = READ; op <= WRITTEN; op++) {
		here = disk->ops[op].bytes;
		amount = &owner.amounts[op];
		*amount = min_u64(*amount, sample->moved[op]) > 2 * here ?
				  0 :
				  min_u64(*amount, here);
		owner.amounts[AMOUNT_UNSURE] +=
			min_u64(*amount, excess(sample->moved[op], here));
	}
	owner.amounts[AMOUNT_BUFFERED] = min_u64(owner.amounts[AMOUNT_BUFFERED],
						 owner.amounts[AMOUNT_WRITTEN]);
	if (account->discarding)
		owner.amounts[AMOUNT_DISCARDED] =
			disk->ops[BLKLAT_OP_DISCARD].bytes / sample->discarders;
	owner.amounts[AMOUNT_UNSURE] += owner.amounts[AMOUNT_DISCARDED];
	if (rise[CHILD_FAULTS])
		snprintf(owner.name, sizeof(owner.name), "%s or a child",
			 account->owner.name);
	if (sample->ledger->names)
		owners_add(&disk->owners, &owner, 1);

	/* Asynchronous reads count as neither characters nor faults. */
	if (rise[READ] > 2 * asked &&
	    rise[READ] <=
		    MOST_AHEAD * rise[CHARACTERS] +
			    rise[MAJOR_FAULTS] *
				    (disk->queue.values[QUEUE_READ_AHEAD_KB]
				     << 11))
		ahead.amounts[AMOUNT_READ] =
			excess(owner.amounts[AMOUNT_READ], asked);
	owners_add(&disk->owners, &ahead, 1);
}

static void credit_disk(struct sample *sample, struct disk *disk)
{
	struct owner limit = { .kind = LIMIT_DIRTY_BYTES };
	struct account *account;
	char text[32];

	for_each_account(account, &sample->processes)
		if (account->rise[READ] ||
		    account->owner.amounts[AMOUNT_WRITTEN] ||
		    account->discarding)
			credit_process(sample, account, disk);
	/* A wait does not say for which disk, so this must be the one written to. */
	if (2 * disk->ops[BLKLAT_OP_WRITE].bytes <= sample->moved[WRITTEN])
		return;
	note_wait(sample, disk, LIMIT_WRITEBACK,
		  (struct owner){ LIMIT_WRITEBACK,
				  .limit = queue_get(&disk->queue,
						     QUEUE_WBT_LAT_USEC) });
	sysfs_read(text, sizeof(text), "/proc/sys/vm/dirty_bytes");
	if (!figure_after(text, "")) {
		limit.kind = LIMIT_DIRTY_RATIO;
		sysfs_read(text, sizeof(text), "/proc/sys/vm/dirty_ratio");
	}
	limit.limit = figure_after(text, "");
	/* A cgroup's or a device's own share can be what is used up. */
	if (sample->near_dirty_limit)
		note_wait(sample, disk, LIMIT_DIRTY_BYTES, limit);
}

/* Returns false, with the ledger as it was, if the machine was idle. */
static bool read_machine(struct sample *sample, bool busy)
{
	uint64_t page = getpagesize(), read, written, dirtied;
	struct ledger *ledger = sample->ledger;
	char text[8192];

	sysfs_read_all(text, sizeof(text), "/proc/vmstat");
	read = figure_after(text, "\npgpgin ") << 10;
	written = figure_after(text, "\npgpgout ") << 10;
	dirtied = figure_after(text, "\nnr_dirtied ") * page;
	sample->moved[READ] = excess(read, ledger->read_bytes);
	sample->moved[WRITTEN] = excess(written, ledger->written_bytes);
	sample->dirtied = excess(dirtied, ledger->dirtied_bytes);
	sample->dirty = page * (figure_after(text, "\nnr_dirty ") +
				figure_after(text, "\nnr_writeback "));
	sample->near_dirty_limit =
		sample->dirty >=
		figure_after(text, "\nnr_dirty_threshold ") * page / 2;
	if (!busy &&
	    sample->moved[READ] + sample->moved[WRITTEN] + sample->dirtied <
		    IDLE_BYTES)
		return false;
	ledger->read_bytes = read;
	ledger->written_bytes = written;
	ledger->dirtied_bytes = dirtied;
	return true;
}

void sample_processes(struct sample *sample)
{
	struct ledger *ledger = sample->ledger;
	bool busy = !ledger->opened;
	struct disk *disk;

	for_each_disk(disk, sample->window) {
		busy |= disk_rate(disk, disk_requests(disk)) >= IDLE_IOPS;
		sample->has_discards |= disk->ops[BLKLAT_OP_DISCARD].bytes >=
					IDLE_BYTES;
	}
	if (!ledger->opened && ledger->names)
		listen_for_exits(&ledger->exits);
	if (geteuid() || !read_machine(sample, busy || sample->has_discards)) {
		netlink_drain(&ledger->exits, NULL, NULL);
		return;
	}
	read_processes(sample);
	if (ledger->opened) {
		share_out(sample);
		for_each_disk(disk, sample->window)
			if (disk_requests(disk))
				credit_disk(sample, disk);
	}
	accounts_replace(&ledger->processes, sample->processes);
}
