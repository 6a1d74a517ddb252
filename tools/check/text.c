// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/print.h"
#include "base/units.h"
#include "check/text.h"
#include "model/pace.h"
#include "view/notes.h"

#define TEXT_INDENT 11

static void print_tag(const char *tag, enum colour tint)
{
	printf("  %s%-*s%s", colour(tint), TEXT_INDENT - 2, tag, colour(PLAIN));
}

void finding_print(const struct finding *finding, const char *disk)
{
	static const enum colour tints[] = { PLAIN, YELLOW, RED };

	print_tag(severity_name(finding->severity), tints[finding->severity]);
	say_from(TEXT_INDENT, TEXT_INDENT, "%s%s%s [%s]", disk ? disk : "",
		 disk ? ": " : "", words_text(&finding->text), finding->id);
	if (finding->symptoms.length)
		say(TEXT_INDENT, "%s", words_text(&finding->symptoms));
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
	struct label name = load_label(pace.mean_bytes, pace.depth);
	struct label of_ceiling = { "" };

	if (track_has_load(track))
		name = label(sequential ? "sequential" : "4 KiB random");
	if (pace.ceiling_share >= 0 && sequential)
		of_ceiling = label(" (%.0f%% of the link's ceiling)",
				   100 * pace.ceiling_share);
	print_tag(op_name(op), PLAIN);
	say_from(TEXT_INDENT, TEXT_INDENT, "%s: %s%s, %.0f IOPS", name.text,
		 throughput(pace.bytes_per_s).text, of_ceiling.text, pace.iops);
	say(TEXT_INDENT, "in the disk: p50 %s, p99 %s, p99.9 %s, max %s",
	    duration(hist_percentile_ns(&pace.device, P50)).text,
	    duration(hist_percentile_ns(&pace.device, P99)).text,
	    duration(hist_percentile_ns(&pace.device, P99_9)).text,
	    duration(hist_max_ns(&pace.device)).text);
}

static void print_phases(const struct track *track)
{
	enum blklat_op op;

	for_each_op(op) {
		if (!pace_has_phases(track, op))
			continue;
		print_phase(track, op, LOAD_SEQUENTIAL);
		print_phase(track, op, LOAD_RANDOM);
	}
}

static void print_load(const struct disk *disk)
{
	const struct temperature *heat = &disk->temperature;
	uint64_t before, after;

	if (disk_link_errors(disk, &before, &after)) {
		print_tag("link", PLAIN);
		printf("%s before, %" PRIu64 " after\n",
		       counted(before, "error").text, after);
	}

	if (heat->state == SENSOR_READ) {
		print_tag("heat", PLAIN);
		printf("%.0f C before, %.0f C after\n", heat->first_mc / 1000.0,
		       heat->last_mc / 1000.0);
	}
}

/* Print the subjects that share @like's reason, unless an earlier one has. */
static void print_group(const struct checkup *checkup,
			const struct subject *like, const char **tag)
{
	const struct subject *subject;
	WORDS(names);
	size_t i;

	for (i = 0; i < checkup->subject_count; i++) {
		subject = &checkup->subjects[i];
		if (subject->unchecked_why != like->unchecked_why)
			continue;
		if (subject < like)
			return;
		words_list(&names, "%s", subject->name);
	}
	print_tag(*tag, like->unchecked_why ? PLAIN : GREEN);
	if (like->unchecked_why)
		say_from(TEXT_INDENT, TEXT_INDENT, "%s: %s", words_text(&names),
			 like->unchecked_why);
	else
		say_from(TEXT_INDENT, TEXT_INDENT, "no trouble with %s",
			 words_text(&names));
	*tag = "";
}

static void print_subjects(const struct checkup *checkup, bool checked)
{
	const char *tag = checked ? "well" : "unknown";
	size_t i;

	for (i = 0; i < checkup->subject_count; i++)
		if (checked == !checkup->subjects[i].unchecked_why)
			print_group(checkup, &checkup->subjects[i], &tag);
}

static void print_checkup(const struct timeline *timeline,
			  const struct disk *disk)
{
	const struct track *track = timeline_track(timeline, disk);
	CHECKUP(checkup, timeline, disk);
	const struct finding *finding;

	print_answer(&checkup, disk);
	for_each_cause(finding, &checkup) {
		finding_print(finding, NULL);
		if (finding->advice.length)
			say(TEXT_INDENT, "%s", words_text(&finding->advice));
	}
	print_phases(track);
	if (track_has_load(track))
		print_load(disk);
	print_subjects(&checkup, true);
	print_subjects(&checkup, false);
}

/* After every disk, as it is what a board's owner ran the load for. */
static void print_safety(const struct timeline *timeline,
			 const struct disk *disk)
{
	CHECKUP(checkup, timeline, disk);

	if (!checkup.safe)
		return;
	putchar('\n');
	say(0, "%s", words_text(&checkup.safety));
}

void checkups_print(const struct timeline *timeline)
{
	const struct disk *disk;
	unsigned int shown = 0;

	stacking_print(&timeline->total);
	for_each_disk(disk, &timeline->total) {
		if (!timeline_shows(timeline, disk))
			continue;
		if (shown++)
			putchar('\n');
		print_checkup(timeline, disk);
	}
	for_each_disk(disk, &timeline->total)
		if (disk->link.board)
			print_safety(timeline, disk);
	if (!shown)
		say(0, "No disk is being counted.");
}
