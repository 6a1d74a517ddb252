// SPDX-License-Identifier: GPL-2.0-only
/*
 * Feed the reader damaged copies of a real capture, and show what it accepts in
 * every form. ASan and UBSan are the judges. Round N depends on N alone:
 *
 *	FUZZ_FROM=1000 FUZZ_ROUNDS=100000 build/unit/test_capture_fuzz
 */
#include <err.h>
#include <locale.h>
#include <sanitizer/common_interface_defs.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "capture/read.h"
#include "report/report.h"
#include "unit.h"
#include "view/json.h"

#define SAMPLE "tests/captures/v1.jsonl"
#define ROUNDS 1200
#define MAX_LINES 6

static unsigned long round_number;

static size_t pick(size_t count)
{
	return (size_t)lrand48() % count;
}

static json_t *edge_number(void)
{
	static const json_int_t edges[] = { 0, 1, -1, 3, 991, 992, INT64_MAX };

	if (pick(2))
		return json_integer(edges[pick(ARRAY_SIZE(edges))]);
	return json_integer((1LL << pick(63)) - (json_int_t)pick(2));
}

static json_t *edge_text(void)
{
	static const char *const texts[] = {
		"",
		"sda",
		"nvme0n1",
		"pcie",
		"mmc",
		"usb",
		"slow",
		"stuck",
		"link",
		"read",
		"other",
		"gone",
		"asleep",
		"silent",
		"switch",
		"hs400",
		"brcm,bcm2712-pcie",
		"<b>&\"%s%n\033[2J|`\xe2\x80\xae",
		"1970-01-01T00:00:00Z",
		"2262-01-01T00:00:00.9999999999Z",
		"a text that is longer than any of the arrays that a capture's texts are ever copied into, by a fair margin",
	};

	return json_string(texts[pick(ARRAY_SIZE(texts))]);
}

/* Mostly of its own type, so that it gets past the reader and into the views. */
static json_t *instead_of(const json_t *value)
{
	static const char *const shapes[] = { "null", "[]",   "{}", "[[]]",
					      "0.5",  "true", "7",  "\"x\"" };

	if (json_is_integer(value) && pick(10))
		return edge_number();
	if (json_is_string(value) && pick(10))
		return edge_text();
	if (json_is_boolean(value))
		return json_boolean(json_is_false(value));
	return json_loads(shapes[pick(ARRAY_SIZE(shapes))], JSON_DECODE_ANY,
			  NULL);
}

static bool goes_deeper(const json_t *value)
{
	return (json_array_size(value) || json_object_size(value)) && pick(12);
}

static json_t *mutate_array(json_t *array)
{
	size_t index = pick(json_array_size(array)), copies;
	json_t *value = json_array_get(array, index);

	if (goes_deeper(value))
		return value;
	if (pick(4)) {
		json_array_set_new(array, index, instead_of(value));
		return NULL;
	}
	for (copies = 1 + pick(json_is_integer(value) ? 1000 : 10); copies;
	     copies--)
		json_array_append_new(array, json_deep_copy(value));
	return NULL;
}

static json_t *mutate_object(json_t *object)
{
	json_t *value = NULL;
	void *member = NULL;
	size_t tries, skip;

	/* Several tries, or the buckets at the bottom would seldom be reached. */
	for (tries = 1 + pick(6); tries; tries--) {
		member = json_object_iter(object);
		for (skip = pick(json_object_size(object)); skip; skip--)
			member = json_object_iter_next(object, member);
		value = json_object_iter_value(member);
		if (goes_deeper(value))
			return value;
	}
	if (!pick(6))
		json_object_del(object, json_object_iter_key(member));
	else
		json_object_iter_set_new(object, member, instead_of(value));
	return NULL;
}

static void mutate(json_t *value)
{
	json_t *disks = json_object_get(value, "disks");

	/* Or most changes would fall on the few keys of the top level. */
	if (json_array_size(disks) && pick(3))
		value = disks;
	while (json_array_size(value) || json_object_size(value))
		value = json_is_array(value) ? mutate_array(value) :
					       mutate_object(value);
}

