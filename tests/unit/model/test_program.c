// SPDX-License-Identifier: GPL-2.0-only
#include "model/sample.h"
#include "model/timeline.h"
#include "model/wait.h"
#include "unit.h"
#include "view/program.h"

#define GAP_NS (50 * NS_PER_MS)

static const struct wait_clues reading = { 0, 1, true };
static const struct wait_clues writing = { 1, 1, true };
static const struct wait_clues quiet = { 0, 0, false };

TEST(only_waits_for_storage_are_storage)
{
	static const struct {
		const char *state, *function;
		const struct wait_clues *clues;
		enum call call;
		enum activity activity;
	} cases[] = {
		{ "D", "folio_wait_bit_common", &writing, CALL_READ,
		  ACTIVITY_READ },
		{ "D", "__iomap_dio_rw", &reading, CALL_WRITE, ACTIVITY_WRITE },
		{ "D", "rq_qos_wait", &writing, CALL_SYNC, ACTIVITY_SYNC },
		{ "D", "rq_qos_wait", &writing, CALL_WRITE, ACTIVITY_HELD },
		{ "D", "jbd2_log_wait_commit", &writing, CALL_WRITE,
		  ACTIVITY_WRITE },
		{ "D", "folio_wait_bit_common", &quiet, CALL_NONE,
		  ACTIVITY_PAGING },
		{ "D", "percpu_rwsem_wait", &quiet, CALL_SYNC, ACTIVITY_HELD },
		{ "D", "blk_mq_get_tag", &writing, CALL_ASYNC, ACTIVITY_WRITE },
		{ "D", "cv_wait_common", &reading, CALL_READ, ACTIVITY_READ },
		{ "S", "request_wait_answer", &quiet, CALL_READ,
		  ACTIVITY_READ },
		{ "S", "renamed", &writing, CALL_ASYNC, ACTIVITY_WRITE },

		{ "D", "folio_wait_bit_common", &reading, CALL_UNKNOWN,
		  ACTIVITY_READ },
		{ "D", "folio_wait_bit_common", &writing, CALL_UNKNOWN,
		  ACTIVITY_SYNC },
		{ "D", "submit_bio_wait", &writing, CALL_UNKNOWN,
		  ACTIVITY_WRITE },
		{ "D", "jbd2_log_wait_commit", &reading, CALL_UNKNOWN,
		  ACTIVITY_SYNC },
		{ "D", "balance_dirty_pages", &reading, CALL_UNKNOWN,
		  ACTIVITY_WRITE },
		{ "S", "read_events", &reading, CALL_UNKNOWN, ACTIVITY_READ },

		{ "S", "read_events", &quiet, CALL_ASYNC, ACTIVITY_OTHER },
		{ "D", "kernel_clone", &reading, CALL_UNKNOWN, ACTIVITY_OTHER },
		{ "D", "renamed", &reading, CALL_OTHER, ACTIVITY_OTHER },
		{ "D", "percpu_rwsem_wait", &reading, CALL_OTHER,
		  ACTIVITY_OTHER },
		{ "D", "do_user_addr_fault", &reading, CALL_NONE,
		  ACTIVITY_OTHER },
		{ "D", "ext4_buffered_write_iter", &quiet, CALL_WRITE,
		  ACTIVITY_OTHER },
		{ "D", "drm_atomic_helper_commit", &reading, CALL_OTHER,
		  ACTIVITY_OTHER },
		{ "D", "pipe_write", &writing, CALL_WRITE, ACTIVITY_OTHER },
		{ "S", "pipe_read", &reading, CALL_READ, ACTIVITY_OTHER },
		{ "S", "locks_lock_inode_wait", &reading, CALL_OTHER,
		  ACTIVITY_OTHER },
		{ "S", "hrtimer_nanosleep", &reading, CALL_UNKNOWN,
		  ACTIVITY_OTHER },
		{ "T", "0", &reading, CALL_READ, ACTIVITY_OTHER },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct wait wait = { .state = *cases[i].state,
				     .call = cases[i].call,
				     .wchan = wchan_named(cases[i].function) };
		double split[ACTIVITIES] = {};

		wait_classify(&wait, cases[i].clues, 1, split);
		sample_share_out(split);
		if (split[cases[i].activity] != 1)
			fail_msg("case %zu, %s, is not %s", i,
				 cases[i].function,
				 activity_keys[cases[i].activity]);
	}
}

TEST(active_threads_share_a_sample_equally)
{
	double split[ACTIVITIES] = { [ACTIVITY_READ] = 3, [ACTIVITY_CPU] = 1 };

	sample_share_out(split);
	assert_float_equal(split[ACTIVITY_READ], 0.75, 1e-6);
	assert_float_equal(split[ACTIVITY_CPU], 0.25, 1e-6);
	assert_float_equal(split[ACTIVITY_OTHER], 0, 1e-6);
}

/* Each gap adds @step to its totals; it is seen asleep once in @sleeps_every. */
static void expect_awake(struct schedstat step, int sleeps_every, double cpu,
			 double runnable)
{
	struct schedstat totals = { 1, 0, 1 };
	double split[ACTIVITIES] = {};
	struct awake_time time = {};
	const int samples = 200;

	for (int i = 1; i <= samples; i++) {
		awake_time_update(&time, &totals, GAP_NS);
		awake_time_spend(&time, i % sleeps_every, GAP_NS, split);
		totals.run_ns += step.run_ns;
		totals.delay_ns += step.delay_ns;
		totals.turns += step.turns;
	}
	assert_float_equal(split[ACTIVITY_CPU] / samples, cpu, 0.03);
	assert_float_equal(split[ACTIVITY_RUNNABLE] / samples, runnable, 0.03);
}

