// SPDX-License-Identifier: GPL-2.0-only
#include <linux/netlink.h>
#include <linux/pid.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "owner.h"
#include "owner_probe.h"

/* Enough to tell apart 300 new processes a second, for the history's 10 s. */
#define READER_ENTRIES 4096

/* The slot is free if @table is NULL. */
static struct reader {
	struct blklat_port port;
	struct pid *program;
	struct blklat_owner_table *table;
} readers[BLKLAT_READERS];
static unsigned int reader_count;

static DEFINE_MUTEX(readers_mutex);

/* The close of any generic netlink socket waits for it, so wait for no I/O. */
static unsigned int lock_readers(void)
{
	mutex_lock(&readers_mutex);
	return memalloc_noio_save();
}

static void unlock_readers(unsigned int alloc_flags)
{
	memalloc_noio_restore(alloc_flags);
	mutex_unlock(&readers_mutex);
}

static struct reader *find_reader(struct blklat_port port)
{
	struct reader *reader;

	for (reader = readers; reader < readers + BLKLAT_READERS; reader++)
		if (reader->table && reader->port.net == port.net &&
		    reader->port.id == port.id)
			return reader;
	return NULL;
}

static void give_to_readers(const struct blklat_owner *owner)
{
	struct blklat_owner copy = *owner;
	unsigned int i;

	for (i = 0; i < BLKLAT_READERS; i++) {
		if (!readers[i].table)
			continue;
		copy.programs = owner->programs >> i & 1;
		blklat_owner_table_add(readers[i].table, &copy);
	}
}

/* The probes stay until the monitor comes, since to detach them patches code. */
static void remove_reader(struct reader *reader)
{
	if (!reader || !reader->table)
		return;
	blklat_owner_probes_follow(reader - readers, NULL);
	put_pid(reader->program);
	blklat_owner_table_free(reader->table);
	*reader = (struct reader){};
	WRITE_ONCE(reader_count, reader_count - 1);
}

static int add_reader(struct blklat_port port, struct pid *program)
{
	struct blklat_owner_table *table;
	unsigned int i = 0;
	int err;

	while (i < BLKLAT_READERS && readers[i].table)
		i++;
	if (i == BLKLAT_READERS)
		return -EBUSY;
	err = blklat_owner_probes_start();
	if (err)
		return err;
	table = blklat_owner_table_new(READER_ENTRIES);
	if (!table)
		return -ENOMEM;

	/* What came before is the others' alone, and has a stale bit for this one. */
	blklat_owner_probes_follow(i, program);
	blklat_owner_probes_drain(give_to_readers);
	readers[i] = (struct reader){ port, get_pid(program), table };
	WRITE_ONCE(reader_count, reader_count + 1);
	return 0;
}

int blklat_owners_watch(struct blklat_port port, struct pid *program)
{
	unsigned int alloc_flags = lock_readers();
	int err;

	remove_reader(find_reader(port));
	err = add_reader(port, program);
	unlock_readers(alloc_flags);
	return err;
}

static struct blklat_owners *empty_table(struct blklat_owner_table *table)
{
	struct blklat_owners *owners;

	owners = kvmalloc(struct_size(owners, entries, table->count),
			  GFP_KERNEL | __GFP_NOWARN);
	if (!owners)
		return ERR_PTR(-ENOMEM);
	owners->count = table->count;
	blklat_owner_table_take(table, owners->entries);
	return owners;
}

struct blklat_owners *blklat_owners_take(struct blklat_port port)
{
	struct blklat_owners *owners = ERR_PTR(-ENOTCONN);
	unsigned int alloc_flags = lock_readers();
	struct reader *reader = find_reader(port);

	if (reader) {
		blklat_owner_probes_drain(give_to_readers);
		owners = empty_table(reader->table);
	}
	unlock_readers(alloc_flags);
	return owners;
}

void blklat_owners_free(struct blklat_owners *owners)
{
	blklat_owners_put(owners->entries, owners->count);
	kvfree(owners);
}

void blklat_owners_poll(void)
{
	unsigned int alloc_flags = lock_readers();

	if (reader_count)
		blklat_owner_probes_drain(give_to_readers);
	else
		blklat_owner_probes_stop();
	unlock_readers(alloc_flags);
}

/* However its process ends, a socket is closed. */
static int note_socket_closed(struct notifier_block *block, unsigned long event,
			      void *data)
{
	const struct netlink_notify *socket = data;
	unsigned int alloc_flags;

	if (event != NETLINK_URELEASE || socket->protocol != NETLINK_GENERIC ||
	    !READ_ONCE(reader_count))
		return NOTIFY_DONE;
	alloc_flags = lock_readers();
	remove_reader(find_reader(
		(struct blklat_port){ socket->net, socket->portid }));
	unlock_readers(alloc_flags);
	return NOTIFY_DONE;
}

static struct notifier_block socket_notifier = {
	.notifier_call = note_socket_closed,
};

int __init blklat_owners_init(void)
{
	return netlink_register_notifier(&socket_notifier);
}

/* The family and the monitor have gone, so nothing else comes here. */
void blklat_owners_exit(void)
{
	unsigned int i;

	netlink_unregister_notifier(&socket_notifier);
	for (i = 0; i < BLKLAT_READERS; i++)
		remove_reader(&readers[i]);
	blklat_owner_probes_stop();
	tracepoint_synchronize_unregister();
}
