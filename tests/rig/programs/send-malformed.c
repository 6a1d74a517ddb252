// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: send-malformed SEED COUNT DISK_ID
 *
 * Send the blklat family requests that each have a defect, among valid
 * attributes that would change the disk. Every one must be refused.
 */
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <stdbool.h>
#include <stdlib.h>

#include "uapi/blklat.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MAX_JUNK 200

struct request {
	struct nlmsghdr header;
	struct genlmsghdr genl;
	unsigned char attrs[1024];
};

static uint64_t disk_id;

static unsigned int below(unsigned int limit)
{
	return lrand48() % limit;
}

static unsigned char *end_of(struct request *request)
{
	return (unsigned char *)request + request->header.nlmsg_len;
}

/* With no @data, the bytes are random. */
static void append(struct request *request, const void *data, size_t size)
{
	unsigned char *end = end_of(request);

	if (data)
		memcpy(end, data, size);
	for (size_t i = 0; !data && i < size; i++)
		end[i] = below(256);
	request->header.nlmsg_len += size;
}

static void put(struct request *request, int type, const void *data,
		size_t size)
{
	struct nlattr attr = { .nla_len = NLA_HDRLEN + size, .nla_type = type };

	append(request, &attr, sizeof(attr));
	append(request, data, size);
	append(request, NULL, NLA_ALIGN(size) - size);
}

static void put_u64(struct request *request, int type, uint64_t value)
{
	put(request, type, &value, sizeof(value));
}

static void begin_valid(struct request *request, int command)
{
	request->header.nlmsg_len = offsetof(struct request, attrs);
	request->header.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	request->genl =
		(struct genlmsghdr){ .cmd = command, .version = below(256) };
	if (command == BLKLAT_CMD_DISK_SET) {
		put_u64(request, BLKLAT_A_DISK_ID, disk_id);
		put(request, BLKLAT_A_DISK_ENABLED, "", 1);
		put_u64(request, BLKLAT_A_DISK_SLOW_NS, 1000 + below(1000));
	} else if (command != BLKLAT_CMD_INFO_GET &&
		   command != BLKLAT_CMD_OWNER_WATCH) {
		request->header.nlmsg_flags |= NLM_F_DUMP;
		if (command != BLKLAT_CMD_EVENT_GET && below(2))
			put_u64(request, BLKLAT_A_DISK_ID, disk_id);
	}
}

static void unknown_command(struct request *request)
{
	request->genl.cmd = __BLKLAT_CMD_MAX + below(257 - __BLKLAT_CMD_MAX);
}

static void wrong_dump_flag(struct request *request)
{
	request->header.nlmsg_flags ^= NLM_F_DUMP;
}

static void reserved_bits(struct request *request)
{
	request->genl.reserved = 1 + below(UINT16_MAX);
}

static void short_header(struct request *request)
{
	request->header.nlmsg_len = NLMSG_HDRLEN + below(GENL_HDRLEN);
}

static void unknown_attribute(struct request *request)
{
	int type = __BLKLAT_A_EVENT_MAX + below(below(2) ? 32 : 16000);

	put(request, type, NULL, below(MAX_JUNK));
}

/* What a request may hold has 1 byte or 8. */
static void wrong_length(struct request *request)
{
	size_t size = below(below(2) ? 12 : MAX_JUNK);

	put(request, below(8), NULL, size == 1 || size == 8 ? 0 : size);
}

static void false_nest(struct request *request)
{
	put(request, below(8) | NLA_F_NESTED, NULL, 8);
}

static void impossible_length(struct request *request)
{
	struct nlattr attr = { .nla_type = below(8) };

	attr.nla_len = below(2) ? below(NLA_HDRLEN) : 13 + below(65000);
	append(request, &attr, sizeof(attr));
	append(request, NULL, 8);
}

static void trailing_junk(struct request *request)
{
	append(request, NULL, 1 + below(below(2) ? 4 : MAX_JUNK));
}

static void no_such_disk(struct request *request)
{
	static const int commands[] = { BLKLAT_CMD_DISK_GET,
					BLKLAT_CMD_DISK_SET,
					BLKLAT_CMD_HIST_GET,
					BLKLAT_CMD_LINK_GET };

	begin_valid(request, commands[below(ARRAY_SIZE(commands))]);
	request->header.nlmsg_len = offsetof(struct request, attrs);
	/* Far from any real one, but often the same in its low 32 bits. */
	put_u64(request, BLKLAT_A_DISK_ID,
		disk_id + (1ULL << (16 + below(48))));
}

static void no_disk_named(struct request *request)
{
	begin_valid(request, BLKLAT_CMD_DISK_SET);
	request->header.nlmsg_len = offsetof(struct request, attrs);
	if (below(2))
		put(request, BLKLAT_A_DISK_ENABLED, "", 1);
}

static void out_of_range(struct request *request)
{
	uint8_t enabled = 2 + below(254);

	begin_valid(request, BLKLAT_CMD_DISK_SET);
	if (below(2))
		put(request, BLKLAT_A_DISK_ENABLED, &enabled, sizeof(enabled));
	else
		put_u64(request, BLKLAT_A_DISK_SLOW_NS,
			below(2) ? below(1000) : UINT64_MAX >> below(22));
}

static void (*const defects[])(struct request *) = {
	unknown_command,   wrong_dump_flag, reserved_bits, short_header,
	unknown_attribute, wrong_length,    false_nest,	   impossible_length,
	trailing_junk,	   no_such_disk,    no_disk_named, out_of_range,
};

/* Nothing follows the one message, so no other family can be addressed. */
static bool is_refused(int fd, const struct request *request)
{
	struct {
		struct nlmsghdr header;
		struct nlmsgerr error;
	} reply;

	return send(fd, request, request->header.nlmsg_len, 0) > 0 &&
	       recv(fd, &reply, sizeof(reply), MSG_DONTWAIT) == sizeof(reply) &&
	       reply.header.nlmsg_seq == request->header.nlmsg_seq &&
	       reply.header.nlmsg_type == NLMSG_ERROR && reply.error.error < 0;
}

int main(int argc, char **argv)
{
	struct nl_sock *sock = nl_socket_alloc();
	struct request request = {};
	unsigned long count, sent;
	int family;

	if (argc != 4) {
		fputs("usage: send-malformed SEED COUNT DISK_ID\n", stderr);
		return 2;
	}
	srand48(strtol(argv[1], NULL, 10));
	count = strtoul(argv[2], NULL, 10);
	disk_id = strtoull(argv[3], NULL, 0);
	if (!sock || genl_connect(sock))
		return 2;
	family = genl_ctrl_resolve(sock, BLKLAT_FAMILY_NAME);
	if (family < 0)
		return 2;

	request.header.nlmsg_type = family;
	for (sent = 0; sent < count; sent++) {
		unsigned int defect = below(ARRAY_SIZE(defects));

		request.header.nlmsg_seq = sent;
		begin_valid(&request, 1 + below(BLKLAT_CMD_MAX));
		defects[defect](&request);
		if (!is_refused(nl_socket_get_fd(sock), &request)) {
			printf("not refused: request %lu, command %u, defect %u\n",
			       sent, request.genl.cmd, defect);
			return 1;
		}
	}
	printf("%lu refused\n", sent);
	return 0;
}
