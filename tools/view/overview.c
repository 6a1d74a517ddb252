// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/table.h"
#include "base/units.h"
#include "model/felt.h"
#include "view/checkup.h"
#include "view/link.h"
#include "view/notes.h"
#include "view/overview.h"

/* What 80 columns leave beside a long name, link and verdict. */
#define MOUNTS_COLUMNS 19
#define TEXT_COLUMNS 4

static const char *const headings[] = { "DISK", "MOUNTED", "LINK", "LINK IS",
					"p50",	"p99",	   "max" };

/* The shortest path, which is the root where that is among them, then more. */
static struct label mounts_label(const struct snapshot *snapshot,
				 const struct disk *disk)
{
	const struct mount_point *mount, *shortest = NULL;
	struct label made, more = { "" };
	size_t count = 0, room;
	char *safe, *shown;

	for_each(mount, snapshot->mounts, snapshot->mount_count) {
		if (strcmp(mount->disk, disk->name) != 0)
			continue;
		count++;
		if (!shortest || strlen(mount->path) < strlen(shortest->path))
			shortest = mount;
	}
	if (!shortest)
		return label("-");

	if (count > 1)
		more = label(" +%zu more", count - 1);
	room = MOUNTS_COLUMNS - strlen(more.text);
	safe = safe_text(shortest->path);
	shown = safe;
	if (strlen(safe) > room)
		shown += strlen(safe) - (room - strlen("..."));
	/* Do not begin in the middle of a character. */
	while ((*shown & 0xc0) == 0x80)
		shown++;
	made = label("%s%s%s", shown == safe ? "" : "...", shown, more.text);
	free(safe);
	return made;
}

static void add_disk(struct table *table, const struct snapshot *snapshot,
		     const struct disk *disk)
{
	enum link_verdict verdict = link_judge(&disk->link).verdict;
	bool linked = disk->link.type != LINK_NONE;
	SCOPED(hist, all) =
		disk_time_hist(disk, ALL_OPS, disk_felt_time(disk, ALL_OPS));
	const char *instead = NULL;
	struct libscols_cell *cell;

	table_cell(table, disk->name);
	table_cell(table, mounts_label(snapshot, disk).text);
	table_cell(table, link_label(&disk->link).text);
	cell = table_cell(table, linked ? verdict_name(verdict) : "-");
	if (*colour(PLAIN))
		scols_cell_set_color(cell, colour(verdict_colour(verdict)));

	if (disk->trouble.away)
		instead = "gone";
	else if (!disk->enabled)
		instead = "off";
	else if (!disk_requests(disk))
		instead = "no I/O";
	if (instead)
		hist_free(&all);
	table_cell(table,
		   instead ?:
			     duration_short(hist_percentile_ns(&all, P50)).text);
	table_cell(table, duration_short(hist_percentile_ns(&all, P99)).text);
	table_cell(table, duration_short(hist_max_ns(&all)).text);
}

/* An eMMC's boot partitions would only repeat its link, unless in trouble. */
static bool is_folded(const struct timeline *timeline, const struct disk *disk)
{
	return !timeline->named && !fnmatch("mmcblk*boot?", disk->name, 0) &&
	       !disk->trouble.last_error_ns && !disk->trouble.last_timeout_ns &&
	       !disk->trouble.slow && !disk->trouble.stuck;
}

static void print_findings(const struct judgement *judgement)
{
	const struct timeline *timeline = judgement->timeline;
	const struct finding *finding;
	const struct disk *disk;
	size_t shown = 0;

	for_each_disk(disk, &timeline->total) {
		if (is_folded(timeline, disk))
			continue;
		for_each_cause(finding, checkup_of(judgement, disk)) {
			if (!shown++)
				printf("\nFindings (\"blklat check\" says what to try):\n");
			finding_print(finding, checkup_of(judgement, disk),
				      disk->name, false);
		}
	}
}

static void explain_times(const struct timeline *timeline)
{
	const struct disk *disk;

	say(0,
	    "Times are each request's latency in the device, since counting began.");
	for_each_disk(disk, &timeline->total)
		if (disk->enabled && !disk->trouble.away &&
		    !is_folded(timeline, disk) &&
		    disk_felt_time(disk, ALL_OPS) == BLKLAT_TIME_TOTAL)
			say(0,
			    "For %s they include the kernel's queue: %s was in the device.",
			    disk->name,
			    percentage(disk_device_share(disk, ALL_OPS)).text);
}

void overview_print(const struct judgement *judgement)
{
	const struct timeline *timeline = judgement->timeline;
	const struct snapshot *snapshot = &timeline->total;
	struct table table = {};
	uint64_t memory = 0, dormant = 0, folded = 0;
	const struct disk *disk;

	stacking_print(snapshot);
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		table_column(&table, headings[i],
			     i < TEXT_COLUMNS ? 0 : SCOLS_FL_RIGHT);
	for_each_disk(disk, snapshot) {
		memory += disk->rows_bytes + disk->slots_bytes;
		if (!timeline_shows(timeline, disk))
			dormant++;
		else if (is_folded(timeline, disk))
			folded++;
		else
			add_disk(&table, snapshot, disk);
	}
	if (dormant == snapshot->disk_count)
		say(0, "No disk is being counted.");
	table_print(&table);
	print_findings(judgement);

	putchar('\n');
	explain_times(timeline);
	say(0, "Counting uses %s of kernel memory.", binary_size(memory).text);
	if (dormant)
		say(0, "Not shown: %s, switched off or unconnected.",
		    counted(dormant, "disk").text);
	if (folded)
		say(0, "Shown only when named or in trouble: %s.",
		    counted(folded, "eMMC boot partition").text);
}
