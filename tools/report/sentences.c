// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/pace.h"
#include "report/sentences.h"
#include "view/owners.h"
#include "view/program.h"
#include "view/rows.h"

/* With more that one finding accounts for, the worst stands for them all. */
#define TOLD_SLOWDOWNS 3
/* With more runs, a sentence on each would bury the table. */
#define TOLD_RUNS 4
/* Two runs of one job differ by up to this, and their tails by more. */
#define SAME_MEAN 1.05
#define SAME_TAIL 1.25

PRINTF_LIKE(3)
static void tell(const struct teller *teller, const char *name,
		 const char *format, ...)
{
	WORDS(words);

	WORDS_FORMAT(&words, format);
	teller->tell(name, words_text(&words), teller->data);
}

static struct label factor(double ratio)
{
	if (ratio > 0 && ratio < 0.095)
		return label("%.2gx", ratio);
	return label("%.*fx", (ratio < 99.95) + (ratio < 9.995), ratio);
}

struct label group_load(const struct group *group, const struct run *run)
{
	const double *values = run->values[group->index];

	return values[REQUESTS] ? load_label(values[MEAN_SIZE], values[DEPTH]) :
				  label("none");
}

struct label row_name(struct row row)
{
	return label("%s%s%s", row.group->name.text,
		     row.group->op == OPS ? "" : " ",
		     measures[row.measure].name);
}

struct label row_text(struct row row, const struct run *run)
{
	double value = row_value(row, run);
	uint64_t whole = (uint64_t)fmin(fmax(value, 0), 0x1p63);

	if (isnan(value))
		return label("-");
	switch (measures[row.measure].unit) {
	case UNIT_REAL:
		return value < 100 ? rate_short(value) : amount_short(value);
	case UNIT_BYTES:
		return binary_size(whole);
	case UNIT_BYTES_PER_S:
		return rate_short(value / 1e6);
	case UNIT_NS:
		return duration(whole);
	case UNIT_SHARE:
		return label("%.0f%%", 100 * value);
	case UNIT_CELSIUS:
		return label("%.0f C", value);
	default:
		return label("%" PRIu64, whole);
	}
}

struct label row_ratio_text(struct row row, const struct run *run)
{
	if (run == run->yardstick || isnan(row_ratio(row, run)))
		return (struct label){ "" };
	return factor(row_ratio(row, run));
}

const char *fact_text(const struct run *run, enum fact fact)
{
	return run->facts[fact].length ? run->facts[fact].buffer : "unknown";
}

static void tell_other_load(const struct teller *teller,
			    const struct comparison *comparison,
			    const struct run *run)
{
	const struct group *group;
	WORDS(loads);

	for_each_group(group, comparison)
		if (group_load_differs(comparison, group, run->yardstick, run))
			words_add(&loads, " Its %s requests: %s, against %s.",
				  group->name.text, group_load(group, run).text,
				  group_load(group, run->yardstick).text);
	if (loads.length)
		tell(teller, run->label,
		     "gave the disk another load than the first did, so its ratios do not say which disk or link is faster.%s",
		     words_text(&loads));
}

/* Returns its weight: 0 if it is the same or unknown, and least for a tail. */
static double add_change(struct words *changes, const struct group *group,
			 const struct run *run, enum measure_id id,
			 const char *name)
{
	bool is_tail = id == DEVICE_P99 || id == TOTAL_P99;
	double ratio = row_ratio((struct row){ group, id }, run);
	double change = fmax(ratio, 1 / ratio);

	if (!(change > (is_tail ? SAME_TAIL : SAME_MEAN)))
		return 0;
	words_list(changes, "%s the %s", factor(ratio).text, name);
	return is_tail ? 1 : change;
}

/* Returns the greatest change, or 0. A tail is told only if its mean held. */
static double list_changes(struct words *to, const struct group *group,
			   const struct run *run)
{
	bool by_bytes = op_moves_data(group->op) &&
			group->phase <= LOAD_SEQUENTIAL;
	enum measure_id speed = by_bytes ? RATE : IOPS;
	double rate, total, device;

	rate = add_change(to, group, run, speed, measures[speed].name);
	if (!rate)
		words_add(to, "the same %s", measures[speed].name);
	total = add_change(to, group, run, TOTAL_MEAN, "mean total time") ?:
			add_change(to, group, run, TOTAL_P99,
				   "p99 of total time");
	device = add_change(to, group, run, DEVICE_MEAN, "mean device time") ?:
			 add_change(to, group, run, DEVICE_P99,
				    "p99 of device time");
	if (!device)
		words_add(to, "; device time is the same");
	return fmax(rate, fmax(total, device));
}

