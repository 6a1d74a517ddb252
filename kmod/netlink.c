// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes requests and walks dumps. Between two reads a dump holds no lock and
 * no pointer to a disk, so a reader that stops halfway holds up nothing.
 */
#include <linux/slab.h>
#include <net/genetlink.h>
#include <net/sock.h>

#include "encode.h"
#include "link.h"
#include "netlink.h"
#include "owner.h"

#define SLOW_MIN_NS NSEC_PER_USEC
#define SLOW_MAX_NS (3600ULL * NSEC_PER_SEC)

/**
 * struct dump - where a dump resumes
 * @index: the next disk, or the next entry of @log or @owners
 * @last: the last disk wanted
 * @reading: the histogram being sent
 * @log: the events being sent
 * @owners: the owners being sent
 * @path: room for the path of an owner's cgroup
 */
struct dump {
	unsigned long index;
	unsigned long last;
	struct blklat_hist_reading *reading;
	struct blklat_log_copy *log;
	struct blklat_owners *owners;
	char *path;
};

typedef int (*send_disk_fn)(struct sk_buff *skb, struct netlink_callback *cb,
			    struct blklat_disk *disk);

static struct genl_family family;

static const struct nla_policy select_policy[] = {
	[BLKLAT_A_DISK_ID] = { .type = NLA_U64 },
};

static const struct nla_policy set_policy[] = {
	[BLKLAT_A_DISK_ID] = { .type = NLA_U64 },
	[BLKLAT_A_DISK_ENABLED] = NLA_POLICY_MAX(NLA_U8, 1),
	[BLKLAT_A_DISK_SLOW_NS] = { .type = NLA_U64 },
};

static const struct nla_policy event_policy[] = {
	[BLKLAT_A_EVENT_SEQ] = { .type = NLA_U64 },
};

static const struct nla_policy watch_policy[] = {
	[BLKLAT_A_OWNER_PID] = NLA_POLICY_MIN(NLA_S32, 1),
};

static struct dump *dump_of(struct netlink_callback *cb)
{
	BUILD_BUG_ON(sizeof(struct dump) > sizeof(cb->ctx));
	return (struct dump *)cb->ctx;
}

/* The core has validated it. Where it keeps the parsed table varies by kernel. */
static struct nlattr *request_attr(struct netlink_callback *cb, int type)
{
	return nlmsg_find_attr(cb->nlh, GENL_HDRLEN, type);
}

/* GENL_ADMIN_PERM would ask for CAP_NET_ADMIN, which has no say over disks. */
static int require_admin(const struct sk_buff *skb,
			 struct netlink_ext_ack *extack)
{
	if (netlink_capable(skb, CAP_SYS_ADMIN))
		return 0;
	NL_SET_ERR_MSG(extack, "this needs CAP_SYS_ADMIN");
	return -EPERM;
}

static struct blklat_disk *find_disk(const struct nlattr *id,
				     struct netlink_ext_ack *extack)
{
	struct blklat_disk *disk = blklat_disk_find(nla_get_u64(id));

	if (!disk)
		NL_SET_ERR_MSG_ATTR(extack, id, "no disk has this id");
	return disk;
}

static void *begin_message(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct genlmsghdr *request = nlmsg_data(cb->nlh);

	return genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
			   &family, NLM_F_MULTI, request->cmd);
}

static int end_message(struct sk_buff *skb, struct netlink_callback *cb,
		       void *header, int err)
{
	if (err) {
		genlmsg_cancel(skb, header);
		return err;
	}
	genl_dump_check_consistent(cb, header);
	genlmsg_end(skb, header);
	return 0;
}

/* A full buffer is no error: the dump goes on at the next read. */
static int dump_result(const struct sk_buff *skb, int err)
{
	return err == -EMSGSIZE && skb->len ? skb->len : err;
}

