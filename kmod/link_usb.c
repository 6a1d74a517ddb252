// SPDX-License-Identifier: GPL-2.0-only
/*
 * The USB path to a disk, from what usbcore has in memory. A device that
 * changes speed comes back as a new one, so a link's only change is its end.
 */
#include <linux/slab.h>
#include <linux/usb.h>
#include <linux/usb/hcd.h>
#include <linux/usb/storage.h>

#include "link_bus.h"

#define SUPER_KBPS 5000000
#define SUPER_PLUS_KBPS 10000000

/* @dev is an ancestor of the disk, so it outlives the link. */
struct usb_hop {
	struct usb_device *dev;
	u32 max_kbps;
	bool max_was_read;
};

struct usb_link {
	struct blklat_link link;
	struct usb_interface *interface;
	struct usb_device *drive;
	struct usb_device *root;
	bool offers_uas;
	bool gone;
	unsigned int nr_hops;
	struct usb_hop hops[];
};

static struct usb_link *to_usb(struct blklat_link *link)
{
	return container_of(link, struct usb_link, link);
}

static u32 kbps_of(const struct usb_device *dev)
{
	switch (dev->speed) {
	case USB_SPEED_LOW:
		return 1500;
	case USB_SPEED_FULL:
		return 12000;
	case USB_SPEED_HIGH:
		return 480000;
	case USB_SPEED_SUPER:
		return SUPER_KBPS;
	case USB_SPEED_SUPER_PLUS:
		return dev->ssp_rate == USB_SSP_GEN_2x2 ? 2 * SUPER_PLUS_KBPS :
							  SUPER_PLUS_KBPS;
	default:
		return 0;
	}
}

/* A USB 3 hub must have a BOS descriptor, but some USB 3 disks leave it out. */
static u32 offered_kbps(const struct usb_device *dev)
{
	const struct usb_host_bos *bos = dev->bos;
	u32 offered = 0;

	if (!bos && dev->descriptor.bDeviceClass != USB_CLASS_HUB)
		return 0;
	if (bos && bos->ssp_cap)
		offered = SUPER_PLUS_KBPS;
	else if (bos && bos->ss_cap &&
		 (le16_to_cpu(bos->ss_cap->wSpeedSupported) &
		  USB_5GBPS_OPERATION))
		offered = SUPER_KBPS;
	return max(offered, kbps_of(dev));
}

/*
 * A reset frees the BOS descriptor, under the device's lock or as it resumes.
 * Whoever holds that lock may be waiting for ours, so this can only try.
 */
static void read_offer(struct usb_hop *hop)
{
	struct device *dev = &hop->dev->dev;
	int held;

	if (hop->max_was_read || !device_trylock(dev))
		return;
	held = blklat_hold_awake(dev);
	if (held) {
		hop->max_kbps = offered_kbps(hop->dev);
		hop->max_was_read = true;
	}
	blklat_release_awake(dev, held);
	device_unlock(dev);
}

static void usb_poll(struct blklat_link *link, bool busy)
{
	struct usb_link *usb = to_usb(link);
	struct blklat_link_state was = { kbps_of(usb->drive), 1 }, none = {};
	unsigned int i;

	for (i = 0; i < usb->nr_hops; i++)
		read_offer(&usb->hops[i]);
	if (!usb->gone &&
	    READ_ONCE(usb->drive->state) == USB_STATE_NOTATTACHED) {
		usb->gone = true;
		blklat_link_changed(link, dev_name(&usb->drive->dev), was,
				    none);
	}
}

static int note_root_hub(struct device *dev, void *data)
{
	u32 *best = data;

	if (blklat_is_usb(dev, "usb_device") && !to_usb_device(dev)->parent &&
	    to_usb_device(dev)->maxchild)
		*best = max(*best, kbps_of(to_usb_device(dev)));
	return 0;
}

/* xHCI has one root hub for its USB 2 ports and another for its USB 3 ports. */
static u32 host_kbps(struct usb_device *root)
{
	u32 best = kbps_of(root);

	if (root->dev.parent)
		device_for_each_child(root->dev.parent, &best, note_root_hub);
	return best;
}

/* On some boards the two halves of one socket lie on different controllers. */
static u32 machine_kbps(struct usb_device *root)
{
	u32 best = 0;

	bus_for_each_dev(root->dev.bus, NULL, &best, note_root_hub);
	return best;
}

