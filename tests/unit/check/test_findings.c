// SPDX-License-Identifier: GPL-2.0-only
/* Each finding is raised, and just missed. */
#include <errno.h>

#include "check/patient.h"

#define expect_no_advice(index, part)                                         \
	assert_null(strstr(words_text(&checkup.findings[index].plain.advice), \
			   part))

static void set_medium(uint64_t rotational, uint64_t discard_bytes)
{
	COPY_TEXT(disk->firmware, "1.0");
	disk->queue.known[QUEUE_ROTATIONAL] = true;
	disk->queue.values[QUEUE_ROTATIONAL] = rotational;
	disk->queue.known[QUEUE_DISCARD_MAX_BYTES] = true;
	disk->queue.values[QUEUE_DISCARD_MAX_BYTES] = discard_bytes;
}

TEST(an_idle_disk_is_not_called_well_for_want_of_evidence)
{
	start_over();
	expect("");
	expect_standing("link", "well");
	expect_standing("errors", "no I/O yet");
	expect_standing("temperature", "not read");

	disk->enabled = false;
	disk->window_ns = 0;
	expect_standing("stuck requests", "it is switched off in blklat");
}

TEST(a_saturated_disk_gets_no_warning)
{
	uint64_t place;

	/* A long quiet life, then a queue that fills until each takes 1.6 s. */
	start_over();
	add(READ, 1000000, MIB, 2 * MS);
	for (place = 1; place <= 32; place++)
		add(READ, 1, MIB, place * 50 * MS);
	add(READ, 500, MIB, 1600 * MS);
	disk->trouble.stuck = 31;
	disk->trouble.oldest_stuck_ns = 1550 * MS;
	expect("info:stuck info:slow-requests");
}

TEST(link_verdicts)
{
	struct pcie_hop *hop;

	start_over();
	hop = disk->link.pcie.hops;
	hop->above.lnksta = 0x12;
	hop->below.lnksta = 0x12;
	expect("warning:link-degraded");
	hop->above.lnkctl2 = 2;
	expect("info:link-limited");
	hop->below.lnkcap = 0x12;
	expect("");

	disk->link.nr_change_ages = 1;
	disk->link.change_ages_ns[0] = disk->window_ns + 1;
	expect("");
	disk->link.change_ages_ns[0] = S;
	disk->link.nr_change_ages = 2;
	expect("info:link-changed");
	disk->link.nr_change_ages = 3;
	expect("error:link-unstable");

	disk->link.nr_change_ages = 0;
	hop->errors.corrected = 250000;
	expect("info:link-errors");
	expect_text(0, "The link has had 250000 corrected errors since boot.");
	snapshot.since_load = false;
	expect("");

	hop->below.state = BLKLAT_PCIE_STATE_GONE;
	expect("error:link-down");
	hop->below.state = BLKLAT_PCIE_STATE_ASLEEP;
	expect("");
	assert_string_not_equal(standing("link"), "well");
}

TEST(io_errors)
{
	struct event *event;

	start_in_use();
	disk->ops[READ].counts[OP_REQUEUES] = 50;
	expect_standing("errors", "well");

	disk->trouble.last_error_ns = NOW - 5 * S;
	disk->ops[BLKLAT_OP_DISCARD].counts[OP_ERRORS] = 1;
	expect("info:io-errors");
	disk->ops[WRITE].counts[OP_ERRORS] = 1;
	expect("error:io-errors");
	expect_text(0, "2 requests failed, the latest 5 s ago.");

	event = add_event(BLKLAT_EVENT_KIND_ERROR, 5 * S);
	event->op = WRITE;
	event->error = ENODATA;
	event->sector = 4660;
	COPY_TEXT(add_event(BLKLAT_EVENT_KIND_ERROR, S)->disk, "sda");
	expect("error:io-errors");
	expect_text(
		0,
		"2 requests failed, the latest 5 s ago: critical medium error in a write at sector 4660.");

	snapshot.event_count = 0;
	disk->trouble.last_error_ns = NOW - DAY;
	expect("error:io-errors");
	disk->trouble.last_error_ns = NOW - DAY - S;
	expect("info:io-errors");
}

