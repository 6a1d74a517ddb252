// SPDX-License-Identifier: GPL-2.0-only
/* Each episode has its own time and its own cause, however long the run is. */
#include <stdio.h>
#include <stdlib.h>

#include "blank_event.h"
#include "check/sim.h"
#include "report/report.h"

#define HOUR 3600
#define DISCARD BLKLAT_OP_DISCARD

static struct timeline run;

/* A run of 10 s intervals, each made by the helpers of patient.h. */
static void start_run(void)
{
	timeline_free(&run);
	start_over();
	snapshot.since_load = false;
	disk->window_ns = 0;
	timeline_start(&run, &snapshot);
	start_in_use();
}

static void shift_time(uint64_t *time_ns, uint64_t by_ns)
{
	*time_ns += *time_ns ? by_ns : 0;
}

/* The first takes what the patient has been given, and the rest are calm. */
static void pass(unsigned int intervals)
{
	const struct trouble_field *field;
	struct event *event;

	while (intervals--) {
		uint64_t end_ns = timeline_length_ns(&run) + 10 * S;

		snapshot.since_load = false;
		snapshot.clock_ns = end_ns;
		snapshot.time_ns = NOW + end_ns;
		disk->window_ns = 10 * S;
		for_each(event, snapshot.events, snapshot.event_count)
			event->time_ns += end_ns;
		for_each_trouble_field(field)
			if (field->kind == TROUBLE_TIME)
				shift_time(&FIGURE_AT(&disk->trouble, field),
					   end_ns);
		timeline_add(&run, &snapshot);
		start_in_use();
	}
}

#define expect_of_run(text) assert_string_equal(findings_of(&run), text)
#define expect_within(words, part) \
	assert_non_null(strstr(words_text(words), part))

static void add_timeout(bool logged)
{
	add_stall(S, 5 * S, 0);
	disk->ops[READ].counts[OP_TIMEOUTS] = 1;
	disk->trouble.last_timeout_ns = NOW - S;
	add_event(BLKLAT_EVENT_KIND_TIMEOUT, S);
	snapshot.event_count *= logged;
}

TEST(two_timeouts_claim_nothing_between_them)
{
	for (int logged = 0; logged <= 1; logged++) {
		start_run();
		add_timeout(logged);
		pass(HOUR / 10);
		add_stall(S, 3 * S, 0);
		snapshot.event_count *= logged;
		pass(HOUR / 10);
		add_timeout(logged);
		pass(1);
		expect_of_run(
			"error:timeouts warning:stalls warning:stalls<timeouts");
		expect_within(&checkup.findings[1].plain.text, "for 3 s");
		expect_within(&checkup.findings[2].plain.text, "2 stalls");
	}
}

TEST(a_link_that_was_down_explains_no_later_hang)
{
	start_run();
	disk->link.pcie.hops[0].below.state = BLKLAT_PCIE_STATE_GONE;
	pass(8 * HOUR / 10);
	disk->trouble.stuck = 1;
	disk->trouble.oldest_stuck_ns = 2 * S;
	pass(1);
	expect_of_run("error:link-lapsed error:stuck");
}

TEST(a_reset_leaves_the_check_for_timeouts_listed)
{
	start_in_use();
	disk->trouble.resets = 1;
	disk->trouble.last_reset_ns = NOW - S;
	expect("info:resets");
	expect_standing("timeouts", "well");
}

static void flood_from_another_disk(void)
{
	struct disk *other = APPEND(snapshot.disks, snapshot.disk_count);

	*other = (struct disk){ .name = "sda", .enabled = true };
	disk = snapshot.disks;
	for (int i = 0; i < 20000; i++) {
		struct event *event = add_event(BLKLAT_EVENT_KIND_SLOW, S);

		event->device_ns = 2 * S + i;
		COPY_TEXT(event->disk, "sda");
	}
}

TEST(one_disks_events_evict_no_others)
{
	start_run();
	for (int i = 0; i < 5; i++) {
		add_stall(S, 100 * MS, 5 * S);
		pass(2);
	}
	flood_from_another_disk();
	pass(1);
	timeline_finish(&run);
	assert_in_range(run.total.event_count, 1024, 1200);
	expect_of_run("info:slow-after-idle info:stalls<slow-after-idle");
}

TEST(no_check_passes_on_events_that_the_module_has_lost)
{
	start_in_use();
	for (int i = 0; i < 3; i++)
		add_stall(S, 100 * MS, 0);
	snapshot.event_count = 0;
	expect_standing("slow regions", "the log has dropped events");
	expect_standing("waking from idle", "the log has dropped events");
}

static void make_it_a_hard_disk(void)
{
	disk->link.type = LINK_NONE;
	disk->slow_ns = 500 * MS;
	COPY_TEXT(disk->firmware, "1.0");
	disk->queue.known[QUEUE_ROTATIONAL] = true;
	disk->queue.values[QUEUE_ROTATIONAL] = 1;
}

