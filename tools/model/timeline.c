// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "model/timeline.h"

/* Each disk gets its share of ALL_MOMENTS, within these limits. */
#define ALL_MOMENTS 8192
#define MIN_MOMENTS 64
#define MAX_MOMENTS 2048

/* As the module's log does, keep the latest of each kind, and the slowest. */
#define LATEST_EVENTS 1024
#define SLOWEST_EVENTS 64
#define THIN_EVENTS_AT (2 * EVENT_KINDS * LATEST_EVENTS)

uint64_t timeline_length_ns(const struct timeline *timeline)
{
	return timeline->total.clock_ns - timeline->start_clock_ns;
}

struct label timeline_when(const struct timeline *timeline, uint64_t ns)
{
	uint64_t start_ns = timeline->start_time_ns;
	const struct moment *moment;

	if (!timeline->dated || !timeline->tracks)
		return elapsed(ns);
	/* The clock may have been set on the way. */
	for_each_moment(moment, timeline->tracks)
		if (moment->from_ns < ns)
			start_ns = moment->time_ns - moment->to_ns;
	ns += start_ns;
	return timeline_length_ns(timeline) < 86400 * NS_PER_S ?
		       time_of_day(ns) :
		       time_local(ns);
}

struct track *timeline_track(const struct timeline *timeline,
			     const struct disk *disk)
{
	return &timeline->tracks[disk - timeline->total.disks];
}

bool timeline_shows(const struct timeline *timeline, const struct disk *disk)
{
	return timeline->named || !disk_is_unused(disk);
}

static bool is_wanted(const struct timeline *timeline, const char *disk)
{
	return !timeline->only_disk || !strcmp(timeline->only_disk, disk) ||
	       snapshot_find(&timeline->total, disk);
}

static struct disk *add_disk(struct timeline *timeline,
			     const struct disk *first)
{
	struct snapshot *total = &timeline->total;
	size_t at = total->disk_count;

	while (at && strverscmp(total->disks[at - 1].name, first->name) > 0)
		at--;
	timeline->tracks = insert_in_array(timeline->tracks, total->disk_count,
					   sizeof(struct track), at);
	total->disks = insert_in_array(total->disks, total->disk_count++,
				       sizeof(struct disk), at);
	COPY_TEXT(timeline->tracks[at].first_model, first->model);
	total->disks[at].id = first->id;
	return &total->disks[at];
}

/* A drive that returns under a name that is new to us keeps its track. */
static void follow_renaming(struct timeline *timeline, const struct disk *disk)
{
	struct snapshot *total = &timeline->total;
	struct disk *old = snapshot_find_drive(total, disk), sum, *new;
	struct event *event;
	struct track track, *slot;
	size_t after;

	if (!timeline->tracks || !old || snapshot_find(total, disk->name))
		return;
	for_each(event, total->events, total->event_count)
		if (!strcmp(event->disk, old->name))
			COPY_TEXT(event->disk, disk->name);

	slot = timeline_track(timeline, old);
	after = --total->disk_count - (old - total->disks);
	sum = *old;
	track = *slot;
	memmove(old, old + 1, after * sizeof(sum));
	memmove(slot, slot + 1, after * sizeof(track));
	COPY_TEXT(sum.name, disk->name);
	new = add_disk(timeline, disk);
	*new = sum;
	*timeline_track(timeline, new) = track;
}

static void take_disk(struct timeline *timeline, const struct disk *window)
{
	struct disk *sum = snapshot_find(&timeline->total, window->name) ?:
				   add_disk(timeline, window);
	struct track *track = timeline_track(timeline, sum);

	track->restarts += sum->id != window->id;
	track->gone = window->trouble.away;
	disk_accumulate(sum, window);
	track_follow_link(track, window, sum, timeline->total.time_ns);
}

static double slow_time_ns(const struct event *event)
{
	return event->kind == BLKLAT_EVENT_KIND_SLOW ?
		       (double)event->device_ns :
		       0;
}

void timeline_finish(struct timeline *timeline)
{
	struct snapshot *total = &timeline->total;
	size_t later[EVENT_KINDS] = {}, count = total->event_count, i;
	const struct event *event;
	double *times, bar_ns;

	if (count <= LATEST_EVENTS)
		return;
	times = alloc_zeroed(count, sizeof(*times));
	for (i = 0; i < count; i++) {
		times[i] = slow_time_ns(&total->events[i]);
		later[total->events[i].kind]++;
	}
	bar_ns = nth_least(times, count, count - 1 - SLOWEST_EVENTS);
	free(times);

	total->event_count = 0;
	for_each(event, total->events, count)
		if (--later[event->kind] < LATEST_EVENTS ||
		    slow_time_ns(event) > bar_ns)
			total->events[total->event_count++] = *event;
	total->events_dropped += count - total->event_count;
}

static void take_host(struct snapshot *total, const struct snapshot *window)
{
	struct host earlier = total->host;

	total->time_ns = window->time_ns;
	total->clock_ns = window->clock_ns;
	total->instance = window->instance;
	total->percpu_bytes = window->percpu_bytes;
	total->percpu_limit_bytes = window->percpu_limit_bytes;
	total->has_events |= window->has_events;
	total->events_dropped += window->events_dropped;
	total->host = window->host;
	if (earlier.supply == SENSOR_READ || !window->host.supply)
		total->host.supply = earlier.supply;
	total->host.undervoltage |= earlier.undervoltage;
}