TEST(timeouts_and_failovers)
{
	start_in_use();
	disk->ops[READ].counts[OP_REQUEUES] = 1;
	expect("");
	disk->ops[READ].counts[OP_FAILOVERS] = 1;
	expect("info:failovers");

	disk->ops[READ].counts[OP_TIMEOUTS] = 1;
	disk->trouble.last_timeout_ns = NOW - DAY;
	expect("error:timeouts info:failovers");
	disk->trouble.last_timeout_ns -= S;
	expect("info:failovers info:timeouts");
}

TEST(a_timeout_explains_its_own_stall_and_no_other)
{
	struct event *event;

	start_in_use();
	add_stall(S, 30 * S, 0);
	disk->ops[READ].counts[OP_TIMEOUTS] = 1;
	disk->trouble.last_timeout_ns = NOW - 2 * S;
	event = add_event(BLKLAT_EVENT_KIND_TIMEOUT, 2 * S);
	expect("error:timeouts warning:stalls<timeouts");
	assert_int_equal(checkup.findings[1].cause_index,
			 checkup.findings[0].index);
	assert_non_null(strstr(words_text(&checkup.findings[1].plain.text),
			       "completed nothing for 30 s"));
	disk->trouble.last_timeout_ns = event->time_ns = NOW - 40 * S;
	expect("error:timeouts warning:stalls");
	snapshot.has_events = false;
	snapshot.event_count = 0;
	disk->trouble.last_timeout_ns = NOW - 30 * DAY;
	expect("warning:stalls info:timeouts");
}

TEST(a_reset_explains_its_stall_in_a_deep_queue_too)
{
	struct event *waiter;

	start_in_use();
	waiter = add_event(BLKLAT_EVENT_KIND_SLOW, 30 * S);
	waiter->device_ns = 400 * MS;
	waiter->silent_ns = 5 * MS;
	add_stall(S, 300 * MS, 0);
	add_event(BLKLAT_EVENT_KIND_RESET, S);
	disk->trouble.resets = 1;
	disk->trouble.last_reset_ns = NOW - S;
	expect("warning:resets warning:stalls<resets");
	snapshot.events->silent_ns = 200 * MS;
	disk->trouble.stalls++;
	expect("warning:resets warning:stalls<resets info:stalls");
}

TEST(fstrim_is_for_flash_that_stalled_on_heavy_writes)
{
	start_in_use();
	add_stall(S, 3 * S, 0);
	snapshot.events->op = WRITE;
	set_medium(0, MIB);
	expect("warning:stalls");
	expect_no_advice(0, "flash");

	add(WRITE, 64, MIB, 900 * US);
	findings();
	expect_advice(0, "fstrim");
	set_medium(0, 0);
	findings();
	expect_advice(0, "flash");
	expect_no_advice(0, "fstrim");
	set_medium(1, MIB);
	findings();
	expect_no_advice(0, "flash");
}

TEST(a_wait_behind_a_discard_is_no_fault)
{
	start_in_use();
	add_stall(S, 3 * S, 0);
	add(BLKLAT_OP_DISCARD, 1, 4 * KIB, 2 * S);
	expect("warning:stalls");
	add(BLKLAT_OP_DISCARD, 1, 4 * KIB, 3 * S);
	expect("info:stalls");
	expect_advice(0, "A discard or zeroing took 3 s");
}

TEST(stuck)
{
	start_in_use();
	expect_standing("stuck requests", "well");
	disk->trouble.stuck = 1;
	disk->trouble.oldest_stuck_ns = S - 1;
	expect("info:stuck");
	disk->trouble.oldest_stuck_ns = S;
	expect("error:stuck");
	expect_text(0, "1 request has been stuck in flight for 1 s.");

	/* On a disk that often takes so long, it is a hang only after 10 s. */
	start_over();
	add(READ, 100, MIB, 4 * S);
	disk->trouble.stuck = 2;
	disk->trouble.oldest_stuck_ns = 9 * S;
	expect("info:stuck info:slow-requests");
	disk->trouble.oldest_stuck_ns = 10 * S;
	expect("error:stuck info:slow-requests");
}

