// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/credit.h"

/*
 * To move so many bytes takes as long as one more request. Flash is nearer 16 KiB
 * and a hard disk 1 MiB. Measured times would not do, since a small request that
 * waits in the drive behind a large one would be charged for that one.
 */
#define REQUEST_WORTH_BYTES (128 << 10)
/* A discard or a zeroing moves no data, and covers so many times as much. */
#define BULK_SPEEDUP 64

void sendings_free(struct sendings *sendings)
{
	free(sendings->list);
	*sendings = (struct sendings){};
}

static enum blklat_op op_of(enum blklat_io io)
{
	switch (io) {
	case BLKLAT_IO_READ:
	case BLKLAT_IO_SWAP_IN:
		return BLKLAT_OP_READ;
	case BLKLAT_IO_FLUSH:
		return BLKLAT_OP_FLUSH;
	case BLKLAT_IO_DISCARD:
		return BLKLAT_OP_DISCARD;
	case BLKLAT_IO_OTHER:
		return BLKLAT_OP_OTHER;
	default:
		return BLKLAT_OP_WRITE;
	}
}

static bool is_submitted(const struct sending *sending)
{
	return sending->io != BLKLAT_IO_DIRTIED;
}

/* A flush has no bytes to go by. */
static double size_of(const struct sending *sending)
{
	return sending->io == BLKLAT_IO_FLUSH ? sending->count : sending->bytes;
}

static void scale(struct sending *sending, double factor)
{
	sending->count *= factor;
	sending->bytes *= factor;
}

/* Each sender's kind of I/O together, and of that the largest volume's first. */
static int by_sender(const void *one, const void *other)
{
	const struct sending *a = one, *b = other;

	return (int)a->io - (int)b->io		     ?:
		       owner_order(&a->who, &b->who) ?:
		       b->above - a->above	     ?:
		       (size_of(a) < size_of(b)) - (size_of(a) > size_of(b));
}

/* Leave of each volume's sendings only what has not shown on the disk itself. */
static void take_off_what_arrived(struct sendings *sendings)
{
	struct sending *sending, *top = NULL;

	qsort(sendings->list, sendings->count, sizeof(*sending), by_sender);
	for_each_sending(sending, sendings) {
		if (!is_submitted(sending))
			continue;
		if (top && (top->io != sending->io ||
			    !same_owner(&top->who, &sending->who)))
			top = NULL;
		if (!top)
			top = sending->above ? sending : NULL;
		else if (sending->above)
			scale(sending, 0);
		else if (size_of(top) > 0)
			scale(top,
			      fmax(1 - size_of(sending) / size_of(top), 0));
	}
}

static bool is_relayed(const struct sending *sending)
{
	return !sending->above && is_submitted(sending) &&
	       sending->who.kind == OWNER_KERNEL &&
	       sending->who.task == TASK_UPKEEP;
}

/*
 * The threads of dm-crypt and md send down what others gave the volume. Under
 * request-based multipath it arrives with no bio at all.
 */
static void pass_down(const struct disk *window, struct sendings *sendings,
		      enum blklat_op op)
{
	double given = 0, relayed = 0, arrived = 0, passed;
	struct sending *sending;

	for_each_sending(sending, sendings) {
		if (op_of(sending->io) != op || !is_submitted(sending))
			continue;
		*(sending->above ? &given : &arrived) += size_of(sending);
		relayed += is_relayed(sending) ? size_of(sending) : 0;
	}
	passed = fmin(given,
		      arrived > 0 ? relayed : (double)window->ops[op].bytes);
	for_each_sending(sending, sendings) {
		if (op_of(sending->io) != op || !is_submitted(sending))
			continue;
		if (sending->above)
			scale(sending, given > 0 ? passed / given : 0);
		else if (is_relayed(sending) && relayed > 0)
			scale(sending, 1 - passed / relayed);
	}
}

static void note_dirtied(const struct sendings *sendings,
			 struct owners *dirtiers)
{
	SCOPED(owners, more) = {};
	const struct sending *sending;
	struct owner *dirtier;

	for_each_sending(sending, sendings) {
		if (sending->io != BLKLAT_IO_DIRTIED)
			continue;
		dirtier = APPEND(more.list, more.count);
		*dirtier = sending->who;
		dirtier->amounts[AMOUNT_WRITTEN] = (uint64_t)sending->bytes;
	}
	owners_add(dirtiers, more.list, more.count);
}

