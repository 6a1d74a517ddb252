// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lays chosen values over PCI config reads, so that a guest can show link
 * states that QEMU cannot. Every reader sees them, lspci included. Commands go
 * to /sys/module/pci_overlay/parameters/command, with numbers in hex:
 *
 *	ADDRESS exp OFFSET MASK VALUE	bits of a dword of the PCIe capability
 *	ADDRESS aer OFFSET MASK VALUE	the same for the AER capability
 *	ADDRESS ext OFFSET MASK VALUE	the same from the first extended one
 *	ADDRESS gone			it reads as all ones
 *	ADDRESS thunderbolt		the kernel takes it for such a port
 *	ADDRESS asleep			runtime PM takes it to be suspended
 *	ADDRESS clear			undo all of those
 *	ADDRESS watch			count its config reads, from zero, in
 *					the parameter "reads"
 *
 * It cannot be unloaded: the buses keep its operations.
 */
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/pm_runtime.h>

#define MAX_DEVICES 16
#define CONFIG_DWORDS 1024

struct overlay {
	struct pci_bus *bus;
	unsigned int devfn;
	bool gone;
	bool asleep;
	/* The mask above the value, so that both change at once. */
	atomic64_t dwords[CONFIG_DWORDS];
};

static struct overlay overlays[MAX_DEVICES];
static unsigned int nr_overlays;
static struct overlay *watched;
static struct pci_ops *real_ops;
static struct pci_ops overlay_ops;

static unsigned int reads;
module_param(reads, uint, 0444);

static struct overlay *find_overlay(struct pci_bus *bus, unsigned int devfn)
{
	/* Pairs with the release in add_overlay(). */
	unsigned int i = smp_load_acquire(&nr_overlays);

	while (i--)
		if (overlays[i].bus == bus && overlays[i].devfn == devfn)
			return &overlays[i];
	return NULL;
}

static int overlay_read(struct pci_bus *bus, unsigned int devfn, int where,
			int size, u32 *value)
{
	struct overlay *overlay = find_overlay(bus, devfn);
	int err = real_ops->read(bus, devfn, where, size, value);
	unsigned int shift = where % 4 * 8;
	u32 mask;
	u64 dword;

	if (err || !overlay)
		return err;
	if (overlay == READ_ONCE(watched))
		reads++;
	dword = atomic64_read(&overlay->dwords[where / 4]);
	if (READ_ONCE(overlay->gone))
		dword = U64_MAX;
	mask = upper_32_bits(dword) >> shift & GENMASK(size * 8 - 1, 0);
	*value = (*value & ~mask) | (lower_32_bits(dword) >> shift & mask);
	return 0;
}

static struct overlay *add_overlay(struct pci_dev *dev)
{
	struct overlay *overlay = &overlays[nr_overlays];

	if (nr_overlays == MAX_DEVICES)
		return NULL;
	if (!real_ops) {
		real_ops = dev->bus->ops;
		overlay_ops = *real_ops;
		overlay_ops.read = overlay_read;
	}
	overlay->bus = dev->bus;
	overlay->devfn = dev->devfn;
	/* A read may find the entry at once. */
	smp_store_release(&nr_overlays, nr_overlays + 1);
	pci_bus_set_ops(dev->bus, &overlay_ops);
	return overlay;
}

static int set_bits(struct overlay *overlay, int capability, const char *args)
{
	u32 offset, mask, value;
	atomic64_t *dword;
	u64 old;

	if (!capability ||
	    sscanf(args, "%x %x %x", &offset, &mask, &value) != 3 ||
	    offset % 4 || offset >= CONFIG_DWORDS * 4 - capability)
		return -EINVAL;
	dword = &overlay->dwords[(capability + offset) / 4];
	old = atomic64_read(dword);
	atomic64_set(dword,
		     (old & ~(u64)mask) | (u64)mask << 32 | (value & mask));
	return 0;
}

/* Only the status changes: nvme has no runtime PM of its own to call on. */
static void set_asleep(struct overlay *overlay, struct pci_dev *dev,
		       bool asleep)
{
	if (overlay->asleep == asleep)
		return;
	overlay->asleep = asleep;
	if (asleep)
		pm_runtime_get_sync(dev->dev.parent);
	pm_runtime_disable(&dev->dev);
	if (asleep)
		pm_runtime_set_suspended(&dev->dev);
	else
		pm_runtime_set_active(&dev->dev);
	pm_runtime_enable(&dev->dev);
	if (!asleep)
		pm_runtime_put(dev->dev.parent);
}

static void clear(struct overlay *overlay, struct pci_dev *dev)
{
	unsigned int i;

	for (i = 0; i < CONFIG_DWORDS; i++)
		atomic64_set(&overlay->dwords[i], 0);
	WRITE_ONCE(overlay->gone, false);
	dev->is_thunderbolt = 0;
	set_asleep(overlay, dev, false);
}

static int obey(struct pci_dev *dev, const char *verb, const char *args)
{
	struct overlay *overlay = find_overlay(dev->bus, dev->devfn) ?:
					  add_overlay(dev);

	if (!overlay)
		return -ENOSPC;
	if (!strcmp(verb, "exp"))
		return set_bits(overlay, pci_pcie_cap(dev), args);
	if (!strcmp(verb, "ext"))
		return set_bits(overlay, PCI_CFG_SPACE_SIZE, args);
	if (!strcmp(verb, "aer"))
		return set_bits(
			overlay,
			pci_find_ext_capability(dev, PCI_EXT_CAP_ID_ERR), args);

	if (!strcmp(verb, "gone")) {
		WRITE_ONCE(overlay->gone, true);
	} else if (!strcmp(verb, "thunderbolt")) {
		dev->is_thunderbolt = 1;
	} else if (!strcmp(verb, "asleep")) {
		set_asleep(overlay, dev, true);
	} else if (!strcmp(verb, "clear")) {
		clear(overlay, dev);
	} else if (!strcmp(verb, "watch")) {
		WRITE_ONCE(watched, overlay);
		reads = 0;
	} else {
		return -EINVAL;
	}
	return 0;
}

static int set_command(const char *line, const struct kernel_param *param)
{
	unsigned int domain, bus, slot, function;
	struct pci_dev *dev;
	char verb[16];
	int used, err;

	if (sscanf(line, "%x:%x:%x.%x %15s%n", &domain, &bus, &slot, &function,
		   verb, &used) != 5)
		return -EINVAL;
	dev = pci_get_domain_bus_and_slot(domain, bus,
					  PCI_DEVFN(slot, function));
	if (!dev)
		return -ENODEV;
	err = obey(dev, verb, line + used);
	pci_dev_put(dev);
	return err;
}

static const struct kernel_param_ops command_ops = { .set = set_command };
module_param_cb(command, &command_ops, NULL, 0200);

/* With an init function and no exit, a module stays loaded. */
static int __init overlay_init(void)
{
	return 0;
}
module_init(overlay_init);

MODULE_DESCRIPTION("Lay test values over PCI config reads");
MODULE_LICENSE("GPL");