TEST(stalls)
{
	start_in_use();
	expect_standing("stalls", "well");
	add_stall(60 * S, 249 * MS, 0);
	expect("info:stalls");
	add_stall(5 * S, 250 * MS, 0);
	expect("warning:stalls");

	/* Other transports are given a second. */
	disk->link.type = LINK_NONE;
	expect("info:stalls");
	add_stall(2 * S, 3 * S, 0);
	expect("warning:stalls");
	expect_text(
		0,
		"The disk completed nothing for up to 3 s while a read of 4 KiB at sector 800 waited: 3 stalls, the latest 2 s ago.");

	start_in_use();
	add_stall(S, 5 * S, 600 * S);
	expect("warning:stalls");
	expect_advice(0, "waking");
}

TEST(a_stall_stops_being_a_warning_after_a_day)
{
	start_in_use();
	add_stall(DAY, 3 * S, 0);
	expect("warning:stalls");
	snapshot.time_ns += S;
	expect("info:stalls");

	add_stall(0, 60 * MS, 0);
	expect("info:stalls");
	add_stall(0, 2 * S, 0);
	expect("warning:stalls");
}

TEST(slow_requests)
{
	start_in_use();
	add(READ, 1, 4 * KIB, 49 * MS);
	expect("");
	add(READ, 1, 4 * KIB, 999 * MS);
	expect("info:slow-requests");
	/* It was counted under an earlier threshold. */
	disk->slow_ns = 5 * S;
	expect("info:slow-requests");
	expect_text(
		0,
		"1 request was slow (by an earlier threshold), 1 s ago. It took 999 ms.");
	disk->slow_ns = 50 * MS;
	add(READ, 1, 4 * KIB, S);
	expect("warning:slow-requests");
	disk->trouble.last_long_ns = NOW - DAY - S;
	expect("info:slow-requests");

	/* A discard takes as long as its range is large. */
	start_in_use();
	add(BLKLAT_OP_DISCARD, 1000, 4 * KIB, 100 * US);
	add(BLKLAT_OP_DISCARD, 1, 4 * KIB, 2 * S);
	expect("info:slow-requests");

	/* A second is no outlier where 11 ms is usual. */
	start_over();
	add(READ, 1000, 4 * KIB, 11 * MS);
	add(READ, 1, 4 * KIB, S);
	expect("info:slow-requests");
}

static void add_stalls_at(const unsigned int *seconds, uint64_t length_ns,
			  uint64_t idle_ns)
{
	start_in_use();
	for (; *seconds; seconds++)
		add_stall((100 - *seconds) * S, length_ns, idle_ns);
}

#define AT(...) ((const unsigned int[]){ __VA_ARGS__, 0 })

TEST(periodic_stalls)
{
	add_stalls_at(AT(10, 20, 30, 40), 300 * MS, 0);
	expect("warning:periodic-stalls warning:stalls<periodic-stalls");
	expect_text(0,
		    "The disk stalls every 10 s, for about 300 ms: 4 times.");
	add_stalls_at(AT(10, 20, 30, 50, 60), 60 * MS, 0);
	expect("info:periodic-stalls info:stalls<periodic-stalls");

	add_stalls_at(AT(10, 20, 30), 300 * MS, 0);
	expect("warning:stalls");
	add_stalls_at(AT(10, 18, 30, 45, 50), 300 * MS, 0);
	expect("warning:stalls");
	/* Back to back, they are a slow disk. */
	add_stalls_at(AT(1, 2, 3, 4, 5), 900 * MS, 0);
	expect("warning:stalls");
}

