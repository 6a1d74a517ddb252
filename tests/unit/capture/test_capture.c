// SPDX-License-Identifier: GPL-2.0-only
/* Windows written as a capture and read again, and what is made of them. */
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "capture/read.h"
#include "capture/write.h"
#include "report/comparison.h"
#include "unit.h"
#include "view/json.h"

#define START_NS (1800000000 * NS_PER_S)

/* A machine's counters, and the capture that is being made of them. */
struct tape {
	struct snapshot before, now, sum;
	struct capture_writer writer;
	FILE *file;
	char *text;
	size_t size;
	struct capture capture;
};

static void copy_reading(struct tape *tape)
{
	snapshot_free(&tape->before);
	snapshot_accumulate(&tape->before, &tape->now);
}

static void put(struct tape *tape, char *line)
{
	fputs(line, tape->file);
	free(line);
	copy_reading(tape);
}

static struct disk *add_disk(struct tape *tape, const char *name)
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

static struct disk *start(struct tape *tape)
{
	if (!tape->now.disk_count)
		add_disk(tape, "nvme0n1");
	tape->now.time_ns = START_NS;
	tape->now.has_events = true;
	tape->file = open_memstream(&tape->text, &tape->size);
	put(tape, capture_header(&tape->writer, &tape->now, NS_PER_S, false));
	return tape->now.disks;
}

static void serve(struct disk *disk, enum blklat_op op, uint32_t bytes,
		  uint64_t count, uint64_t ns)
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

static void tick(struct tape *tape)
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
	put(tape, capture_line(&tape->writer, &window));
	snapshot_accumulate(&tape->sum, &window);
	for (i = 0; i < window.event_count; i++)
		*APPEND(tape->sum.events, tape->sum.event_count) =
			window.events[i];
	snapshot_free(&window);
}

static struct capture *play(struct tape *tape)
{
	FILE *file;

	fclose(tape->file);
	file = fmemopen(tape->text, tape->size, "r");
	tape->capture.name = "tape";
	tape->capture.keeps_timelines = true;
	assert_int_equal(capture_read(&tape->capture, file), 0);
	fclose(file);
	return &tape->capture;
}

static void discard(struct tape *tape)
{
	snapshot_free(&tape->before);
	snapshot_free(&tape->now);
	snapshot_free(&tape->sum);
	capture_writer_free(&tape->writer);
	capture_free(&tape->capture);
	free(tape->text);
}

static char *all_views(const struct snapshot *snapshot)
{
	json_t *json =
		snapshot_json(snapshot, JSON_HISTS | JSON_LINKS |
						JSON_FINDINGS | JSON_EVENTS);
	char *text = json_dumps(json, 0);

	json_decref(json);
	return text;
}

static struct event *log_event(struct tape *tape, enum blklat_event_kind kind)
{
	struct event *event = APPEND(tape->now.events, tape->now.event_count);

	event_init(event);
	event->kind = kind;
	event->time_ns = tape->now.time_ns + 123 * NS_PER_US;
	COPY_TEXT(event->disk, "nvme0n1");
	return event;
}

static void log_each_kind(struct tape *tape)
{
	enum blklat_event_kind kind;
	struct event *event;

	for (kind = 0; kind < EVENT_KINDS; kind++) {
		event = log_event(tape, kind);
		event->op = kind % OPS;
		event->sector = 1ULL << 40;
		event->device_ns = 900 * NS_PER_MS;
		event->idle_ns = event->silent_ns = 800 * NS_PER_MS;
		event->error = 61;
		event->present = true;
		event->link_type = BLKLAT_LINK_TYPE_MMC;
		event->from = (struct event_link_state){ 50000, 4 };
		COPY_TEXT(event->where, "mmc0");
	}
}

