// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "model/history.h"

/* A packed bucket has its index in the low bits and its count above them. */
#define INDEX_BITS 10
_Static_assert(BLKLAT_BUCKETS <= 1 << INDEX_BITS, "an index must fit");

static const unsigned int ticks_per_step[HISTORY_ZOOMS] = { 1, 10, 60 };

/* A histogram with only its buckets in use, which are seldom a fifth. */
struct packed_hist {
	uint64_t sum_ns;
	uint64_t min_ns;
	uint64_t max_ns;
	uint64_t *buckets;
	size_t used;
};

struct packed_op {
	uint64_t requests;
	uint64_t bytes;
	struct packed_hist hists[TIMES];
};

static void merge_packed(struct hist *total, const struct packed_hist *part)
{
	size_t i;

	if (!part->used)
		return;
	if (!total->count || part->min_ns < total->min_ns)
		total->min_ns = part->min_ns;
	total->max_ns = max_u64(total->max_ns, part->max_ns);
	total->sum_ns += part->sum_ns;
	for (i = 0; i < part->used; i++)
		hist_add_bucket(total, part->buckets[i] % (1 << INDEX_BITS),
				part->buckets[i] >> INDEX_BITS);
}

static void add_to_packed(struct packed_hist *packed, const struct hist *more)
{
	struct hist sum = {};
	unsigned int i;

	hist_merge(&sum, more);
	if (!sum.count)
		return;
	merge_packed(&sum, packed);

	free(packed->buckets);
	*packed = (struct packed_hist){ .sum_ns = sum.sum_ns,
					.min_ns = sum.min_ns,
					.max_ns = sum.max_ns };
	for (i = 0; i < BLKLAT_BUCKETS; i++)
		if (sum.buckets[i])
			*APPEND(packed->buckets, packed->used) =
				sum.buckets[i] << INDEX_BITS | i;
	hist_free(&sum);
}

static void step_add(struct step *step, const struct disk *window)
{
	enum blklat_time time;
	enum blklat_op op;

	step->window_ns += window->window_ns;
	if (!disk_requests(window))
		return;
	if (!step->ops)
		step->ops = alloc_zeroed(OPS, sizeof(*step->ops));
	for_each_op(op) {
		step->ops[op].requests += op_requests(&window->ops[op]);
		step->ops[op].bytes += window->ops[op].bytes;
		for (time = 0; time < TIMES; time++)
			add_to_packed(&step->ops[op].hists[time],
				      op_hist(&window->ops[op], time));
	}
}

static void step_clear(struct step *step)
{
	unsigned int i;

	for (i = 0; step->ops && i < OPS * TIMES; i++)
		free(step->ops[i / TIMES].hists[i % TIMES].buckets);
	free(step->ops);
	*step = (struct step){};
}

static void *duplicate(const void *array, size_t count, size_t size)
{
	return count ? memcpy(alloc_zeroed(count, size), array, count * size) :
		       NULL;
}

/* Give a step that was copied as it stood memory of its own. */
static void step_unshare(struct step *step)
{
	struct packed_hist *hist;
	unsigned int i;

	if (!step->ops)
		return;
	step->ops = duplicate(step->ops, OPS, sizeof(*step->ops));
	for (i = 0; i < OPS * TIMES; i++) {
		hist = &step->ops[i / TIMES].hists[i % TIMES];
		hist->buckets =
			duplicate(hist->buckets, hist->used, sizeof(uint64_t));
	}
}

static void for_all_steps(struct track *track, void (*apply)(struct step *))
{
	unsigned int zoom, i;

	for (zoom = 0; zoom < HISTORY_ZOOMS; zoom++)
		for (i = 0; i < HISTORY_STEPS; i++)
			apply(&track->steps[zoom][i]);
}

/* How many steps have begun. The newest is in that place of its ring. */
static uint64_t steps_in(uint64_t ticks, unsigned int zoom)
{
	return (ticks + ticks_per_step[zoom] - 1) / ticks_per_step[zoom];
}

static void track_advance(struct track *track, uint64_t ticks, uint64_t to)
{
	uint64_t first, last, i;
	unsigned int zoom;

	for (zoom = 0; zoom < HISTORY_ZOOMS; zoom++) {
		first = steps_in(ticks, zoom) + 1;
		last = min_u64(steps_in(to, zoom), first + HISTORY_STEPS - 1);
		for (i = first; i <= last; i++)
			step_clear(&track->steps[zoom][i % HISTORY_STEPS]);
	}
}

