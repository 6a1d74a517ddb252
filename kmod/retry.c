// SPDX-License-Identifier: GPL-2.0-only
/* Uses no symbol of any driver: scsi_cmnd is only looked at. */
#include <scsi/scsi_cmnd.h>
#include <scsi/scsi_device.h>
#include <scsi/scsi_host.h>

#include "link_bus.h"
#include "retry.h"

/* In sense data, by the response code in its first byte. */
#define SENSE_FORMAT_MASK 0x7e
#define SENSE_FIXED 0x70
#define SENSE_DESCRIPTOR 0x72
#define SENSE_KEY_MASK 0xf

static bool is_scsi(const struct gendisk *gendisk)
{
	const struct device *parent = disk_to_dev(gendisk)->parent;

	return parent && blklat_on_bus(parent, "scsi") &&
	       gendisk->queue->tag_set->cmd_size >= sizeof(struct scsi_cmnd);
}

enum blklat_driver blklat_driver_of(const struct blklat_disk *disk)
{
	if (disk->reset.controller)
		return BLKLAT_DRIVER_NVME;
	if (blklat_link_type(disk) == BLKLAT_LINK_TYPE_MMC)
		return BLKLAT_DRIVER_MMC;
	return is_scsi(disk->gendisk) ? BLKLAT_DRIVER_SCSI :
					BLKLAT_DRIVER_OTHER;
}

static u8 sense_key(const u8 *sense)
{
	switch (sense[0] & SENSE_FORMAT_MASK) {
	case SENSE_FIXED:
		return sense[2] & SENSE_KEY_MASK;
	case SENSE_DESCRIPTOR:
		return sense[1] & SENSE_KEY_MASK;
	default:
		return NO_SENSE;
	}
}

/* The error handler starts a stopped disk with this command's own sense buffer. */
static bool woke_its_disk(struct request *rq, const struct scsi_cmnd *cmd)
{
	return cmd->device->allow_restart && !cmd->sense_buffer[0] &&
	       scsi_host_in_recovery(cmd->device->host) &&
	       !(rq->rq_flags & RQF_TIMED_OUT);
}

/* A busy host or disk costs no retry. One that is still spinning up does. */
static bool scsi_try_failed(struct request *rq)
{
	const struct scsi_cmnd *cmd = blk_mq_rq_to_pdu(rq);

	return cmd->retries && sense_key(cmd->sense_buffer) != NOT_READY &&
	       !woke_its_disk(rq, cmd);
}

/*
 * Some mmc hosts read, and old eMMCs write reliably, only a part at a time. A
 * plain write goes whole or, once one has failed, a block at a time; and on some
 * kernels so does every later one with its tag.
 */
bool blklat_part_was_planned(struct request *rq, unsigned int bytes)
{
	return req_op(rq) != REQ_OP_WRITE || rq->cmd_flags & REQ_FUA ||
	       bytes <= queue_physical_block_size(rq->q);
}

bool blklat_try_failed(enum blklat_driver driver, struct request *rq,
		       const struct blklat_slot *slot)
{
	/* The driver had no room for it this time, and did not try. */
	if (!blk_mq_request_started(rq))
		return false;

	switch (driver) {
	case BLKLAT_DRIVER_NVME:
		/* A fabric that is short of room gives it back uncompleted. */
		return blk_mq_request_completed(rq);
	case BLKLAT_DRIVER_MMC:
		return !slot->went_well;
	case BLKLAT_DRIVER_SCSI:
		return scsi_try_failed(rq);
	default:
		return false;
	}
}
