/* SPDX-License-Identifier: GPL-2.0-only */
/* Files that are written whole or not at all. Each call returns 0 or an errno. */
#ifndef BLKLAT_BASE_FILE_H
#define BLKLAT_BASE_FILE_H

#include <stdio.h>

typedef void (*fill_fn)(FILE *file, const void *data);

/* Closes @file. If that is NULL, errno says why. */
int file_fill(FILE *file, fill_fn fill, const void *data);
/* A reader sees the old file or the new. @path must be regular, or absent. */
int file_replace(const char *path, fill_fn fill, const void *data);

#endif
