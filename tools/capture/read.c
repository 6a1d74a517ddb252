// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/print.h"
#include "capture/format.h"
#include "capture/read.h"
#include "capture/replay.h"
#include "version.h"

/* "--since 03:00" means the same day on a capture that begins at 03:10. */
#define EARLY_SINCE_NS (3600 * NS_PER_S)

/* What a capture becomes on its travels, by its first bytes. */
static const struct {
	const char *start, *what, *undo;
} disguises[] = {
	{ "\x1f\x8b", "compressed with gzip", "zcat" },
	{ "\xfd\x37zXZ", "compressed with xz", "xzcat" },
	{ "\x28\xb5\x2f\xfd", "compressed with zstd", "zstdcat" },
	{ "BZh", "compressed with bzip2", "bzcat" },
	{ "PK\x03\x04", "a zip archive", "unzip -p" },
	{ "\xff\xfe", "UTF-16 text", "iconv -f UTF-16 -t UTF-8" },
	{ "\xfe\xff", "UTF-16 text", "iconv -f UTF-16 -t UTF-8" },
	{ "{\r", "JSON spread over many lines", "jq -c ." },
};

PRINTF_LIKE(3)
static void fail_at(const struct timeline *capture, const struct lines *lines,
		    const char *format, ...)
{
	WORDS(cause);

	WORDS_FORMAT(&cause, format);
	fail("%s, line %" PRIu64 ": %s", capture->name, lines->number,
	     words_text(&cause));
}

static int explain_unreadable(const struct timeline *capture, int error)
{
	fail("cannot read %s: %s", capture->name, file_error(error));
	if (error == ETIME)
		return remedy(FILE_TRY_LATER);
	return remedy("Name a file that \"blklat record -o FILE\" wrote.");
}

static int explain_other_file(const struct timeline *capture,
			      const struct lines *lines)
{
	const char *text = strcmp(lines->text, "{") ? lines->text : "{\r";

	for (size_t i = 0; i < ARRAY_SIZE(disguises); i++) {
		const char *start = disguises[i].start;

		if (strncmp(text, start, strlen(start)) != 0)
			continue;
		fail_at(capture, lines, "not a capture: it is %s",
			disguises[i].what);
		return remedy(
			"If it holds one, run \"%s FILE | blklat report -\".",
			disguises[i].undo);
	}
	fail_at(capture, lines, "not a capture: %s",
		lines->cause[0] ? lines->cause :
		lines->cut_off	? "it is not JSON, or is cut off" :
				  "it is empty");
	return remedy("A capture is what \"blklat record -o FILE\" writes.");
}

static bool has_our_buckets(struct fields header)
{
	struct fields scheme = field_object(header, "buckets");

	return field_count(scheme, "unit_shift") == BLKLAT_UNIT_SHIFT &&
	       field_count(scheme, "sub_bits") == BLKLAT_SUB_BITS &&
	       field_count(scheme, "count") == BLKLAT_BUCKETS;
}

static int take_header(struct timeline *capture, struct replay *replay,
		       struct fields header)
{
	uint64_t version = field_count(header, CAPTURE_KEY);
	struct lines *lines = header.lines;

	if (!version) {
		lines_refuse(lines,
			     "it is JSON, but has no \"" CAPTURE_KEY "\"");
		return explain_other_file(capture, lines);
	}
	if (version > CAPTURE_VERSION) {
		fail_at(capture, lines,
			"a newer format: it is version %" PRIu64
			", and blklat %s reads up to %d",
			version, BLKLAT_VERSION, CAPTURE_VERSION);
		return remedy("Read it with a newer blklat.");
	}

	if (!has_our_buckets(header))
		lines_refuse(lines, "\"buckets\" is not this version's scheme");
	replay_line(replay, header, 0);
	if (lines->cause[0]) {
		fail_at(capture, lines, "a damaged header: %s", lines->cause);
		return remedy("Get a fresh copy of the file, or record again.");
	}
	if (!capture->slice.kept.from_ns) {
		capture->slice.kept.from_ns = replay->window.time_ns;
		slice_resolve(&capture->slice,
			      replay->window.time_ns - EARLY_SINCE_NS);
	}
	replay->joined = !capture->dated;
	if (replay->joined)
		timeline_start(capture, &replay->window);
	return 0;
}

/* Begin, or go on, at @time_ns with the facts of @window and none of its news. */
static void join(struct timeline *capture, struct snapshot *window,
		 uint64_t time_ns)
{
	int64_t gap_ns = (int64_t)(time_ns - capture->total.time_ns);
	struct snapshot gap = { time_ns, .clock_ns = capture->total.clock_ns };
	SCOPED(snapshot, start);
	struct disk *disk;

	if (capture->interval_count && llabs(gap_ns) > CLOCK_SLACK_NS) {
		gap.clock_ns = min_u64(gap.clock_ns + (gap_ns > 0 ? gap_ns : 0),
				       INT64_MAX);
		timeline_add(capture, &gap);
		capture->interval_count--;
	}
	window->time_ns = time_ns;
	window->clock_ns = gap.clock_ns;
	snapshot_between(&start, window, window);
	start.events_dropped = 0;
	start.host.undervoltage = false;
	for_each_disk(disk, &start)
		disk->trouble = (struct trouble){};
	timeline_start(capture, &start);
}