TEST(a_capture_gives_what_the_windows_gave)
{
	struct tape tape = {};
	struct disk *disk = start(&tape);
	char *live, *replayed;
	enum blklat_op op;

	COPY_TEXT(disk->model, "\"quoted\" \\ \n caf\xc3\xa9");
	for_each_op(op) {
		serve(disk, op, op_sizes(op) > 1 ? 1 << 20 : 0, 7, 0);
		serve(disk, op, 0, 1ULL << 33, 1000 + 40 * op);
		serve(disk, op, 0, 1, 400 * NS_PER_S);
		disk->ops[op].counts[op] += 1 + op;
		disk->busy_ns += 12345;
		tick(&tape);
	}
	disk->trouble = (struct trouble){ 3, 2, 99, .last_slow_ns = START_NS };
	disk->link.pcie.hops[0].errors.corrected = 500;
	disk->link.changes = disk->link.nr_change_ages = 1;
	disk->temperature = (struct temperature){ SENSOR_READ, -5000, -5000,
						  -5000,       70000, 85000 };
	tape.now.host.supply = SENSOR_READ;
	tape.now.host.undervoltage = true;
	log_each_kind(&tape);
	tick(&tape);
	disk->temperature.state = SENSOR_UNREAD;
	tape.now.host.undervoltage = false;
	tick(&tape);
	disk->enabled = false;
	disk->busy_ns = UNKNOWN;
	tick(&tape);
	tick(&tape);

	live = all_views(&tape.sum);
	replayed = all_views(&play(&tape)->total);
	assert_string_equal(replayed, live);
	assert_non_null(strstr(replayed, "link-unstable"));
	assert_non_null(strstr(replayed, "undervoltage"));
	free(live);
	free(replayed);
	discard(&tape);
}

TEST(an_idle_line_is_short_however_many_disks_there_are)
{
	struct tape tape = {};
	size_t header, i;

	for (i = 0; i < 30; i++)
		add_disk(&tape, label("nvme%zun1", i).text)
			->link.nr_change_ages = 2;
	add_disk(&tape, "zloop")->enabled = false;
	start(&tape);
	header = ftell(tape.file);
	for (i = 0; i < 10; i++)
		tick(&tape);
	assert_int_equal(play(&tape)->total.disk_count, 30);
	assert_int_equal(tape.capture.total.disks[29].window_ns, 10 * NS_PER_S);
	assert_in_range((tape.size - header) * 360, 1, 250000);
	discard(&tape);
}

/* A second of reads for each of @times_us, which ends with 0. */
static const struct course *course_of(struct tape *tape, const int *times_us)
{
	struct disk *disk = start(tape);

	for (; *times_us; times_us++) {
		serve(disk, BLKLAT_OP_READ, 4096, 1000000 / *times_us,
		      *times_us * NS_PER_US);
		tick(tape);
	}
	return play(tape)->courses;
}

TEST(slow_intervals_in_a_row_are_one_stretch)
{
	static const int times[] = { 100, 104, 98,  101, 197, 400, 197,
				     100, 140, 102, 99,	 160, 0 };
	struct tape tape = {};
	const struct course *course = course_of(&tape, times);

	assert_int_equal(course->slowdown_count, 2);
	assert_int_equal(course->slowdowns[0].first, 4);
	assert_int_equal(course->slowdowns[0].last, 6);
	assert_in_range(course->slowdowns[0].mean_ns, 393000, 407000);
	assert_in_range(course->slowdowns[0].usual_ns, 99000, 104000);
	assert_int_equal(course->slowdowns[1].first, 11);
	assert_int_equal(course_slow_intervals(course), 4);
	discard(&tape);
}

TEST(among_scattered_times_it_takes_more)
{
	static const int times[] = { 100, 200,	 70,  150, 260, 90,
				     120, 50000, 180, 60,  0 };
	struct tape tape = {};
	const struct course *course = course_of(&tape, times);

	assert_int_equal(course->slowdown_count, 1);
	assert_int_equal(course->slowdowns[0].first, 7);
	discard(&tape);
}

TEST(other_work_and_a_stray_request_are_no_slowdown)
{
	struct tape tape = {};
	struct disk *disk = start(&tape);
	int i;

	for (i = 0; i < 12; i++) {
		if (i == 3)
			serve(disk, BLKLAT_OP_READ, 1 << 20, 400,
			      2 * NS_PER_MS);
		else if (i == 6)
			serve(disk, BLKLAT_OP_WRITE, 4096, 400, 2 * NS_PER_MS);
		else if (i == 9)
			serve(disk, BLKLAT_OP_READ, 4096, 1, 2 * NS_PER_MS);
		else
			serve(disk, BLKLAT_OP_READ, 4096, 9000,
			      100 * NS_PER_US);
		tick(&tape);
	}
	assert_int_equal(play(&tape)->courses->slowdown_count, 0);
	discard(&tape);
}

