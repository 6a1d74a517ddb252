// SPDX-License-Identifier: GPL-2.0-only
/* Whether our own load may write, and whether a forced speed came through it. */
#include "check/inquiry.h"
#include "link/board.h"

#define OF_THE_LINK                                              \
	(ID(LINK_DOWN) | ID(LINK_UNSTABLE) | ID(LINK_DEGRADED) | \
	 ID(LINK_LAPSED) | ID(LINK_ERRORS))
/* A marginal link could be behind any of these. */
#define DOUBTS                                                                 \
	(ID(STUCK) | ID(TIMEOUTS) | ID(RETRIES) | ID(RESETS) | ID(IO_ERRORS) | \
	 ID(DISK_LOST) | ID(UNDERVOLTAGE) | ID(LINK_ERRORS) |                  \
	 ID(LINK_CHANGED))

#define RISKS_TO_DATA                                                   \
	(ID(LINK_DOWN) | ID(LINK_UNSTABLE) | ID(STUCK) | ID(TIMEOUTS) | \
	 ID(RETRIES) | ID(RESETS) | ID(IO_ERRORS) | ID(DISK_LOST) |     \
	 ID(UNDERVOLTAGE))
/* A small drive takes about this long to get as hot as it will. */
#define HEATING_NS (300 * NS_PER_S)

static const struct finding *worst_among(const struct checkup *checkup,
					 uint64_t findings)
{
	const struct finding *finding;

	for_each_finding(finding, checkup)
		if (findings & 1ULL << finding->kind)
			return finding;
	return NULL;
}

const struct finding *why_not_to_write(const struct checkup *checkup)
{
	const struct finding *risk = worst_among(checkup, RISKS_TO_DATA);

	return risk && risk->severity > SEVERITY_INFO ? risk : NULL;
}

static void tell_safe(const struct exam *exam, struct latches latches,
		      struct words *why)
{
	const struct link *link = &exam->disk->link;
	uint64_t read_back = exam->disk->load.read_back.bytes;

	words_add(
		why,
		"Yes, as far as %s of reads%s can show: the link stayed at %s, no request failed, ",
		duration(exam->disk->window_ns).text,
		read_back ? " and writes" : "", link_label(link).text);
	if (read_back)
		words_add(why, "%s was read back as written, ",
			  binary_size(read_back).text);
	words_add(
		why, "and %s%s.",
		link_counts_errors(link) ?
			"no link error was counted" :
		latches.one_end ?
			"the error bits, which only one end has, were clear before and after" :
			"its error bits were clear before and after, at both ends",
		exam->snapshot->host.supply == SENSOR_READ ?
			", with no undervoltage" :
			"");
	if (!read_back)
		words_say(why, "Writes were not tested: use --write for that.");
	if (exam->disk->window_ns < HEATING_NS)
		words_say(why,
			  "To test it hot without wear, use --load --for 5m.");
}

/* Returns the answer as in JSON, and says in @why what it rests on. */
static const char *judge_safety(const struct exam *exam,
				const struct checkup *checkup,
				const struct board *board, struct words *why)
{
	const struct link *link = &exam->disk->link;
	const struct finding *fault = worst_among(checkup, OF_THE_LINK);
	const struct finding *doubt = worst_among(checkup, DOUBTS);
	WORDS(kinds);
	WORDS(clearing);
	struct latches latches = link_latches(link, &kinds, &clearing);

	/* A speed that was never tried has not failed. */
	if (fault && fault->severity > SEVERITY_INFO &&
	    link_judge(link).cause != CAUSE_NOT_APPLIED) {
		words_add(
			why,
			"No. The link was at %s and had a fault: see [%s] above.",
			link_label(link).text,
			fault->explained_by ?: fault->id);
		return "no";
	}
	if (link_judge(link).gen < board->max_gen ||
	    !disk_requests(exam->disk)) {
		words_add(why, "Not tested: %s ran at %s.",
			  counted(disk_requests(exam->disk), "request").text,
			  link_label(link).text);
		return "unknown";
	}
	if (worst_among(checkup, ID(CORRUPT))) {
		words_add(
			why,
			"No. Data came back wrong at %s: see [corrupt] above. The same test at Gen%u would tell whether the speed is to blame.",
			link_label(link).text, board->certified_gen);
		return "no";
	}
	if (doubt) {
		words_add(
			why,
			"Cannot tell. It trained, but see [%s] above. The same test at Gen%u would tell whether the speed is to blame.",
			doubt->id, board->certified_gen);
		return "unknown";
	}
	if (!link_counts_errors(link) && (latches.set || !latches.kept)) {
		words_add(why, "Cannot tell yet. It trained, but ");
		if (latches.set)
			words_add(
				why,
				"old error bits would hide new errors. Clear them with %s, and test again.",
				words_text(&clearing));
		else
			words_add(
				why,
				"its errors cannot be seen: they are not counted, and a hop has no error bits to read.");
		return "unknown";
	}
	tell_safe(exam, latches, why);
	return "yes";
}

void answer_safety(const struct exam *exam, struct checkup *checkup)
{
	const struct board *board = exam->disk->link.board;

	if (!board || board->type != exam->disk->link.type ||
	    !track_has_load(exam->track))
		return;
	words_add(&checkup->safety, "Is Gen%u safe for %s? ", board->max_gen,
		  exam->disk->name);
	checkup->safe = judge_safety(exam, checkup, board, &checkup->safety);
}
