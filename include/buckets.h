/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The bucket arithmetic, shared by the module and the CLI.
 *
 * A time is counted in units of 8 ns. The first 64 buckets hold one unit each.
 * From there on, each power of two is cut into 32 equal buckets:
 *
 *	buckets		from		each
 *	  0 -  63	0		8 ns
 *	 64 -  95	512 ns		16 ns
 *	 96 - 127	1024 ns		32 ns
 *	960 - 991	137 s		4.3 s, and the last has no end
 *
 * A bucket is then at most 1/32 as wide as its lower edge, so its midpoint is
 * within 1/64, or 1.6%, of any time in it. 992 counters of 64 bits leave room
 * for a sum, a minimum and a maximum in 8 KiB.
 */
#ifndef BLKLAT_BUCKETS_H
#define BLKLAT_BUCKETS_H

#include <linux/types.h>

#define BLKLAT_UNIT_SHIFT 3
#define BLKLAT_SUB_BITS 5
#define BLKLAT_SUB_BUCKETS (1U << BLKLAT_SUB_BITS)
#define BLKLAT_BUCKETS 992U
/* The last bucket would end at this power of two, in ns. */
#define BLKLAT_RANGE_BITS 38

/* Reads and writes are kept by size: up to 4, 32 and 256 KiB, and larger. */
#define BLKLAT_SIZES 4U

static inline unsigned long blklat_bucket(__u64 ns)
{
	const unsigned int least = BLKLAT_UNIT_SHIFT + BLKLAT_SUB_BITS;
	unsigned long zeros = __builtin_clzll(ns | 1U << least);
	/* The top bit of @ns, and those below it that choose among its buckets. */
	unsigned long lead = ns << zeros >> (63 - BLKLAT_SUB_BITS);

	if (ns >> BLKLAT_RANGE_BITS)
		return BLKLAT_BUCKETS - 1;
	return (63 - least) * BLKLAT_SUB_BUCKETS + lead -
	       zeros * BLKLAT_SUB_BUCKETS;
}

/* The least time in @bucket, which is also where the one before it ends. */
static inline __u64 blklat_bucket_from_ns(unsigned int bucket)
{
	unsigned int group = bucket >> BLKLAT_SUB_BITS;
	unsigned int shift = group ? group - 1 : 0;
	__u64 lead = bucket - (shift << BLKLAT_SUB_BITS);

	return lead << (shift + BLKLAT_UNIT_SHIFT);
}

/* The largest request of each size but the last, which has no limit. */
static inline __u32 blklat_size_max_bytes(unsigned int size)
{
	return 4096U << (3 * size);
}

static inline unsigned int blklat_size(__u32 bytes)
{
	unsigned int size = 0;

	while (size < BLKLAT_SIZES - 1 && bytes > blklat_size_max_bytes(size))
		size++;
	return size;
}

#endif
