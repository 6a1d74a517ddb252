// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "capture/format.h"
#include "capture/link.h"
#include "capture/replay.h"
#include "link/board.h"

/* A disk's window until its entry, if it has one, has been read. */
#define NOT_YET_READ UNKNOWN

static uint64_t tally(struct replay *replay, struct lines *lines,
		      uint64_t count)
{
	if (count > INT64_MAX - replay->requests) {
		lines_refuse(lines, "the counts add up to more than 2^63");
		return 0;
	}
	replay->requests += count;
	return count;
}

static void read_run(struct replay *replay, struct lines *lines,
		     struct hist *hist, const json_t *run)
{
	size_t length = json_array_size(run);
	unsigned int first = whole_number(lines, json_array_get(run, 0),
					  "buckets", BLKLAT_BUCKETS - 1);

	if (first + length > BLKLAT_BUCKETS + 1) {
		lines_refuse(lines, "a run of \"buckets\" goes past the last");
		return;
	}
	for (size_t i = 1; i < length; i++) {
		uint64_t count = whole_number(lines, json_array_get(run, i),
					      "buckets", INT64_MAX);

		hist_add_bucket(hist, first + i - 1,
				tally(replay, lines, count));
	}
}

static void read_hist(struct replay *replay, struct fields from,
		      struct hist *hist)
{
	json_t *runs = field_array(from, "buckets"), *run;
	size_t i;

	json_array_foreach(runs, i, run)
		read_run(replay, from.lines, hist, run);
	hist->sum_ns = field_count(from, "sum_ns");
	hist->min_ns = field_count(from, "min_ns");
	hist->max_ns = field_count(from, "max_ns");
	hist_settle(hist);
}

static void read_op(struct replay *replay, struct fields from,
		    struct op_stats *stats, unsigned int sizes)
{
	json_t *entries = field_array(from, "device"), *value;
	struct size_stats *size;
	struct fields entry;
	size_t i;

	for (i = 0; i < OP_COUNTS; i++)
		stats->counts[i] = tally(replay, from.lines,
					 field_count(from, op_count_names[i]));
	json_array_foreach(entries, i, value) {
		entry = fields_of(from.lines, value, "device");
		size = &stats->sizes[field_number(entry, "size", sizes - 1, 0)];
		if (size->device.count)
			lines_refuse(from.lines, "\"device\" has a size twice");
		size->bytes = field_count(entry, "bytes");
		read_hist(replay, entry, &size->device);
	}
	read_hist(replay, field_object(from, "queue"), &stats->queue);
	read_hist(replay, field_object(from, "total"), &stats->total);
}

static void read_owner(struct fields from, struct owners *owners)
{
	struct owner owner = { key_index(owner_kind_keys,
					 field_string(from, "kind"),
					 OWNER_KINDS),
			       field_count(from, "id"),
			       .limit = field_count(from, "limit") };

	FIELD_TEXT(from, "name", owner.name);
	owner.cgroup = field_string(from, "cgroup");
	for (size_t i = 0; i < AMOUNTS; i++)
		owner.amounts[i] =
			field_number(from, amount_keys[i], INT64_MAX,
				     i == AMOUNT_WRITTEN_OUT ?
					     owner.amounts[AMOUNT_WRITTEN] :
					     0);
	owner.started_ns = field_count(from, "started_ns");
	owner.task =
		key_index(task_keys, field_string(from, "task"), TASK_UPKEEP);
	owner.levers = field_number(from, "levers", UINT32_MAX, 0);
	/* Before owners had requests, a cgroup's bytes were from its io.stat. */
	if (owner.kind == OWNER_CGROUP &&
	    !json_object_get(from.object, "requests") &&
	    !json_object_get(from.object, "written_out"))
		owner.levers |= LEVER_IO_MAX;
	FIELD_TEXT(from, "device", owner.device);
	field_flag(from, "program", &owner.program);
	if (owner.kind < OWNER_KINDS)
		owners_add(owners, &owner, 1);
}

