// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "check/rules.h"

#define DAY_NS (86400 * NS_PER_S)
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

struct claim {
	size_t cause;
	const char *symptoms;
	uint64_t from_ns;
	uint64_t to_ns;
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

static struct finding *just_raised(const struct exam *exam)
{
	return &exam->checkup->findings[exam->checkup->finding_count - 1];
}

void cite(struct exam *exam, const char *evidence, ...)
{
	WORDS_FORMAT(&just_raised(exam)->text, evidence);
}

void advise(struct exam *exam, const char *advice, ...)
{
	WORDS_FORMAT(&just_raised(exam)->advice, advice);
}

void happened(struct exam *exam, uint64_t from_ns, uint64_t to_ns)
{
	just_raised(exam)->from_ns = from_ns;
	just_raised(exam)->to_ns = to_ns;
}

void explains(struct exam *exam, const char *ids, uint64_t from_ns,
	      uint64_t to_ns)
{
	size_t cause = exam->checkup->finding_count - 1;

	*APPEND(exam->claims, exam->claim_count) =
		(struct claim){ cause, ids, from_ns, to_ns };
}

bool is_among(const char *id, const char *ids)
{
	for (const char *at = ids; (at = strstr(at, id)); at++)
		if ((at == ids || at[-1] == ' ') &&
		    strcspn(at, " ") == strlen(id))
			return true;
	return false;
}

const struct finding *find_among(const struct checkup *checkup, const char *ids)
{
	const struct finding *finding;

	for_each_finding(finding, checkup)
		if (is_among(finding->id, ids))
			return finding;
	return NULL;
}

static struct finding *cause_of(const struct exam *exam,
				const struct finding *finding)
{
	const struct claim *claim;

	for_each(claim, exam->claims, exam->claim_count)
		if (is_among(finding->id, claim->symptoms) &&
		    (!finding->to_ns || (finding->from_ns >= claim->from_ns &&
					 finding->to_ns <= claim->to_ns)))
			return &exam->checkup->findings[claim->cause];
	return NULL;
}

bool is_claimed(const struct exam *exam, uint64_t time_ns)
{
	return cause_of(exam,
			&(struct finding){ "slow-requests", .from_ns = time_ns,
					   .to_ns = time_ns });
}

/* NULL if it has none, or if the claims go round in a circle. */
static struct finding *first_cause(const struct exam *exam,
				   const struct finding *finding)
{
	struct finding *cause = cause_of(exam, finding);
	size_t left = exam->claim_count;

	while (cause && cause_of(exam, cause))
		cause = left-- ? cause_of(exam, cause) : NULL;
	return cause;
}

static void settle_claims(struct exam *exam)
{
	struct finding *finding, *cause;

	for_each_finding(finding, exam->checkup) {
		cause = first_cause(exam, finding);
		if (!cause)
			continue;
		finding->explained_by = cause->id;
		words_clear(&finding->advice);
		words_say(&cause->symptoms, "%s%s [%s]",
			  cause->symptoms.length ? "" : "It explains this: ",
			  words_text(&finding->text), finding->id);
		if (cause->severity < finding->severity)
			cause->severity = finding->severity;
	}
	free(exam->claims);
}

enum severity unless_old(const struct exam *exam, uint64_t last_ns,
			 enum severity severity)
{
	if (exam->snapshot->since_load &&
	    excess(exam->snapshot->time_ns, last_ns) > DAY_NS)
		return SEVERITY_INFO;
	return severity;
}

struct label time_since(const struct exam *exam, uint64_t then_ns)
{
	uint64_t seconds = excess(exam->snapshot->time_ns, then_ns) / NS_PER_S;

	return duration(max_u64(seconds, 1) * NS_PER_S);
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

static unsigned int rank(const struct finding *finding)
{
	return 2 * finding->severity + !finding->explained_by;
}

/* Stable, so that findings of one severity stay in the order of the rules. */
static void sort_worst_first(struct checkup *checkup)
{
	struct finding *findings = checkup->findings, moved;
	size_t i, to;

	for (i = 1; i < checkup->finding_count; i++) {
		moved = findings[i];
		for (to = i; to && rank(&findings[to - 1]) < rank(&moved); to--)
			findings[to] = findings[to - 1];
		findings[to] = moved;
	}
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
	settle_claims(&exam);
	sort_worst_first(&checkup);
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

bool finding_names_cause(const struct finding *finding)
{
	return is_among(
		finding->id,
		"crowded step-down slow-region held-above queue-settings resets timeouts");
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
