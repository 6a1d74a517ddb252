// SPDX-License-Identifier: GPL-2.0-only
#include <linux/moduleparam.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "stats.h"

/* What kmalloc spends on a row. vmalloc would double it on 16 KiB pages. */
#define ROW_BYTES SZ_8K
#define ROW_GFP (GFP_KERNEL | __GFP_NOWARN)

struct blklat_shared_row {
	atomic64_t sum_ns;
	atomic64_t min_ns;
	atomic64_t max_ns;
	atomic64_t buckets[BLKLAT_BUCKETS];
};

static_assert(sizeof(struct blklat_row) <= ROW_BYTES);
static_assert(BLKLAT_HISTS <= BITS_PER_LONG);

/* By default, every CPU can have every row of this many disks. */
#define BUSY_DISKS 8

static unsigned int percpu_limit_kib = 16384;
static bool limit_was_given;

static int set_limit(const char *value, const struct kernel_param *param)
{
	limit_was_given = true;
	return param_set_uint(value, param);
}

module_param_call(percpu_limit_kib, set_limit, param_get_uint,
		  &percpu_limit_kib, 0644);
__MODULE_PARM_TYPE(percpu_limit_kib, "uint");
MODULE_PARM_DESC(
	percpu_limit_kib,
	"KiB of per-CPU rows, past which CPUs share (default 1344 for each CPU, and at least 16384)");

/* Over all disks, under their lock. */
static unsigned int percpu_rows;

void __init blklat_percpu_limit_init(void)
{
	unsigned int rows = num_possible_cpus() * BUSY_DISKS * BLKLAT_HISTS;

	kernel_param_lock(THIS_MODULE);
	if (!limit_was_given)
		percpu_limit_kib =
			max(percpu_limit_kib, rows * (ROW_BYTES / SZ_1K));
	kernel_param_unlock(THIS_MODULE);
}

u64 blklat_percpu_bytes(void)
{
	return (u64)percpu_rows * ROW_BYTES;
}

u64 blklat_percpu_limit_bytes(void)
{
	return (u64)READ_ONCE(percpu_limit_kib) * SZ_1K;
}

