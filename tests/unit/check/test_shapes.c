// SPDX-License-Identifier: GPL-2.0-only
/* The shapes that real drives' latencies have, each with seeded noise. */
#include <stdio.h>

#include "check/sim.h"

#define WRITER { WRITE, 256 * KIB, .depth = 1 }
#define HOUR 3600.0
#define SEEDS(count) for (unsigned int seed = 1; seed <= (count); seed++)

static void expect_no_fall(struct sim sim)
{
	if (strstr(simulate(sim), "step-down"))
		expect_causes(sim, "no step-down");
}

static void expect_no_slowdown(struct sim sim)
{
	expect_causes(sim, "");
	assert_int_equal(checkup.slowdown_count, 0);
}

TEST(a_quick_start_is_no_baseline)
{
	EACH(quick, 1, 2)
		EACH(factor, 0.05, 0.4)
			EACH(seconds, 30, 200)
				SEEDS(3)
					expect_no_slowdown((struct sim){
						*seconds, .base_ms = 20,
						.noise = 0.1, .slow_ms = 500,
						.seed = seed,
						.jobs = { WRITER },
						.drag = { *factor, 0,
							  *quick } });
	/* In long intervals it is a part of the first. */
	EACH(interval, 5, 10)
		expect_no_slowdown((struct sim){
			200, *interval, 20, 0.1, .slow_ms = 500,
			.jobs = { WRITER }, .drag = { 0.05, .to = 2 } });
}

TEST(a_gradual_fall_is_a_fall)
{
	EACH(from, 4, 60)
		EACH(slide, 10, 20)
			EACH(after, 12, 90)
				EACH(noise, 0, 0.08)
					SEEDS(2)
						expect_causes(
							(struct sim){
								*from + *slide +
									*after,
								.base_ms = 10,
								.noise = *noise,
								.seed = seed,
								.jobs = { { READ,
									    256 * KIB } },
								.drag = { 2,
									  *from,
									  1000,
									  .slide =
										  *slide } },
							"step-down");
}

TEST(a_fall_that_recovers_is_a_fall_once_it_has_lasted)
{
	EACH(factor, 2, 20)
		EACH(noise, 0, 0.08)
			EACH(length, 5, 12, 160) {
				expect_causes(
					(struct sim){
						300, .base_ms = 10,
						.noise = *noise, .slow_ms = 500,
						.jobs = { WRITER },
						.drag = { *factor, 50.5,
							  50.5 + *length } },
					*length < 10 ? "unexplained" :
						       "step-down");
				assert_int_equal(checkup.slowdown_count, 1);
			}
	expect_words("recovered later");
}

TEST(an_uneven_drive_has_no_slowdown)
{
	EACH(factor, 3, 30)
		EACH(share, 0.4, 0.6, 0.85)
			EACH(seconds, 1, 3)
				SEEDS(3)
					expect_no_slowdown((struct sim){
						300, .base_ms = 5, .noise = 0.1,
						.slow_ms = 500, .seed = seed,
						.jobs = { WRITER },
						.moods = { *factor, *share,
							   *seconds } });
}

/* The cache drains in a slow second, and then takes two seconds' writes at once. */
TEST(a_write_cache_that_cycles_is_no_slowdown)
{
	SEEDS(5)
		expect_no_slowdown((struct sim){
			300, .base_ms = 4, .noise = 0.1, .slow_ms = 500,
			.seed = seed,
			.jobs = { { WRITE, 4 * KIB, .iops = 50 } },
			.drag = { 0.07, 0, 2.5, 30 },
			.also = { 20, 29, 30, 30 } });
}

TEST(a_fall_shows_in_an_uneven_drive)
{
	SEEDS(5)
		expect_causes((struct sim){ 300, .base_ms = 5, .noise = 0.1,
					    .slow_ms = 5000, .seed = seed,
					    .jobs = { WRITER },
					    .moods = { 3, 0.4, .seconds = 1 },
					    .drag = { 20, 100, 1000 } },
			      "step-down");
}

TEST(a_drive_that_turns_uneven_is_told)
{
	SEEDS(3) {
		simulate((struct sim){ 300, .base_ms = 10, .noise = 0.05,
				       .slow_ms = 500, .seed = seed,
				       .jobs = { WRITER },
				       .moods = { 8, 0.6, 2, .from = 80 } });
		assert_non_null(simulated_cause());
		assert_in_range(checkup.slowdowns->first->first, 79, 95);
	}
}

TEST(a_run_with_no_trend_has_no_fall)
{
	EACH(seconds, 12, 60, 400)
		EACH(noise, 0.05, 0.1, 0.2)
			EACH(interval, 1, 10)
				SEEDS(12)
					expect_no_fall((struct sim){
						*seconds, *interval, 30, *noise,
						.slow_ms = 5000, .seed = seed,
						.jobs = { WRITER } });
	EACH(share, 0.1, 0.3, 0.5, 0.7, 0.9)
		EACH(factor, 2, 10)
			EACH(seconds, 0.3, 1.5)
				SEEDS(6)
					expect_no_fall((struct sim){
						200, .base_ms = 20,
						.noise = 0.1, .slow_ms = 5000,
						.seed = seed,
						.jobs = { WRITER },
						.moods = { *factor, *share,
							   *seconds } });
}

TEST(what_recurs_below_the_threshold_is_told_once)
{
	static const struct {
		double every, length, factor;
		const char *words;
	} rhythms[] = {
		{ 5, 1, 8, "every 5 s: 24 times" },
		{ 12, 2, 2.2, "every 12 s: 24 times" },
		{ 40, 4, 4, "every 40 s: 24 times" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rhythms); i++)
		SEEDS(3) {
			expect_causes(
				(struct sim){ 24 * rhythms[i].every,
					      .base_ms = 10, .noise = 0.04,
					      .slow_ms = 500, .seed = seed,
					      .jobs = { READER },
					      .drag = { rhythms[i].factor, 3,
							3 + rhythms[i].length,
							rhythms[i].every } },
				"periodic-stalls");
			expect_words(rhythms[i].words);
			assert_int_equal(checkup.finding_count, 1);
		}
}

