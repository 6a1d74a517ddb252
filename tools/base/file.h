/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Files that people name, which may be on the very disk that hangs. A call that
 * returns an int gives 0 or an errno, and ETIME if the disk did not answer.
 */
#ifndef BLKLAT_BASE_FILE_H
#define BLKLAT_BASE_FILE_H

#include <stdio.h>

#include "base/base.h"

/* Under sudo, a file for the user belongs to whoever ran that. */
enum file_access {
	FILE_FOR_SYSTEM,
	FILE_FOR_USER,
	FILE_FOR_USER_ALONE, /* it names programs */
};

typedef void (*fill_fn)(FILE *file, const void *data);

/* As strerror(), with words for ETIME. */
const char *file_error(int error);
#define FILE_TRY_LATER \
	"Try again once it does. \"blklat check\" says whether it hangs."

/*
 * Whether @path can be looked up in time, even if it turns out not to be there;
 * or with @list, all that is in it. The kernel then has that in memory.
 */
bool file_answers(const char *path, bool list);
/* As fopen() for reading. Each read has a deadline too. */
FILE *file_open(const char *path);

/* Set a regular file's owner and mode, as far as its file system has them. */
void file_claim(int fd, enum file_access access);
/* Closes @file. If that is NULL, errno says why. */
int file_fill(FILE *file, fill_fn fill, const void *data);
/*
 * A reader sees the old file or the new. @path must be regular, or absent. After
 * ETIME it is still replaced, once the disk answers.
 */
int file_replace(const char *path, enum file_access access, fill_fn fill,
		 const void *data);
/*
 * Add @text to a file of @size bytes, with no deadline. If only a part fits it is
 * taken back, or else @size becomes UNKNOWN.
 */
int file_append(int fd, uint64_t *size, const char *text);

#endif
