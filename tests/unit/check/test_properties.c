// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rules of evidence, held against generated machines, loads and faults.
 * Each sentence of advice and each subject needs a line here. For more worlds:
 *
 *	FUZZ_FROM=1000 FUZZ_ROUNDS=100000 build/unit/check/test_properties
 */
#include <stdio.h>
#include <stdlib.h>

#include "check/world.h"
#include "view/checkup.h"

#define ROUNDS 1500
#define MAX_LINES 400
#define DISCARD BLKLAT_OP_DISCARD

static const struct disk *seen;
static unsigned int breaches;

static void breach(const char *what, const char *text)
{
	printf("FUZZ_FROM=%lu FUZZ_ROUNDS=1: %s: %s\n", world.seed, what, text);
	breaches++;
}

static uint64_t count_of(enum blklat_op op)
{
	return seen->ops[op].device.count;
}

static uint64_t timed(void)
{
	return disk_requests(seen) - disk_count(seen, OP_UNTIMED);
}

static bool is_well(const char *name)
{
	const struct subject *subject;

	for_each(subject, checkup.subjects, checkup.subject_count)
		if (!strcmp(subject->name, name))
			return !subject->unchecked_why;
	return false;
}

/* The longest pause before a slow request, as the log or the intervals show it. */
static uint64_t longest_pause_ns(void)
{
	const struct snapshot *total = &world.seen.total;
	uint64_t most_ns = 0, idle_ns = 0;
	const struct moment *moment;
	const struct event *event;

	for_each(event, total->events, total->event_count)
		if (event->idle_ns != UNKNOWN)
			most_ns = max_u64(most_ns, event->idle_ns);
	for_each_moment(moment, world.seen.tracks) {
		idle_ns = moment->tally_count ? 0 :
						idle_ns + moment->watched_ns;
		most_ns = max_u64(most_ns, idle_ns);
	}
	return most_ns;
}

/* By their line in this file, so that one that no world reaches is noticed. */
static struct need {
	const char *words;
	unsigned int met;
} needs[MAX_LINES];

static bool applies(struct need *need, const char *words, const char *text,
		    bool fact)
{
	need->words = words;
	if (!strstr(text, words))
		return false;
	need->met++;
	if (!fact)
		breach("without its fact", text);
	return true;
}

#define NEEDS(words, fact) \
	(known |= applies(&needs[__LINE__], words, text, fact))
/* Few worlds lead to it. */
#define RARELY(words, fact) (needs[__LINE__].met++, NEEDS(words, fact))

/* Advice about the hardware. Each returns whether it knows the sentence. */
static bool judge_remedy(const char *text)
{
	const struct kind *kind = world.kind;
	const bool *has = world.has;
	bool nvme = kind->link == LINK_PCIE;
	bool flash = kind->physical && !kind->rotational;
	bool written = seen->ops[WRITE].bytes >= 64 * MIB;
	uint64_t frozen_ns = max_u64(seen->trouble.longest_stall_ns,
				     seen->trouble.oldest_stuck_ns);
	bool paused = longest_pause_ns() >= 100 * MS;
	bool recovered_under_uas =
		kind->link == LINK_USB &&
		(has[TIMEOUTS] || has[RESETS] || seen->trouble.stuck);
	bool known = false;

	NEEDS("flash", flash);
	NEEDS("SSD", flash);
	NEEDS("make room", written);
	NEEDS("fstrim may", flash && written && world.discards);
	RARELY("collects garbage", flash);
	RARELY("the drive is the cause", count_of(WRITE));
	NEEDS("write cache", count_of(WRITE) && !world.plain);
	NEEDS("hard disk", kind->rotational);
	/* Before its first request, a disk may have been idle for any time. */
	NEEDS("spinning up",
	      kind->rotational && (longest_pause_ns() >= 5 * S ||
				   seen->trouble.stuck || !world.root));
	NEEDS("standby timer", kind->rotational && paused);
	NEEDS("autosuspend", kind->physical && !nvme && paused);
	NEEDS("been idle", paused);
	NEEDS("may be power saving", kind->physical && paused);
	NEEDS("APST",
	      nvme && (paused || has[TIMEOUTS] || has[RESETS] || has[HANG]));
	NEEDS("pcie_aspm", nvme && world.aspm);
	NEEDS("costs power", kind->physical);
	NEEDS("under UAS", recovered_under_uas);
	NEEDS("usb-storage.quirks", recovered_under_uas);
	NEEDS("That is slower", recovered_under_uas);
	RARELY("maker's list", kind->rotational && count_of(WRITE));
	RARELY("what is on it", kind->physical && found("slow-drive"));
	RARELY("as slow after a rest", kind->physical && found("slow-drive"));
	NEEDS("power and connections", kind->physical);
	NEEDS("flat cable", nvme && world.pi);
	NEEDS("config.txt", nvme && world.pi);
	NEEDS("newer firmware", kind->physical && has[TIMEOUTS]);
	NEEDS("moving air", has[HEAT] && world.sensors);
	RARELY("may be heat", has[HEAT] && world.sensors);
	NEEDS("short of power", has[UNDERVOLTAGE] && world.pi);
	NEEDS("stronger supply", has[UNDERVOLTAGE] && world.pi);
	NEEDS("Back up what matters",
	      has[ERRORS] || has[DROPS] || has[FAILING]);
	NEEDS("replace the drive", has[FAILING]);
	NEEDS("works for now", has[WEAR] && !has[FAILING]);
	NEEDS("Keep a backup", has[WEAR]);
	NEEDS("lack discard", has[REFUSALS] && !has[ERRORS]);
	NEEDS("on purpose", has[DROPS]);
	NEEDS("medium may be failing", has[REGION]);
	NEEDS("faster drive would.",
	      kind->link && !found("link-degraded") && !found("link-down") &&
		      frozen_ns <= seen->busy_ns / 2 &&
		      seen->ops[DISCARD].device.sum_ns <= seen->busy_ns / 2);
	NEEDS("Fix the link",
	      has[LINK_FELL] || has[LINK_ERRORS] || has[LINK_DEAD]);
	RARELY("what serves", !kind->physical);
	NEEDS("faster drive would not", kind->link);
	NEEDS("faster link would not", kind->link);
	NEEDS("likely cause", has[PERIODIC] || has[STEP] || has[SPELL] ||
				      has[RESETS] || has[TIMEOUTS] ||
				      has[REGION] || world.sim.slow_ms < 50);
	RARELY("same sectors recur", seen->ops[READ].device.max_ns >= S);
	return known;
}