static bool host_lacks_uas(const struct usb_device *drive)
{
	return !drive->bus->sg_tablesize ||
	       (drive->speed >= USB_SPEED_SUPER &&
		!bus_to_hcd(drive->bus)->can_do_streams);
}

static int put_hop(struct sk_buff *skb, const struct usb_hop *hop)
{
	struct nlattr *nest = nla_nest_start(skb, BLKLAT_A_USB_HOP);
	const struct usb_device *dev = hop->dev;

	if (!nest ||
	    nla_put_string(skb, BLKLAT_A_USB_HOP_ADDRESS,
			   dev_name(&dev->dev)) ||
	    nla_put_u32(skb, BLKLAT_A_USB_HOP_VENDOR,
			le16_to_cpu(dev->descriptor.idVendor)) ||
	    nla_put_u32(skb, BLKLAT_A_USB_HOP_PRODUCT,
			le16_to_cpu(dev->descriptor.idProduct)) ||
	    blklat_put_known(skb, BLKLAT_A_USB_HOP_KBPS, kbps_of(dev)) ||
	    blklat_put_known(skb, BLKLAT_A_USB_HOP_MAX_KBPS, hop->max_kbps))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int usb_put(struct sk_buff *skb, struct blklat_link *link)
{
	struct usb_link *usb = to_usb(link);
	unsigned int i;

	usb_poll(link, false);
	if (nla_put_string(skb, BLKLAT_A_USB_HOST, dev_name(&usb->root->dev)) ||
	    blklat_put_known(skb, BLKLAT_A_USB_HOST_MAX_KBPS,
			     host_kbps(usb->root)) ||
	    blklat_put_known(skb, BLKLAT_A_USB_MACHINE_MAX_KBPS,
			     machine_kbps(usb->root)) ||
	    blklat_put_flag(skb, BLKLAT_A_USB_HOST_LACKS_UAS,
			    host_lacks_uas(usb->drive)) ||
	    nla_put_string(skb, BLKLAT_A_USB_DRIVER,
			   dev_driver_string(&usb->interface->dev)) ||
	    blklat_put_flag(skb, BLKLAT_A_USB_OFFERS_UAS, usb->offers_uas) ||
	    blklat_put_flag(skb, BLKLAT_A_USB_GONE, usb->gone))
		return -EMSGSIZE;
	for (i = 0; i < usb->nr_hops; i++)
		if (put_hop(skb, &usb->hops[i]))
			return -EMSGSIZE;
	return 0;
}

static const struct blklat_link_ops usb_ops = {
	.type = BLKLAT_LINK_TYPE_USB,
	.attr = BLKLAT_A_LINK_USB,
	.poll = usb_poll,
	.put = usb_put,
};

static bool offers_uas(const struct usb_interface *interface)
{
	unsigned int i;

	for (i = 0; i < interface->num_altsetting; i++) {
		const struct usb_interface_descriptor *setting =
			&interface->altsetting[i].desc;

		if (setting->bInterfaceClass == USB_CLASS_MASS_STORAGE &&
		    setting->bInterfaceProtocol == USB_PR_UAS)
			return true;
	}
	return false;
}

struct blklat_link *blklat_usb_link(struct device *dev)
{
	struct usb_device *drive, *below;
	unsigned int nr_hops = 0;
	struct usb_link *usb;

	if (!blklat_is_usb(dev, "usb_interface"))
		return NULL;
	drive = to_usb_device(dev->parent);
	for (below = drive; below->parent; below = below->parent)
		nr_hops++;
	if (nr_hops > BLKLAT_LINK_MAX_HOPS)
		return NULL;

	usb = kzalloc(struct_size(usb, hops, nr_hops), GFP_KERNEL);
	if (!usb)
		return ERR_PTR(-ENOMEM);
	usb->link.ops = &usb_ops;
	usb->interface = to_usb_interface(dev);
	usb->drive = drive;
	usb->root = below;
	usb->offers_uas = offers_uas(usb->interface);
	usb->nr_hops = nr_hops;
	for (below = drive; nr_hops--; below = below->parent)
		usb->hops[nr_hops].dev = below;
	return &usb->link;
}