static void read_layer(struct fields from, struct layers *layers)
{
	struct layer layer = {
		key_index(layer_kind_keys, field_string(from, "kind"),
			  LAYER_KINDS),
		.name = field_string(from, "name"),
		.traits = field_number(from, "traits", UINT32_MAX, 0),
		.height = field_number(from, "height", UINT32_MAX, 0),
		.disks = field_number(from, "disks", UINT32_MAX, 0),
		.offset = field_number(from, "offset", UINT32_MAX, 0),
	};

	FIELD_TEXT(from, "device", layer.device);
	FIELD_TEXT(from, "type", layer.type);
	for (size_t i = 0; i < LAYER_FIGURES; i++)
		layer.figures[i] = field_count(from, layer_figure_keys[i]);
	if (layer.kind < LAYER_KINDS)
		layers_add(layers, &layer, 1);
}

static void read_load(struct replay *replay, struct fields from,
		      struct own_load *load)
{
	load->ns = field_count(from, "ns");
	load->bytes = field_count(from, "bytes");
	read_hist(replay, field_object(from, "calls"), &load->calls);
	load->read_back = (struct read_back){
		.bytes = field_count(from, "read_back_bytes"),
		.wrong_bytes = field_count(from, "wrong_bytes"),
		.misplaced_bytes = field_count(from, "misplaced_bytes"),
		.first_offset = field_count(from, "first_offset"),
		.first_sector = field_count(from, "first_sector"),
	};
}

static void read_activity(struct replay *replay, struct fields from,
			  struct disk *disk)
{
	struct fields ops = field_object(from, "ops");
	struct fields log = field_object(from, "log");
	json_t *owners = field_array(from, "owners"), *owner;
	json_t *layers = field_array(from, "layers"), *layer;
	const struct trouble_field *field;
	enum blklat_op op;
	size_t i;

	disk->phase =
		key_index(phase_keys, field_string(from, "phase"), LOAD_NONE);
	read_load(replay, field_object(from, "load"), &disk->load);
	if (disk->busy_ns != UNKNOWN)
		disk->busy_ns = field_count(from, "busy_ns");
	for_each_trouble_field(field)
		if (field->kind != TROUBLE_TIME)
			FIGURE_AT(&disk->trouble, field) =
				field_count(from, field->key);
	for_each_op(op)
		read_op(replay, field_object(ops, op_names[op]), &disk->ops[op],
			op_sizes(op));
	disk_sum_sizes(disk);
	json_array_foreach(owners, i, owner)
		read_owner(fields_of(from.lines, owner, "owners"),
			   &disk->owners);
	json_array_foreach(layers, i, layer)
		read_layer(fields_of(from.lines, layer, "layers"),
			   &disk->layers);
	disk->log.readings = !!log.object;
	for (i = 0; i < LOG_FIGURES; i++)
		disk->log.first[i] = disk->log.last[i] =
			field_count(log, log_keys[i]);
}

static struct temperature read_temperature(struct fields from)
{
	int32_t mc = field_signed(from, "mc");

	return (struct temperature){
		.state = key_index(sensor_state_keys,
				   field_string(from, "state"), SENSOR_UNREAD),
		.first_mc = mc,
		.last_mc = mc,
		.peak_mc = mc,
		.warning_mc = field_signed(from, "warning_mc"),
		.critical_mc = field_signed(from, "critical_mc"),
	};
}

static void read_queue(struct fields from, struct queue *queue)
{
	if (!from.object)
		return;
	COPY_TEXT(queue->scheduler, field_string(from, "scheduler"));
	COPY_TEXT(queue->read_ahead_device,
		  field_string(from, "read_ahead_device"));
	COPY_TEXT(queue->array, field_string(from, "array"));
	queue->set_apart = field_count(from, "set_apart");
	queue->remote = field_count(from, "remote");
	for (size_t i = 0; i < QUEUE_SETTINGS; i++) {
		queue->values[i] = field_number(from, queue_setting_names[i],
						INT64_MAX, UNKNOWN);
		queue->known[i] = queue->values[i] != UNKNOWN;
	}
}