static double waiting_bytes(const struct owners *dirtiers)
{
	const struct owner *dirtier;
	double bytes = 0;

	for_each_owner(dirtier, dirtiers)
		bytes += (double)dirtier->amounts[AMOUNT_WRITTEN];
	return bytes;
}

void limit_dirtiers(struct owners *dirtiers, uint64_t dirty_bytes)
{
	double part = (double)dirty_bytes / waiting_bytes(dirtiers);
	struct owner *dirtier;
	size_t kept = 0;

	for_each_owner(dirtier, dirtiers) {
		uint64_t *waiting = &dirtier->amounts[AMOUNT_WRITTEN];

		if (part < 1)
			*waiting = (uint64_t)(part * (double)*waiting);
		if (*waiting)
			dirtiers->list[kept++] = *dirtier;
	}
	dirtiers->count = kept;
}

static bool is_flusher(const struct sending *sending)
{
	return sending->io == BLKLAT_IO_WRITEBACK &&
	       sending->who.kind == OWNER_KERNEL;
}

/* A process that syncs writes back its own pages. */
static void settle_syncs(const struct sendings *sendings,
			 struct owners *dirtiers)
{
	const struct sending *sending;
	struct owner *dirtier;

	for_each_sending(sending, sendings)
		for_each_owner(dirtier, dirtiers)
			if (sending->io == BLKLAT_IO_WRITEBACK &&
			    !is_flusher(sending) &&
			    same_owner(dirtier, &sending->who))
				dirtier->amounts[AMOUNT_WRITTEN] =
					excess(dirtier->amounts[AMOUNT_WRITTEN],
					       (uint64_t)sending->bytes);
}

static const struct owner unknown_writers = {
	OWNER_KERNEL,
	.name = "writeback of several writers",
	.cgroup = "",
	.task = TASK_WRITEBACK,
};

static void add_part(struct sendings *sendings, struct sending whole,
		     struct owner who, double part)
{
	whole.who = who;
	scale(&whole, part);
	if (whole.bytes >= 1)
		*APPEND(sendings->list, sendings->count) = whole;
}

/* What kernel threads write back is of those who have pages waiting. */
static void credit_writeback(struct sendings *sendings, struct owners *dirtiers)
{
	double waiting = waiting_bytes(dirtiers), known;
	struct sending flushed = { .io = BLKLAT_IO_WRITEBACK }, *sending;
	struct owner *dirtier;

	for_each_sending(sending, sendings) {
		flushed.bytes += is_flusher(sending) ? sending->bytes : 0;
		flushed.count += is_flusher(sending) ? sending->count : 0;
	}
	if (flushed.bytes <= 0)
		return;
	known = fmin(waiting / flushed.bytes, 1);
	for_each_sending(sending, sendings) {
		if (!is_flusher(sending))
			continue;
		scale(sending, 1 - known);
		sending->who =
			(struct owner){ OWNER_KERNEL,
					.name = "writeback of earlier writes",
					.cgroup = sending->who.cgroup,
					.cgroup_id = sending->who.cgroup_id,
					.task = TASK_WRITEBACK };
	}
	for_each_owner(dirtier, dirtiers) {
		uint64_t *own = &dirtier->amounts[AMOUNT_WRITTEN];
		double part = known * (double)*own / waiting, sure = part;
		struct owner who = *dirtier;

		/* Its pages may all be another disk's, unless the others have too few. */
		if (dirtier->spans_disks)
			sure = fmax(known - (waiting - (double)*own) /
						    flushed.bytes,
				    0);
		who.amounts[AMOUNT_WRITTEN] = 0;
		add_part(sendings, flushed, who, sure);
		add_part(sendings, flushed, unknown_writers, part - sure);
		*own = excess(*own, (uint64_t)llround(part * flushed.bytes));
	}
}

