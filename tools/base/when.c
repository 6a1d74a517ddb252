// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/units.h"
#include "base/when.h"

#define DAY_S 86400
/* Nanoseconds since 1970 have 63 bits. */
#define LAST_YEAR 2261

static const char not_a_time[] =
	"is not a time like 03:00, \"yesterday 23:00\" or \"2026-01-31 03:00:15\", nor an age like 90m";

/* What the local clock shows, counted as if it were UTC's. */
static time_t clock_face(uint64_t wall_ns)
{
	struct tm parts;

	return timegm(localtime_r(&(time_t){ wall_ns / NS_PER_S }, &parts));
}

/* Where daylight saving begins or ends, a clock shows a time never or twice. */
static const char *when_shown(time_t face, uint64_t *wall_ns)
{
	struct tm parts;
	time_t seconds;
	int times = 0;

	for (int saving = 0; saving <= 1; saving++) {
		gmtime_r(&face, &parts)->tm_isdst = saving;
		seconds = mktime(&parts);
		if (parts.tm_isdst != saving || timegm(&parts) != face)
			continue;
		*wall_ns = seconds > 0 ? seconds * NS_PER_S : 0;
		times++;
	}
	if (times == 2)
		return "is ambiguous, as the clocks went back; give an age, or a time like 2026-10-25T02:30:00+02:00";
	return times ? NULL : "did not occur, as the clocks went forward";
}

/* In lower case, with no blank at either end. */
static struct label tidied(const char *text)
{
	struct label tidy = label("%s", text + strspn(text, " \t"));
	size_t length = strlen(tidy.text);

	while (length && isspace((unsigned char)tidy.text[length - 1]))
		tidy.text[--length] = '\0';
	while (length--)
		tidy.text[length] =
			(char)tolower((unsigned char)tidy.text[length]);
	return tidy;
}

/* "now", "90m", "-2h" or "1 hour ago". */
static bool parse_age(struct label word, uint64_t *age_ns)
{
	char *ago = strstr(word.text, " ago");

	*age_ns = 0;
	if (ago && !strcmp(ago, " ago"))
		*ago = '\0';
	return !strcmp(word.text, "now") ||
	       parse_duration(word.text + (*word.text == '-'), 0, age_ns);
}

/* Three numbers, of which the first is not a year in full. */
static bool is_ambiguous_date(const char *text)
{
	int length = 0;

	sscanf(text, "%*2[0-9]%*1[-/.]%*2[0-9]%*1[-/.]%*[0-9]%n", &length);
	return length;
}

/* Set @face to the midnight that starts the day, and return what follows it. */
static const char *take_day(const char *text, time_t *face)
{
	static const char *const dates[] = { "%Y-%m-%d", "%Y/%m/%d" };
	time_t now = clock_face(wall_clock_ns());
	const char *const *format, *rest;
	struct tm parts = {};
	int day;

	*face = now - now % DAY_S;
	if (!strncmp(text, "today", strlen("today")))
		return text + strlen("today");
	*face -= DAY_S;
	if (!strncmp(text, "yesterday", strlen("yesterday")))
		return text + strlen("yesterday");
	for_each(format, dates, ARRAY_SIZE(dates)) {
		rest = strptime(text, *format, &parts);
		if (!rest || parts.tm_year + 1900 > LAST_YEAR)
			continue;
		/* This would turn 30 February into a day of March. */
		day = parts.tm_mday;
		*face = timegm(&parts);
		return parts.tm_mday == day ? rest + (*rest == 't') : NULL;
	}
	return NULL;
}

/* Set @seconds to the time since midnight, and return what follows it. */
static const char *take_time_of_day(const char *text, time_t *seconds)
{
	static const char *const formats[] = { "%I:%M:%S %p", "%I:%M %p",
					       "%I %p", "%T", "%R" };
	const char *const *format, *rest;

	for_each(format, formats, ARRAY_SIZE(formats)) {
		struct tm parts = {};

		rest = strptime(text, *format, &parts);
		if (!rest)
			continue;
		*seconds =
			(parts.tm_hour * 60 + parts.tm_min) * 60 + parts.tm_sec;
		return *rest == '.' ?
			       rest + 1 + strspn(rest + 1, "0123456789") :
			       rest;
	}
	return NULL;
}

/* What a clock in @zone, or with none the local one, showed as @face. */
static const char *in_zone(const char *zone, time_t face, uint64_t *wall_ns)
{
	struct tm parts = {};

	zone += strspn(zone, " ");
	if (!*zone)
		return when_shown(face, wall_ns);
	if (strcmp(zone, "z") != 0 && strcmp(zone, "utc") != 0) {
		zone = strptime(zone, "%z", &parts);
		if (!zone || *zone)
			return not_a_time;
	}
	face -= parts.tm_gmtoff;
	*wall_ns = face > 0 ? face * NS_PER_S : 0;
	return NULL;
}

static time_t first_from(uint64_t base_ns, time_t seconds)
{
	time_t base = clock_face(base_ns), face = base - base % DAY_S + seconds;

	if (face < base && face + DAY_S <= clock_face(wall_clock_ns()))
		face += DAY_S;
	return face;
}

const char *parse_when(const char *text, uint64_t base_ns, uint64_t *wall_ns)
{
	struct label word = tidied(text);
	time_t day, seconds = 0;
	const char *rest;
	uint64_t age_ns;

	if (parse_time(text, wall_ns))
		return NULL;
	if (parse_age(word, &age_ns)) {
		*wall_ns = excess(wall_clock_ns(), age_ns);
		return NULL;
	}
	if (*word.text == '@' &&
	    parse_duration(word.text + 1, NS_PER_S, wall_ns))
		return NULL;
	if (is_ambiguous_date(word.text))
		return "is ambiguous, as its day, month and year can be in any order; write the year first and in full, as in 2026-12-31";

	rest = take_day(word.text, &day);
	if (rest) {
		rest = take_time_of_day(rest, &seconds) ?: rest;
		return in_zone(rest, day + seconds, wall_ns);
	}
	rest = take_time_of_day(word.text, &seconds);
	if (!rest || *rest)
		return not_a_time;
	return when_shown(first_from(base_ns, seconds), wall_ns);
}
