// SPDX-License-Identifier: GPL-2.0-only
/* What the module has counted of each sender, and which disks that reaches. */
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/deadline.h"
#include "source/accounts.h"
#include "source/decode.h"
#include "source/sysfs.h"

/* To read the mount table is dear, and a device is seldom mounted anew. */
#define MOUNT_LASTS_NS (60 * NS_PER_S)
/* Their inodes, from the kernel's proc_ns.h. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU
#define INITIAL_CGROUP_NAMESPACE 0xeffffffbU

/* By the names that the kernel gives its threads, cut to 15 bytes. */
static const struct {
	const char *pattern, *name;
	enum task task;
} threads[] = {
	{ "jbd2/*", "the ext4 journal", TASK_JOURNAL },
	{ "xfsaild/*", "the XFS log", TASK_JOURNAL },
	{ "btrfs-transacti", "btrfs's commits", TASK_JOURNAL },
	{ "f2fs_ckpt-*", "f2fs's checkpoints", TASK_JOURNAL },
	{ "ext4lazyinit", "ext4lazyinit", TASK_LAZY_INIT },
	{ "md*_res*", "", TASK_ARRAY_SYNC },
	{ "*", "kernel threads", TASK_UPKEEP },
};

static void name_array_sync(struct owner *who)
{
	char action[16];
	long long least;

	COPY_TEXT(who->device, who->name);
	*strrchr(who->device, '_') = '\0';
	if (!sysfs_read(action, sizeof(action), SYS_BLOCK "/%s/md/sync_action",
			who->device)) {
		/* It is of dm-raid, which has no such files. */
		COPY_TEXT(who->name, "an array's resync");
		who->device[0] = '\0';
		return;
	}
	if (sysfs_read_number(&least, SYS_BLOCK "/%s/md/sync_speed_min",
			      who->device))
		who->limit = least;
	COPY_TEXT(who->name,
		  label("%s's %s", who->device,
			!strcmp(action, "recover") ? "rebuild" :
			!strcmp(action, "idle") || !strcmp(action, "frozen") ?
						     "resync" :
						     action)
			  .text);
}

static void name_kernel_work(struct sending *sending)
{
	struct owner *who = &sending->who;
	size_t i = 0;

	while (fnmatch(threads[i].pattern, who->name, 0))
		i++;
	who->task = threads[i].task;
	if (who->task == TASK_ARRAY_SYNC)
		name_array_sync(who);
	else
		COPY_TEXT(who->name, threads[i].name);
	if (who->task == TASK_LAZY_INIT)
		sysfs_name(who->device, "/sys/dev/block/%u:%u",
			   major(sending->device), minor(sending->device));
}

static void name_senders(const struct ledger *ledger, struct sendings *sendings)
{
	struct sending *sending;

	for_each_sending(sending, sendings) {
		struct owner *who = &sending->who;
		pid_t pid = ledger->has_own_pids ? 0 : (pid_t)who->id;

		/* Under "-- CMD" our own children descend from us too. */
		if (pid == getpid() || (pid && is_aside(pid)))
			who->program = false;
		/* One whose parent has ended no longer descends from the program. */
		else if (pid && who->kind == OWNER_PROCESS &&
			 family_find(&ledger->sampler->family, pid))
			who->program = true;
		if (who->kind != OWNER_KERNEL)
			continue;
		name_kernel_work(sending);
		who->program = *basename(who->cgroup) &&
			       sampler_saw_cgroup(ledger->sampler, who->cgroup);
	}
}

/* The module gives the host's pids and paths, which mean others in a container. */
static bool is_contained(const char *kind, ino_t initial)
{
	struct stat namespace;

	return !stat(label("/proc/self/ns/%s", kind).text, &namespace) &&
	       namespace.st_ino != initial;
}

int ledger_follow(struct ledger *ledger, pid_t program)
{
	struct netlink *module = &ledger->module;
	struct nl_msg *request;

	if (!module->socket)
		return -ENOTCONN;
	request = netlink_request(module, BLKLAT_CMD_OWNER_WATCH, 0);
	if (program)
		nla_put_s32(request, BLKLAT_A_OWNER_PID, program);
	return netlink_send(module, request);
}

static void start_watching(struct ledger *ledger, uint64_t instance)
{
	struct netlink *module = &ledger->module;

	netlink_close(module);
	ledger->instance = 0;
	if (!instance || netlink_open(module, BLKLAT_FAMILY_NAME))
		return;
	ledger->instance = instance;
	ledger->has_own_pids = is_contained("pid", INITIAL_PID_NAMESPACE);
	ledger->has_own_cgroups =
		is_contained("cgroup", INITIAL_CGROUP_NAMESPACE);
	ledger->refusal = ledger_follow(ledger, ledger->program_pid);
	if (ledger->refusal)
		netlink_close(module);
}

