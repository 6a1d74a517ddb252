// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: brief-readers processes|threads COUNT DEVICE
 *
 * Start COUNT of them, one after another. Each makes one direct 4 KiB read.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define BLOCK_BYTES 4096

static int device;

static int read_once(void *unused __attribute__((unused)))
{
	static _Alignas(BLOCK_BYTES) char block[BLOCK_BYTES];

	return pread(device, block, sizeof(block), 0) != sizeof(block);
}

int main(int argc, char **argv)
{
	static _Alignas(64) char stack[65536];
	/* With our memory, a process costs an emulator a tenth of a fork. */
	int flags = CLONE_VM | CLONE_VFORK | CLONE_FILES;

	if (argc != 4)
		errx(2, "usage: brief-readers processes|threads COUNT DEVICE");
	flags |= strcmp(argv[1], "threads") ? SIGCHLD :
					      CLONE_THREAD | CLONE_SIGHAND;
	device = open(argv[3], O_RDONLY | O_DIRECT);
	if (device < 0)
		err(1, "%s", argv[3]);
	for (long count = strtol(argv[2], NULL, 10); count > 0; count--) {
		if (clone(read_once, stack + sizeof(stack), flags, NULL) < 0)
			err(1, "clone");
		wait(NULL);
	}
	return 0;
}
