// SPDX-License-Identifier: GPL-2.0-only
/* "check --load": direct reads, from each disk itself. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/check_load.h"
#include "link/transport.h"
#include "source/sysfs.h"

static int explain_load(const char *name, int error)
{
	fail("cannot read %s: %s", name, strerror(error));
	if (error == EACCES || error == EPERM)
		return remedy(
			"--load opens the disk, read-only. Run it again with sudo.");
	return remedy(
		"Check that it has a medium and a node in /dev, or leave out --load.");
}

/* Each has a new child: if the first one's reads hang, we go on without it. */
static int run_phase(struct loading *loading, const char *name,
		     enum load_phase phase, uint64_t ns)
{
	int status, error;

	load_open_disk(&loading->load, name);
	status = loading_run(loading,
			     (struct load_order){ phase, false, ns, UNKNOWN },
			     phase);
	error = load_error(&loading->load);
	load_free(&loading->load);
	if (status || !error)
		return status;
	/* A disk that is going can no longer be opened, but is still listed. */
	if (phase != LOAD_SEQUENTIAL && (error == ENXIO || error == ENOENT))
		return loading_explain_gone(loading);
	return explain_load(name, error);
}

static int load_one(struct load_output *output, const struct disk *disk,
		    struct load_wish wish)
{
	uint64_t sequential_ns = wish.sequential_ns ?: LOAD_PHASE_NS;
	SCOPED(loading, loading) = {
		output,
		.title = label("Reading %s", disk->name),
		.all_seconds = (sequential_ns + LOAD_PHASE_NS) / NS_PER_S,
	};
	struct selected alone = {};
	int status;

	COPY_TEXT(alone.name, disk->name);
	COPY_TEXT(alone.under, disk->under);
	COPY_TEXT(alone.volume, disk->volume);
	if (loading_open(&loading, &(struct selection){ &alone, 1 },
			 wish.parts))
		return EXIT_UNABLE;
	status =
		run_phase(&loading, disk->name, LOAD_SEQUENTIAL, sequential_ns);
	if (!status)
		status = run_phase(&loading, disk->name, LOAD_RANDOM,
				   LOAD_PHASE_NS);
	return status ?: loading_finish(&loading);
}

static bool has_sectors(const struct disk *disk)
{
	long long sectors;

	return sysfs_read_number(&sectors, SYS_BLOCK "/%s/size", disk->name) &&
	       sectors;
}

/* An NVMe drive whose reset failed stays listed, with no sectors. */
static bool is_dead(const struct disk *disk)
{
	return link_judge(&disk->link).verdict == VERDICT_DOWN ||
	       (transports[disk->link.type]->fixed_medium &&
		!has_sectors(disk));
}

/* What happened to it before is all that there is to judge. */
static void add_dead(struct load_output *output, const struct live *live,
		     struct disk *disk)
{
	const struct snapshot *total = &output->timeline->total;
	struct snapshot past = live->latest;
	const struct event *event;

	past.disks = disk;
	past.disk_count = 1;
	past.clock_ns = total->clock_ns;
	past.time_ns = total->time_ns;
	past.events = NULL;
	past.event_count = 0;
	for_each(event, live->latest.events, live->latest.event_count)
		if (!strcmp(event->disk, disk->name))
			*APPEND(past.events, past.event_count) = *event;
	load_output_add(output, &past);
	free(past.events);
}

int load_disks(struct timeline *timeline, struct load_wish wish)
{
	SCOPED(live, live) = {};
	struct load_output output;
	struct disk *disk;
	int status = 0;

	if (live_open(&live, wish.args->operands, wish.parts) ||
	    load_output_open(&output, timeline, &live.latest, wish.args))
		return EXIT_UNABLE;
	for_each_disk(disk, &live.latest) {
		if (is_dead(disk))
			add_dead(&output, &live, disk);
		/* Not an empty card reader, nor a loop device that awaits a use. */
		else if (timeline->named ||
			 (disk->enabled && has_sectors(disk)))
			status = worse_status(status,
					      load_one(&output, disk, wish));
	}
	return worse_status(status, load_output_close(&output));
}
