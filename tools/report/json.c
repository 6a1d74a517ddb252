// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "report/report.h"
#include "view/checkup.h"

static json_t *slowdown_json(const struct slowdown *slowdown)
{
	bool bounded = slowdown->class.size < op_sizes(slowdown->class.op) - 1;
	const struct moment *last = slowdown->last;
	json_t *object = json_object();

	json_set(object, "first", json_figure(slowdown->first->first));
	json_set(object, "last",
		 json_figure(last->first + last->intervals - 1));
	json_set(object, "from_ns", json_figure(slowdown->first->from_ns));
	json_set(object, "to_ns", json_figure(last->to_ns));
	json_set(object, "time", json_time(last->time_ns));
	json_set(object, "op", json_string(op_name(slowdown->class.op)));
	json_set(object, "max_bytes",
		 json_figure(
			 bounded ? blklat_size_max_bytes(slowdown->class.size) :
				   UNKNOWN));
	json_set(object, "mean_ns", json_figure(slowdown->worst_ns));
	json_set(object, "usual_ns", json_figure(slowdown->baseline_ns));
	json_set(object, "finding", json_string(finding_id(slowdown->finding)));
	return object;
}

static void add_track(json_t *disk, const struct track *track,
		      const struct checkup *checkup)
{
	json_t *slowdowns = json_array(), *gaps = json_array();
	struct period gap;
	const struct slowdown *slowdown;

	for_each_slowdown(slowdown, checkup)
		json_append(slowdowns, slowdown_json(slowdown));
	json_set(disk, "slowdowns", slowdowns);
	for (size_t at = 0; (gap = track_next_gap(track, &at)).to_ns;)
		json_append(gaps,
			    json_pack("{so so}", "from", json_time(gap.from_ns),
				      "to", json_time(gap.to_ns)));
	json_set(disk, "gaps", gaps);
	json_set(disk, "restarts", json_figure(track->restarts));
	json_set(disk, "gone", json_boolean(track->gone));
	/* The module's memory is not recorded. */
	json_object_del(disk, "memory");
}

static json_t *capture_json(const struct judgement *judgement)
{
	const struct timeline *capture = judgement->timeline;
	const struct snapshot *total = &capture->total;
	json_t *object = checkups_json(judgement, JSON_EVENTS);
	json_t *disks = json_object_get(object, "disks");

	json_object_del(object, "schema");
	json_set(object, "module",
		 json_pack("{so}", "version",
			   json_text(total->host.module_version)));
	json_set(object, "file", json_text(capture->name));
	json_set(object, "start_time", json_time(capture->start_time_ns));
	json_set(object, "window_ns", json_figure(timeline_length_ns(capture)));
	json_set(object, "intervals", json_figure(capture->interval_count));
	json_set(object, "cut_off", json_boolean(capture->cut_off));
	if (!total->has_events) {
		json_set(object, "events", json_null());
		json_set(object, "events_dropped", json_null());
	}
	for (size_t i = 0; i < total->disk_count; i++)
		add_track(json_array_get(disks, i), &capture->tracks[i],
			  &judgement->checkups[i]);
	return object;
}

static json_t *value_json(double value, enum unit unit)
{
	if (isnan(value))
		return json_null();
	if (unit == UNIT_SHARE || unit == UNIT_CELSIUS || unit == UNIT_REAL)
		return json_real(value);
	return json_figure((uint64_t)fmin(value + 0.5, 0x1p63));
}

static json_t *row_json(const struct comparison *comparison, struct row row)
{
	static const char *const phases[] = { "", "large_", "small_",
					      "commit_" };
	const struct measure *measure = &measures[row.measure];
	json_t *values = json_array(), *ratios = json_array();
	enum blklat_op op = row.group->op;
	const struct run *run;

	for_each_run(run, comparison) {
		json_append(values,
			    value_json(row_value(row, run), measure->unit));
		json_append(ratios,
			    value_json(row_ratio(row, run), UNIT_SHARE));
	}
	return json_pack("{so ss+ so so}", "op",
			 json_text(op < OPS ? op_name(op) : ""), "measure",
			 phases[row.group->phase], measure->key, "values",
			 values, "ratios", ratios);
}

static json_t *run_json(const struct run *run)
{
	json_t *object = json_pack("{so}", "label", json_text(run->label));

	for (enum fact fact = 0; fact < FACTS; fact++)
		json_set(object, fact_names[fact],
			 json_text(words_text(&run->facts[fact])));
	json_set(object, "same_load", json_boolean(run->same_load));
	json_set(object, "slow",
		 run->slow_factor ?
			 json_pack("{ss sf}", "op", op_name(run->slow_op),
				   "factor", run->slow_factor) :
			 json_null());
	return object;
}

static json_t *comparison_json(const struct comparison *comparison)
{
	json_t *runs = json_array(), *rows = json_array();
	json_t *differs = json_array();

	for (size_t i = 0; i < comparison->run_count; i++)
		json_append(runs, run_json(&comparison->runs[i]));
	for (enum fact fact = 0; fact < FACTS; fact++)
		if (fact_differs(comparison, fact))
			json_append(differs, json_string(fact_names[fact]));
	for (size_t i = 0; i < comparison->row_count; i++)
		json_append(rows, row_json(comparison, comparison->rows[i]));
	return json_pack("{so so so}", "runs", runs, "differs", differs, "rows",
			 rows);
}

json_t *report_json(const struct comparison *comparison)
{
	json_t *captures = json_array();

	for (size_t i = 0; i < comparison->capture_count; i++)
		json_append(captures, capture_json(&comparison->judgements[i]));
	return json_pack("{si so so}", "schema", JSON_SCHEMA, "captures",
			 captures, "comparison",
			 comparison->across ? comparison_json(comparison) :
					      json_null());
}