/* Advice about programs and settings. */
static bool judge_tuning(const char *text)
{
	bool bfq = world.settings && !strcmp(world.scheduler, "bfq");
	bool company = world.sim.jobs[1].bytes;
	bool deep = company || world.sim.jobs[0].depth > 1;
	bool known = false;

	NEEDS("the bfq scheduler", !bfq);
	NEEDS("faster than the disk finishes", deep);
	NEEDS("Send less", deep);
	NEEDS("blklat check --for", company);
	RARELY("without those", company);
	NEEDS("To see who", company);
	RARELY("Trim at", company && count_of(DISCARD));
	RARELY("shows throttling", disk_throttled_s(seen));
	RARELY("asked for more", deep);
	RARELY("Few were waiting", world.iostats);
	NEEDS("sync less", count_of(FLUSH));
	NEEDS("discard or zeroing", count_of(DISCARD));
	NEEDS("their range", count_of(DISCARD));
	NEEDS("queued deeper", count_of(READ) && count_of(WRITE));
	NEEDS("did not stall",
	      !found("stalls") || found("stalls")->explained_by);
	NEEDS("max_sectors_kb", world.max_kb < 1280);
	NEEDS("queue_depth", world.kind->depth == 1);
	NEEDS("cannot queue", world.kind->depth == 1);
	NEEDS("io.max", world.has[IO_MAX]);
	NEEDS("lift the limit", world.has[IO_MAX]);
	NEEDS("systemd sets", world.has[IO_MAX]);
	return known;
}

/* Where to look next. That costs nothing, but there must be something to see. */
static bool judge_pointer(const char *text)
{
	const struct trouble *trouble = &seen->trouble;
	bool faulty = !world.healthy, known = false;

	NEEDS("blklat events", faulty || trouble->slow);
	NEEDS("See what the disk was doing", trouble->stalls);
	NEEDS("List them", trouble->slow);
	RARELY("at which sector", trouble->slow);
	NEEDS("event log", !world.plain);
	RARELY("See what it was before", seen->link.changes);
	NEEDS("whether reads are as slow", count_of(WRITE));
	NEEDS("Time that range", world.has[REGION]);
	NEEDS("dmesg", faulty);
	NEEDS("kernel's log", world.has[DROPS]);
	NEEDS("blklat link", world.kind->link);
	NEEDS("check --load", true);
	NEEDS("blklat set", !world.plain);
	NEEDS("blklat top", !world.plain);
	NEEDS("sudo dd", world.has[REGION]);
	NEEDS("Repeat it", !world.plain);
	NEEDS("and repeat", !world.plain);
	NEEDS("with that period",
	      trouble->stalls >= 4 || checkup.slowdown_count >= 4);
	NEEDS("ndo it if", world.kind->physical);
	NEEDS("passing wait", trouble->stuck);
	NEEDS("Look again", trouble->stuck);
	NEEDS("during a reset", trouble->resets);
	NEEDS("it is busy", world.hangs_in == BLKLAT_PLACE_REQUEUED);
	NEEDS("controller is back", world.hangs_in == BLKLAT_PLACE_RESET);
	NEEDS("not been given", world.hangs_in != BLKLAT_PLACE_DRIVER);
	return known;
}