static void read_facts(struct fields from, struct disk *disk)
{
	const json_t *link = field_object(from, "link").object;
	const char *id = field_string(from, "id");
	const char *first_id = field_string(from, "first_id");
	const struct trouble_field *field;
	bool iostats = disk->busy_ns != UNKNOWN;

	if (*id)
		disk->id = strtoull(id, NULL, 10);
	if (*first_id)
		disk->first_id = strtoull(first_id, NULL, 10);
	FIELD_TEXT(from, "former_name", disk->former_name);
	FIELD_TEXT(from, "model", disk->model);
	FIELD_TEXT(from, "firmware", disk->firmware);
	field_flag(from, "enabled", &disk->enabled);
	field_flag(from, "shows_retries", &disk->shows_retries);
	field_flag(from, "iostats", &iostats);
	disk->busy_ns = iostats ? 0 : UNKNOWN;
	disk->slow_ns = field_number(from, "slow_ns", INT64_MAX, disk->slow_ns);
	for_each_trouble_field(field)
		if (field->kind == TROUBLE_TIME)
			field_time(from, field->key,
				   &FIGURE_AT(&disk->trouble, field));
	read_queue(field_object(from, "settings"), &disk->queue);
	disk->sectors = field_number(from, "sectors", INT64_MAX, disk->sectors);
	if (link && !link_from_json(&disk->link, link))
		lines_refuse(from.lines, "the \"link\" of %s is malformed",
			     disk->name);
}

static struct disk *disk_named(struct snapshot *window, const char *name)
{
	struct disk *disk = snapshot_find(window, name);

	if (disk)
		return disk;
	disk = APPEND(window->disks, window->disk_count);
	COPY_TEXT(disk->name, name);
	disk->enabled = true;
	disk->slow_ns = UNKNOWN;
	disk->window_ns = NOT_YET_READ;
	snapshot_sort(window);
	return snapshot_find(window, name);
}

static void read_disk(struct replay *replay, struct fields from,
		      uint64_t length_ns)
{
	const char *name = field_string(from, "name");
	struct snapshot *window = &replay->window;
	struct disk *disk;
	bool gone = false;

	if (!*name || strlen(name) >= DISK_NAME_SIZE) {
		lines_refuse(from.lines,
			     "a disk needs a \"name\" of 1 to %d bytes",
			     DISK_NAME_SIZE - 1);
		return;
	}
	disk = disk_named(window, name);
	if (disk->window_ns != NOT_YET_READ)
		lines_refuse(from.lines, "it has %s twice", name);
	field_flag(from, "gone", &gone);
	if (gone) {
		disk_free(disk);
		*disk = window->disks[--window->disk_count];
		snapshot_sort(window);
		return;
	}
	if (window->disk_count > CAPTURE_MAX_DISKS)
		lines_refuse(from.lines, "there are more than %d disks",
			     CAPTURE_MAX_DISKS);

	read_facts(from, disk);
	disk->link.board = board_by_model(window->host.board);
	read_activity(replay, from, disk);
	disk->temperature = read_temperature(field_object(from, "temperature"));
	disk->window_ns = field_number(from, "window_ns", INT64_MAX,
				       disk->enabled ? length_ns : 0);
}

/* Make @disk the window after it, in which nothing happens. */
static void pass_time(struct disk *disk, uint64_t length_ns)
{
	const struct trouble_field *field;
	struct link before = disk->link;

	disk_free(disk);
	memset(disk->ops, 0, sizeof(disk->ops));
	disk->window_ns = NOT_YET_READ;
	if (disk->busy_ns != UNKNOWN)
		disk->busy_ns = 0;
	disk->temperature = (struct temperature){};
	disk->phase = LOAD_NONE;
	disk->load = (struct own_load){};
	disk->log.readings = 0;
	for_each_trouble_field(field)
		if (field->kind != TROUBLE_TIME)
			FIGURE_AT(&disk->trouble, field) = 0;
	link_subtract(&disk->link, &before, length_ns);
	link_age(&disk->link, length_ns);
}

