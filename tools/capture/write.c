// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "capture/format.h"
#include "capture/link.h"
#include "capture/write.h"
#include "version.h"

/* An idle disk whose window is this close to the line's needs no entry. */
#define WINDOW_SLACK_PART 10

static void set_count(json_t *object, const char *key, uint64_t count)
{
	if (count)
		json_set(object, key, json_figure(count));
}

static void set_text(json_t *object, const char *key, const char *text)
{
	if (*text)
		json_set(object, key, json_text(text));
}

static json_t *with_counts(json_t *object, const char *const *keys,
			   const uint64_t *counts)
{
	while (*keys)
		set_count(object, *keys++, *counts++);
	return object;
}

static void set_unless_empty(json_t *object, const char *key, json_t *value)
{
	if (json_object_size(value) || json_array_size(value))
		json_object_set(object, key, value);
	json_decref(value);
}

/* Copy into @line those of the @facts that are not as last @told. */
static void set_news(json_t *line, json_t *facts, const json_t *told)
{
	const char *key;
	json_t *value;

	json_object_foreach(facts, key, value)
		if (!json_equal(value, json_object_get(told, key)))
			json_object_set(line, key, value);
}

/* A run goes on through a gap of two, whose zeros are shorter than a new one. */
static json_t *bucket_runs(const struct hist *hist)
{
	json_t *runs = json_array(), *run = NULL;
	unsigned int bucket, next = 0;

	for (bucket = 0; hist->count && bucket < BLKLAT_BUCKETS; bucket++) {
		if (!hist->buckets[bucket])
			continue;
		if (!run || bucket > next + 2) {
			run = json_pack("[i]", bucket);
			json_append(runs, run);
			next = bucket;
		}
		while (next <= bucket)
			json_append(run, json_figure(hist->buckets[next++]));
	}
	return runs;
}

static json_t *hist_entry(const struct hist *hist)
{
	json_t *entry = json_object();

	set_count(entry, "sum_ns", hist->sum_ns);
	set_count(entry, "min_ns", hist->min_ns);
	set_count(entry, "max_ns", hist->max_ns);
	set_unless_empty(entry, "buckets", bucket_runs(hist));
	return entry;
}

static json_t *op_entry(const struct op_stats *stats)
{
	json_t *entry = json_object(), *sizes = json_array(), *size;

	with_counts(entry, op_count_names, stats->counts);
	for (unsigned int i = 0; i < BLKLAT_SIZES; i++) {
		if (!stats->sizes[i].device.count && !stats->sizes[i].bytes)
			continue;
		size = json_pack("{si}", "size", i);
		set_count(size, "bytes", stats->sizes[i].bytes);
		json_object_update_new(size,
				       hist_entry(&stats->sizes[i].device));
		json_append(sizes, size);
	}
	set_unless_empty(entry, "device", sizes);
	set_unless_empty(entry, "queue", hist_entry(&stats->queue));
	set_unless_empty(entry, "total", hist_entry(&stats->total));
	return entry;
}

json_t *owner_entries(const struct owners *owners)
{
	json_t *entries = json_array(), *entry;
	const struct owner *owner;

	for_each_owner(owner, owners) {
		entry = json_pack("{ss}", "kind", owner_kind_keys[owner->kind]);
		set_count(entry, "id", owner->id);
		set_count(entry, "limit", owner->limit);
		set_text(entry, "name", owner->name);
		set_text(entry, "cgroup", owner->cgroup);
		set_count(entry, "started_ns", owner->started_ns);
		set_text(entry, "task", task_keys[owner->task]);
		set_text(entry, "device", owner->device);
		set_count(entry, "levers", owner->levers);
		if (owner->program)
			json_set(entry, "program", json_true());
		/* If it is absent, a reader takes it to be all that was written. */
		if (owner->amounts[AMOUNT_WRITTEN])
			json_set(entry, amount_keys[AMOUNT_WRITTEN_OUT],
				 json_figure(
					 owner->amounts[AMOUNT_WRITTEN_OUT]));
		json_append(entries,
			    with_counts(entry, amount_keys, owner->amounts));
	}
	return entries;
}