TEST(a_hard_disk_that_spins_up_is_no_fault)
{
	start_in_use();
	make_it_a_hard_disk();
	add_stall(S, 7 * S, 1200 * S);
	expect("info:slow-after-idle info:stalls<slow-after-idle");
	expect_advice(0, "spinning up");
	add_stall(0, 2 * S, 0);
	expect("warning:stalls info:slow-after-idle info:stalls<slow-after-idle");

	start_in_use();
	make_it_a_hard_disk();
	add_stall(S, 45 * S, 1200 * S);
	expect("warning:stalls");

	/* While it is spinning up, and for too long. */
	start_in_use();
	make_it_a_hard_disk();
	disk->trouble.stuck = 1;
	disk->trouble.oldest_stuck_ns = 6 * S;
	expect("info:stuck");
	disk->trouble.oldest_stuck_ns = 31 * S;
	expect("error:stuck");
}

TEST(the_counters_show_a_spin_up_without_the_log)
{
	static const struct {
		uint64_t other_ns;
		const char *findings;
	} cases[] = {
		{ 0, "info:slow-after-idle info:stalls<slow-after-idle" },
		{ 600 * MS,
		  "info:slow-after-idle info:stalls info:stalls<slow-after-idle" },
		{ 2 * S,
		  "warning:stalls info:slow-after-idle info:stalls<slow-after-idle" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		start_in_use();
		make_it_a_hard_disk();
		if (cases[i].other_ns)
			add_stall(2000 * S, cases[i].other_ns, 0);
		add_stall(S, 7 * S, 1200 * S);
		expect(cases[i].findings);
		snapshot.has_events = false;
		snapshot.event_count = 0;
		expect(cases[i].findings);
	}
}

static void keep_no_log(struct snapshot *window)
{
	struct disk *one = window->disks;

	window->has_events = false;
	window->event_count = 0;
	COPY_TEXT(one->firmware, "1.0");
	one->queue.known[QUEUE_ROTATIONAL] = true;
	one->queue.values[QUEUE_ROTATIONAL] = 1;
}

TEST(a_run_shows_a_spin_up_without_the_log)
{
	struct sim sim = { 60,
			   .base_ms = 8,
			   .slow_ms = 500,
			   .dress = keep_no_log,
			   .jobs = { { READ, 4 * KIB, .every = 40,
				       .burst = 15 } },
			   .freeze = { 6, .at = 40 } };

	simulate(sim);
	assert_string_equal(findings_so_far(),
			    "info:slow-after-idle info:stalls<slow-after-idle");
	sim.freeze.at = 45;
	simulate(sim);
	assert_string_equal(findings_so_far(), "warning:stalls");
}

/* The second stall of every other window ends just after the counters are read. */
static void count_late(struct snapshot *window)
{
	struct trouble *trouble = &window->disks->trouble;
	static bool owed;

	if (owed) {
		trouble->stalls++;
		owed = false;
	} else if (window->event_count == 2) {
		trouble->stalls--;
		trouble->last_stall_ns = window->events->time_ns;
		owed = true;
	}
}

TEST(a_stall_that_is_logged_before_it_is_counted_is_told_once)
{
	struct sim sim = { 6.2, .interval = 1, .jobs = { READER },
			   .freeze = { 0.1, .at = 0.395, .every = 0.5 } };

	for (int late = 0; late < 2; late++) {
		sim.dress = late ? count_late : NULL;
		expect_causes(sim, "periodic-stalls");
		expect_words("every 500 ms");
		expect_words(": 12 times");
	}
}

static void add_own_stall(uint64_t length_ns)
{
	add_stall(S, length_ns, 0);
	snapshot.events[snapshot.event_count - 1].own = true;
	disk->trouble.own_stalls++;
	disk->trouble.longest_own_stall_ns = length_ns;
}

TEST(a_stall_that_our_own_command_caused_is_not_the_drives)
{
	start_run();
	for (int i = 0; i < 6; i++) {
		pass(4);
		add_own_stall(3 * S);
	}
	pass(4);
	expect_of_run("info:own-stalls");
	expect_advice(0, "--no-sensors");
	assert_int_equal(checkup.slowdown_count, 0);

	start_in_use();
	add_stall(60 * S, 80 * MS, 0);
	add_own_stall(3 * S);
	expect("info:stalls info:own-stalls");
	add_stall(0, 5 * S, 0);
	expect("warning:stalls info:own-stalls");
}

TEST(crowding_at_the_end_explains_no_earlier_slow_requests)
{
	simulate((struct sim){
		HOUR, .base_ms = 8, .device_depth = 1,
		.jobs = { { READ, 4 * KIB, .iops = 20 },
			  { DISCARD, 6 * MIB, .iops = 0.1 },
			  { WRITE, MIB, 8, .from = HOUR - 5 } } });
	assert_string_equal(
		findings_so_far(),
		"info:crowded info:slow-requests info:slow-requests<crowded");
}

TEST(a_trim_is_the_culprit_whichever_began_or_ends_first)
{
	static const double times[][4] = { { 0, 50, 15, 60 },
					   { 0, 60, 15, 45 },
					   { 10, 60, 0, 45 } };

	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		expect_causes((struct sim){ 60, .base_ms = 30, .slow_ms = 500,
					    .jobs = { { READ, 4 * KIB,
							.from = times[i][0],
							.to = times[i][1] },
						      { DISCARD, 4 * KIB,
							.from = times[i][2],
							.to = times[i][3] } } },
			      "crowded");
		expect_words("4 KiB reads went from");
		expect_words("while discards took");
	}
}

