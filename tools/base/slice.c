// SPDX-License-Identifier: GPL-2.0-only
#include "base/print.h"
#include "base/slice.h"
#include "base/when.h"

/* The history's newest interval is still under way. */
#define UNNOTICED_NS (15 * NS_PER_S)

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

bool slice_is_near(const struct slice *slice, uint64_t from_ns, uint64_t to_ns)
{
	return excess(from_ns, slice->margin_ns) < slice->asked.to_ns &&
	       to_ns >= excess(slice->asked.from_ns, slice->margin_ns);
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
