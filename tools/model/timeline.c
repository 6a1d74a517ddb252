// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "model/timeline.h"

/* Each disk gets its share of ALL_MOMENTS, within these limits. */
#define ALL_MOMENTS 8192
#define MIN_MOMENTS 64
#define MAX_MOMENTS 2048

/* Each side of a slice gets this part of a disk's share. */
#define AROUND_PART 4

/*
 * As the module's log does, keep the latest of each kind, and the slowest. Each
 * disk has its share of ALL_EVENTS, so that no flood pushes out another's.
 */
#define ALL_EVENTS 4096
#define MIN_EVENTS 64
#define MAX_EVENTS 1024
#define SLOWEST_PART 16

/* A disk's going is logged within this time of being counted. */
#define LOGGING_NS (10 * NS_PER_MS)

uint64_t timeline_length_ns(const struct timeline *timeline)
{
	return timeline->total.clock_ns - timeline->start_clock_ns;
}

struct label timeline_when_at(const struct timeline *timeline, uint64_t ns,
			      uint64_t time_ns)
{
	if (!timeline->dated || !timeline->tracks)
		return elapsed(ns);
	return timeline_length_ns(timeline) < 86400 * NS_PER_S ?
		       time_of_day(time_ns) :
		       time_local(time_ns);
}

struct label timeline_when(const struct timeline *timeline, uint64_t ns)
{
	uint64_t start_ns = timeline->start_time_ns;
	const struct moment *moment;

