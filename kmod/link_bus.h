/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What each bus gives link.c, and what they share. None uses a symbol of nvme,
 * mmc or usbcore, so loading blklat loads none of them.
 */
#ifndef BLKLAT_LINK_BUS_H
#define BLKLAT_LINK_BUS_H

#include <net/netlink.h>

#include "compat.h"
#include "link.h"
#include "uapi/blklat_link.h"

/**
 * struct blklat_link_ops - how to read one type of link
 * @type: which
 * @attr: the nest that @put fills
 * @poll: look for a change without waking anything
 * @put: returns 0 or -EMSGSIZE
 */
struct blklat_link_ops {
	enum blklat_link_type type;
	int attr;
	void (*poll)(struct blklat_link *link, bool busy);
	int (*put)(struct sk_buff *skb, struct blklat_link *link);
};

/**
 * struct blklat_link - the first member of a bus's own struct
 * @ops: the bus's
 * @disk: whose link it is
 * @changes: of speed or width, or in whether it answers
 * @changed_ns: the latest of them, newest first, since boot
 */
struct blklat_link {
	const struct blklat_link_ops *ops;
	struct blklat_disk *disk;
	u64 changes;
	u64 changed_ns[BLKLAT_LINK_MAX_CHANGES];
};

/* Set under the disks' lock. From then on no register may be read. */
extern bool blklat_shutting_down;

/*
 * Given a disk's nearest ancestor on its bus, each returns a link for kfree(),
 * NULL if that device has none to read, or an ERR_PTR().
 */
struct blklat_link *blklat_mmc_link(struct device *dev);
struct blklat_link *blklat_usb_link(struct device *dev);
#ifdef CONFIG_PCI
struct blklat_link *blklat_pcie_link(struct device *dev);
#else
static inline struct blklat_link *blklat_pcie_link(struct device *dev)
{
	return NULL;
}
#endif

void blklat_link_changed(struct blklat_link *link, const char *where,
			 struct blklat_link_state from,
			 struct blklat_link_state to);

static inline bool blklat_on_bus(const struct device *dev, const char *name)
{
	return dev->bus && !strcmp(dev->bus->name, name);
}

static inline bool blklat_is_usb(const struct device *dev, const char *type)
{
	return blklat_on_bus(dev, "usb") && dev->type && dev->type->name &&
	       !strcmp(dev->type->name, type);
}

/* Keep @dev from suspending, but do not wake it. Returns 0 if it is asleep. */
static inline int blklat_hold_awake(struct device *dev)
{
	return compat_pm_get_if_active(dev);
}

/* A negative @held meant that runtime PM is off, and took no reference. */
static inline void blklat_release_awake(struct device *dev, int held)
{
	if (held > 0)
		pm_runtime_put(dev);
}

static inline int blklat_put_flag(struct sk_buff *skb, int attr, bool set)
{
	return set ? nla_put_flag(skb, attr) : 0;
}

/* For a figure that is 0 when it is not known. */
static inline int blklat_put_known(struct sk_buff *skb, int attr, u32 value)
{
	return value ? nla_put_u32(skb, attr, value) : 0;
}

#endif
