// SPDX-License-Identifier: GPL-2.0-only
/* From a timeline to episodes, to causes, to findings. */
#include <stdlib.h>

#include "check/inquiry.h"

struct checkup checkup_disk(const struct timeline *timeline,
			    const struct disk *disk)
{
	struct checkup checkup = {};
	SCOPED(exam, exam) = exam_of(timeline, disk);
	SCOPED(inquiry, inquiry) = { &exam, .checkup = &checkup };

	note_unmet_needs(&inquiry);
	inquire(&inquiry);
	tell_findings(&inquiry);
	list_checks(&inquiry);
	answer_safety(&exam, &checkup);
	return checkup;
}

static void wording_free(struct wording *wording)
{
	words_clear(&wording->text);
	words_clear(&wording->suggestion);
	words_clear(&wording->command);
	words_clear(&wording->further);
	words_clear(&wording->advice);
}

void checkup_free(struct checkup *checkup)
{
	struct finding *finding;
	struct words *reason;

	for_each_finding(finding, checkup) {
		wording_free(&finding->plain);
		wording_free(&finding->marked);
	}
	for_each(reason, checkup->reasons, checkup->reason_count)
		words_clear(reason);
	free(checkup->findings);
	free(checkup->subjects);
	free(checkup->slowdowns);
	free(checkup->reasons);
	words_clear(&checkup->safety);
}

bool checkup_has_fault(const struct checkup *checkup)
{
	return checkup->finding_count &&
	       checkup->findings[0].severity > SEVERITY_INFO;
}

struct judgement judge(const struct timeline *timeline)
{
	const struct snapshot *total = &timeline->total;
	struct judgement judgement = { timeline,
				       alloc_zeroed(total->disk_count,
						    sizeof(struct checkup)) };

	for (size_t i = 0; i < total->disk_count; i++)
		judgement.checkups[i] =
			checkup_disk(timeline, &total->disks[i]);
	return judgement;
}

const struct checkup *checkup_of(const struct judgement *judgement,
				 const struct disk *disk)
{
	return &judgement->checkups[disk - judgement->timeline->total.disks];
}

bool judgement_has_fault(const struct judgement *judgement)
{
	const struct disk *disk;

	for_each_disk(disk, &judgement->timeline->total)
		if (timeline_shows(judgement->timeline, disk) &&
		    checkup_has_fault(checkup_of(judgement, disk)))
			return true;
	return false;
}

void judgement_free(struct judgement *judgement)
{
	for (size_t i = 0; i < judgement->timeline->total.disk_count; i++)
		checkup_free(&judgement->checkups[i]);
	free(judgement->checkups);
}

const char *finding_id(enum finding_kind kind)
{
	return finding_rows[kind].id;
}

const char *finding_title(const struct finding *finding)
{
	return finding_rows[finding->kind].title;
}

bool finding_is_slowness(const struct finding *finding,
			 const struct checkup *checkup)
{
	const struct slowdown *slowdown;

	for_each_slowdown(slowdown, checkup)
		if (slowdown->finding == finding->kind)
			return true;
	return 1ULL << finding->kind & (AVERAGES | ID(PERIODIC_STALLS)) ||
	       finding_names_cause(finding);
}

bool finding_names_cause(const struct finding *finding)
{
	return finding_rows[finding->kind].names_cause;
}

const char *severity_name(enum severity severity)
{
	static const char *const names[] = { "info", "warning", "error" };

	return names[severity];
}