/* An interval that reaches into the slice is taken whole. */
static bool is_in_slice(struct timeline *capture, struct replay *replay,
			struct fields line)
{
	struct slice *slice = &capture->slice;
	uint64_t from_ns, to_ns = 0;
	bool wanted;

	field_time(line, "time", &to_ns);
	from_ns = to_ns - min_u64(field_count(line, "window_ns"), to_ns);
	if (llabs((int64_t)(from_ns - replay->window.time_ns)) <=
	    CLOCK_SLACK_NS)
		from_ns = replay->window.time_ns;
	wanted = to_ns > slice->asked.from_ns && from_ns < slice->asked.to_ns;
	if (wanted && !replay->joined)
		join(capture, &replay->window, from_ns);
	slice->kept.to_ns = max_u64(slice->kept.to_ns, to_ns);
	return wanted;
}

/* When a disk last failed is no news of a slice that begins later. */
static void forget_before(struct snapshot *window, uint64_t time_ns)
{
	const struct trouble_field *field;
	struct disk *disk;

	for_each_disk(disk, window)
		for_each_trouble_field(field)
			if (field->kind == TROUBLE_TIME &&
			    FIGURE_AT(&disk->trouble, field) < time_ns)
				FIGURE_AT(&disk->trouble, field) = 0;
}

static int take_interval(struct timeline *capture, struct replay *replay,
			 struct fields line)
{
	struct lines *lines = line.lines;
	uint64_t length_ns;

	if (json_object_get(line.object, CAPTURE_KEY)) {
		fail_at(capture, lines,
			"a second header: two captures have been joined");
		return remedy("Split the file there, and name both parts.");
	}
	field_require(line, "window_ns");
	replay->joined = !capture->dated || is_in_slice(capture, replay, line);
	length_ns = field_number(line, "window_ns",
				 INT64_MAX - replay->window.clock_ns, 0);
	replay_line(replay, line, length_ns);
	forget_before(&replay->window, min_u64(capture->slice.asked.from_ns,
					       capture->start_time_ns));
	if (replay->joined && !lines->cause[0])
		timeline_add(capture, &replay->window);
	else if (!lines->cause[0])
		timeline_add_around(capture, &replay->window, length_ns);
	if (max_u64(capture->total.disk_count, capture->around_count) >
	    CAPTURE_MAX_DISKS)
		lines_refuse(lines, "there are more than %d disks",
			     CAPTURE_MAX_DISKS);
	return 0;
}

static int explain_end(const struct timeline *capture,
		       const struct lines *lines)
{
	if (lines->error)
		return explain_unreadable(capture, lines->error);
	if (!lines->begun)
		return explain_other_file(capture, lines);
	if (lines->cause[0]) {
		fail_at(capture, lines, "a damaged line: %s", lines->cause);
		return remedy("To read the rest, run \"sed %" PRIu64
			      "d FILE | blklat report -\".",
			      lines->number);
	}
	if (lines->cut_off)
		fail_at(capture, lines,
			"cut off: only the lines before it are reported");
	return 0;
}

static int read_lines(struct timeline *capture, struct lines *lines)
{
	struct fields line = { lines, NULL };
	struct replay replay = {};
	int status = 0;

	while (!status && (line.object = lines_next(lines))) {
		status = lines->begun ? take_interval(capture, &replay, line) :
					take_header(capture, &replay, line);
		json_decref(line.object);
		lines->begun = true;
	}
	snapshot_free(&replay.window);
	return status;
}

int capture_read(struct timeline *capture, FILE *file)
{
	SCOPED(lines, lines) = { .file = file };
	int status = read_lines(capture, &lines) ?:
						   explain_end(capture, &lines);

	capture->cut_off = lines.cut_off;
	timeline_finish(capture);
	return status;
}

int capture_read_part(struct timeline *history, FILE *file, const char *name,
		      int64_t shift_ns)
{
	SCOPED(lines, lines) = { .file = file, .shift_ns = shift_ns };
	int status = read_lines(history, &lines);

	if (lines.error == ETIME)
		return ETIME;
	if (status || lines.cause[0] || lines.error)
		fail("%s is damaged at line %" PRIu64 ", and its rest is a gap",
		     name, lines.number);
	return 0;
}

int capture_load(struct timeline *capture)
{
	FILE *file;
	int status;

	if (!strcmp(capture->name, "-")) {
		capture->name = "standard input";
		return capture_read(capture, stdin);
	}
	file = file_open(capture->name);
	if (!file)
		return explain_unreadable(capture, errno);
	status = capture_read(capture, file);
	fclose(file);
	return status;
}
