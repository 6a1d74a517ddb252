// SPDX-License-Identifier: GPL-2.0-only
/* Per-request block latency histograms, and the link each disk got. */
#include <linux/module.h>
#include <net/genetlink.h>

#include "disk.h"
#include "link.h"
#include "monitor.h"
#include "netlink.h"
#include "owner.h"
#include "probe.h"
#include "reset.h"
#include "version.h"

static int __init blklat_init(void)
{
	int err;

	blklat_percpu_limit_init();
	err = blklat_links_init();
	if (err)
		return err;

	/* A disk that only some probes saw would be left with stale stamps. */
	err = blklat_probes_init();
	if (err)
		goto err_links;

	err = blklat_disks_init();
	if (err)
		goto err_probes;

	err = blklat_resets_init();
	if (err)
		goto err_disks;

	err = blklat_owners_init();
	if (err)
		goto err_resets;

	blklat_monitor_start();

	err = blklat_netlink_init();
	if (err)
		goto err_monitor;
	return 0;

err_monitor:
	blklat_monitor_stop();
	blklat_owners_exit();
err_resets:
	blklat_resets_exit();
err_disks:
	blklat_disks_exit();
err_probes:
	blklat_probes_exit();
err_links:
	blklat_links_exit();
	return err;
}

static void __exit blklat_exit(void)
{
	blklat_netlink_exit();
	blklat_monitor_stop();
	blklat_owners_exit();
	blklat_resets_exit();
	blklat_disks_exit();
	blklat_probes_exit();
	blklat_links_exit();
}

module_init(blklat_init);
module_exit(blklat_exit);

MODULE_DESCRIPTION("Block request latency histograms and disk link state");
MODULE_LICENSE("GPL");
MODULE_VERSION(BLKLAT_VERSION);
MODULE_ALIAS_GENL_FAMILY(BLKLAT_FAMILY_NAME);