int blklat_stats_init(struct blklat_stats *stats)
{
	int cpu;

	stats->cpus = alloc_percpu_gfp(struct blklat_cpu, ROW_GFP);
	if (!stats->cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		u64_stats_init(&per_cpu_ptr(stats->cpus, cpu)->sync);
	return 0;
}

/* Allocate the shared rows, without which the probes must not see the disk. */
int blklat_stats_prepare(struct blklat_stats *stats)
{
	struct blklat_shared_row *row;
	unsigned int hist;

	for (hist = 0; hist < BLKLAT_HISTS; hist++) {
		if (stats->shared[hist])
			continue;
		row = kzalloc(sizeof(*row), ROW_GFP);
		if (!row)
			return -ENOMEM;
		atomic64_set(&row->min_ns, S64_MAX);
		stats->shared[hist] = row;
	}
	return 0;
}

static void grow_cpu(struct blklat_stats *stats, int cpu)
{
	struct blklat_cpu *own = per_cpu_ptr(stats->cpus, cpu);
	unsigned long wanted = READ_ONCE(own->wanted);
	struct blklat_row *row;
	unsigned int hist;

	for_each_set_bit(hist, &wanted, BLKLAT_HISTS) {
		if (own->rows[hist])
			continue;
		if (blklat_percpu_bytes() + ROW_BYTES >
		    blklat_percpu_limit_bytes())
			return;
		row = kzalloc_node(sizeof(*row), ROW_GFP | __GFP_NORETRY,
				   cpu_to_node(cpu));
		if (!row)
			return;
		row->min_ns = S64_MAX;
		/* Pairs with the dependent loads of the probes. */
		smp_store_release(&own->rows[hist], row);
		stats->percpu_rows++;
		percpu_rows++;
	}
}

/* Give each CPU the rows it has used, as far as the limit and memory allow. */
void blklat_stats_grow(struct blklat_stats *stats)
{
	int cpu;

	for_each_possible_cpu(cpu)
		grow_cpu(stats, cpu);
}

void blklat_stats_uncharge(struct blklat_stats *stats)
{
	percpu_rows -= stats->percpu_rows;
}

void blklat_stats_free(struct blklat_stats *stats)
{
	unsigned int hist;
	int cpu;

	for (hist = 0; hist < BLKLAT_HISTS; hist++) {
		for_each_possible_cpu(cpu)
			kfree(per_cpu_ptr(stats->cpus, cpu)->rows[hist]);
		kfree(stats->shared[hist]);
	}
	free_percpu(stats->cpus);
}

size_t blklat_stats_memory(const struct blklat_stats *stats)
{
	size_t rows = stats->percpu_rows;
	unsigned int hist;

	for (hist = 0; hist < BLKLAT_HISTS; hist++)
		rows += !!stats->shared[hist];
	return rows * ROW_BYTES +
	       num_possible_cpus() * sizeof(struct blklat_cpu);
}

static void add_shared(struct blklat_shared_row *row, u64 ns)
{
	s64 seen;

	seen = atomic64_read(&row->min_ns);
	while (ns < seen && !atomic64_try_cmpxchg(&row->min_ns, &seen, ns))
		;
	seen = atomic64_read(&row->max_ns);
	while (ns > seen && !atomic64_try_cmpxchg(&row->max_ns, &seen, ns))
		;
	atomic64_add(ns, &row->sum_ns);
	atomic64_inc(&row->buckets[blklat_bucket(ns)]);
}

/* Each CPU does this for itself, so that it reads a class with no barrier. */
void blklat_class_fill(struct blklat_cpu *own, enum blklat_op op,
		       unsigned int hist)
{
	struct blklat_class *class = &own->classes[hist];

	class->queue = READ_ONCE(own->rows[BLKLAT_QUEUE_HIST(op)]);
	class->total = READ_ONCE(own->rows[BLKLAT_TOTAL_HIST(op)]);
	if (class->queue && class->total)
		class->device = READ_ONCE(own->rows[hist]);
}

void blklat_stats_add(struct blklat_stats *stats, unsigned int hist, u64 ns)
{
	struct blklat_cpu *own = this_cpu_ptr(stats->cpus);
	struct blklat_row *row = READ_ONCE(own->rows[hist]);

	if (row) {
		blklat_row_add(row, ns);
		return;
	}
	WRITE_ONCE(own->wanted, own->wanted | BIT(hist));
	add_shared(stats->shared[hist], ns);
}

/* A counter at a time: a retry over a whole row might never end under load. */
static u64 read_counter(const struct blklat_cpu *own, const u64 *counter)
{
	unsigned int start;
	u64 value;

	do {
		start = u64_stats_fetch_begin(&own->sync);
		value = READ_ONCE(*counter);
	} while (u64_stats_fetch_retry(&own->sync, start));
	return value;
}

static void add_cpu_row(struct blklat_row *sum, const struct blklat_cpu *own,
			const struct blklat_row *row)
{
	unsigned int bucket;

	for (bucket = 0; bucket < BLKLAT_BUCKETS; bucket++)
		sum->buckets[bucket] +=
			read_counter(own, &row->buckets[bucket]);
	sum->sum_ns += read_counter(own, &row->sum_ns);
	sum->min_ns = min(sum->min_ns, read_counter(own, &row->min_ns));
	sum->max_ns = max(sum->max_ns, read_counter(own, &row->max_ns));
}

/* Returns false, and leaves @sum alone, if nothing was ever added to @hist. */
bool blklat_stats_read(const struct blklat_stats *stats, unsigned int hist,
		       struct blklat_row *sum)
{
	const struct blklat_shared_row *shared = stats->shared[hist];
	unsigned int bucket;
	int cpu;

	/* A CPU's first time always goes to the shared row. */
	if (!shared || atomic64_read(&shared->min_ns) == S64_MAX)
		return false;

	for (bucket = 0; bucket < BLKLAT_BUCKETS; bucket++)
		sum->buckets[bucket] = atomic64_read(&shared->buckets[bucket]);
	sum->sum_ns = atomic64_read(&shared->sum_ns);
	sum->min_ns = atomic64_read(&shared->min_ns);
	sum->max_ns = atomic64_read(&shared->max_ns);

	for_each_possible_cpu(cpu) {
		const struct blklat_cpu *own = per_cpu_ptr(stats->cpus, cpu);

		if (own->rows[hist])
			add_cpu_row(sum, own, own->rows[hist]);
	}
	return true;
}

u64 blklat_stats_bytes(const struct blklat_stats *stats, unsigned int hist)
{
	u64 bytes = 0;
	int cpu;

	if (hist >= BLKLAT_DEVICE_HISTS)
		return 0;
	for_each_possible_cpu(cpu) {
		const struct blklat_cpu *own = per_cpu_ptr(stats->cpus, cpu);

		bytes += read_counter(own, &own->classes[hist].bytes);
	}
	return bytes;
}

u64 blklat_stats_last_done_ns(const struct blklat_stats *stats)
{
	u64 latest = 0;
	int cpu;

	for_each_possible_cpu(cpu) {
		const struct blklat_cpu *own = per_cpu_ptr(stats->cpus, cpu);

		latest = max_t(u64, latest, atomic64_read(&own->last_done_ns));
	}
	return latest;
}

struct blklat_hist_key blklat_hist_key(unsigned int hist)
{
	struct blklat_hist_key key = { .time = BLKLAT_TIME_DEVICE, .size = -1 };

	if (hist < BLKLAT_SIZED_HISTS) {
		key.op = hist / BLKLAT_SIZES;
		key.size = hist % BLKLAT_SIZES;
	} else if (hist < BLKLAT_DEVICE_HISTS) {
		key.op = hist - BLKLAT_SIZED_HISTS + BLKLAT_SIZED_OPS;
	} else if (hist < BLKLAT_TOTAL_HIST(0)) {
		key.op = hist - BLKLAT_QUEUE_HIST(0);
		key.time = BLKLAT_TIME_QUEUE;
	} else {
		key.op = hist - BLKLAT_TOTAL_HIST(0);
		key.time = BLKLAT_TIME_TOTAL;
	}
	return key;
}
