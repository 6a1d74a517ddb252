// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <string.h>

#include "source/netlink.h"
#include "uapi/blklat.h"

/* The most that the kernel puts into one read of a dump. */
#define RECEIVE_BYTES 32768

struct exchange {
	reply_fn receive;
	void *data;
	int error;
};

int netlink_open(struct netlink *netlink, const char *family)
{
	int error;

	netlink->socket = must(nl_socket_alloc());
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

void netlink_close(struct netlink *netlink)
{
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
static bool take_message(struct exchange *exchange, struct nlmsghdr *header)
{
	struct nl_msg *reply;
	int error = 0;

	if (header->nlmsg_flags & NLM_F_DUMP_INTR && !exchange->error)
		exchange->error = -EINTR;

	/* Both an acknowledgement and the end of a dump begin with an errno. */
	if (header->nlmsg_type == NLMSG_ERROR ||
	    header->nlmsg_type == NLMSG_DONE) {
		if (nlmsg_datalen(header) >= (int)sizeof(error))
			memcpy(&error, nlmsg_data(header), sizeof(error));
		if (error < 0)
			exchange->error = error;
		return true;
	}
	if (exchange->receive && genlmsg_valid_hdr(header, 0)) {
		reply = must(nlmsg_convert(header));
		exchange->receive(reply, exchange->data);
		nlmsg_free(reply);
	}
	return false;
}

/* libnl's own loop loses the errno, and ignores the one that ends a dump. */
int netlink_send(struct netlink *netlink, struct nl_msg *request,
		 reply_fn receive, void *data)
{
	struct exchange exchange = { .receive = receive, .data = data };
	int length = nl_send_auto(netlink->socket, request);
	struct sockaddr_nl sender;
	struct nlmsghdr *header;
	unsigned char *buffer;
	bool done = false;

	nlmsg_free(request);
	while (length >= 0 && !done) {
		length = nl_recv(netlink->socket, &sender, &buffer, NULL);
		if (length <= 0)
			break;
		for (header = (void *)buffer;
		     !sender.nl_pid && !done && nlmsg_ok(header, length);
		     header = nlmsg_next(header, &length))
			done = take_message(&exchange, header);
		free(buffer);
	}
	if (!done)
		return length == -NLE_NOMEM ? -ENOMEM : -EIO;
	/* A dump gets this from a module that is on its way out. */
	return exchange.error == -EPROTONOSUPPORT ? -ENOENT : exchange.error;
}

void netlink_drain(struct netlink *netlink, reply_fn receive, void *data)
{
	struct exchange exchange = { .receive = receive, .data = data };
	struct nlmsghdr message[256];
	ssize_t length;

	while (netlink->socket) {
		length = recv(nl_socket_get_fd(netlink->socket), message,
			      sizeof(message), MSG_DONTWAIT);
		/* That error only says that some were lost. */
		if (length < 0 && errno != ENOBUFS)
			return;
		if (nlmsg_ok(message, (int)length))
			take_message(&exchange, message);
	}
}

void reply_attrs(struct nl_msg *reply, struct nlattr **attrs, int max)
{
	memset(attrs, 0, (max + 1) * sizeof(struct nlattr *));
	genlmsg_parse(nlmsg_hdr(reply), 0, attrs, max, NULL);
}

uint64_t attr_number(const struct nlattr *attr, uint64_t absent)
{
	switch (attr ? nla_len(attr) : 0) {
	case sizeof(uint8_t):
		return nla_get_u8(attr);
	case sizeof(uint16_t):
		return nla_get_u16(attr);
	case sizeof(uint32_t):
		return nla_get_u32(attr);
	case sizeof(uint64_t):
		return nla_get_u64(attr);
	default:
		return absent;
	}
}

void attr_text(char *text, size_t size, const struct nlattr *attr)
{
	text[0] = '\0';
	if (attr && nla_len(attr))
		nla_strlcpy(text, attr, size);
}
