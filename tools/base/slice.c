// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <time.h>

#include "base/print.h"
#include "base/slice.h"

#define DAY_S 86400
/* The history's newest interval is still under way. */
#define UNNOTICED_NS (15 * NS_PER_S)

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

/* Returns what is wrong with @text, or NULL. */
static const char *parse_when(const char *text, uint64_t base_ns, uint64_t *ns)
{
	static const char *const formats[] = {
		"%F %T",	"%F %R",     "%F", "yesterday %T",
		"yesterday %R", "yesterday", "%T", "%R",
	};
	time_t now = clock_face(wall_clock_ns()), base = clock_face(base_ns);
	const char *const *format, *rest;
	struct tm parts;
	time_t face;

	if (parse_duration(text, 0, ns)) {
		*ns = excess(wall_clock_ns(), *ns);
		return NULL;
	}
	for_each(format, formats, ARRAY_SIZE(formats)) {
		face = **format == 'y' ? now - DAY_S : base;
		gmtime_r(&(time_t){ face - face % DAY_S }, &parts);
		rest = strptime(text, *format, &parts);
		face = timegm(&(struct tm[]){ parts }[0]);
		if (!rest || *rest || gmtime(&face)->tm_mday != parts.tm_mday ||
		    face >= (time_t)(INT64_MAX / NS_PER_S))
			continue;
		if (strlen(*format) == 2 && strchr(text, ':') && face < base &&
		    face + DAY_S <= now)
			face += DAY_S;
		return when_shown(face, ns);
	}
	if (parse_time(text, ns))
		return NULL;
	return "is not a time like 03:00, \"yesterday 23:00\" or \"2026-01-31 03:00:15\", nor an age like 90m";
}

void slice_resolve(struct slice *slice, uint64_t base_ns)
{
	struct period asked = { 0, UNKNOWN };

	slice->faulty = slice->since;
	if (slice->since)
		slice->fault =
			parse_when(slice->since, base_ns, &asked.from_ns);
	if (slice->until && !slice->fault) {
		slice->faulty = slice->until;
		slice->fault = parse_when(
			slice->until, asked.from_ns ?: base_ns, &asked.to_ns);
	}
	if (!slice->fault && asked.to_ns <= asked.from_ns)
		slice->fault = "is not later than the start";
	slice->asked = slice->fault ? (struct period){ UNKNOWN, 0 } : asked;
}

int slice_explain(const struct slice *slice, const char *source,
		  struct period found)
{
	const struct period *asked = &slice->asked, *kept = &slice->kept;
	uint64_t now_ns = wall_clock_ns();
	bool late = slice->since &&
		    asked->from_ns + UNNOTICED_NS < found.from_ns;
	bool early = (slice->until || (slice->since && slice->ongoing)) &&
		     found.to_ns + UNNOTICED_NS < min_u64(asked->to_ns, now_ns);

	if (slice->fault)
		fail("\"%s\" %s", slice->faulty, slice->fault);
	else if (!found.to_ns && asked->from_ns > now_ns)
		fail("%s is in the future; last night is \"yesterday 23:00\"",
		     time_local(asked->from_ns).text);
	else if (!found.to_ns)
		fail("nothing is kept of that time%s",
		     asked->from_ns > kept->from_ns &&
				     asked->to_ns < kept->to_ns ?
			     ", which falls in a gap" :
			     "");
	else if ((late && found.from_ns > kept->from_ns + UNNOTICED_NS) ||
		 (early && found.to_ns < kept->to_ns))
		fail("a part of that time falls in a gap, and is left out");
	else if (late || early || (slice->until && asked->to_ns > now_ns))
		fail("only a part of that time is kept");
	else
		return 0;
	remedy("%s reaches from %s to %s.", source,
	       time_local(kept->from_ns).text, time_local(kept->to_ns).text);
	return slice->fault || !found.to_ns ? EXIT_UNABLE : 0;
}
