// SPDX-License-Identifier: GPL-2.0-only
/* Who is blamed while a program waits, and what is offered against them. */
#include <string.h>

#include "check/cause.h"
#include "check/sim.h"

#define BACKUP .name = "tar", .cgroup = "/system.slice/backup.service"

static struct owner neighbour;
static double neighbours_part, waiting;
static uint64_t requests_beside;
static double from_s;

/* The disk is always busy, and as quick. Only who has it changes. */
static void share_out(struct snapshot *window)
{
	bool there = timeline_length_ns(&simulated) >= (uint64_t)(from_s * S);
	uint64_t ns = window->disks->window_ns;
	uint64_t theirs = there ? (uint64_t)(neighbours_part * (double)ns) : 0;
	struct owner both[] = {
		{ OWNER_PROCESS, 5, .name = "db", .cgroup = "/db.service",
		  .program = true,
		  .amounts = { [AMOUNT_READ] = 4096,
			       [AMOUNT_REQUESTS] = there ? requests_beside :
							   100,
			       [AMOUNT_BUSY_NS] = ns - theirs } },
		neighbour,
	};

	both[1].amounts[owner_is_limit(&neighbour) ? AMOUNT_HELD_NS :
						     AMOUNT_BUSY_NS] =
		owner_is_limit(&neighbour) ? ns : theirs;
	owners_add(&window->disks->owners, both, 1 + there);
	window->program = (struct program){ .samples = 20 };
	window->program.ns[ACTIVITY_READ] = (uint64_t)(waiting * (double)ns);
	window->program.ns[ACTIVITY_OTHER] =
		ns - window->program.ns[ACTIVITY_READ];
	COPY_TEXT(window->disks->queue.scheduler, "none");
}

static void stage(struct owner other)
{
	neighbour = other;
	neighbours_part = 0.9;
	waiting = 0.95;
	requests_beside = 10;
	from_s = 0;
}

/* The advice of the finding with this @id, live and from the capture; or NULL. */
static const char *advice_of(const char *id)
{
	const struct finding *finding;
	bool live;

	simulate((struct sim){ 20, .jobs = { READER }, .dress = share_out,
			       .recorded = true });
	live = found(id);
	causes_of(replayed(0, 0));
	finding = found(id);
	assert_int_equal(live, !!finding);
	return finding ? words_text(&finding->plain.advice) : NULL;
}

static void expect_offer(struct owner other, const char *wanted,
			 const char *unwanted)
{
	const char *advice;

	stage(other);
	advice = advice_of("crowded") ?: "no finding";
	if (!strstr(advice, wanted) || strstr(advice, unwanted))
		fail_msg("\"%s\" should have \"%s\", and not \"%s\"", advice,
			 wanted, unwanted);
}

#define READS .amounts = { [AMOUNT_READ] = 40000000 }
#define BUFFERS                                    \
	.amounts = { [AMOUNT_WRITTEN] = 40000000,  \
		     [AMOUNT_BUFFERED] = 40000000, \
		     [AMOUNT_WRITTEN_OUT] = 40000000 }

TEST(a_neighbour_needs_no_baseline_but_must_be_the_trouble)
{
	const struct owner tar = { OWNER_PROCESS, 812, BACKUP, READS };

	stage(tar);
	assert_non_null(advice_of("crowded"));
	assert_non_null(strstr(words_text(&found("crowded")->plain.text),
			       "tar (pid 812, in backup.service) had 90%"));
	from_s = 12;
	assert_non_null(advice_of("crowded"));

	/* The program went as fast beside it. */
	requests_beside = 95;
	assert_null(advice_of("crowded"));
	stage(tar);
	neighbours_part = 0.4;
	assert_null(advice_of("crowded"));
	stage(tar);
	waiting = 0.05;
	assert_null(advice_of("crowded"));
	stage(tar);
	neighbour.program = true;
	assert_null(advice_of("crowded"));
	stage((struct owner){ OWNER_KERNEL, .name = "the ext4 journal",
			      .task = TASK_JOURNAL, BUFFERS });
	assert_null(advice_of("crowded"));
}