TEST(slow_after_idle)
{
	add_stalls_at(AT(10, 20, 30, 40), 60 * MS, 100 * MS);
	expect("info:slow-after-idle info:stalls<slow-after-idle");
	expect_advice(0, "As an experiment");
	assert_null(
		strstr(words_text(&checkup.findings[0].plain.advice), "ASPM"));
	disk->link.pcie.hops[0].above.lnkctl = 2;
	disk->link.pcie.hops[0].below.lnkctl = 2;
	findings();
	expect_advice(0, "ASPM");

	add_stalls_at(AT(10, 20), 60 * MS, 5 * S);
	expect("info:stalls");
	add_stalls_at(AT(10, 20, 45), 60 * MS, 99 * MS);
	expect("info:stalls");
}

TEST(a_card_that_stalls_on_writes_is_not_waking)
{
	size_t i;

	add_stalls_at(AT(10, 40, 70, 95), 3 * S, 20 * S);
	disk->link = (struct link){ .type = LINK_MMC };
	expect("warning:slow-after-idle warning:stalls<slow-after-idle");

	add_stalls_at(AT(5, 35, 65, 95), 3 * S, 20 * S);
	disk->link = (struct link){ .type = LINK_MMC };
	COPY_TEXT(disk->name, "mmcblk0");
	for (i = 0; i < snapshot.event_count; i++) {
		snapshot.events[i].op = WRITE;
		COPY_TEXT(snapshot.events[i].disk, disk->name);
	}
	expect("warning:periodic-stalls warning:stalls<periodic-stalls");
}

TEST(the_log_changes_no_exit_status)
{
	add_stalls_at(AT(10, 20, 30, 40), 200 * MS, 0);
	expect("info:periodic-stalls info:stalls<periodic-stalls");
	snapshot.has_events = false;
	snapshot.event_count = 0;
	expect("info:stalls");
	expect_standing("recurring stalls", "the event log needs root");
}

TEST(an_earlier_disk_of_the_name_is_not_held_against_it)
{
	add_stalls_at(AT(10, 20, 30, 40), 300 * MS, 0);
	add_event(BLKLAT_EVENT_KIND_DISK, 2 * S);
	add_event(BLKLAT_EVENT_KIND_DISK, S)->present = true;
	disk->trouble = (struct trouble){};
	expect("");
}

/* For ten seconds, at that share of the ceiling and that depth. */
static void read_at(double share, double depth)
{
	double count;

	start_over();
	count = 10 * share * (double)link_judge(&disk->link).data_bytes_per_s /
		MIB;
	add(READ, (uint64_t)count, MIB, (uint64_t)(depth * 10 * S / count));
	disk->busy_ns = 10 * S;
}

TEST(link_bound)
{
	read_at(0.81, 1);
	expect("info:link-bound");
	read_at(0.79, 8);
	expect_standing("throughput", "well");
	read_at(1.3, 8);
	expect("");
	assert_string_not_equal(standing("throughput"), "well");

	read_at(0.9, 8);
	disk->busy_ns = UNKNOWN;
	expect_standing("throughput", "iostats is off");
}

TEST(drive_bound)
{
	read_at(0.49, 4.1);
	expect("info:drive-bound");
	read_at(0.49, 4.1);
	snapshot.since_load = false;
	expect_standing("throughput", "the disk was idle for most of the run");
	read_at(0.51, 4.1);
	expect("");
	read_at(0.49, 3.9);
	expect_standing("throughput",
			"the queue was too shallow to find a limit");

	/* A write test and then a read test, each at the link's limit. */
	read_at(0.45, 4);
	add(WRITE, disk->ops[READ].device.count, MIB,
	    hist_mean_ns(&disk->ops[READ].device));
	disk->busy_ns = 10 * S;
	expect_standing("throughput", "well");

	/* A disk that takes one request at a time, while seven more wait. */
	start_over();
	add_queued(disk, READ, 300, MIB, 30 * MS, 210 * MS);
	disk->trouble.slow = 0;
	expect("info:drive-bound info:queued");

	/* Full speed for a while, then many small reads, one at a time. */
	read_at(0.9, 16);
	add(READ, 100000, 4 * KIB, 100 * US);
	expect_standing("throughput", "the load was too mixed to find a limit");
}

