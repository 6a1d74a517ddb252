// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/print.h"
#include "base/units.h"
#include "cmd/watch.h"

#define MIN_INTERVAL_NS (10 * NS_PER_MS)
#define MAX_INTERVAL_NS (86400 * NS_PER_S)

enum wakening {
	INTERVAL_OVER,
	WRAPPED_ENDED,
	TOLD_TO_STOP
};

int watch_from_args(struct watch *watch, const struct args *args)
{
	const char *interval = args_flag(args, "interval");
	const char *count = args_flag(args, "count");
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
	return 0;
}

static int start_wrapped(const struct watch *watch, const sigset_t *mask,
			 pid_t *child)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int error;

	posix_spawn_file_actions_init(&actions);
	if (watch->divert_output)
		posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO,
						 STDOUT_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

	error = posix_spawnp(child, watch->wrapped[0], &actions, &attributes,
			     watch->wrapped, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	if (!error)
		return 0;
	fail("cannot run %s: %s", watch->wrapped[0], strerror(error));
	return remedy(
		"Check its name and the PATH. For a pipeline, use: -- sh -c '...'");
}

/* @deadline is on the monotonic clock, or UNKNOWN for none. */
static enum wakening sleep_until(struct watch *watch, const sigset_t *signals,
				 uint64_t deadline, pid_t child)
{
	struct timespec timeout;
	siginfo_t info;
	uint64_t left;
	int caught, status;

	for (;;) {
		if (child && waitpid(child, &status, WNOHANG) == child) {
			watch->wrapped_status = WIFEXITED(status) ?
							WEXITSTATUS(status) :
							128 + WTERMSIG(status);
			return WRAPPED_ENDED;
		}
		left = excess(deadline, monotonic_ns());
		timeout.tv_sec = (time_t)(left / NS_PER_S);
		timeout.tv_nsec = (long)(left % NS_PER_S);
		caught = sigtimedwait(signals, &info,
				      deadline == UNKNOWN ? NULL : &timeout);
		if (caught < 0 && errno == EAGAIN)
			return INTERVAL_OVER;
		if (caught < 0 || caught == SIGCHLD)
			continue;
		if (!child)
			return TOLD_TO_STOP;
		/* Ctrl-C has reached the command already; a hangup need not have. */
		if (info.si_code != SI_KERNEL || caught == SIGHUP)
			kill(child, caught);
	}
}

static int deliver_window(struct watch *watch, struct live *live)
{
	SCOPED(snapshot, window) = {};

	if (live_next(live, &window))
		return EXIT_UNABLE;
	return watch->take(&window, watch->data) ?: flush_output();
}

static int deliver_windows(struct watch *watch, struct live *live,
			   const sigset_t *signals, pid_t child)
{
	uint64_t deadline = watch->interval_ns ? monotonic_ns() : UNKNOWN;
	enum wakening woken;
	uint64_t windows = 0, next;
	int status = 0;

	do {
		deadline += watch->interval_ns;
		/* After a pause, as by Ctrl-Z, do not rush to catch up. */
		if (deadline < monotonic_ns())
			deadline = monotonic_ns() + watch->interval_ns;
		do {
			next = min_u64(live_watch_supply(live), deadline);
			woken = sleep_until(watch, signals, next, child);
		} while (woken == INTERVAL_OVER && next < deadline);
		live->ending = woken != INTERVAL_OVER ||
			       ++windows == watch->count;
		if (woken != TOLD_TO_STOP || watch->keep_partial)
			status = deliver_window(watch, live);
	} while (!status && !live->ending);

	if (!child || woken == WRAPPED_ENDED)
		return status;
	/* As in a pipeline, it ends when the output has nowhere to go. */
	if (flush_output() || (status && watch->divert_output))
		kill(child, SIGTERM);
	sleep_until(watch, signals, UNKNOWN, child);
	return status;
}

int watch_run(struct watch *watch, struct live *live)
{
	sigset_t signals, original;
	struct sigaction hangup;
	pid_t child = 0;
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

	if (watch->wrapped)
		status = start_wrapped(watch, &original, &child);
	if (!status)
		status = deliver_windows(watch, live, &signals, child);
	/* One that came as the watch ended must not cost its result. */
	while (sigtimedwait(&signals, NULL, &(struct timespec){}) > 0)
		;
	sigprocmask(SIG_SETMASK, &original, NULL);
	return status;
}
