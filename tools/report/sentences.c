// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check/checkup.h"
#include "report/sentences.h"

#define TOLD_SLOWDOWNS 10
/* With more runs, a sentence on each would bury the table. */
#define TOLD_RUNS 4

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

struct label row_name(const struct row *row)
{
	if (row->op == OPS)
		return label("%s", row->measure->name);
	return label("%s %s", op_name(row->op), row->measure->name);
}

struct label row_value(const struct row *row, size_t run)
{
	double value = row->values[run];
	uint64_t whole;

	if (isnan(value))
		return label("-");
	whole = (uint64_t)fmin(fmax(value, 0), 0x1p63);
	switch (row->measure->unit) {
	case UNIT_PER_S:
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

struct label row_ratio_text(const struct comparison *comparison,
			    const struct row *row, size_t run)
{
	double ratio = row_ratio(comparison, row, run);

	return run && !isnan(ratio) ? factor(ratio) : (struct label){ "" };
}

const char *fact_text(const struct run *run, enum fact fact)
{
	return run->facts[fact][0] ? run->facts[fact] : "unknown";
}

/* Of those that both runs have, the one on which they spent most time. */
static enum blklat_op main_op(const struct run *one, const struct run *other)
{
	enum blklat_op op, best = OPS;
	uint64_t most_ns = 0, ns;

	for_each_op(op) {
		ns = min_u64(one->disk->ops[op].device.sum_ns,
			     other->disk->ops[op].device.sum_ns);
		if (ns > most_ns) {
			most_ns = ns;
			best = op;
		}
	}
	return best;
}

static const char *speed_key(const struct comparison *comparison, size_t run,
			     enum blklat_op op)
{
	const char *busy = "busy_bytes_per_s";

	if (!op_moves_data(op))
		return "iops";
	return isnan(row_ratio(comparison, comparison_row(comparison, op, busy),
			       run)) ?
		       "bytes_per_s" :
		       busy;
}

static void tell_ratios(const struct teller *teller,
			const struct comparison *comparison, size_t index)
{
	const struct run *run = &comparison->runs[index];
	enum blklat_op op = main_op(comparison->runs, run);
	const char *keys[] = { speed_key(comparison, index, op), "mean_ns",
			       "p99_ns" };
	const struct row *row;
	struct label ratio;
	WORDS(ratios);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(keys); i++) {
		row = comparison_row(comparison, op, keys[i]);
		ratio = row_ratio_text(comparison, row, index);
		if (ratio.text[0])
			words_list(&ratios, "%s the %s", ratio.text,
				   row->measure->name);
	}
	if (ratios.length)
		tell(teller, run->label, "against the first (%s): %s.",
		     op_name(op), words_text(&ratios));
	else
		tell(teller, run->label,
		     "has no kind of request in common with the first.");
}

/* The worst fault of a disk that @run's capture has beside it. No id if none. */
static struct finding fault_beside(const struct run *run, const char *name)
{
	const struct snapshot *total = &run->capture->total;
	const struct disk *disk = snapshot_find(total, name);
	struct checkup checkup;

