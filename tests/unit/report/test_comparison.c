// SPDX-License-Identifier: GPL-2.0-only
/* Runs side by side: the rates that they had, and the first words said of them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "capture/tape.h"
#include "model/pace.h"
#include "report/report.h"
#include "report/sentences.h"

#define READ BLKLAT_OP_READ
#define WRITE BLKLAT_OP_WRITE
#define MIB (1 << 20)
#define MAX_RUNS 4

/* As fio's: so many at a time, from and until those seconds. A list ends at 0. */
struct job {
	enum blklat_op op;
	uint32_t bytes;
	double depth, device_ms, queue_ms, from, until;
};

static struct tape tapes[MAX_RUNS];
static struct timeline captures[MAX_RUNS];
static struct comparison comparison;
static struct words said;
static size_t runs;

static uint64_t done_by(const struct job *job, double second)
{
	double worked = fmax(fmin(second, job->until) - job->from, 0);

	return (uint64_t)(worked * job->depth * 1000 /
			  (job->device_ms + job->queue_ms));
}

static void work(struct disk *disk, const struct job *job, double second)
{
	uint64_t count = done_by(job, second + 1) - done_by(job, second);
	uint64_t total_ns =
		(uint64_t)((job->device_ms + job->queue_ms) * NS_PER_MS);
	struct hist *totals = &disk->ops[job->op].total, before = *totals;
	struct hist more = { 0, count * total_ns, total_ns, total_ns, NULL };

	*totals = (struct hist){};
	serve(disk, job->op, job->bytes, count,
	      (uint64_t)(job->device_ms * NS_PER_MS));
	hist_free(totals);
	*totals = before;
	hist_add_bucket(&more, blklat_bucket(total_ns), count);
	hist_merge(totals, &more);
	disk->busy_ns += (uint64_t)((double)more.sum_ns / fmax(job->depth, 1));
	hist_free(&more);
}

static const struct track *record(const char *name, int seconds,
				  const struct job *jobs)
{
	struct disk *disk = start(&tapes[runs]);

	for (int second = 0; second < seconds; second++) {
		for (const struct job *job = jobs; job->bytes; job++)
			work(disk, job, second);
		tick(&tapes[runs]);
	}
	captures[runs] = *play(&tapes[runs]);
	captures[runs].name = name;
	return captures[runs++].tracks;
}

#define RECORD(name, seconds, ...) \
	record(name, seconds, (struct job[]){ __VA_ARGS__, {} })

static void hear(const char *name, const char *words, void *data)
{
	words_say(data, "%s %s", name, words);
}

static const char *outcome(void)
{
	compare(&comparison, captures, runs);
	tell_outcome(&(struct teller){ hear, .data = &said }, &comparison);
	return words_text(&said);
}

static int forget(void **state)
{
	(void)state;
	comparison_free(&comparison);
	comparison = (struct comparison){};
	words_clear(&said);
	while (runs)
		discard(&tapes[--runs]);
	memset(tapes, 0, sizeof(tapes));
	return 0;
}

static void assert_iops(const struct track *track, enum blklat_op op,
			enum load_phase phase, double iops)
{
	PACE(pace, track, op, phase);

	assert_in_range(work_iops(pace.work) * 10, iops * 9.9, iops * 10.1);
}

static void assert_outcome_begins(const char *start)
{
	assert_memory_equal(outcome(), start, strlen(start));
}

TEST(idle_time_and_strays_at_the_ends_change_no_rate)
{
	const struct job stray = { READ, 4096, 1, 1, 0, 0, 0.005 };

	assert_iops(RECORD("a", 6, { READ, 4096, 1, 4, 0, 0, 6 }), READ,
		    LOAD_NONE, 250);
	assert_iops(RECORD("b", 15, { READ, 4096, 1, 4, 0, 3.7, 9.2 }, stray),
		    READ, LOAD_NONE, 250);
	assert_iops(RECORD("c", 9, { READ, 4096, 1, 4, 0, 4.5, 5.7 }), READ,
		    LOAD_NONE, 250);
	assert_string_equal(
		outcome(),
		"b is the same as the first: no rate or mean time differs by over 5%. "
		"c is the same as the first: no rate or mean time differs by over 5%.");
}

TEST(pauses_within_a_run_and_a_crawl_at_its_end_do)
{
	assert_iops(RECORD("a", 12, { READ, 4096, 1, 4, 0, 1, 4 },
			   { READ, 4096, 1, 4, 0, 8, 11 }),
		    READ, LOAD_NONE, 150);
	assert_iops(RECORD("b", 10, { READ, 4096, 1, 0.1, 0, 0, 5 },
			   { READ, 4096, 1, 250, 0, 5, 10 }),
		    READ, LOAD_NONE, 5002);
}

