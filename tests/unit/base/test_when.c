// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "base/when.h"
#include "unit.h"

#define HOUR_S 3600
#define DAY_S 86400
/* 2026-01-31 00:00 UTC, by "date +%s". */
#define JANUARY_31 1769817600

static int64_t seconds_of(const char *text)
{
	uint64_t ns;
	const char *fault = parse_when(text, JANUARY_31 * NS_PER_S, &ns);

	if (fault)
		fail_msg("\"%s\" %s", text, fault);
	return (int64_t)(ns / NS_PER_S);
}

TEST(a_time_is_the_same_however_it_is_spelt)
{
	static const char *const three_am[] = {
		"03:00",
		"3:00",
		" 03:00:00 ",
		"3am",
		"3 AM",
		"3:00am",
		"2026-01-31 03:00",
		"2026-01-31 3am",
		"2026/01/31 03:00",
		"2026-01-31T03:00",
		"2026-01-31T03:00:00",
		"2026-01-31T03:00:00.000",
		"2026-01-31T03:00Z",
		"2026-01-31 03:00:00 UTC",
		"2026-01-31 04:00 +01:00",
		"2026-01-31T04:00:00+01:00",
		"@1769828400",
	};

	for (size_t i = 0; i < ARRAY_SIZE(three_am); i++)
		assert_int_equal(seconds_of(three_am[i]),
				 JANUARY_31 + 3 * HOUR_S);
	assert_int_equal(seconds_of("12am"), JANUARY_31);
	assert_int_equal(seconds_of("12:30 pm"), JANUARY_31 + 45000);
	assert_int_equal(seconds_of("2040-01-01"), 2208988800);
}

/* The clock runs on, and midnight may pass, between any two of these. */
static void assert_from_now(const char *text, int64_t whole_s, int64_t offset_s)
{
	int64_t before = time(NULL), got = seconds_of(text);
	int64_t after = (int64_t)(wall_clock_ns() / NS_PER_S);

	assert_in_range(got, before - before % whole_s + offset_s,
			after - after % whole_s + offset_s);
}

TEST(ages_and_days_count_from_now)
{
	assert_from_now("now", 1, 0);
	assert_from_now("1 hour ago", 1, -HOUR_S);
	assert_from_now("-2h", 1, -2LL * HOUR_S);
	assert_from_now("1h30m", 1, -5400);
	assert_from_now("1h 30min ago", 1, -5400);
	assert_from_now("2 Days", 1, -2LL * DAY_S);
	assert_from_now("today", DAY_S, 0);
	assert_from_now("Today 3am", DAY_S, 3LL * HOUR_S);
	assert_from_now("Yesterday", DAY_S, -DAY_S);
	assert_from_now("yesterday 11pm", DAY_S, -HOUR_S);
}

static void assert_refused(const char *const *texts, const char *cause)
{
	uint64_t ns;

	for (; *texts; texts++)
		if (!strstr(parse_when(*texts, 0, &ns) ?: "", cause))
			fail_msg("\"%s\" is not refused as %s", *texts, cause);
}

TEST(nothing_is_guessed)
{
	assert_refused((const char *[]){ "31-12-26", "26-12-31 03:00",
					 "01/02/2026", "1.2.26", NULL },
		       "ambiguous");
	assert_refused((const char *[]){ "", "3", "ago", "1h30", "30m1h",
					 "2026-02-30", "today 25:00", "todayx",
					 "2026-01-31 03:00 CET", "0am", NULL },
		       "not a time");
}

TEST(sizes_are_read_as_people_type_them)
{
	assert_int_equal(parse_size("32M"), 32 << 20);
	assert_int_equal(parse_size("32 MB"), 32 << 20);
	assert_int_equal(parse_size(" 1.5 gib "), 3 << 29);
	assert_int_equal(parse_size("20000"), 20000);
	assert_int_equal(parse_size("0x20M"), 0);
	assert_int_equal(parse_size("32 MB 5"), 0);
	assert_int_equal(parse_size("-1M"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_time_is_the_same_however_it_is_spelt),
		cmocka_unit_test(ages_and_days_count_from_now),
		cmocka_unit_test(nothing_is_guessed),
		cmocka_unit_test(sizes_are_read_as_people_type_them),
	};

	setenv("TZ", "UTC", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
