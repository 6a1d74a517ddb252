// SPDX-License-Identifier: GPL-2.0-only
/* Reads those of a history's parts that a slice needs. */
#include <errno.h>
#include <stdlib.h>

#include "base/file.h"
#include "capture/format.h"
#include "capture/history.h"
#include "capture/parts.h"
#include "capture/read.h"

/* The recorder drops the oldest, so keep some open ahead of the one being read. */
#define OPEN_AHEAD 128

/* @shift_ns is added to its times. @file is NULL if it has been dropped. */
struct chosen {
	struct label name;
	int64_t shift_ns;
	FILE *file;
};

/* Newest first. Those from @opened on have been opened. */
struct choice {
	const char *directory;
	struct chosen *list;
	size_t count, opened;
};

static void choice_free(struct choice *choice)
{
	struct chosen *chosen;

	for_each(chosen, choice->list, choice->count)
		if (chosen->file)
			fclose(chosen->file);
	free(choice->list);
}

/* Each boot is dated by its latest clock: a board with no battery starts wrong. */
static void choose(struct choice *choice, const struct parts *parts,
		   struct slice *slice)
{
	struct part later = part_at(wall_clock_ns(), booted_ns()), part;

	for (size_t i = parts->count; i--; later = part) {
		struct chosen chosen = { .name = part_name(&parts->list[i]) };
		long long behind_ms;

		part = parts->list[i];
		behind_ms = later.booted_ms - part.booted_ms;
		if (part.boot == later.boot &&
		    llabs(behind_ms) * NS_PER_MS > CLOCK_SLACK_NS) {
			chosen.shift_ns = (int64_t)(behind_ms * NS_PER_MS);
			part.booted_ms = later.booted_ms;
		}
		slice->kept.from_ns = min_u64(slice->kept.from_ns ?: UNKNOWN,
					      part_start_ns(&part));
		/* The newest is read in any case, for the end of what is kept. */
		if (choice->count &&
		    !slice_is_near(slice, part_start_ns(&part),
				   part.boot == later.boot ?
					   part_start_ns(&later) :
					   UNKNOWN))
			continue;
		*APPEND(choice->list, choice->count) = chosen;
	}
	choice->opened = choice->count;
}

static int open_next(struct choice *choice)
{
	struct chosen *next = &choice->list[choice->opened - 1];
	WORDS(path);

	words_add(&path, "%s/%s", choice->directory, next->name.text);
	next->file = file_open(words_text(&path));
	if (!next->file && errno != ENOENT)
		return errno;
	choice->opened--;
	return 0;
}

static int read_oldest(struct choice *choice, struct timeline *timeline)
{
	struct chosen *oldest = &choice->list[choice->count - 1];
	int error = 0;

	while (!error && choice->opened &&
	       choice->count - choice->opened < OPEN_AHEAD)
		error = open_next(choice);
	if (error && (error != EMFILE || choice->opened == choice->count))
		return error;

	choice->count--;
	if (!oldest->file)
		return 0;
	error = capture_read_part(timeline, oldest->file, oldest->name.text,
				  oldest->shift_ns);
	fclose(oldest->file);
	return error;
}

int history_read(struct timeline *timeline)
{
	SCOPED(choice, choice) = { .directory = timeline->name };
	SCOPED(parts, parts) = {};
	int error = file_answers(timeline->name, true) ?
			    parts_list(&parts, timeline->name) :
			    ETIME;

	timeline->slice.ongoing = true;
	slice_resolve(&timeline->slice, wall_clock_ns());
	if (!error && !parts.count)
		error = ENOENT;
	choose(&choice, &parts, &timeline->slice);
	while (!error && choice.count)
		error = read_oldest(&choice, timeline);
	timeline_finish(timeline);
	return error;
}
