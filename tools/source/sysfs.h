/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The small files of sysfs and /proc. Some wait for a lock that a hung disk can
 * keep held, or send a drive a command: read those through deadline_call().
 */
#ifndef BLKLAT_SOURCE_SYSFS_H
#define BLKLAT_SOURCE_SYSFS_H

#include <glob.h>

#include "model/snapshot.h"

#define SYS_BLOCK "/sys/class/block"

/* Read a file's first line, trimmed. Returns false, and "", if it cannot. */
PRINTF_LIKE(3) bool sysfs_read(char *text, size_t size, const char *path, ...);
/* The same for all its lines, as far as one read goes. Returns the length. */
PRINTF_LIKE(3)
size_t sysfs_read_all(char *text, size_t size, const char *path, ...);
/* A file of any length, to free. NULL if it cannot be opened. */
PRINTF_LIKE(1) char *sysfs_read_whole(const char *path, ...);
PRINTF_LIKE(2) bool sysfs_read_number(long long *number, const char *path, ...);
/* A number in the device tree, or 0. */
uint32_t sysfs_read_cell(const char *directory, const char *property);
PRINTF_LIKE(1) bool sysfs_exists(const char *path, ...);
/* The last part of a path, with its links followed. */
PRINTF_LIKE(2)
bool sysfs_name(char name[DISK_NAME_SIZE], const char *path, ...);
/* Returns the number of matches. Call globfree() whatever it is. */
PRINTF_LIKE(2) size_t sysfs_glob(glob_t *found, const char *pattern, ...);

void sysfs_read_host(struct host *host);
void sysfs_read_identity(struct disk *disk);

#endif
