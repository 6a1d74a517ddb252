// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/units.h"

/* Those that are shown come first, each with the figure at which it ends. */
static const struct time_unit {
	const char *name;
	uint64_t ns;
	double below;
} time_units[] = {
	{ "ns", 1, 999.5 },
	{ "us", NS_PER_US, 999.5 },
	{ "ms", NS_PER_MS, 999.5 },
	{ "s", NS_PER_S, 599.5 },
	{ "min", 60 * NS_PER_S, 119.5 },
	{ "h", 3600 * NS_PER_S, 71.95 },
	{ "d", 86400 * NS_PER_S, 1e9 },
	{ "m", 60 * NS_PER_S, 0 },
	{ "\xc2\xb5s", NS_PER_US, 0 },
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

bool parse_duration(const char *text, uint64_t bare_unit_ns, uint64_t *ns)
{
	size_t digits = strspn(text, "0123456789."), i;
	uint64_t unit_ns = 0;
	double value;
	char *name;

	/* strtod() alone would also take signs, exponents, hex and "inf". */
	value = strtod(text, &name);
	if (!digits || name != text + digits)
		return false;

	name += *name == ' ';
	if (!*name)
		unit_ns = bare_unit_ns;
	for (i = 0; i < ARRAY_SIZE(time_units); i++)
		if (!strcasecmp(name, time_units[i].name))
			unit_ns = time_units[i].ns;

	value = value * (double)unit_ns + 0.5;
	if (!unit_ns || value >= (double)INT64_MAX)
		return false;
	*ns = (uint64_t)value;
	return true;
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
