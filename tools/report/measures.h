/* SPDX-License-Identifier: GPL-2.0-only */
/* The figures by which runs are compared. */
#ifndef BLKLAT_REPORT_MEASURES_H
#define BLKLAT_REPORT_MEASURES_H

#include "model/disk.h"

enum unit {
	UNIT_COUNT,
	UNIT_REAL,
	UNIT_BYTES,
	UNIT_BYTES_PER_S,
	UNIT_NS,
	UNIT_SHARE,
	UNIT_CELSIUS,
};

/* Those of an operation, then from WINDOW on those of the whole disk. */
enum measure_id {
	REQUESTS,
	MEAN_SIZE,
	DEPTH,
	IOPS,
	RATE,
	OF_CEILING,
	BUSY_RATE,
	DEVICE_MEAN,
	DEVICE_P50,
	DEVICE_P99,
	DEVICE_P99_9,
	DEVICE_MAX,
	TOTAL_MEAN,
	TOTAL_P99,
	WINDOW,
	BUSY,
	ERRORS,
	TIMEOUTS,
	STALLS,
	SLOW_REQUESTS,
	SLOW_INTERVALS,
	LINK_ERRORS,
	HEAT,
	MEASURES
};

/* @key is for JSON, which alone has one that lacks a @name. */
extern const struct measure {
	const char *key;
	const char *name;
	enum unit unit;
	bool has_ratio;
} measures[MEASURES];

/* Each fills its own part of @values, with NAN for what is not known. */
struct run;
void measure_op(double *values, const struct run *run, enum blklat_op op,
		enum load_phase phase);
void measure_disk(double *values, const struct run *run);

#endif
