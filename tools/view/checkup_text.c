// SPDX-License-Identifier: GPL-2.0-only
/* The answer: for each disk a verdict, its figures, and what to try. */
#include <string.h>

#include "base/names.h"
#include "view/checkup.h"
#include "view/notes.h"
#include "view/owners.h"
#include "view/rows.h"

/* For a healthy disk's rows: with its verdict and its count of checks, it has 8. */
#define HEALTHY_LINES 6
#define USER_LINES 3

/* A disk that is being told. */
struct answer {
	const struct judgement *judgement;
	const struct disk *disk;
	const struct checkup *checkup;
	bool verbose;
};

#define for_each_shown_disk(disk, judgement)               \
	for_each_disk(disk, &(judgement)->timeline->total) \
		if (timeline_shows((judgement)->timeline, disk))

PRINTF_LIKE(3)
static int print_verdict(const char *mark, enum colour tint, const char *format,
			 ...)
{
	WORDS(text);

	WORDS_FORMAT(&text, format);
	printf("%s%-*s%s", colour(tint), VERDICT_COLUMN, mark, colour(PLAIN));
	return say_from(VERDICT_COLUMN, VERDICT_COLUMN, "%s",
			words_text(&text));
}

const char *finding_mark(const struct finding *finding,
			 const struct checkup *checkup)
{
	if (finding->severity > SEVERITY_INFO)
		return finding->severity == SEVERITY_ERROR ? "FAIL" : "WARN";
	return finding_is_slowness(finding, checkup) ? "SLOW" : "NOTE";
}

static void print_title(const struct finding *finding,
			const struct checkup *checkup, const char *name)
{
	static const enum colour tints[] = { BOLD, YELLOW, RED };

	print_verdict(finding_mark(finding, checkup), tints[finding->severity],
		      "%s: %s  [%s]", name, finding_title(finding),
		      finding->id);
}

/* One that makes its cause a fault needs its figures. */
static void print_symptoms(const struct finding *cause,
			   const struct checkup *checkup, bool verbose)
{
	const struct finding *symptom;
	const char *tag = "effect";
	WORDS(lesser);

	for_each_symptom(symptom, cause, checkup) {
		if (!verbose && symptom->severity == SEVERITY_INFO) {
			words_list(&lesser, "%s [%s]", finding_title(symptom),
				   symptom->id);
			continue;
		}
		print_row(tag, "%s [%s]", words_text(&symptom->plain.text),
			  symptom->id);
		tag = "";
	}
	if (lesser.length)
		print_row(tag, "%s", words_text(&lesser));
}

void finding_print(const struct finding *finding, const struct checkup *checkup,
		   const char *name, bool verbose)
{
	print_title(finding, checkup, name);
	say(VERDICT_COLUMN, "%s", words_text(&finding->plain.text));
	print_symptoms(finding, checkup, verbose);
}

static void print_try(const char *suggestion, const char *command)
{
	if (*suggestion)
		print_row("try", "%s", suggestion);
	if (*command)
		say_command(printf("%*s%-*s", VERDICT_COLUMN, "",
				   ROW_COLUMN - VERDICT_COLUMN,
				   *suggestion ? "" : "try"),
			    command);
}

/* The volume or array over it, or "". */
static const char *array_of(const struct disk *disk)
{
	if (disk->under[0])
		return disk->under;
	return disk->queue.array[0] ? disk->queue.array :
				      disk->queue.read_ahead_device;
}

/*
 * The like of @finding on an @other disk, if the two are told together: those of
 * one array are, and all of a board's disks share its supply.
 */
static const struct finding *shared(const struct answer *answer,
				    const struct finding *finding,
				    const struct disk *other)
{
	const char *array = array_of(answer->disk);
	const struct finding *theirs;

	if (other == answer->disk || answer->verbose ||
	    (finding->kind != FINDING_UNDERVOLTAGE &&
	     (!*array || strcmp(array, array_of(other)) != 0)))
		return NULL;
	for_each_cause(theirs, checkup_of(answer->judgement, other))
		if (theirs->kind == finding->kind &&
		    theirs->severity == finding->severity)
			return theirs;
	return NULL;
}

