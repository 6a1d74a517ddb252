/* SPDX-License-Identifier: GPL-2.0-only */
/* Facts about a disk that several causes, or the search for episodes, rest on. */
#ifndef BLKLAT_CHECK_FACTS_H
#define BLKLAT_CHECK_FACTS_H

#include "check/episode.h"
#include "check/medium.h"

/* A person notices a wait of this length, and no healthy disk has one. */
#define ALARMING_NS NS_PER_S
/* A third of the usual timeout: no queue takes this long to move. */
#define HUNG_NS (10 * NS_PER_S)
/* A driver's abort, reset and retry are over within this. */
#define RECOVERY_NS (60 * NS_PER_S)
#define ASLEEP_NS (BLKLAT_ASLEEP_MS * NS_PER_MS)
/* So many requests of a like time are the work of a queue, not of a fault. */
#define CROWD 8
/* Once or twice is chance. */
#define MIN_WAKES 3
#define MIN_SMR_STALLS 3
#define MIN_RECURRENCES 4
/* With no sector slow twice, it takes this many visits to show a region. */
#define MANY_VISITS 12
/* A wait at a limit is only seen at an interval's end, and one may be chance. */
#define MIN_WAITS 2
/* Writeback throttling allows more writes than this, until it cuts back. */
#define WBT_CUT_DEPTH 3

/* A program that waits for storage for less of its time has other troubles. */
#define WAITING_SHARE 0.25

/* Programs feel nothing of a wait that is shorter than this. */
#define NOTICEABLE_NS NS_PER_MS
/* Fewer requests than this give no mean or median. */
#define MIN_FOR_AVERAGE 20
/* A healthy hard disk seeks, and finds its sector, within this. */
#define SEEK_NS (20 * NS_PER_MS)
/* No write cache is smaller, and flash has that many erased blocks at hand. */
#define CACHE_FILLING_BYTES (64ULL << 20)

/* A network or virtual disk is no drive, and has no known medium. */
bool is_a_drive(const struct disk *disk);
bool is_flash(const struct disk *disk);
bool is_rotational(const struct disk *disk);
/* A wait of @wait_ns, after @idle_ns, is what a hard disk needs to spin up. */
bool is_spin_up(const struct disk *disk, uint64_t idle_ns, uint64_t wait_ns);
/*
 * The whole moments without a request before @wait began, or UNKNOWN if all were.
 * Of one reading, it is the most that it can have been.
 */
uint64_t idle_before(const struct exam *exam, const struct episode *wait);
/* The shortest stall that is a fault. */
uint64_t long_stall_ns(const struct disk *disk);

/* Of discards and zeroing if @bulk, and else of all other requests. */
uint64_t slowest_ns(const struct disk *disk, enum blklat_time time, bool bulk);
/* The requests that took about @ns, or longer. */
uint64_t count_from(const struct hist *hist, uint64_t ns);
/* The sum of the moments from @first to @last. Free it. */
struct moment sum_of(const struct moment *first, const struct moment *last);
/* The sum of those that hold the minute up to @time_ns. Free it. */
struct moment lead_up(const struct exam *exam, uint64_t time_ns);
/* The time of a discard or zeroing that a wait up to @end_ns was behind, or 0. */
uint64_t bulk_ahead_ns(const struct exam *exam, uint64_t end_ns,
		       uint64_t wait_ns);

/* How long the device had a request. Ticks overstate that of a quick one. */
double working_ns(const struct moment *moment);
/* UNKNOWN with none. */
uint64_t median_ns(const struct moment *moment, struct class class);
/* What a typical request of @class took, less its wait behind those in flight. */
double service_ns(const struct moment *moment, struct class class);
/* The size of @op that took most of the device's time. */
struct class main_class(const struct moment *moment, enum blklat_op op);
/* So many requests failed, timed out or were retried that a median may be theirs. */
bool failures_took_the_time(const struct moment *moment);
/* Longer than a healthy hard disk takes for any write of so many bytes. */
bool is_beyond_seeking(double ns, double bytes);

/* A program was watched, and spent a real part of its time waiting for storage. */
bool program_waits(const struct exam *exam);

/* @severity; but in a reading since load, info if it is over a day old. */
enum severity unless_old(const struct exam *exam, uint64_t last_ns,
			 enum severity severity);

#endif
