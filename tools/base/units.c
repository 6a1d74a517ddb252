// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/units.h"

/* Each is shown up to the figure @below, and may also be typed as any of @others. */
static const struct time_unit {
	const char *name;
	uint64_t ns;
	double below;
	const char *others[5];
} time_units[] = {
	{ "ns", 1, 999.5, { "nsec" } },
	{ "us", NS_PER_US, 999.5, { "usec", "\xc2\xb5s", "\xce\xbcs" } },
	{ "ms", NS_PER_MS, 999.5, { "msec" } },
	{ "s", NS_PER_S, 599.5, { "sec", "secs", "second", "seconds" } },
	{ "min", 60 * NS_PER_S, 119.5, { "m", "mins", "minute", "minutes" } },
	{ "h", 3600 * NS_PER_S, 71.95, { "hr", "hrs", "hour", "hours" } },
	{ "d", 86400 * NS_PER_S, 1e9, { "day", "days" } },
	{ "w", 604800 * NS_PER_S, 0, { "week", "weeks" } },
};

struct label label(const char *format, ...)
{
	struct label made;
	va_list args;

	va_start(args, format);
	vsnprintf(made.text, sizeof(made.text), format, args);
	va_end(args);
	return made;
}

static int decimals_for_3_digits(double value)
{
	return (value < 99.95) + (value < 9.995);
}

static struct label scaled_time(uint64_t ns, const char *gap)
{
	const struct time_unit *unit = time_units;
	double value;
	bool whole;

	if (ns == UNKNOWN)
		return label("-");
	while ((value = (double)ns / (double)unit->ns) >= unit->below)
		unit++;
	/* "1.25min" would be too wide for a column. */
	whole = ns % unit->ns == 0 || (!*gap && unit->ns == 60 * NS_PER_S);
	return label("%.*f%s%s", whole ? 0 : decimals_for_3_digits(value),
		     value, gap, unit->name);
}

struct label duration(uint64_t ns)
{
	return scaled_time(ns, " ");
}

struct label duration_short(uint64_t ns)
{
	return scaled_time(ns, "");
}

/* Scale @value below 999.5, and return its SI prefix. */
static char scale(double *value)
{
	const char *prefix = "kMGTPE";

	*value /= 1000;
	while (*value >= 999.5 && prefix[1]) {
		*value /= 1000;
		prefix++;
	}
	return *prefix;
}

struct label amount_short(double amount)
{
	char prefix;

	if (amount < 99999.5)
		return label("%.0f", amount);
	prefix = scale(&amount);
	return label("%.*f%c", decimals_for_3_digits(amount), amount, prefix);
}

struct label rate_short(double rate)
{
	char prefix;

	if (rate < 9999.5)
		return label("%.*f", decimals_for_3_digits(rate), rate);
	prefix = scale(&rate);
	return label("%.*f%c", rate < 9.95, rate, prefix);
}

struct label throughput(double bytes_per_s)
{
	double megabytes = bytes_per_s / 1e6;

	return label("%.*f MB/s", decimals_for_3_digits(megabytes), megabytes);
}

struct label ceiling_rate(uint64_t bytes_per_s)
{
	double megabytes = (double)bytes_per_s / 1e6;

	return label(megabytes < 20 ? "%.4g MB/s" : "%.0f MB/s", megabytes);
}

struct label percentage(double share)
{
	if (isnan(share))
		return label("-");
	return share > 0 && share < 0.005 ? label("<1%%") :
					    label("%.0f%%", 100 * share);
}

struct label binary_size(uint64_t bytes)
{
	const char *prefix = "KMGTPE";
	double value = (double)bytes / 1024;

	if (bytes == UNKNOWN)
		return label("-");
	if (bytes < 1024)
		return label("%" PRIu64 " B", bytes);
	for (; value >= 1024; prefix++)
		value /= 1024;
	return label("%.*f %ciB", value < 100 && value != (int)value, value,
		     *prefix);
}

struct label counted(uint64_t count, const char *noun)
{
	const char *plural = noun[strlen(noun) - 1] == 'h' ? "es" : "s";

	return label("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : plural);
}

static struct label calendar(uint64_t wall_ns, const char *format,
			     struct tm *(*split)(const time_t *, struct tm *))
{
	time_t seconds = (time_t)(wall_ns / NS_PER_S);
	struct label made = { "-" };
	struct tm parts;

