// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check/checkup.h"
#include "report/sentences.h"
#include "report/slowdowns.h"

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

static enum measure_id speed_measure(const struct comparison *comparison,
				     size_t run, enum blklat_op op)
{
	const struct row *busy = comparison_row(comparison, op, BUSY_RATE);

	if (!op_moves_data(op))
		return IOPS;
	return isnan(row_ratio(comparison, busy, run)) ? RATE : BUSY_RATE;
}

static void tell_ratios(const struct teller *teller,
			const struct comparison *comparison, size_t index)
{
	const struct run *run = &comparison->runs[index];
	enum blklat_op op = main_op(comparison->runs, run);
	enum measure_id keys[] = { speed_measure(comparison, index, op),
				   DEVICE_MEAN, DEVICE_P99 };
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

/* The id of the worst fault of a disk that @run's capture has beside it, or "". */
static const char *fault_beside(const struct run *run, const char *name,
				struct words *text)
{
	const struct disk *disk = snapshot_find(&run->capture->total, name);
	SCOPED(checkup, checkup) = {};

	if (disk && disk != run->disk)
		checkup = checkup_disk(run->capture, disk);
	if (!checkup_has_fault(&checkup))
		return "";
	if (text)
		words_add(text, "%s", words_text(&checkup.findings->text));
	return checkup.findings->id;
}

/* A disk that hangs moves no bytes, so it is seldom the one in the table. */
static void tell_other_faults(const struct teller *teller,
			      const struct run *runs, size_t index)
{
	const struct disk *disk;
	const char *id;

	for_each_disk(disk, &runs[index].capture->total) {
		WORDS(text);

		id = fault_beside(&runs[index], disk->name, &text);
		if (!*id || (index && !strcmp(fault_beside(&runs[index - 1],
							   disk->name, NULL),
					      id)))
			continue;
		tell(teller, disk->name,
		     "has a fault that the table does not show, first in capture %zu: %s [%s]",
		     index + 1, words_text(&text), id);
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
	const struct timeline *capture = run->capture;

	tell(teller, capture->name, "%s%s%shas %s in %s from %s%s.",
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

	if (track->restarts)
		tell(teller, name,
		     "was counted afresh %s, after it came back or the module was reloaded. What it did just before each is missing.",
		     counted(track->restarts, "time").text);
	if (track->gone)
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
			  const struct slowdown *slowdown)
{
	tell(teller, "", "%s to %s: the mean %s%s took %s%s, %s the usual %s.",
	     elapsed(slowdown->first->from_ns).text,
	     elapsed(slowdown->last->to_ns).text,
	     slowdown->op == BLKLAT_OP_OTHER ? "other request" :
					       op_name(slowdown->op),
	     size_name(slowdown).text,
	     slowdown->first < slowdown->last ? "up to " : "",
	     duration(slowdown->mean_ns).text,
	     factor(slowdown_factor(slowdown)).text,
	     duration(slowdown->usual_ns).text);
}

/* Of equals the earliest. @told has a flag for each. */
static size_t worst_untold(const struct slowdowns *slow, const bool *told)
{
	double most = 0, times;
	size_t worst = 0, i;

	for (i = 0; i < slow->count; i++) {
		times = slowdown_factor(&slow->found[i]);
		if (!told[i] && times > most) {
			most = times;
			worst = i;
		}
	}
	return worst;
}

void tell_slowdowns(const struct teller *teller, const struct timeline *capture,
		    const struct disk *disk, const char *name)
{
	SLOWDOWNS(slow, timeline_track(capture, disk));
	bool *told;
	size_t i;

	if (!slow.count)
		return;
	tell(teller, name, "was much slower than usual in %" PRIu64 " of %s%s",
	     slow.intervals, counted(capture->interval_count, "interval").text,
	     slow.count > TOLD_SLOWDOWNS ? ". The worst:" : ":");

	told = alloc_zeroed(slow.count, sizeof(*told));
	for (i = 0; i < TOLD_SLOWDOWNS; i++)
		told[worst_untold(&slow, told)] = true;
	for (i = 0; i < slow.count; i++)
		if (told[i])
			tell_slowdown(teller, &slow.found[i]);
	free(told);
}
