// SPDX-License-Identifier: GPL-2.0-only
/* What the log says of each kind of event. */
#include <errno.h>

#include "blank_event.h"
#include "unit.h"
#include "view/events.h"

static void expect_words(const struct event *event, const char *wanted)
{
	WORDS(words);

	assert_string_equal(event_describe(&words, event, SIZE_MAX), wanted);
}

static struct event write_event(enum blklat_event_kind kind)
{
	struct event event;

	event_init(&event);
	event.kind = kind;
	event.op = BLKLAT_OP_WRITE;
	event.sector = 5000000000;
	event.bytes = 8192;
	event.device_ns = 3 * NS_PER_S;
	return event;
}

#define SLOW_WRITE "write of 8 KiB at sector 5000000000: 3 s in the device"

TEST(the_ways_of_being_slow_are_told_apart)
{
	struct event event = write_event(BLKLAT_EVENT_KIND_SLOW);

	event.silent_ns = event.device_ns;
	expect_words(&event, SLOW_WRITE "; nothing else completed (a stall)");
	event.idle_ns = 5 * NS_PER_S;
	expect_words(
		&event, SLOW_WRITE
		", after 5 s idle; nothing else completed (a stall after idle)");
	COPY_TEXT(event.disk, "mmcblk0");
	expect_words(&event, SLOW_WRITE
		     ", after 5 s idle; nothing else completed (a stall)");
	event.idle_ns = 0;
	event.silent_ns = 2 * NS_PER_S;
	expect_words(
		&event, SLOW_WRITE
		", on a busy disk; nothing else completed for 2 s (a stall)");
	event.silent_ns = NS_PER_S;
	expect_words(
		&event, SLOW_WRITE
		", on a busy disk; others completed meanwhile (not a stall)");
	event.queue_ns = 4 * NS_PER_S;
	expect_words(
		&event, SLOW_WRITE
		", 4 s queued, on a busy disk; others completed meanwhile (mostly queued)");
}

TEST(what_is_unknown_is_left_out)
{
	struct event event;

	event_init(&event);
	event.kind = BLKLAT_EVENT_KIND_TIMEOUT;
	event.op = BLKLAT_OP_FLUSH;
	event.bytes = 0;
	expect_words(&event, "flush: timed out");
}

TEST(a_status_has_the_kernels_name)
{
	struct event event = write_event(BLKLAT_EVENT_KIND_ERROR);

	event.error = ENOLINK;
	expect_words(
		&event,
		"write of 8 KiB at sector 5000000000: recoverable transport error after 3 s");
	event.error = EIO;
	assert_string_equal(event_status_name(&event), "I/O");
}

TEST(a_link_change_is_in_its_own_units)
{
	struct event event = { .kind = BLKLAT_EVENT_KIND_LINK,
			       .link_type = LINK_PCIE,
			       .where = "port",
			       .from = { 8000000, 4 },
			       .to = { 2500000, 1 } };

	expect_words(&event, "port went from 8 GT/s x4 to 2.5 GT/s x1");
	event.link_type = LINK_MMC;
	event.from.rate_kts = 208000;
	event.to.width = 0;
	expect_words(&event, "port went from 208 MT/s, 4-bit to no answer");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_ways_of_being_slow_are_told_apart),
		cmocka_unit_test(what_is_unknown_is_left_out),
		cmocka_unit_test(a_status_has_the_kernels_name),
		cmocka_unit_test(a_link_change_is_in_its_own_units),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
