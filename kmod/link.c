// SPDX-License-Identifier: GPL-2.0-only
/* Finds the bus that a disk's link is on, and counts the link's changes. */
#include <linux/reboot.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "link_bus.h"

static const struct {
	const char *name;
	struct blklat_link *(*create)(struct device *dev);
} buses[] = {
	{ "pci", blklat_pcie_link },
	{ "mmc", blklat_mmc_link },
	{ "usb", blklat_usb_link },
};

bool blklat_shutting_down;

/*
 * A reboot leaves the disks listed and tasks running, while some PCIe hosts
 * have their clocks stopped.
 */
static int note_shutdown(struct notifier_block *block, unsigned long action,
			 void *command)
{
	blklat_disks_lock();
	blklat_shutting_down = true;
	blklat_disks_unlock();
	return NOTIFY_DONE;
}

static struct notifier_block shutdown_notifier = {
	.notifier_call = note_shutdown,
};

int __init blklat_links_init(void)
{
	return register_reboot_notifier(&shutdown_notifier);
}

void blklat_links_exit(void)
{
	unregister_reboot_notifier(&shutdown_notifier);
}

/* The nearest bus decides: a card's link is mmc, whatever its host is on. */
static struct blklat_link *create_link(struct device *dev)
{
	unsigned int i;

	for (; dev; dev = dev->parent)
		for (i = 0; i < ARRAY_SIZE(buses); i++)
			if (blklat_on_bus(dev, buses[i].name))
				return buses[i].create(dev);
	return NULL;
}

int blklat_link_attach(struct blklat_disk *disk)
{
	struct blklat_link *link = create_link(disk_to_dev(disk->gendisk));

	if (IS_ERR_OR_NULL(link))
		return PTR_ERR_OR_ZERO(link);
	link->disk = disk;
	disk->link = link;
	return 0;
}

void blklat_link_detach(struct blklat_disk *disk)
{
	kfree(disk->link);
	disk->link = NULL;
}

enum blklat_link_type blklat_link_type(const struct blklat_disk *disk)
{
	return disk->link ? disk->link->ops->type : BLKLAT_LINK_TYPE_NONE;
}

void blklat_link_poll(struct blklat_disk *disk, bool busy)
{
	if (disk->link)
		disk->link->ops->poll(disk->link, busy);
}

void blklat_link_changed(struct blklat_link *link, const char *where,
			 struct blklat_link_state from,
			 struct blklat_link_state to)
{
	memmove(&link->changed_ns[1], &link->changed_ns[0],
		sizeof(link->changed_ns) - sizeof(link->changed_ns[0]));
	link->changed_ns[0] = ktime_get_boottime_ns();
	link->changes++;
	blklat_event_link(link->disk, where, from, to);
}

/* Ages, not times, so that setting the clock cannot change a verdict. */
static int put_changes(struct sk_buff *skb, const struct blklat_link *link)
{
	u64 now = ktime_get_boottime_ns();
	unsigned int i;

	if (nla_put_u64_64bit(skb, BLKLAT_A_LINK_CHANGES, link->changes,
			      BLKLAT_A_LINK_PAD))
		return -EMSGSIZE;
	for (i = 0; i < BLKLAT_LINK_MAX_CHANGES && i < link->changes; i++)
		if (nla_put_u64_64bit(skb, BLKLAT_A_LINK_CHANGE_AGE_NS,
				      now - link->changed_ns[i],
				      BLKLAT_A_LINK_PAD))
			return -EMSGSIZE;
	return 0;
}

/* On an error the caller cancels the whole message, open nests and all. */
int blklat_link_put(struct sk_buff *skb, struct blklat_disk *disk)
{
	struct blklat_link *link = disk->link;
	struct nlattr *nest;

	if (nla_put_u64_64bit(skb, BLKLAT_A_LINK_ID, disk->id,
			      BLKLAT_A_LINK_PAD) ||
	    nla_put_u32(skb, BLKLAT_A_LINK_TYPE, blklat_link_type(disk)))
		return -EMSGSIZE;
	if (!link)
		return 0;

	nest = nla_nest_start(skb, link->ops->attr);
	if (!nest || link->ops->put(skb, link))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	/* Last, since that reading may have found one. */
	return put_changes(skb, link);
}
