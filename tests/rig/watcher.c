// SPDX-License-Identifier: GPL-2.0-only
/*
 * Preloaded into a scenario's programs, to tell how each one called "blklat"
 * ends. A wrapper would not do: the process must keep its id and its parent.
 *
 * It leaves symbolic links to the command line in $WATCHED, since making one
 * takes no descriptor and heeds no limit on a file's size:
 *
 *   PID          while it runs, and so after a death that nothing can catch
 *   PID.STATUS   once it has ended with a status that $MAY_EXIT does not list
 *
 * As in a shell, death by a signal is 128 and the signal's number.
 */
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#define KILLED_BY(signal) (128 + (signal))

static char directory[256], running[PATH_MAX], command[256];
static bool allowed[256] = { [0] = true };
static pid_t product;

static void record_end(int status)
{
	char path[PATH_MAX];

	if (!allowed[status]) {
		snprintf(path, sizeof(path), "%s/%d.%d", directory, getpid(),
			 status);
		/* Then the other link stays, and tells of it. */
		if (symlink(command, path))
			return;
	}
	if (getpid() == product)
		unlink(running);
}

/* A child's status is a message to its parent, but its crash is a crash. */
static void exited(int status, void *unused __attribute__((unused)))
{
	if (product && getpid() == product)
		record_end(status & 0xff);
}

void _exit(int status)
{
	exited(status, NULL);
	for (;;)
		syscall(SYS_exit_group, status);
}

static bool has_lost_reader(int fd)
{
	struct pollfd output = { .fd = fd };

	return poll(&output, 1, 0) > 0 && (output.revents & POLLERR);
}

static bool was_asked_to_stop(const siginfo_t *info)
{
	switch (info->si_signo) {
	case SIGHUP:
	case SIGINT:
	case SIGQUIT:
	case SIGTERM:
		return info->si_pid != getpid();
	case SIGPIPE:
		return getpid() != product || has_lost_reader(STDOUT_FILENO) ||
		       has_lost_reader(STDERR_FILENO);
	default:
		return false;
	}
}

static void signalled(int signal, siginfo_t *info,
		      void *unused __attribute__((unused)))
{
	record_end(was_asked_to_stop(info) ? 0 : KILLED_BY(signal));
	raise(signal);
}

static void catch_fatal_signals(void)
{
	static const int fatal[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
				     SIGPIPE, SIGILL,  SIGTRAP, SIGABRT,
				     SIGBUS,  SIGFPE,  SIGSEGV, SIGSYS,
				     SIGALRM, SIGXCPU, SIGXFSZ };
	struct sigaction old, action = {
		.sa_sigaction = signalled,
		.sa_flags = SA_SIGINFO | SA_RESETHAND | SA_NODEFER,
	};

	for (size_t i = 0; i < sizeof(fatal) / sizeof(*fatal); i++)
		if (!sigaction(fatal[i], NULL, &old) &&
		    old.sa_handler == SIG_DFL)
			sigaction(fatal[i], &action, NULL);
}

static void allow(const char *statuses)
{
	char *end;

	for (; statuses; statuses = end) {
		long status = strtol(statuses, &end, 10);

		if (end == statuses)
			return;
		allowed[status & 0xff] = true;
	}
}

__attribute__((constructor)) static void watch(int argc, char **argv)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const char *program = (const char *)getauxval(AT_EXECFN);
	size_t used = 0;

	if (strcmp(basename(program), "blklat") != 0 || !getenv("WATCHED"))
		return;
	product = getpid();
	snprintf(directory, sizeof(directory), "%s", getenv("WATCHED"));
	snprintf(running, sizeof(running), "%s/%d", directory, product);
	for (int i = 0; i < argc && used < sizeof(command); i++)
		used += snprintf(command + used, sizeof(command) - used, "%s%s",
				 i ? " " : "", argv[i]);
	allow(getenv("MAY_EXIT"));
	catch_fatal_signals();
	on_exit(exited, NULL);
	if (!allowed[KILLED_BY(SIGKILL)] && symlink(command, running) &&
	    errno != EEXIST)
		perror(running);
}