static void take_window(struct timeline *timeline,
			const struct snapshot *window)
{
	struct snapshot *total = &timeline->total;
	const struct event *event;
	const struct disk *disk;

	take_host(total, window);
	for_each_disk(disk, window)
		if (is_wanted(timeline, disk->name))
			take_disk(timeline, disk);
	for_each(event, window->events, window->event_count) {
		if (!is_wanted(timeline, event->disk))
			continue;
		*APPEND(total->events, total->event_count) = *event;
		snapshot_place_event(total,
				     &total->events[total->event_count - 1]);
		if (total->event_count == THIN_EVENTS_AT)
			timeline_finish(timeline);
	}
}

void timeline_start(struct timeline *timeline, const struct snapshot *start)
{
	if (!timeline->start_time_ns) {
		timeline->start_time_ns = start->time_ns;
		timeline->start_clock_ns = start->clock_ns;
	}
	take_window(timeline, start);
}

/* If all go at once, or are all counted afresh, the module may be what went. */
static void note_absences(struct timeline *timeline,
			  const struct snapshot *window)
{
	bool same_module = window->instance &&
			   window->instance == timeline->total.instance;
	const struct disk *sum, *now;
	struct track *track;

	for_each_disk(sum, &timeline->total) {
		track = timeline_track(timeline, sum);
		now = snapshot_find(window, sum->name);
		if (track->gone || (!now && window->partial))
			continue;
		if (now ? same_module && now->id != sum->id :
			  same_module || window->disk_count)
			track->lost_ns = window->time_ns;
		track->gone = !now;
	}
}

static void add_moment(struct timeline *timeline, const struct disk *sum,
		       const struct disk *window, struct moment moment)
{
	struct track *track = timeline_track(timeline, sum);
	size_t room = ALL_MOMENTS / timeline->total.disk_count;

	room = min_u64(max_u64(room, MIN_MOMENTS), MAX_MOMENTS);
	if (track->moment_count >= max_u64(room, track->thinned_to * 9 / 8))
		track_thin(track, timeline->merge_cost, timeline);
	moment.link = track->link;
	if (window)
		moment_fill(&moment, window);
	/* A run's first reading comes before its first window. */
	if (!track->moment_count && sum->temperature.state == SENSOR_READ) {
		moment.has_temperature = true;
		moment.peak_mc = sum->temperature.peak_mc;
	}
	*APPEND(track->moments, track->moment_count) = moment;
}

static void mark_events(struct timeline *timeline,
			const struct snapshot *window)
{
	const struct event *event;
	const struct disk *disk;
	struct track *track;

	for_each(event, window->events, window->event_count) {
		disk = snapshot_find(&timeline->total, event->disk);
		track = disk ? timeline_track(timeline, disk) : NULL;
		if (!track || !track->moment_count)
			continue;
		track->moments[track->moment_count - 1].events[event->kind]++;
		if (event->kind == BLKLAT_EVENT_KIND_DISK && !event->present &&
		    !window->since_load)
			track->lost_ns = event->time_ns;
	}
}

void timeline_add(struct timeline *timeline, const struct snapshot *window)
{
	struct moment moment = {
		.from_ns = timeline_length_ns(timeline),
		.to_ns = window->clock_ns - timeline->start_clock_ns,
		.time_ns = window->time_ns,
		.first = timeline->interval_count++,
		.intervals = 1,
	};
	const struct disk *sum, *now;

	for_each_disk(now, window)
		follow_renaming(timeline, now);
	note_absences(timeline, window);
	take_window(timeline, window);
	for_each_disk(sum, &timeline->total) {
		now = snapshot_find(window, sum->name);
		if (now || !window->partial)
			add_moment(timeline, sum, now, moment);
	}
	mark_events(timeline, window);
}

struct timeline timeline_of(const struct snapshot *reading, bool named)
{
	struct timeline timeline = { .named = named,
				     .total.since_load = reading->since_load };

	timeline_add(&timeline, reading);
	return timeline;
}

void timeline_copy(struct timeline *copy, const struct timeline *timeline)
{
	*copy = *timeline;
	copy->total =
		(struct snapshot){ .since_load = timeline->total.since_load };
	copy->tracks = NULL;
	take_window(copy, &timeline->total);
	for (size_t i = 0; i < copy->total.disk_count; i++) {
		track_free(&copy->tracks[i]);
		track_copy(&copy->tracks[i], &timeline->tracks[i]);
	}
}

void timeline_free(struct timeline *timeline)
{
	struct track *track;

	for_each(track, timeline->tracks, timeline->total.disk_count)
		track_free(track);
	free(timeline->tracks);
	snapshot_free(&timeline->total);
	*timeline = (struct timeline){};
}

/* Each request counts for a byte, so that flushes alone beat nothing at all. */
static uint64_t work_done(const struct disk *disk)
{
	return disk->ops[BLKLAT_OP_READ].bytes +
	       disk->ops[BLKLAT_OP_WRITE].bytes + disk_requests(disk);
}

const struct disk *timeline_busiest(const struct timeline *timeline)
{
	const struct disk *disk, *busiest = NULL;

	for_each_disk(disk, &timeline->total)
		if (timeline_shows(timeline, disk) &&
		    (!busiest || work_done(disk) > work_done(busiest)))
			busiest = disk;
	return busiest;
}
