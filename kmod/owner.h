/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Who sends the I/O. A reader is a netlink socket: from when it asks until it is
 * closed, all that the probes count is also added to a table of its own. So no
 * reader disturbs another, and with none the probes are not attached.
 */
#ifndef BLKLAT_OWNER_H
#define BLKLAT_OWNER_H

#include "owner_table.h"

/* What names a socket. @net is only compared. */
struct blklat_port {
	const struct net *net;
	u32 id;
};

/* An entry's programs is 1 if it belongs to this reader's, or else 0. */
struct blklat_owners {
	unsigned int count;
	struct blklat_owner entries[];
};

int blklat_owners_init(void);
void blklat_owners_exit(void);
/* For the monitor. */
void blklat_owners_poll(void);

/* Start afresh. @program may be NULL; the reader takes a reference of its own. */
int blklat_owners_watch(struct blklat_port port, struct pid *program);
/* All since the previous call, or an ERR_PTR. Free it with blklat_owners_free(). */
struct blklat_owners *blklat_owners_take(struct blklat_port port);
void blklat_owners_free(struct blklat_owners *owners);

#endif
