/* SPDX-License-Identifier: GPL-2.0-only */
/* A disk for the tests of rules to make ill, in a timeline of one window. */
#ifndef TESTS_PATIENT_H
#define TESTS_PATIENT_H

#include <string.h>

#include "check/checkup.h"
#include "unit.h"

#define US NS_PER_US
#define MS NS_PER_MS
#define S NS_PER_S
#define DAY (86400 * S)
#define NOW (20000 * DAY)
#define KIB 1024
#define MIB (1024 * KIB)

#define READ BLKLAT_OP_READ
#define WRITE BLKLAT_OP_WRITE
#define FLUSH BLKLAT_OP_FLUSH

extern struct snapshot snapshot;
extern struct disk *disk;
extern struct checkup checkup;

/* An NVMe drive at its best, Gen3 x1, that has done nothing yet. */
void start_over(void);
void add_queued(struct disk *to, enum blklat_op op, uint64_t count,
		uint32_t bytes, uint64_t device_ns, uint64_t queue_ns);
/* One after the other. */
void add(enum blklat_op op, uint64_t count, uint32_t bytes, uint64_t ns);
void start_in_use(void);
struct event *add_event(enum blklat_event_kind kind, uint64_t ago_ns);
/* A read during which nothing else completed, as the module tells of it. */
void add_stall(uint64_t ago_ns, uint64_t length_ns, uint64_t idle_ns);
/* All of them in order, as "error:timeouts warning:stalls<timeouts". */
const char *findings(void);
/* "well", why it was not checked, or "found" if it gave a finding. */
const char *standing(const char *subject);
/* The same of another timeline's first disk, and of the latest checkup. */
const char *findings_of(const struct timeline *timeline);
const char *findings_so_far(void);
const char *standing_so_far(const char *subject);
/* The first with that id in the latest checkup, or NULL. */
const struct finding *found(const char *id);

#define expect(text) assert_string_equal(findings(), text)
#define expect_text(index, wanted)                                           \
	assert_string_equal(words_text(&checkup.findings[index].plain.text), \
			    wanted)
#define expect_advice(index, part) \
	assert_non_null(strstr(    \
		words_text(&checkup.findings[index].plain.advice), part))
#define expect_standing(subject, text) \
	assert_string_equal(standing(subject), text)

#endif
