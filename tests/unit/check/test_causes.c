// SPDX-License-Identifier: GPL-2.0-only
/* Each cause over many rates, sizes and lengths, and loads that must get none. */
#include "check/sim.h"

#define DISCARD BLKLAT_OP_DISCARD

static void expect_no_cause(struct sim sim)
{
	const char *causes = simulate(sim);

	if (*causes && strcmp(causes, "periodic-stalls") != 0)
		expect_causes(sim, "unexplained");
}

TEST(any_neighbour_crowds_in_the_queue_or_the_device)
{
	static const struct job neighbours[] = {
		{ WRITE, MIB, .depth = 4 },
		{ READ, 256 * KIB, .depth = 2 },
		{ WRITE, 4 * KIB, .depth = 16 },
		{ DISCARD, 8 * MIB, .depth = 1 },
		{ WRITE, 512 * KIB, .depth = 200 },
	};
	/* Brief, most of the run, from its start, and to its end. */
	static const double spans[][2] = {
		{ 9.4, 13 }, { 3.5, 26.5 }, { 0, 14.2 }, { 12.7, 30 }
	};
	const struct job *job;

	for_each(job, neighbours, ARRAY_SIZE(neighbours))
		for (size_t i = 0; i < ARRAY_SIZE(spans); i++)
			EACH(depth, 1, 256)
				EACH(noise, 0, 0.1) {
					struct sim sim = {
						30, .base_ms = 2,
						.noise = *noise,
						.device_depth =
							(unsigned int)*depth,
						.jobs = { READER, *job }
					};

					sim.jobs[1].from = spans[i][0];
					sim.jobs[1].to = spans[i][1];
					expect_causes(sim, "crowded");
					expect_words(op_name(job->op));
				}
}

TEST(crowding_is_told_once_with_its_figures)
{
	expect_causes((struct sim){ 40,
				    .jobs = { READER,
					      { WRITE, MIB, 4, .from = 5,
						.every = 12, .burst = 4 } } },
		      "crowded");
	expect_words("4 KiB reads went from 1.04 ms to 46.");
	expect_words("1 MiB writes took the disk at 89.");
	expect_words("the worst of 3 times between 0:05 and 0:3");
	for (size_t i = 0; i < checkup.subject_count; i++)
		if (!strcmp(checkup.subjects[i].name, "slow spells"))
			assert_non_null(checkup.subjects[i].unchecked_why);
}

TEST(a_neighbour_is_not_blamed_for_being_there)
{
	struct sim sim = {
		30, .jobs = { READER, { WRITE, MIB, 4, .from = 8, .to = 16 } }
	};

	sim.jobs[0].apart = true;
	expect_causes(sim, "");
	sim.drag = (struct drag){ 10, .from = 20, .to = 26 };
	expect_causes(sim, "unexplained");
	/* It is at work before and after too. */
	sim.jobs[0].apart = false;
	sim.jobs[1] = (struct job){ WRITE, 64 * KIB, .iops = 50 };
	expect_causes(sim, "unexplained");
}

TEST(a_step_is_found_however_long_each_part_is)
{
	EACH(before, 1.5, 3.4, 6.5, 60)
		EACH(after, 5, 40)
			EACH(factor, 2, 5, 20)
				EACH(depth, 1, 8) {
					/* A second or two is no baseline for a long run. */
					if (*before < 2 &&
					    (*factor < 3 || *after > 5))
						continue;
					expect_causes(
						(struct sim){
							*before + *after,
							.jobs = { { WRITE, MIB,
								    (unsigned int)*depth } },
							.drag = { *factor,
								  *before,
								  1000 } },
						"step-down");
				}
}

TEST(a_step_has_its_rates_its_bytes_and_its_reason)
{
	/* A write takes 11.5 ms, so 8.5 s hold 740 of them. */
	struct sim sim = { 20, .jobs = { { WRITE, MIB } },
			   .drag = { 5, 8.5, 1000 } };

	expect_causes(sim, "step-down");
	expect_words("from 91.");
	expect_words("to 18.");
	expect_words("after 7");
	expect_words("write cache");
	sim.jobs->op = READ;
	sim.warming_c = 20;
	expect_causes(sim, "step-down");
	expect_words("may be heat");
	assert_null(
		strstr(words_text(&simulated_cause()->plain.advice), "cache"));
}

TEST(a_dip_or_less_demand_is_no_step)
{
	expect_causes((struct sim){ 30, .jobs = { { WRITE, MIB } },
				    .drag = { 5, 8, 15 } },
		      "unexplained");
	expect_causes((struct sim){ 30, .jobs = { { WRITE, MIB } },
				    .drag = { 1.2, 8, 1000 } },
		      "");
	expect_causes((struct sim){ 30, .jobs = { { WRITE, MIB, .to = 9 },
						  { WRITE, MIB, .iops = 10,
						    .from = 9 } } },
		      "");
	expect_causes((struct sim){ 30,
				    .jobs = { { WRITE, MIB, .to = 9 },
					      { WRITE, 4 * KIB, .from = 9 } } },
		      "");
}

