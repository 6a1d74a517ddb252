// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <string.h>

#include "view/events.h"
#include "view/json.h"
#include "view/link.h"

json_t *percentiles_json(const struct hist *hist)
{
	json_t *object = json_object();

	for (size_t i = 0; i < SHOWN_PERCENTILES; i++)
		json_set(object, shown_percentiles[i].name,
			 json_figure(hist_percentile_ns(
				 hist, shown_percentiles[i].percentile)));
	return object;
}

static json_t *hist_json(const struct hist *hist)
{
	json_t *object = json_object(), *buckets = json_array();

	json_set(object, "count", json_figure(hist->count));
	json_set(object, "sum_ns", json_figure(hist->sum_ns));
	json_set(object, "min_ns", json_figure(hist_min_ns(hist)));
	json_set(object, "max_ns", json_figure(hist_max_ns(hist)));
	json_set(object, "mean_ns", json_figure(hist_mean_ns(hist)));
	json_set(object, "percentiles_ns", percentiles_json(hist));
	for (size_t i = 0; hist->count && i < BLKLAT_BUCKETS; i++)
		if (hist->buckets[i])
			json_append(
				buckets,
				json_pack("[ooo]",
					  json_figure(blklat_bucket_from_ns(i)),
					  json_figure(bucket_below_ns(i)),
					  json_figure(hist->buckets[i])));
	json_set(object, "buckets", buckets);
	return object;
}

static json_t *size_json(const struct size_stats *stats, unsigned int size)
{
	return json_pack("{so so so}", "max_bytes",
			 json_figure(size < BLKLAT_SIZES - 1 ?
					     blklat_size_max_bytes(size) :
					     UNKNOWN),
			 "bytes", json_figure(stats->bytes), "device",
			 hist_json(&stats->device));
}

static json_t *op_json(const struct disk *disk, enum blklat_op op)
{
	const struct op_stats *stats = &disk->ops[op];
	json_t *object = json_object(), *sizes = json_array();

	json_set(object, "count", json_figure(op_requests(stats)));
	json_set(object, "bytes", json_figure(stats->bytes));
	for (size_t i = 0; i < OP_COUNTS; i++)
		json_set(object, op_count_name(i),
			 json_figure(op_count(disk, op, i)));
	json_set(object, "device", hist_json(&stats->device));
	json_set(object, "queue", hist_json(&stats->queue));
	json_set(object, "total", hist_json(&stats->total));
	for (size_t i = 0; op_sizes(op) > 1 && i < BLKLAT_SIZES; i++)
		json_append(sizes, size_json(&stats->sizes[i], i));
	json_set(object, "sizes", sizes);
	return object;
}

static json_t *trouble_json(const struct trouble *trouble)
{
	const struct trouble_field *field;
	json_t *object = json_object();

	for_each_trouble_field(field)
		json_set(object, field->key,
			 field->kind == TROUBLE_TIME ?
				 json_time(FIGURE_AT(trouble, field)) :
				 json_figure(FIGURE_AT(trouble, field)));
	json_set(object, "stuck_place",
		 json_text(trouble->stuck ?
				   place_of(trouble->stuck_place)->name :
				   ""));
	json_set(object, "away", json_boolean(trouble->away));
	return object;
}

static void add_hists(json_t *object, const struct disk *disk)
{
	json_t *ops = json_object();
	enum blklat_op op;

	for_each_op(op)
		json_set(ops, op_name(op), op_json(disk, op));
	json_set(object, "busy_ns", json_figure(disk->busy_ns));
	json_set(object, "ops", ops);
}

static json_t *mounts_json(const struct snapshot *snapshot,
			   const struct disk *disk)
{
	json_t *paths = json_array();
	const struct mount_point *mount;

	for_each(mount, snapshot->mounts, snapshot->mount_count)
		if (!strcmp(mount->disk, disk->name))
			json_append(paths, json_text(mount->path));
	return paths;
}

