// SPDX-License-Identifier: GPL-2.0-only
/* The disk works for want of memory: it swaps, or reads again what was dropped. */
#include <inttypes.h>
#include <string.h>

#include "check/cause.h"

/* Of the disk's work; and with less than the second share of the time, it is idle. */
#define MUCH_OF_THE_WORK 0.4
#define LEAST_BUSY 0.1
/* It lasted two intervals of a second; and this part of the run, or the time after. */
#define MIN_SHORTAGE_NS (1800 * NS_PER_MS)
#define LEAST_PART 0.1
#define LONG_SHORTAGE_NS (30 * NS_PER_S)

static double memory_ns(const struct moment *moment)
{
	const struct owner *owner;
	double ns = 0;

	for_each_owner(owner, &moment->owners)
		if (owner_is_memory(owner))
			ns += (double)owner->amounts[AMOUNT_BUSY_NS];
	return ns;
}

static bool is_short_of_memory(const struct moment *moment)
{
	return memory_ns(moment) > MUCH_OF_THE_WORK * senders_ns(moment) &&
	       senders_ns(moment) >= LEAST_BUSY * (double)moment->watched_ns;
}

/* The one that cost most. If memory was not short at times, it was at others. */
static const struct owner *main_limit(const struct moment *moment)
{
	const struct owner *owner, *most = NULL;

	for_each_owner(owner, &moment->owners)
		if (owner_is_memory(owner) &&
		    (!most || (!most->limit && owner->limit) ||
		     (owner->limit && owner->amounts[AMOUNT_BUSY_NS] >
					      most->amounts[AMOUNT_BUSY_NS])))
			most = owner;
	return most;
}

static void tell_cgroup_limit(const struct owner *limit,
			      struct evidence *evidence)
{
	bool high = limit->kind == LIMIT_MEMORY_HIGH;
	const char *file = high ? "memory.high" : "memory.max";
	WORDS(group);
	WORDS(path);

	cite(evidence, " at the %s of %s (%s)", file,
	     *limit->cgroup ?
		     words_name(&group, "%s", basename(limit->cgroup)) :
		     "its cgroup",
	     binary_size(limit->limit).text);
	suggest(evidence,
		"The disk is not at fault. If the machine can spare the memory, raise that limit.");
	if (*limit->cgroup)
		suggest_command(evidence, "echo %" PRIu64 " | sudo tee %s",
				2 * limit->limit,
				words_argument(&path, "/sys/fs/cgroup%s/%s",
					       limit->cgroup, file));
	advise(evidence, "systemd sets it from Memory%s=.",
	       high ? "High" : "Max");
}

static void tell_ram(const struct owner *limit, struct evidence *evidence)
{
	if (!limit->limit) {
		cite(evidence, ", after memory was short earlier");
		suggest(evidence,
			"The disk is not at fault, and this ends once those pages are back.");
		return;
	}
	cite(evidence, ", because the machine's %s of RAM is too little",
	     binary_size(limit->limit).text);
	suggest(evidence,
		"The disk is not at fault. Run less at once, or add RAM. See what uses most.");
	suggest_command(evidence, "ps -eo rss,comm --sort=-rss | head");
}

static void tell_memory(const struct moment *shortage,
			const struct owner *limit, struct evidence *evidence)
{
	uint64_t reread = limit->amounts[AMOUNT_READ];
	uint64_t swapped = limit->amounts[AMOUNT_WRITTEN_OUT];
	WORDS(who);

	cite(evidence,
	     swapped >= reread ?
		     "%s swapped %s" :
		     "%s read %s again that had just been dropped from memory",
	     *limit->name   ? words_name(&who, "%s", limit->name) :
	     limit->program ? "The program" :
			      "Programs",
	     binary_size(max_u64(swapped, reread)).text);
	if (limit->kind == LIMIT_RAM)
		tell_ram(limit, evidence);
	else
		tell_cgroup_limit(limit, evidence);
	cite(evidence, ". For %s, that was %s of the disk's work.",
	     duration(shortage->watched_ns).text,
	     percentage(memory_ns(shortage) / senders_ns(shortage)).text);
}

enum answer judge_memory(const struct exam *exam, const struct episode *episode,
			 struct evidence *evidence)
{
	const struct moment *first = episode->first ?: exam->own, *at;
	size_t count = episode->first ? (size_t)(episode->last - first + 1) :
					exam->track->moment_count;
	SCOPED(moment, shortage) = {};
	const struct owner *limit;
	double length_ns = 0;

	if (!senders_ns(&exam->sum))
		return cannot_tell(evidence, only_root_sees_owners);
	for_each(at, first, count) {
		length_ns += (double)at->watched_ns;
		if (is_short_of_memory(at))
			moment_add(&shortage, at);
	}
	limit = main_limit(&shortage);
	if (!limit || shortage.watched_ns < MIN_SHORTAGE_NS)
		return NO;
	if (episode->first ? 2 * (double)shortage.watched_ns < length_ns :
			     shortage.watched_ns < LONG_SHORTAGE_NS &&
				     (double)shortage.watched_ns <
					     LEAST_PART * length_ns)
		return NO;
	/* Another's limit is none of the program's business, unless that crowds it. */
	if (program_waits(exam) && limit->kind != LIMIT_RAM &&
	    !limit->program && !others_had_most(exam, &shortage))
		return NO;

	tell_memory(&shortage, limit, evidence);
	if (2 * memory_ns(&shortage) < senders_ns(&exam->sum))
		evidence->explains = 0;
	else
		explain_short_waits(exam, evidence);
	return SURE;
}
