// SPDX-License-Identifier: GPL-2.0-only
/* Windows written as a capture and read again, and what is made of them. */
#include <stdlib.h>
#include <string.h>

#include "capture/tape.h"
#include "check/checkup.h"
#include "view/checkup.h"

static char *all_views(const struct timeline *timeline)
{
	SCOPED(judgement, judgement) = judge(timeline);
	json_t *json = checkups_json(&judgement, JSON_EVENTS);
	char *text = json_dumps(json, 0);

	json_decref(json);
	return text;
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
		event->place = BLKLAT_PLACE_DRIVER;
		event->idle_ns = event->silent_ns = 800 * NS_PER_MS;
		event->error = 61;
		event->present = true;
		event->link_type = LINK_MMC;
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

	live = all_views(&tape.live);
	replayed = all_views(play(&tape));
	assert_string_equal(replayed, live);
	assert_non_null(strstr(replayed, "link-unstable"));
	assert_non_null(strstr(replayed, "undervoltage"));
	free(live);
	free(replayed);
	discard(&tape);
}

TEST(a_setting_lasts_and_one_that_is_unknown_stays_so)
{
	struct tape tape = {};
	struct queue *queue = &start(&tape)->queue;

	COPY_TEXT(queue->scheduler, "bfq");
	queue->known[QUEUE_ROTATIONAL] = queue->known[QUEUE_DEPTH] = true;
	queue->values[QUEUE_DEPTH] = 32;
	tick(&tape);
	tick(&tape);
	queue = &play(&tape)->total.disks->queue;
	assert_string_equal(queue->scheduler, "bfq");
	assert_int_equal(queue_get(queue, QUEUE_DEPTH), 32);
	assert_int_equal(queue_get(queue, QUEUE_ROTATIONAL), 0);
	assert_int_equal(queue_get(queue, QUEUE_DISCARD_MAX_BYTES), UNKNOWN);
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

static struct checkup checkup_played(struct tape *tape)
{
	const struct timeline *timeline = play(tape);

	return checkup_disk(timeline, timeline->total.disks);
}

/* A second of reads for each of @times_us, which ends with 0. */
static struct checkup slowdowns_in(struct tape *tape, const int *times_us)
{
	struct disk *disk = start(tape);

	for (; *times_us; times_us++) {
		serve(disk, BLKLAT_OP_READ, 4096, 1000000 / *times_us,
		      *times_us * NS_PER_US);
		tick(tape);
	}
	return checkup_played(tape);
}

TEST(slow_intervals_in_a_row_are_one_stretch)
{
	static const int times[] = { 100, 104, 98,  101, 250, 400, 250,
				     100, 140, 102, 99,	 350, 0 };
	struct tape tape = {};
	SCOPED(checkup, slow) = slowdowns_in(&tape, times);

	assert_int_equal(slow.slowdown_count, 2);
	assert_int_equal(slow.slowdowns[0].first->first, 4);
	assert_int_equal(slow.slowdowns[0].last->first, 6);
	assert_in_range(slow.slowdowns[0].worst_ns, 393000, 407000);
	assert_in_range(slow.slowdowns[0].baseline_ns, 99000, 104000);
	assert_int_equal(slow.slowdowns[1].first->first, 11);
	assert_int_equal(slow.slow_intervals, 4);
	discard(&tape);
}

TEST(among_scattered_times_it_takes_more)
{
	static const int times[] = { 100, 200,	 70,  150, 260, 90,
				     120, 50000, 180, 60,  0 };
	struct tape tape = {};
	SCOPED(checkup, slow) = slowdowns_in(&tape, times);

	assert_int_equal(slow.slowdown_count, 1);
	assert_int_equal(slow.slowdowns[0].first->first, 7);
	discard(&tape);
}

TEST(other_work_and_a_stray_request_are_no_slowdown)
{
	struct tape tape = {};
	struct disk *disk = start(&tape);
	SCOPED(checkup, slow) = {};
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
	slow = checkup_played(&tape);
	assert_int_equal(slow.slowdown_count, 0);
	discard(&tape);
}

TEST(a_long_timeline_is_bounded_and_keeps_what_stood_out)
{
	struct tape tape = {};
	struct disk *disk = start(&tape);
	SCOPED(checkup, slow) = {};
	SCOPED(moment, sum) = {};
	const struct track *track;
	int i;

	for (i = 0; i < 10000; i++) {
		serve(disk, BLKLAT_OP_READ, 4096, i == 13 ? 250 : 900 + i % 7,
		      i == 13 ? 4 * NS_PER_MS : NS_PER_MS + i % 11 * 10000);
		if (i == 700)
			log_event(&tape, BLKLAT_EVENT_KIND_ERROR);
		tick(&tape);
	}
	track = play(&tape)->tracks;
	assert_in_range(track->moment_count, 1024, 2048);
	sum = track_sum(track, ANY, ANY);
	assert_int_equal(sum.intervals, 10000);
	assert_int_equal(sum.watched_ns, 10000 * NS_PER_S);
	assert_int_equal(sum.events[BLKLAT_EVENT_KIND_ERROR], 1);
	assert_int_equal(moment_requests(&sum, ALL_OPS), disk_requests(disk));
	slow = checkup_disk(&tape.capture, tape.capture.total.disks);
	assert_int_equal(slow.slow_intervals, 1);
	assert_int_equal(slow.slowdowns->first->from_ns, 13 * NS_PER_S);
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
			a_long_timeline_is_bounded_and_keeps_what_stood_out),
		cmocka_unit_test(
			a_flood_of_events_keeps_the_rare_and_the_slowest),
		cmocka_unit_test(
			a_setting_lasts_and_one_that_is_unknown_stays_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