static json_t *layer_entries(const struct layers *layers)
{
	json_t *entries = json_array(), *entry;
	const struct layer *layer;

	for_each_layer(layer, layers) {
		entry = json_pack("{ss}", "kind", layer_kind_keys[layer->kind]);
		set_text(entry, "device", layer->device);
		set_text(entry, "type", layer->type);
		set_text(entry, "name", layer->name);
		set_count(entry, "traits", layer->traits);
		set_count(entry, "height", layer->height);
		set_count(entry, "disks", layer->disks);
		set_count(entry, "offset", layer->offset);
		json_append(entries, with_counts(entry, layer_figure_keys,
						 layer->figures));
	}
	return entries;
}

static json_t *load_entry(const struct own_load *load)
{
	const struct read_back *back = &load->read_back;
	json_t *entry = json_object();

	set_count(entry, "ns", load->ns);
	set_count(entry, "bytes", load->bytes);
	set_unless_empty(entry, "calls", hist_entry(&load->calls));
	set_count(entry, "read_back_bytes", back->bytes);
	set_count(entry, "wrong_bytes", back->wrong_bytes);
	set_count(entry, "misplaced_bytes", back->misplaced_bytes);
	set_count(entry, "first_offset", back->first_offset);
	set_count(entry, "first_sector", back->first_sector);
	return entry;
}

static void set_activity(json_t *entry, const struct disk *disk)
{
	const struct trouble_field *field;
	json_t *ops = json_object();
	enum blklat_op op;

	set_text(entry, "phase", phase_keys[disk->phase]);
	set_unless_empty(entry, "load", load_entry(&disk->load));
	if (disk->busy_ns != UNKNOWN)
		set_count(entry, "busy_ns", disk->busy_ns);
	for_each_trouble_field(field)
		if (field->kind != TROUBLE_TIME)
			set_count(entry, field->key,
				  FIGURE_AT(&disk->trouble, field));
	for_each_op(op)
		set_unless_empty(ops, op_names[op], op_entry(&disk->ops[op]));
	set_unless_empty(entry, "ops", ops);
	set_unless_empty(entry, "owners", owner_entries(&disk->owners));
	set_unless_empty(entry, "layers", layer_entries(&disk->layers));
}

static void set_temperature(json_t *entry, const struct temperature *heat)
{
	json_t *sensor;

	if (heat->state == SENSOR_UNREAD)
		return;
	sensor = json_pack("{ss}", "state", sensor_state_keys[heat->state]);
	if (heat->state == SENSOR_READ)
		json_set(sensor, "mc", json_integer(heat->last_mc));
	set_count(sensor, "warning_mc", heat->warning_mc);
	set_count(sensor, "critical_mc", heat->critical_mc);
	json_set(entry, "temperature", sensor);
}

/* Less what the mere passing of time changes, which a reader works out. */
static json_t *timeless_link(const struct link *link)
{
	struct link timeless = *link;

	link_subtract(&timeless, link, 0);
	timeless.nr_change_ages = 0;
	return link_facts_json(&timeless);
}

static json_t *queue_facts(const struct queue *queue)
{
	json_t *facts = json_object();

	set_text(facts, "scheduler", queue->scheduler);
	set_text(facts, "read_ahead_device", queue->read_ahead_device);
	set_text(facts, "array", queue->array);
	set_count(facts, "set_apart", queue->set_apart);
	set_count(facts, "remote", queue->remote);
	for (size_t i = 0; i < QUEUE_SETTINGS; i++)
		if (queue->known[i])
			json_set(facts, queue_setting_names[i],
				 json_figure(queue->values[i]));
	return facts;
}

