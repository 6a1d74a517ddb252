/* SPDX-License-Identifier: GPL-2.0-only */
/* A capture's bytes as JSON objects, and their members as checked values. */
#ifndef BLKLAT_CAPTURE_LINES_H
#define BLKLAT_CAPTURE_LINES_H

#include <jansson.h>
#include <stdio.h>

#include "base/base.h"

/**
 * struct lines - set @file and zero the rest
 * @shift_ns: added to every time, for a clock that has been set since
 * @number: of the latest line, from 1
 * @text: that line, of @length bytes
 * @begun: for the caller, once it has had the header
 * @cut_off: it was the last, had no newline and was no JSON, and so was left out
 * @error: an errno from reading
 * @cause: the first thing that was wrong, or ""
 */
struct lines {
	FILE *file;
	int64_t shift_ns;
	uint64_t number;
	char *text;
	size_t length;
	bool begun, cut_off;
	int error;
	char cause[256];
};

/* The next line that is not blank, to json_decref(); or NULL at the end or a fault. */
json_t *lines_next(struct lines *lines);
PRINTF_LIKE(2) void lines_refuse(struct lines *lines, const char *cause, ...);
void lines_free(struct lines *lines);

/*
 * A member that is absent leaves its destination as it was, and one that is null
 * makes it unknown, or empty. One of the wrong kind is refused, so a caller need
 * only look at @cause when it has read the whole line. @object may be NULL.
 */
struct fields {
	struct lines *lines;
	json_t *object;
};

/* Refuses what is no object. @what names it. */
struct fields fields_of(struct lines *lines, json_t *value, const char *what);
struct fields field_object(struct fields from, const char *key);
json_t *field_array(struct fields from, const char *key);
void field_require(struct fields from, const char *key);

/* From 0 to @max; @what names it. */
uint64_t whole_number(struct lines *lines, const json_t *value,
		      const char *what, uint64_t max);
/* Here both absent and null give @otherwise. */
uint64_t field_number(struct fields from, const char *key, uint64_t max,
		      uint64_t otherwise);
uint64_t field_count(struct fields from, const char *key);
int32_t field_signed(struct fields from, const char *key);
/* "" unless it is there. It lasts as long as the line. */
const char *field_string(struct fields from, const char *key);

void field_text(struct fields from, const char *key, char *text, size_t size);
void field_flag(struct fields from, const char *key, bool *flag);
void field_time(struct fields from, const char *key, uint64_t *wall_ns);

#define FIELD_TEXT(from, key, array) \
	field_text((from), (key), (array), sizeof(array))

#endif
