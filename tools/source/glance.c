// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/deadline.h"
#include "base/units.h"
#include "source/glance.h"
#include "source/sysfs.h"

/* Second looks at one process, each after a pause in which it gets our CPU. */
#define MAX_RETRIES 4
#define RETRY_US 20
#define YAMA_NO_ATTACH 3

/* As proc_pid_stat(5) numbers them. */
enum stat_field {
	STAT_STATE = 3,
	STAT_MAJOR_FAULTS = 12,
	STAT_START = 22,
	STAT_CPU = 39
};

_Static_assert(sizeof(struct glances) <= DEADLINE_DATA_SIZE, "one call's data");

bool yama_denies_calls(void)
{
	long long scope;

	sysfs_read_number(&scope, "/proc/sys/kernel/yama/ptrace_scope");
	return geteuid() ? scope > 0 : scope >= YAMA_NO_ATTACH;
}

static enum call call_numbered(long number)
{
	switch (number) {
	case -1:
		return CALL_NONE;
	case SYS_read:
	case SYS_readv:
	case SYS_pread64:
	case SYS_preadv:
	case SYS_preadv2:
	case SYS_readahead:
	case SYS_getdents64:
	case SYS_statx:
	case SYS_execve:
#ifdef SYS_newfstatat
	case SYS_newfstatat:
#endif
		return CALL_READ;
	case SYS_write:
	case SYS_writev:
	case SYS_pwrite64:
	case SYS_pwritev:
	case SYS_pwritev2:
	case SYS_fallocate:
	case SYS_ftruncate:
		return CALL_WRITE;
	case SYS_fsync:
	case SYS_fdatasync:
	case SYS_sync:
	case SYS_syncfs:
	case SYS_msync:
#ifdef SYS_sync_file_range
	case SYS_sync_file_range:
#endif
		return CALL_SYNC;
	case SYS_openat:
	case SYS_close:
	case SYS_unlinkat:
	case SYS_mkdirat:
	case SYS_renameat2:
	case SYS_copy_file_range:
	case SYS_sendfile:
	case SYS_splice:
	case SYS_io_submit:
#ifdef SYS_unlink
	case SYS_unlink:
	case SYS_mkdir:
	case SYS_rmdir:
	case SYS_rename:
#endif
		return CALL_FILE;
	case SYS_io_getevents:
	case SYS_io_pgetevents:
	case SYS_io_uring_enter:
		return CALL_ASYNC;
	default:
		return CALL_OTHER;
	}
}

/* Returns its state, or 0. */
static char read_stat(pid_t pid, struct glance *glance, bool *on_our_cpu)
{
	char text[1024], *field, state;

	sysfs_read_all(text, sizeof(text), "/proc/%d/task/%d/stat", pid,
		       glance->thread);
	/* Its name comes before this, and may hold anything. */
	field = strrchr(text, ')');
	if (!field || !field[1])
		return 0;
	state = field[2];
	for (int i = STAT_STATE; (field = strchr(field + 1, ' ')); i++)
		if (i == STAT_MAJOR_FAULTS)
			glance->major_faults = strtoull(field, NULL, 10);
		else if (i == STAT_START)
			glance->start = strtoull(field, NULL, 10);
		else if (i == STAT_CPU)
			*on_our_cpu = strtol(field, NULL, 10) == sched_getcpu();
	return state;
}

/* @argument is the first of its call, which for most calls on files is one. */
static int mount_of(pid_t pid, const char *argument)
{
	unsigned long long fd = strtoull(argument, NULL, 16);
	const char *line;
	char text[128];

	if (fd > INT_MAX)
		return 0;
	sysfs_read_all(text, sizeof(text), "/proc/%d/fdinfo/%llu", pid, fd);
	line = strstr(text, "mnt_id:");
	return line ? (int)strtol(line + strlen("mnt_id:"), NULL, 10) : 0;
}