/* No serial number, and no name that a user chose: people post captures. */
static json_t *disk_facts(const struct disk *disk)
{
	const struct trouble_field *field;
	json_t *facts = json_object();

	json_set(facts, "id", json_sprintf("%" PRIu64, disk->id));
	json_set(facts, "first_id", json_sprintf("%" PRIu64, disk->first_id));
	json_set(facts, "former_name", json_text(disk->former_name));
	json_set(facts, "model", json_text(disk->model));
	json_set(facts, "firmware", json_text(disk->firmware));
	json_set(facts, "enabled", json_boolean(disk->enabled));
	json_set(facts, "iostats", json_boolean(disk->busy_ns != UNKNOWN));
	json_set(facts, "slow_ns", json_figure(disk->slow_ns));
	for_each_trouble_field(field)
		if (field->kind == TROUBLE_TIME)
			json_set(facts, field->key,
				 json_time(FIGURE_AT(&disk->trouble, field)));
	set_unless_empty(facts, "settings", queue_facts(&disk->queue));
	if (disk->shows_retries)
		json_set(facts, "shows_retries", json_true());
	set_count(facts, "sectors", disk->sectors);
	json_set(facts, "link", timeless_link(&disk->link));
	return facts;
}

static bool was_watched_for(const struct disk *disk, uint64_t length_ns)
{
	uint64_t implied_ns = disk->enabled ? length_ns : 0;

	return max_u64(disk->window_ns, implied_ns) -
		       min_u64(disk->window_ns, implied_ns) <=
	       implied_ns / WINDOW_SLACK_PART;
}

/* @length_ns is UNKNOWN for the header, which has no activity. */
static void add_disk(json_t *entries, json_t *facts, const json_t *told,
		     const struct disk *disk, uint64_t length_ns)
{
	json_t *entry = json_pack("{so}", "name", json_text(disk->name));

	set_news(entry, facts, told);
	if (json_object_get(entry, "link"))
		json_set(entry, "link", link_facts_json(&disk->link));
	set_temperature(entry, &disk->temperature);
	if (disk->log.readings)
		json_set(entry, "log",
			 with_counts(json_object(), log_keys, disk->log.last));
	if (length_ns != UNKNOWN) {
		set_activity(entry, disk);
		if (json_object_size(entry) > 1 ||
		    !was_watched_for(disk, length_ns))
			json_set(entry, "window_ns",
				 json_figure(disk->window_ns));
	}
	if (json_object_size(entry) > 1)
		json_array_append(entries, entry);
	json_decref(entry);
}

static json_t *disk_entries(struct capture_writer *writer,
			    const struct snapshot *window, uint64_t length_ns)
{
	json_t *entries = json_array(), *present = json_object(), *facts, *told;
	const struct disk *disk;
	const char *name;

	if (window->partial)
		json_object_update(present, writer->disks);
	for_each_disk(disk, window) {
		told = json_object_get(writer->disks, disk->name);
		if (!told && !writer->named && disk_is_unused(disk))
			continue;
		facts = disk_facts(disk);
		add_disk(entries, facts, told, disk, length_ns);
		json_object_set_new_nocheck(present, disk->name, facts);
	}
	json_object_foreach(writer->disks, name, told)
		if (!json_object_get(present, name))
			json_append(entries,
				    json_pack("{so sb}", "name",
					      json_text(name), "gone", 1));
	json_decref(writer->disks);
	writer->disks = present;
	return entries;
}

static void set_link_state(json_t *entry, const char *key,
			   const struct event_link_state *state)
{
	if (state->width)
		json_set(entry, key,
			 json_pack("{so so}", "rate_kts",
				   json_figure(state->rate_kts), "width",
				   json_figure(state->width)));
}

