// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "blank_event.h"
#include "check/patient.h"

struct snapshot snapshot;
struct disk *disk;
struct checkup checkup;

static struct pcie_end pcie_end(enum blklat_pcie_kind kind)
{
	const uint32_t gen3_x1 = 0x13;

	return (struct pcie_end){ .kind = kind,
				  .state = BLKLAT_PCIE_STATE_READ,
				  .lnkcap = gen3_x1,
				  .lnksta = gen3_x1,
				  .lnkctl2 = 3 };
}

void start_over(void)
{
	snapshot_free(&snapshot);
	snapshot.time_ns = NOW;
	snapshot.since_load = true;
	snapshot.has_events = true;
	disk = APPEND(snapshot.disks, snapshot.disk_count);
	*disk = (struct disk){ .name = "nvme0n1",
			       .enabled = true,
			       .slow_ns = 50 * MS,
			       .window_ns = 30 * DAY,
			       .link = { .type = LINK_PCIE,
					 .pcie.nr_hops = 1 } };
	disk->link.pcie.hops[0].above = pcie_end(BLKLAT_PCIE_KIND_ROOT);
	disk->link.pcie.hops[0].below = pcie_end(BLKLAT_PCIE_KIND_DRIVE);
}

static void add_times(struct hist *hist, uint64_t count, uint64_t ns)
{
	struct hist part = { .sum_ns = count * ns, .min_ns = ns, .max_ns = ns };

	hist_add_bucket(&part, blklat_bucket(ns), count);
	hist_merge(hist, &part);
	hist_free(&part);
}

void add_queued(struct disk *to, enum blklat_op op, uint64_t count,
		uint32_t bytes, uint64_t device_ns, uint64_t queue_ns)
{
	struct op_stats *stats = &to->ops[op];
	struct size_stats *size = &stats->sizes[blklat_size(bytes)];

	add_times(&size->device, count, device_ns);
	add_times(&stats->queue, count, queue_ns);
	add_times(&stats->total, count, device_ns + queue_ns);
	size->bytes += count * bytes;
	disk_sum_sizes(to);
	to->busy_ns += count * device_ns;
	if (device_ns + queue_ns > disk->slow_ns) {
		to->trouble.slow += count;
		to->trouble.last_slow_ns = NOW - S;
	}
}

void add(enum blklat_op op, uint64_t count, uint32_t bytes, uint64_t ns)
{
	add_queued(disk, op, count, bytes, ns, US);
}

void start_in_use(void)
{
	start_over();
	add(READ, 10000, 4 * KIB, 100 * US);
}

struct event *add_event(enum blklat_event_kind kind, uint64_t ago_ns)
{
	struct event *event = APPEND(snapshot.events, snapshot.event_count);

	event_init(event);
	event->kind = kind;
	event->time_ns = NOW - ago_ns;
	COPY_TEXT(event->disk, disk->name);
	return event;
}

void add_stall(uint64_t ago_ns, uint64_t length_ns, uint64_t idle_ns)
{
	struct event *event = add_event(BLKLAT_EVENT_KIND_SLOW, ago_ns);
	struct trouble *trouble = &disk->trouble;

	event->sector = 800;
	event->bytes = 4 * KIB;
	event->device_ns = length_ns;
	event->silent_ns = length_ns;
	event->idle_ns = idle_ns;
	add(READ, 1, 4 * KIB, length_ns);
	trouble->stalls++;
	trouble->longest_stall_ns =
		max_u64(trouble->longest_stall_ns, length_ns);
	trouble->last_slow_ns = event->time_ns;
	trouble->last_stall_ns = event->time_ns;
	if (length_ns >= 250 * MS)
		trouble->last_long_ns = event->time_ns;
	if (idle_ns >= 5 * S)
		trouble->wakes++;
	else if (length_ns >= S)
		trouble->last_long_awake_ns = event->time_ns;
}

const char *findings_so_far(void)
{
	static char text[1024];
	char *end = text;
	size_t i;

	*end = '\0';
	for (i = 0; i < checkup.finding_count; i++) {
		const char *cause = checkup.findings[i].explained_by;

		assert_int_equal(!checkup.findings[i].plain.advice.length,
				 !!cause);
		end += sprintf(end, "%s%s:%s", i ? " " : "",
			       severity_name(checkup.findings[i].severity),
			       checkup.findings[i].id);
		if (cause)
			end += sprintf(end, "<%s", cause);
	}
	assert_int_equal(checkup_has_fault(&checkup),
			 strstr(text, "warning:") || strstr(text, "error:"));
	return text;
}

const char *findings_of(const struct timeline *timeline)
{
	checkup_free(&checkup);
	checkup = checkup_disk(timeline, timeline->total.disks);
	return findings_so_far();
}

const char *findings(void)
{
	SCOPED(timeline, timeline) = timeline_of(&snapshot, true);

	return findings_of(&timeline);
}

const struct finding *found(const char *id)
{
	const struct finding *finding;

	for_each_finding(finding, &checkup)
		if (!strcmp(finding->id, id))
			return finding;
	return NULL;
}

const char *standing_so_far(const char *subject)
{
	size_t i;

	for (i = 0; i < checkup.subject_count; i++)
		if (!strcmp(checkup.subjects[i].name, subject))
			return checkup.subjects[i].unchecked_why ?: "well";
	return "found";
}

const char *standing(const char *subject)
{
	findings();
	return standing_so_far(subject);
}
