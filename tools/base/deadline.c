// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/deadline.h"
#include "base/units.h"

/* Each costs a process. With this many, all else goes unanswered too. */
#define MAX_HUNG 64
/* How often in its patience we look whether the child sleeps. */
#define LOOKS 4

/* In memory that both sides share. A byte on the socket hands it over. */
struct call {
	void (*work)(void *data);
	_Alignas(max_align_t) char data[DEADLINE_DATA_SIZE];
};

static struct {
	pid_t pid;
	int socket;
	struct call *call;
} child;

/* Children that were given up on. Each ends once its work does. */
static struct hung {
	pid_t pid;
	char *source;
} hung[MAX_HUNG];
static size_t hung_count;

static pid_t *aside;
static size_t aside_count;

/* Once one has been waited for, its pid may be given to another process. */
static void forget_reaped(void)
{
	siginfo_t unused;

	for (size_t i = aside_count; i--;)
		if (waitid(P_PID, aside[i], &unused,
			   WEXITED | WNOHANG | WNOWAIT))
			aside[i] = aside[--aside_count];
}

bool is_aside(pid_t pid)
{
	forget_reaped();
	for (size_t i = 0; i < aside_count; i++)
		if (aside[i] == pid)
			return true;
	return false;
}

static void close_all_but(int one, int other)
{
	int last = one > other ? one : other;

	for (int fd = 0; fd < last; fd++)
		if (fd != one && fd != other)
			close(fd);
	syscall(SYS_close_range, last + 1, ~0U, 0);
}

pid_t fork_aside(int *socket, int keep)
{
	sigset_t all, original;
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -1;
	forget_reaped();
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &original);
	pid = fork();
	*socket = ends[!pid];
	if (!pid) {
		close_all_but(*socket, keep);
		return 0;
	}
	sigprocmask(SIG_SETMASK, &original, NULL);
	close(ends[1]);
	if (pid < 0)
		close(ends[0]);
	else
		*APPEND(aside, aside_count) = pid;
	return pid;
}

__attribute__((noreturn)) static void serve(void)
{
	char turn;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while (read(child.socket, &turn, 1) == 1) {
		child.call->work(child.call->data);
		send(child.socket, &turn, 1, MSG_NOSIGNAL);
	}
	_exit(0);
}

static void let_child_go(void)
{
	close(child.socket);
	munmap(child.call, sizeof(*child.call));
	child.pid = 0;
}

void deadline_dismiss(void)
{
	pid_t pid = child.pid;

	if (!pid)
		return;
	/* A command that we are starting may have the socket open too. */
	shutdown(child.socket, SHUT_RDWR);
	let_child_go();
	waitpid(pid, NULL, 0);
}

/* In a container nobody else may be there to reap it. */
__attribute__((destructor)) static void dismiss_at_exit(void)
{
	deadline_dismiss();
}

static bool start_child(void)
{
	child.call = mmap(NULL, sizeof(*child.call), PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (child.call == MAP_FAILED)
		return false;
	child.pid = fork_aside(&child.socket, -1);
	if (!child.pid)
		serve();
	if (child.pid > 0)
		return true;
	munmap(child.call, sizeof(*child.call));
	child.pid = 0;
	return false;
}

static bool still_hangs(const char *source)
{
	bool found = false;

	for (size_t i = hung_count; i--;) {
		if (!waitpid(hung[i].pid, NULL, WNOHANG)) {
			found |= !strcmp(hung[i].source, source);
			continue;
		}
		free(hung[i].source);
		hung[i] = hung[--hung_count];
	}
	return found || hung_count == MAX_HUNG;
}

static bool is_runnable(pid_t pid)
{
	int fd = open(label("/proc/%d/stat", pid).text, O_RDONLY | O_CLOEXEC);
	char text[64] = "";
	bool runnable = read(fd, text, sizeof(text) - 1) > 0 &&
			strstr(text, ") R ");

	close(fd);
	return runnable;
}

static bool await_answer(uint64_t patience_ns)
{
	struct pollfd answer = { .fd = child.socket, .events = POLLIN };
	int look_ms = (int)(patience_ns / LOOKS / NS_PER_MS) ?: 1, ready;
	char turn;

	for (int asleep = 0; asleep < LOOKS;) {
		ready = poll(&answer, 1, look_ms);
		if (ready > 0)
			return read(child.socket, &turn, 1) == 1;
		if (ready < 0 && errno != EINTR)
			return false;
		asleep += !ready && !is_runnable(child.pid);
	}
	return recv(child.socket, &turn, 1, MSG_DONTWAIT) == 1;
}

bool deadline_call(const char *source, uint64_t patience_ns,
		   void (*work)(void *data), void *data, size_t size)
{
	if (still_hangs(source) || (!child.pid && !start_child()))
		return false;

	child.call->work = work;
	memcpy(child.call->data, data, size);
	send(child.socket, "", 1, MSG_NOSIGNAL);
	/* Where many hang together, as behind one hub, their waits add up. */
	if (await_answer(patience_ns / (1 + hung_count))) {
		memcpy(data, child.call->data, size);
		return true;
	}
	hung[hung_count++] = (struct hung){ child.pid, must(strdup(source)) };
	let_child_go();
	return false;
}
