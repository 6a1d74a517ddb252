/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_LINK_H
#define BLKLAT_LINK_H

#include <linux/skbuff.h>

#include "disk.h"

int blklat_links_init(void);
void blklat_links_exit(void);

/* These need the disks' lock. */
int blklat_link_attach(struct blklat_disk *disk);
void blklat_link_detach(struct blklat_disk *disk);
enum blklat_link_type blklat_link_type(const struct blklat_disk *disk);
void blklat_link_poll(struct blklat_disk *disk, bool busy);
int blklat_link_put(struct sk_buff *skb, struct blklat_disk *disk);

#endif
