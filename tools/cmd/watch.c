// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/deadline.h"
#include "base/print.h"
#include "base/units.h"
#include "cmd/watch.h"
#include "source/sysfs.h"

#define MIN_INTERVAL_NS (10 * NS_PER_MS)
#define MAX_INTERVAL_NS (86400 * NS_PER_S)
/* For a command to obey a signal, before we look whether a disk prevents that. */
#define OBEYING_NS (3 * NS_PER_S)
#define STATUS_NOT_STARTED 127

/**
 * struct wrapped - the user's command
 * @pid: 0 if there is none
 * @exec_error: a pipe with an errno in it if it could not be started
 * @signal: the latest that it was told to stop by
 * @orphans: those of its descendants become our children
 * @obey_by_ns: when it should have, on the monotonic clock, or UNKNOWN
 */
struct wrapped {
	pid_t pid;
	int exec_error;
	int signal;
	bool orphans;
	uint64_t obey_by_ns;
};

enum wakening {
	INTERVAL_OVER,
	WRAPPED_ENDED,
	PROCESS_ENDED,
	TOLD_TO_STOP
};

static int take_pid(struct watch *watch, const struct args *args,
		    const char *text)
{
	char *end;
	long long pid = strtoll(text, &end, 10);

	if (args->wrapped)
		return args_fail(args, "give --pid or a command, not both");
	if (*end || pid < 1 || pid > INT_MAX)
		return args_fail(
			args,
			"--pid needs the number of one process, not \"%s\"",
			text);
	watch->pid = (pid_t)pid;
	return family_check_root(watch->pid);
}

int watch_from_args(struct watch *watch, const struct args *args)
{
	const char *interval = args_flag(args, "interval");
	const char *count = args_flag(args, "count");
	const char *length = args_flag(args, "for");
	const char *pid = args_flag(args, "pid");
	char *end;

	*watch = (struct watch){
		.wrapped = args->wrapped,
		.divert_output = args_flag(args, "json"),
	};
	if (count) {
		watch->interval_ns = NS_PER_S;
		watch->count = strtoull(count, &end, 10);
		if (*count < '0' || *count > '9' || *end || !watch->count)
			return args_fail(
				args,
				"the count must be a whole number from 1, not \"%s\"",
				count);
	}
	if (interval &&
	    (!parse_duration(interval, NS_PER_S, &watch->interval_ns) ||
	     watch->interval_ns < MIN_INTERVAL_NS ||
	     watch->interval_ns > MAX_INTERVAL_NS))
		return args_fail(
			args,
			"the interval must be from 0.01 to 86400 seconds, not \"%s\"",
			interval);
	if (length && (!parse_duration(length, NS_PER_S, &watch->duration_ns) ||
		       watch->duration_ns < MIN_INTERVAL_NS))
		return args_fail(
			args,
			"--for needs a time from 10ms, such as 30s or 5m, not \"%s\"",
			length);
	return pid ? take_pid(watch, args, pid) : 0;
}

pid_t watch_program_pid(const struct watch *watch)
{
	return watch->wrapped ? getpid() : watch->pid;
}

static int explain_not_started(const struct watch *watch, int error)
{
	fail("cannot run %s: %s", watch->wrapped[0], strerror(error));
	return remedy(
		"Check its name and the PATH. For a pipeline, use: -- sh -c '...'");
}

static int check_started(const struct watch *watch, const struct wrapped *child)
{
	struct pollfd news = { .fd = child->exec_error, .events = POLLIN };
	int error;

	if (poll(&news, 1, 0) != 1 ||
	    read(child->exec_error, &error, sizeof(error)) != sizeof(error))
		return 0;
	waitpid(child->pid, NULL, 0);
	return explain_not_started(watch, error);
}

/* Loading it may already be a wait for storage. */
static void await_exec(const struct wrapped *child, struct sampler *sampler)
{
	struct pollfd news = { .fd = child->exec_error, .events = POLLIN };
	uint64_t end = monotonic_ns() + PATIENCE_DRIVE_NS, left;

	do
		left = excess(min_u64(sampler_run(sampler), end),
			      monotonic_ns());
	while (!poll(&news, 1, (int)(left / NS_PER_MS) + 1) &&
	       monotonic_ns() < end);
}

/* posix_spawn() would wait, deaf to signals, for a program on a disk that hangs. */
static int start_wrapped(const struct watch *watch, const sigset_t *mask,
			 struct wrapped *child, struct live *live)
{
	/* Not all that descends from us is then the command's. */
	bool shared = family_may_have_inherited(&live->sampler.family);
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return explain_not_started(watch, errno);
	child->exec_error = ends[0];
	child->pid = fork();
	if (child->pid < 0)
		return explain_not_started(watch, errno);
	if (!child->pid) {
		if (shared)
			ledger_follow(&live->ledger, getpid());
		if (watch->divert_output)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		sigprocmask(SIG_SETMASK, mask, NULL);
		execvp(watch->wrapped[0], watch->wrapped);
		(void)!write(ends[1], &errno, sizeof(errno));
		_exit(STATUS_NOT_STARTED);
	}
	close(ends[1]);
	if (shared)
		live->ledger.program_pid = child->pid;
	await_exec(child, &live->sampler);
	return check_started(watch, child);
}

static void tell_to_stop(struct wrapped *child, int signal, bool send)
{
	if (send)
		kill(child->pid, signal);
	child->signal = signal;
	child->obey_by_ns =
		min_u64(child->obey_by_ns, monotonic_ns() + OBEYING_NS);
}