static void read_queued(uint64_t device_ns, uint64_t queue_ns)
{
	start_over();
	add_queued(disk, READ, 100, 4 * KIB, device_ns, queue_ns);
}

TEST(queued)
{
	read_queued(2 * MS, 2 * MS + US);
	expect("info:queued");
	read_queued(2 * MS, 2 * MS);
	expect("");
	read_queued(10 * US, MS - US);
	expect("");
}

TEST(the_queue_of_our_own_load_is_no_finding)
{
	read_queued(2 * MS, 20 * MS);
	disk->phase = LOAD_SEQUENTIAL;
	expect("");
	disk->phase = LOAD_RANDOM;
	expect("info:queued");
}

static void read_and_write(uint32_t read_bytes, uint64_t read_ns,
			   uint32_t write_bytes, uint64_t write_ns)
{
	start_over();
	if (read_bytes)
		add(READ, 20, read_bytes, read_ns);
	add(WRITE, 20, write_bytes, write_ns);
}

TEST(slow_writes)
{
	/* 1.7 GB/s against 213 MB/s */
	read_and_write(MIB, 617 * US, MIB, 4923 * US);
	expect("info:slow-writes");
	expect_text(
		0,
		"Writes are 8 times as slow as reads: a write of 1 MiB took 4.92 ms on average, and a read of 1 MiB took 617 us.");
	read_and_write(MIB, MS, MIB, 4900 * US);
	expect_standing("write speed", "well");
	read_and_write(4 * KIB, 10 * US, 4 * KIB, 990 * US);
	expect("");

	/* A write is not slow for being large, nor for being small. */
	read_and_write(4 * KIB, 10 * US, MIB, 12 * MS);
	expect("");
	read_and_write(4 * KIB, 10 * US, MIB, 13 * MS);
	expect("info:slow-writes");
	read_and_write(MIB, MS, 4 * KIB, 4 * MS);
	expect("");
	read_and_write(MIB, MS, 4 * KIB, 6 * MS);
	expect("info:slow-writes");
}

TEST(slow_writes_with_no_reads)
{
	read_and_write(0, 0, MIB, 14 * MS);
	expect("info:slow-writes");
	read_and_write(0, 0, MIB, 11 * MS);
	expect_standing("write speed", "too few reads to compare with");

	/* 213 MB/s at Gen3 x4, in requests of 128 KiB, eight deep. */
	read_and_write(0, 0, 128 * KIB, 4920 * US);
	disk->busy_ns /= 8;
	disk->link.pcie.hops[0].above.lnkcap = 0x43;
	disk->link.pcie.hops[0].above.lnksta = 0x43;
	disk->link.pcie.hops[0].below.lnkcap = 0x43;
	disk->link.pcie.hops[0].below.lnksta = 0x43;
	expect("info:slow-writes");

	/* Small writes that are slow only for being 32 deep. */
	read_and_write(0, 0, 4 * KIB, 2 * MS);
	disk->busy_ns /= 32;
	expect("");
}

TEST(slow_writes_after_reads_in_a_deep_queue)
{
	read_at(0.9, 16);
	add(WRITE, 100, MIB, 20 * MS);
	expect("info:slow-writes");

	read_at(0.9, 16);
	add(WRITE, 100, MIB, 10 * MS);
	expect_standing("write speed",
			"the reads were queued too deep to compare with");

	/* Where both crawl, writes are not to blame. */
	read_and_write(MIB, 11 * MS, MIB, 20 * MS);
	expect_standing("write speed", "well");
}

static void read_and_flush(uint64_t read_ns, uint64_t flush_ns)
{
	start_over();
	add(READ, 2000, 4 * KIB, read_ns);
	add(FLUSH, 5, 0, flush_ns);
}

