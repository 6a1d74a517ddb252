// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/deadline.h"
#include "source/load_child.h"

static void start_child(struct load *load, const char *name,
			uint64_t file_bytes)
{
	pthread_mutexattr_t shared;
	pid_t parent = getpid();

	load->state = mmap(NULL, sizeof(*load->state), PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	must(load->state == MAP_FAILED ? NULL : load->state);
	pthread_mutexattr_init(&shared);
	pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	/* A child that is killed must not take the lock with it. */
	pthread_mutexattr_setrobust(&shared, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&load->state->lock, &shared);
	load->pid = fork_aside(&load->socket, -1);
	if (!load->pid)
		load_serve(load, parent, name, file_bytes);
	if (load->pid < 0)
		load_note_error(load->state, EAGAIN);
}

void load_open_disk(struct load *load, const char *name)
{
	start_child(load, name, 0);
}

void load_open_file(struct load *load, const char *directory, uint64_t bytes)
{
	start_child(load, directory, bytes);
}

void load_begin(struct load *load, struct load_order order)
{
	struct load_state *state = load->state;

	pthread_mutex_lock(&state->lock);
	state->order = order;
	state->watched_ns = monotonic_ns();
	state->began_ns = state->ended_ns = 0;
	pthread_mutex_unlock(&state->lock);
	if (load->pid > 0)
		send(load->socket, "", 1, MSG_NOSIGNAL);
}

bool load_await(struct load *load, uint64_t until_ns)
{
	int wait_ms = (int)(excess(until_ns, monotonic_ns()) / NS_PER_MS);
	char turn;

	if (load->pid < 0)
		return true;
	if (poll(&(struct pollfd){ load->socket, .events = POLLIN }, 1,
		 wait_ms) <= 0)
		return false;
	if (read(load->socket, &turn, 1) != 1)
		load_note_error(load->state, ECANCELED);
	return true;
}

struct own_load load_take(struct load *load)
{
	struct load_state *state = load->state;
	uint64_t now_ns = monotonic_ns();
	struct own_load own = {};

	pthread_mutex_lock(&state->lock);
	if (state->began_ns)
		own.ns = excess(state->ended_ns ?: now_ns,
				max_u64(state->began_ns, load->taken_ns));
	state->watched_ns = now_ns;
	own.bytes = state->bytes;
	own.read_back = state->read_back;
	for (unsigned int i = 0; i < BLKLAT_BUCKETS; i++)
		hist_add_bucket(&own.calls, i, state->buckets[i]);
	own.calls.sum_ns = state->waited_ns;
	own.calls.min_ns = state->min_ns;
	own.calls.max_ns = state->max_ns;
	state->bytes = state->waited_ns = state->max_ns = 0;
	memset(state->buckets, 0, sizeof(state->buckets));
	pthread_mutex_unlock(&state->lock);
	hist_settle(&own.calls);
	load->taken_ns = now_ns;
	return own;
}

void load_stop(struct load *load)
{
	pthread_mutex_lock(&load->state->lock);
	load->state->stopped = true;
	pthread_mutex_unlock(&load->state->lock);
}

int load_error(struct load *load)
{
	int error;

	pthread_mutex_lock(&load->state->lock);
	error = load->state->error;
	pthread_mutex_unlock(&load->state->lock);
	return error;
}

void load_free(struct load *load)
{
	bool busy;

	if (!load->state)
		return;
	load_stop(load);
	busy = !load->state->ended_ns && !load_error(load);
	if (load->pid > 0) {
		shutdown(load->socket, SHUT_WR);
		/* Its file's room is free once it has gone. */
		if (!busy &&
		    load_await(load, monotonic_ns() + PATIENCE_FILE_NS))
			waitpid(load->pid, NULL, 0);
		close(load->socket);
	}
	munmap(load->state, sizeof(*load->state));
	*load = (struct load){};
}
