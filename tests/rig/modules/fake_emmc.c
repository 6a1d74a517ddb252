// SPDX-License-Identifier: GPL-2.0-only
/*
 * An mmc host with an eMMC 4.41 card on it, which QEMU lacks. The card has two
 * boot partitions, reads as zeroes and forgets what is written.
 */
#include <linux/mmc/host.h>
#include <linux/mmc/mmc.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/property.h>
#include <linux/scatterlist.h>

#define STATUS_READY (R1_READY_FOR_DATA | R1_STATE_TRAN << 9)
#define OCR_READY_BY_SECTOR 0xc0ff8080

static unsigned int bad_from, bad_sectors;
module_param(bad_from, uint, 0644);
MODULE_PARM_DESC(bad_from, "The first sector that fails");
module_param(bad_sectors, uint, 0644);
MODULE_PARM_DESC(bad_sectors, "How many sectors fail");

static unsigned int glitches;
module_param(glitches, uint, 0644);
MODULE_PARM_DESC(glitches, "How many of the next transfers fail");

static unsigned int glitch_after;
module_param(glitch_after, uint, 0644);
MODULE_PARM_DESC(glitch_after, "How many sectors such a transfer moves first");

static u8 wear[3];
module_param_array(wear, byte, NULL, 0444);
MODULE_PARM_DESC(wear, "Be a 5.0 card with this pre-EOL and these life times");

static char *compatible;
module_param(compatible, charp, 0);
MODULE_PARM_DESC(compatible, "Be this host, and state two thirds of the clock");

/* Version 4, 26 MHz, command classes 0, 2 and 4 to 7, 512-byte blocks. */
static const u32 csd[4] = { 0xd0270132, 0x0f5903ff, 0xc0000000, 0x0a400000 };
static const u32 cid[4] = { 0x00010046, 0x414b4520, 0x20100000, 0x00011000 };

static u8 ext_csd[512] = {
	[EXT_CSD_REV] = 5,
	[EXT_CSD_STRUCTURE] = 2,
	[EXT_CSD_SEC_CNT + 2] = 2, /* 64 MiB */
	[EXT_CSD_BOOT_MULT] = 8, /* 1 MiB */
	[EXT_CSD_HC_ERASE_GRP_SIZE] = 1,
	[EXT_CSD_ERASE_TIMEOUT_MULT] = 1,
	[EXT_CSD_SEC_ERASE_MULT] = 1,
	[EXT_CSD_SEC_FEATURE_SUPPORT] = EXT_CSD_SEC_ER_EN,
};

static void transfer(struct mmc_command *cmd, struct mmc_data *data)
{
	unsigned int bytes = data->blocks * data->blksz;

	if (cmd->opcode == MMC_SEND_EXT_CSD) {
		sg_copy_from_buffer(data->sg, data->sg_len, ext_csd, bytes);
	} else if (cmd->arg < bad_from + bad_sectors &&
		   cmd->arg + data->blocks > bad_from) {
		data->error = -EIO;
		return;
	} else if (glitches) {
		glitches--;
		data->error = -EILSEQ;
		data->bytes_xfered = glitch_after * data->blksz;
		return;
	} else if (data->flags & MMC_DATA_READ) {
		sg_zero_buffer(data->sg, data->sg_len, bytes, 0);
	}
	data->bytes_xfered = bytes;
}

static void fake_request(struct mmc_host *host, struct mmc_request *mrq)
{
	struct mmc_command *cmd = mrq->cmd;

	cmd->resp[0] = STATUS_READY;
	if (cmd->opcode == MMC_SEND_OP_COND)
		cmd->resp[0] = OCR_READY_BY_SECTOR;
	else if (cmd->opcode == MMC_ALL_SEND_CID)
		memcpy(cmd->resp, cid, sizeof(cid));
	else if (cmd->opcode == MMC_SEND_CSD)
		memcpy(cmd->resp, csd, sizeof(csd));
	else if (cmd->opcode == MMC_SWITCH)
		ext_csd[(cmd->arg >> 16) & 0xff] = cmd->arg >> 8;
	else if (mrq->data)
		transfer(cmd, mrq->data);
	if (mrq->stop)
		mrq->stop->resp[0] = STATUS_READY;
	mmc_request_done(host, mrq);
}

static void fake_set_ios(struct mmc_host *host, struct mmc_ios *ios)
{
	host->actual_clock = compatible ? ios->clock / 3 * 2 : ios->clock;
}

static const struct mmc_host_ops fake_ops = {
	.request = fake_request,
	.set_ios = fake_set_ios,
};

static int __init fake_emmc_probe(struct platform_device *pdev)
{
	const struct property_entry properties[] = {
		PROPERTY_ENTRY_STRING("compatible", compatible ?: "fake"), {}
	};
	struct mmc_host *host;
	int err;

	err = device_create_managed_software_node(&pdev->dev, properties, NULL);
	if (err)
		return err;
	host = mmc_alloc_host(0, &pdev->dev);
	if (!host)
		return -ENOMEM;
	if (wear[0]) {
		ext_csd[EXT_CSD_REV] = 7;
		memcpy(&ext_csd[EXT_CSD_PRE_EOL_INFO], wear, sizeof(wear));
	}
	host->ops = &fake_ops;
	host->f_min = 400000;
	host->f_max = 26000000;
	host->ocr_avail = MMC_VDD_32_33 | MMC_VDD_33_34;
	host->caps = MMC_CAP_NONREMOVABLE;
	host->caps2 = MMC_CAP2_NO_SD | MMC_CAP2_NO_SDIO;
	host->max_segs = 32;
	host->max_blk_count = 256;
	host->max_req_size = 256 * 512;
	host->max_seg_size = host->max_req_size;
	err = mmc_add_host(host);
	if (err)
		mmc_free_host(host);
	return err;
}

static struct platform_driver fake_driver = {
	.driver.name = KBUILD_MODNAME,
};

static int __init fake_emmc_init(void)
{
	return PTR_ERR_OR_ZERO(platform_create_bundle(
		&fake_driver, fake_emmc_probe, NULL, 0, NULL, 0));
}
module_init(fake_emmc_init);

MODULE_DESCRIPTION("An eMMC card with boot partitions and bad sectors");
MODULE_LICENSE("GPL");
