/* SPDX-License-Identifier: GPL-2.0-only */
/* From the module's replies to the model. What a later module adds is skipped. */
#ifndef BLKLAT_SOURCE_DECODE_H
#define BLKLAT_SOURCE_DECODE_H

#include "model/credit.h"
#include "model/snapshot.h"
#include "source/netlink.h"

/* Returns false for a module that this program cannot read. */
bool decode_info(struct snapshot *snapshot, struct nl_msg *reply);
void decode_disk(struct disk *disk, struct nl_msg *reply);
/* Adds to @disk; a histogram may come in several replies. */
void decode_hist(struct disk *disk, struct nl_msg *reply);
void decode_link(struct disk *disk, struct nl_msg *reply);
/* False for a kind of I/O that a later module has added. */
bool decode_sending(struct sending *sending, struct nl_msg *reply);
/* Returns the event's number in the log, and sets @known if it can be shown. */
uint64_t decode_event(struct event *event, bool *known, struct nl_msg *reply);

#endif
