// SPDX-License-Identifier: GPL-2.0-only
/* While loaded, keeps a disk's queue quiesced, frozen, or shut as for a suspend. */
#include <linux/blk-mq.h>
#include <linux/module.h>

/* One task freezes and another thaws, of which lockdep must be told. */
#ifdef HAVE_NON_OWNER_FREEZE
#define blk_freeze_queue_start blk_freeze_queue_start_non_owner
#define blk_mq_unfreeze_queue blk_mq_unfreeze_queue_non_owner
#endif

static char *disk = "";
module_param(disk, charp, 0);
static bool shut;
module_param(shut, bool, 0);
static bool freeze;
module_param(freeze, bool, 0);

static struct file *file;

static struct request_queue *queue(void)
{
	return bdev_get_queue(I_BDEV(file->f_mapping->host));
}

static int __init hold_queue_init(void)
{
	file = filp_open(disk, O_RDONLY | O_LARGEFILE, 0);
	if (IS_ERR(file))
		return PTR_ERR(file);
	if (shut)
		blk_set_pm_only(queue());
	else if (freeze)
		blk_freeze_queue_start(queue());
	else
		blk_mq_quiesce_queue(queue());
	return 0;
}

static void __exit hold_queue_exit(void)
{
	if (shut)
		blk_clear_pm_only(queue());
	else if (freeze)
		blk_mq_unfreeze_queue(queue());
	else
		blk_mq_unquiesce_queue(queue());
	filp_close(file, NULL);
}

module_init(hold_queue_init);
module_exit(hold_queue_exit);
MODULE_DESCRIPTION("Holds up a disk's requests outside its driver");
MODULE_LICENSE("GPL");
