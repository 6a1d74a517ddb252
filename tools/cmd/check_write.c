// SPDX-License-Identifier: GPL-2.0-only
/* "check --write": what is written to a scratch file, and when nothing may be. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "check/checkup.h"
#include "cmd/check_load.h"
#include "source/site.h"

/* Link errors can take a second to show. */
#define READ_FIRST_NS (2 * NS_PER_S)
/* The trial block is read so many times. A cache would answer all but the first. */
#define TRIAL_READS 4
/* A small write can wear flash as much as a far larger one. */
#define MOST_RANDOM_BYTES (256 << 20)
#define MOST_COMMIT_BYTES (64 << 20)
/* With no link to go by, --for stops writing at what this rate would come to. */
#define FASTEST_BYTES_PER_S 4000000000

struct sites {
	struct site *list;
	size_t count;
};

static void sites_free(struct sites *sites)
{
	while (sites->count)
		site_free(&sites->list[--sites->count]);
	free(sites->list);
}

/* Returns the name of a disk that both are on, or NULL. */
static const char *shared_disk(const struct site *one, const struct site *other)
{
	const struct selected *disk;

	for_each_selected(disk, &one->disks)
		if (selection_find(&other->disks, disk->name))
			return disk->name;
	return NULL;
}

static int add_site(struct sites *sites, const char *argument)
{
	struct site *site = APPEND(sites->list, sites->count), *other;

	if (site_find(site, argument))
		return EXIT_UNABLE;
	for_each(other, sites->list, sites->count - 1) {
		if (other->file_system == site->file_system) {
			site_free(&sites->list[--sites->count]);
			return 0;
		}
		if (shared_disk(site, other)) {
			fail("%s and %s are both on %s, whose figures would be a mix of the two",
			     other->directory, site->directory,
			     shared_disk(site, other));
			return remedy(
				"Test one at a time. With -o FILE for each, \"blklat report\" compares them.");
		}
	}
	return 0;
}

static int refuse_if_in_trouble(const struct site *site, unsigned int parts)
{
	SCOPED(live, live) = {};
	SCOPED(timeline, past) = {};
	SCOPED(judgement, judgement) = {};
	const struct finding *trouble;
	const struct disk *disk;

	if (live_open(&live, (char *[]){ site->directory, NULL },
		      parts & ~PART_OWNERS))
		return EXIT_UNABLE;
	past = live_since_load(&live);
	timeline_finish(&past);
	judgement = judge(&past);
	for_each_disk(disk, &past.total) {
		trouble = why_not_to_write(checkup_of(&judgement, disk));
		if (!trouble)
			continue;
		fail("nothing was written to %s, since that could cost data: %s [%s]",
		     disk->name, finding_title(trouble), trouble->id);
		return remedy(
			"\"sudo blklat check %s\" says what to do, and \"sudo blklat check --load %s\" only reads.",
			disk->name, disk->name);
	}
	return 0;
}

static uint64_t most_bytes_in(const struct snapshot *disks, uint64_t ns)
{
	const struct disk *disk;
	double rate = 0;

	for_each_disk(disk, disks)
		rate += (double)(link_judge(&disk->link).data_bytes_per_s ?:
					 FASTEST_BYTES_PER_S);
	return (uint64_t)(rate * (double)ns / NS_PER_S);
}

static bool has_stopped(struct loading *loading)
{
	return loading->trouble || loading->hung ||
	       (loading->load.state && load_error(&loading->load));
}

/* A user who may not open the disk goes without. */
static int read_first(struct loading *loading)
{
	const struct selected *disk;
	int status = 0;

	for_each_selected(disk, &loading->live.selection) {
		if (status || has_stopped(loading))
			break;
		load_open_disk(&loading->load, disk->name);
		status = loading_run(loading,
				     (struct load_order){ LOAD_SEQUENTIAL,
							  false, READ_FIRST_NS,
							  UNKNOWN },
				     LOAD_VERIFY);
		load_free(&loading->load);
	}
	return status;
}

static enum load_phase counted_as(const struct load_order *order)
{
	bool gives_figures = order->most_ns != UNKNOWN && !order->lays_out;

	return gives_figures ? order->phase : LOAD_VERIFY;
}

/* Once data was wrong, it only reads back. */
static int run_orders(struct loading *loading, const struct load_order *orders,
		      size_t count)
{
	const struct load_order *order;
	int status = 0;

	for_each(order, orders, count)
		if (!status && !has_stopped(loading) &&
		    (!loading->read_back.wrong_bytes ||
		     order->phase == LOAD_VERIFY))
			status =
				loading_run(loading, *order, counted_as(order));
	return status;
}

static int try_one_block(struct loading *loading, const struct site *site)
{
	static const struct load_order trial[] = {
		{ LOAD_SEQUENTIAL_WRITE, true, UNKNOWN, LOAD_LARGE_BYTES },
		{ LOAD_VERIFY, false, UNKNOWN, UNKNOWN },
		{ LOAD_SEQUENTIAL, false, UNKNOWN,
		  (uint64_t)TRIAL_READS * LOAD_LARGE_BYTES },
	};
	bool writes_reach, reads_reach;
	int status;

	memset(loading->moved, 0, sizeof(loading->moved));
	load_open_file(&loading->load, site->directory, site->bytes);
	status = run_orders(loading, trial, ARRAY_SIZE(trial));
	writes_reach = loading->moved[BLKLAT_OP_WRITE] >= LOAD_LARGE_BYTES;
	reads_reach = loading->moved[BLKLAT_OP_READ] >= trial[2].most_bytes;
	if (status || has_stopped(loading) || loading->read_back.wrong_bytes ||
	    (writes_reach && reads_reach))
		return status;
	fail("direct %s in %s do not reach %s, so a cache would be measured",
	     writes_reach ? "reads" : "writes", site->directory,
	     site->disks.disks->name);
	return remedy(
		"Name a directory on a file system that is on the disk itself, and that heeds O_DIRECT.");
}

