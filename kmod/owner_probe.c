// SPDX-License-Identifier: GPL-2.0-only
/*
 * A bio is counted as it is submitted and a folio as it is dirtied, in the
 * context of whoever does that. As the other probes, these may run anywhere. Each
 * CPU counts in its own table, under a lock that only a drain contends for.
 */
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <trace/events/block.h>
#include <trace/events/writeback.h>

#include "compat.h"
#include "owner_probe.h"
#include "tracepoint.h"

/* The monitor drains them twice a second. */
#define CPU_ENTRIES 512
/* It bounds the time with interrupts off. No real program is nested deeper. */
#define MAX_GENERATIONS 64

/* @table is NULL while stopped, when a probe that was under way may still come. */
struct owner_cpu {
	raw_spinlock_t lock;
	struct blklat_owner_table *table;
};

static DEFINE_PER_CPU(struct owner_cpu, owner_cpus) = {
	.lock = __RAW_SPIN_LOCK_UNLOCKED(owner_cpus.lock),
};

/* Takes the place of a table that is being drained. NULL while stopped. */
static struct blklat_owner_table *spare;

static const struct pid *programs[BLKLAT_READERS];
static unsigned long followed;

static u32 programs_of(struct task_struct *task)
{
	unsigned long readers = READ_ONCE(followed);
	unsigned int generation, reader;
	u32 found = 0;

	rcu_read_lock();
	for (generation = 0; readers && generation < MAX_GENERATIONS &&
			     task->pid && pid_alive(task);
	     generation++, task = rcu_dereference(task->real_parent))
		for_each_set_bit(reader, &readers, BLKLAT_READERS)
			if (READ_ONCE(programs[reader]) == task_tgid(task))
				found |= BIT(reader);
	rcu_read_unlock();
	return found;
}

static __always_inline void describe_task(struct blklat_owner_key *key)
{
	const struct task_struct *leader = READ_ONCE(current->group_leader);

	key->pid = current->tgid;
	key->started_ns = leader->start_boottime;
	memcpy(key->name, leader->comm, sizeof(key->name));
	key->cgroup = compat_task_cgroup(current);
}

static __always_inline bool in_kernel_work(void)
{
	return !in_task() || current->flags & PF_KTHREAD;
}

/*
 * A kernel thread works for others, as when it submits what a cgroup's limit has
 * held back. For whom, only a bio can say; @bio is NULL for a dirtied folio.
 */
static noinline void add_any(struct blklat_owner_table *table, struct bio *bio,
			     dev_t device, enum blklat_io io, u32 bytes)
{
	struct blklat_owner owner = {
		.key = { .device = device,
			 .io = io,
			 .kernel = in_kernel_work() },
		.count = 1,
		.bytes = bytes,
	};

	if (in_task())
		describe_task(&owner.key);
	if (!owner.key.kernel)
		owner.programs = programs_of(current);
	else if (bio && owner.key.cgroup)
		owner.key.cgroup = compat_bio_cgroup(bio, owner.key.cgroup);
	blklat_owner_table_add(table, &owner);
}

/* What add_any() would find for a process, at a third of the cost; or NULL. */
static __always_inline struct blklat_owner *
own_entry(struct blklat_owner_table *table, dev_t device, enum blklat_io io)
{
	struct blklat_owner_key key = { .device = device, .io = io };
	unsigned int bucket;

	if (unlikely(!table || in_kernel_work()))
		return NULL;
	describe_task(&key);
	bucket = *blklat_owner_bucket(table, &key, 0);
	return likely(bucket) ? &table->entries[bucket - 1] : NULL;
}

/* With interrupts off, this is also the RCU read section for leader and cgroup. */
static __always_inline void count(struct bio *bio, dev_t device,
				  enum blklat_io io, u32 bytes)
{
	struct owner_cpu *cpu = raw_cpu_ptr(&owner_cpus);
	struct blklat_owner *owner;
	unsigned long flags;

	raw_spin_lock_irqsave(&cpu->lock, flags);
	owner = own_entry(cpu->table, device, io);
	if (likely(owner)) {
		owner->count++;
		owner->bytes += bytes;
	} else if (cpu->table) {
		add_any(cpu->table, bio, device, io, bytes);
	}
	raw_spin_unlock_irqrestore(&cpu->lock, flags);
}

