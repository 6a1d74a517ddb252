/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rules behind a checkup. Each looks at one subject and may raise findings.
 * It returns NULL, or why it could not judge.
 */
#ifndef BLKLAT_CHECK_RULES_H
#define BLKLAT_CHECK_RULES_H

#include "base/units.h"
#include "check/checkup.h"
#include "model/spells.h"

#define MIN_BUSY_NS (500 * NS_PER_MS)
#define ALARMING_NS NS_PER_S

/* Sets of ids, parted by spaces.  */
#define WAITS "stalls periodic-stalls slow-requests"
#define AVERAGES "queued slow-writes slow-flushes"
#define RATES "drive-bound slow-writes"
bool is_among(const char *id, const char *ids);
/* The first finding so far that is among @ids, or NULL. */
const struct finding *find_among(const struct checkup *checkup,
				 const char *ids);

/* Subjects are told together if their reason is the very same object. */
extern const char no_io_yet[], too_little_io[], iostats_is_off[], not_read[],
	no_sensor[], threshold_too_high[], too_short_a_run[];

/*
 * @snapshot and @disk are the sums of @timeline and @track. Before @first_event,
 * the name may have been another disk's.
 */
struct exam {
	const struct timeline *timeline;
	const struct track *track;
	const struct snapshot *snapshot;
	const struct disk *disk;
	struct checkup *checkup;
	size_t first_event;
	struct claim *claims;
	size_t claim_count;
};

/* finding.c */
PRINTF_LIKE(4)
void raise_finding(struct exam *exam, const char *id, enum severity severity,
		   const char *evidence, ...);
#define inform(exam, id, ...) \
	raise_finding(exam, id, SEVERITY_INFO, __VA_ARGS__)
/* These add to the finding just raised: to its evidence, and to what to try. */
PRINTF_LIKE(2) void cite(struct exam *exam, const char *evidence, ...);
PRINTF_LIKE(2) void advise(struct exam *exam, const char *advice, ...);
/* When it happened, since 1970. An average over the run does not say. */
void happened(struct exam *exam, uint64_t from_ns, uint64_t to_ns);
/*
 * It is the cause of each of @ids, if any rule raises that and it happened within
 * these times; a wait may end a second after its cause. An average is within any,
 * so claim one only for a cause that took most of the time. The earliest claim
 * wins, and the cause becomes as severe as its symptom.
 */
void explains(struct exam *exam, const char *ids, uint64_t from_ns,
	      uint64_t to_ns);
/* An earlier rule has claimed the slow requests of that time. */
bool is_claimed(const struct exam *exam, uint64_t time_ns);
/* After all rules: give each symptom to its cause, and put the worst first. */
void settle_findings(struct exam *exam);

/* facts.c. @severity; but in a reading since load, info if over a day old. */
enum severity unless_old(const struct exam *exam, uint64_t last_ns,
			 enum severity severity);
struct label time_since(const struct exam *exam, uint64_t then_ns);

/* The first event of @kind on this disk after @after, which may be NULL. */
const struct event *next_event(const struct exam *exam,
			       enum blklat_event_kind kind,
			       const struct event *after);
#define for_each_event(event, exam, kind)                   \
	for ((event) = next_event(exam, kind, NULL); event; \
	     (event) = next_event(exam, kind, event))

/* A network or virtual disk is no drive, and has no known medium. */
bool is_a_drive(const struct disk *disk);
bool is_flash(const struct disk *disk);
bool is_rotational(const struct disk *disk);
/* Of discards and zeroing if @bulk, and else of all other requests. */
uint64_t slowest_ns(const struct disk *disk, enum blklat_time time, bool bulk);
/* The requests that took about @ns, or longer. */
uint64_t count_from(const struct hist *hist, uint64_t ns);
/* So many waits like its longest would be much of the time that it was busy. */
bool was_held_up(const struct disk *disk, uint64_t times);
/* The sum of the moments that hold the minute up to @time_ns. Free it. */
struct moment lead_up(const struct exam *exam, uint64_t time_ns);
/* These add to the advice, if its facts are there. */
void advise_on_contacts(struct exam *exam);
void advise_on_room(struct exam *exam, const struct moment *lately);
/* Date the finding just raised, of @times events of @kind, and claim their toll. */
void explain_recovery(struct exam *exam, enum blklat_event_kind kind,
		      uint64_t times, uint64_t last_ns);

/* change.c. The few that did most harm, worst first. Our own load has none. */
struct spells worst_spells(const struct track *track, enum gauge last_gauge);
/* As "4 KiB writes". */
struct label class_name(unsigned int op, struct work work);
struct label mean_time(struct work work);
/* Begin a finding with what changed and when. cite() ends the sentence. */
void raise_change(struct exam *exam, const char *id, const struct spell *spell,
		  struct label from, struct label to);
/* Claim the waits in @spell, and wherever else @other did @iops and did harm. */
void explain_spell(struct exam *exam, const struct spell *spell,
		   struct class other, double iops);

/* rules_link.c */
const char *rule_link(struct exam *exam);
const char *rule_link_errors(struct exam *exam);
/* After all rules: on a board whose speed can be forced, was that safe? */
void answer_safety(struct exam *exam);

/* rules_health.c */
const char *rule_errors(struct exam *exam);
const char *rule_timeouts(struct exam *exam);
const char *rule_temperature(struct exam *exam);
const char *rule_supply(struct exam *exam);
const char *rule_drive(struct exam *exam);

/*
 * culprit.c. Add to @who the owner whose @op rose most from @usual to @during,
 * if one is known. @remedy gets what to try in either case.
 */
void name_owner(const struct exam *exam, const struct moment *during,
		const struct moment *usual, enum blklat_op op,
		struct words *who, struct words *remedy);

/* rules_limits.c, rules_settings.c */
const char *rule_limits(struct exam *exam);
const char *rule_settings(struct exam *exam);

/* rules_hangs.c */
const char *rule_stuck(struct exam *exam);
void raise_drops(struct exam *exam);
void raise_resets(struct exam *exam);

/* rules_stalls.c */
bool is_usual(const struct disk *disk, uint64_t device_ns);
/* NULL, unless a long wait may have passed as not slow. */
const char *why_stalls_hide(const struct disk *disk);
const char *rule_stalls(struct exam *exam);
const char *rule_period(struct exam *exam);
const char *rule_idle(struct exam *exam);

/* rules_crowding.c, rules_region.c, rules_spells.c */
const char *rule_crowding(struct exam *exam);
const char *rule_region(struct exam *exam);
const char *rule_spells(struct exam *exam);

/* rules_speed.c */
const char *rule_throughput(struct exam *exam);
const char *rule_queueing(struct exam *exam);
const char *rule_writes(struct exam *exam);
const char *rule_flushes(struct exam *exam);

#endif
