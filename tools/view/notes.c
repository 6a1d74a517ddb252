// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "base/print.h"
#include "view/notes.h"

static void print_stack(const struct snapshot *snapshot,
			const struct disk *first)
{
	const struct disk *disk;
	size_t count = 0;
	WORDS(names);

	for_each_disk(disk, snapshot) {
		if (strcmp(disk->under, first->under) != 0)
			continue;
		if (disk < first)
			return;
		words_list(&names, "%s", disk->name);
		count++;
	}
	say(0, "%s stands for the disk%s under it: %s", first->volume,
	    count == 1 ? "" : "s", words_text(&names));
}

void stacking_print(const struct snapshot *snapshot)
{
	const struct disk *disk;

	for_each_disk(disk, snapshot)
		if (disk->under[0])
			print_stack(snapshot, disk);
}

void switched_off_print(const struct disk *disk)
{
	say(0,
	    "%s is switched off. To see its requests, run \"sudo blklat set %s --on\".",
	    disk->name, disk->name);
}
