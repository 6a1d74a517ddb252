// SPDX-License-Identifier: GPL-2.0-only
/*
 * Have the PM core pass over devices that a guest cannot suspend, as it may
 * under pm_test, where no power is cut.
 */
#include <linux/module.h>
#include <linux/pci.h>

static int __init keep_awake_init(void)
{
	struct pci_dev *pdev = NULL;
	struct device *dev;

	for_each_pci_dev(pdev) {
		/* The root file system is on virtio 9p, which never resumes. */
		if (pdev->vendor != PCI_VENDOR_ID_REDHAT_QUMRANET)
			continue;
		for (dev = &pdev->dev; dev_is_pci(dev); dev = dev->parent)
			dev_pm_syscore_device(dev, true);
	}
	return 0;
}
module_init(keep_awake_init);

MODULE_DESCRIPTION("Keep some devices running through a suspend test");
MODULE_LICENSE("GPL");