/* The kind of request that changed most comes first. */
static void tell_changes(const struct teller *teller,
			 const struct comparison *comparison,
			 const struct run *run)
{
	const struct run *first = run->yardstick;
	struct words changes[MAX_GROUPS] = {};
	double sizes[MAX_GROUPS] = {};
	bool shared = false, told = false;
	const struct group *group;
	size_t most, i;

	for_each_group(group, comparison) {
		i = group->index;
		if (!first->values[i][REQUESTS] || !run->values[i][REQUESTS] ||
		    !(first->matters[i] || run->matters[i]))
			continue;
		shared = true;
		sizes[i] = list_changes(&changes[i], group, run);
	}
	for (;; told = true) {
		for (most = i = 0; i < MAX_GROUPS; i++)
			most = sizes[i] > sizes[most] ? i : most;
		if (!sizes[most])
			break;
		tell(teller, run->label, "against the first (%s): %s.",
		     comparison->groups[most].name.text,
		     words_text(&changes[most]));
		sizes[most] = 0;
	}
	for (i = 0; i < MAX_GROUPS; i++)
		words_clear(&changes[i]);
	if (!shared)
		tell(teller, run->label,
		     "has too few requests of a kind with the first to compare.");
	else if (!told)
		tell(teller, run->label,
		     "is the same as the first: no rate or mean time differs by over 5%%.");
}

/* The worst fault of a disk that @run's capture has beside it, or NULL. */
static const struct finding *fault_beside(const struct run *run,
					  const char *name)
{
	const struct disk *disk = snapshot_find(&run->capture->total, name);
	const struct checkup *checkup;

	if (!disk || disk == run->disk)
		return NULL;
	checkup = checkup_of(run->judgement, disk);
	return checkup_has_fault(checkup) ? checkup->findings : NULL;
}

/* A disk that hangs moves no bytes, so it is seldom the one in the table. */
static void tell_other_faults(const struct teller *teller,
			      const struct run *run)
{
	const struct finding *fault, *before;
	const struct disk *disk;

	for_each_disk(disk, &run->capture->total) {
		fault = fault_beside(run, disk->name);
		before = run > run->yardstick ?
				 fault_beside(run - 1, disk->name) :
				 NULL;
		if (!fault || (before && before->kind == fault->kind))
			continue;
		tell(teller, disk->name,
		     "has a fault that the table does not show, first in capture %td: %s [%s]",
		     run - run->yardstick + 1,
		     words_text(teller->takes_marks ? &fault->marked.text :
						      &fault->plain.text),
		     fault->id);
	}
}

void tell_others_shares(const struct teller *teller,
			const struct comparison *comparison)
{
	const struct run *run;

	for_each_run(run, comparison)
		if (load_others_share(run->track))
			tell(teller, run->label,
			     "was shared: other I/O had up to %s of the disk's time, which lowers its figures.",
			     percentage(load_others_share(run->track)).text);
}

void tell_outcome(const struct teller *teller,
		  const struct comparison *comparison)
{
	size_t count = comparison->run_count, unremarkable = 0;
	const struct run *run;

	if (!comparison->across)
		return;
	tell_others_shares(teller, comparison);
	for_each(run, comparison->runs + 1, count - 1)
		tell_other_load(teller, comparison, run);
	for_each_run(run, comparison) {
		unremarkable += run->judged && !run->slow_factor;
		if (run->slow_factor)
			tell(teller, run->label,
			     "is much slower than the rest: its mean %s took %s as long as the median run's.",
			     op_name(run->slow_op),
			     factor(run->slow_factor).text);
	}
	if (count > TOLD_RUNS && unremarkable == count)
		tell(teller, "",
		     "None of the %zu runs is much slower than the rest.",
		     count);
	if (count <= TOLD_RUNS)
		for_each(run, comparison->runs + 1, count - 1)
			tell_changes(teller, comparison, run);
	for_each_run(run, comparison)
		tell_other_faults(teller, run);
}

void tell_program(const struct teller *teller, const struct timeline *capture)
{
	const struct program *program = &capture->total.program;
	WORDS(words);

	if (program_describe(&words, program))
		tell(teller, program->name, "%s", words_text(&words));
}

void tell_capture(const struct teller *teller, const struct run *run)
{
	const struct timeline *capture = run->capture;

	tell(teller, capture->name, "%s%s%scovers %s in %s, from %s%s.",
	     run->numbered ? "is " : "", run->numbered ? run->label : "",
	     run->numbered ? ", and " : "",
	     duration(timeline_length_ns(capture)).text,
	     counted(capture->interval_count, "interval").text,
	     time_local(capture->start_time_ns).text,
	     capture->cut_off ? "; the rest is cut off" : "");
}