/* The rest come from the disk, a volume or a damaged file system. */
static bool is_a_fault(int error)
{
	static const int of_the_machine[] = {
		EINVAL, ENOSPC, EDQUOT, EFBIG,	EACCES, EPERM,
		ENOENT, EAGAIN, ENOMEM, EMFILE, ENFILE, ECANCELED
	};

	for (size_t i = 0; i < ARRAY_SIZE(of_the_machine); i++)
		if (error == of_the_machine[i])
			return false;
	return true;
}

static int explain_error(const struct site *site, int error)
{
	if (error == EINVAL) {
		fail("%s does not allow direct I/O, so a cache would be measured",
		     site->directory);
		return remedy("Name a directory on another file system.");
	}
	fail("the test stopped, since its scratch file in %s failed: %s",
	     site->directory, strerror(error));
	if (error == ENOSPC || error == EDQUOT || error == EFBIG)
		return remedy("The file is gone. Make room, and test again.");
	remedy("The file is gone. dmesg may say more.");
	return is_a_fault(error) ? EXIT_FAULT : EXIT_UNABLE;
}

static int conclude(struct loading *loading, const struct site *site)
{
	int error = loading->load.state ? load_error(&loading->load) : 0;
	int status = 0;

	load_free(&loading->load);
	if (loading->released || loading->hung || !error || is_a_fault(error))
		status = loading_finish(loading);
	if (error)
		return worse_status(status, explain_error(site, error));
	if (!loading->trouble && !loading->hung)
		return status;
	fail("the test of %s stopped, so as not to risk data: %s",
	     site->directory, loading->trouble ?: "its I/O hangs");
	return EXIT_FAULT;
}

static int load_site(struct load_output *output, const struct site *site,
		     struct load_wish wish)
{
	/* After each kind of write comes a sync, which is in no figure. */
	struct load_order orders[] = {
		{ LOAD_SEQUENTIAL_WRITE, true, LOAD_PHASE_NS, site->bytes / 2 },
		{ LOAD_VERIFY, false, UNKNOWN, 0 },
		{ LOAD_SEQUENTIAL_WRITE, false,
		  wish.sequential_ns ?: LOAD_PHASE_NS, site->bytes },
		{ LOAD_VERIFY, false, UNKNOWN, 0 },
		{ LOAD_SEQUENTIAL, false, LOAD_PHASE_NS, UNKNOWN },
		{ LOAD_RANDOM, false, LOAD_PHASE_NS, UNKNOWN },
		{ LOAD_RANDOM_WRITE, false, LOAD_PHASE_NS, MOST_RANDOM_BYTES },
		{ LOAD_VERIFY, false, UNKNOWN, 0 },
		{ LOAD_COMMIT, false, LOAD_PHASE_NS, MOST_COMMIT_BYTES },
		{ LOAD_VERIFY, false, UNKNOWN, UNKNOWN },
	};
	struct load_order *first = &orders[2];
	SCOPED(loading, loading) = {
		output,
		.title = label("Testing %s", site->disks.disks->name),
		.all_seconds = (first->most_ns + 4 * LOAD_PHASE_NS) / NS_PER_S,
		.writes = true,
	};
	int status = loading_open(&loading, &site->disks, wish.parts);

	if (status)
		return status;
	if (wish.sequential_ns)
		first->most_bytes =
			max_u64(site->bytes, most_bytes_in(&loading.live.latest,
							   wish.sequential_ns));
	remedy("At most %s will be written, to a scratch file of %s in %s.",
	       binary_size(first->most_bytes + 2ULL * LOAD_LARGE_BYTES +
			   MOST_RANDOM_BYTES + MOST_COMMIT_BYTES)
		       .text,
	       binary_size(site->bytes).text, site->directory);
	status = read_first(&loading);
	if (!status && !has_stopped(&loading))
		status = try_one_block(&loading, site);
	if (!status)
		status = run_orders(&loading, orders, ARRAY_SIZE(orders));
	return status ?: conclude(&loading, site);
}

int load_file_systems(struct timeline *timeline, struct load_wish wish)
{
	SCOPED(sites, sites) = {};
	SCOPED(live, live) = {};
	struct load_output output;
	const struct site *site;
	int status = 0;

	for (char **operand = wish.args->operands; *operand; operand++)
		if (add_site(&sites, *operand))
			return EXIT_UNABLE;
	for_each(site, sites.list, sites.count)
		if (refuse_if_in_trouble(site, wish.parts))
			return EXIT_UNABLE;
	if (live_open(&live, (char *[]){ NULL }, wish.parts) ||
	    load_output_open(&output, timeline, &live.latest, wish.args))
		return EXIT_UNABLE;
	for_each(site, sites.list, sites.count)
		status = worse_status(status, load_site(&output, site, wish));
	return worse_status(status, load_output_close(&output));
}
