/* SPDX-License-Identifier: GPL-2.0-only */
/* Generic netlink. Each function returns 0 or a negative errno. */
#ifndef BLKLAT_SOURCE_NETLINK_H
#define BLKLAT_SOURCE_NETLINK_H

#include <netlink/genl/genl.h>

#include "base/base.h"

struct netlink {
	struct nl_sock *socket;
	int family;
	struct nl_msg **replies; /* to the latest request */
	size_t reply_count;
};

/* -ENOENT means that the module is not loaded, and could not be. */
int netlink_open(struct netlink *netlink, const char *family);
void netlink_close(struct netlink *netlink);

/* @flags is NLM_F_DUMP or 0. */
struct nl_msg *netlink_request(struct netlink *netlink, int command, int flags);

/*
 * Send and free @request, and keep the replies. -EINTR means that they all came,
 * but a disk came or went meanwhile.
 */
int netlink_send(struct netlink *netlink, struct nl_msg *request);

#endif
