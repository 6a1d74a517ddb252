// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "model/pace.h"
#include "view/checkup.h"
#include "view/owners.h"
#include "view/program.h"

/* A threshold that the drive lacks is 0. */
static json_t *threshold_json(int32_t millidegrees)
{
	return millidegrees ? json_real(millidegrees / 1000.0) : json_null();
}

static json_t *temperature_json(const struct temperature *heat)
{
	if (heat->state != SENSOR_READ)
		return json_null();
	return json_pack("{sf sf sf so so}", "first_c", heat->first_mc / 1000.0,
			 "last_c", heat->last_mc / 1000.0, "peak_c",
			 heat->peak_mc / 1000.0, "warning_c",
			 threshold_json(heat->warning_mc), "critical_c",
			 threshold_json(heat->critical_mc));
}

static json_t *phase_json(const struct track *track, enum blklat_op op,
			  enum load_phase phase)
{
	PACE(pace, track, op, phase);

	return json_pack(
		"{ss so sf so so so sf so so}", "op", op_name(op), "mean_bytes",
		json_figure(pace.mean_bytes < 0x1p63 ?
				    (uint64_t)pace.mean_bytes :
				    UNKNOWN),
		"depth", work_depth(pace.work), "window_ns",
		json_figure((uint64_t)fmin(pace.work.ns, 0x1p63)),
		"bytes_per_s",
		json_figure((uint64_t)fmin(work_rate(pace.work), 0x1p63)),
		"ceiling_share",
		pace.ceiling_share < 0 ? json_null() :
					 json_real(pace.ceiling_share),
		"iops", work_iops(pace.work), "percentiles_ns",
		percentiles_json(&pace.device), "others_share",
		isnan(pace.others_share) ? json_null() :
					   json_real(pace.others_share));
}

static json_t *phases_json(const struct track *track)
{
	json_t *phases = json_array();
	enum blklat_op op;

	for_each_op(op) {
		if (!pace_has_phases(track, op))
			continue;
		json_append(phases, phase_json(track, op, LOAD_SEQUENTIAL));
		json_append(phases, phase_json(track, op, LOAD_RANDOM));
	}
	return phases;
}

static json_t *read_back_json(const struct read_back *back)
{
	bool wrong = back->wrong_bytes;

	if (!back->bytes)
		return json_null();
	return json_pack("{so so so so so}", "bytes", json_figure(back->bytes),
			 "wrong_bytes", json_figure(back->wrong_bytes),
			 "misplaced_bytes", json_figure(back->misplaced_bytes),
			 "first_offset",
			 json_figure(wrong ? back->first_offset : UNKNOWN),
			 "first_sector",
			 json_figure(back->first_sector ?: UNKNOWN));
}

/* A phase that writes is null if it did not run. */
static json_t *load_json(const struct track *track, const struct disk *disk)
{
	uint64_t before = UNKNOWN, after = UNKNOWN;
	json_t *load;

	if (!track_has_load(track))
		return json_null();
	load = json_object();
	for (enum load_phase phase = LOAD_SEQUENTIAL; phase < LOAD_VERIFY;
	     phase++) {
		SCOPED(moment, sum) = track_sum(track, phase, ANY);
		enum blklat_op op = phase_op(phase);

		json_set(load, phase_keys[phase],
			 sum.intervals || op == BLKLAT_OP_READ ?
				 phase_json(track, op, phase) :
				 json_null());
	}
	disk_link_errors(disk, &before, &after);
	json_set(load, "read_back", read_back_json(&disk->load.read_back));
	json_set(load, "link_errors_before", json_figure(before));
	json_set(load, "link_errors_after", json_figure(after));
	return load;
}

static json_t *finding_json(const struct finding *finding)
{
	return json_pack("{ss ss so so ss?}", "id", finding->id, "severity",
			 severity_name(finding->severity), "text",
			 json_text(words_text(&finding->plain.text)), "advice",
			 json_text(words_text(&finding->plain.advice)),
			 "explained_by", finding->explained_by);
}

static void add_checkup(json_t *object, const struct judgement *judgement,
			const struct disk *disk)
{
	const struct track *track = timeline_track(judgement->timeline, disk);
	json_t *findings = json_array(), *well = json_array();
	json_t *unchecked = json_array();
	const struct checkup *checkup = checkup_of(judgement, disk);
	const struct finding *finding;
	const struct subject *subject;

	for_each_finding(finding, checkup)
		json_append(findings, finding_json(finding));
	for_each(subject, checkup->subjects, checkup->subject_count) {
		const char *name = subject->name, *why = subject->unchecked_why;

		if (why)
			json_append(unchecked, json_pack("{ss ss}", "subject",
							 name, "why", why));
		else
			json_append(well, json_string(name));
	}
	json_set(object, "findings", findings);
	json_set(object, "not_checked", json_text(why_not_checked(disk) ?: ""));
	json_set(object, "gen3_safe",
		 checkup->safe ?
			 json_pack("{ss so}", "answer", checkup->safe, "text",
				   json_text(words_text(&checkup->safety))) :
			 json_null());
	json_set(object, "well", well);
	json_set(object, "unchecked", unchecked);
	json_set(object, "temperature", temperature_json(&disk->temperature));
	json_set(object, "owners", owners_json(track));
	json_set(object, "phases", phases_json(track));
	json_set(object, "load", load_json(track, disk));
}

json_t *checkups_json(const struct judgement *judgement,
		      unsigned int more_parts)
{
	const struct timeline *timeline = judgement->timeline;
	json_t *document = snapshot_json(&timeline->total,
					 JSON_HISTS | JSON_LINKS | more_parts);
	json_t *disks = json_object_get(document, "disks"), *object;
	size_t i;

	json_set(document, "program", program_json(&timeline->total.program));
	json_array_foreach(disks, i, object)
		add_checkup(object, judgement, &timeline->total.disks[i]);
	return document;
}
