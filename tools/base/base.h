/* SPDX-License-Identifier: GPL-2.0-only */
/* What every part of the CLI leans on. */
#ifndef BLKLAT_BASE_BASE_H
#define BLKLAT_BASE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif
#define __maybe_unused __attribute__((unused))
#define PRINTF_LIKE(n) __attribute__((format(printf, n, (n) + 1)))

/* A 64-bit figure that is not known. It is never shown as a number. */
#define UNKNOWN UINT64_MAX

#define NS_PER_US 1000ULL
#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL
/* The kernel's unit, whatever a disk's own. */
#define SECTOR_BYTES 512

/* As long as the kernel's, with the closing zero. */
#define DISK_NAME_SIZE 32

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

static inline uint64_t excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

static inline uint64_t add_known(uint64_t a, uint64_t b)
{
	return a == UNKNOWN || b == UNKNOWN ? UNKNOWN : a + b;
}

/* These end the program with status 2 when memory runs out. */
void *must(void *allocated) __attribute__((returns_nonnull));
void *alloc_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
/* Returns @array with room for one more than @count elements, the last zeroed. */
void *grow_array(void *array, size_t count, size_t size)
	__attribute__((returns_nonnull));

/* The same, with the zeroed one at @index and the rest moved up. */
void *insert_in_array(void *array, size_t count, size_t size, size_t index)
	__attribute__((returns_nonnull));

/* Gives the new, zeroed element. */
#define APPEND(array, count)                                       \
	((array) = grow_array((array), (count), sizeof(*(array))), \
	 &(array)[(count)++])

/* Declares a struct @type, which @type_free() frees at the end of its block. */
#define SCOPED(type, name) \
	struct type name __attribute__((cleanup(type##_free)))

#define for_each(item, array, count) \
	for ((item) = (array); (item) && (item) < (array) + (count); (item)++)

/* Sorts @values, and returns the one that has @rank below it. */
double nth_least(double *values, size_t count, size_t rank);

uint64_t clock_ns(clockid_t clock);
#define monotonic_ns() clock_ns(CLOCK_MONOTONIC)
#define wall_clock_ns() clock_ns(CLOCK_REALTIME)

/* Copies what fits into a char array. */
#define COPY_TEXT(array, text) copy_text((array), sizeof(array), (text))
void copy_text(char *to, size_t size, const char *from);

#endif
