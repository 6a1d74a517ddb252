/* SPDX-License-Identifier: GPL-2.0-only */
/* Figures and texts as JSON values. */
#ifndef BLKLAT_BASE_JSON_H
#define BLKLAT_BASE_JSON_H

#include <jansson.h>
#include <stdint.h>

/* Both take over the value. */
#define json_set json_object_set_new
#define json_append json_array_append_new

/* Null for UNKNOWN, for the time 0 and for "". */
json_t *json_figure(uint64_t figure);
json_t *json_time(uint64_t wall_ns);
/* Bytes that are not UTF-8, which JSON cannot hold, read \xNN. */
json_t *json_text(const char *text);

/* Print @document on one line, and free it. */
void json_print(json_t *document);

#endif
