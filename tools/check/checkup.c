// SPDX-License-Identifier: GPL-2.0-only
/* Ask each rule that has what it needs. */
#include <stdlib.h>

#include "check/rules.h"

#define MIN_FOR_PATTERN 20

/* What a rule needs before it is worth asking. */
enum need {
	NEEDS_NOTHING,
	NEEDS_COUNTING,
	NEEDS_REQUESTS,
	NEEDS_TIMES,
	NEEDS_AVERAGES,
	NEEDS_RUN,
	NEEDS_EVENTS
};

/* In the order of blame: the link, recovery, other work, settings, the drive. */
static const struct rule {
	const char *subject;
	enum need need;
	const char *(*judge)(struct exam *exam);
} rules[] = {
	{ "link", NEEDS_NOTHING, rule_link },
	{ "link errors", NEEDS_NOTHING, rule_link_errors },
	{ "stuck requests", NEEDS_COUNTING, rule_stuck },
	{ "errors", NEEDS_REQUESTS, rule_errors },
	{ "timeouts", NEEDS_COUNTING, rule_timeouts },
	{ "supply voltage", NEEDS_NOTHING, rule_supply },
	{ "temperature", NEEDS_NOTHING, rule_temperature },
	{ "crowding", NEEDS_RUN, rule_crowding },
	{ "slow regions", NEEDS_EVENTS, rule_region },
	{ "slow spells", NEEDS_RUN, rule_spells },
	{ "limits above the disk", NEEDS_RUN, rule_limits },
	{ "queue settings", NEEDS_AVERAGES, rule_settings },
	{ "the drive's log", NEEDS_NOTHING, rule_drive },
	{ "throughput", NEEDS_AVERAGES, rule_throughput },
	{ "queueing", NEEDS_AVERAGES, rule_queueing },
	{ "write speed", NEEDS_AVERAGES, rule_writes },
	{ "flush speed", NEEDS_AVERAGES, rule_flushes },
	{ "stalls", NEEDS_TIMES, rule_stalls },
	{ "recurring stalls", NEEDS_EVENTS, rule_period },
	{ "waking from idle", NEEDS_EVENTS, rule_idle },
};

const char too_little_io[] = "too little I/O";
const char iostats_is_off[] = "iostats is off";
const char no_io_yet[] = "no I/O yet";
static const char switched_off[] = "it is switched off in blklat";
static const char untimed[] = "its requests were not timed";
const char threshold_too_high[] =
	"the slow threshold is set too high to show them";
const char not_read[] = "not read";
const char no_sensor[] = "no sensor";
const char too_short_a_run[] = "it takes a longer run of your own work";

static void skip_earlier_disks(struct exam *exam)
{
	const struct event *event;

	for_each_event(event, exam, BLKLAT_EVENT_KIND_DISK)
		if (event->present)
			exam->first_event = event - exam->snapshot->events;
}

static const char *unmet_need(const struct exam *exam, enum need need)
{
	const struct disk *disk = exam->disk;

	if (need >= NEEDS_COUNTING && disk_is_dormant(disk))
		return switched_off;
	if (need >= NEEDS_REQUESTS && !disk_requests(disk) &&
	    !disk_count(disk, OP_ERRORS))
		return no_io_yet;
	if (need >= NEEDS_TIMES &&
	    disk_requests(disk) == disk_count(disk, OP_UNTIMED))
		return untimed;
	/* Its wait is busy time, but in no request's figures. */
	if (need == NEEDS_AVERAGES &&
	    disk->trouble.oldest_stuck_ns >
		    min_u64(disk->busy_ns, disk->window_ns) / 4)
		return "a request has been stuck for much of the time";
	if (need == NEEDS_RUN && exam->snapshot->since_load)
		return "causes need a run: \"sudo blklat check -- sleep 30\" while it slows down";
	if (need >= NEEDS_EVENTS && disk->trouble.slow &&
	    !exam->snapshot->has_events)
		return "the event log needs root";
	return NULL;
}

/* Why a rule that ran and found nothing may have missed something. */
static const char *blind_spot(const struct exam *exam, enum need need)
{
	const struct disk *disk = exam->disk;
	uint64_t moved = disk->ops[BLKLAT_OP_READ].device.count +
			 disk->ops[BLKLAT_OP_WRITE].device.count;

	if (need >= NEEDS_COUNTING && !disk->enabled)
		return switched_off;
	if (need >= NEEDS_TIMES &&
	    disk_count(disk, OP_UNTIMED) > disk_requests(disk) / 2)
		return "most of its requests were not timed";
	if (need == NEEDS_AVERAGES &&
	    find_among(exam->checkup, "crowded step-down"))
		return "averages would hide the slowdown above";
	if (need == NEEDS_EVENTS && moved < MIN_FOR_PATTERN)
		return too_little_io;
	return need == NEEDS_EVENTS ? why_stalls_hide(disk) : NULL;
}

const char *why_not_checked(const struct disk *disk)
{
	if (!disk->enabled)
		return switched_off;
	if (disk_requests(disk) &&
	    disk_requests(disk) == disk_count(disk, OP_UNTIMED))
		return untimed;
	return NULL;
}

struct checkup checkup_disk(const struct timeline *timeline,
			    const struct disk *disk)
{
	struct checkup checkup = {};
	struct exam exam = { .timeline = timeline,
			     .track = timeline_track(timeline, disk),
			     .snapshot = &timeline->total,
			     .disk = disk,
			     .checkup = &checkup };
	const struct rule *rule;

	skip_earlier_disks(&exam);
	for_each(rule, rules, ARRAY_SIZE(rules)) {
		size_t before = checkup.finding_count;
		const char *why = unmet_need(&exam, rule->need) ?:
					  rule->judge(&exam);

		why = why ?: blind_spot(&exam, rule->need);
		if (disk->trouble.away && timeline->total.since_load)
			why = "the disk has gone";
		if (checkup.finding_count == before)
			*APPEND(checkup.subjects, checkup.subject_count) =
				(struct subject){ rule->subject, why };
	}
	settle_findings(&exam);
	answer_safety(&exam);
	return checkup;
}

void checkup_free(struct checkup *checkup)
{
	struct finding *finding;

	for_each_finding(finding, checkup) {
		words_clear(&finding->text);
		words_clear(&finding->advice);
		words_clear(&finding->symptoms);
	}
	free(checkup->findings);
	free(checkup->subjects);
	words_clear(&checkup->link_errors_why);
	words_clear(&checkup->safety);
}

bool checkup_has_fault(const struct checkup *checkup)
{
	return checkup->finding_count &&
	       checkup->findings[0].severity > SEVERITY_INFO;
}

bool timeline_has_fault(const struct timeline *timeline)
{
	const struct disk *disk;

	for_each_disk(disk, &timeline->total) {
		CHECKUP(checkup, timeline, disk);

		if (timeline_shows(timeline, disk) &&
		    checkup_has_fault(&checkup))
			return true;
	}
	return false;
}