static int start_disks(struct netlink_callback *cb)
{
	const struct nlattr *id = request_attr(cb, BLKLAT_A_DISK_ID);
	struct dump *dump = dump_of(cb);
	int err = 0;

	dump->last = ULONG_MAX;
	if (!id)
		return 0;

	blklat_disks_lock();
	if (!find_disk(id, cb->extack))
		err = -ENODEV;
	blklat_disks_unlock();
	dump->index = nla_get_u64(id) - blklat_instance;
	dump->last = dump->index;
	return err;
}

static int dump_disks_with(struct sk_buff *skb, struct netlink_callback *cb,
			   send_disk_fn send)
{
	struct dump *dump = dump_of(cb);
	struct blklat_disk *disk;
	unsigned long index;
	int err = 0;

	blklat_disks_lock();
	if (dump->last == ULONG_MAX)
		cb->seq = blklat_disks_generation;
	else if (!xa_load(&blklat_disks, dump->last))
		err = -ENODEV;
	xa_for_each_range(&blklat_disks, index, disk, dump->index, dump->last) {
		err = send(skb, cb, disk);
		if (err)
			break;
		dump->index = index + 1;
		cond_resched();
	}
	blklat_disks_unlock();
	return dump_result(skb, err);
}

static int send_disk(struct sk_buff *skb, struct netlink_callback *cb,
		     struct blklat_disk *disk)
{
	void *header = begin_message(skb, cb);

	if (!header)
		return -EMSGSIZE;
	return end_message(skb, cb, header, blklat_encode_disk(skb, disk));
}

static int dump_disks(struct sk_buff *skb, struct netlink_callback *cb)
{
	/* A reset that has just ended belongs to this reading. */
	blklat_disks_lock();
	blklat_resets_collect();
	blklat_disks_unlock();
	return dump_disks_with(skb, cb, send_disk);
}

static int send_gone(struct sk_buff *skb, struct netlink_callback *cb,
		     const struct blklat_past *gone)
{
	void *header = begin_message(skb, cb);

	if (!header)
		return -EMSGSIZE;
	return end_message(skb, cb, header, blklat_encode_gone(skb, gone));
}

static int dump_gone(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump *dump = dump_of(cb);
	int err = 0;

	blklat_disks_lock();
	cb->seq = blklat_disks_generation;
	for (; dump->index < BLKLAT_GONE; dump->index++) {
		if (!blklat_gone[dump->index].drops)
			continue;
		err = send_gone(skb, cb, &blklat_gone[dump->index]);
		if (err)
			break;
	}
	blklat_disks_unlock();
	return dump_result(skb, err);
}

static int send_link(struct sk_buff *skb, struct netlink_callback *cb,
		     struct blklat_disk *disk)
{
	void *header = begin_message(skb, cb);

	if (!header)
		return -EMSGSIZE;
	return end_message(skb, cb, header, blklat_link_put(skb, disk));
}

static int dump_links(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_disks_with(skb, cb, send_link);
}

static void read_hist(struct blklat_hist_reading *reading,
		      const struct blklat_disk *disk, unsigned int hist)
{
	reading->disk_id = disk->id;
	reading->hist = hist;
	reading->timed = blklat_stats_read(&disk->stats, hist, &reading->row);
	reading->bytes = blklat_stats_bytes(&disk->stats, hist);
	reading->next_bucket =
		reading->timed || reading->bytes ? 0 : BLKLAT_BUCKETS;
}

static int send_hists(struct sk_buff *skb, struct netlink_callback *cb,
		      struct blklat_disk *disk)
{
	struct blklat_hist_reading *reading = dump_of(cb)->reading;
	void *header;
	int err;

	if (reading->disk_id != disk->id)
		read_hist(reading, disk, 0);

	for (;;) {
		while (reading->next_bucket < BLKLAT_BUCKETS) {
			header = begin_message(skb, cb);
			if (!header)
				return -EMSGSIZE;
			err = end_message(skb, cb, header,
					  blklat_encode_hist(skb, reading));
			if (err)
				return err;
		}
		if (reading->hist == BLKLAT_HISTS - 1)
			return 0;
		read_hist(reading, disk, reading->hist + 1);
	}
}

