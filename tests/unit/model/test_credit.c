// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "model/credit.h"
#include "unit.h"

#define MIB (1ULL << 20)
#define PROCESS(pid, its_name) \
	{ OWNER_PROCESS, pid, .name = (its_name), .cgroup = "/" }
#define THREAD(its_task) \
	{ OWNER_KERNEL, 9, .name = "thread", .cgroup = "/", .task = (its_task) }
#define SENT(kind, bios, size) \
	.io = BLKLAT_IO_##kind, .count = (bios), .bytes = (double)(size)

static struct disk window;
static struct owners dirtiers;

static void credit_all(const struct sending *list, size_t count)
{
	SCOPED(sendings, sendings) = {};

	while (count--)
		*APPEND(sendings.list, sendings.count) = *list++;
	owners_free(&window.owners);
	window.window_ns = window.busy_ns = NS_PER_S;
	credit_owners(&window, &sendings, &dirtiers);
}

#define CREDIT(...)                                            \
	credit_all((struct sending[]){ __VA_ARGS__ },          \
		   sizeof((struct sending[]){ __VA_ARGS__ }) / \
			   sizeof(struct sending))

static const struct owner *called(const char *name)
{
	static const struct owner nobody;
	const struct owner *owner;

	for_each_sender(owner, &window.owners)
		if (!strcmp(owner->name, name))
			return owner;
	return &nobody;
}

static uint64_t written_out(const char *name)
{
	return called(name)->amounts[AMOUNT_WRITTEN_OUT];
}

static unsigned int percent(const char *name)
{
	return (unsigned int)(100 * owner_share(&window.owners, called(name)) +
			      0.5);
}

TEST(a_share_goes_by_requests_and_bytes)
{
	/* 96 and a bit, against 48 and as much again. */
	CREDIT({ PROCESS(1, "db"), SENT(READ, 96, 96 * 512) },
	       { PROCESS(2, "tar"), SENT(READ, 48, 6 * MIB) });
	assert_int_equal(percent("db"), 50);
	assert_int_equal(percent("tar"), 50);
	assert_int_equal(called("tar")->amounts[AMOUNT_READ], 6 * MIB);
}

TEST(pages_that_may_be_another_disks_are_not_charged)
{
	struct owner cp = PROCESS(1, "cp"), db = PROCESS(2, "db");

	cp.spans_disks = db.spans_disks = true;
	owners_free(&dirtiers);
	CREDIT({ cp, SENT(DIRTIED, 2304, 9 * MIB) },
	       { db, SENT(DIRTIED, 256, MIB) },
	       { THREAD(TASK_UPKEEP), SENT(WRITEBACK, 8, MIB) });
	assert_int_equal(percent("cp"), 0);
	assert_int_equal(percent("writeback of several writers"), 100);

	owners_free(&dirtiers);
	CREDIT({ cp, SENT(DIRTIED, 2304, 9 * MIB) },
	       { db, SENT(DIRTIED, 256, MIB) },
	       { THREAD(TASK_UPKEEP), SENT(WRITEBACK, 40, 5 * MIB) });
	assert_int_equal(written_out("cp"), 4 * MIB);
}

/* The kernel counts busy time in ticks, and a quick disk may get none. */
TEST(one_that_only_syncs_is_kept_without_busy_time)
{
	SCOPED(sendings, sendings) = {};

	*APPEND(sendings.list, sendings.count) =
		(struct sending){ PROCESS(1, "sync"), SENT(WRITEBACK, 1, MIB) };
	owners_free(&window.owners);
	window.busy_ns = 0;
	credit_owners(&window, &sendings, &dirtiers);
	assert_int_equal(written_out("sync"), MIB);
}