TEST(the_scheduler_corrects_what_a_glance_sees)
{
	expect_awake((struct schedstat){ GAP_NS / 10, 0, 100 }, 4, 0.1, 0);
	expect_awake((struct schedstat){ GAP_NS / 2, 0, 100 }, 1, 0.5, 0);
	expect_awake((struct schedstat){ GAP_NS / 4, GAP_NS * 3 / 4, 4 }, 999,
		     0.25, 0.75);
	/* Starved; and robbed by a hypervisor, which makes it wait for nothing. */
	expect_awake((struct schedstat){}, 999, 0, 1);
	expect_awake((struct schedstat){ GAP_NS / 2, 0, 1 }, 999, 1, 0);
}

/* It submits @bytes in the first of 20 gaps, or in each, and always waits. */
static double in_flight(uint64_t bytes, uint64_t wakes, bool steadily,
			struct traffic traffic)
{
	struct flight flight = {};
	double sum = 0;

	for (int i = 0; i < 20; i++) {
		flight_update(&flight, bytes, steadily || !i ? wakes : 0,
			      &traffic, GAP_NS);
		sum += flight_spend(&flight, &traffic, GAP_NS);
	}
	return sum / 20;
}

TEST(an_asynchronous_wait_needs_io_in_flight)
{
	const struct traffic busy = { NS_PER_MS, GAP_NS, .busy = true };
	const struct traffic hung = { .busy = true, .stalled = true };

	assert_float_equal(in_flight(50 << 12, 50, true, busy), 1, 0.01);
	assert_float_equal(in_flight(UNKNOWN, 50, true, busy), 1, 0.01);
	assert_float_equal(in_flight(4096, 1, false, hung), 1, 0.01);
	assert_float_equal(in_flight(4096, 1, false, busy), 0, 0.01);
	assert_float_equal(in_flight(0, 50, true, busy), 0, 0.01);
	assert_float_equal(in_flight(0, 50, true, hung), 0, 0.01);
	assert_float_equal(in_flight(UNKNOWN, 50, true, (struct traffic){}), 0,
			   0.01);
}

TEST(windows_add_up_by_their_time)
{
	const double thirds[ACTIVITIES] = { 1.0 / 3, 1.0 / 3, 1.0 / 3 };
	const double cpu[ACTIVITIES] = { [ACTIVITY_CPU] = 1 };
	struct snapshot first = { .program = { "db", .samples = 9 } };
	struct snapshot second = { .program.samples = 30 };
	SCOPED(timeline, timeline) = {};
	const struct program *sum = &timeline.total.program;

	program_spend(&first.program, 3 * NS_PER_S + 1, thirds);
	program_spend(&second.program, NS_PER_S, cpu);
	timeline_add(&timeline, &first);
	assert_int_equal(program_bound_by(sum), BOUND_UNKNOWN);
	timeline_add(&timeline, &second);
	assert_int_equal(program_bound_by(sum), BOUND_STORAGE);
	assert_int_equal(program_wall_ns(sum), 4 * NS_PER_S + 1);
	assert_int_equal(sum->samples, 39);
	assert_string_equal(sum->name, "db");
	assert_float_equal(program_storage_share(sum), 0.75, 1e-6);
}

TEST(the_sentence_says_whether_it_is_storage)
{
	static const struct {
		double split[ACTIVITIES];
		enum bound bound;
		const char *words;
	} cases[] = {
		{ { 0.96, 0.01 },
		  BOUND_STORAGE,
		  "waited for storage for 97% of 20 s, nearly all in reads." },
		{ { 0.2, 0, 0.3, [ACTIVITY_CPU] = 0.3 },
		  BOUND_STORAGE,
		  "waited for storage for 50% of 20 s: 30% in syncs and 20% in reads. It was on the CPU for 30% and slept for 20%." },
		{ { [ACTIVITY_CPU] = 0.98 },
		  BOUND_CPU,
		  "did not wait for storage: it was on the CPU for 98% of 20 s." },
		{ { 0.05, 0.25, [ACTIVITY_RUNNABLE] = 0.7 },
		  BOUND_CPU,
		  "waited for storage for only 30% of 20 s, mostly in writes. It waited for a CPU for 70%." },
		{ { 0.03 },
		  BOUND_NEITHER,
		  "hardly waited for storage (3%): it slept for 97% of 20 s." },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct program program = { "db", .samples = 400 };
		WORDS(words);

		assert_false(program_describe(&words, &program));
		program_spend(&program, 20 * NS_PER_S, cases[i].split);
		assert_true(program_describe(&words, &program));
		assert_string_equal(words_text(&words), cases[i].words);
		assert_int_equal(program_bound_by(&program), cases[i].bound);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_waits_for_storage_are_storage),
		cmocka_unit_test(active_threads_share_a_sample_equally),
		cmocka_unit_test(the_scheduler_corrects_what_a_glance_sees),
		cmocka_unit_test(an_asynchronous_wait_needs_io_in_flight),
		cmocka_unit_test(windows_add_up_by_their_time),
		cmocka_unit_test(the_sentence_says_whether_it_is_storage),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
