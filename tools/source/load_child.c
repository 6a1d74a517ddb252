// SPDX-License-Identifier: GPL-2.0-only
/* The process that makes the load's calls. */
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/units.h"
#include "model/disk.h"
#include "source/load_child.h"
#include "source/scratch.h"

#define SEQUENTIAL_DEPTH 8
#define RANDOM_BYTES 4096
/* Writes pause if nobody has looked for trouble for this long, as after Ctrl-S. */
#define UNWATCHED_NS (3 * NS_PER_S)
/* In one huge page, a buffer does not split a call into small requests. */
#define BUFFER_BYTES (2 << 20)

/**
 * struct job - the child's own
 * @scratch: NULL for a disk
 * @bytes: all that may be read: the disk, or as much of the file as is written
 * @places: how many of @call_bytes the order's calls choose from
 * @turn: how many of those calls have begun, out of at most @turns
 * @writing: for each large place, since a slow write can be lapped by the rest
 */
struct job {
	struct load_state *state;
	struct scratch *scratch;
	int fd;
	uint64_t bytes;
	size_t small_bytes;

	struct load_order order;
	size_t call_bytes;
	uint64_t places, turn, turns;
	pthread_mutex_t writing[LOAD_MAX_FILE_BYTES / LOAD_LARGE_BYTES];
};

struct worker {
	struct job *job;
	void *buffer;
	pthread_t thread;
};

void load_note_error(struct load_state *state, int error)
{
	pthread_mutex_lock(&state->lock);
	state->error = state->error ?: error;
	state->stopped |= error != 0;
	pthread_mutex_unlock(&state->lock);
}

static void note_call(struct load_state *state, size_t bytes, uint64_t ns)
{
	pthread_mutex_lock(&state->lock);
	state->min_ns = state->bytes ? min_u64(state->min_ns, ns) : ns;
	state->max_ns = max_u64(state->max_ns, ns);
	state->bytes += bytes;
	state->waited_ns += ns;
	state->buckets[blklat_bucket(ns)]++;
	pthread_mutex_unlock(&state->lock);
}

/* Multiplying by the golden ratio spreads a counter evenly over the places. */
static bool take_turn(struct job *job, uint64_t *offset)
{
	struct load_state *state = job->state;
	uint64_t turn;
	bool more;

	pthread_mutex_lock(&state->lock);
	while (phase_op(job->order.phase) == BLKLAT_OP_WRITE &&
	       !state->stopped &&
	       monotonic_ns() > state->watched_ns + UNWATCHED_NS) {
		pthread_mutex_unlock(&state->lock);
		usleep(100000);
		pthread_mutex_lock(&state->lock);
	}
	more = !state->stopped && job->turn < job->turns &&
	       monotonic_ns() - state->began_ns < job->order.most_ns;
	turn = job->turn;
	job->turn += more;
	pthread_mutex_unlock(&state->lock);
	if (!phase_is_deep(job->order.phase))
		turn = turn * 0x9e3779b97f4a7c15 >> 16;
	*offset = turn % job->places * job->call_bytes;
	return more;
}

static void read_once(struct job *job, void *buffer, uint64_t offset)
{
	uint64_t began_ns = monotonic_ns();
	ssize_t bytes = pread(job->fd, buffer, job->call_bytes, (off_t)offset);

	if (bytes == (ssize_t)job->call_bytes) {
		note_call(job->state, bytes, monotonic_ns() - began_ns);
		if (job->scratch)
			scratch_verify(job->scratch, buffer, bytes, offset);
	} else if (job->scratch) {
		load_note_error(job->state, bytes < 0 ? errno : EIO);
	} else {
		/* The module counts a failure; do not flood a failing disk. */
		usleep(100000);
	}
}

static void write_once(struct job *job, void *buffer, uint64_t offset)
{
	pthread_mutex_t *place = &job->writing[offset / LOAD_LARGE_BYTES];
	uint64_t began_ns;
	ssize_t bytes;

	pthread_mutex_lock(place);
	scratch_fill(job->scratch, buffer, job->call_bytes, offset);
	began_ns = monotonic_ns();
	bytes = pwrite(job->fd, buffer, job->call_bytes, (off_t)offset);
	if (bytes != (ssize_t)job->call_bytes)
		load_note_error(job->state, bytes < 0 ? errno : ENOSPC);
	else if (job->order.phase == LOAD_COMMIT && fdatasync(job->fd))
		load_note_error(job->state, errno);
	else
		note_call(job->state, bytes, monotonic_ns() - began_ns);
	pthread_mutex_unlock(place);
}

static void *work(void *data)
{
	struct worker *worker = data;
	struct job *job = worker->job;
	uint64_t offset;

	while (take_turn(job, &offset))
		if (phase_op(job->order.phase) == BLKLAT_OP_WRITE)
			write_once(job, worker->buffer, offset);
		else
			read_once(job, worker->buffer, offset);
	return NULL;
}

