/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A file with no name, for direct I/O, and what each of its blocks should hold.
 * Only the load's child calls these, since any of them can hang with the disk.
 */
#ifndef BLKLAT_SOURCE_SCRATCH_H
#define BLKLAT_SOURCE_SCRATCH_H

#include <stdatomic.h>
#include <sys/types.h>

#include "base/words.h"
#include "model/load.h"

#define SCRATCH_BLOCK_BYTES 4096

/**
 * struct scratch - threads may share it, but must not write the same block at once
 * @small_bytes: the least that direct I/O can move
 * @grows: its room is not reserved, so it must first be written in order
 * @nonce: tells this run's blocks from any other's
 * @path: its name, for the little time that it may have one
 * @remover: the process that takes that name away, once @remover_socket closes
 */
struct scratch {
	int fd;
	uint64_t bytes;
	size_t small_bytes;
	bool grows;
	bool is_btrfs;
	uint64_t nonce;
	struct words path;
	pid_t remover;
	int remover_socket;
	uint64_t noise[SCRATCH_BLOCK_BYTES / sizeof(uint64_t)];
	struct scratch_block {
		uint32_t writes;
		atomic_uchar findings;
	} *blocks;
};

/* Returns 0 or an errno. The file goes when the process does. */
int scratch_create(struct scratch *scratch, const char *directory,
		   uint64_t bytes);
/* Between these two, fdatasync() does what it would for any file. Returns an errno. */
int scratch_begin_commits(struct scratch *scratch);
void scratch_end_commits(struct scratch *scratch);
/* Give @buffer what is to be written at @offset. It is new each time. */
void scratch_fill(struct scratch *scratch, void *buffer, size_t bytes,
		  uint64_t offset);
/* Note whether @buffer has what was last written at @offset. */
void scratch_verify(struct scratch *scratch, const void *buffer, size_t bytes,
		    uint64_t offset);
struct read_back scratch_read_back(const struct scratch *scratch);

#endif
