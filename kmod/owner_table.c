// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/slab.h>

#include "compat.h"
#include "owner_table.h"

struct blklat_owner_table *blklat_owner_table_new(unsigned int capacity)
{
	struct blklat_owner_table *table;
	size_t size = struct_size(table, entries, capacity);

	table = kvzalloc(size + 2 * capacity * sizeof(*table->buckets),
			 GFP_KERNEL | __GFP_NOWARN);
	if (!table)
		return NULL;
	table->capacity = capacity;
	table->mask = 2 * capacity - 1;
	table->buckets = (void *)table + size;
	return table;
}

void blklat_owners_put(struct blklat_owner *owners, unsigned int count)
{
	while (count--)
		if (owners[count].key.cgroup)
			compat_cgroup_put(owners[count].key.cgroup);
}

static void forget_entries(struct blklat_owner_table *table)
{
	if (table->count)
		memset(table->buckets, 0,
		       (table->mask + 1) * sizeof(*table->buckets));
	table->count = 0;
}

void blklat_owner_table_clear(struct blklat_owner_table *table)
{
	blklat_owners_put(table->entries, table->count);
	forget_entries(table);
}

void blklat_owner_table_take(struct blklat_owner_table *table,
			     struct blklat_owner *owners)
{
	memcpy(owners, table->entries, table->count * sizeof(*owners));
	forget_entries(table);
}

void blklat_owner_table_free(struct blklat_owner_table *table)
{
	if (table)
		blklat_owners_put(table->entries, table->count);
	kvfree(table);
}

/* A new entry is made only while the table has fewer than @limit. */
static bool try_add(struct blklat_owner_table *table,
		    const struct blklat_owner *more, unsigned int limit)
{
	u16 *bucket = blklat_owner_bucket(table, &more->key, more->programs);

	if (*bucket) {
		table->entries[*bucket - 1].count += more->count;
		table->entries[*bucket - 1].bytes += more->bytes;
		return true;
	}
	if (table->count >= limit ||
	    (more->key.cgroup && !compat_cgroup_tryget(more->key.cgroup)))
		return false;
	table->entries[table->count++] = *more;
	*bucket = table->count;
	return true;
}

void blklat_owner_table_add(struct blklat_owner_table *table,
			    const struct blklat_owner *more)
{
	unsigned int capacity = table->capacity;
	struct blklat_owner less = *more;

	if (try_add(table, more, capacity / 4 * 3))
		return;

	/* All processes of its name and cgroup. */
	less.key.pid = 0;
	less.key.started_ns = 0;
	if (try_add(table, &less, capacity / 8 * 7))
		return;

	/* All others on its device. */
	less.key = (struct blklat_owner_key){ .device = more->key.device,
					      .io = more->key.io };
	if (try_add(table, &less, capacity - BLKLAT_IOS))
		return;

	/* All others anywhere, for whom the last few entries are kept. */
	less.key.device = 0;
	less.programs = 0;
	try_add(table, &less, capacity);
}
