// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/statfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/deadline.h"
#include "base/units.h"
#include "source/scratch.h"

#define BLOCK_WORDS (SCRATCH_BLOCK_BYTES / sizeof(uint64_t))

/* The words with which a block begins. Noise follows. */
enum {
	WORD_NONCE,
	WORD_INDEX,
	WORD_WRITES,
	HEADER_WORDS
};

enum finding {
	WAS_READ = 1,
	WAS_WRONG = 2,
	WAS_MISPLACED = 4
};

/* vfat and exfat have no O_TMPFILE. The child that does this takes no signal. */
static int open_nameless(const char *directory, const char *path)
{
	int fd = open(directory, O_RDWR | O_CLOEXEC | O_TMPFILE, 0600);

	if (fd >= 0 || errno != EOPNOTSUPP)
		return fd;
	fd = open(path, O_RDWR | O_CLOEXEC | O_CREAT | O_EXCL, 0600);
	return fd >= 0 && unlink(path) ? -1 : fd;
}

/* Or btrfs would put each write in a new place, and might compress it. */
static void write_in_place(int fd)
{
	int flags = FS_NOCOW_FL;

	ioctl(fd, FS_IOC_SETFLAGS, &flags);
}

int scratch_create(struct scratch *scratch, const char *directory,
		   uint64_t bytes)
{
	struct statfs system;

	*scratch = (struct scratch){ .fd = -1,
				     .bytes = bytes,
				     .small_bytes = SCRATCH_BLOCK_BYTES };
	if (getrandom(&scratch->nonce, sizeof(scratch->nonce), 0) < 0 ||
	    getrandom(scratch->noise, sizeof(scratch->noise), 0) < 0)
		return errno;
	scratch->blocks = alloc_zeroed(bytes / SCRATCH_BLOCK_BYTES,
				       sizeof(*scratch->blocks));
	words_add(&scratch->path, "%s/.blklat-%" PRIx64, directory,
		  scratch->nonce);
	scratch->fd = open_nameless(directory, scratch->path.buffer);
	if (scratch->fd < 0 || fstatfs(scratch->fd, &system))
		return errno;

	scratch->is_btrfs = (uint32_t)system.f_type == BTRFS_SUPER_MAGIC;
	if (scratch->is_btrfs) {
		write_in_place(scratch->fd);
		/* It sends less than one of its blocks through the page cache. */
		scratch->small_bytes =
			max_u64(system.f_bsize, SCRATCH_BLOCK_BYTES);
	}
	if (fcntl(scratch->fd, F_SETFL, O_DIRECT))
		return errno;

	/* To reserve room, these would write zeros over all of it, however long that takes. */
	scratch->grows = system.f_type == MSDOS_SUPER_MAGIC ||
			 system.f_type == EXFAT_SUPER_MAGIC;
	if (scratch->grows || !fallocate(scratch->fd, 0, 0, (off_t)bytes))
		return 0;
	scratch->grows = true;
	return errno == EOPNOTSUPP ? 0 : errno;
}

/* Out of our session and under another name, it outlives a kill of the rest. */
__attribute__((noreturn)) static void remove_at_close(int socket,
						      const char *path)
{
	char nothing;

	setsid();
	prctl(PR_SET_NAME, "scratch-remover");
	if (write(socket, "", 1) == 1 && read(socket, &nothing, 1) <= 0)
		unlink(path);
	_exit(0);
}

/* btrfs neither logs nor flushes for a file with no name, so it needs one. */
int scratch_begin_commits(struct scratch *scratch)
{
	char ready;

	if (!scratch->is_btrfs)
		return 0;
	scratch->remover = fork_aside(&scratch->remover_socket, -1);
	if (!scratch->remover)
		remove_at_close(scratch->remover_socket, scratch->path.buffer);
	if (scratch->remover < 0 ||
	    read(scratch->remover_socket, &ready, 1) != 1)
		return EAGAIN;
	/* The first sync logs the whole file. */
	if (linkat(AT_FDCWD, label("/proc/self/fd/%d", scratch->fd).text,
		   AT_FDCWD, scratch->path.buffer, AT_SYMLINK_FOLLOW) ||
	    fsync(scratch->fd))
		return errno;
	return 0;
}

