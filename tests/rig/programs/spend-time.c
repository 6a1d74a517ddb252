// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: spend-time [-t THREADS] [-b THREADS] FILE SECS STEP...
 *
 * Take the steps in turn for SECS, and print the share of the time that each
 * took by its own clock, and that on a CPU, as JSON. A STEP is NAME=MS, and
 * repeats for that long.
 * -t adds threads that sleep, and -b threads that wake ten times a second.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <linux/io_uring.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define BLOCK 4096
#define MAX_STEPS 8

static _Alignas(BLOCK) char block[BLOCK];
static int direct, buffered;
static long step_ms;

static double now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void need(int done, const char *what)
{
	if (!done)
		err(1, "%s", what);
}

static void do_cpu(void)
{
	for (volatile int i = 0; i < 10000; i++)
		;
}

static void do_sleep(void)
{
	usleep(step_ms * 1000);
}

static void do_read(void)
{
	need(pread(direct, block, BLOCK, 0) == BLOCK, "read");
}

static void do_write(void)
{
	need(pwrite(direct, block, BLOCK, 0) == BLOCK, "write");
}

static void do_sync(void)
{
	need(pwrite(buffered, block, BLOCK, 0) == BLOCK && !fsync(buffered),
	     "sync");
}

static void do_fault(void)
{
	long size = sysconf(_SC_PAGESIZE);
	char *page = mmap(NULL, size, PROT_READ, MAP_SHARED, buffered, 0);

	need(page != MAP_FAILED && !madvise(page, size, MADV_RANDOM), "mmap");
	block[0] = *(volatile char *)page;
	munmap(page, size);
	posix_fadvise(buffered, 0, 0, POSIX_FADV_DONTNEED);
}

static void do_child(void)
{
	if (!fork()) {
		do_read();
		_exit(0);
	}
	wait(NULL);
}

/* As vfork() does, this keeps the parent in state D. */
static void do_vfork(void)
{
	if (!syscall(SYS_clone, CLONE_VFORK | SIGCHLD, 0, 0, 0, 0)) {
		do_sleep();
		_exit(0);
	}
	wait(NULL);
}

static long await_aio(struct iocb *request)
{
	struct timespec limit = { step_ms / 1000, step_ms % 1000 * 1000000 };
	static aio_context_t context;
	struct io_event event;

	need(context || !syscall(SYS_io_setup, 1, &context), "io_setup");
	need(!request || syscall(SYS_io_submit, context, 1, &request) == 1,
	     "io_submit");
	return syscall(SYS_io_getevents, context, 1, 1, &event,
		       request ? NULL : &limit);
}

static void do_aio(void)
{
	struct iocb request = { .aio_lio_opcode = IOCB_CMD_PREAD,
				.aio_fildes = direct,
				.aio_buf = (uintptr_t)block,
				.aio_nbytes = BLOCK };

	need(await_aio(&request) == 1, "io_getevents");
}

static void do_aio_idle(void)
{
	await_aio(NULL);
}

static void *map_ring(int ring, off_t part)
{
	void *at = mmap(NULL, BLOCK, PROT_READ | PROT_WRITE, MAP_SHARED, ring,
			part);

	need(at != MAP_FAILED, "io_uring");
	return at;
}

/* The ring has one entry, so its index is always 0. */
static void await_uring(struct io_uring_sqe request)
{
	static struct io_uring_params setup;
	static struct io_uring_sqe *entry;
	static uint32_t *rings;
	static int ring;

	if (!rings) {
		ring = (int)syscall(SYS_io_uring_setup, 1, &setup);
		rings = map_ring(ring, IORING_OFF_SQ_RING);
		entry = map_ring(ring, IORING_OFF_SQES);
	}
	*entry = request;
	rings[setup.sq_off.tail / sizeof(*rings)]++;
	need(syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS,
		     NULL, 0) == 1,
	     "io_uring_enter");
	rings[setup.cq_off.head / sizeof(*rings)]++;
}

static void do_uring(void)
{
	await_uring((struct io_uring_sqe){ .opcode = IORING_OP_WRITE,
					   .fd = direct,
					   .addr = (uintptr_t)block,
					   .len = BLOCK });
}

static void do_uring_idle(void)
{
	struct __kernel_timespec limit = { step_ms / 1000,
					   step_ms % 1000 * 1000000 };

	await_uring((struct io_uring_sqe){ .opcode = IORING_OP_TIMEOUT,
					   .addr = (uintptr_t)&limit,
					   .len = 1 });
}

static const struct kind {
	const char *name;
	void (*once)(void);
} kinds[] = {
	{ "cpu", do_cpu },
	{ "sleep", do_sleep },
	{ "read", do_read },
	{ "write", do_write },
	{ "sync", do_sync },
	{ "fault", do_fault },
	{ "child", do_child },
	{ "vfork", do_vfork },
	{ "aio", do_aio },
	{ "aio_idle", do_aio_idle },
	{ "uring", do_uring },
	{ "uring_idle", do_uring_idle },
	{ NULL },
};

/* Returns the time that it took. */
static double take_step(const char *step)
{
	size_t length = strcspn(step, "=");
	const struct kind *kind = kinds;
	double start = now_ms();

	while (kind->name && (strlen(kind->name) != length ||
			      strncmp(kind->name, step, length) != 0))
		kind++;
	if (!kind->name || !step[length])
		errx(2, "no such step: %s", step);
	step_ms = strtol(step + length + 1, NULL, 10);
	do
		kind->once();
	while (now_ms() < start + (double)step_ms);
	return now_ms() - start;
}

static void *idle(void *wakes)
{
	for (;;)
		wakes ? usleep(100000) : pause();
	return NULL;
}

static void start_threads(long count, void *wakes)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	while (count--)
		need(!pthread_create(&thread, &small, idle, wakes), "a thread");
}

int main(int argc, char **argv)
{
	double start = now_ms(), spent[MAX_STEPS] = {}, end;
	int option, steps;

	while ((option = getopt(argc, argv, "t:b:")) > 0 && option != '?')
		start_threads(strtol(optarg, NULL, 10),
			      option == 'b' ? block : NULL);
	argv += optind;
	steps = argc - optind - 2;
	if (option > 0 || steps < 1 || steps > MAX_STEPS)
		errx(2, "usage: [-t THREADS] [-b THREADS] FILE SECS STEP...");
	direct = open(argv[0], O_RDWR | O_DIRECT);
	buffered = open(argv[0], O_RDWR);
	need(direct >= 0 && buffered >= 0, argv[0]);

	end = now_ms() + 1e3 * strtod(argv[1], NULL);
	while (now_ms() < end)
		for (int i = 0; i < steps; i++)
			spent[i] += take_step(argv[2 + i]);
	for (int i = 0; i < steps; i++)
		printf("%c\"%.*s\":%.3f", i ? ',' : '{',
		       (int)strcspn(argv[2 + i], "="), argv[2 + i],
		       spent[i] / (now_ms() - start));
	printf(",\"on_cpu\":%.3f}\n",
	       1e3 * (double)clock() / CLOCKS_PER_SEC / (now_ms() - start));
	return 0;
}