static size_t damage_bytes(char *text, size_t size)
{
	size_t at = pick(size), length = pick(size - at);

	switch (pick(4)) {
	case 0:
		return at + 1;
	case 1:
		memmove(text + at, text + at + length, size - at - length);
		return size - length;
	case 2:
		memset(text + at, "[{\n\r\"\\"[pick(7)], length % 50);
		return size;
	default:
		text[at] = (char)pick(256);
		return size;
	}
}

static char *make_input(const json_t *sample, size_t *size)
{
	size_t lines = 1 + pick(MAX_LINES), changes, i;
	char *text = NULL;
	FILE *to = open_memstream(&text, size);
	json_t *line;

	for (i = 0; i < lines; i++) {
		line = json_deep_copy(json_array_get(
			sample, i ? 1 + pick(json_array_size(sample) - 1) : 0));
		for (changes = pick(4); changes; changes--)
			mutate(line);
		json_dumpf(line, to, JSON_COMPACT);
		fputc('\n', to);
		json_decref(line);
	}
	fclose(to);
	if (!pick(5))
		*size = damage_bytes(text, *size);
	return text;
}

static void show(const struct timeline *captures, size_t count)
{
	struct comparison report;

	compare(&report, captures, count);
	report_print(&report, false);
	report_print(&report, true);
	json_print(report_json(&report));
	report_markdown(stdout, &report);
	report_html(stdout, &report);
	comparison_free(&report);
}

/* @pair holds the sample, and then this round's capture. */
static bool is_accepted(struct timeline pair[2], const json_t *sample)
{
	size_t size;
	char *text = make_input(sample, &size);
	FILE *file = fmemopen(text, size, "r");
	bool accepted;

	pair[1] = (struct timeline){ .name = "fuzz" };
	accepted = !capture_read(&pair[1], file) && pair[1].total.disk_count;
	if (accepted)
		show(pair + 1, 1);
	if (accepted && !pick(8))
		show(pair, 2);
	timeline_free(&pair[1]);
	fclose(file);
	free(text);
	return accepted;
}

static json_t *load_sample(void)
{
	json_t *lines = json_array(), *line;
	FILE *file = fopen(SAMPLE, "r");

	if (!file)
		err(1, SAMPLE);
	while ((line = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)))
		json_array_append_new(lines, line);
	fclose(file);
	return lines;
}

static unsigned long setting(const char *name, unsigned long otherwise)
{
	const char *text = getenv(name);

	return text ? strtoul(text, NULL, 10) : otherwise;
}

static void name_round(void)
{
	dprintf(STDERR_FILENO, "To repeat: FUZZ_FROM=%lu FUZZ_ROUNDS=1\n",
		round_number);
}

TEST(damaged_captures_do_no_harm)
{
	struct timeline pair[2] = { { .name = SAMPLE } };
	unsigned long rounds = setting("FUZZ_ROUNDS", ROUNDS), accepted = 0, i;
	FILE *real_out = stdout, *real_err = stderr;
	FILE *nowhere = fopen("/dev/null", "w");
	json_t *sample = load_sample();

	assert_int_equal(capture_load(pair), 0);
	if (!nowhere)
		err(1, "/dev/null");
	stdout = stderr = nowhere;
	for (i = 0; i < rounds; i++) {
		round_number = setting("FUZZ_FROM", 0) + i;
		srand48((long)(round_number * 2654435761UL));
		accepted += is_accepted(pair, sample);
	}
	fclose(nowhere);
	stdout = real_out;
	stderr = real_err;
	timeline_free(pair);
	json_decref(sample);

	printf("%lu of %lu were accepted\n", accepted, rounds);
	if (rounds >= ROUNDS)
		assert_in_range(accepted, rounds / 10, rounds * 9 / 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(damaged_captures_do_no_harm),
	};

	setlocale(LC_CTYPE, "C.UTF-8");
	__sanitizer_set_death_callback(name_round);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
