/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the attributes of one reply. Each returns 0 or -EMSGSIZE. */
#ifndef BLKLAT_ENCODE_H
#define BLKLAT_ENCODE_H

#include <linux/skbuff.h>

#include "disk.h"
#include "owner_table.h"

/* One reading of a histogram, which may take several messages to send. */
struct blklat_hist_reading {
	u64 disk_id;
	unsigned int hist;
	unsigned int next_bucket;
	bool timed;
	u64 bytes;
	struct blklat_row row;
};

/* These two need the disks' lock. */
int blklat_encode_info(struct sk_buff *skb);
int blklat_encode_disk(struct sk_buff *skb, struct blklat_disk *disk);
int blklat_encode_gone(struct sk_buff *skb, const struct blklat_past *gone);

/* Moves @reading->next_bucket on, to BLKLAT_BUCKETS with the last message. */
int blklat_encode_hist(struct sk_buff *skb,
		       struct blklat_hist_reading *reading);
int blklat_encode_event(struct sk_buff *skb, const struct blklat_event *event);

/* With the cgroup's, a message stays within the least room that a dump gets. */
#define BLKLAT_CGROUP_PATH_SIZE 3072
/* @path is room of that size. */
int blklat_encode_owner(struct sk_buff *skb, const struct blklat_owner *owner,
			char *path);

#endif