	if (disk && disk != run->disk) {
		checkup_disk(&checkup, total, disk);
		if (checkup_has_fault(&checkup))
			return checkup.findings[0];
	}
	return (struct finding){ .id = "" };
}

/* A disk that hangs moves no bytes, so it is seldom the one in the table. */
static void tell_other_faults(const struct teller *teller,
			      const struct run *runs, size_t index)
{
	const struct disk *disk;
	struct finding fault;

	for_each_disk(disk, &runs[index].capture->total) {
		fault = fault_beside(&runs[index], disk->name);
		if (!*fault.id ||
		    (index &&
		     !strcmp(fault_beside(&runs[index - 1], disk->name).id,
			     fault.id)))
			continue;
		tell(teller, disk->name,
		     "has a fault that the table does not show, first in capture %zu: %s [%s]",
		     index + 1, fault.text, fault.id);
	}
}

void tell_outcome(const struct teller *teller,
		  const struct comparison *comparison)
{
	size_t count = comparison->run_count, unremarkable = 0, i;
	const struct run *run;

	if (!comparison->across)
		return;
	for (i = 0; i < count; i++) {
		run = &comparison->runs[i];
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
	for (i = 1; count <= TOLD_RUNS && i < count; i++)
		tell_ratios(teller, comparison, i);
	for (i = 0; i < count; i++)
		tell_other_faults(teller, comparison->runs, i);
}

void tell_capture(const struct teller *teller, const struct run *run)
{
	const struct capture *capture = run->capture;

	tell(teller, capture->name, "%s%s%shas %s in %s from %s%s.",
	     run->numbered ? "is " : "", run->numbered ? run->label : "",
	     run->numbered ? ", and " : "",
	     duration(capture_length_ns(capture)).text,
	     counted(capture->interval_count, "interval").text,
	     time_local(capture->start_time_ns).text,
	     capture->cut_off ? "; the rest is cut off" : "");
}

void tell_gaps(const struct teller *teller, const struct capture *capture,
	       const struct disk *disk, const char *name)
{
	const struct course *course = capture_course(capture, disk);

	if (course->restarts)
		tell(teller, name,
		     "was counted afresh %s, after it came back or the module was reloaded. What it did just before each is missing.",
		     counted(course->restarts, "time").text);
	if (course->gone)
		tell(teller, name,
		     "was gone at the end, or the module was unloaded.");
}

static struct label size_name(const struct slowdown *slowdown)
{
	unsigned int size = min_u64(slowdown->size, BLKLAT_SIZES - 2);

	if (op_sizes(slowdown->op) == 1)
		return (struct label){ "" };
	return label(" of %s %s", size < slowdown->size ? "over" : "up to",
		     binary_size(blklat_size_max_bytes(size)).text);
}

static void tell_slowdown(const struct teller *teller,
			  const struct capture *capture,
			  const struct slowdown *slowdown)
{
	const struct interval *intervals = capture->intervals;

	tell(teller, "", "%s to %s: the mean %s%s took %s%s, %s the usual %s.",
	     elapsed(interval_start_ns(intervals, slowdown->first)).text,
	     elapsed(intervals[slowdown->last].end_ns).text,
	     slowdown->op == BLKLAT_OP_OTHER ? "other request" :
					       op_name(slowdown->op),
	     size_name(slowdown).text,
	     slowdown->first < slowdown->last ? "up to " : "",
	     duration(slowdown->mean_ns).text,
	     factor(slowdown_factor(slowdown)).text,
	     duration(slowdown->usual_ns).text);
}

/* Of equals the earliest. @told has a flag for each. */
static size_t worst_untold(const struct course *course, const bool *told)
{
	double most = 0, times;
	size_t worst = 0, i;

	for (i = 0; i < course->slowdown_count; i++) {
		times = slowdown_factor(&course->slowdowns[i]);
		if (!told[i] && times > most) {
			most = times;
			worst = i;
		}
	}
	return worst;
}

void tell_slowdowns(const struct teller *teller, const struct capture *capture,
		    const struct disk *disk, const char *name)
{
	const struct course *course = capture_course(capture, disk);
	bool *told;
	size_t i;

	if (!course->slowdown_count)
		return;
	tell(teller, name, "was much slower than usual in %zu of %s%s",
	     course_slow_intervals(course),
	     counted(capture->interval_count, "interval").text,
	     course->slowdown_count > TOLD_SLOWDOWNS ? ". The worst:" : ":");

	told = alloc_zeroed(course->slowdown_count, sizeof(*told));
	for (i = 0; i < TOLD_SLOWDOWNS; i++)
		told[worst_untold(course, told)] = true;
	for (i = 0; i < course->slowdown_count; i++)
		if (told[i])
			tell_slowdown(teller, capture, &course->slowdowns[i]);
	free(told);
}
