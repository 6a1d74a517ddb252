// SPDX-License-Identifier: GPL-2.0-only
/* Links as anyone can read them from sysfs, for want of the module. */
#include <libgen.h>
#include <limits.h>
#include <linux/usb/ch9.h>
#include <stdlib.h>
#include <string.h>

#include "base/deadline.h"
#include "base/print.h"
#include "source/link.h"
#include "source/sysfs.h"

#define USB_PROTOCOL_UAS 0x62

/* A file's first line, or the name that a link leads to; or "". */
static struct label text_in(const char *directory, const char *file)
{
	struct label text = {};

	if (!sysfs_read(text.text, sizeof(text.text), "%s/%s", directory, file))
		sysfs_name(text.text, "%s/%s", directory, file);
	return text;
}

static bool says(const char *directory, const char *file, const char *text)
{
	return !strcmp(text_in(directory, file).text, text);
}

static double number_in(const char *directory, const char *file)
{
	return strtod(text_in(directory, file).text, NULL);
}

/* As LnkCap and LnkSta hold them. */
static uint32_t read_speed(const char *device, const char *which)
{
	double gts = number_in(device, label("%s_link_speed", which).text);
	uint32_t width = number_in(device, label("%s_link_width", which).text);
	unsigned int gen = PCIE_MAX_GEN;

	while (gen && pcie_gts(gen) != gts)
		gen--;
	return gen | width << 4;
}

/*
 * These files read config space, so stop where the module would. @state holds
 * for the path so far. A port with no lanes may yet carry requests.
 */
static void read_end(struct pcie_end *end, enum blklat_pcie_state *state)
{
	struct label device = label("/sys/bus/pci/devices/%s", end->address);

	end->state = *state;
	if (!end->kind || *state != BLKLAT_PCIE_STATE_READ)
		return;
	end->lnksta = read_speed(device.text, "current");
	end->lnkcap = read_speed(device.text, "max");
	if (end->lnkcap >> 4 && !(end->lnksta >> 4))
		*state = BLKLAT_PCIE_STATE_UNREAD;
	/* All ones. */
	if (end->lnksta >> 4 == 63)
		end->state = *state = BLKLAT_PCIE_STATE_GONE;
}

static void read_device_tree(struct pcie_link *pcie, const char *root)
{
	WORDS(node);

	words_add(&node, "%s/../../of_node", root);
	COPY_TEXT(pcie->dt_compatible, text_in(node.buffer, "compatible").text);
	pcie->dt_max_link_speed =
		sysfs_read_cell(node.buffer, "max-link-speed");
	pcie->dt_num_lanes = sysfs_read_cell(root, "of_node/num-lanes") ?:
				     sysfs_read_cell(node.buffer, "num-lanes");
}

/* Sysfs does not say what a port is, but ends alternate on the way up. */
static void read_pcie(struct link *link, char *device)
{
	enum blklat_pcie_state state = BLKLAT_PCIE_STATE_READ;
	bool asleep = says(device, "power/runtime_status", "suspended");
	struct pcie_link *pcie = &link->pcie;
	struct pcie_hop *hop = pcie->hops;
	unsigned int ends = 0;

	if (!says(device, "driver", "nvme"))
		return;
	link->type = LINK_PCIE;
	pcie->speeds_only = true;
	for (;; dirname(device)) {
		struct pcie_end *end = ends % 2 ? &hop->above : &hop->below;

		if (ends == 2 * BLKLAT_LINK_MAX_HOPS) {
			pcie->nr_hops = 0;
			return;
		}
		if (ends % 2 == 0) {
			memmove(hop + 1, hop, pcie->nr_hops++ * sizeof(*hop));
			*hop = (struct pcie_hop){};
			hop->above.external =
				says(device, "removable", "removable");
		}
		COPY_TEXT(end->address, strrchr(device, '/') + 1);
		end->kind = ends++ ? BLKLAT_PCIE_KIND_SWITCH :
				     BLKLAT_PCIE_KIND_DRIVE;
		if (!sysfs_exists("%s/../current_link_speed", device))
			break;
	}
	if (hop->above.kind)
		hop->above.kind = BLKLAT_PCIE_KIND_ROOT;
	read_device_tree(pcie, device);
	if (asleep)
		state = BLKLAT_PCIE_STATE_ASLEEP;
	for_each(hop, pcie->hops, pcie->nr_hops) {
		read_end(&hop->above, &state);
		read_end(&hop->below, &state);
	}
}

/* Its speed is in debugfs alone, which is root's. */
static void read_mmc(struct link *link, char *card)
{
	link->type = LINK_MMC;
	link->mmc.emmc = says(card, "type", "MMC");
	COPY_TEXT(link->mmc.host, text_in(card, "..").text);
}

/* Whether @file has a descriptor of @type whose byte @at is @value. */
static bool describes(const char *device, const char *file, uint8_t type,
		      size_t at, uint8_t value)
{
	uint8_t bytes[4096];
	size_t size = sysfs_read_all((char *)bytes, sizeof(bytes), "%s/%s",
				     device, file);

	for (size_t i = 0; i + at < size && bytes[i]; i += bytes[i])
		if (bytes[i + 1] == type && bytes[i] > at &&
		    bytes[i + at] == value)
			return true;
	return false;
}

