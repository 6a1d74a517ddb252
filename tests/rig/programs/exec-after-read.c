// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: exec-after-read DEVICE
 *
 * Start a read, and exec. The exec waits for the read with the process's exec
 * lock held, and so do all who read that process's files in /proc.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BLOCK_BYTES 4096

int main(int argc, char **argv)
{
	static _Alignas(BLOCK_BYTES) char block[BLOCK_BYTES];
	struct iocb request = { .aio_nbytes = BLOCK_BYTES,
				.aio_buf = (uintptr_t)block };
	struct iocb *list = &request;
	aio_context_t context = 0;

	if (argc != 2)
		errx(2, "name a device");
	request.aio_fildes = open(argv[1], O_RDONLY | O_DIRECT);
	if (syscall(SYS_io_setup, 1, &context) ||
	    syscall(SYS_io_submit, context, 1, &list) != 1)
		err(1, "%s", argv[1]);
	execlp("true", "true", NULL);
	err(1, "true");
}
