// SPDX-License-Identifier: GPL-2.0-only
/* Tells one drive from another by what the kernel holds of it, with no I/O. */
#include <linux/mmc/card.h>
#include <linux/siphash.h>
#include <linux/usb.h>

#include "identity.h"
#include "link_bus.h"

static u64 mix(u64 hash, const void *data, size_t size)
{
	const siphash_key_t key = { { hash } };

	return siphash(data, size, &key);
}

static u64 mix_text(u64 hash, const char *text)
{
	return mix(hash, text, strlen(text));
}

/* SCSI has one from its VPD pages, and NVMe on newer kernels. */
static bool mix_unique_id(u64 *hash, struct gendisk *gendisk)
{
	const struct block_device_operations *ops = gendisk->fops;
	u8 id[16] = {};

	if (!ops->get_unique_id ||
	    (ops->get_unique_id(gendisk, id, BLK_UID_NAA) <= 0 &&
	     ops->get_unique_id(gendisk, id, BLK_UID_EUI64) <= 0))
		return false;
	*hash = mix(*hash, id, sizeof(id));
	return true;
}

/*
 * Of "H:C:T:LUN", the host's number is new at each return. The bays of one
 * enclosure may share a unique id, and differ only in their LUN.
 */
static u64 mix_scsi_address(u64 hash, const char *address, bool unique)
{
	const char *from = unique ? strrchr(address, ':') :
				    strchr(address, ':');

	return mix_text(hash, from ?: "");
}

/* Not the port if it can be helped: a drive may fall back to its USB 2 twin. */
static u64 mix_usb(u64 hash, const struct usb_device *drive)
{
	hash = mix(hash, &drive->descriptor.idVendor, sizeof(__le16));
	return mix_text(hash, drive->serial ?: dev_name(&drive->dev));
}

/* An emulated host's disks are new ones each time that its driver is loaded. */
static u64 root_inode(const struct device *dev)
{
	while (dev->parent)
		dev = dev->parent;
	return dev->kobj.sd ? dev->kobj.sd->id : 0;
}

u64 blklat_identity(struct gendisk *gendisk)
{
	struct device *dev = disk_to_dev(gendisk)->parent;
	u64 hash = get_capacity(gendisk);
	bool unique;

	if (!dev)
		return 0;

	unique = mix_unique_id(&hash, gendisk);
	if (blklat_on_bus(dev, "scsi"))
		hash = mix_scsi_address(hash, dev_name(dev), unique);
	for (; dev; dev = dev->parent) {
		/* Many USB bridges give every drive the same unique id. */
		if (blklat_is_usb(dev, "usb_device"))
			return mix_usb(hash, to_usb_device(dev));
		if (blklat_on_bus(dev, "mmc")) {
			const struct mmc_card *card =
				container_of(dev, struct mmc_card, dev);

			return mix(hash, card->raw_cid, sizeof(card->raw_cid));
		}
		if (blklat_on_bus(dev, "pci") && !unique)
			return mix_text(hash, dev_name(dev));
	}
	return unique ? hash ^ root_inode(disk_to_dev(gendisk)) : 0;
}