TEST(a_region_is_found_by_passes_or_by_chance)
{
	struct sim sim = {
		30, .jobs = { { READ, 512 * KIB, .range = 256 * MIB } },
		.drag = { 20, .from_byte = 64 * MIB, .to_byte = 72 * MIB }
	};

	EACH(depth, 1, 4) {
		sim.jobs->depth = (unsigned int)*depth;
		expect_causes(sim, "slow-region");
	}
	sim.jobs->depth = 1;
	simulate(sim);
	expect_words("Sectors 2228224 to 2244607, 8 MiB in partition 2,");
	sim.jobs[0] = (struct job){ READ, 4 * KIB, .range = 1024 * MIB,
				    .random = true };
	sim.drag.factor = 100;
	expect_causes(sim, "slow-region");
}

static void name_it_a_path(struct snapshot *window)
{
	struct event *event;

	COPY_TEXT(window->disks->name, "nvme0c1n2");
	for_each(event, window->events, window->event_count)
		COPY_TEXT(event->disk, "nvme0c1n2");
}

TEST(a_multipath_disks_region_is_read_through_its_head)
{
	expect_causes((struct sim){ 30,
				    .jobs = { { READ, 512 * KIB,
						.range = 256 * MIB } },
				    .drag = { 20, .from_byte = 64 * MIB,
					      .to_byte = 72 * MIB },
				    .dress = name_it_a_path },
		      "slow-region");
	expect_words("dd if=/dev/nvme0n2 ");
}

TEST(slow_times_are_no_region)
{
	/* One pass, stalls by the clock, and a small file that is crowded. */
	expect_no_cause((struct sim){
		9, .jobs = { { READ, 512 * KIB } },
		.drag = { 20, .from_byte = 64 * MIB, .to_byte = 72 * MIB } });
	EACH(mib, 8, 64, 1024)
		expect_no_cause(
			(struct sim){ 60,
				      .jobs = { { READ, 4 * KIB,
						  .range = (uint64_t)*mib * MIB,
						  .random = true } },
				      .drag = { 100, 1, 1.3, 3 } });
	expect_causes(
		(struct sim){ 40,
			      .jobs = { { READ, 4 * KIB, .range = 64 * KIB },
					{ DISCARD, 8 * MIB, .from = 5,
					  .every = 8, .burst = 4 } } },
		"crowded");
}

TEST(healthy_loads_get_no_cause)
{
	static const struct job loads[][3] = {
		{ READER },
		{ { READ, 4 * KIB, .iops = 3 } },
		{ { WRITE, MIB, .depth = 200 } },
		{ { WRITE, MIB, 32, .every = 7, .burst = 2.5 } },
		{ { READ, 4 * KIB, 8, .every = 1.7, .burst = 0.4 } },
		{ READER, { WRITE, MIB, .depth = 4 } },
		{ { READ, 4 * KIB, 8, .every = 5, .burst = 2 },
		  { WRITE, MIB, 8, .every = 5, .burst = 2 } },
		{ { READ, MIB, 8, .to = 12 }, { READ, 4 * KIB, .from = 12 } },
		{ { WRITE, 128 * KIB, 32, .to = 12 },
		  { WRITE, 128 * KIB, .from = 12 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(loads); i++)
		EACH(noise, 0, 0.15)
			EACH(interval, 0.25, 1, 10)
				EACH(seed, 1, 2) {
					struct sim sim = {
						30 + 6 * *interval, *interval,
						3, *noise,
						.seed = (unsigned int)*seed
					};

					memcpy(sim.jobs, loads[i],
					       sizeof(loads[i]));
					expect_causes(sim, "");
				}
}

TEST(a_spell_with_no_cause_is_one_entry_and_says_what_to_run)
{
	EACH(interval, 1, 10)
		EACH(length, 25, 150)
			EACH(noise, 0, 0.05) {
				struct sim sim = {
					200, *interval, .noise = *noise,
					.jobs = { { READ, 4 * KIB,
						    .iops = 20 } },
					.drag = { 30, 23, 23 + *length }
				};
				const struct slowdown *slow;

				expect_causes(sim, "unexplained");
				expect_words("blklat set --slow");
				slow = checkup.slowdowns;
				assert_int_equal(checkup.slowdown_count, 1);
				assert_in_range((slow->last->to_ns -
						 slow->first->from_ns) /
							S,
						*length - *interval,
						*length + 2 * *interval);
			}
}

TEST(one_reading_cannot_show_a_cause)
{
	start_in_use();
	snapshot.since_load = true;
	findings();
	assert_non_null(strstr(standing("crowding"), "they need a run"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			any_neighbour_crowds_in_the_queue_or_the_device),
		cmocka_unit_test(crowding_is_told_once_with_its_figures),
		cmocka_unit_test(a_neighbour_is_not_blamed_for_being_there),
		cmocka_unit_test(a_step_is_found_however_long_each_part_is),
		cmocka_unit_test(a_step_has_its_rates_its_bytes_and_its_reason),
		cmocka_unit_test(a_dip_or_less_demand_is_no_step),
		cmocka_unit_test(a_region_is_found_by_passes_or_by_chance),
		cmocka_unit_test(
			a_multipath_disks_region_is_read_through_its_head),
		cmocka_unit_test(slow_times_are_no_region),
		cmocka_unit_test(healthy_loads_get_no_cause),
		cmocka_unit_test(
			a_spell_with_no_cause_is_one_entry_and_says_what_to_run),
		cmocka_unit_test(one_reading_cannot_show_a_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
