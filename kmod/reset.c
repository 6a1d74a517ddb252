// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts the resets of NVMe controllers, which no block tracepoint shows.
 *
 * The driver keeps no count, and its structures are private. It does send a
 * uevent whenever a controller has started, which tells of every reset that
 * ends well, however short. One that drags on or fails shows in the queue.
 */
#include <linux/kobject.h>
#include <linux/netlink.h>
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/suspend.h>
#include <net/sock.h>

#include "disk.h"
#include "reset.h"

#define KERNEL_UEVENTS BIT(0)
/* About what the socket holds, so that a storm cannot keep us reading. */
#define UEVENTS_AT_ONCE 2048
/* The uevent comes a moment after the queue runs: one look could be too soon. */
#define SETTLING_LOOKS 2

static struct socket *uevents;

void blklat_reset_attach(struct blklat_disk *disk, bool just_started)
{
	const struct device *parent = disk_to_dev(disk->gendisk)->parent;

	if (parent && parent->class && !strcmp(parent->class->name, "nvme"))
		disk->reset.controller = parent;
	disk->reset.excused = just_started ? SETTLING_LOOKS : 0;
}

/* A reset quiesces the queue. One that fails leaves the disk listed, but dead. */
bool blklat_reset_halts(const struct blklat_disk *disk)
{
	return disk->reset.controller &&
	       (blk_queue_quiesced(disk->gendisk->queue) ||
		test_bit(GD_DEAD, &disk->gendisk->state));
}

/* For how long, at least, a reset has been under way; 0 with none. */
u64 blklat_resetting_ns(const struct blklat_disk *disk)
{
	if (!disk->reset.counted || !disk->reset.halted_ns ||
	    !blklat_reset_halts(disk))
		return 0;
	return ktime_get_ns() - disk->reset.halted_ns;
}

static void count_reset(struct blklat_disk *disk)
{
	disk->past.resets++;
	disk->past.last_reset_ns = ktime_get_boottime_ns();
	blklat_event_reset(disk);
}

static void note_running(struct blklat_disk *disk)
{
	struct request_queue *q = disk->gendisk->queue;
	struct blklat_reset *reset = &disk->reset;

	reset->halted_ns = 0;
	/* A reset's uevent is sent only once the frozen queue has drained. */
	if (percpu_ref_is_dying(&q->q_usage_counter))
		return;
	if (reset->counted)
		reset->counted--;
	if (reset->excused)
		reset->excused--;
}

static void note_halted(struct blklat_disk *disk)
{
	struct blklat_reset *reset = &disk->reset;

	/* A change of scheduler quiesces too, but not from one look to the next. */
	if (!reset->halted_ns ||
	    (!reset->counted && disk->monitored_done_ns > reset->halted_ns)) {
		reset->halted_ns = ktime_get_ns();
		return;
	}
	if (reset->excused && !test_bit(GD_DEAD, &disk->gendisk->state))
		return;

	if (!reset->counted)
		count_reset(disk);
	reset->counted = SETTLING_LOOKS;
	disk->past.longest_reset_ns =
		max(disk->past.longest_reset_ns, blklat_resetting_ns(disk));
}

void blklat_reset_poll(struct blklat_disk *disk)
{
	if (blklat_reset_halts(disk))
		note_halted(disk);
	else
		note_running(disk);
}

static void controller_started(const char *name)
{
	struct blklat_disk *disk;
	unsigned long index;

	xa_for_each(&blklat_disks, index, disk) {
		struct blklat_reset *reset = &disk->reset;

		if (!reset->controller ||
		    strcmp(dev_name(reset->controller), name))
			continue;
		if (!reset->counted && !reset->excused)
			count_reset(disk);
		reset->counted = 0;
		reset->halted_ns = 0;
	}
}

/* A uevent is a run of strings. The byte at @end must be a NUL. */
static const char *uevent_value(const char *text, const char *end,
				const char *key)
{
	for (; text < end; text += strlen(text) + 1)
		if (strstarts(text, key))
			return text + strlen(key);
	return "";
}

/* Take in the uevents that have come since the last call. */
void blklat_resets_collect(void)
{
	static char text[UEVENT_BUFFER_SIZE + 1];
	unsigned int left;

	lockdep_assert_held(&blklat_disks_mutex);
	for (left = UEVENTS_AT_ONCE; left; left--) {
		struct kvec room = { text, sizeof(text) - 1 };
		struct sockaddr_nl sender = {};
		struct msghdr message = { .msg_name = &sender };
		int length = kernel_recvmsg(uevents, &message, &room, 1,
					    room.iov_len, MSG_DONTWAIT);
		char *end;

		/* Some were lost, and the rest are still to be read. */
		if (length == -ENOBUFS)
			continue;
		if (length < 0)
			return;
		end = text + length;
		*end = '\0';
		if (!sender.nl_pid &&
		    !strcmp(uevent_value(text, end, "NVME_EVENT="),
			    "connected"))
			controller_started(uevent_value(text, end, "DEVNAME="));
	}
}

/* Most controllers are shut down for a system sleep, and reset after it. */
static int note_sleep(struct notifier_block *block, unsigned long action,
		      void *unused)
{
	bool awake = action == PM_POST_SUSPEND ||
		     action == PM_POST_HIBERNATION || action == PM_POST_RESTORE;
	struct blklat_disk *disk;
	unsigned long index;

	blklat_disks_lock();
	blklat_resets_collect();
	xa_for_each(&blklat_disks, index, disk)
		disk->reset.excused = awake ? SETTLING_LOOKS : UINT_MAX;
	blklat_disks_unlock();
	return NOTIFY_DONE;
}

static struct notifier_block sleep_notifier = {
	.notifier_call = note_sleep,
};

int __init blklat_resets_init(void)
{
	struct sockaddr_nl address = {
		.nl_family = AF_NETLINK,
		/* Left at 0 it would be our loader's pid, which others bind to. */
		.nl_pid = get_random_u32() | BIT(30),
		.nl_groups = KERNEL_UEVENTS,
	};
	int err;

	err = sock_create_kern(&init_net, PF_NETLINK, SOCK_DGRAM,
			       NETLINK_KOBJECT_UEVENT, &uevents);
	if (err)
		return err;
	sock_set_rcvbuf(uevents->sk, SZ_1M);

	/* The type of the address differs between kernels. */
	err = kernel_bind(uevents, (void *)&address, sizeof(address));
	if (!err)
		err = register_pm_notifier(&sleep_notifier);
	if (err)
		sock_release(uevents);
	return err;
}

void blklat_resets_exit(void)
{
	unregister_pm_notifier(&sleep_notifier);
	sock_release(uevents);
}
