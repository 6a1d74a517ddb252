// SPDX-License-Identifier: GPL-2.0-only
#include "base/print.h"
#include "link/answer.h"
#include "link/text.h"
#include "view/notes.h"

static const char *const result_names[] = {
	[EXPECT_MET] = "met",
	[EXPECT_UNMET] = "unmet",
	[EXPECT_UNKNOWN] = "unknown",
};

static void print_result(const struct expectation *expect,
			 const struct disk *disk)
{
	enum expect_result result = expect_judge(expect, &disk->link);
	enum link_verdict verdict = link_judge(&disk->link).verdict;

	if (result == EXPECT_MET)
		say(0, "Yes: %s is at least %s.", disk->name, expect->word);
	else if (result == EXPECT_UNKNOWN)
		say(0, "Cannot tell whether %s is at least %s.", disk->name,
		    expect->word);
	else if (!expect_applies(expect, &disk->link))
		say(0, "No: %s has no %s link.", disk->name,
		    expect_kind(expect));
	else if (verdict >= VERDICT_UNSTABLE)
		say(0, "No: the link of %s is %s.", disk->name,
		    verdict_name(verdict));
	else
		say(0, "No: %s is %s, short of %s.", disk->name,
		    link_label(&disk->link).text, expect->word);
}

/* Returns whether anything was printed. */
static bool print_lead(const struct links_answer *answer)
{
	const struct expectation *expect = answer->expect;
	const struct disk *disk;

	if (expect && !answer->snapshot->disk_count)
		say(0, "No: there is no %s disk.", expect_kind(expect));
	for_each_disk(disk, answer->snapshot)
		if (expect)
			print_result(expect, disk);
	if (answer->missing)
		say(0, "%s", answer->missing->no_link);
	return expect || answer->missing;
}

void links_print(const struct links_answer *answer)
{
	bool begun = print_lead(answer);
	WORDS(linkless);
	const struct disk *disk;

	stacking_print(answer->snapshot);
	for_each_disk(disk, answer->snapshot) {
		if (disk->link.type == LINK_NONE && !answer->named) {
			if (!disk_is_dormant(disk))
				words_list(&linkless, "%s", disk->name);
			continue;
		}
		if (begun)
			putchar('\n');
		link_print(disk, &answer->neighbours);
		begun = true;
	}
	if (linkless.length && begun)
		putchar('\n');
	if (linkless.length)
		say(0, "No PCIe, mmc or USB link of its own: %s",
		    words_text(&linkless));
	else if (!begun)
		say(0, "No disk has a PCIe, mmc or USB link.");
}

static json_t *result_json(enum expect_result result)
{
	return json_string(result_names[result]);
}

json_t *links_json(const struct links_answer *answer)
{
	const struct snapshot *snapshot = answer->snapshot;
	const struct expectation *expect = answer->expect;
	json_t *document = snapshot_json(snapshot, JSON_LINKS);
	json_t *disks = json_object_get(document, "disks");

	for (size_t i = 0; i < snapshot->disk_count; i++) {
		const struct disk *disk = &snapshot->disks[i];
		json_t *object = json_array_get(disks, i);

		link_json_add_sharing(json_object_get(object, "link"), disk,
				      &answer->neighbours);
		if (expect)
			json_object_set_new(
				object, "expect",
				result_json(expect_judge(expect, &disk->link)));
	}
	if (expect)
		json_object_set_new(
			document, "expect",
			result_json(expect_judge_all(expect, snapshot)));
	json_object_set_new(
		document, "advice",
		json_text(answer->missing ? answer->missing->no_link : ""));
	return document;
}
