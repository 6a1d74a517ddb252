// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "view/links.h"
#include "view/notes.h"

static const char *const result_names[] = {
	[EXPECT_MET] = "met",
	[EXPECT_UNMET] = "unmet",
	[EXPECT_UNKNOWN] = "unknown",
};

/* "PCIe Gen 3 x1" is gen3x1, "USB 3.0" is usb3, and "5 Gbps" is 5Gb/s. */
static struct label run_together(const char *word)
{
	struct label joined = {};
	size_t length = 0;

	word += strspn(word, " ");
	if (!strncasecmp(word, "pcie", strlen("pcie")))
		word += strlen("pcie");
	for (; *word && length < sizeof(joined.text) - 1; word++)
		if (!strncmp(word, ".0", strlen(".0")))
			word++;
		else if (!strcasecmp(word, "ps"))
			joined.text[length++] = '/';
		else if (!strchr(" -_", *word))
			joined.text[length++] = *word;
	return joined;
}

bool expect_parse(struct expectation *expect, const char *word)
{
	struct label joined = run_together(word);

	for (enum link_type type = LINK_NONE + 1; type < LINK_TYPES; type++) {
		*expect = (struct expectation){ .word = joined.text,
						.type = type };
		if (transports[type]->parse(expect))
			break;
		expect->type = LINK_NONE;
	}
	expect->word = word;
	return expect->type != LINK_NONE;
}

bool expect_applies(const struct expectation *expect, const struct link *link)
{
	return link->type == expect->type &&
	       link_judge(link).variant == expect->variant;
}

enum expect_result expect_judge(const struct expectation *expect,
				const struct link *link)
{
	struct verdict verdict = link_judge(link);

	if (!expect_applies(expect, link) ||
	    verdict.verdict >= VERDICT_UNSTABLE)
		return EXPECT_UNMET;
	if (!verdict.speed)
		return EXPECT_UNKNOWN;
	if (verdict.speed < expect->speed || verdict.width < expect->width)
		return EXPECT_UNMET;
	return EXPECT_MET;
}

enum expect_result expect_judge_all(const struct expectation *expect,
				    const struct snapshot *snapshot)
{
	enum expect_result worst = EXPECT_MET;
	const struct disk *disk;

	for_each_disk(disk, snapshot)
		worst = max_u64(worst, expect_judge(expect, &disk->link));
	return snapshot->disk_count ? worst : EXPECT_UNMET;
}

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
		say(0, "No: %s has no %s link.", disk->name, expect->kind);
	else if (verdict >= VERDICT_UNSTABLE)
		say(0, "No: the link of %s is %s.", disk->name,
		    verdict_name(verdict));
	else
		say(0, "No: %s is %s, short of %s.", disk->name,
		    link_label(&disk->link).text, expect->word);
}

void links_print(const struct links_answer *answer)
{
	const struct expectation *expect = answer->expect;
	bool begun = expect || answer->missing;
	const struct disk *disk;
	WORDS(linkless);

	if (expect && !answer->snapshot->disk_count)
		say(0, "No: there is no %s disk.", expect->kind);
	for_each_disk(disk, answer->snapshot)
		if (expect)
			print_result(expect, disk);
	if (answer->missing)
		say(0, "%s", answer->missing->no_link);

	stacking_print(answer->snapshot);
	for_each_disk(disk, answer->snapshot) {
		if (disk->link.type == LINK_NONE && !answer->named) {
			if (!disk_is_unused(disk))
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
		say(0, "No " LINK_KINDS " link of its own: %s",
		    words_text(&linkless));
	else if (!begun)
		say(0, "No disk has a " LINK_KINDS " link.");
	if (answer->from_sysfs)
		say(0,
		    "Read from sysfs. The module would add link errors, changes and port settings.");
}

static void set_result(json_t *object, enum expect_result result)
{
	json_set(object, "expect", json_string(result_names[result]));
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

		json_set(object, "link", link_json(disk, &answer->neighbours));
		if (expect)
			set_result(object, expect_judge(expect, &disk->link));
	}
	if (expect)
		set_result(document, expect_judge_all(expect, snapshot));
	json_set(document, "advice",
		 json_text(answer->missing ? answer->missing->no_link : ""));
	json_set(document, "source",
		 json_string(answer->from_sysfs ? "sysfs" : "module"));
	return document;
}
