// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: timed-io [-o read|write|flush|sleep] [-i] COUNT DEVICE...
 *
 * Make COUNT direct 4 KiB requests, by default reads, to each device in turn,
 * and print the mean time of one in ns. A sleep takes a second, and no I/O.
 *
 * -i leaves out the time for which the CPU would be idle. That needs a guest
 * with one CPU whose clock counts instructions.
 */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#define USAGE "usage: timed-io [-o OPERATION] [-i] COUNT DEVICE..."
#define BYTES 4096
#define MAX_DEVICES 512
#define TRIAL_SPINS 5000

static _Alignas(BYTES) char buffer[BYTES];
static volatile long long spins;

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* One copy, so that a trial runs the instructions that the idler does. */
static __attribute__((noinline)) void spin_until(long long end)
{
	/* An emulator counts a nop, but spends no time on it. */
	for (; spins < end; spins++)
		asm volatile(".rept 100; nop; .endr");
}

static long long spin_ns(void)
{
	long long best = LLONG_MAX;

	for (int trial = 0; trial < 10; trial++) {
		long long start = now_ns();

		spin_until(spins + TRIAL_SPINS);
		best = MIN(best, (now_ns() - start) / TRIAL_SPINS);
	}
	return best;
}

static void *idle(void *unused __attribute__((unused)))
{
	if (sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){ 0 }))
		err(1, "cannot idle");
	spin_until(LLONG_MAX);
	return NULL;
}

static bool perform(char operation, int fd)
{
	switch (operation) {
	case 'r':
		return pread(fd, buffer, BYTES, 0) == BYTES;
	case 'w':
		return pwrite(fd, buffer, BYTES, 0) == BYTES;
	case 'f':
		return !fdatasync(fd);
	case 's':
		return !sleep(1);
	default:
		errx(2, USAGE);
	}
}

int main(int argc, char **argv)
{
	long long idle_ns = 0, start, busy;
	int fds[MAX_DEVICES], devices, option;
	const char *operation = "read";
	pthread_t idler;
	long count;

	while ((option = getopt(argc, argv, "o:i")) != -1) {
		if (option == 'o')
			operation = optarg;
		else if (option == 'i')
			idle_ns = spin_ns();
		else
			errx(2, USAGE);
	}
	devices = argc - optind - 1;
	count = devices > 0 ? strtol(argv[optind++], NULL, 10) : 0;
	if (count < 1 || devices > MAX_DEVICES)
		errx(2, USAGE);
	for (int i = 0; i < devices; i++) {
		fds[i] = open(argv[optind + i], O_RDWR | O_DIRECT);
		if (fds[i] < 0)
			err(1, "cannot open %s", argv[optind + i]);
	}
	if (idle_ns && pthread_create(&idler, NULL, idle, NULL))
		errx(1, "cannot start a thread");

	start = now_ns() - spins * idle_ns;
	for (long i = 0; i < count; i++) {
		if (!perform(operation[0], fds[i % devices]))
			err(1, "cannot %s %s", operation,
			    argv[optind + i % devices]);
	}
	busy = now_ns() - spins * idle_ns - start;
	printf("%lld\n", (busy + count / 2) / count);
	return 0;
}
