// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: watch-counters READERS PAUSE_MS
 *
 * Each reader dumps the disks, histograms and links over and over, on a socket
 * of its own, until SIGTERM. The status is 1 if a counter ever went down, or
 * was missing from a dump that claimed to be whole.
 */
#include <inttypes.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <pthread.h>
#include <search.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "buckets.h"
#include "uapi/blklat.h"

#define MAX_READERS 64
/* Where a series keeps what is not a bucket. */
#define ATTR(type) (BLKLAT_BUCKETS + (type))
#define VALUES ATTR(32)

enum {
	DISK_SERIES,
	COUNTS_SERIES,
	HIST_SERIES
};

/* A histogram, an operation's counts, or a disk's own. */
struct series {
	uint64_t disk_id;
	uint32_t kind, op, time, size;
	unsigned long round;
	uint64_t before[VALUES], now[VALUES];
};

struct reader {
	pthread_t thread;
	void *series;
	unsigned long round, readings;
};

static atomic_bool stop;
static unsigned int pause_ms;

static int compare_series(const void *a, const void *b)
{
	return memcmp(a, b, offsetof(struct series, round));
}

static struct series *find_series(struct reader *reader, uint64_t disk_id,
				  uint32_t kind, struct nlattr *const key[3])
{
	struct series *wanted = malloc(sizeof(*wanted)), *found;

	if (!wanted)
		abort();
	wanted->disk_id = disk_id;
	wanted->kind = kind;
	wanted->op = key[0] ? nla_get_u32(key[0]) : 0;
	wanted->time = key[1] ? nla_get_u32(key[1]) : 0;
	wanted->size = key[2] ? nla_get_u32(key[2]) : 0;
	found = *(struct series **)tsearch(wanted, &reader->series,
					   compare_series);
	if (found == wanted) {
		found->round = 0;
		memset(found->before, 0, sizeof(found->before));
	} else {
		free(wanted);
	}
	if (found->round != reader->round)
		memset(found->now, 0, sizeof(found->now));
	found->round = reader->round;
	return found;
}

static void keep(struct series *series, struct nlattr **attrs, int type)
{
	if (attrs[type])
		series->now[ATTR(type)] = nla_get_u64(attrs[type]);
}

static void read_counts(struct reader *reader, uint64_t id, struct nlattr *nest)
{
	struct nlattr *attrs[BLKLAT_A_COUNTS_MAX + 1], *key[3] = {};
	struct series *series;

	nla_parse_nested(attrs, BLKLAT_A_COUNTS_MAX, nest, NULL);
	key[0] = attrs[BLKLAT_A_COUNTS_OP];
	series = find_series(reader, id, COUNTS_SERIES, key);
	for (int type = BLKLAT_A_COUNTS_ERRORS; type <= BLKLAT_A_COUNTS_MAX;
	     type++)
		keep(series, attrs, type);
}

static void read_disk(struct reader *reader, struct nlmsghdr *message)
{
	struct nlattr *attrs[BLKLAT_A_DISK_MAX + 1], *key[3] = {}, *attr;
	struct series *series;
	uint64_t id;
	int left;

	genlmsg_parse(message, 0, attrs, BLKLAT_A_DISK_MAX, NULL);
	id = nla_get_u64(attrs[BLKLAT_A_DISK_ID]);
	series = find_series(reader, id, DISK_SERIES, key);
	keep(series, attrs, BLKLAT_A_DISK_OBSERVED_NS);
	keep(series, attrs, BLKLAT_A_DISK_BUSY_NS);
	keep(series, attrs, BLKLAT_A_DISK_SLOW);
	keep(series, attrs, BLKLAT_A_DISK_STALLS);
	nlmsg_for_each_attr(attr, message, GENL_HDRLEN, left)
		if (nla_type(attr) == BLKLAT_A_DISK_COUNTS)
			read_counts(reader, id, attr);
}

static void read_hist(struct reader *reader, struct nlmsghdr *message)
{
	struct nlattr *attrs[BLKLAT_A_HIST_MAX + 1], *key[3];
	const uint16_t *buckets;
	struct series *series;
	const char *counts;
	size_t used;

	genlmsg_parse(message, 0, attrs, BLKLAT_A_HIST_MAX, NULL);
	key[0] = attrs[BLKLAT_A_HIST_OP];
	key[1] = attrs[BLKLAT_A_HIST_TIME];
	key[2] = attrs[BLKLAT_A_HIST_SIZE];
	series = find_series(reader, nla_get_u64(attrs[BLKLAT_A_HIST_ID]),
			     HIST_SERIES, key);
	keep(series, attrs, BLKLAT_A_HIST_BYTES);
	keep(series, attrs, BLKLAT_A_HIST_SUM_NS);
	keep(series, attrs, BLKLAT_A_HIST_MAX_NS);
	if (!attrs[BLKLAT_A_HIST_BUCKETS])
		return;

	buckets = nla_data(attrs[BLKLAT_A_HIST_BUCKETS]);
	counts = nla_data(attrs[BLKLAT_A_HIST_COUNTS]);
	used = nla_len(attrs[BLKLAT_A_HIST_BUCKETS]) / sizeof(*buckets);
	for (size_t i = 0; i < used; i++)
		memcpy(&series->now[buckets[i]], counts + i * sizeof(uint64_t),
		       sizeof(uint64_t));
}