static void track_add(struct track *track, uint64_t ticks,
		      const struct disk *window)
{
	unsigned int zoom;

	for (zoom = 0; zoom < HISTORY_ZOOMS; zoom++)
		step_add(&track->steps[zoom]
				      [steps_in(ticks, zoom) % HISTORY_STEPS],
			 window);
	recent_link_add(&track->recent_link, &window->link, &track->disk.link);
}

static struct track *find_track(const struct history *history, const char *name)
{
	size_t i;

	for (i = 0; i < history->track_count; i++)
		if (!strcmp(history->tracks[i].disk.name, name))
			return &history->tracks[i];
	return NULL;
}

/* Whatever @to points to is left to the caller. */
static void copy_disk(struct disk *to, const struct disk *from)
{
	*to = (struct disk){};
	disk_accumulate(to, from);
}

static void note_reading(struct history *history,
			 const struct snapshot *reading)
{
	const struct disk *disk;
	struct track *track;
	size_t i;

	history->time_ns = reading->time_ns;
	history->has_module = reading->instance;
	if (history->has_module)
		history->has_events = reading->has_events;
	for (i = 0; i < history->track_count; i++)
		history->tracks[i].present = false;

	for_each_disk(disk, reading) {
		track = find_track(history, disk->name);
		if (!track && disk_is_dormant(disk) && !history->named)
			continue;
		if (!track)
			track = APPEND(history->tracks, history->track_count);
		disk_free(&track->disk);
		copy_disk(&track->disk, disk);
		track->present = true;
	}
}

static void note_events(struct history *history, const struct snapshot *window)
{
	struct track *track;
	size_t i;

	for (i = 0; i < window->event_count; i++) {
		track = find_track(history, window->events[i].disk);
		if (!track)
			continue;
		memmove(track->events + 1, track->events,
			sizeof(track->events) - sizeof(track->events[0]));
		track->events[0] = window->events[i];
		track->event_count += track->event_count < HISTORY_EVENTS;
	}
}

void history_start(struct history *history, const struct snapshot *reading)
{
	history->start_ns = reading->clock_ns;
	note_reading(history, reading);
	note_events(history, reading);
}

void history_add(struct history *history, const struct snapshot *reading,
		 const struct snapshot *window)
{
	uint64_t elapsed_ns = reading->clock_ns - history->start_ns;
	uint64_t ticks = max_u64(elapsed_ns / history->interval_ns, 1);
	const struct disk *disk;
	struct track *track;
	size_t i;

	for (i = 0; i < history->track_count; i++)
		track_advance(&history->tracks[i], history->ticks, ticks);
	history->ticks = ticks;

	note_reading(history, reading);
	note_events(history, window);
	for_each_disk(disk, window) {
		track = find_track(history, disk->name);
		if (track)
			track_add(track, ticks, disk);
	}
}

void history_copy(struct history *copy, const struct history *history)
{
	struct track *track;
	size_t i;

	*copy = *history;
	copy->tracks = NULL;
	copy->track_count = 0;
	for (i = 0; i < history->track_count; i++) {
		track = APPEND(copy->tracks, copy->track_count);
		*track = history->tracks[i];
		copy_disk(&track->disk, &history->tracks[i].disk);
		for_all_steps(track, step_unshare);
	}
}

void history_free(struct history *history)
{
	size_t i;

	for (i = 0; i < history->track_count; i++) {
		disk_free(&history->tracks[i].disk);
		for_all_steps(&history->tracks[i], step_clear);
	}
	free(history->tracks);
	*history = (struct history){};
}

uint64_t history_step_ns(const struct history *history, unsigned int zoom)
{
	return history->interval_ns * ticks_per_step[zoom];
}

struct span history_span(const struct history *history,
			 const struct track *track, const struct lens *lens,
			 unsigned int age, unsigned int count)
{
	uint64_t newest = steps_in(history->ticks, lens->zoom);
	uint64_t end = min_u64(age + count, min_u64(newest, HISTORY_STEPS));
	const struct step *step;
	struct span span = {};
	enum blklat_op op;

	for (; age < end; age++) {
		step = &track->steps[lens->zoom][(newest - age) % HISTORY_STEPS];
		span.window_ns += step->window_ns;
		for_each_op(op) {
			if (!step->ops ||
			    (lens->op != ALL_OPS && lens->op != op))
				continue;
			span.requests += step->ops[op].requests;
			if (op_moves_data(op))
				span.bytes += step->ops[op].bytes;
			merge_packed(&span.hist,
				     &step->ops[op].hists[lens->time]);
		}
	}
	return span;
}
