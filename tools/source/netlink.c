// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <netlink/genl/ctrl.h>

#include "source/netlink.h"
#include "uapi/blklat.h"

/* The most that the kernel puts into one read of a dump. */
#define RECEIVE_BYTES 32768

int netlink_open(struct netlink *netlink, const char *family)
{
	int error;

	*netlink = (struct netlink){ .socket = must(nl_socket_alloc()) };
	nl_socket_set_msg_buf_size(netlink->socket, RECEIVE_BYTES);
	if (genl_connect(netlink->socket)) {
		error = errno ? -errno : -EIO;
		netlink_close(netlink);
		return error;
	}

	/* Asking for the family by name makes the kernel load the module. */
	netlink->family = genl_ctrl_resolve(netlink->socket, family);
	if (netlink->family >= 0)
		return 0;
	netlink_close(netlink);
	return netlink->family == -NLE_OBJ_NOTFOUND ? -ENOENT : -EIO;
}

static void drop_replies(struct netlink *netlink)
{
	while (netlink->reply_count)
		nlmsg_free(netlink->replies[--netlink->reply_count]);
	free(netlink->replies);
	netlink->replies = NULL;
}

void netlink_close(struct netlink *netlink)
{
	drop_replies(netlink);
	nl_socket_free(netlink->socket);
	netlink->socket = NULL;
}

struct nl_msg *netlink_request(struct netlink *netlink, int command, int flags)
{
	struct nl_msg *request = must(nlmsg_alloc());

	must(genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, netlink->family, 0,
			 flags, command, BLKLAT_FAMILY_VERSION));
	return request;
}

/* Returns true at the last message of the answer. */
static bool take_message(struct netlink *netlink, struct nlmsghdr *header,
			 int *error)
{
	const int *code = nlmsg_data(header);

	if (header->nlmsg_flags & NLM_F_DUMP_INTR)
		*error = -EINTR;

	/* Both an acknowledgement and the end of a dump begin with an errno. */
	if (header->nlmsg_type == NLMSG_ERROR ||
	    header->nlmsg_type == NLMSG_DONE) {
		if (nlmsg_datalen(header) >= (int)sizeof(*code) && *code < 0)
			*error = *code;
		return true;
	}
	if (genlmsg_valid_hdr(header, 0))
		*APPEND(netlink->replies, netlink->reply_count) =
			must(nlmsg_convert(header));
	return false;
}

/* libnl's own loop loses the errno, and ignores the one that ends a dump. */
int netlink_send(struct netlink *netlink, struct nl_msg *request)
{
	int length = nl_send_auto(netlink->socket, request);
	struct sockaddr_nl sender;
	struct nlmsghdr *header;
	unsigned char *buffer;
	bool done = false;
	int error = 0;

	nlmsg_free(request);
	drop_replies(netlink);
	while (length >= 0 && !done) {
		length = nl_recv(netlink->socket, &sender, &buffer, NULL);
		if (length <= 0)
			break;
		for (header = (void *)buffer;
		     !sender.nl_pid && !done && nlmsg_ok(header, length);
		     header = nlmsg_next(header, &length))
			done = take_message(netlink, header, &error);
		free(buffer);
	}
	if (!done)
		return length == -NLE_NOMEM ? -ENOMEM : -EIO;
	/* A dump gets this from a module that is on its way out. */
	return error == -EPROTONOSUPPORT ? -ENOENT : error;
}
