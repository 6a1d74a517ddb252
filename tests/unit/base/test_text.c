// SPDX-License-Identifier: GPL-2.0-only
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/print.h"
#include "base/units.h"
#include "unit.h"

TEST(figures_have_three_digits_and_a_unit)
{
	assert_string_equal(duration(999).text, "999 ns");
	assert_string_equal(duration(1250000).text, "1.25 ms");
	assert_string_equal(duration(50 * NS_PER_MS).text, "50 ms");
	assert_string_equal(duration(999600).text, "1.00 ms");
	assert_string_equal(duration(UNKNOWN).text, "-");
	assert_string_equal(amount_short(99999).text, "99999");
	assert_string_equal(amount_short(999600).text, "1.00M");
	assert_string_equal(throughput(449e6).text, "449 MB/s");
	assert_string_equal(binary_size(4608).text, "4.5 KiB");
	assert_string_equal(counted(2, "flush").text, "2 flushes");
	assert_string_equal(time_utc(1000000000123456789).text,
			    "2001-09-09T01:46:40.123456Z");
}

/* The table of "blklat hist" fits 80 columns only so. */
TEST(short_figures_keep_their_width)
{
	for (uint64_t n = 1; n < 1000000000000000; n += n / 5000 + 1) {
		assert_in_range(strlen(duration_short(n).text), 1, 6);
		assert_in_range(strlen(amount_short((double)n).text), 1, 5);
		assert_in_range(strlen(rate_short((double)n / 1e3).text), 1, 4);
	}
}

static uint64_t parsed(const char *text, uint64_t bare_unit_ns)
{
	uint64_t ns;

	return parse_duration(text, bare_unit_ns, &ns) ? ns : UNKNOWN;
}

TEST(durations_are_read_as_people_type_them)
{
	static const char *const refused[] = {
		"",	"ms",	 "50",	   "-1s",   "1e3s",	     "0x10s",
		"infs", "1,5 s", "1.2.3s", "5 msx", "99999999999 d",
	};

	assert_int_equal(parsed("50ms", 0), 50000000);
	assert_int_equal(parsed("1.5 S", 0), 1500000000);
	assert_int_equal(parsed("20\xc2\xb5s", 0), 20000);
	assert_int_equal(parsed("2m", 0), 120000000000);
	assert_int_equal(parsed(".25", NS_PER_S), 250000000);
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		assert_int_equal(parsed(refused[i], 0), UNKNOWN);
}

static void assert_shown_as(const char *text, const char *expected)
{
	char *safe = safe_text(text);

	assert_string_equal(safe, expected);
	free(safe);
}

TEST(outside_text_cannot_steer_the_terminal)
{
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	assert_shown_as("a\033[2J\n", "a\\x1b[2J\\x0a");
	assert_shown_as("caf\xc3\xa9", "caf\xc3\xa9");
	assert_shown_as("\xc2\x9b", "\\xc2\\x9b");
	assert_shown_as("\xe2\x80\x8f", "\\xe2\\x80\\x8f");
	assert_shown_as("\xff\xc3", "\\xff\\xc3");

	assert_non_null(setlocale(LC_CTYPE, "C"));
	assert_shown_as("caf\xc3\xa9", "caf\\xc3\\xa9");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(figures_have_three_digits_and_a_unit),
		cmocka_unit_test(short_figures_keep_their_width),
		cmocka_unit_test(durations_are_read_as_people_type_them),
		cmocka_unit_test(outside_text_cannot_steer_the_terminal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
