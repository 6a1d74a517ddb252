// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: io-script DEVICE STEP...
 *
 * Take these steps, with no gap for a program to start between them:
 *
 *	read=SECTOR[,COUNT]	direct 4 KiB reads; print the last one's ns
 *	discard=SECTOR		4 KiB, with none of the reads that blkdiscard adds
 *	pause=MS
 *	/PATH=VALUE		write to a file, such as a driver's setting
 */
#include <err.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static void read_step(int fd, const char *value)
{
	static _Alignas(4096) char buffer[4096];
	char *rest;
	long sector = strtol(value, &rest, 10);
	long count = *rest ? strtol(rest + 1, NULL, 10) : 1;
	struct timespec from, to;

	do {
		clock_gettime(CLOCK_MONOTONIC, &from);
		if (pread(fd, buffer, sizeof(buffer), (off_t)sector * 512) <= 0)
			err(1, "cannot read sector %ld", sector);
		clock_gettime(CLOCK_MONOTONIC, &to);
	} while (--count > 0);
	printf("%lld\n", (to.tv_sec - from.tv_sec) * 1000000000LL + to.tv_nsec -
				 from.tv_nsec);
}

static void discard_step(const char *device, const char *value)
{
	uint64_t range[] = { strtoull(value, NULL, 10) * 512, 4096 };
	int fd = open(device, O_WRONLY);

	if (fd < 0 || ioctl(fd, BLKDISCARD, range))
		err(1, "cannot discard sector %s", value);
	close(fd);
}

static void write_step(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || write(fd, value, strlen(value)) < 0 || close(fd))
		err(1, "cannot write %s to %s", value, path);
}

int main(int argc, char **argv)
{
	int fd;

	if (argc < 3)
		errx(2, "usage: io-script DEVICE STEP...");
	fd = open(argv[1], O_RDONLY | O_DIRECT);
	if (fd < 0)
		err(1, "cannot open %s", argv[1]);

	for (int i = 2; i < argc; i++) {
		char *value = argv[i], *name = strsep(&value, "=");

		if (value && !strcmp(name, "read"))
			read_step(fd, value);
		else if (value && !strcmp(name, "discard"))
			discard_step(argv[1], value);
		else if (value && !strcmp(name, "pause"))
			usleep(1000 * strtol(value, NULL, 10));
		else if (value && *name == '/')
			write_step(name, value);
		else
			errx(2, "no such step: %s", name);
	}
	return 0;
}
