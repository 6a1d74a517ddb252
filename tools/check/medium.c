// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "check/medium.h"

/*
 * Each limit is at least four times beyond the slowest healthy drive in published
 * benchmarks, which docs/causes.md lists. An NVMe write may be one that bypasses
 * the cache, which cannot be told here, and a sync takes good drives up to 5.6 ms.
 */
static const struct medium nvme = { "an NVMe drive", { 4, 6 }, { 40, 10 } };
static const struct medium ssd = { "an SSD", { 4, 10 }, { 7, 5 } };
static const struct medium emmc = { "an eMMC", { 4, 33 }, { 5, 2 } };
static const struct medium sd_card = { "an SD card", { 12, 0 }, { 2, 1.2 } };
static const struct medium hard_disk = { "a hard disk",
					 { 80, 100 },
					 { 10, 0 } };
/* It may be a stick, a card or a hard disk, so it gets the most lenient of each. */
static const struct medium usb_disk = { "a USB disk", { 80, 0 }, { 2, 0 } };

/* Parts of the models of virtual disks, cloud volumes and RAID controllers. */
static const char *const not_drives[] = {
	"QEMU HARDDISK",  "VBOX",	   "Virtual",
	"VMware",	  "Elastic Block", "nvme_card-pd",
	"PersistentDisk", "EphemeralDisk", "NVMe Accelerator",
	"Volume",	  "File-Stor",	   "LUN",
	"iSCSI",	  "RAID",	   "PERC",
	"LOGICAL",	  "MR9",	   "SMC2",
	"SMC3",		  "ASR-",	   "ASR7",
	"ASR8",
};

static bool is_virtual(const struct disk *disk)
{
	for (size_t i = 0; i < ARRAY_SIZE(not_drives); i++)
		if (strcasestr(disk->model, not_drives[i]))
			return true;
	return disk->queue.remote;
}

static const struct medium *scsi_medium(const struct disk *disk)
{
	uint64_t rotational = queue_get(&disk->queue, QUEUE_ROTATIONAL);

	if (rotational == 1)
		return disk->link.type == LINK_USB ? &usb_disk : &hard_disk;
	/* The kernel's simulator calls itself solid-state, however slow it is made. */
	return rotational || !strcmp(disk->model, "scsi_debug") ? NULL : &ssd;
}

const struct medium *medium_of(const struct disk *disk)
{
	if (disk->link.type == LINK_MMC)
		return disk->link.mmc.emmc ? &emmc : &sd_card;
	if (is_virtual(disk))
		return NULL;
	if (disk->link.type == LINK_PCIE)
		return &nvme;
	return strncmp(disk->name, "sd", 2) ? NULL : scsi_medium(disk);
}

bool is_hard_disk(const struct disk *disk)
{
	return medium_of(disk) == &hard_disk;
}

bool may_be_hard_disk(const struct disk *disk)
{
	return is_hard_disk(disk) || medium_of(disk) == &usb_disk;
}