bool read_sendings(struct sample *sample)
{
	struct ledger *ledger = sample->ledger;
	struct netlink *module = &ledger->module;
	struct sendings *sendings = &sample->sendings;
	struct sending sending;

	/* After a reload, the module knows nothing of us. */
	if (ledger->instance != sample->window->instance ||
	    ledger->refusal == -EBUSY || ledger->refusal == -ENOMEM) {
		start_watching(ledger, sample->window->instance);
		return false;
	}
	if (!module->socket)
		return false;
	if (netlink_send(module, netlink_request(module, BLKLAT_CMD_OWNER_GET,
						 NLM_F_DUMP))) {
		/* The rest of a dump that failed would be taken for the next. */
		start_watching(ledger, sample->window->instance);
		return false;
	}
	for (size_t i = 0; i < module->reply_count; i++)
		if (decode_sending(&sending, module->replies[i]))
			*APPEND(sendings->list, sendings->count) = sending;
	name_senders(ledger, sendings);
	return true;
}

/*
 * A cgroup is charged with its writeback only if the memory controller knows whose
 * the pages are, and the file system passes that on. A bare disk does.
 */
static bool writeback_escapes(const char *type)
{
	static const char *const charging[] = { "",	 "ext2", "ext3", "ext4",
						"btrfs", "f2fs", "xfs" };
	char controllers[256];

	sysfs_read(controllers, sizeof(controllers),
		   CGROUPS "/cgroup.controllers");
	for (size_t i = 0; i < ARRAY_SIZE(charging); i++)
		if (!strcmp(type, charging[i]))
			return !strstr(controllers, "memory");
	return true;
}

static const struct file_system *file_system_on(struct ledger *ledger,
						dev_t device)
{
	struct file_system *known, *found = NULL;
	uint64_t now_ns = monotonic_ns();
	struct label type;

	for_each(known, ledger->file_systems, ledger->file_system_count) {
		bool stale = now_ns > known->read_at_ns + MOUNT_LASTS_NS;

		if (known->device == device && !stale)
			return known;
		found = stale ? known : found;
	}
	found = found ?:
			APPEND(ledger->file_systems, ledger->file_system_count);
	selection_free(&found->disks);
	type = selection_add_file_system(&found->disks, device);
	found->device = device;
	found->read_at_ns = now_ns;
	found->escapes = writeback_escapes(type.text);
	return found;
}

static void copy_to_disks(const struct sample *sample,
			  struct sendings *on_disks,
			  const struct selection *disks, struct sending sending)
{
	const struct selected *selected;
	const struct disk *disk;
	struct sendings *own;

	for_each_selected(selected, disks) {
		disk = snapshot_find(sample->window, selected->name);
		if (!disk)
			continue;
		/* All that is sent to a multipath head goes down its only path. */
		sending.above = *selected->under &&
				(disks->count > 1 ||
				 strcmp(selected->under,
					disk_node(disk->name).text) != 0);
		sending.who.spans_disks = disks->count > 1;
		own = &on_disks[disk - sample->window->disks];
		*APPEND(own->list, own->count) = sending;
	}
}

static int by_device(const void *one, const void *other)
{
	const struct sending *a = one, *b = other;

	return (a->device > b->device) - (a->device < b->device);
}

void sort_to_disks(struct sample *sample, struct sendings *on_disks)
{
	struct sendings *all = &sample->sendings;
	const struct file_system *file_system;
	SCOPED(selection, disks) = {};
	char name[DISK_NAME_SIZE];
	struct sending *sending;

	if (all->count)
		qsort(all->list, all->count, sizeof(*sending), by_device);
	for_each_sending(sending, all) {
		if (sending == all->list ||
		    sending[-1].device != sending->device) {
			selection_free(&disks);
			if (sysfs_name(name, "/sys/dev/block/%u:%u",
				       major(sending->device),
				       minor(sending->device)))
				selection_add_device(&disks, name, "");
		}
		if (sending->io != BLKLAT_IO_DIRTIED) {
			copy_to_disks(sample, on_disks, &disks, *sending);
			continue;
		}
		file_system = file_system_on(sample->ledger, sending->device);
		sending->who.levers |= file_system->escapes ? LEVER_ESCAPES : 0;
		copy_to_disks(sample, on_disks,
			      disks.count ? &disks : &file_system->disks,
			      *sending);
	}
}