static bool was_told(const struct answer *answer, const struct finding *finding)
{
	const struct disk *other;

	for_each_shown_disk(other, answer->judgement)
		if (other < answer->disk && shared(answer, finding, other))
			return true;
	return false;
}

/* List the checks that share the reason @why, and return the first of them. */
static const struct subject *
list_group(struct words *names, const struct checkup *checkup, const char *why)
{
	const struct subject *subject, *first = NULL;

	for_each(subject, checkup->subjects, checkup->subject_count) {
		if (subject->unchecked_why != why)
			continue;
		first = first ?: subject;
		words_list(names, "%s", subject->title);
	}
	return first;
}

static void print_checks(const struct checkup *checkup)
{
	const struct subject *subject;
	const char *tag = "skipped";
	WORDS(passed);

	if (list_group(&passed, checkup, NULL))
		print_row("passed", "%s", words_text(&passed));
	for_each(subject, checkup->subjects, checkup->subject_count) {
		const char *why = subject->unchecked_why;
		WORDS(names);

		if (!why || list_group(&names, checkup, why) != subject)
			continue;
		print_row(tag, "%s: %s", words_text(&names), why);
		tag = "";
	}
}

static void count_checks(const struct checkup *checkup)
{
	const struct subject *subject;
	size_t skipped = 0;

	for_each(subject, checkup->subjects, checkup->subject_count)
		skipped += !!subject->unchecked_why;
	say(VERDICT_COLUMN, "%s passed and %zu %s skipped; -v lists them.",
	    counted(checkup->subject_count - skipped, "check").text, skipped,
	    skipped == 1 ? "was" : "were");
}

static void print_figures(const struct answer *answer)
{
	const struct timeline *timeline = answer->judgement->timeline;
	const struct disk *disk = answer->disk;
	const struct track *track = timeline_track(timeline, disk);
	bool found = answer->checkup->finding_count;
	int room =
		HEALTHY_LINES - print_speeds(timeline, disk, answer->verbose);

	if (found && disk_requests(disk))
		print_row("work", "%s", workload(disk).text);
	room -= print_hardware(track, disk, answer->verbose);
	if (found || room > USER_LINES)
		room = USER_LINES;
	if (found || answer->verbose || disk->busy_ns >= MIN_BUSY_NS)
		print_users(track, room, answer->verbose);
}

static bool same_words(const struct words *one, const struct words *other)
{
	return !strcmp(words_text(one), words_text(other));
}

/* A row for each: what was seen of its fault, or else how fast it was. */
static void print_sharers(const struct answer *answer,
			  const struct finding *finding)
{
	const struct finding *theirs;
	const struct disk *other;

	for_each_shown_disk(other, answer->judgement) {
		theirs = shared(answer, finding, other);
		if (theirs && theirs->severity > SEVERITY_INFO &&
		    !same_words(&theirs->plain.text, &finding->plain.text))
			print_row("also", "%s: %s", other->name,
				  words_text(&theirs->plain.text));
		else if (theirs)
			print_in_brief(other);
	}
}

static void print_advice(const struct answer *answer,
			 const struct finding *finding)
{
	const struct wording *wording = &finding->plain;
	const struct finding *theirs;
	const struct disk *other;

	print_try(words_text(&wording->suggestion),
		  words_text(&wording->command));
	for_each_shown_disk(other, answer->judgement) {
		theirs = shared(answer, finding, other);
		if (theirs && theirs->plain.command.length &&
		    !same_words(&theirs->plain.command, &wording->command))
			say_command(printf("%*s", ROW_COLUMN, ""),
				    words_text(&theirs->plain.command));
	}
	if (answer->verbose && wording->further.length)
		print_row("more", "%s", words_text(&wording->further));
}

static void print_finding(const struct answer *answer,
			  const struct finding *finding, bool with_figures)
{
	const char *name = answer->disk->name,
		   *text = words_text(&finding->plain.text);
	const struct disk *other;
	WORDS(names);

	for_each_shown_disk(other, answer->judgement)
		if (other == answer->disk || shared(answer, finding, other))
			words_list(&names, "%s", other->name);
	print_title(finding, answer->checkup, words_text(&names));
	if (names.length > strlen(name) &&
	    finding->kind != FINDING_UNDERVOLTAGE)
		say(VERDICT_COLUMN, "On %s: %s", name, text);
	else
		say(VERDICT_COLUMN, "%s", text);
	print_symptoms(finding, answer->checkup, answer->verbose);
	if (with_figures)
		print_figures(answer);
	print_sharers(answer, finding);
	print_advice(answer, finding);
}