static json_t *disk_json(const struct snapshot *snapshot,
			 const struct disk *disk, unsigned int parts)
{
	json_t *object = json_object();

	json_set(object, "name", json_text(disk->name));
	json_set(object, "id", json_sprintf("%" PRIu64, disk->id));
	json_set(object, "under", json_text(disk->under));
	json_set(object, "model", json_text(disk->model));
	json_set(object, "firmware", json_text(disk->firmware));
	json_set(object, "enabled", json_boolean(disk->enabled));
	json_set(object, "slow_ns", json_figure(disk->slow_ns));
	json_set(object, "window_ns", json_figure(disk->window_ns));
	json_set(object, "memory",
		 json_pack("{so so}", "rows_bytes",
			   json_figure(disk->rows_bytes), "slots_bytes",
			   json_figure(disk->slots_bytes)));
	if (parts & JSON_MOUNTS)
		json_set(object, "mounts", mounts_json(snapshot, disk));
	if (parts & JSON_HISTS)
		add_hists(object, disk);
	if (parts & (JSON_HISTS | JSON_EVENTS))
		json_set(object, "trouble", trouble_json(&disk->trouble));
	if (parts & JSON_LINKS)
		json_set(object, "link", link_json(disk, NULL));
	return object;
}

static json_t *link_state_json(const struct event_link_state *state)
{
	if (!state->width)
		return json_null();
	return json_pack("{so so}", "rate_kts", json_figure(state->rate_kts),
			 "width", json_figure(state->width));
}

static json_t *event_json(const struct event *event)
{
	json_t *object = json_object();
	WORDS(text);

	json_set(object, "kind", json_string(event_kind_name(event->kind)));
	json_set(object, "time", json_time(event->time_ns));
	json_set(object, "disk", json_text(event->disk));
	json_set(object, "op",
		 json_text(event_has_request(event) ? op_name(event->op) : ""));
	json_set(object, "sector", json_figure(event->sector));
	json_set(object, "bytes", json_figure(event->bytes));
	json_set(object, "device_ns", json_figure(event->device_ns));
	json_set(object, "queue_ns", json_figure(event->queue_ns));
	json_set(object, "text",
		 json_text(event_describe(&text, event, SIZE_MAX)));

	if (event->kind == BLKLAT_EVENT_KIND_SLOW) {
		json_set(object, "idle_ns", json_figure(event->idle_ns));
		json_set(object, "silent_ns", json_figure(event->silent_ns));
		json_set(object, "others_completed",
			 json_boolean(event_others_completed(event)));
		json_set(object, "pattern",
			 json_string(slow_pattern_name(event_pattern(event))));
	} else if (event->kind == BLKLAT_EVENT_KIND_ERROR) {
		json_set(object, "status",
			 json_string(event_status_name(event)));
		json_set(object, "errno", json_figure(event->error));
	} else if (event->kind == BLKLAT_EVENT_KIND_STUCK) {
		json_set(object, "place",
			 json_string(place_of(event->place)->name));
	} else if (event->kind == BLKLAT_EVENT_KIND_LINK) {
		json_set(object, "where", json_text(event->where));
		json_set(object, "from", link_state_json(&event->from));
		json_set(object, "to", link_state_json(&event->to));
	} else if (event->kind == BLKLAT_EVENT_KIND_DISK) {
		json_set(object, "present", json_boolean(event->present));
	}
	return object;
}

static void add_events(json_t *document, const struct snapshot *snapshot)
{
	json_t *events = json_array();

	for (size_t i = 0; i < snapshot->event_count; i++)
		json_append(events, event_json(&snapshot->events[i]));
	json_set(document, "events", events);
	json_set(document, "events_dropped",
		 json_figure(snapshot->events_dropped));
}

json_t *snapshot_json(const struct snapshot *snapshot, unsigned int parts)
{
	json_t *document = json_object(), *disks = json_array();
	const struct host *host = &snapshot->host;
	const struct disk *disk;

	json_set(document, "schema", json_integer(JSON_SCHEMA));
	json_set(document, "time", json_time(snapshot->time_ns));
	json_set(document, "kernel", json_text(host->kernel));
	json_set(document, "board", json_text(host->board));
	json_set(document, "module",
		 json_pack("{so so so}", "version",
			   json_text(host->module_version), "percpu_bytes",
			   json_figure(snapshot->percpu_bytes),
			   "percpu_limit_bytes",
			   json_figure(snapshot->percpu_limit_bytes)));
	for_each_disk(disk, snapshot)
		json_append(disks, disk_json(snapshot, disk, parts));
	json_set(document, "disks", disks);
	if (parts & JSON_EVENTS)
		add_events(document, snapshot);
	return document;
}
