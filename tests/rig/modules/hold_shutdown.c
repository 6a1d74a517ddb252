// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stops a reboot at the first device to be shut down, which is the newest, so
 * that a test can look around. The task that asked for it never returns.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/platform_device.h>

static bool holding;
module_param(holding, bool, 0444);

static void hold(struct platform_device *device)
{
	holding = true;
	for (;;)
		ssleep(1);
}

static struct platform_driver driver = {
	.driver.name = KBUILD_MODNAME,
	.shutdown = hold,
};

static int __init hold_shutdown_init(void)
{
	return platform_driver_register(&driver) ?:
		       PTR_ERR_OR_ZERO(platform_device_register_simple(
			       KBUILD_MODNAME, PLATFORM_DEVID_NONE, NULL, 0));
}
module_init(hold_shutdown_init);

MODULE_DESCRIPTION("Hold a reboot before any device is shut down");
MODULE_LICENSE("GPL");
