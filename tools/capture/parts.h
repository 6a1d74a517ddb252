/* SPDX-License-Identifier: GPL-2.0-only */
/* The files of a history. */
#ifndef BLKLAT_CAPTURE_PARTS_H
#define BLKLAT_CAPTURE_PARTS_H

#include "base/units.h"
#include "capture/spool.h"

/* Its name has the first four, so that a query opens only what it needs. */
struct part {
	unsigned int number, boot;
	long long booted_ms, uptime_ms;
	uint64_t size;
};

/* Oldest first. @size is theirs together, in whole pages as is each one's. */
struct parts {
	struct part *list;
	size_t count;
	uint64_t size;
};

/* When the machine started, since 1970, by the clock as it is set now. */
static inline int64_t booted_ns(void)
{
	return (int64_t)(wall_clock_ns() - clock_ns(CLOCK_BOOTTIME));
}

/* One of this boot that starts at @time_ns, by the clock of @boot_time_ns. */
struct part part_at(uint64_t time_ns, int64_t boot_time_ns);
struct label part_name(const struct part *part);
uint64_t part_start_ns(const struct part *part);
uint64_t in_pages(uint64_t size);

/* Returns an errno. Whatever else is in @directory is left out. */
int parts_list(struct parts *parts, const char *directory);
void parts_free(struct parts *parts);

/*
 * The spool's writer, whose @data is the history. Each line's label is its
 * booted_ns(), and a header among them says that a new part must begin.
 */
int parts_write(struct spool *spool, void *data);

#endif