static json_t *event_entry(const struct event *event)
{
	json_t *entry = json_pack("{ss so}", "kind",
				  event_kind_names[event->kind], "time",
				  json_time(event->time_ns));
	const struct event_field *field;

	set_text(entry, "disk", event->disk);
	if (event_has_request(event))
		json_set(entry, "op", json_string(op_names[event->op]));
	for (field = event_fields; field->key; field++)
		if (FIGURE_AT(event, field) != UNKNOWN)
			json_set(entry, field->key,
				 json_figure(FIGURE_AT(event, field)));
	set_count(entry, "errno", event->error);
	if (event->own)
		json_set(entry, "own", json_true());
	if (event->kind == BLKLAT_EVENT_KIND_DISK)
		json_set(entry, "present", json_boolean(event->present));
	if (event->kind != BLKLAT_EVENT_KIND_LINK)
		return entry;
	json_set(entry, "where", json_text(event->where));
	set_link_state(entry, "from", &event->from);
	set_link_state(entry, "to", &event->to);
	json_set(entry, "link_type",
		 json_string(link_type_name(event->link_type)));
	return entry;
}

static void set_host(json_t *line, struct capture_writer *writer,
		     const struct snapshot *window)
{
	const struct host *host = &window->host;
	json_t *facts = json_object();

	json_set(facts, "kernel", json_text(host->kernel));
	json_set(facts, "board", json_text(host->board));
	/* Any part of it tells a reload from a disk that went. */
	json_set(facts, "instance", json_figure(window->instance % INT32_MAX));
	set_text(facts, "module_version", host->module_version);
	if (host->supply != SENSOR_UNREAD) {
		json_set(facts, "supply",
			 json_string(sensor_state_keys[host->supply]));
		json_set(facts, "undervoltage",
			 json_boolean(host->undervoltage));
	}
	set_news(line, facts, writer->host);
	json_object_update_new(writer->host, facts);
}

static json_t *program_entry(const struct program *program)
{
	json_t *entry = json_object();

	set_text(entry, "name", program->name);
	set_count(entry, "samples", program->samples);
	set_unless_empty(entry, "ns",
			 with_counts(json_object(), activity_keys,
				     program->ns));
	return entry;
}

static char *finish_line(json_t *line)
{
	char *text = must(json_dumps(line, JSON_COMPACT | JSON_ENSURE_ASCII));
	size_t length = strlen(text);

	json_decref(line);
	text = must(realloc(text, length + sizeof("\n")));
	memcpy(text + length, "\n", sizeof("\n"));
	return text;
}

char *capture_header(struct capture_writer *writer,
		     const struct snapshot *reading, uint64_t interval_ns,
		     bool named)
{
	json_t *line = json_pack(
		"{si ss so so s{si si si} sb}", CAPTURE_KEY, CAPTURE_VERSION,
		"version", BLKLAT_VERSION, "time", json_time(reading->time_ns),
		"interval_ns", json_figure(interval_ns), "buckets",
		"unit_shift", BLKLAT_UNIT_SHIFT, "sub_bits", BLKLAT_SUB_BITS,
		"count", BLKLAT_BUCKETS, "has_events", reading->has_events);

	*writer = (struct capture_writer){ named, json_object(), json_object(),
					   reading->clock_ns };
	set_host(line, writer, reading);
	json_set(line, "disks", disk_entries(writer, reading, UNKNOWN));
	return finish_line(line);
}

char *capture_line(struct capture_writer *writer, const struct snapshot *window)
{
	uint64_t length_ns = window->clock_ns - writer->clock_ns;
	json_t *line = json_pack("{so so}", "time", json_time(window->time_ns),
				 "window_ns", json_figure(length_ns));
	json_t *events = json_array();

	writer->clock_ns = window->clock_ns;
	set_host(line, writer, window);
	set_unless_empty(line, "program", program_entry(&window->program));
	set_unless_empty(line, "disks",
			 disk_entries(writer, window, length_ns));
	for (size_t i = 0; i < window->event_count; i++)
		json_append(events, event_entry(&window->events[i]));
	set_unless_empty(line, "events", events);
	set_count(line, "events_dropped", window->events_dropped);
	return finish_line(line);
}

bool capture_holds(const struct capture_writer *writer, const char *line)
{
	return strlen(line) <= CAPTURE_MAX_LINE &&
	       json_object_size(writer->disks) <= CAPTURE_MAX_DISKS;
}

void capture_writer_free(struct capture_writer *writer)
{
	json_decref(writer->host);
	json_decref(writer->disks);
}