TEST(a_long_timeline_keeps_each_request_in_its_place)
{
	struct tape tape = {};
	struct disk *disk = start(&tape);
	const struct moment *columns;
	unsigned int row = blklat_bucket(NS_PER_MS) / TIMELINE_ROW_BUCKETS;
	int i;

	for (i = 0; i < 500; i++) {
		if (i == 0 || i == 239 || i == 240 || i == 499)
			serve(disk, BLKLAT_OP_WRITE, 4096, i + 1, NS_PER_MS);
		if (i == 13)
			log_event(&tape, BLKLAT_EVENT_KIND_ERROR);
		tick(&tape);
	}
	columns = play(&tape)->courses->timeline.columns;
	assert_int_equal(timeline_stride(500), 4);
	assert_int_equal(columns[0].rows[BLKLAT_OP_WRITE][row], 1);
	assert_int_equal(columns[59].rows[BLKLAT_OP_WRITE][row], 240);
	assert_int_equal(columns[60].rows[BLKLAT_OP_WRITE][row], 241);
	assert_int_equal(columns[124].bytes[BLKLAT_OP_WRITE], 500 * 4096);
	assert_int_equal(columns[3].events[BLKLAT_EVENT_KIND_ERROR], 1);
	for (i = 0; i < TIMELINE_COLUMNS; i++)
		assert_int_equal(columns[i].watched_ns,
				 i < 125 ? 4 * NS_PER_S : 0);
	discard(&tape);
}

TEST(a_flood_of_events_keeps_the_rare_and_the_slowest)
{
	struct tape tape = {};
	const struct snapshot *total;
	int i;

	start(&tape);
	log_event(&tape, BLKLAT_EVENT_KIND_LINK);
	for (i = 0; i < 14000; i++) {
		log_event(&tape, BLKLAT_EVENT_KIND_SLOW)->device_ns =
			i == 5 ? NS_PER_S : NS_PER_MS;
		if (i % 1000 == 999)
			tick(&tape);
	}
	total = &play(&tape)->total;
	assert_int_equal(total->event_count, 1024 + 2);
	assert_int_equal(total->event_count + total->events_dropped, 14001);
	assert_int_equal(total->events[0].kind, BLKLAT_EVENT_KIND_LINK);
	assert_int_equal(total->events[1].device_ns, NS_PER_S);
	discard(&tape);
}

/* Two seconds at work on the second of two disks, then @idle seconds. */
static struct capture busy_then_idle(struct tape *tape, uint64_t ns, int idle)
{
	struct disk *disk;
	int i;

	add_disk(tape, "mmcblk0");
	add_disk(tape, "nvme0n1");
	disk = start(tape) + 1;
	serve(disk - 1, BLKLAT_OP_WRITE, 4096, 5000, NS_PER_US);
	for (i = 0; i < 2 + idle; i++) {
		if (i < 2) {
			serve(disk, BLKLAT_OP_READ, 1000000, NS_PER_S / ns, ns);
			disk->busy_ns += NS_PER_S;
		}
		tick(tape);
	}
	return *play(tape);
}

TEST(idle_time_does_not_hide_the_faster_run)
{
	struct tape one = {}, other = {};
	struct capture captures[] = { busy_then_idle(&one, 2500 * NS_PER_US, 0),
				      busy_then_idle(&other, 1250 * NS_PER_US,
						     6) };
	struct comparison comparison;
	const struct row *row;

	compare(&comparison, captures, 2);
	assert_string_equal(comparison.runs[0].disk->name, "nvme0n1");
	assert_string_equal(comparison.runs[1].label, "run 2");
	row = comparison_row(&comparison, BLKLAT_OP_READ, "bytes_per_s");
	assert_true(row->values[0] == 400e6 && row->values[1] == 200e6);
	row = comparison_row(&comparison, BLKLAT_OP_READ, "busy_bytes_per_s");
	assert_true(row_ratio(&comparison, row, 1) == 2);
	assert_null(comparison_row(&comparison, BLKLAT_OP_WRITE, "count"));
	comparison_free(&comparison);
	discard(&one);
	discard(&other);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_capture_gives_what_the_windows_gave),
		cmocka_unit_test(
			an_idle_line_is_short_however_many_disks_there_are),
		cmocka_unit_test(slow_intervals_in_a_row_are_one_stretch),
		cmocka_unit_test(among_scattered_times_it_takes_more),
		cmocka_unit_test(
			other_work_and_a_stray_request_are_no_slowdown),
		cmocka_unit_test(
			a_long_timeline_keeps_each_request_in_its_place),
		cmocka_unit_test(
			a_flood_of_events_keeps_the_rare_and_the_slowest),
		cmocka_unit_test(idle_time_does_not_hide_the_faster_run),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