static int start_hists(struct netlink_callback *cb)
{
	struct dump *dump = dump_of(cb);
	int err = start_disks(cb);

	if (err)
		return err;
	dump->reading = kmalloc(sizeof(*dump->reading),
				GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!dump->reading)
		return -ENOMEM;
	/* Ids count up from the instance, so no disk has this one. */
	dump->reading->disk_id = blklat_instance - 1;
	return 0;
}

static int dump_hists(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_disks_with(skb, cb, send_hists);
}

static int start_events(struct netlink_callback *cb)
{
	const struct nlattr *after = request_attr(cb, BLKLAT_A_EVENT_SEQ);
	struct dump *dump = dump_of(cb);
	int err = require_admin(cb->skb, cb->extack);

	if (err)
		return err;
	blklat_disks_lock();
	dump->log = blklat_log_copy(after ? nla_get_u64(after) : 0);
	blklat_disks_unlock();
	return dump->log ? 0 : -ENOMEM;
}

static int dump_events(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump *dump = dump_of(cb);
	const struct blklat_event *event;
	void *header;
	int err;

	for (; dump->index < dump->log->count; dump->index++) {
		event = &dump->log->events[dump->index];
		header = begin_message(skb, cb);
		if (!header)
			return dump_result(skb, -EMSGSIZE);
		err = end_message(skb, cb, header,
				  blklat_encode_event(skb, event));
		if (err)
			return dump_result(skb, err);
	}
	return 0;
}

static struct blklat_port port_of(const struct sk_buff *request)
{
	return (struct blklat_port){ sock_net(request->sk),
				     NETLINK_CB(request).portid };
}

static int watch_owners(struct sk_buff *request, struct genl_info *info)
{
	const struct nlattr *pid = info->attrs[BLKLAT_A_OWNER_PID];
	int err = require_admin(request, info->extack);
	struct pid *program = NULL;

	if (err)
		return err;
	if (pid) {
		program = find_get_pid(nla_get_s32(pid));
		if (!program) {
			NL_SET_ERR_MSG_ATTR(info->extack, pid,
					    "no process has this pid");
			return -ESRCH;
		}
	}
	err = blklat_owners_watch(port_of(request), program);
	put_pid(program);
	if (err == -EBUSY)
		NL_SET_ERR_MSG(info->extack, "too many are watching already");
	return err;
}

static int start_owners(struct netlink_callback *cb)
{
	int err = require_admin(cb->skb, cb->extack);
	struct dump *dump = dump_of(cb);
	struct blklat_owners *owners;

	if (err)
		return err;
	dump->path = kmalloc(BLKLAT_CGROUP_PATH_SIZE, GFP_KERNEL);
	if (!dump->path)
		return -ENOMEM;
	owners = blklat_owners_take(port_of(cb->skb));
	if (IS_ERR(owners)) {
		kfree(dump->path);
		return PTR_ERR(owners);
	}
	dump->owners = owners;
	return 0;
}

static int dump_owners(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump *dump = dump_of(cb);
	const struct blklat_owner *owner;
	void *header;
	int err;

	for (; dump->index < dump->owners->count; dump->index++) {
		owner = &dump->owners->entries[dump->index];
		header = begin_message(skb, cb);
		if (!header)
			return dump_result(skb, -EMSGSIZE);
		err = end_message(skb, cb, header,
				  blklat_encode_owner(skb, owner, dump->path));
		if (err)
			return dump_result(skb, err);
	}
	return 0;
}

static int end_dump(struct netlink_callback *cb)
{
	kfree(dump_of(cb)->reading);
	kvfree(dump_of(cb)->log);
	kfree(dump_of(cb)->path);
	if (dump_of(cb)->owners)
		blklat_owners_free(dump_of(cb)->owners);
	return 0;
}