const char *clear_verdict(struct words *words, const struct disk *disk,
			  const struct checkup *checkup)
{
	if (why_not_checked(disk)) {
		words_add(words, "not checked: %s", why_not_checked(disk));
		return "--";
	}
	if (!was_idle(disk, checkup)) {
		words_add(words, "no problem found in %s", workload(disk).text);
		return "OK";
	}
	if (disk_requests(disk))
		words_add(words, "not judged: only %s",
			  counted(disk_requests(disk), "request").text);
	else
		words_add(words, "not judged: no I/O");
	if (disk->window_ns)
		words_add(words, " in %s", duration(disk->window_ns).text);
	return "IDLE";
}

static void suggest_switching_on(const struct disk *disk)
{
	WORDS(marked);
	WORDS(name);

	words_unmark(&name, words_argument(&marked, "%s", disk->name));
	print_try("", label("sudo blklat set %s --on", words_text(&name)).text);
}

static void print_checkup(const struct answer *answer)
{
	const struct checkup *checkup = answer->checkup;
	const struct disk *disk = answer->disk;
	const char *why = why_not_checked(disk), *mark;
	bool healthy = !why && !was_idle(disk, checkup);
	const struct finding *finding;
	unsigned int told = 0;
	WORDS(verdict);

	for_each_cause(finding, checkup)
		if (!was_told(answer, finding))
			print_finding(answer, finding, !told++);
	if (!told || why) {
		mark = clear_verdict(&verdict, disk, checkup);
		print_verdict(mark, healthy ? GREEN : PLAIN, "%s: %s",
			      disk->name, words_text(&verdict));
	}
	if (!told)
		print_figures(answer);
	if (!disk->enabled)
		suggest_switching_on(disk);
	if (answer->verbose)
		print_checks(checkup);
	else if (!told && healthy)
		count_checks(checkup);
}

static bool has_news(const struct answer *answer)
{
	const struct finding *finding;

	for_each_cause(finding, answer->checkup)
		if (!was_told(answer, finding))
			return true;
	return !answer->checkup->finding_count || why_not_checked(answer->disk);
}

/* After every disk, as it is what a board's owner ran the load for. */
static void print_safety(const struct checkup *checkup)
{
	if (!checkup->safe)
		return;
	putchar('\n');
	say(0, "%s", words_text(&checkup->safety));
}

/* Faults come first, then what is slow, then the healthy disks. */
static int urgency(const struct checkup *checkup)
{
	return checkup->finding_count ? 1 + (int)checkup->findings->severity :
					0;
}

void checkups_print(const struct judgement *judgement, bool verbose)
{
	const struct snapshot *total = &judgement->timeline->total;
	struct answer answer = { judgement, .verbose = verbose };
	unsigned int disks = 0, printed = 0;
	const struct disk *disk;
	WORDS(idle);

	stacking_print(total);
	for_each_shown_disk(disk, judgement)
		disks++;
	for (int level = 1 + SEVERITY_ERROR; level >= 0; level--) {
		for_each_shown_disk(disk, judgement) {
			answer.disk = disk;
			answer.checkup = checkup_of(judgement, disk);
			if (urgency(answer.checkup) != level ||
			    !has_news(&answer))
				continue;
			if (disks > 1 && !verbose &&
			    was_idle(disk, answer.checkup)) {
				words_list(&idle, "%s", disk->name);
				continue;
			}
			if (printed++)
				putchar('\n');
			print_checkup(&answer);
		}
	}
	if (idle.length && printed)
		putchar('\n');
	if (idle.length)
		print_verdict("IDLE", PLAIN, "%s: not judged: little or no I/O",
			      words_text(&idle));
	for_each_disk(disk, total)
		print_safety(checkup_of(judgement, disk));
	if (!disks)
		say(0, "No disk is being counted.");
	else if (total->since_load && !judgement_has_fault(judgement))
		puts("\nTo find out what slows a program, run \"sudo blklat check -- PROGRAM\".");
}
