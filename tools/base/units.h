/* SPDX-License-Identifier: GPL-2.0-only */
/* Figures as people read and type them. All are ASCII; UNKNOWN is "-". */
#ifndef BLKLAT_BASE_UNITS_H
#define BLKLAT_BASE_UNITS_H

#include "base/base.h"

/* Returned by value, so a call can be an argument: duration(ns).text. */
struct label {
	char text[72];
};

PRINTF_LIKE(1) struct label label(const char *format, ...);
struct label duration(uint64_t ns); /* "1.25 ms" */
struct label duration_short(uint64_t ns); /* "1.25ms", six columns at most */
struct label amount_short(double amount); /* "12.5k", five columns at most */
struct label rate_short(double rate); /* "0.25", "12k": four columns at most */
struct label throughput(double bytes_per_s); /* "450 MB/s" */
struct label ceiling_rate(uint64_t bytes_per_s); /* "12.5 MB/s", "25 MB/s" */
struct label binary_size(uint64_t bytes); /* "4 KiB" */
struct label percentage(double share); /* "42%", "<1%"; NAN is "-" */
struct label counted(uint64_t count, const char *noun); /* "2 stalls" */
struct label time_utc(uint64_t wall_ns); /* RFC 3339, to the microsecond */
struct label time_local(uint64_t wall_ns); /* "2026-01-31 23:59:59" */
struct label time_of_day(uint64_t wall_ns); /* "23:59:59" */
struct label elapsed(uint64_t ns); /* from a run's start: "1:05", "2:00:10.5" */

/* Takes "50ms", "2 hours", "1h30m"; a bare number only if @bare_unit_ns is not 0. */
bool parse_duration(const char *text, uint64_t bare_unit_ns, uint64_t *ns);
/* Takes "32M", "32 MB" or bytes, in powers of 1024. 0 for anything else. */
uint64_t parse_size(const char *text);
/* RFC 3339, with any offset. */
bool parse_time(const char *text, uint64_t *wall_ns);

#endif
