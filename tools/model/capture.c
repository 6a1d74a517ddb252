// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "model/capture.h"

/* As the module's log does, keep the latest of each kind, and the slowest. */
#define LATEST_EVENTS 1024
#define SLOWEST_EVENTS 64
#define THIN_EVENTS_AT (2 * EVENT_KINDS * LATEST_EVENTS)

uint64_t capture_length_ns(const struct capture *capture)
{
	return interval_start_ns(capture->intervals, capture->interval_count);
}

struct course *capture_course(const struct capture *capture,
			      const struct disk *disk)
{
	return &capture->courses[disk - capture->total.disks];
}

static bool is_wanted(const struct capture *capture, const char *disk)
{
	return !capture->only_disk || !strcmp(capture->only_disk, disk);
}

static int compare_courses(const void *a, const void *b)
{
	return strverscmp(((const struct course *)a)->name,
			  ((const struct course *)b)->name);
}

static const struct disk *add_disk(struct capture *capture,
				   const struct disk *first)
{
	struct snapshot *total = &capture->total;
	size_t count = total->disk_count;
	struct course *course = APPEND(capture->courses, count);

	COPY_TEXT(course->name, first->name);
	COPY_TEXT(course->first_model, first->model);
	course->first_link = link_label(&first->link);
	qsort(capture->courses, count, sizeof(*course), compare_courses);

	disk_accumulate(APPEND(total->disks, total->disk_count), first);
	snapshot_sort(total);
	return snapshot_find(total, first->name);
}

/* The column of the latest interval, or the first before there is one. */
static struct moment *latest_moment(const struct capture *capture,
				    const struct disk *disk)
{
	size_t count = max_u64(capture->interval_count, 1);

	return timeline_column(&capture_course(capture, disk)->timeline,
			       (count - 1) / timeline_stride(count));
}

static void watch_link(struct course *course, const struct link *window,
		       uint64_t time_ns)
{
	struct lapses *lapses = &course->lapses;
	struct verdict now;
	struct link recent;

	recent_link_add(&course->recent_link, window, &recent);
	now = link_judge(&recent);
	if (now.verdict < VERDICT_UNSTABLE ||
	    now.verdict < link_judge(&lapses->link).verdict)
		return;
	if (now.cause == CAUSE_ERRORS &&
	    recent.window_ns < RECENT_LINK_SECONDS * NS_PER_S)
		return;
	lapses->link = recent;
	lapses->link_ns = time_ns;
}

static void take_disk(struct capture *capture, const struct disk *window)
{
	struct disk *known = snapshot_find(&capture->total, window->name);
	const struct disk *sum = known ? known : add_disk(capture, window);
	struct course *course = capture_course(capture, sum);

	if (known) {
		course->restarts += known->id != window->id;
		disk_accumulate(known, window);
	}
	watch_link(course, &window->link, capture->total.time_ns);
	if (capture->interval_count)
		pace_add(&course->pace, capture->interval_count - 1, window);
	if (capture->keeps_timelines)
		moment_add(latest_moment(capture, sum), window);
}

static uint64_t slow_time_ns(const struct event *event)
{
	return event->kind == BLKLAT_EVENT_KIND_SLOW ? event->device_ns : 0;
}

static int compare_falling(const void *a, const void *b)
{
	uint64_t one = *(const uint64_t *)a, other = *(const uint64_t *)b;

	return (one < other) - (one > other);
}

/* Fewer than SLOWEST_EVENTS took longer than this. */
static uint64_t slowest_events_bar_ns(const struct snapshot *total)
{
	uint64_t *times = alloc_zeroed(total->event_count, sizeof(*times)), bar;
	size_t i;

	for (i = 0; i < total->event_count; i++)
		times[i] = slow_time_ns(&total->events[i]);
	qsort(times, total->event_count, sizeof(*times), compare_falling);
	bar = times[SLOWEST_EVENTS];
	free(times);
	return bar;
}

static void thin_events(struct snapshot *total)
{
	size_t later[EVENT_KINDS] = {}, kept = 0, i;
	const struct event *event;
	uint64_t bar_ns;

	if (total->event_count <= LATEST_EVENTS)
		return;
	bar_ns = slowest_events_bar_ns(total);
	for (i = 0; i < total->event_count; i++)
		later[total->events[i].kind]++;
	for (i = 0; i < total->event_count; i++) {
		event = &total->events[i];
		if (--later[event->kind] < LATEST_EVENTS ||
		    slow_time_ns(event) > bar_ns)
			total->events[kept++] = *event;
	}
	total->events_dropped += total->event_count - kept;
	total->event_count = kept;
}

