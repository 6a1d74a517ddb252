// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "blank_event.h"
#include "capture/read.h"
#include "capture/tape.h"

static void copy_reading(struct tape *tape)
{
	snapshot_free(&tape->before);
	snapshot_between(&tape->before, &(struct snapshot){}, &tape->now);
}

static void put(struct tape *tape, char *line)
{
	fputs(line, tape->file);
	free(line);
	copy_reading(tape);
}

struct disk *add_disk(struct tape *tape, const char *name)
{
	struct disk *disk = APPEND(tape->now.disks, tape->now.disk_count);

	COPY_TEXT(disk->name, name);
	disk->id = UINT64_MAX - tape->now.disk_count;
	disk->enabled = true;
	disk->link.type = LINK_PCIE;
	disk->link.pcie.nr_hops = 1;
	disk->link.pcie.hops[0].counted = true;
	return disk;
}

struct disk *start(struct tape *tape)
{
	SCOPED(snapshot, window) = {};

	if (!tape->now.disk_count)
		add_disk(tape, "nvme0n1");
	tape->now.time_ns = START_NS;
	tape->now.has_events = true;
	tape->file = open_memstream(&tape->text, &tape->size);
	snapshot_between(&window, &tape->now, &tape->now);
	put(tape, capture_header(&tape->writer, &window, NS_PER_S, false));
	timeline_start(&tape->live, &window);
	return tape->now.disks;
}

void serve(struct disk *disk, enum blklat_op op, uint32_t bytes, uint64_t count,
	   uint64_t ns)
{
	struct size_stats *size = &disk->ops[op].sizes[blklat_size(bytes)];
	struct hist more = { .sum_ns = count * ns, .min_ns = ns, .max_ns = ns };

	hist_add_bucket(&more, blklat_bucket(ns), count);
	hist_merge(&size->device, &more);
	hist_merge(&disk->ops[op].total, &more);
	size->bytes += count * bytes;
	disk_sum_sizes(disk);
	hist_free(&more);
}

void tick(struct tape *tape)
{
	struct snapshot window;
	struct disk *disk;
	size_t i;

	tape->now.time_ns += NS_PER_S;
	tape->now.clock_ns += NS_PER_S;
	for_each_disk(disk, &tape->now) {
		disk->window_ns += disk->enabled ? NS_PER_S : 0;
		for (i = 0; i < disk->link.nr_change_ages; i++)
			disk->link.change_ages_ns[i] += NS_PER_S;
	}
	snapshot_between(&window, &tape->before, &tape->now);
	window.events = tape->now.events;
	window.event_count = tape->now.event_count;
	tape->now.events = NULL;
	tape->now.event_count = 0;
	put(tape, capture_line(&tape->writer, &window));
	timeline_add(&tape->live, &window);
	snapshot_free(&window);
}

struct timeline *play(struct tape *tape)
{
	FILE *file;

	fclose(tape->file);
	file = fmemopen(tape->text, tape->size, "r");
	tape->capture.name = "tape";
	assert_int_equal(capture_read(&tape->capture, file), 0);
	fclose(file);
	return &tape->capture;
}

void discard(struct tape *tape)
{
	snapshot_free(&tape->before);
	snapshot_free(&tape->now);
	timeline_free(&tape->live);
	capture_writer_free(&tape->writer);
	timeline_free(&tape->capture);
	free(tape->text);
}

struct event *log_event(struct tape *tape, enum blklat_event_kind kind)
{
	struct event *event = APPEND(tape->now.events, tape->now.event_count);

	event_init(event);
	event->kind = kind;
	event->time_ns = tape->now.time_ns + 123 * NS_PER_US;
	COPY_TEXT(event->disk, "nvme0n1");
	return event;
}