static int read_message(struct nl_msg *msg, void *reader)
{
	struct nlmsghdr *message = nlmsg_hdr(msg);

	if (genlmsg_hdr(message)->cmd == BLKLAT_CMD_DISK_GET)
		read_disk(reader, message);
	else if (genlmsg_hdr(message)->cmd == BLKLAT_CMD_HIST_GET)
		read_hist(reader, message);
	return NL_OK;
}

static bool disk_was_read(const struct reader *reader, uint64_t disk_id)
{
	struct series key = { .disk_id = disk_id, .kind = DISK_SERIES };
	struct series **disk = tfind(&key, &reader->series, compare_series);

	return disk && (*disk)->round == reader->round;
}

static void check_series(const void *node, VISIT visit, void *data)
{
	struct series *series = *(struct series *const *)node;
	const struct reader *reader = data;

	if (visit != postorder && visit != leaf)
		return;
	if (series->round != reader->round) {
		if (!disk_was_read(reader, series->disk_id))
			return;
		memset(series->now, 0, sizeof(series->now));
	}
	for (unsigned int i = 0; i < VALUES; i++) {
		if (series->now[i] < series->before[i]) {
			printf("disk %" PRIu64
			       " kind %u op %u time %u size %u ",
			       series->disk_id, series->kind, series->op,
			       series->time, series->size);
			printf("value %u fell from %" PRIu64 " to %" PRIu64
			       "\n",
			       i, series->before[i], series->now[i]);
			exit(1);
		}
		series->before[i] = series->now[i];
	}
}

static bool dump(struct nl_sock *sock, int family, int command)
{
	return genl_send_simple(sock, family, command, BLKLAT_FAMILY_VERSION,
				NLM_F_DUMP) >= 0 &&
	       nl_recvmsgs_default(sock) >= 0;
}

/*
 * A round fails if the module is away or short of memory, or if a disk comes or
 * goes. Disks are read last, so one that is there was there for its histograms,
 * or has none from an earlier round.
 */
static bool read_everything(struct reader *reader)
{
	struct nl_sock *sock = nl_socket_alloc();
	int family = -1;
	bool whole;

	if (!sock)
		abort();
	nl_socket_modify_cb(sock, NL_CB_VALID, NL_CB_CUSTOM, read_message,
			    reader);
	if (!genl_connect(sock))
		family = genl_ctrl_resolve(sock, BLKLAT_FAMILY_NAME);
	whole = family >= 0 && dump(sock, family, BLKLAT_CMD_HIST_GET) &&
		dump(sock, family, BLKLAT_CMD_DISK_GET) &&
		dump(sock, family, BLKLAT_CMD_LINK_GET);
	nl_socket_free(sock);
	return whole;
}

static void *watch(void *data)
{
	struct reader *reader = data;

	while (!stop) {
		reader->round++;
		if (read_everything(reader)) {
			twalk_r(reader->series, check_series, reader);
			reader->readings++;
		}
		usleep(pause_ms * 1000);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	unsigned long count = argc == 3 ? strtoul(argv[1], NULL, 10) : 0;
	static struct reader readers[MAX_READERS];
	unsigned long fewest = -1;
	sigset_t term;
	int signal;

	if (!count || count > MAX_READERS) {
		fputs("usage: watch-counters READERS PAUSE_MS\n", stderr);
		return 2;
	}
	pause_ms = strtoul(argv[2], NULL, 10);
	sigemptyset(&term);
	sigaddset(&term, SIGTERM);
	pthread_sigmask(SIG_BLOCK, &term, NULL);

	for (unsigned long i = 0; i < count; i++)
		if (pthread_create(&readers[i].thread, NULL, watch,
				   &readers[i]))
			abort();
	sigwait(&term, &signal);
	stop = true;
	for (unsigned long i = 0; i < count; i++) {
		pthread_join(readers[i].thread, NULL);
		if (readers[i].readings < fewest)
			fewest = readers[i].readings;
	}
	printf("%lu readings or more each\n", fewest);
	return 0;
}
