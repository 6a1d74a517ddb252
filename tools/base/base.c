// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/base.h"

void *must(void *allocated)
{
	if (!allocated)
		errx(2, "out of memory\nFree some, or name fewer disks.");
	return allocated;
}

void *alloc_zeroed(size_t count, size_t size)
{
	return must(calloc(count ? count : 1, size));
}

/* The room is the next power of two, so it need not be stored. */
void *grow_array(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = must(reallocarray(array, count ? 2 * count : 1, size));
	memset((char *)array + count * size, 0, size);
	return array;
}

void *insert_in_array(void *array, size_t count, size_t size, size_t index)
{
	char *grown = grow_array(array, count, size),
	     *at = grown + index * size;

	memmove(at + size, at, (count - index) * size);
	memset(at, 0, size);
	return grown;
}

static int compare_doubles(const void *a, const void *b)
{
	double one = *(const double *)a, other = *(const double *)b;

	return (one > other) - (one < other);
}

double nth_least(double *values, size_t count, size_t rank)
{
	qsort(values, count, sizeof(*values), compare_doubles);
	return values[rank];
}

void copy_text(char *to, size_t size, const char *from)
{
	snprintf(to, size, "%s", from);
}

uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}