/* False if it has woken meanwhile, or is not ours to see. */
static bool read_wait(struct glances *all, pid_t thread, struct wait *wait)
{
	char function[128], call[32], *end;
	long number;

	sysfs_read_all(function, sizeof(function), "/proc/%d/task/%d/wchan",
		       all->pid, thread);
	/*
	 * It may be asleep but still on a run queue. Asking for its call then takes
	 * it off, after which Linux 7 logs an inconsistent PSI state.
	 */
	if (!strcmp(function, "0"))
		return false;
	wait->wchan = wchan_named(function);
	if (wait->wchan != WCHAN_NO_STORAGE && !all->calls_denied) {
		errno = 0;
		sysfs_read_all(call, sizeof(call), "/proc/%d/task/%d/syscall",
			       all->pid, thread);
		all->calls_denied = errno == EPERM;
		number = strtol(call, &end, 10);
		if (end != call)
			wait->call = call_numbered(number);
		else if (*call)
			return false;
		if (wait->call >= CALL_READ && wait->call <= CALL_FILE &&
		    (all->wants_mounts || wait_is_for_layer(wait)))
			wait->mount_id = mount_of(all->pid, end);
	}
	return true;
}

static void glance_at(struct glances *all, struct glance *glance, int *retries)
{
	bool on_our_cpu = false;
	char state = read_stat(all->pid, glance, &on_our_cpu);

	glance->state = state;
	if (state == 'R' && !(glance->doubted && on_our_cpu))
		return;
	while (state) {
		if (state != 'R' &&
		    (glance->state == 'R' || glance->state == state)) {
			glance->wait.state = state;
			glance->vague =
				strchr("DS", state) &&
				!read_wait(all, glance->thread, &glance->wait);
			if (!glance->vague)
				return;
		}
		if (++*retries > MAX_RETRIES)
			return;
		usleep(RETRY_US);
		state = read_stat(all->pid, glance, &on_our_cpu);
	}
}

static uint64_t bytes_after(const char *text, const char *key)
{
	const char *line = strstr(text, key);

	return line ? strtoull(line + strlen(key), NULL, 10) : UNKNOWN;
}

static void read_bytes(struct glances *all)
{
	char text[256];

	sysfs_read_all(text, sizeof(text), "/proc/%d/io", all->pid);
	all->read = bytes_after(text, "\nread_bytes:");
	all->written = bytes_after(text, "\nwrite_bytes:");
}

static void read_cgroup(struct glances *all)
{
	char text[2 * PATH_MAX] = "\n", *line;

	sysfs_read_all(text + 1, sizeof(text) - 1, "/proc/%d/cgroup", all->pid);
	line = strstr(text, "\n0::");
	if (!line)
		return;
	line += strlen("\n0::");
	COPY_TEXT(all->cgroup, strsep(&line, "\n"));
}

static void take_in_child(void *data)
{
	uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	struct glances *all = data;
	struct glance *glance;
	int retries = 0;

	for_each(glance, all->list, all->count) {
		glance_at(all, glance, &retries);
		all->wants_bytes |= wait_may_be_storage(&glance->wait);
	}
	if (all->wants_bytes)
		read_bytes(all);
	if (all->wants_cgroup)
		read_cgroup(all);
	all->cost_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
}

/* This file takes no lock. */
static void read_state_alone(pid_t pid, struct glance *glance)
{
	const char *line;
	char text[256];

	sysfs_read_all(text, sizeof(text), "/proc/%d/task/%d/status", pid,
		       glance->thread);
	line = strstr(text, "\nState:\t");
	if (line)
		glance->state = line[strlen("\nState:\t")];
	if (glance->state != 'R')
		glance->wait.state = glance->state;
	glance->vague = true;
}

void glances_take(struct glances *all)
{
	struct glance *glance;

	all->cost_ns = 0;
	all->read = UNKNOWN;
	all->written = UNKNOWN;
	all->cgroup[0] = '\0';
	if (deadline_call(label("/proc/%d", all->pid).text, PATIENCE_KERNEL_NS,
			  take_in_child, all,
			  (char *)&all->list[all->count] - (char *)all))
		return;
	for_each(glance, all->list, all->count)
		read_state_alone(all->pid, glance);
}