TEST(a_victim_whose_times_scatter_is_still_crowded)
{
	for (unsigned int seed = 1; seed <= 8; seed++)
		expect_causes(
			(struct sim){ 25, .base_ms = 2, .noise = 0.6,
				      .seed = seed,
				      .jobs = { READER,
						{ WRITE, MIB, 2, .from = 6,
						  .to = 9 } } },
			"crowded");
}

TEST(a_harmless_neighbour_is_not_blamed_for_noise)
{
	for (unsigned int seed = 1; seed <= 30; seed++) {
		simulate((struct sim){
			60, 1, 3, 0.25, .seed = seed, .slow_ms = 500,
			.jobs = { { READ, 4 * KIB, .apart = true, .iops = 50 },
				  { WRITE, MIB, 2, .every = 7 + seed % 9,
				    .burst = 1 + seed % 4 } } });
		assert_null(found("crowded"));
	}
}

TEST(a_fall_hides_no_crowding_within_it)
{
	EACH(factor, 2, 5)
		expect_causes(
			(struct sim){ 200, .base_ms = 2, .slow_ms = 5000,
				      .drag = { *factor, 50, .to = 1000 },
				      .jobs = { { WRITE, .bytes = 256 * KIB },
						{ READ, MIB, 8, .from = 150,
						  .to = 165 } } },
			"crowded step-down");
}

TEST(stalls_keep_their_period_past_the_end_of_the_log)
{
	expect_causes((struct sim){ 3 * HOUR, .base_ms = 200, .slow_ms = 500,
				    .jobs = { READER },
				    .freeze = { 0.7, 2, 4 } },
		      "periodic-stalls");
	expect_words(": 2700 times");
}

TEST(a_victim_that_got_busier_is_still_crowded)
{
	static const struct job more[] = { { READ, 4 * KIB, 4, .iops = 60 },
					   { READ, 4 * KIB, .depth = 8 } };

	for (size_t i = 0; i < ARRAY_SIZE(more); i++) {
		struct sim sim = { 40, .jobs = { { READ, 4 * KIB, .iops = 20 },
						 more[i],
						 { WRITE, MIB, 4, .from = 15,
						   .to = 25 } } };

		sim.jobs[1].from = 15;
		sim.jobs[1].to = 25;
		expect_causes(sim, "crowded");
		expect_words("1 MiB writes");
	}
}

TEST(a_slice_within_a_slowdown_keeps_its_cause)
{
	struct sim sim = { 300,
			   10,
			   8,
			   .slow_ms = 500,
			   .recorded = true,
			   .jobs = {
				   { READ, 4 * KIB, .iops = 5 },
				   { READ, MIB, 4, .from = 100, .to = 200 } } };

	expect_causes(sim, "crowded");
	assert_string_equal(causes_of(replayed(130, 170)), "crowded");
	assert_int_equal(checkup.slow_intervals, 4);
	assert_int_equal(checkup.slowdowns->first->first, 0);
	assert_string_equal(causes_of(replayed(20, 80)), "");
	assert_string_equal(causes_of(replayed(220, 280)), "");

	sim.jobs[0] = (struct job){ WRITE, .bytes = MIB };
	sim.jobs[1].bytes = 0;
	sim.drag = (struct drag){ 5, 100, .to = 1000 };
	expect_causes(sim, "step-down");
	assert_string_equal(causes_of(replayed(200, 250)), "step-down");
}

#define NIGHT (12 * HOUR)
#define THEN (3 * HOUR + 4)

/* Writes come and go, but for the minutes around THEN: those are most alike. */
static struct sim a_bursty_night(void)
{
	return (struct sim){
		NIGHT,
		10,
		2,
		0.1,
		.slow_ms = 500,
		.jobs = { { READ, 4 * KIB, .iops = 4 },
			  { WRITE, 16 * KIB, .iops = 20, .to = THEN - 100,
			    .every = 37, .burst = 6 },
			  { WRITE, 16 * KIB, .iops = 20, .from = THEN + 200,
			    .every = 23, .burst = 6 } }
	};
}