static bool may_extend(const struct job *job)
{
	return job->order.phase == LOAD_SEQUENTIAL_WRITE &&
	       (job->order.lays_out || !job->scratch->grows);
}

/* Returns how many calls to keep in flight. */
static size_t plan_order(struct job *job)
{
	struct load_order order = job->order;
	uint64_t span = may_extend(job) ? job->scratch->bytes : job->bytes;
	bool deep = phase_is_deep(order.phase);

	job->call_bytes =
		min_u64(span, deep ? LOAD_LARGE_BYTES : job->small_bytes);
	job->places = span / job->call_bytes;
	job->turn = 0;
	job->turns = order.most_bytes / job->call_bytes;
	if (order.phase == LOAD_VERIFY)
		job->turns = min_u64(job->turns, job->places);
	else if (order.lays_out && !job->scratch->grows)
		job->turns = 1;
	/* What it took to lay the file out counts towards the limit. */
	else if (order.phase == LOAD_SEQUENTIAL_WRITE && !may_extend(job))
		job->turns = excess(job->turns, job->places);
	return deep && !order.lays_out ? SEQUENTIAL_DEPTH : 1;
}

static void stamp(struct load_state *state, uint64_t *time_ns)
{
	pthread_mutex_lock(&state->lock);
	*time_ns = monotonic_ns();
	pthread_mutex_unlock(&state->lock);
}

static void run_order(struct job *job, struct worker *workers)
{
	size_t depth = plan_order(job), started = 1;
	struct load_state *state = job->state;
	struct read_back read_back;
	int error = 0;

	if (job->order.phase == LOAD_VERIFY && fdatasync(job->fd))
		load_note_error(state, errno);
	if (job->order.phase == LOAD_COMMIT)
		load_note_error(state, scratch_begin_commits(job->scratch));
	stamp(state, &state->began_ns);
	for (; started < depth && !error; started += !error)
		error = pthread_create(&workers[started].thread, NULL, work,
				       &workers[started]);
	load_note_error(state, error);
	work(workers);
	while (--started)
		pthread_join(workers[started].thread, NULL);
	stamp(state, &state->ended_ns);
	if (!job->scratch)
		return;

	if (may_extend(job))
		job->bytes =
			max_u64(job->bytes, min_u64(job->turn, job->places) *
						    job->call_bytes);
	scratch_end_commits(job->scratch);
	read_back = scratch_read_back(job->scratch);
	pthread_mutex_lock(&state->lock);
	state->read_back = read_back;
	pthread_mutex_unlock(&state->lock);
}

static int open_disk(struct job *job, const char *name)
{
	int sector_bytes;

	job->fd = open(label("/dev/%s", disk_node(name).text).text,
		       O_RDONLY | O_DIRECT | O_CLOEXEC);
	if (job->fd < 0 || ioctl(job->fd, BLKGETSIZE64, &job->bytes) ||
	    ioctl(job->fd, BLKSSZGET, &sector_bytes))
		return errno;
	job->small_bytes = max_u64(RANDOM_BYTES, sector_bytes);
	return job->bytes ? 0 : ENOMEDIUM;
}

static int open_file(struct job *job, const char *directory, uint64_t bytes)
{
	int error;

	job->scratch = alloc_zeroed(1, sizeof(*job->scratch));
	error = scratch_create(job->scratch, directory, bytes);
	job->fd = job->scratch->fd;
	job->small_bytes = job->scratch->small_bytes;
	return error;
}

/* Only now may it be killed: until then, its file may have had a name. */
static bool follow_parent(pid_t parent)
{
	sigset_t ctrl_z;

	sigemptyset(&ctrl_z);
	sigaddset(&ctrl_z, SIGTSTP);
	sigprocmask(SIG_UNBLOCK, &ctrl_z, NULL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	return getppid() == parent;
}

void load_serve(const struct load *load, pid_t parent, const char *name,
		uint64_t file_bytes)
{
	struct job *job = alloc_zeroed(1, sizeof(*job));
	struct worker workers[SEQUENTIAL_DEPTH], *worker;
	char turn;
	int error;

	job->state = load->state;
	for_each(worker, workers, ARRAY_SIZE(workers)) {
		worker->job = job;
		worker->buffer =
			must(aligned_alloc(BUFFER_BYTES, BUFFER_BYTES));
		madvise(worker->buffer, BUFFER_BYTES, MADV_HUGEPAGE);
		memset(worker->buffer, 0, LOAD_LARGE_BYTES);
	}
	if (read(load->socket, &turn, 1) != 1)
		_exit(0);
	error = file_bytes ? open_file(job, name, file_bytes) :
			     open_disk(job, name);
	load_note_error(job->state, error);
	if (error || !follow_parent(parent)) {
		close(job->fd);
		_exit(0);
	}
	do {
		job->order = job->state->order;
		run_order(job, workers);
		send(load->socket, &turn, 1, MSG_NOSIGNAL);
	} while (read(load->socket, &turn, 1) == 1);
	/* Before the socket, since freeing a file can hang. */
	close(job->fd);
	_exit(0);
}