	/* The clock may have been set on the way. */
	if (timeline->dated && timeline->tracks)
		for_each_moment(moment, timeline->tracks)
			if (moment->from_ns < ns)
				start_ns = moment->time_ns - moment->to_ns;
	return timeline_when_at(timeline, ns, start_ns + ns);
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

static void swap_names(struct snapshot *total, const char *one,
		       const char *other)
{
	struct event *event;

	for_each(event, total->events, total->event_count)
		if (!strcmp(event->disk, one))
			COPY_TEXT(event->disk, other);
		else if (!strcmp(event->disk, other))
			COPY_TEXT(event->disk, one);
}

/*
 * A drive that returns under another name keeps its track. If that name was
 * another drive's, which must have gone, the two change places.
 */
static void follow_renaming(struct timeline *timeline, const struct disk *disk)
{
	struct snapshot *total = &timeline->total;
	struct disk *old = snapshot_find_drive(total, disk), sum, *new;
	struct track track, *slot;
	struct label name;
	size_t after;

	if (!timeline->tracks || !old || !strcmp(old->name, disk->name))
		return;
	name = label("%s", old->name);
	swap_names(total, name.text, disk->name);
	slot = timeline_track(timeline, old);
	sum = *old;
	track = *slot;
	COPY_TEXT(sum.name, disk->name);

	new = snapshot_find(total, disk->name);
	if (new) {
		*old = *new;
		*slot = *timeline_track(timeline, new);
		COPY_TEXT(old->former_name, disk->name);
		COPY_TEXT(old->name, name.text);
	} else {
		after = --total->disk_count - (old - total->disks);
		memmove(old, old + 1, after * sizeof(sum));
		memmove(slot, slot + 1, after * sizeof(track));
		new = add_disk(timeline, disk);
	}
	*new = sum;
	*timeline_track(timeline, new) = track;
}

/* In the window in which a drive went, its events have the name that it had. */
static const char *present_name(const struct snapshot *window,
				const struct event *event)
{
	const struct disk *disk;

	if (window->since_load)
		return event->disk;
	for_each_disk(disk, window)
		if (disk->trouble.drops &&
		    !strcmp(disk->former_name, event->disk) &&
		    (event->kind == BLKLAT_EVENT_KIND_DISK && !event->present ?
			     event->time_ns <
				     disk->trouble.last_drop_ns + LOGGING_NS :
			     event->time_ns <= disk->trouble.last_drop_ns))
			return disk->name;
	return event->disk;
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

static size_t share_of(size_t all, size_t disks, size_t least, size_t most)
{
	return min_u64(max_u64(all / max_u64(disks, 1), least), most);
}

/* The events of one disk, or of all that the timeline lacks. */
struct event_share {
	size_t later[EVENT_KINDS];
	double *times_ns;
	size_t count;
	double bar_ns;
};

static size_t share_index(const struct snapshot *total,
			  const struct event *event)
{
	const struct disk *disk = snapshot_find(total, event->disk);

	return disk ? (size_t)(disk - total->disks) : total->disk_count;
}

void timeline_finish(struct timeline *timeline)
{
	struct snapshot *total = &timeline->total;
	size_t room =
		share_of(ALL_EVENTS, total->disk_count, MIN_EVENTS, MAX_EVENTS);
	size_t count = total->event_count, disks = total->disk_count + 1;
	struct event_share *shares, *share;
	const struct event *event;

	if (count <= room)
		return;
	shares = alloc_zeroed(disks, sizeof(*shares));
	for_each(event, total->events, count) {
		share = &shares[share_index(total, event)];
		share->later[event->kind]++;
		*APPEND(share->times_ns, share->count) = slow_time_ns(event);
	}
	for_each(share, shares, disks) {
		if (share->count > room)
			share->bar_ns = nth_least(share->times_ns, share->count,
						  share->count - 1 -
							  room / SLOWEST_PART);
		free(share->times_ns);
	}

	total->event_count = 0;
	for_each(event, total->events, count) {
		share = &shares[share_index(total, event)];
		if (--share->later[event->kind] < room ||
		    slow_time_ns(event) > share->bar_ns)
			total->events[total->event_count++] = *event;
	}
	total->events_dropped += count - total->event_count;
	timeline->events_kept = total->event_count;
	free(shares);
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
	program_accumulate(&total->program, &window->program);
	for_each_disk(disk, window)
		if (is_wanted(timeline, disk->name))
			take_disk(timeline, disk);
	for_each(event, window->events, window->event_count) {
		if (!is_wanted(timeline, event->disk))
			continue;
		*APPEND(total->events, total->event_count) = *event;
		snapshot_place_event(total,
				     &total->events[total->event_count - 1]);
		if (total->event_count >=
		    2 * (timeline->events_kept + ALL_EVENTS))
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

static size_t room_for(size_t disks)
{
	return share_of(ALL_MOMENTS, disks, MIN_MOMENTS, MAX_MOMENTS);
}

/* Where little can be merged, the next try waits for an eighth more. */
static void make_room(const struct timeline *timeline, struct track *track,
		      size_t room)
{
	if (track->moment_count >= max_u64(room, track->thinned_to * 9 / 8))
		track_thin(track, timeline->merge_cost, timeline);
}

static void add_moment(struct timeline *timeline, const struct disk *sum,
		       const struct disk *window, struct moment moment)
{
	struct track *track = timeline_track(timeline, sum);

	make_room(timeline, track, room_for(timeline->total.disk_count));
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

static void add_window(struct timeline *timeline, const struct snapshot *window)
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

void timeline_add(struct timeline *timeline, const struct snapshot *window)
{
	struct snapshot renamed = *window;

	renamed.events =
		alloc_zeroed(window->event_count, sizeof(struct event));
	for (size_t i = 0; i < window->event_count; i++) {
		renamed.events[i] = window->events[i];
		COPY_TEXT(renamed.events[i].disk,
			  present_name(window, &window->events[i]));
	}
	add_window(timeline, &renamed);
	free(renamed.events);
}

static struct surroundings *surroundings_of(const struct timeline *timeline,
					    const char *disk)
{
	struct surroundings *around;

	for_each(around, timeline->around, timeline->around_count)
		if (!strcmp(around->disk, disk))
			return around;
	return NULL;
}

const struct surroundings *timeline_around(const struct timeline *timeline,
					   const struct disk *disk)
{
	return surroundings_of(timeline, disk->name);
}

static void add_nearby(struct timeline *timeline, const struct disk *window,
		       struct moment moment)
{
	struct surroundings *around = surroundings_of(timeline, window->name);
	uint64_t late_ns = 0;
	struct track *track;

	if (!around) {
		around = APPEND(timeline->around, timeline->around_count);
		COPY_TEXT(around->disk, window->name);
	}
	track = timeline->interval_count ? &around->after : &around->before;
	make_room(timeline, track,
		  room_for(timeline->around_count) / AROUND_PART);
	/* Windows that followed each other join up, even if the clock was set. */
	if (track->moment_count) {
		uint64_t end_ns = track->moments[track->moment_count - 1].to_ns;

		if (moment.from_ns < end_ns + NS_PER_S)
			late_ns = moment.from_ns - end_ns;
	}
	moment.from_ns -= late_ns;
	moment.to_ns -= late_ns;
	moment_fill(&moment, window);
	*APPEND(track->moments, track->moment_count) = moment;
}

void timeline_add_around(struct timeline *timeline,
			 const struct snapshot *window, uint64_t length_ns)
{
	struct moment moment = { excess(window->time_ns, length_ns),
				 window->time_ns, window->time_ns,
				 .intervals = 1 };
	const struct disk *disk;

	if (!slice_is_near(&timeline->slice, moment.from_ns, moment.to_ns))
		return;
	for_each_disk(disk, window)
		if (is_wanted(timeline, disk->name) && disk->window_ns)
			add_nearby(timeline, disk, moment);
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
	copy->around = NULL;
	copy->around_count = 0;
	take_window(copy, &timeline->total);
	for (size_t i = 0; i < copy->total.disk_count; i++) {
		track_free(&copy->tracks[i]);
		track_copy(&copy->tracks[i], &timeline->tracks[i]);
	}
}

void timeline_free(struct timeline *timeline)
{
	struct surroundings *around;
	struct track *track;

	for_each(around, timeline->around, timeline->around_count) {
		track_free(&around->before);
		track_free(&around->after);
	}
	free(timeline->around);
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