	if (wall_ns != UNKNOWN && split(&seconds, &parts))
		strftime(made.text, sizeof(made.text), format, &parts);
	return made;
}

struct label time_utc(uint64_t wall_ns)
{
	return label("%s.%06uZ", calendar(wall_ns, "%FT%T", gmtime_r).text,
		     (unsigned int)(wall_ns % NS_PER_S / NS_PER_US));
}

struct label time_local(uint64_t wall_ns)
{
	return calendar(wall_ns, "%F %T", localtime_r);
}

struct label time_of_day(uint64_t wall_ns)
{
	return calendar(wall_ns, "%T", localtime_r);
}

struct label elapsed(uint64_t ns)
{
	uint64_t tenths = (ns + NS_PER_S / 20) / (NS_PER_S / 10);
	unsigned int second = tenths / 10 % 60, minute = tenths / 600 % 60;
	struct label part = { "" };

	if (tenths % 10)
		part = label(".%u", (unsigned int)(tenths % 10));
	if (tenths < 36000)
		return label("%u:%02u%s", minute, second, part.text);
	return label("%" PRIu64 ":%02u:%02u%s", tenths / 36000, minute, second,
		     part.text);
}

#define DIGITS "0123456789."
#define BLANKS " \t"

/* Take a number and the word after it from @text, with the blanks around both. */
static bool take_quantity(const char **text, double *value, struct label *unit)
{
	const char *at = *text + strspn(*text, BLANKS);
	size_t length = strspn(at, DIGITS);
	char *end;

	/* strtod() alone would also take signs, exponents, hex and "inf". */
	*value = strtod(at, &end);
	if (!length || end != at + length)
		return false;
	at = end + strspn(end, BLANKS);
	length = strcspn(at, DIGITS BLANKS);
	*unit = label("%.*s", (int)length, at);
	*text = at + length + strspn(at + length, BLANKS);
	return true;
}

static uint64_t time_unit_ns(const char *name)
{
	const struct time_unit *unit;

	for_each(unit, time_units, ARRAY_SIZE(time_units)) {
		if (!strcasecmp(name, unit->name))
			return unit->ns;
		for (const char *const *other = unit->others; *other; other++)
			if (!strcasecmp(name, *other))
				return unit->ns;
	}
	return 0;
}

bool parse_duration(const char *text, uint64_t bare_unit_ns, uint64_t *ns)
{
	uint64_t unit_ns, larger_ns = UNKNOWN;
	double value, sum_ns = 0.5;
	struct label unit;

	do {
		if (!take_quantity(&text, &value, &unit))
			return false;
		unit_ns = time_unit_ns(unit.text);
		if (!*unit.text && !*text && larger_ns == UNKNOWN)
			unit_ns = bare_unit_ns;
		sum_ns += value * (double)unit_ns;
		if (!unit_ns || unit_ns >= larger_ns ||
		    sum_ns >= (double)INT64_MAX)
			return false;
		larger_ns = unit_ns;
	} while (*text);
	*ns = (uint64_t)sum_ns;
	return true;
}

uint64_t parse_size(const char *text)
{
	static const char *const units[] = { "",  "K",	 "M",	"G",
					     "",  "KiB", "MiB", "GiB",
					     "B", "KB",	 "MB",	"GB" };
	struct label unit;
	double value;

	if (!take_quantity(&text, &value, &unit) || *text || value >= 1e10)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcasecmp(unit.text, units[i]))
			return (uint64_t)(value * (1 << (i % 4 * 10)));
	return 0;
}

bool parse_time(const char *text, uint64_t *wall_ns)
{
	uint64_t fraction_ns = 0, digit_ns = NS_PER_S;
	struct tm parts = {}, zone = {};
	int64_t seconds;

	text = strptime(text, "%Y-%m-%d", &parts);
	text = text && (*text == 'T' || *text == ' ') ?
		       strptime(text + 1, "%H:%M:%S", &parts) :
		       NULL;
	if (!text)
		return false;
	if (*text == '.') {
		while (isdigit((unsigned char)*++text)) {
			digit_ns /= 10;
			fraction_ns += (*text - '0') * digit_ns;
		}
	}
	text = strptime(text, "%z", &zone);
	seconds = (int64_t)timegm(&parts) - zone.tm_gmtoff;
	*wall_ns = (uint64_t)seconds * NS_PER_S + fraction_ns;
	return text && !*text && (uint64_t)seconds < INT64_MAX / NS_PER_S;
}