void tell_gaps(const struct teller *teller, const struct timeline *capture,
	       const struct disk *disk, const char *name)
{
	const struct track *track = timeline_track(capture, disk);
	struct period gap;

	for (size_t at = 0; (gap = track_next_gap(track, &at)).to_ns;)
		tell(teller, name, "has a gap from %s to %s: not recorded%s.",
		     time_local(gap.from_ns).text, time_local(gap.to_ns).text,
		     gap.to_ns < gap.from_ns ?
			     ", and the clock went back, so those times occur twice" :
			     "");
	if (track->restarts)
		tell(teller, name,
		     "was counted afresh %s, after it came back or the module was reloaded. What it did just before each is missing.",
		     counted(track->restarts, "time").text);
	if (track->gone)
		tell(teller, name,
		     "was gone at the end, or the module was unloaded.");
}

void tell_owners(const struct teller *teller, const struct timeline *capture,
		 const struct disk *disk)
{
	SCOPED(users, users) = users_of_track(timeline_track(capture, disk));

	for (size_t i = 0; i < users.count; i++) {
		WORDS(who);
		WORDS(deeds);

		owner_name(&who, users.list[i]);
		words_add(&who, " on %s", disk->name);
		tell(teller, words_text(&who), "had %s of that disk: %s.",
		     percentage(owner_share(&users.all, users.list[i])).text,
		     owner_deeds(&deeds, users.list[i]));
	}
}

static struct label size_name(const struct slowdown *slowdown)
{
	unsigned int size = min_u64(slowdown->class.size, BLKLAT_SIZES - 2);

	if (op_sizes(slowdown->class.op) == 1)
		return (struct label){ "" };
	return label(" of %s %s",
		     size < slowdown->class.size ? "over" : "up to",
		     binary_size(blklat_size_max_bytes(size)).text);
}

/*
 * It is the worst of so many @others. Its finding has the mean latency, so the
 * worst interval's is told only in @detail.
 */
static void tell_slowdown(const struct teller *teller,
			  const struct timeline *capture,
			  const struct slowdown *slowdown, size_t others,
			  bool detail)
{
	struct label times = factor(slowdown_factor(slowdown));
	WORDS(what);

	words_add(&what, "%s",
		  slowdown->class.op == BLKLAT_OP_OTHER ?
			  "other requests" :
			  op_plural(slowdown->class.op).text);
	if (slowdown_factor(slowdown) < SAME_TAIL)
		words_add(&what,
			  " came at a lower rate, each as quick as before");
	else if (detail)
		words_add(
			&what,
			"%s took %s in the worst interval, %s the baseline of %s",
			size_name(slowdown).text,
			duration(slowdown->worst_ns).text, times.text,
			duration(slowdown->baseline_ns).text);
	else
		words_add(&what, " took up to %s as long", times.text);
	tell(teller, "", "%s to %s%s: %s. [%s]",
	     timeline_when(capture, slowdown->first->from_ns).text,
	     timeline_when(capture, slowdown->last->to_ns).text,
	     others ? label(", the worst of %zu", others).text : "",
	     words_text(&what), finding_id(slowdown->finding));
}

void tell_slowdowns(const struct teller *teller,
		    const struct judgement *judgement, const struct disk *disk,
		    const char *name, bool detail)
{
	const struct checkup *checkup = checkup_of(judgement, disk);
	const struct slowdown *slowdown, *worst[FINDING_KINDS] = {};
	const struct timeline *capture = judgement->timeline;
	size_t counts[FINDING_KINDS] = {};

	if (!checkup->slowdown_count)
		return;
	tell(teller, name, "had %s, in %" PRIu64 " of %s:",
	     counted(checkup->slowdown_count, "slowdown").text,
	     checkup->slow_intervals,
	     counted(capture->interval_count, "interval").text);
	for_each_slowdown(slowdown, checkup)
		if (!counts[slowdown->finding]++ ||
		    slowdown_factor(slowdown) >
			    slowdown_factor(worst[slowdown->finding]))
			worst[slowdown->finding] = slowdown;
	for_each_slowdown(slowdown, checkup)
		if (counts[slowdown->finding] <= TOLD_SLOWDOWNS)
			tell_slowdown(teller, capture, slowdown, 0, detail);
		else if (slowdown == worst[slowdown->finding])
			tell_slowdown(teller, capture, slowdown,
				      counts[slowdown->finding], detail);
}