TEST(what_recurs_with_no_period_is_told_once)
{
	SEEDS(3) {
		expect_causes(
			(struct sim){ 900, .base_ms = 10, .noise = 0.03,
				      .seed = seed, .jobs = { READER },
				      .moods = { 2.5, 0.06, .seconds = 1 } },
			"unexplained");
		expect_words(
			label("It happened %zu times", checkup.slowdown_count)
				.text);
		expect_words("about every");
		assert_string_equal(standing_so_far("slow spells"), "found");
	}
}

static void make_it_nvme(struct snapshot *window)
{
	start_over();
	window->disks->link = disk->link;
}

TEST(a_wake_under_the_threshold_is_found)
{
	struct sim sim = { 120, .base_ms = 0.1, .noise = 0.2,
			   .dress = make_it_nvme,
			   .jobs = { { WRITE, 16 * KIB, .iops = 400,
				       .every = 3.3, .burst = 0.03 } } };

	EACH(interval, 1, 10)
		EACH(op, READ, WRITE) {
			sim.interval = *interval;
			sim.jobs->op = (enum blklat_op) * op;
			sim.wake = 0.02;
			simulate(sim);
			assert_string_equal(findings_so_far(),
					    "info:slow-after-idle");
			assert_non_null(strstr(
				words_text(&checkup.findings->plain.text),
				"about 20."));
			sim.wake = 0.002;
			simulate(sim);
			assert_string_equal(findings_so_far(), "");
			assert_string_equal(standing_so_far("waking from idle"),
					    "well");
		}
	/* A burst that fills the queue is slowest at its end. */
	sim.jobs[0] = (struct job){ WRITE, 16 * KIB, 120, .every = 3.3,
				    .burst = 0.01 };
	sim.wake = 0;
	simulate(sim);
	assert_null(found("slow-after-idle"));
}

/* Each has its cause from 30 s to 60 s, of 90. */
static const struct story {
	const char *cause;
	struct job jobs[2];
	struct drag drag;
} stories[] = {
	{ "crowded", .jobs = { { READ, 4 * KIB, .iops = 20 },
			       { WRITE, MIB, 4, .from = 30, .to = 60 } } },
	{ "crowded",
	  .jobs = { READER,
		    { BLKLAT_OP_DISCARD, 8 * MIB, .from = 30, .to = 60 } } },
	{ "step-down", { WRITER }, { 4, 30, .to = 60 } },
	{ "step-down", { WRITER }, { 3, 30, 1000, .slide = 15 } },
	{ "unexplained", { { READ, 4 * KIB, .iops = 8 } }, { 8, 30, .to = 60 } },
	{ "", .jobs = { { WRITE, MIB, .depth = 1 } } },
};

/* It begins after @calm seconds. */
static struct sim tell(const struct story *story, double calm)
{
	struct sim sim = { 90 + 2 * calm, .base_ms = 8, .noise = 0.08,
			   .slow_ms = 500, .drag = story->drag };

	for (size_t i = 0; i < ARRAY_SIZE(story->jobs); i++) {
		sim.jobs[i] = story->jobs[i];
		sim.jobs[i].from += calm;
		sim.jobs[i].to = (sim.jobs[i].to ?: 90) + calm;
	}
	sim.drag.from += calm;
	sim.drag.to = calm + (sim.drag.to > 90 ? 90 : sim.drag.to);
	return sim;
}

TEST(other_intervals_change_no_cause)
{
	const struct story *story;

	for_each(story, stories, ARRAY_SIZE(stories))
		EACH(interval, 0.25, 1, 2, 5, 10)
			EACH(phase, 0, 0.3, 0.5, 0.9) {
				struct sim sim = tell(story, 0);

				sim.interval = *interval;
				sim.phase = *phase * *interval;
				expect_causes(sim, story->cause);
			}
}

TEST(hours_of_calm_change_no_cause)
{
	const struct story *story;

	for_each(story, stories, ARRAY_SIZE(stories))
		EACH(interval, 2, 10)
			EACH(iops, 0, 1) {
				struct sim sim = tell(story, 3 * HOUR);

				sim.interval = *interval;
				if (*iops) {
					struct job *light =
						&sim.jobs[1 +
							  !!sim.jobs[1].bytes];

					*light = story->jobs[0];
					light->iops = *iops;
				}
				expect_causes(sim, story->cause);
			}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_quick_start_is_no_baseline),
		cmocka_unit_test(a_gradual_fall_is_a_fall),
		cmocka_unit_test(
			a_fall_that_recovers_is_a_fall_once_it_has_lasted),
		cmocka_unit_test(an_uneven_drive_has_no_slowdown),
		cmocka_unit_test(a_write_cache_that_cycles_is_no_slowdown),
		cmocka_unit_test(a_fall_shows_in_an_uneven_drive),
		cmocka_unit_test(a_drive_that_turns_uneven_is_told),
		cmocka_unit_test(a_run_with_no_trend_has_no_fall),
		cmocka_unit_test(what_recurs_below_the_threshold_is_told_once),
		cmocka_unit_test(what_recurs_with_no_period_is_told_once),
		cmocka_unit_test(a_wake_under_the_threshold_is_found),
		cmocka_unit_test(other_intervals_change_no_cause),
		cmocka_unit_test(hours_of_calm_change_no_cause),
	};

	setlinebuf(stdout);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