static int get_info(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *skb = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	int err = -EMSGSIZE;
	void *header;

	if (!skb)
		return -ENOMEM;
	header = genlmsg_put_reply(skb, info, &family, 0, BLKLAT_CMD_INFO_GET);
	if (header) {
		blklat_disks_lock();
		err = blklat_encode_info(skb);
		blklat_disks_unlock();
	}
	if (err) {
		nlmsg_free(skb);
		return err;
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

/* What can fail comes first, so that a refused request changes nothing. */
static int apply_settings(struct genl_info *info)
{
	const struct nlattr *enabled = info->attrs[BLKLAT_A_DISK_ENABLED];
	const struct nlattr *slow = info->attrs[BLKLAT_A_DISK_SLOW_NS];
	struct blklat_disk *disk;
	int err;

	disk = find_disk(info->attrs[BLKLAT_A_DISK_ID], info->extack);
	if (!disk)
		return -ENODEV;
	if (slow && (nla_get_u64(slow) < SLOW_MIN_NS ||
		     nla_get_u64(slow) > SLOW_MAX_NS)) {
		NL_SET_ERR_MSG_ATTR(info->extack, slow,
				    "the threshold must be 1 us to 1 hour");
		return -ERANGE;
	}

	if (enabled && nla_get_u8(enabled)) {
		err = blklat_disk_enable(disk);
		if (err)
			return err;
	} else if (enabled) {
		blklat_disk_disable(disk);
	}
	if (slow)
		blklat_disk_set_slow(disk, nla_get_u64(slow));
	return 0;
}

static int set_disk(struct sk_buff *request, struct genl_info *info)
{
	int err = require_admin(request, info->extack);

	if (err)
		return err;
	if (GENL_REQ_ATTR_CHECK(info, BLKLAT_A_DISK_ID))
		return -EINVAL;

	blklat_disks_lock();
	err = apply_settings(info);
	blklat_disks_unlock();
	return err;
}

static const struct genl_ops ops[] = {
	{
		.cmd = BLKLAT_CMD_INFO_GET,
		.doit = get_info,
	},
	{
		.cmd = BLKLAT_CMD_DISK_GET,
		.start = start_disks,
		.dumpit = dump_disks,
		.policy = select_policy,
		.maxattr = ARRAY_SIZE(select_policy) - 1,
	},
	{
		.cmd = BLKLAT_CMD_DISK_SET,
		.doit = set_disk,
		.policy = set_policy,
		.maxattr = ARRAY_SIZE(set_policy) - 1,
	},
	{
		.cmd = BLKLAT_CMD_HIST_GET,
		.start = start_hists,
		.dumpit = dump_hists,
		.done = end_dump,
		.policy = select_policy,
		.maxattr = ARRAY_SIZE(select_policy) - 1,
	},
	{
		.cmd = BLKLAT_CMD_LINK_GET,
		.start = start_disks,
		.dumpit = dump_links,
		.policy = select_policy,
		.maxattr = ARRAY_SIZE(select_policy) - 1,
	},
	{
		.cmd = BLKLAT_CMD_EVENT_GET,
		.start = start_events,
		.dumpit = dump_events,
		.done = end_dump,
		.policy = event_policy,
		.maxattr = ARRAY_SIZE(event_policy) - 1,
	},
	{
		.cmd = BLKLAT_CMD_GONE_GET,
		.dumpit = dump_gone,
	},
	{
		.cmd = BLKLAT_CMD_OWNER_WATCH,
		.doit = watch_owners,
		.policy = watch_policy,
		.maxattr = ARRAY_SIZE(watch_policy) - 1,
	},
	{
		.cmd = BLKLAT_CMD_OWNER_GET,
		.start = start_owners,
		.dumpit = dump_owners,
		.done = end_dump,
	},
};

static struct genl_family family __ro_after_init = {
	.name = BLKLAT_FAMILY_NAME,
	.version = BLKLAT_FAMILY_VERSION,
	.module = THIS_MODULE,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
	.parallel_ops = true,
	/* Disks belong to no network namespace; a container may read too. */
	.netnsok = true,
};

int __init blklat_netlink_init(void)
{
	return genl_register_family(&family);
}

void blklat_netlink_exit(void)
{
	genl_unregister_family(&family);
}
