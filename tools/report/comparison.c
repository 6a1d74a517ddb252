// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check/checkup.h"
#include "report/comparison.h"
#include "report/outlier.h"

/* With fewer in less time, a run's mean says too little to call it slow. */
#define MIN_REQUESTS 20
#define MIN_TIME_NS NS_PER_S
#define RUN_LABEL_SIZE 20

#define for_each_run(run, comparison)    \
	for ((run) = (comparison)->runs; \
	     (run) < (comparison)->runs + (comparison)->run_count; (run)++)

const char *fact_name(enum fact fact)
{
	static const char *const names[FACTS] = {
		"disk",	 "link",     "mode",   "verdict",
		"drive", "firmware", "kernel", "board",
	};

	return names[fact];
}

static void note_drives(char fact[FACT_SIZE], const char *first,
			const char *last)
{
	if (!strcmp(first, last))
		copy_text(fact, FACT_SIZE, last);
	else
		snprintf(fact, FACT_SIZE, "%s, then %s", first, last);
}

/* A link that went to and fro has no order, but a time at each speed. */
static void note_links(char fact[FACT_SIZE], const struct track *track)
{
	WORDS(words);
	size_t i;

	for (i = 0; i < track->link_count; i++) {
		SCOPED(moment, sum) = track_sum(track, ANY, (int)i);

		if (track->link_moves < track->link_count)
			words_list(&words, "%s%s", i ? "then " : "",
				   link_label(&track->links[i]).text);
		else
			words_list(&words, "%s for %s",
				   link_label(&track->links[i]).text,
				   duration(sum.watched_ns).text);
	}
	copy_text(fact, FACT_SIZE, words_text(&words));
}

static enum link_verdict worst_verdict(const struct run *run)
{
	enum link_verdict last = link_judge(&run->disk->link).verdict;
	enum link_verdict worst = link_judge(&run->track->worst_link).verdict;

	if (run->track->lost_ns)
		return VERDICT_DOWN;
	return run->track->worst_link_ns && worst > last ? worst : last;
}

static void add_run(struct comparison *comparison,
		    const struct timeline *capture, const struct disk *disk)
{
	struct run *run = APPEND(comparison->runs, comparison->run_count);

	run->capture = capture;
	run->disk = disk;
	run->track = timeline_track(capture, disk);
	COPY_TEXT(run->label, disk->name);
	COPY_TEXT(run->facts[FACT_DISK], disk->name);
	if (disk->link.type != LINK_NONE) {
		note_links(run->facts[FACT_LINK], run->track);
		COPY_TEXT(run->facts[FACT_MODE], link_mode(&disk->link));
		COPY_TEXT(run->facts[FACT_VERDICT],
			  verdict_name(worst_verdict(run)));
	}
	note_drives(run->facts[FACT_DRIVE], run->track->first_model,
		    disk->model);
	COPY_TEXT(run->facts[FACT_FIRMWARE], disk->firmware);
	COPY_TEXT(run->facts[FACT_KERNEL], capture->total.host.kernel);
	COPY_TEXT(run->facts[FACT_BOARD], capture->total.host.board);
}

/* Returns false unless each is short and like no other. */
static bool label_by_name(struct comparison *comparison, bool with_directory)
{
	const char *name, *extension;
	struct run *run, *other;
	size_t length;

	for_each_run(run, comparison) {
		name = run->capture->name;
		extension = strrchr(basename(name), '.');
		name = with_directory ? name : basename(name);
		length = extension && extension > name ?
				 (size_t)(extension - name) :
				 strlen(name);
		if (length >= RUN_LABEL_SIZE)
			return false;
		copy_text(run->label, length + 1, name);
		for (other = comparison->runs; other < run; other++)
			if (!strcmp(other->label, run->label))
				return false;
	}
	return true;
}

static void label_runs(struct comparison *comparison)
{
	size_t i;

	if (label_by_name(comparison, false) || label_by_name(comparison, true))
		return;
	for (i = 0; i < comparison->run_count; i++) {
		snprintf(comparison->runs[i].label, RUN_LABEL_SIZE, "run %zu",
			 i + 1);
		comparison->runs[i].numbered = true;
	}
}

static uint64_t telling_mean_ns(const struct run *run, enum blklat_op op)
{
	const struct hist *times = &run->disk->ops[op].device;

	if (!times->count ||
	    (times->count < MIN_REQUESTS && times->sum_ns < MIN_TIME_NS))
		return 0;
	return hist_mean_ns(times);
}

static void mark_slow_runs(struct comparison *comparison, enum blklat_op op)
{
	struct hist means = {};
	struct norm norm;
	struct run *run;
	double factor;

	for_each_run(run, comparison) {
		if (!telling_mean_ns(run, op))
			continue;
		hist_add_bucket(&means, blklat_bucket(telling_mean_ns(run, op)),
				1);
		run->judged = true;
	}
	norm = norm_of(&means);
	hist_free(&means);

	for_each_run(run, comparison) {
		factor = (double)telling_mean_ns(run, op) /
			 (double)norm.usual_ns;
		if (telling_mean_ns(run, op) < norm.limit_ns ||
		    factor <= run->slow_factor)
			continue;
		run->slow_factor = factor;
		run->slow_op = op;
	}
}

