/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A cause is a pure function of one episode, and a row in findings.def. It reads
 * the exam, and never what another cause has answered.
 */
#ifndef BLKLAT_CHECK_CAUSE_H
#define BLKLAT_CHECK_CAUSE_H

#include "base/names.h"
#include "base/units.h"
#include "check/facts.h"
#include "link/experiment.h"

enum answer {
	NO,
	CANNOT_TELL,
	POSSIBLE,
	SURE
};

/* Sets of findings. */
#define ID(name) (1ULL << FINDING_##name)
#define AVERAGES (ID(QUEUED) | ID(SLOW_WRITES) | ID(SLOW_FLUSHES))
#define RATES (ID(DRIVE_BOUND) | ID(SLOW_WRITES))
#define WAITS (ID(STALLS) | ID(SLOW_REQUESTS))
/* These are not told at all beside a finding that explains them. */
#define LAST_RESORTS ID(SLOW_DRIVE)
_Static_assert(FINDING_KINDS <= 64, "a set of findings must fit in 64 bits");

/**
 * struct evidence - what goes with an answer; its row sets the first three
 * @finding: the one that the function is being asked for
 * @explains: the findings about the whole run that follow from this one
 * @text: what was seen. Of the episodes with one cause, the worst one's is told.
 * @suggestion: the one thing to try, in a sentence or two
 * @command: what does that, whole and as it is typed, if a command can
 * @advice: what else there is to try or know, for -v and JSON. If the cause is
 *	only possible, it is the test that would tell, and stands alone.
 * @why: the reason that it cannot tell; if NULL, that is in @text
 * @variant: episodes are told together only if this is the same
 * @tells_all: @text is of all those episodes, and not of this one alone
 * @through: the episode that brought this one on, and whose cause it has
 */
struct evidence {
	enum finding_kind finding;
	enum severity severity;
	uint64_t explains;
	struct words text;
	struct words suggestion;
	struct words command;
	struct words advice;
	const char *why;
	unsigned int variant;
	bool tells_all;
	const struct episode *through;
};

typedef enum answer cause_fn(const struct exam *exam,
			     const struct episode *episode,
			     struct evidence *evidence);

#define CAUSE(name, id, title, check, severity, function, ...) \
	cause_fn function;
#define STATE CAUSE
#define SYMPTOM(...)
#include "check/findings.def"
#undef SYMPTOM
#undef STATE
#undef CAUSE

#define cite(evidence, ...) words_add(&(evidence)->text, __VA_ARGS__)
/* Give it each name through words_argument(). */
#define suggest_command(evidence, ...) \
	words_add(&(evidence)->command, __VA_ARGS__)
/* These add whole sentences. */
#define suggest(evidence, ...) words_say(&(evidence)->suggestion, __VA_ARGS__)
#define advise(evidence, ...) words_say(&(evidence)->advice, __VA_ARGS__)

static inline enum answer cannot_tell(struct evidence *evidence,
				      const char *why)
{
	evidence->why = why;
	return CANNOT_TELL;
}

/* Checks are told together if their reason is the very same object. */
extern const char no_io_yet[], too_little_io[], iostats_is_off[], not_read[];
extern const char too_few_writes[], only_root_sees_owners[];

/* phrases.c */
/* As "4 KiB writes". */
struct label class_name(unsigned int op, struct work work);
struct label mean_time(struct work work);
/* As "5 s ago"; or within a run, as "at 0:05" or by the clock. */
struct label time_of(const struct exam *exam, uint64_t then_ns);
/* As "between 0:05 and 0:20", or by the clock. */
struct label time_between(const struct exam *exam, const struct moment *first,
			  const struct moment *last);
/* As "3 times, the latest 5 s ago". */
struct label how_often(const struct exam *exam, uint64_t times,
		       uint64_t last_ns);
/* Begin a sentence with what changed, and when. */
void cite_change(const struct exam *exam, const struct shift *shift,
		 struct label from, struct label to, struct evidence *evidence);
/* Suggest "sudo blklat @words DISK". */
void suggest_blklat(const struct exam *exam, const char *words,
		    struct evidence *evidence);
/* Suggest the lines of the kernel's log that match @pattern. */
void suggest_dmesg(const char *pattern, struct evidence *evidence);
/*
 * Offer the transport's own experiment, and return whether it has one. If there
 * is a suggestion already, it is further advice.
 */
bool suggest_experiment(const struct exam *exam, enum complaint_kind kind,
			bool after_idle, struct evidence *evidence);
/* These add to the advice, if its facts are there. */
void advise_on_contacts(const struct exam *exam, struct words *advice);
void advise_on_room(const struct exam *exam, const struct moment *lately,
		    struct evidence *evidence);
void suspect_smr(const struct exam *exam, struct words *words);
/* Where every request is slow, each may count as a stall. None was a fault. */
void explain_short_waits(const struct exam *exam, struct evidence *evidence);
/* It is of a link that had another speed in @shift than before it. */
bool advise_on_link_change(const struct exam *exam, const struct shift *shift,
			   struct words *advice);

/*
 * culprit.c. The owner whose @op rose most from @usual to @during, or NULL if none
 * is known. @alone says whether it made half of the rise.
 */
const struct owner *find_culprit(const struct moment *during,
				 const struct moment *usual, enum blklat_op op,
				 bool *alone);
/* The one that sent most of @op, or NULL if none sent half. */
const struct owner *main_sender(const struct moment *moment, enum blklat_op op);
/* As owner_name(), marked as a name if a user chose it. */
const char *culprit_name(struct words *words, const struct owner *culprit);
/* Findings of one @variant are told as one. */
unsigned int culprit_variant(const struct owner *culprit, enum blklat_op op);

/* @culprit took the disk by its @op in @during. Either owner may be NULL. */
struct crowding {
	const struct moment *during;
	const struct owner *culprit, *victim;
	enum blklat_op op;
};

/* restraint.c. How to hold the culprit back. */
void suggest_restraint(const struct exam *exam, struct crowding crowding,
		       struct evidence *evidence);

/* cause_sharing.c. judge_crowding() of the whole run, which needs no baseline. */
enum answer judge_sharing(const struct exam *exam, struct evidence *evidence);
/* How long the senders had the disk in @moment; 0 without root. */
double senders_ns(const struct moment *moment);
/* The program waits, and in @moment others had most of a busy disk. */
bool others_had_most(const struct exam *exam, const struct moment *moment);

#endif
