/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A disk over a stretch of time, small enough to keep by the thousand. The sum
 * of moments is a moment. Zeroed, it is empty.
 */
#ifndef BLKLAT_MODEL_MOMENT_H
#define BLKLAT_MODEL_MOMENT_H

#include "model/disk.h"
#include "model/event.h"

#define ALL_OPS OPS

/* A series below BLKLAT_SIZES is the device time of the requests of that size. */
enum series {
	SERIES_QUEUE = BLKLAT_SIZES,
	SERIES_TOTAL,
	SERIES_UNTIMED,
	SERIES_CALLS, /* of our own load, as its program waited for them */
	SERIES_DEVICE, /* all sizes together */
};

/* @buckets has those in use, in order. */
struct tally {
	uint8_t op;
	uint8_t series;
	uint16_t bucket_count;
	uint64_t count;
	uint64_t bytes;
	uint64_t sum_ns;
	uint64_t min_ns;
	uint64_t max_ns;
	uint64_t *buckets;
};

/**
 * struct moment - one interval, or several
 * @from_ns: from the timeline's start, on a clock that is never set; so is @to_ns
 * @time_ns: its end, since 1970
 * @first: the index of the first of its @intervals
 * @watched_ns: 0 if the disk was away or switched off throughout
 * @busy_ns: UNKNOWN with iostats off
 * @load_ns: for how much of it our own load made calls
 * @link: an index of its track's links
 * @peak_mc: the highest temperature, if @has_temperature
 * @events: how many of each kind
 * @counts: of all operations together
 * @trouble: merged as its table, trouble_fields, says
 */
struct moment {
	uint64_t from_ns;
	uint64_t to_ns;
	uint64_t time_ns;
	uint64_t first;
	uint64_t intervals;
	uint64_t watched_ns;
	uint64_t busy_ns;
	uint64_t load_ns;
	unsigned int link;
	enum load_phase phase;
	bool has_temperature;
	int32_t peak_mc;
	uint32_t events[EVENT_KINDS];
	uint64_t counts[OP_COUNTS];
	struct trouble trouble;
	struct tally *tallies;
	size_t tally_count;
	struct owners owners;
};

/* Note in @moment, which has no tallies yet, what @window did. */
void moment_fill(struct moment *moment, const struct disk *window);
/* Lengthen @sum by a moment that comes after it. */
void moment_add(struct moment *sum, const struct moment *later);
/* How much each interval would lose if these neighbours became one. */
double moment_merge_cost(const struct moment *a, const struct moment *b);
void moment_free(struct moment *moment);

/* @op may be ALL_OPS in these. The tally has no buckets; free the histogram. */
struct tally moment_tally(const struct moment *moment, unsigned int op,
			  unsigned int series);
struct hist moment_hist(const struct moment *moment, unsigned int op,
			unsigned int series);
uint64_t moment_requests(const struct moment *moment, unsigned int op);
/* Of reads and writes alone. */
uint64_t moment_bytes(const struct moment *moment, unsigned int op);
/* @amount for each second that was watched; 0 if none was. */
double moment_rate(const struct moment *moment, uint64_t amount);
/* 0 if it has no request. */
uint64_t tally_mean_ns(struct tally tally);

/* Since 1970. */
static inline uint64_t moment_began_ns(const struct moment *moment)
{
	return moment->time_ns - (moment->to_ns - moment->from_ns);
}

#endif