static struct event_link_state read_link_state(struct fields from)
{
	return (struct event_link_state){
		.rate_kts = field_number(from, "rate_kts", UINT32_MAX, 0),
		.width = field_number(from, "width", UINT32_MAX, 0),
	};
}

static void read_event(struct snapshot *window, struct fields from)
{
	struct event event = {
		.kind = key_index(event_kind_names, field_string(from, "kind"),
				  EVENT_KINDS),
		.op = key_index(op_names, field_string(from, "op"),
				BLKLAT_OP_OTHER),
		.error = field_number(from, "errno", UINT32_MAX, 0),
		.from = read_link_state(field_object(from, "from")),
		.to = read_link_state(field_object(from, "to")),
	};
	const struct event_field *field;

	event.link_type = link_type_named(field_string(from, "link_type"));
	for (field = event_fields; field->key; field++)
		FIGURE_AT(&event, field) =
			field_number(from, field->key, INT64_MAX, UNKNOWN);
	field_require(from, "kind");
	field_time(from, "time", &event.time_ns);
	FIELD_TEXT(from, "disk", event.disk);
	FIELD_TEXT(from, "where", event.where);
	field_flag(from, "present", &event.present);
	field_flag(from, "own", &event.own);
	/* The format's default, from when no other place was searched. */
	if (event.kind == BLKLAT_EVENT_KIND_STUCK && event.place == UNKNOWN)
		event.place = BLKLAT_PLACE_DRIVER;
	if (event.kind < EVENT_KINDS)
		*APPEND(window->events, window->event_count) = event;
}

static void read_host(struct fields line, struct host *host)
{
	const char *supply = field_string(line, "supply");

	FIELD_TEXT(line, "kernel", host->kernel);
	FIELD_TEXT(line, "board", host->board);
	FIELD_TEXT(line, "module_version", host->module_version);
	field_flag(line, "undervoltage", &host->undervoltage);
	if (*supply)
		host->supply =
			key_index(sensor_state_keys, supply, SENSOR_UNREAD);
}

static struct program read_program(struct fields from)
{
	struct program program = { .samples = field_count(from, "samples") };
	struct fields ns = field_object(from, "ns");

	FIELD_TEXT(from, "name", program.name);
	for (size_t i = 0; i < ACTIVITIES; i++)
		program.ns[i] = field_count(ns, activity_keys[i]);
	return program;
}

void replay_line(struct replay *replay, struct fields line, uint64_t length_ns)
{
	struct snapshot *window = &replay->window;
	json_t *events = field_array(line, "events");
	json_t *disks = field_array(line, "disks");
	struct lines *lines = line.lines;
	struct disk *disk;
	json_t *entry;
	size_t i;

	field_require(line, "time");
	field_time(line, "time", &window->time_ns);
	window->clock_ns += length_ns;
	read_host(line, &window->host);
	window->program = read_program(field_object(line, "program"));
	window->instance =
		field_number(line, "instance", INT64_MAX, window->instance);

	for_each_disk(disk, window)
		pass_time(disk, length_ns);
	json_array_foreach(disks, i, entry)
		if (!lines->cause[0])
			read_disk(replay, fields_of(lines, entry, "disks"),
				  length_ns);
	for_each_disk(disk, window)
		if (disk->window_ns == NOT_YET_READ)
			disk->window_ns = disk->enabled ? length_ns : 0;

	field_flag(line, "has_events", &window->has_events);
	window->events_dropped = field_count(line, "events_dropped");
	window->event_count = 0;
	json_array_foreach(events, i, entry)
		read_event(window, fields_of(lines, entry, "events"));
}