static void advice_has_its_fact(const struct finding *finding)
{
	char *all = strdup(words_text(&finding->plain.advice)), *text, *end;
	/* The link's tests go through its remedies word by word. */
	bool of_link = !strncmp(finding->id, "link-", 5) &&
		       strcmp(finding->id, "link-bound");

	if (of_link && !world.has[LINK_FELL] && !world.has[LINK_ERRORS] &&
	    !world.has[LINK_DEAD])
		breach("the link is sound", finding->id);
	for (text = all; text && *text; text = end) {
		end = strstr(text, ". ");
		if (end) {
			end[1] = '\0';
			end += 2;
		}
		if (judge_remedy(text) + judge_tuning(text) +
			    judge_pointer(text) + of_link ==
		    0)
			breach("no fact is written down for", text);
	}
	free(all);
}

static void well_means_looked_at(const char *text)
{
	const struct trouble *trouble = &seen->trouble;
	const bool *has = world.has;
	bool pcie = world.kind->link == LINK_PCIE;
	bool served = disk_requests(seen) || disk_count(seen, OP_ERRORS);
	bool logged = world.root || !trouble->slow;
	/* A long wait would have been counted, or there was none. */
	bool keen = world.sim.slow_ms <= 500 ||
		    max_u64(seen->ops[READ].device.max_ns,
			    seen->ops[WRITE].device.max_ns) < S ||
		    trouble->stalls;
	bool known = false;

	NEEDS("[link]",
	      world.kind->link && !has[LINK_FELL] && !(pcie && has[LINK_DEAD]));
	NEEDS("[link errors]", pcie && world.latches && served &&
				       (world.reports || !world.plain) &&
				       !has[LINK_ERRORS]);
	NEEDS("[stuck requests]",
	      !world.off && world.sim.slow_ms <= 10000 && !trouble->stuck);
	NEEDS("[errors]", served && !disk_count(seen, OP_ERRORS));
	NEEDS("[timeouts]", served && !disk_count(seen, OP_TIMEOUTS));
	NEEDS("[layers]", world.settings && !world.plain && timed());
	NEEDS("[sync mounts]", world.settings && timed());
	NEEDS("[speed for its kind]", world.kind->physical && timed() >= 20 &&
					      (world.iostats || world.loaded));
	NEEDS("[supply voltage]", world.pi && !has[UNDERVOLTAGE]);
	NEEDS("[temperature]",
	      world.sensors && seen->temperature.peak_mc < 70000);
	NEEDS("[the drive's log]",
	      pcie && world.root && !has[WEAR] && !has[FAILING]);
	NEEDS("[limits above the disk]",
	      world.settings && world.root && !world.plain && !has[IO_MAX]);
	NEEDS("[queue settings]",
	      world.settings && (world.iostats || world.loaded) && timed());
	NEEDS("[slow regions]",
	      logged && keen && count_of(READ) + count_of(WRITE) >= 4);
	NEEDS("[crowding]", !world.plain && timed() && world.sim.seconds > 1);
	NEEDS("[slow spells]",
	      !world.plain && timed() && world.sim.seconds > 1);
	NEEDS("[throughput]",
	      world.kind->link && (world.iostats || world.loaded) && timed());
	NEEDS("[queueing]",
	      world.iostats && timed() >= 20 && !found("crowded"));
	NEEDS("[write speed]", count_of(WRITE) >= 20 && count_of(READ));
	NEEDS("[flush speed]", count_of(FLUSH) >= 5);
	NEEDS("[stalls]",
	      timed() && keen && !trouble->stalls && !trouble->stuck);
	NEEDS("[recurring stalls]", logged && keen && timed() >= 4);
	NEEDS("[waking from idle]",
	      logged && keen && timed() >= 3 &&
		      seen->busy_ns + 200 * MS <= seen->window_ns);
	if (!known)
		breach("no condition is written down for", text);
}

static void a_cause_is_told_once(const struct finding *finding)
{
	const struct finding *cause =
		finding->explained_by ? found(finding->explained_by) : NULL;
	bool recovery = (found("timeouts") || found("resets")) &&
			world.sim.slow_ms >= 50;
	bool stall =
		strstr("stalls periodic-stalls slow-requests", finding->id);

	if (finding->explained_by &&
	    (!cause || cause->explained_by || finding->plain.advice.length ||
	     cause->severity < finding->severity))
		breach("not the evidence of a cause", finding->id);
	/* Nothing else made this disk freeze. */
	if (recovery && !cause && finding->severity > SEVERITY_INFO &&
	    (stall || (found("timeouts") && !strcmp(finding->id, "resets"))) &&
	    !world.has[WAKES] && !world.sim.drag.factor && !count_of(DISCARD))
		breach("told beside its cause", finding->id);
}

