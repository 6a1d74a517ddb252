// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "base/intern.h"
#include "link/transport.h"
#include "source/decode.h"

#define NUMBER(attr, absent) attr_number(attrs[BLKLAT_A_##attr], (absent))
#define TEXT(array, attr) \
	attr_text((array), sizeof(array), attrs[BLKLAT_A_##attr])

/* An unsigned attribute of any width, or @absent. */
static uint64_t attr_number(const struct nlattr *attr, uint64_t absent)
{
	switch (attr ? nla_len(attr) : 0) {
	case sizeof(uint8_t):
		return nla_get_u8(attr);
	case sizeof(uint16_t):
		return nla_get_u16(attr);
	case sizeof(uint32_t):
		return nla_get_u32(attr);
	case sizeof(uint64_t):
		return nla_get_u64(attr);
	default:
		return absent;
	}
}

static void attr_text(char *text, size_t size, const struct nlattr *attr)
{
	text[0] = '\0';
	if (attr && nla_len(attr))
		nla_strlcpy(text, attr, size);
}

bool decode_info(struct snapshot *snapshot, struct nl_msg *reply)
{
	struct nlattr *attrs[BLKLAT_A_INFO_MAX + 1];

	if (genlmsg_hdr(nlmsg_hdr(reply))->version != BLKLAT_FAMILY_VERSION)
		return false;

	genlmsg_parse(nlmsg_hdr(reply), 0, attrs, BLKLAT_A_INFO_MAX, NULL);
	TEXT(snapshot->host.module_version, INFO_VERSION);
	snapshot->instance = NUMBER(INFO_INSTANCE, 0);
	snapshot->percpu_bytes = NUMBER(INFO_PERCPU_BYTES, UNKNOWN);
	snapshot->percpu_limit_bytes = NUMBER(INFO_PERCPU_LIMIT_BYTES, UNKNOWN);
	snapshot->events_logged = NUMBER(INFO_EVENTS_LOGGED, 0);
	snapshot->events_skipped = NUMBER(INFO_EVENTS_SKIPPED, 0);

	return NUMBER(INFO_UNIT_SHIFT, 0) == BLKLAT_UNIT_SHIFT &&
	       NUMBER(INFO_SUB_BITS, 0) == BLKLAT_SUB_BITS &&
	       NUMBER(INFO_BUCKETS, 0) == BLKLAT_BUCKETS;
}

static void decode_counts(struct disk *disk, struct nlattr *nest)
{
	struct nlattr *attrs[BLKLAT_A_COUNTS_MAX + 1];
	uint64_t op;

	if (nla_parse_nested(attrs, BLKLAT_A_COUNTS_MAX, nest, NULL))
		return;
	op = NUMBER(COUNTS_OP, UNKNOWN);
	for (unsigned int count = 0; op < OPS && count < OP_COUNTS; count++)
		disk->ops[op].counts[count] +=
			attr_number(attrs[BLKLAT_A_COUNTS_ERRORS + count], 0);
}

void decode_disk(struct disk *disk, struct nl_msg *reply)
{
	struct nlattr *attrs[BLKLAT_A_DISK_MAX + 1], *attr;
	const struct trouble_field *field;
	enum blklat_op op;
	int left;

	genlmsg_parse(nlmsg_hdr(reply), 0, attrs, BLKLAT_A_DISK_MAX, NULL);
	disk->id = NUMBER(DISK_ID, 0);
	disk->first_id = NUMBER(DISK_FIRST_ID, 0);
	TEXT(disk->name, DISK_NAME);
	TEXT(disk->former_name, DISK_FORMER_NAME);
	disk->enabled = NUMBER(DISK_ENABLED, 0);
	disk->shows_retries = attrs[BLKLAT_A_DISK_SHOWS_RETRIES];
	disk->slow_ns = NUMBER(DISK_SLOW_NS, UNKNOWN);
	disk->window_ns = NUMBER(DISK_OBSERVED_NS, 0);
	disk->busy_ns = NUMBER(DISK_BUSY_NS, UNKNOWN);
	disk->rows_bytes = NUMBER(DISK_ROWS_BYTES, 0);
	disk->slots_bytes = NUMBER(DISK_SLOTS_BYTES, 0);
	for_each_trouble_field(field)
		FIGURE_AT(&disk->trouble, field) =
			attr_number(attrs[field->attr], 0);

	for_each_op(op)
		memset(disk->ops[op].counts, 0, sizeof(disk->ops[op].counts));
	nlmsg_for_each_attr(attr, nlmsg_hdr(reply), GENL_HDRLEN, left)
		if (nla_type(attr) == BLKLAT_A_DISK_COUNTS ||
		    nla_type(attr) == BLKLAT_A_DISK_EARLIER_COUNTS)
			decode_counts(disk, attr);
}

static void decode_buckets(struct hist *hist, const struct nlattr *buckets,
			   const struct nlattr *counts)
{
	size_t used = min_u64(nla_len(buckets) / sizeof(uint16_t),
			      nla_len(counts) / sizeof(uint64_t));
	const uint16_t *bucket = nla_data(buckets);
	const char *next_count = nla_data(counts);
	uint64_t count;

	for (; used--; bucket++, next_count += sizeof(count)) {
		memcpy(&count, next_count, sizeof(count));
		if (*bucket < BLKLAT_BUCKETS)
			hist_add_bucket(hist, *bucket, count);
	}
}

void decode_hist(struct disk *disk, struct nl_msg *reply)
{
	struct nlattr *attrs[BLKLAT_A_HIST_MAX + 1];
	uint64_t op, size, time;
	struct op_stats *stats;
	struct hist *hist;

	genlmsg_parse(nlmsg_hdr(reply), 0, attrs, BLKLAT_A_HIST_MAX, NULL);
	op = NUMBER(HIST_OP, UNKNOWN);
	size = NUMBER(HIST_SIZE, 0);
	time = NUMBER(HIST_TIME, UNKNOWN);
	if (op >= OPS || size >= BLKLAT_SIZES || time > BLKLAT_TIME_TOTAL)
		return;

	stats = &disk->ops[op];
	if (time == BLKLAT_TIME_DEVICE) {
		hist = &stats->sizes[size].device;
		stats->sizes[size].bytes = NUMBER(HIST_BYTES, 0);
	} else {
		hist = time == BLKLAT_TIME_QUEUE ? &stats->queue :
						   &stats->total;
	}
	if (!attrs[BLKLAT_A_HIST_BUCKETS] || !attrs[BLKLAT_A_HIST_COUNTS])
		return;

	decode_buckets(hist, attrs[BLKLAT_A_HIST_BUCKETS],
		       attrs[BLKLAT_A_HIST_COUNTS]);
	hist->sum_ns = NUMBER(HIST_SUM_NS, 0);
	hist->min_ns = NUMBER(HIST_MIN_NS, 0);
	hist->max_ns = NUMBER(HIST_MAX_NS, 0);
	hist_settle(hist);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tables nest */
static void decode_fields(const struct link_field *field, void *base,
			  struct nlattr *first, int length)
{
	struct nlattr *attr;
	int left;

	for (; field->key; field++) {
		uint32_t count = 0;

		nla_for_each_attr(attr, first, length, left) {
			void *at = link_field_at(field, base, count);

			if (!field->attr || nla_type(attr) != field->attr ||
			    count == (field->capacity ?: 1))
				continue;
			count++;
			if (field->type == LINK_FIELD_NEST)
				decode_fields(field->members, at,
					      nla_data(attr), nla_len(attr));
			else if (field->type == LINK_FIELD_TEXT)
				link_field_set_text(field, at, nla_data(attr),
						    nla_len(attr));
			else if (field->type == LINK_FIELD_FLAG)
				link_field_set(field, at, true);
			else
				link_field_set(field, at, attr_number(attr, 0));
		}
		link_field_set_count(field, base, count);
	}
}

void decode_link(struct disk *disk, struct nl_msg *reply)
{
	struct nlattr *first = nlmsg_attrdata(nlmsg_hdr(reply), GENL_HDRLEN);
	int length = nlmsg_attrlen(nlmsg_hdr(reply), GENL_HDRLEN);
	struct link *link = &disk->link;

	memset(link, 0, sizeof(*link));
	link->type = link_type_numbered(
		attr_number(nla_find(first, length, BLKLAT_A_LINK_TYPE), 0));
	decode_fields(link_fields, link, first, length);
	decode_fields(transports[link->type]->facts, link, first, length);
}

bool decode_sending(struct sending *sending, struct nl_msg *reply)
{
	struct nlattr *attrs[BLKLAT_A_OWNER_MAX + 1];
	struct owner *who = &sending->who;
	char cgroup[PATH_MAX];

	genlmsg_parse(nlmsg_hdr(reply), 0, attrs, BLKLAT_A_OWNER_MAX, NULL);
	TEXT(cgroup, OWNER_CGROUP);
	*sending = (struct sending){
		.who = { OWNER_PROCESS, NUMBER(OWNER_PID, 0),
			 .cgroup = intern(cgroup),
			 .cgroup_id = NUMBER(OWNER_CGROUP_ID, 0),
			 .started_ns = NUMBER(OWNER_STARTED_NS, 0),
			 .program = attrs[BLKLAT_A_OWNER_PROGRAM] },
		.device =
			makedev(NUMBER(OWNER_MAJOR, 0), NUMBER(OWNER_MINOR, 0)),
		.io = NUMBER(OWNER_IO, 0),
		.count = (double)NUMBER(OWNER_COUNT, 0),
		.bytes = (double)NUMBER(OWNER_BYTES, 0),
	};
	TEXT(who->name, OWNER_NAME);
	if (attrs[BLKLAT_A_OWNER_KERNEL])
		who->kind = OWNER_KERNEL;
	else if (!who->id && !*who->name)
		who->kind = OWNER_UNNAMED;
	return sending->io <= BLKLAT_IO_DIRTIED;
}

uint64_t decode_event(struct event *event, bool *known, struct nl_msg *reply)
{
	struct nlattr *attrs[BLKLAT_A_EVENT_MAX + 1];

	genlmsg_parse(nlmsg_hdr(reply), 0, attrs, BLKLAT_A_EVENT_MAX, NULL);
	*known = NUMBER(EVENT_KIND, UNKNOWN) < EVENT_KINDS;
	*event = (struct event){
		.kind = NUMBER(EVENT_KIND, 0),
		.time_ns = NUMBER(EVENT_TIME, 0),
		.op = min_u64(NUMBER(EVENT_OP, 0), BLKLAT_OP_OTHER),
		.sector = NUMBER(EVENT_SECTOR, UNKNOWN),
		.partition = UNKNOWN,
		.bytes = NUMBER(EVENT_BYTES, UNKNOWN),
		.device_ns = NUMBER(EVENT_DEVICE_NS, UNKNOWN),
		.queue_ns = NUMBER(EVENT_QUEUE_NS, UNKNOWN),
		.idle_ns = NUMBER(EVENT_IDLE_NS, UNKNOWN),
		.silent_ns = NUMBER(EVENT_SILENT_NS, UNKNOWN),
		.place = NUMBER(EVENT_PLACE, UNKNOWN),
		.error = NUMBER(EVENT_ERRNO, 0),
		.present = NUMBER(EVENT_PRESENT, 0),
		.link_type = link_type_numbered(NUMBER(EVENT_LINK_TYPE, 0)),
		.from.rate_kts = NUMBER(EVENT_FROM_RATE_KTS, 0),
		.from.width = NUMBER(EVENT_FROM_WIDTH, 0),
		.to.rate_kts = NUMBER(EVENT_TO_RATE_KTS, 0),
		.to.width = NUMBER(EVENT_TO_WIDTH, 0),
	};
	TEXT(event->disk, EVENT_NAME);
	TEXT(event->where, EVENT_WHERE);
	return NUMBER(EVENT_SEQ, 0);
}