static void meet_io_max(struct snapshot *window)
{
	uint64_t second = window->clock_ns / S;
	struct disk *one = window->disks;

	if (second > THEN && second <= THEN + 60)
		owners_add(
			&one->owners,
			&(struct owner){ LIMIT_RBPS,
					 7,
					 MIB,
					 { [AMOUNT_HELD_NS] = one->window_ns },
					 .cgroup = "/www.example.com" },
			1);
}

TEST(a_long_report_finds_what_its_slices_do)
{
	struct sim sim = a_bursty_night();

	sim.drag = (struct drag){ 10, THEN, .to = THEN + 30 };
	expect_causes(sim, "unexplained");
	sim = a_bursty_night();
	sim.dress = meet_io_max;
	expect_causes(sim, "held-above");
	sim = a_bursty_night();
	sim.jobs[3] =
		(struct job){ READ, MIB, 4, .from = THEN, .to = THEN + 60 };
	expect_causes(sim, "crowded");
}

static void name_the_writer(struct snapshot *window)
{
	struct disk *one = window->disks;
	uint64_t bytes = one->ops[WRITE].bytes;

	owners_add(&one->owners,
		   &(struct owner){ OWNER_PROCESS, 7,
				    .amounts = { [AMOUNT_WRITTEN] = bytes,
						 [AMOUNT_WRITTEN_OUT] = bytes },
				    .levers = LEVER_SYSTEMD,
				    .name = "www.example.com\003`",
				    .cgroup = "/a.com.service" },
		   1);
}

static void expect_in_markdown(const char *part)
{
	SCOPED(comparison, comparison);
	char *text = NULL;
	size_t size;
	FILE *to = open_memstream(&text, &size);

	simulated.name = "simulated";
	compare(&comparison, &simulated, 1);
	report_markdown(to, &comparison);
	fclose(to);
	if (!strstr(text, part))
		fail_msg("no \"%s\" in: %s", part,
			 strstr(text, "\n- ") ?: text);
	free(text);
}

TEST(a_name_in_a_finding_is_a_code_span_in_markdown)
{
	expect_causes((struct sim){ 30, .dress = name_the_writer,
				    .jobs = { READER,
					      { WRITE, MIB, 4, .from = 8,
						.to = 16 } } },
		      "crowded");
	expect_in_markdown(
		"by `www.example.com\\x03\\x60 (pid 7, in a.com.service)` took");
	expect_in_markdown(
		"\n      sudo systemctl set-property --runtime a.com.service ");
	expect_words("(pid 7, in a.com.service) took");

	expect_causes((struct sim){ THEN + 90, 10, .dress = meet_io_max,
				    .jobs = { { READ, 4 * KIB, .iops = 1 } } },
		      "held-above");
	expect_in_markdown("io.max of `www.example.com` (");
	expect_in_markdown(
		"\n      echo $(cat /sys/block/sda/dev) rbps=max | sudo tee /sys/fs/cgroup/www.example.com/io.max\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_timeouts_claim_nothing_between_them),
		cmocka_unit_test(a_link_that_was_down_explains_no_later_hang),
		cmocka_unit_test(a_reset_leaves_the_check_for_timeouts_listed),
		cmocka_unit_test(one_disks_events_evict_no_others),
		cmocka_unit_test(
			no_check_passes_on_events_that_the_module_has_lost),
		cmocka_unit_test(a_hard_disk_that_spins_up_is_no_fault),
		cmocka_unit_test(a_run_shows_a_spin_up_without_the_log),
		cmocka_unit_test(
			a_stall_that_is_logged_before_it_is_counted_is_told_once),
		cmocka_unit_test(
			a_stall_that_our_own_command_caused_is_not_the_drives),
		cmocka_unit_test(
			crowding_at_the_end_explains_no_earlier_slow_requests),
		cmocka_unit_test(
			a_trim_is_the_culprit_whichever_began_or_ends_first),
		cmocka_unit_test(a_victim_whose_times_scatter_is_still_crowded),
		cmocka_unit_test(the_counters_show_a_spin_up_without_the_log),
		cmocka_unit_test(a_harmless_neighbour_is_not_blamed_for_noise),
		cmocka_unit_test(a_fall_hides_no_crowding_within_it),
		cmocka_unit_test(
			stalls_keep_their_period_past_the_end_of_the_log),
		cmocka_unit_test(a_victim_that_got_busier_is_still_crowded),
		cmocka_unit_test(a_slice_within_a_slowdown_keeps_its_cause),
		cmocka_unit_test(a_long_report_finds_what_its_slices_do),
		cmocka_unit_test(
			a_name_in_a_finding_is_a_code_span_in_markdown),
	};

	setlinebuf(stdout);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