TEST(slow_flushes)
{
	read_and_flush(MS, 20 * MS);
	expect("info:slow-flushes");
	read_and_flush(MS + US, 20 * MS);
	expect_standing("flush speed", "well");

	/* Each write is synced, and nothing is read. */
	start_over();
	add(WRITE, 50, 4 * KIB, 900 * US);
	add(FLUSH, 49, 0, 4 * MS);
	expect_standing("flush speed", "well");
	disk->window_ns = disk->busy_ns;
	expect("info:slow-flushes");
	start_over();
	add(FLUSH, 49, 0, 10 * MS);
	expect("info:slow-flushes");
}

TEST(temperature)
{
	static const struct {
		int32_t peak_mc;
		const char *findings;
	} cases[] = {
		{ 64999, "" },
		{ 65000, "info:temperature" },
		{ 69999, "info:temperature" },
		{ 70000, "warning:temperature" },
		{ 84999, "warning:temperature" },
		{ 85000, "error:temperature" },
	};
	size_t i;

	start_over();
	disk->temperature = (struct temperature){ .state = SENSOR_READ,
						  .warning_mc = 70000,
						  .critical_mc = 85000 };
	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		disk->temperature.peak_mc = cases[i].peak_mc;
		expect(cases[i].findings);
	}
	disk->temperature.warning_mc = 0;
	expect("error:temperature");
	disk->temperature.critical_mc = 0;
	expect_standing("temperature", "the drive states no temperature limit");
	disk->temperature.state = SENSOR_SILENT;
	expect_standing("temperature", "the drive did not answer in 2 s");
}

TEST(undervoltage)
{
	start_over();
	snapshot.host.supply = SENSOR_ABSENT;
	expect_standing("supply voltage", "no sensor");
	snapshot.host.supply = SENSOR_READ;
	expect_standing("supply voltage", "well");
	snapshot.host.undervoltage = true;
	expect("error:undervoltage");
}

TEST(the_worst_comes_first)
{
	start_in_use();
	disk->link.pcie.hops[0].above.lnksta = 0x12;
	disk->link.pcie.hops[0].above.lnkctl2 = 2;
	add_stall(S, 3 * S, 0);
	snapshot.host.supply = SENSOR_READ;
	snapshot.host.undervoltage = true;
	expect("error:undervoltage warning:stalls info:link-limited");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			an_idle_disk_is_not_called_well_for_want_of_evidence),
		cmocka_unit_test(a_saturated_disk_gets_no_warning),
		cmocka_unit_test(link_verdicts),
		cmocka_unit_test(io_errors),
		cmocka_unit_test(timeouts_and_failovers),
		cmocka_unit_test(a_timeout_explains_its_own_stall_and_no_other),
		cmocka_unit_test(
			fstrim_is_for_flash_that_stalled_on_heavy_writes),
		cmocka_unit_test(a_wait_behind_a_discard_is_no_fault),
		cmocka_unit_test(
			a_reset_explains_its_stall_in_a_deep_queue_too),
		cmocka_unit_test(stuck),
		cmocka_unit_test(stalls),
		cmocka_unit_test(a_stall_stops_being_a_warning_after_a_day),
		cmocka_unit_test(slow_requests),
		cmocka_unit_test(periodic_stalls),
		cmocka_unit_test(slow_after_idle),
		cmocka_unit_test(a_card_that_stalls_on_writes_is_not_waking),
		cmocka_unit_test(the_log_changes_no_exit_status),
		cmocka_unit_test(
			an_earlier_disk_of_the_name_is_not_held_against_it),
		cmocka_unit_test(link_bound),
		cmocka_unit_test(drive_bound),
		cmocka_unit_test(queued),
		cmocka_unit_test(the_queue_of_our_own_load_is_no_finding),
		cmocka_unit_test(slow_writes),
		cmocka_unit_test(slow_writes_with_no_reads),
		cmocka_unit_test(slow_writes_after_reads_in_a_deep_queue),
		cmocka_unit_test(slow_flushes),
		cmocka_unit_test(temperature),
		cmocka_unit_test(undervoltage),
		cmocka_unit_test(the_worst_comes_first),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	snapshot_free(&snapshot);
	return failed;
}