/* The kernel splits and merges bios, so go by the requests that are most alike. */
static double requests_of(const struct disk *window,
			  const struct sending *sending)
{
	const struct size_stats *sizes = window->ops[op_of(sending->io)].sizes;
	unsigned int size;

	if (!op_moves_data(op_of(sending->io)) || sending->count <= 0)
		return sending->count;
	size = blklat_size(
		(uint32_t)fmin(sending->bytes / sending->count, UINT32_MAX));
	for (unsigned int i = 0; i < BLKLAT_SIZES; i++) {
		const struct size_stats *like =
			&sizes[i <= size ? size - i : i];

		if (like->bytes && like->device.count)
			return sending->bytes * (double)like->device.count /
			       (double)like->bytes;
	}
	return sending->count;
}

static double cost_of(const struct disk *window, const struct sending *sending)
{
	double bytes = sending->bytes;

	if (!is_submitted(sending))
		return 0;
	if (op_is_bulk(op_of(sending->io)))
		bytes /= BULK_SPEEDUP;
	return requests_of(window, sending) + bytes / REQUEST_WORTH_BYTES;
}

/* What is left of a thread's I/O with a cgroup on it was held at that one's limit. */
static struct owner sender_of(const struct sending *sending)
{
	struct owner who = sending->who;

	if (sending->io == BLKLAT_IO_SWAP_IN ||
	    sending->io == BLKLAT_IO_SWAP_OUT) {
		who.task = TASK_SWAP;
		if (who.kind == OWNER_KERNEL)
			COPY_TEXT(who.name, "swap");
	}
	if (who.kind != OWNER_KERNEL)
		return who;
	who.id = who.started_ns = 0;
	if (who.task == TASK_UPKEEP && who.cgroup && *basename(who.cgroup)) {
		who.kind = OWNER_PROCESS;
		who.task = TASK_THROTTLED;
		COPY_TEXT(who.name, basename(who.cgroup));
		return who;
	}
	if (who.task != TASK_WRITEBACK || !who.cgroup || !*basename(who.cgroup))
		who.cgroup = "";
	return who;
}

static void add_amounts(uint64_t *amounts, const struct sending *sending)
{
	uint64_t bytes = (uint64_t)llround(sending->bytes);
	bool credited = sending->io == BLKLAT_IO_WRITEBACK &&
			sending->who.task != TASK_WRITEBACK;

	switch (op_of(sending->io)) {
	case BLKLAT_OP_READ:
		amounts[AMOUNT_READ] = bytes;
		break;
	case BLKLAT_OP_DISCARD:
		amounts[AMOUNT_DISCARDED] = bytes;
		break;
	default:
		/* Those bytes were counted as they were dirtied. */
		amounts[AMOUNT_WRITTEN] = credited ? 0 : bytes;
		amounts[is_submitted(sending) ? AMOUNT_WRITTEN_OUT :
						AMOUNT_BUFFERED] = bytes;
	}
}

static void add_owners(struct disk *window, const struct sendings *sendings)
{
	double busy_ns = (double)min_u64(window->busy_ns, window->window_ns);
	const struct sending *sending;
	SCOPED(owners, all) = {};
	struct owner owner;
	double costs = 0;

	for_each_sending(sending, sendings)
		costs += cost_of(window, sending);
	for_each_sending(sending, sendings) {
		owner = sender_of(sending);
		add_amounts(owner.amounts, sending);
		if (cost_of(window, sending) > 0) {
			owner.amounts[AMOUNT_REQUESTS] =
				(uint64_t)llround(requests_of(window, sending));
			owner.amounts[AMOUNT_BUSY_NS] =
				(uint64_t)(busy_ns * cost_of(window, sending) /
					   costs);
		}
		*APPEND(all.list, all.count) = owner;
		if (!owner.cgroup || !*basename(owner.cgroup))
			continue;
		*APPEND(all.list, all.count) =
			(struct owner){ OWNER_CGROUP, owner.cgroup_id,
					.cgroup = owner.cgroup,
					.levers = owner.levers };
		memcpy(all.list[all.count - 1].amounts, owner.amounts,
		       sizeof(owner.amounts));
	}
	owners_add(&window->owners, all.list, all.count);
}

void credit_owners(struct disk *window, struct sendings *sendings,
		   struct owners *dirtiers)
{
	enum blklat_op op;

	if (!sendings->count)
		return;
	take_off_what_arrived(sendings);
	for_each_op(op)
		pass_down(window, sendings, op);
	note_dirtied(sendings, dirtiers);
	settle_syncs(sendings, dirtiers);
	credit_writeback(sendings, dirtiers);
	add_owners(window, sendings);
}