TEST(the_headline_is_what_changed_though_it_took_little_of_the_time)
{
	const struct job writer = { WRITE, 65536, 32, 2, 34, 0, 10 };

	RECORD("dir/with-the-scheduler-none.jsonl", 10, writer,
	       { READ, 4096, 1, 2, 38, 0, 10 });
	RECORD("dir/with-the-scheduler-mq-deadline.jsonl", 10, writer,
	       { READ, 4096, 1, 2, 18, 0, 10 });
	assert_string_equal(
		outcome(),
		"with-the-scheduler-mq-deadline against the first (read): 2.00x the MB/s, 0.50x the mean total time; device time is the same.");
}

TEST(another_load_is_told_first_and_marks_no_run)
{
	RECORD("a", 5, { READ, 4096, 1, 1, 0, 0, 5 });
	RECORD("b", 5, { READ, 4096, 1, 1, 0, 0, 5 });
	RECORD("deep", 5, { READ, 4096, 16, 16, 0, 0, 5 });
	RECORD("large", 5, { READ, MIB, 1, 9, 0, 0, 5 });
	assert_outcome_begins("deep gave the disk another load");
	assert_non_null(
		strstr(said.buffer,
		       "4 KiB, 16 deep, against 4 KiB, 1 deep. large gave"));
	assert_null(strstr(said.buffer, "much slower"));
}

TEST(a_run_that_is_slow_in_the_queue_alone_is_marked)
{
	RECORD("a", 5, { READ, 4096, 1, 1, 0, 0, 5 });
	RECORD("b", 5, { READ, 4096, 1, 1, 0, 0, 5 });
	RECORD("c", 5, { READ, 4096, 1, 1, 3, 0, 5 });
	assert_outcome_begins("c is much slower than the rest");
}

TEST(jobs_that_take_turns_are_phases)
{
	const struct track *track =
		RECORD("a", 17, { READ, MIB, 8, 40, 0, 1.3, 6.4 },
		       { READ, 4096, 8, 40, 0, 1.3, 6.4 },
		       { READ, 4096, 1, 0.2, 0, 6.6, 11.5 },
		       { WRITE, MIB, 1, 10, 0, 11.7, 15.9 });
	PACE(large, track, READ, LOAD_SEQUENTIAL);

	assert_true(pace_has_phases(track, READ));
	assert_false(pace_has_phases(track, WRITE));
	/* Each large read left a small one, as if it had been split. */
	assert_in_range(work_rate(large.work) / 1e6, 208, 213);
	assert_iops(track, READ, LOAD_RANDOM, 5000);
	assert_iops(track, WRITE, LOAD_NONE, 100);
}

TEST(sizes_that_are_mixed_throughout_are_not)
{
	assert_false(
		pace_has_phases(RECORD("a", 9, { READ, MIB, 1, 40, 0, 0, 9 },
				       { READ, 4096, 1, 1, 0, 0, 9 }),
				READ));
}

TEST(a_load_with_no_findings_has_one_blank_line_under_its_table)
{
	const struct job large = { READ, MIB, 8, 4, 0, 0, 3 };
	const struct job small = { READ, 4096, 1, 0.1, 0, 3, 6 };
	struct disk *disk = start(&tapes[runs++]);
	size_t size;
	char *text;
	FILE *to = open_memstream(&text, &size);

	for (int second = 0; second < 6; second++) {
		disk->phase = second < 3 ? LOAD_SEQUENTIAL : LOAD_RANDOM;
		work(disk, second < 3 ? &large : &small, second);
		tick(tapes);
	}
	load_markdown(to, play(tapes));
	fclose(to);
	assert_non_null(strstr(text, " us |\n\nDirect reads"));
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(
			idle_time_and_strays_at_the_ends_change_no_rate,
			forget),
		cmocka_unit_test_teardown(
			pauses_within_a_run_and_a_crawl_at_its_end_do, forget),
		cmocka_unit_test_teardown(
			the_headline_is_what_changed_though_it_took_little_of_the_time,
			forget),
		cmocka_unit_test_teardown(
			another_load_is_told_first_and_marks_no_run, forget),
		cmocka_unit_test_teardown(
			a_run_that_is_slow_in_the_queue_alone_is_marked,
			forget),
		cmocka_unit_test_teardown(jobs_that_take_turns_are_phases,
					  forget),
		cmocka_unit_test_teardown(
			sizes_that_are_mixed_throughout_are_not, forget),
		cmocka_unit_test_teardown(
			a_load_with_no_findings_has_one_blank_line_under_its_table,
			forget),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