static void take_event(struct capture *capture, const struct event *event)
{
	struct snapshot *total = &capture->total;
	const struct disk *disk = snapshot_find(total, event->disk);

	if (disk && event->kind == BLKLAT_EVENT_KIND_DISK && !event->present)
		capture_course(capture, disk)->lapses.lost_ns = event->time_ns;
	if (disk && capture->keeps_timelines)
		latest_moment(capture, disk)->events[event->kind]++;
	*APPEND(total->events, total->event_count) = *event;
	if (total->event_count == THIN_EVENTS_AT)
		thin_events(total);
}

/* If all go at once and no event tells why, the module may be what went. */
static void note_absences(struct capture *capture,
			  const struct snapshot *window)
{
	struct course *course;
	bool gone;
	size_t i;

	for (i = 0; i < capture->total.disk_count; i++) {
		course = &capture->courses[i];
		gone = !snapshot_find(window, course->name);
		if (gone && !course->gone && window->disk_count)
			course->lapses.lost_ns = window->time_ns;
		course->gone = gone;
	}
}

static void take_window(struct capture *capture, const struct snapshot *window)
{
	struct snapshot without_disks = *window;
	const struct disk *disk;
	size_t i;

	without_disks.disk_count = 0;
	snapshot_accumulate(&capture->total, &without_disks);

	note_absences(capture, window);
	for_each_disk(disk, window)
		if (is_wanted(capture, disk->name))
			take_disk(capture, disk);
	for (i = 0; i < window->event_count; i++)
		if (is_wanted(capture, window->events[i].disk))
			take_event(capture, &window->events[i]);
}

void capture_start(struct capture *capture, const struct snapshot *start)
{
	capture->start_time_ns = start->time_ns;
	take_window(capture, start);
}

void capture_add(struct capture *capture, const struct snapshot *window)
{
	size_t before = capture->interval_count, i;

	*APPEND(capture->intervals, capture->interval_count) =
		(struct interval){ window->clock_ns, window->time_ns };
	if (timeline_stride(before + 1) != timeline_stride(before))
		for (i = 0; i < capture->total.disk_count; i++)
			timeline_halve(&capture->courses[i].timeline);
	take_window(capture, window);
}

void capture_finish(struct capture *capture)
{
	struct course *course;
	size_t i;

	thin_events(&capture->total);
	for (i = 0; i < capture->total.disk_count; i++) {
		course = &capture->courses[i];
		course->slowdown_count = pace_find_slowdowns(
			&course->pace, capture->intervals, &course->slowdowns);
		pace_free(&course->pace);
		capture->total.disks[i].lapses = &course->lapses;
	}
}

void capture_free(struct capture *capture)
{
	size_t i;

	for (i = 0; i < capture->total.disk_count; i++) {
		pace_free(&capture->courses[i].pace);
		timeline_free(&capture->courses[i].timeline);
		free(capture->courses[i].slowdowns);
	}
	free(capture->courses);
	free(capture->intervals);
	snapshot_free(&capture->total);
	*capture = (struct capture){};
}

/* Each request counts for a byte, so that flushes alone beat nothing at all. */
static uint64_t work_done(const struct disk *disk)
{
	return disk->ops[BLKLAT_OP_READ].bytes +
	       disk->ops[BLKLAT_OP_WRITE].bytes + disk_requests(disk);
}

const struct disk *capture_busiest(const struct capture *capture)
{
	const struct disk *disk, *busiest = NULL;

	for_each_disk(disk, &capture->total)
		if (!busiest || work_done(disk) > work_done(busiest))
			busiest = disk;
	return busiest;
}

bool course_link_changed(const struct course *course, const struct disk *disk)
{
	return strcmp(course->first_link.text, link_label(&disk->link).text) !=
	       0;
}

size_t course_slow_intervals(const struct course *course)
{
	size_t count = 0, i;

	for (i = 0; i < course->slowdown_count; i++)
		count += course->slowdowns[i].last -
			 course->slowdowns[i].first + 1;
	return count;
}