static struct usb_hop read_usb_hop(const char *device)
{
	const char *bos = "bos_descriptors";
	struct usb_hop hop = {
		.vendor = strtoul(text_in(device, "idVendor").text, NULL, 16),
		.product = strtoul(text_in(device, "idProduct").text, NULL, 16),
		.kbps = (uint32_t)(1000 * number_in(device, "speed")),
	};

	COPY_TEXT(hop.address, strrchr(device, '/') + 1);
	/* Kernels before 6.9 do not show a device's capabilities. */
	if (describes(device, bos, USB_DT_DEVICE_CAPABILITY, 2,
		      USB_SSP_CAP_TYPE))
		hop.max_kbps = max_u64(hop.kbps, 2 * USB3_KBPS);
	else if (describes(device, bos, USB_DT_DEVICE_CAPABILITY, 2,
			   USB_SS_CAP_TYPE))
		hop.max_kbps = max_u64(hop.kbps, USB3_KBPS);
	else if (sysfs_exists("%s/%s", device, bos) ||
		 (number_in(device, "maxchild") > 0 &&
		  number_in(device, "version") <= 2))
		hop.max_kbps = hop.kbps;
	return hop;
}

static uint32_t best_root_hub_kbps(const char *directory)
{
	uint32_t best = 0;
	glob_t hubs;

	sysfs_glob(&hubs, "%s/usb[0-9]*", directory);
	for (size_t i = 0; i < hubs.gl_pathc; i++)
		if (number_in(hubs.gl_pathv[i], "maxchild") > 0)
			best = max_u64(best,
				       read_usb_hop(hubs.gl_pathv[i]).kbps);
	globfree(&hubs);
	return best;
}

static void read_usb(struct link *link, char *device)
{
	struct usb_link *usb = &link->usb;

	link->type = LINK_USB;
	COPY_TEXT(usb->driver, text_in(device, "driver").text);
	usb->offers_uas = describes(
		dirname(device), "descriptors", USB_DT_INTERFACE,
		offsetof(struct usb_interface_descriptor, bInterfaceProtocol),
		USB_PROTOCOL_UAS);
	for (; sysfs_exists("%s/../maxchild", device) &&
	       usb->nr_hops < BLKLAT_LINK_MAX_HOPS;
	     dirname(device)) {
		memmove(usb->hops + 1, usb->hops,
			usb->nr_hops++ * sizeof(*usb->hops));
		usb->hops[0] = read_usb_hop(device);
	}
	COPY_TEXT(usb->host, strrchr(device, '/') + 1);
	usb->host_max_kbps = best_root_hub_kbps(dirname(device));
	usb->machine_max_kbps = best_root_hub_kbps("/sys/bus/usb/devices");
}

struct link_call {
	char disk[PATH_MAX];
	struct link link;
};

/* The nearest bus decides: a card's link is mmc, whatever its host is on. */
static void read_nearest_bus(void *data)
{
	struct link_call *call = data;
	static const struct {
		const char *name;
		void (*read)(struct link *link, char *device);
	} buses[] = { { "pci", read_pcie },
		      { "mmc", read_mmc },
		      { "usb", read_usb } };
	char device[PATH_MAX] = "";

	for (char *at = realpath(call->disk, device); at && at[1];
	     at = dirname(at))
		for (size_t i = 0; i < ARRAY_SIZE(buses); i++)
			if (says(at, "subsystem", buses[i].name)) {
				buses[i].read(&call->link, at);
				return;
			}
}

/* While a device is being reset, its descriptors and registers are locked. */
static void read_link(struct disk *disk, const char *path)
{
	struct link_call call = { .link.sysfs_only = true };

	COPY_TEXT(call.disk, path);
	if (!deadline_call(path, PATIENCE_DRIVE_NS, read_nearest_bus, &call,
			   sizeof(call)))
		fail("sysfs did not answer for %s, so its link is unknown",
		     disk->name);
	disk->link = call.link;
	link_read_sysfs(&disk->link, disk->name);
}

void sysfs_read_links(struct snapshot *snapshot,
		      const struct selection *selection)
{
	glob_t queues;

	snapshot->percpu_bytes = snapshot->percpu_limit_bytes = UNKNOWN;
	sysfs_glob(&queues, "/sys/block/*/mq");
	for (size_t i = 0; i < queues.gl_pathc; i++) {
		const char *path = dirname(queues.gl_pathv[i]);
		struct disk *disk;

		if (!selection_includes(selection, strrchr(path, '/') + 1))
			continue;
		disk = APPEND(snapshot->disks, snapshot->disk_count);
		COPY_TEXT(disk->name, strrchr(path, '/') + 1);
		/* Not counted, but not dormant as an unused loop device is. */
		disk->window_ns = number_in(path, "size") > 0 ? UNKNOWN : 0;
		disk->slow_ns = UNKNOWN;
		read_link(disk, path);
	}
	globfree(&queues);
	snapshot_sort(snapshot);
}
