// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/print.h"
#include "base/units.h"
#include "model/pace.h"
#include "view/checkup.h"
#include "view/notes.h"

#define TEXT_INDENT 11

/* A paragraph, with @tag in its margin. */
PRINTF_LIKE(3)
static void print_tagged(const char *tag, enum colour tint, const char *format,
			 ...)
{
	WORDS(text);

	WORDS_FORMAT(&text, format);
	printf("  %s%-*s%s", colour(tint), TEXT_INDENT - 2, tag, colour(PLAIN));
	say_from(TEXT_INDENT, TEXT_INDENT, "%s", words_text(&text));
}

void finding_print(const struct finding *finding, const char *disk)
{
	static const enum colour tints[] = { PLAIN, YELLOW, RED };

	print_tagged(severity_name(finding->severity), tints[finding->severity],
		     "%s%s%s [%s]", disk ?: "", disk ? ": " : "",
		     words_text(&finding->plain.text), finding->id);
	if (finding->plain.symptoms.length)
		say(TEXT_INDENT, "%s", words_text(&finding->plain.symptoms));
}

/* As "2 problems found (timeouts, stalls)", of the faults or of the rest. */
static void add_headline(struct words *line, const struct checkup *checkup,
			 bool faults)
{
	const struct finding *finding;
	size_t count = 0;
	WORDS(ids);

	for_each_cause(finding, checkup) {
		if (faults != (finding->severity > SEVERITY_INFO))
			continue;
		count++;
		words_list(&ids, "%s", finding->id);
	}
	if (count)
		words_say(line, "%s%s %s (%s)", line->length ? "and " : "",
			  counted(count, faults ? "problem" : "thing").text,
			  faults ? "found" : "to note", words_text(&ids));
}

static void print_answer(const struct checkup *checkup, const struct disk *disk)
{
	const char *why = why_not_checked(disk);
	WORDS(line);

	add_headline(&line, checkup, true);
	add_headline(&line, checkup, false);
	if (why) {
		words_add(&line, "%snot checked: %s",
			  line.length ? "; otherwise " : "", why);
	} else {
		if (!line.length)
			words_add(&line, "no problem found");
		if (disk_requests(disk))
			words_add(&line, " in %s",
				  counted(disk_requests(disk), "request").text);
		else
			words_add(&line, ", with no I/O");
		if (disk->window_ns)
			words_add(&line, " over %s",
				  duration(disk->window_ns).text);
	}
	if (disk->model[0])
		words_add(&line, "  (%s)", disk->model);
	say_from(0, 2, "%s  %s", disk->name, words_text(&line));
	if (!disk->enabled)
		switched_off_print(2, disk);
}

static void print_phase(const struct track *track, enum blklat_op op,
			enum load_phase phase)
{
	PACE(pace, track, op, phase);
	bool sequential = phase == LOAD_SEQUENTIAL;
	struct label name = load_label(pace.mean_bytes, work_depth(pace.work));
	struct label of_ceiling = { "" };

	if (track_has_load(track))
		name = label(sequential ? "sequential" : "4 KiB random");
	if (pace.ceiling_share >= 0 && sequential)
		of_ceiling = label(" (%.0f%% of the link's ceiling)",
				   100 * pace.ceiling_share);
	print_tagged(op_name(op), PLAIN, "%s: %s%s, %.0f IOPS", name.text,
		     throughput(work_rate(pace.work)).text, of_ceiling.text,
		     work_iops(pace.work));
	say(TEXT_INDENT, "in the disk: p50 %s, p99 %s, p99.9 %s, max %s",
	    duration(hist_percentile_ns(&pace.device, P50)).text,
	    duration(hist_percentile_ns(&pace.device, P99)).text,
	    duration(hist_percentile_ns(&pace.device, P99_9)).text,
	    duration(hist_max_ns(&pace.device)).text);
}

static void print_load(const struct disk *disk)
{
	const struct temperature *heat = &disk->temperature;
	uint64_t before, after;

	if (disk_link_errors(disk, &before, &after))
		print_tagged("link", PLAIN, "%s before, %" PRIu64 " after",
			     counted(before, "error").text, after);
	if (heat->state == SENSOR_READ)
		print_tagged("heat", PLAIN, "%.0f C before, %.0f C after",
			     heat->first_mc / 1000.0, heat->last_mc / 1000.0);
}

/* List the subjects that share the reason @why, and return the first of them. */
static const struct subject *
list_group(struct words *names, const struct checkup *checkup, const char *why)
{
	const struct subject *subject, *first = NULL;

	for_each(subject, checkup->subjects, checkup->subject_count) {
		if (subject->unchecked_why != why)
			continue;
		first = first ?: subject;
		words_list(names, "%s", subject->name);
	}
	return first;
}

static void print_subjects(const struct checkup *checkup)
{
	const struct subject *subject;
	const char *tag = "unknown";
	WORDS(well);

	if (list_group(&well, checkup, NULL))
		print_tagged("well", GREEN, "no trouble with %s", well.buffer);
	for_each(subject, checkup->subjects, checkup->subject_count) {
		const char *why = subject->unchecked_why;
		WORDS(names);

		if (!why || list_group(&names, checkup, why) != subject)
			continue;
		print_tagged(tag, PLAIN, "%s: %s", names.buffer, why);
		tag = "";
	}
}

static void print_checkup(const struct judgement *judgement,
			  const struct disk *disk)
{
	const struct track *track = timeline_track(judgement->timeline, disk);
	const struct checkup *checkup = checkup_of(judgement, disk);
	const struct finding *finding;

	print_answer(checkup, disk);
	for_each_cause(finding, checkup) {
		finding_print(finding, NULL);
		if (finding->plain.advice.length)
			say(TEXT_INDENT, "%s",
			    words_text(&finding->plain.advice));
	}
	for (enum blklat_op op = BLKLAT_OP_READ; op_moves_data(op); op++) {
		if (!pace_has_phases(track, op))
			continue;
		print_phase(track, op, LOAD_SEQUENTIAL);
		print_phase(track, op, LOAD_RANDOM);
	}
	if (track_has_load(track))
		print_load(disk);
	print_subjects(checkup);
}

/* After every disk, as it is what a board's owner ran the load for. */
static void print_safety(const struct checkup *checkup)
{
	if (!checkup->safe)
		return;
	putchar('\n');
	say(0, "%s", words_text(&checkup->safety));
}

void checkups_print(const struct judgement *judgement)
{
	const struct timeline *timeline = judgement->timeline;
	const struct disk *disk;
	unsigned int shown = 0;

	stacking_print(&timeline->total);
	for_each_disk(disk, &timeline->total) {
		if (!timeline_shows(timeline, disk))
			continue;
		if (shown++)
			putchar('\n');
		print_checkup(judgement, disk);
	}
	for_each_disk(disk, &timeline->total)
		print_safety(checkup_of(judgement, disk));
	if (!shown)
		say(0, "No disk is being counted.");
}