/* A bio does not say that it swaps in or writes back, but its first folio does. */
static __always_inline enum blklat_io io_of(struct bio *bio)
{
	enum req_op op = bio_op(bio);
	struct folio *folio;

	if (op != REQ_OP_READ && op != REQ_OP_WRITE && op != REQ_OP_ZONE_APPEND)
		return op == REQ_OP_DISCARD ? BLKLAT_IO_DISCARD :
					      BLKLAT_IO_OTHER;
	if (!bio->bi_iter.bi_size)
		return BLKLAT_IO_FLUSH;

	folio = page_folio(mp_bvec_iter_page(bio->bi_io_vec, bio->bi_iter));
	if (op == REQ_OP_READ)
		return folio_test_swapcache(folio) &&
				       !folio_test_uptodate(folio) ?
			       BLKLAT_IO_SWAP_IN :
			       BLKLAT_IO_READ;
	if (bio->bi_opf & REQ_SWAP)
		return BLKLAT_IO_SWAP_OUT;
	return folio_test_writeback(folio) ? BLKLAT_IO_WRITEBACK :
					     BLKLAT_IO_WRITE;
}

static notrace void probe_bio_queue(void *unused, struct bio *bio)
{
	count(bio, bio->bi_bdev->bd_dev, io_of(bio), bio->bi_iter.bi_size);
}

/*
 * A bio that may not wait is refused at once, as when there is no free tag, and
 * io_uring then submits another. So take back the first, unless a drain or a move
 * to another CPU came in between. The bios of a request do not come here.
 */
static notrace void probe_bio_complete(void *unused, struct request_queue *q,
				       struct bio *bio)
{
	struct owner_cpu *cpu = raw_cpu_ptr(&owner_cpus);
	u32 bytes = bio->bi_iter.bi_size;
	struct blklat_owner *owner;
	unsigned long flags;

	if (bio->bi_status != BLK_STS_AGAIN || !bytes)
		return;
	raw_spin_lock_irqsave(&cpu->lock, flags);
	owner = own_entry(cpu->table, bio->bi_bdev->bd_dev, io_of(bio));
	if (owner && owner->count && owner->bytes >= bytes) {
		owner->count--;
		owner->bytes -= bytes;
	}
	raw_spin_unlock_irqrestore(&cpu->lock, flags);
}

/* The caller has locked @mapping's pages, so its inode stays. */
static notrace void probe_dirty_folio(void *unused, struct folio *folio,
				      struct address_space *mapping)
{
	const struct inode *inode = mapping ? mapping->host : NULL;

	if (!inode)
		return;
	count(NULL, S_ISBLK(inode->i_mode) ? inode->i_rdev : inode->i_sb->s_dev,
	      BLKLAT_IO_DIRTIED, folio_size(folio));
}

static struct blklat_probe probes[] = {
	{ "block_bio_queue", probe_bio_queue },
	{ "block_bio_complete", probe_bio_complete },
	{ "writeback_dirty_folio", probe_dirty_folio },
};

/* Give @cpu's probes @table, which may be NULL, and free the one that they had. */
static void replace_table(unsigned int cpu, struct blklat_owner_table *table)
{
	struct owner_cpu *own = per_cpu_ptr(&owner_cpus, cpu);

	raw_spin_lock_irq(&own->lock);
	swap(own->table, table);
	raw_spin_unlock_irq(&own->lock);
	blklat_owner_table_free(table);
}

static void free_tables(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		replace_table(cpu, NULL);
	blklat_owner_table_free(spare);
	spare = NULL;
}

static int alloc_tables(void)
{
	struct blklat_owner_table *table;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		table = blklat_owner_table_new(CPU_ENTRIES);
		if (!table)
			return -ENOMEM;
		replace_table(cpu, table);
	}
	spare = blklat_owner_table_new(CPU_ENTRIES);
	return spare ? 0 : -ENOMEM;
}

int blklat_owner_probes_start(void)
{
	int err;

	check_trace_callback_type_block_bio_queue(probe_bio_queue);
	check_trace_callback_type_block_bio_complete(probe_bio_complete);
	check_trace_callback_type_writeback_dirty_folio(probe_dirty_folio);

	if (spare)
		return 0;
	err = alloc_tables() ?: blklat_attach(probes, ARRAY_SIZE(probes));
	if (err)
		free_tables();
	return err;
}

void blklat_owner_probes_stop(void)
{
	if (!spare)
		return;
	blklat_detach(probes, ARRAY_SIZE(probes));
	free_tables();
}

void blklat_owner_probes_follow(unsigned int reader, const struct pid *program)
{
	WRITE_ONCE(programs[reader], program);
	assign_bit(reader, &followed, program);
}

void blklat_owner_probes_drain(void (*take)(const struct blklat_owner *owner))
{
	struct owner_cpu *own;
	unsigned int cpu, i;

	for_each_possible_cpu(cpu) {
		own = per_cpu_ptr(&owner_cpus, cpu);
		raw_spin_lock_irq(&own->lock);
		if (own->table->count)
			swap(own->table, spare);
		raw_spin_unlock_irq(&own->lock);

		for (i = 0; i < spare->count; i++)
			take(&spare->entries[i]);
		blklat_owner_table_clear(spare);
		cond_resched();
	}
}