static void slowdowns_and_findings_agree(void)
{
	static const char *const of_slowdowns[] = { "crowded", "step-down",
						    "unexplained" };
	const struct slowdown *slowdown;
	bool listed[FINDING_KINDS] = {};
	const struct finding *finding;

	for_each_slowdown(slowdown, &checkup) {
		listed[slowdown->finding] = true;
		if (!found(finding_id(slowdown->finding)) ||
		    is_well("slow spells"))
			breach("a slowdown with no finding",
			       finding_id(slowdown->finding));
	}
	for (size_t i = 0; i < ARRAY_SIZE(of_slowdowns); i++) {
		finding = found(of_slowdowns[i]);
		if (finding && !listed[finding->kind])
			breach("a finding with no slowdown", finding->id);
	}
}

static void describe(struct words *words, const struct checkup *result)
{
	const struct finding *finding;
	const struct subject *subject;

	for_each_finding(finding, result)
		words_add(words, "%s %s<%s: %s %s\n",
			  severity_name(finding->severity), finding->id,
			  finding->explained_by ?: "",
			  words_text(&finding->plain.text),
			  words_text(&finding->plain.advice));
	for_each(subject, result->subjects, result->subject_count)
		words_list(words, "%s: %s", subject->name,
			   subject->unchecked_why ?: "well");
	words_add(words, "\n%zu slowdowns", result->slowdown_count);
}

static void its_capture_says_the_same(void)
{
	const struct timeline *capture = replayed(0, 0);
	SCOPED(checkup, again) = checkup_disk(capture, capture->total.disks);
	WORDS(live);
	WORDS(replay);

	describe(&live, &checkup);
	describe(&replay, &again);
	if (strcmp(live.buffer, replay.buffer) != 0) {
		breach("live", live.buffer);
		breach("from its capture", replay.buffer);
	}
}

static void judge_world(void)
{
	const struct finding *finding;
	const struct subject *subject;

	seen = world.seen.total.disks;
	for_each_finding(finding, &checkup) {
		advice_has_its_fact(finding);
		a_cause_is_told_once(finding);
		if (world.healthy && finding->severity > SEVERITY_INFO)
			breach("a healthy disk",
			       words_text(&finding->plain.text));
	}
	for_each(subject, checkup.subjects, checkup.subject_count)
		if (is_well(subject->name))
			well_means_looked_at(label("[%s]", subject->name).text);
	slowdowns_and_findings_agree();
	if (!world.plain)
		its_capture_says_the_same();
	if (checkup.safe && !strcmp(checkup.safe, "yes") &&
	    (world.has[LINK_ERRORS] || world.has[LINK_FELL] ||
	     world.has[LINK_DEAD] || disk_count(seen, OP_TIMEOUTS)))
		breach("called safe", words_text(&checkup.safety));
	if (!why_not_checked(seen) !=
	    (!world.off && (timed() || !disk_requests(seen))))
		breach("checked, or not", why_not_checked(seen) ?: "checked");
}

static unsigned long setting(const char *name, unsigned long otherwise)
{
	const char *value = getenv(name);

	return value ? strtoul(value, NULL, 0) : otherwise;
}

TEST(the_rules_of_evidence_hold_in_every_world)
{
	unsigned long from = setting("FUZZ_FROM", 0), seed;
	unsigned long rounds = setting("FUZZ_ROUNDS", ROUNDS);
	const struct need *need;

	setlinebuf(stdout);
	for (seed = from; seed < from + rounds; seed++) {
		make_world(seed);
		judge_world();
	}
	if (rounds == 1) {
		SCOPED(judgement, judgement) = judge(&world.seen);

		checkups_print(&judgement, true);
	}
	for_each(need, needs, rounds >= ROUNDS ? MAX_LINES : 0)
		if (need->words && !need->met)
			breach("no world led to", need->words);
	assert_int_equal(breaches, 0);
}

TEST(a_slow_pass_with_a_few_strays_is_no_slow_region)
{
	static const unsigned long seeds[] = { 3298, 4171 };
	const unsigned long *seed;

	for_each(seed, seeds, ARRAY_SIZE(seeds)) {
		make_world(*seed);
		judge_world();
	}
	assert_int_equal(breaches, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_rules_of_evidence_hold_in_every_world),
		cmocka_unit_test(
			a_slow_pass_with_a_few_strays_is_no_slow_region),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