TEST(the_remedy_fits_the_owner_and_the_machine)
{
	expect_offer(
		(struct owner){ OWNER_PROCESS, 812, BACKUP, READS,
				.levers = LEVER_SYSTEMD },
		"sudo systemctl set-property --runtime backup.service 'IOReadBandwidthMax=/dev/sda 10M'",
		"ionice");
	expect_offer(
		(struct owner){ OWNER_PROCESS, 812, BACKUP, READS,
				.levers = LEVER_IO_MAX },
		"rbps=10000000 | sudo tee /sys/fs/cgroup/system.slice/backup.service/io.max",
		"systemctl");
	expect_offer((struct owner){ OWNER_PROCESS, 812, BACKUP, READS },
		     "scheduler && sudo ionice -c3 -p $(ls /proc/812/task)",
		     "Max");
	expect_offer((struct owner){ OWNER_PROCESS, 812, READS, .name = "tar",
				     .cgroup = "/db.service",
				     .levers = LEVER_IO_MAX },
		     "ionice", "io.max");
	expect_offer((struct owner){ OWNER_PROCESS, 812, BACKUP, BUFFERS,
				     .levers = LEVER_IO_MAX },
		     "wbps=10000000", "dirty_bytes");
	expect_offer((struct owner){ OWNER_PROCESS, 812, BACKUP, BUFFERS,
				     .levers = LEVER_IO_MAX | LEVER_SYSTEMD |
					       LEVER_ESCAPES },
		     "vm.dirty_bytes", "Max");
	expect_offer((struct owner){ OWNER_KERNEL, .limit = 1000, READS,
				     .name = "md0's check",
				     .task = TASK_ARRAY_SYNC, .device = "md0" },
		     "echo 10000 | sudo tee /sys/block/md0/md/sync_speed_max",
		     "sync_speed_min");
	expect_offer((struct owner){ OWNER_KERNEL, .limit = 50000, READS,
				     .name = "md0's check",
				     .task = TASK_ARRAY_SYNC, .device = "md0" },
		     "sync_speed_max /sys/block/md0/md/sync_speed_min",
		     "ionice");
	expect_offer((struct owner){ OWNER_PROCESS, 7, READS, .name = "btrfs",
				     .task = TASK_SCRUB },
		     "scrub_speed_max", "ionice");
	expect_offer((struct owner){ OWNER_KERNEL, BUFFERS,
				     .name = "ext4lazyinit",
				     .task = TASK_LAZY_INIT, .device = "sda1" },
		     "remount,noinit_itable /dev/sda1", "dirty_bytes");
	expect_offer(
		(struct owner){ OWNER_PROCESS, 7,
				.amounts = { [AMOUNT_DISCARDED] = 1 << 30 },
				.name = "fstrim",
				.cgroup = "/system.slice/fstrim.service" },
		"systemctl edit fstrim.timer", "ionice");
}

TEST(a_limit_on_somebody_else_is_no_finding)
{
	stage((struct owner){ LIMIT_WBPS, 9, 1000000,
			      .cgroup = "/logship.service" });
	neighbours_part = 0;
	assert_null(advice_of("held-above"));
	neighbour.program = true;
	assert_non_null(advice_of("held-above"));
	/* A command that only sleeps stands for the whole disk. */
	neighbour.program = false;
	waiting = 0;
	assert_non_null(advice_of("held-above"));
}

/* A second in which @owners read 8 MiB between them. */
static const char *named(const struct owner *owners, size_t count,
			 const struct moment *usual)
{
	static struct words who;
	SCOPED(moment, during) = {};
	const struct owner *culprit;
	bool alone;

	start_over();
	disk->window_ns = S;
	add(READ, 8, MIB, MS);
	owners_add(&disk->owners, owners, count);
	moment_fill(&during, disk);
	words_clear(&who);
	culprit = find_culprit(&during, usual ?: &(struct moment){}, READ,
			       &alone);
	if (culprit)
		owner_name(&who, culprit);
	words_add(&who, "%s", alone ? "" : " and others");
	return words_text(&who);
}

TEST(in_a_slowdown_the_one_that_rose_is_named_if_that_is_sure)
{
	struct owner owners[] = {
		{ OWNER_PROCESS, 812, .amounts = { 3 * MIB }, BACKUP },
		{ OWNER_PROCESS, 5, .amounts = { 5 * MIB }, .name = "db" },
		{ OWNER_CGROUP, 9, .amounts = { 3 * MIB },
		  .cgroup = "/system.slice/backup.service" },
	};
	SCOPED(moment, usual) = {};

	assert_string_equal(named(owners, 0, NULL), "");
	assert_string_equal(named(owners, 2, NULL), "db (pid 5)");
	assert_string_equal(named(owners + 2, 1, NULL),
			    "backup.service and others");

	/* The busiest is no culprit if it always was. */
	start_over();
	disk->window_ns = S;
	add(READ, 5, MIB, MS);
	owners_add(&disk->owners, owners + 1, 1);
	moment_fill(&usual, disk);
	assert_string_equal(named(owners, 2, &usual),
			    "tar (pid 812, in backup.service)");
	/* In an old capture, its bytes may be another disk's. */
	owners[0].amounts[AMOUNT_UNSURE] = 2 * MIB;
	assert_string_equal(named(owners, 2, &usual), "");
	assert_string_equal(named(owners, 3, &usual),
			    "tar (pid 812, in backup.service)");
}

TEST(many_runs_of_one_program_add_up)
{
	struct owner owners[40];

	for (size_t i = 0; i < ARRAY_SIZE(owners); i++)
		owners[i] = (struct owner){ OWNER_PROCESS, 100 + i,
					    .amounts = { MIB / 5 },
					    .name = "cp" };
	assert_string_equal(named(owners, ARRAY_SIZE(owners), NULL),
			    "cp (several)");
	assert_int_equal(disk->owners.count, 9);
	assert_int_equal(disk->owners.list[0].amounts[AMOUNT_READ],
			 MIB / 5 * 32);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_neighbour_needs_no_baseline_but_must_be_the_trouble),
		cmocka_unit_test(the_remedy_fits_the_owner_and_the_machine),
		cmocka_unit_test(a_limit_on_somebody_else_is_no_finding),
		cmocka_unit_test(
			in_a_slowdown_the_one_that_rose_is_named_if_that_is_sure),
		cmocka_unit_test(many_runs_of_one_program_add_up),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	snapshot_free(&snapshot);
	return failed;
}
