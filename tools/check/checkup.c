// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "check/rules.h"

#define DAY_NS (86400 * NS_PER_S)

/* What a rule needs before it is worth asking. */
enum need {
	NEEDS_NOTHING,
	NEEDS_COUNTING,
	NEEDS_REQUESTS,
	NEEDS_EVENTS
};

/* A cause comes before the slow requests that it explains. */
static const struct rule {
	const char *subject;
	enum need need;
	const char *(*judge)(struct exam *exam);
} rules[] = {
	{ "link", NEEDS_NOTHING, rule_link },
	{ "stuck requests", NEEDS_COUNTING, rule_stuck },
	{ "errors", NEEDS_REQUESTS, rule_errors },
	{ "timeouts", NEEDS_COUNTING, rule_timeouts },
	{ "supply voltage", NEEDS_NOTHING, rule_supply },
	{ "temperature", NEEDS_NOTHING, rule_temperature },
	{ "throughput", NEEDS_REQUESTS, rule_throughput },
	{ "queueing", NEEDS_REQUESTS, rule_queueing },
	{ "write speed", NEEDS_REQUESTS, rule_writes },
	{ "flush speed", NEEDS_REQUESTS, rule_flushes },
	{ "stalls", NEEDS_REQUESTS, rule_stalls },
	{ "recurring stalls", NEEDS_EVENTS, rule_period },
	{ "waking from idle", NEEDS_EVENTS, rule_idle },
};

const char too_little_io[] = "too little I/O";
const char iostats_is_off[] = "iostats is off";
const char not_read[] = "not read";
const char no_sensor[] = "no sensor";

const char *severity_name(enum severity severity)
{
	static const char *const names[] = { "info", "warning", "error" };

	return names[severity];
}

void raise_finding(struct exam *exam, const char *id, enum severity severity,
		   const char *evidence, ...)
{
	struct checkup *checkup = exam->checkup;
	struct finding *finding =
		APPEND(checkup->findings, checkup->finding_count);

	finding->id = id;
	finding->severity = severity;
	WORDS_FORMAT(&finding->text, evidence);
}

void advise(struct exam *exam, const char *advice, ...)
{
	struct checkup *checkup = exam->checkup;

	WORDS_FORMAT(&checkup->findings[checkup->finding_count - 1].advice,
		     advice);
}

static uint64_t age_ns(const struct exam *exam, uint64_t then_ns)
{
	uint64_t now_ns = exam->snapshot->time_ns;

	return now_ns - min_u64(then_ns, now_ns);
}

enum severity unless_old(const struct exam *exam, uint64_t last_ns,
			 enum severity severity)
{
	if (exam->snapshot->since_load && age_ns(exam, last_ns) > DAY_NS)
		return SEVERITY_INFO;
	return severity;
}

struct label time_since(const struct exam *exam, uint64_t then_ns)
{
	return duration(max_u64(age_ns(exam, then_ns) / NS_PER_S, 1) *
			NS_PER_S);
}

const struct event *next_event(const struct exam *exam,
			       enum blklat_event_kind kind,
			       const struct event *after)
{
	const struct event *events = exam->snapshot->events;
	size_t i = after ? (size_t)(after - events) + 1 : exam->first_event;

	for (; i < exam->snapshot->event_count; i++)
		if (events[i].kind == kind &&
		    !strcmp(events[i].disk, exam->disk->name))
			return &events[i];
	return NULL;
}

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
		return "the disk is switched off";
	if (need >= NEEDS_REQUESTS && !disk_requests(disk) &&
	    !disk_count(disk, OP_ERRORS))
		return "no I/O yet";
	if (need >= NEEDS_EVENTS && disk->trouble.slow &&
	    !exam->snapshot->has_events)
		return "the event log needs root";
	return NULL;
}

/* Stable, so that findings of one severity stay in the order of the rules. */
static void sort_worst_first(struct checkup *checkup)
{
	struct finding *findings = checkup->findings, moved;
	size_t i, to;

	for (i = 1; i < checkup->finding_count; i++) {
		moved = findings[i];
		for (to = i; to && findings[to - 1].severity < moved.severity;
		     to--)
			findings[to] = findings[to - 1];
		findings[to] = moved;
	}
}

struct checkup checkup_disk(const struct timeline *timeline,
			    const struct disk *disk)
{
	struct checkup checkup = {};
	struct exam exam = { timeline,	       timeline_track(timeline, disk),
			     &timeline->total, disk,
			     &checkup,	       0 };
	const struct rule *rule;
	const char *why;
	size_t before;

	skip_earlier_disks(&exam);
	for (rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		before = checkup.finding_count;
		why = unmet_need(&exam, rule->need) ?: rule->judge(&exam);
		if (checkup.finding_count == before)
			*APPEND(checkup.subjects, checkup.subject_count) =
				(struct subject){ rule->subject, why };
	}
	sort_worst_first(&checkup);
	return checkup;
}

void checkup_free(struct checkup *checkup)
{
	struct finding *finding;

	for_each_finding(finding, checkup) {
		words_clear(&finding->text);
		words_clear(&finding->advice);
	}
	free(checkup->findings);
	free(checkup->subjects);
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