/* It, or a process that it waits for, may be in a wait that no signal ends. */
static bool is_held_up(const struct wrapped *child)
{
	SCOPED(snapshot, now) = {};
	const struct disk *disk;
	char status[256];

	/* Unlike "stat", this file does not wait for the exec lock. */
	sysfs_read_all(status, sizeof(status), "/proc/%d/status", child->pid);
	if (strstr(status, "\nState:\tD"))
		return true;
	module_read(&now, &(struct selection){}, 0, &(struct snapshot){});
	for_each_disk(disk, &now)
		if (disk->trouble.stuck)
			return true;
	return false;
}

/* One that has ended, or that we wait for no longer. */
static bool is_over(struct watch *watch, struct wrapped *child)
{
	int status;

	if (waitpid(child->pid, &status, WNOHANG) == child->pid) {
		watch->wrapped_status = WIFEXITED(status) ?
						WEXITSTATUS(status) :
						128 + WTERMSIG(status);
		return true;
	}
	if (monotonic_ns() < child->obey_by_ns)
		return false;
	child->obey_by_ns = UNKNOWN;
	if (!is_held_up(child))
		return false;
	fail("%s (pid %d) has not ended, and may not while a disk hangs; it is left behind",
	     watch->wrapped[0], child->pid);
	watch->wrapped_status = 128 + child->signal;
	return true;
}

/* @deadline is on the monotonic clock, or UNKNOWN for none. */
static enum wakening sleep_until(struct watch *watch, const sigset_t *signals,
				 uint64_t deadline, struct wrapped *child)
{
	struct timespec timeout;
	uint64_t until, left;
	siginfo_t info;
	int caught;

	for (;;) {
		if (child->pid && is_over(watch, child))
			return WRAPPED_ENDED;
		until = min_u64(deadline, child->obey_by_ns);
		left = excess(until, monotonic_ns());
		timeout.tv_sec = (time_t)(left / NS_PER_S);
		timeout.tv_nsec = (long)(left % NS_PER_S);
		caught = sigtimedwait(signals, &info,
				      until == UNKNOWN ? NULL : &timeout);
		if (caught < 0 && errno == EAGAIN && until == deadline)
			return INTERVAL_OVER;
		if (caught == SIGCHLD && child->orphans)
			family_reap(child->pid);
		if (caught < 0 || caught == SIGCHLD)
			continue;
		if (!child->pid)
			return TOLD_TO_STOP;
		/* Ctrl-C has reached the command already; a hangup need not have. */
		tell_to_stop(child, caught,
			     info.si_code != SI_KERNEL || caught == SIGHUP);
	}
}

/* Meanwhile do what is due more often than a window. */
static enum wakening watch_until(struct watch *watch, struct live *live,
				 const sigset_t *signals, uint64_t deadline,
				 struct wrapped *child)
{
	enum wakening woken;
	uint64_t next;

	do {
		next = min_u64(sampler_run(&live->sampler), deadline);
		if (live->sampler.ended)
			return PROCESS_ENDED;
		next = min_u64(live_watch_supply(live), next);
		woken = sleep_until(watch, signals, next, child);
	} while (woken == INTERVAL_OVER && next < deadline);
	return woken;
}

static int deliver_window(struct watch *watch, struct live *live)
{
	SCOPED(snapshot, window) = {};

	if (live_next(live, &window))
		return EXIT_UNABLE;
	return watch->take(&window, watch->data) ?: flush_output();
}

static int deliver_windows(struct watch *watch, struct live *live,
			   const sigset_t *signals, struct wrapped *child)
{
	uint64_t deadline = watch->interval_ns ? monotonic_ns() : UNKNOWN;
	uint64_t end = add_known(deadline, watch->duration_ns ?: UNKNOWN);
	enum wakening woken;
	uint64_t windows = 0;
	int status = 0;

	do {
		deadline += watch->interval_ns;
		/* After a pause, as by Ctrl-Z, do not rush to catch up. */
		if (deadline < monotonic_ns())
			deadline = monotonic_ns() + watch->interval_ns;
		deadline = min_u64(deadline, end);
		woken = watch_until(watch, live, signals, deadline, child);
		if (woken == WRAPPED_ENDED && check_started(watch, child))
			return EXIT_UNABLE;
		live->ending = woken != INTERVAL_OVER || deadline == end ||
			       ++windows == watch->count;
		if (woken != TOLD_TO_STOP || watch->keep_partial)
			status = deliver_window(watch, live);
	} while (!status && !live->ending);

	if (!child->pid || woken == WRAPPED_ENDED)
		return status;
	/* As in a pipeline, it ends when the output has nowhere to go. */
	if (flush_output() || (status && watch->divert_output))
		tell_to_stop(child, SIGTERM, true);
	else if (deadline == end)
		fail("the time is up; waiting for %s to end",
		     watch->wrapped[0]);
	sleep_until(watch, signals, UNKNOWN, child);
	return status;
}

int watch_run(struct watch *watch, struct live *live)
{
	struct wrapped child = { .exec_error = -1, .obey_by_ns = UNKNOWN };
	sigset_t signals, original;
	struct sigaction hangup;
	int status = 0;

	/* An inherited SIG_IGN would make the command's end unknowable. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	/* Under nohup it is to stay ignored. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, &original);

	if (live->program_pid)
		sampler_start(&live->sampler, live->program_pid,
			      watch->wrapped ? watch->wrapped[0] : NULL);
	child.orphans = live->program_pid == getpid();
	if (watch->wrapped)
		status = start_wrapped(watch, &original, &child, live);
	if (!status)
		status = deliver_windows(watch, live, &signals, &child);
	close(child.exec_error);
	/* One that came as the watch ended must not cost its result. */
	while (sigtimedwait(&signals, NULL, &(struct timespec){}) > 0)
		;
	sigprocmask(SIG_SETMASK, &original, NULL);
	return status;
}