TEST(writeback_is_of_those_whose_pages_wait)
{
	owners_free(&dirtiers);
	CREDIT({ PROCESS(1, "cp"), SENT(DIRTIED, 2048, 8 * MIB) },
	       { PROCESS(2, "db"), SENT(DIRTIED, 256, MIB) },
	       { PROCESS(2, "db"), SENT(WRITEBACK, 256, MIB) });
	assert_int_equal(called("cp")->amounts[AMOUNT_WRITTEN], 8 * MIB);
	assert_int_equal(percent("cp"), 0);
	assert_int_equal(called("db")->amounts[AMOUNT_WRITTEN], MIB);

	CREDIT({ THREAD(TASK_UPKEEP), SENT(WRITEBACK, 6, 6 * MIB) });
	assert_int_equal(written_out("cp"), 6 * MIB);
	assert_int_equal(called("cp")->amounts[AMOUNT_WRITTEN], 0);
	assert_true(owner_is_buffered(called("cp")));
	assert_int_equal(percent("cp"), 100);

	/* More than it dirtied is not its own. */
	CREDIT({ THREAD(TASK_UPKEEP), SENT(WRITEBACK, 5, 5 * MIB) });
	assert_int_equal(written_out("cp"), 2 * MIB);
	assert_int_equal(written_out("writeback of earlier writes"), 3 * MIB);
}

TEST(pages_that_were_dropped_are_not_waited_for)
{
	owners_free(&dirtiers);
	CREDIT({ PROCESS(1, "cc"), SENT(DIRTIED, 2048, 8 * MIB) });
	limit_dirtiers(&dirtiers, 0);
	CREDIT({ THREAD(TASK_UPKEEP), SENT(WRITEBACK, 1, MIB) });
	assert_int_equal(written_out("cc"), 0);
}

TEST(a_thread_passes_down_no_more_than_it_was_given)
{
	/* "plain" shares the disk through a volume that needs no thread. */
	CREDIT({ PROCESS(1, "secret"), .above = true, SENT(WRITE, 4, 4 * MIB) },
	       { PROCESS(1, "secret"), .above = true, SENT(WRITE, 4, 4 * MIB) },
	       { PROCESS(2, "plain"), .above = true, SENT(WRITE, 2, 2 * MIB) },
	       { PROCESS(2, "plain"), SENT(WRITE, 2, 2 * MIB) },
	       { THREAD(TASK_UPKEEP), SENT(WRITE, 5, 5 * MIB) });
	assert_int_equal(written_out("secret"), 4 * MIB);
	assert_int_equal(written_out("plain"), 2 * MIB);
	assert_int_equal(written_out("thread"), MIB);
}

TEST(what_went_to_another_member_is_not_this_disks)
{
	CREDIT({ PROCESS(1, "far"), .above = true, SENT(READ, 4, 4 * MIB) },
	       { PROCESS(2, "near"), .above = true, SENT(READ, 2, 2 * MIB) },
	       { PROCESS(2, "near"), SENT(READ, 1, MIB) });
	assert_int_equal(called("far")->amounts[AMOUNT_READ], 0);
	assert_int_equal(called("near")->amounts[AMOUNT_READ], MIB);
}

TEST(no_byte_is_lost_among_many_and_no_name_is_kept_unasked)
{
	struct sending many[200];
	const struct owner *owner;
	uint64_t sum = 0;

	for (size_t i = 0; i < ARRAY_SIZE(many); i++) {
		many[i] = (struct sending){ PROCESS(100 + i, ""),
					    SENT(READ, 1, MIB) };
		COPY_TEXT(many[i].who.name, label("job%zu", i % 50).text);
		many[i].who.cgroup = "/private";
	}
	credit_all(many, ARRAY_SIZE(many));
	assert_in_range(window.owners.count, 1, 20);
	assert_true(owners_have_names(&window.owners));
	owners_drop_names(&window.owners);
	assert_false(owners_have_names(&window.owners));
	for_each_owner(owner, &window.owners) {
		assert_not_in_range(owner->id, 100, 300);
		sum += owner->amounts[AMOUNT_READ];
	}
	assert_int_equal(sum, ARRAY_SIZE(many) * MIB);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_share_goes_by_requests_and_bytes),
		cmocka_unit_test(
			pages_that_may_be_another_disks_are_not_charged),
		cmocka_unit_test(one_that_only_syncs_is_kept_without_busy_time),
		cmocka_unit_test(writeback_is_of_those_whose_pages_wait),
		cmocka_unit_test(pages_that_were_dropped_are_not_waited_for),
		cmocka_unit_test(
			a_thread_passes_down_no_more_than_it_was_given),
		cmocka_unit_test(what_went_to_another_member_is_not_this_disks),
		cmocka_unit_test(
			no_byte_is_lost_among_many_and_no_name_is_kept_unasked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
