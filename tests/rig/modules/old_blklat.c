// SPDX-License-Identifier: GPL-2.0-only
/* Stands for a module so old that it knows none of today's commands. */
#include <linux/module.h>
#include <net/genetlink.h>

#include "uapi/blklat.h"

static struct genl_family family = {
	.name = BLKLAT_FAMILY_NAME,
	.version = BLKLAT_FAMILY_VERSION,
	.module = THIS_MODULE,
};

static int __init old_blklat_init(void)
{
	return genl_register_family(&family);
}
module_init(old_blklat_init);

static void __exit old_blklat_exit(void)
{
	genl_unregister_family(&family);
}
module_exit(old_blklat_exit);

MODULE_DESCRIPTION("blklat's netlink family, with no commands");
MODULE_LICENSE("GPL");