/* A row that no run has a value for is left out. */
static void add_rows(struct comparison *comparison, enum blklat_op op)
{
	size_t count = comparison->run_count, i;
	double(*all)[MEASURES] = alloc_zeroed(count, sizeof(*all));
	enum measure_id id = op == OPS ? WINDOW : REQUESTS;
	struct row row = { .op = op };
	bool known;

	for (i = 0; i < count; i++)
		if (op == OPS)
			measure_disk(all[i], &comparison->runs[i]);
		else
			measure_op(all[i], &comparison->runs[i], op);
	for (; id < (op == OPS ? MEASURES : WINDOW); id++) {
		row.measure = &measures[id];
		row.values = alloc_zeroed(count, sizeof(*row.values));
		for (known = false, i = 0; i < count; i++) {
			row.values[i] = all[i][id];
			known |= !isnan(all[i][id]);
		}
		if (known)
			*APPEND(comparison->rows, comparison->row_count) = row;
		else
			free(row.values);
	}
	free(all);
}

static bool any_run_has(const struct comparison *comparison, enum blklat_op op)
{
	const struct run *run;

	for_each_run(run, comparison)
		if (op_requests(&run->disk->ops[op]))
			return true;
	return false;
}

/* A disk that hangs completes nothing, and is the one to show. */
static bool has_news(const struct timeline *capture, const struct disk *disk)
{
	CHECKUP(checkup, capture, disk);

	return disk_requests(disk) || timeline_track(capture, disk)->gone ||
	       checkup_has_fault(&checkup);
}

void compare(struct comparison *comparison, const struct timeline *captures,
	     size_t count)
{
	const struct disk *disk, *busiest;
	enum blklat_op op;
	size_t i;

	*comparison = (struct comparison){ .across = count > 1 };
	for (i = 0; i < count; i++) {
		busiest = timeline_busiest(&captures[i]);
		for_each_disk(disk, &captures[i].total)
			if (disk == busiest ||
			    (count == 1 && has_news(&captures[i], disk)))
				add_run(comparison, &captures[i], disk);
	}
	if (comparison->across)
		label_runs(comparison);

	for_each_op(op) {
		if (any_run_has(comparison, op))
			add_rows(comparison, op);
		if (comparison->across)
			mark_slow_runs(comparison, op);
	}
	add_rows(comparison, OPS);
}

void comparison_free(struct comparison *comparison)
{
	while (comparison->row_count)
		free(comparison->rows[--comparison->row_count].values);
	free(comparison->rows);
	free(comparison->runs);
}

/* Two that each went to and fro did not do so alike. */
static bool same_links(const struct track *a, const struct track *b)
{
	size_t i;

	if (a->link_count != b->link_count ||
	    (a != b && max_u64(a->link_moves, b->link_moves) >= a->link_count))
		return false;
	for (i = 0; i < a->link_count; i++)
		if (!link_same_speed(&a->links[i], &b->links[i]))
			return false;
	return true;
}

bool fact_is_shared(const struct run *a, const struct run *b, enum fact fact)
{
	if (!a->facts[fact][0] || !b->facts[fact][0])
		return a->facts[fact][0] == b->facts[fact][0];
	if (fact == FACT_LINK)
		return same_links(a->track, b->track);
	if (fact == FACT_MODE)
		return link_same_mode(&a->disk->link, &b->disk->link);
	if (fact == FACT_VERDICT)
		return worst_verdict(a) == worst_verdict(b);
	/* The rest are names that a device or the kernel gave. */
	return !strcmp(a->facts[fact], b->facts[fact]);
}

bool fact_differs(const struct comparison *comparison, enum fact fact)
{
	const struct run *run;

	for_each_run(run, comparison)
		if (!fact_is_shared(run, comparison->runs, fact))
			return true;
	return false;
}

bool fact_is_shown(const struct comparison *comparison, enum fact fact)
{
	if (fact == FACT_DISK)
		return comparison->across;
	return comparison->runs->facts[fact][0] ||
	       fact_differs(comparison, fact);
}

double row_ratio(const struct comparison *comparison, const struct row *row,
		 size_t run)
{
	if (!comparison->across || !row || !row->measure->has_ratio ||
	    !row->values[0])
		return NAN;
	return row->values[run] / row->values[0];
}

const struct row *comparison_row(const struct comparison *comparison,
				 enum blklat_op op, enum measure_id id)
{
	size_t i;

	for (i = 0; i < comparison->row_count; i++)
		if (comparison->rows[i].op == op &&
		    comparison->rows[i].measure == &measures[id])
			return &comparison->rows[i];
	return NULL;
}
