// SPDX-License-Identifier: GPL-2.0-only
#include "base/print.h"
#include "cmd/command.h"
#include "source/link.h"
#include "source/live.h"
#include "view/links.h"

/* With no disk named, --expect is about those with its kind of link. */
static void keep_applicable(struct snapshot *snapshot,
			    const struct expectation *expect)
{
	struct disk *disk;
	size_t kept = 0;

	for_each_disk(disk, snapshot) {
		if (expect_applies(expect, &disk->link))
			snapshot->disks[kept++] = *disk;
		else
			disk_free(disk);
	}
	snapshot->disk_count = kept;
}

/* Speak of a missing drive only to someone who has shown that they have one. */
static const struct board *
board_missing_drive(const struct links_answer *answer)
{
	const struct board *board = board_without_nvme();

	if (!board)
		return NULL;
	if (answer->expect)
		return answer->expect->type == board->type ? board : NULL;
	return !answer->named && board_gen_asked(board) > board->certified_gen ?
		       board :
		       NULL;
}

static int status_of(const struct links_answer *answer)
{
	static const int statuses[] = {
		[EXPECT_MET] = EXIT_FINE,
		[EXPECT_UNMET] = EXIT_FAULT,
		[EXPECT_UNKNOWN] = EXIT_UNABLE,
	};
	const struct disk *disk;

	if (answer->expect)
		return statuses[expect_judge_all(answer->expect,
						 answer->snapshot)];
	for_each_disk(disk, answer->snapshot)
		if (verdict_is_fault(link_judge(&disk->link).verdict))
			return EXIT_FAULT;
	return EXIT_FINE;
}

static int run(const struct args *args)
{
	const char *word = args_flag(args, "expect");
	struct expectation expect;
	SCOPED(live, live) = {};
	struct links_answer answer = {
		.snapshot = &live.latest,
		.named = args->operands[0],
		.expect = word ? &expect : NULL,
	};

	if (word && !expect_parse(&expect, word)) {
		fail("--expect does not know \"%s\"", word);
		return remedy("Give a word such as " EXPECT_EXAMPLES ".");
	}
	if (live_open(&live, args->operands, PART_LINKS | PART_OR_SYSFS))
		return EXIT_UNABLE;
	if (word && !answer.named)
		keep_applicable(&live.latest, &expect);
	live_watch_link_errors(&live, &live.latest);
	find_neighbours(&answer.neighbours);
	answer.from_sysfs = !live.latest.instance;
	answer.missing = board_missing_drive(&answer);

	if (args_flag(args, "json"))
		json_print(links_json(&answer));
	else
		links_print(&answer);
	neighbours_free(&answer.neighbours);
	return status_of(&answer);
}

const struct command link_command = {
	.name = "link",
	.usage = "[DISK...] [--expect WORD] [--json]",
	.summary = "what link a disk got, and whether it could be better",
	.about = "Show each hop of a disk's " LINK_KINDS " link, its ceiling, a verdict and what to do about it. It needs no root, and without the module tells what sysfs knows. The exit status is 1 if a link is degraded, unstable or down. With --expect it is 0 if every such link is at least WORD, 1 if not or if there is none, and 2 if that cannot be told.",
	.example = "blklat link --expect gen3",
	.flags = {
		{ "expect", 0, "WORD", EXPECT_EXAMPLES },
		JSON_FLAG,
	},
	.run = run,
};