void scratch_end_commits(struct scratch *scratch)
{
	if (scratch->remover <= 0)
		return;
	unlink(scratch->path.buffer);
	close(scratch->remover_socket);
	waitpid(scratch->remover, NULL, 0);
	scratch->remover = 0;
	/* Or after a power cut, the log would bring the name back. */
	syncfs(scratch->fd);
}

/* It makes each block's noise its own, so that none compresses or deduplicates. */
static uint64_t key_of(uint64_t index, uint64_t writes)
{
	uint64_t key = (index << 32 | writes) * 0x9e3779b97f4a7c15;

	return (key ^ key >> 32) * 0x9e3779b97f4a7c15;
}

void scratch_fill(struct scratch *scratch, void *buffer, size_t bytes,
		  uint64_t offset)
{
	uint64_t index = offset / SCRATCH_BLOCK_BYTES, *block = buffer, key;
	const uint64_t *end = block + bytes / sizeof(*block);

	for (; block < end; block += BLOCK_WORDS, index++) {
		block[WORD_NONCE] = scratch->nonce;
		block[WORD_INDEX] = index;
		block[WORD_WRITES] = ++scratch->blocks[index].writes;
		key = key_of(index, block[WORD_WRITES]);
		for (size_t i = HEADER_WORDS; i < BLOCK_WORDS; i++)
			block[i] = scratch->noise[i] ^ key;
	}
}

/* It is one that we wrote, wherever and whenever that was. */
static bool is_whole(const struct scratch *scratch, const uint64_t *block)
{
	uint64_t key = key_of(block[WORD_INDEX], block[WORD_WRITES]);
	uint64_t wrong_bits = block[WORD_NONCE] ^ scratch->nonce;

	for (size_t i = HEADER_WORDS; i < BLOCK_WORDS; i++)
		wrong_bits |= block[i] ^ scratch->noise[i] ^ key;
	return !wrong_bits;
}

void scratch_verify(struct scratch *scratch, const void *buffer, size_t bytes,
		    uint64_t offset)
{
	const uint64_t *block = buffer, *end = block + bytes / sizeof(*block);
	uint64_t index = offset / SCRATCH_BLOCK_BYTES;

	for (; block < end; block += BLOCK_WORDS, index++) {
		struct scratch_block *known = &scratch->blocks[index];
		unsigned char findings = WAS_READ;

		if (!is_whole(scratch, block))
			findings |= WAS_WRONG;
		else if (block[WORD_INDEX] != index ||
			 block[WORD_WRITES] != known->writes)
			findings |= WAS_WRONG | WAS_MISPLACED;
		known->findings |= findings;
	}
}

/* 0 if it is not known. btrfs gives an address of its own, and not a device's. */
static uint64_t sector_of(const struct scratch *scratch, uint64_t offset)
{
	struct fiemap *map =
		alloc_zeroed(1, sizeof(*map) + sizeof(*map->fm_extents));
	const struct fiemap_extent *extent = map->fm_extents;
	uint64_t sector = 0;

	map->fm_start = offset;
	map->fm_length = SCRATCH_BLOCK_BYTES;
	map->fm_extent_count = 1;
	if (!scratch->is_btrfs && !ioctl(scratch->fd, FS_IOC_FIEMAP, map) &&
	    map->fm_mapped_extents &&
	    !(extent->fe_flags & FIEMAP_EXTENT_UNKNOWN))
		sector = (extent->fe_physical + offset - extent->fe_logical) /
			 SECTOR_BYTES;
	free(map);
	return sector;
}

struct read_back scratch_read_back(const struct scratch *scratch)
{
	struct read_back back = {};

	for (size_t i = scratch->bytes / SCRATCH_BLOCK_BYTES; i--;) {
		unsigned char findings = scratch->blocks[i].findings;

		if (findings & WAS_READ)
			back.bytes += SCRATCH_BLOCK_BYTES;
		if (findings & WAS_MISPLACED)
			back.misplaced_bytes += SCRATCH_BLOCK_BYTES;
		if (findings & WAS_WRONG) {
			back.wrong_bytes += SCRATCH_BLOCK_BYTES;
			back.first_offset = (uint64_t)i * SCRATCH_BLOCK_BYTES;
		}
	}
	if (back.wrong_bytes)
		back.first_sector = sector_of(scratch, back.first_offset);
	return back;
}
