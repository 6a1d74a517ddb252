// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check/checkup.h"
#include "model/pace.h"
#include "report/comparison.h"
#include "model/outlier.h"

/* With fewer in less time, a run's mean says too little to call it slow. */
#define MIN_REQUESTS 20
#define MIN_TIME_NS NS_PER_S
#define LEAST_SHARE_OF_TIME 0.05
#define ANOTHER_LOAD 1.5
#define NUMBERED_NAME_SIZE 20

#define for_each_run(run, comparison)    \
	for ((run) = (comparison)->runs; \
	     (run) < (comparison)->runs + (comparison)->run_count; (run)++)

const char *fact_name(enum fact fact)
{
	static const char *const names[FACTS] = {
		"disk",	    "link",   "mode",  "verdict",  "drive",
		"firmware", "kernel", "board", "settings",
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

/* Only those that some other run is known to have otherwise. */
static void note_settings(const struct comparison *comparison, struct run *run)
{
	const struct queue *own = &run->disk->queue, *queue;
	bool differs[QUEUE_SETTINGS] = {}, rescheduled = false;
	const struct run *other;
	WORDS(words);
	size_t i;

	for_each_run(other, comparison) {
		queue = &other->disk->queue;
		rescheduled |= *queue->scheduler &&
			       strcmp(queue->scheduler, own->scheduler);
		for (i = 0; i < QUEUE_SETTINGS; i++)
			differs[i] |= queue->known[i] &&
				      queue->values[i] != own->values[i];
	}
	if (rescheduled && *own->scheduler)
		words_list(&words, "scheduler=%s", own->scheduler);
	for (i = 0; i < QUEUE_SETTINGS; i++)
		if (differs[i] && own->known[i])
			words_list(&words, "%s=%" PRIu64,
				   queue_setting_names[i], own->values[i]);
	COPY_TEXT(run->facts[FACT_SETTINGS], words_text(&words));
}

static struct label file_stem(const struct run *run, bool with_directory)
{
	const char *path = run->capture->name, *base = basename(path);
	const char *name = with_directory ? path : base,
		   *dot = strrchr(base, '.');

	return label("%.*s",
		     (int)(dot && dot > base ? (size_t)(dot - name) :
					       strlen(name)),
		     name);
}

/* Returns false unless each fits and is like no other. */
static bool label_by_name(struct comparison *comparison, bool with_directory)
{
	struct run *run, *other;

	for_each_run(run, comparison) {
		if (strlen(file_stem(run, with_directory).text) >=
		    sizeof(run->label))
			return false;
		COPY_TEXT(run->label, file_stem(run, with_directory).text);
		for (other = comparison->runs; other < run; other++)
			if (!strcmp(other->label, run->label))
				return false;
	}
	return true;
}

static void label_runs(struct comparison *comparison)
{
	struct run *run;

	if (label_by_name(comparison, false) || label_by_name(comparison, true))
		return;
	for_each_run(run, comparison) {
		snprintf(run->label, sizeof(run->label), "%.*s#%td",
			 NUMBERED_NAME_SIZE, file_stem(run, false).text,
			 run - comparison->runs + 1);
		run->numbered = true;
	}
}

static double time_spent_ns(const struct group *group, size_t run)
{
	const double *values = group->values[run];

	return fmax(values[REQUESTS] *
			    fmax(values[DEVICE_MEAN], values[TOTAL_MEAN]),
		    0);
}

bool group_matters(const struct comparison *comparison,
		   const struct group *group, size_t run)
{
	const struct group *other;
	double all_ns = 0;

	for_each_group(other, comparison)
		all_ns += time_spent_ns(other, run);
	return time_spent_ns(group, run) >= MIN_TIME_NS ||
	       (group->values[run][REQUESTS] >= MIN_REQUESTS &&
		time_spent_ns(group, run) > all_ns * LEAST_SHARE_OF_TIME);
}

/* Under one at a time, the depth tells only how fast the disk was. */
static bool are_unlike(double a, double b)
{
	a = fmax(round(a), 1);
	b = fmax(round(b), 1);
	return fmax(a, b) >= ANOTHER_LOAD * fmin(a, b);
}

bool group_load_differs(const struct comparison *comparison,
			const struct group *group, size_t a, size_t b)
{
	const double *one = group->values[a], *other = group->values[b];

	if (!group_matters(comparison, group, a) &&
	    !group_matters(comparison, group, b))
		return false;
	if (!one[REQUESTS] || !other[REQUESTS])
		return true;
	/* Our own load is the same for all, however the kernel cuts it up. */
	return !comparison->own_load &&
	       (are_unlike(one[MEAN_SIZE], other[MEAN_SIZE]) ||
		are_unlike(one[DEPTH], other[DEPTH]));
}

static bool same_load(const struct comparison *comparison, size_t a, size_t b)
{
	const struct group *group;

	for_each_group(group, comparison)
		if (group_load_differs(comparison, group, a, b))
			return false;
	return true;
}

static void mark_if_slow(struct comparison *comparison, struct row row,
			 size_t index)
{
	double mean_ns = row.group->values[index][row.measure], other_ns,
	       factor;
	struct run *run = &comparison->runs[index];
	struct hist means = {};
	struct norm norm;
	size_t i;

	for (i = 0; i < comparison->run_count; i++) {
		other_ns = row.group->values[i][row.measure];
		if (other_ns < 0x1p63 &&
		    group_matters(comparison, row.group, i) &&
		    same_load(comparison, index, i))
			hist_add_bucket(&means,
					blklat_bucket((uint64_t)other_ns), 1);
	}
	norm = norm_of(&means);
	hist_free(&means);
	run->judged |= norm.usual_ns != UNKNOWN;
	factor = mean_ns / (double)norm.usual_ns;
	if (mean_ns >= (double)norm.limit_ns && factor > run->slow_factor) {
		run->slow_factor = factor;
		run->slow_op = row.group->op;
	}
}

static void mark_slow_runs(struct comparison *comparison)
{
	const struct row *row;
	size_t i;

	for (i = 0; i < comparison->run_count; i++)
		comparison->runs[i].same_load = same_load(comparison, 0, i);
	for_each(row, comparison->rows, comparison->shown_rows)
		for (i = 0; i < comparison->run_count; i++)
			if ((row->measure == DEVICE_MEAN ||
			     row->measure == TOTAL_MEAN) &&
			    group_matters(comparison, row->group, i))
				mark_if_slow(comparison, *row, i);
}

static void add_group(struct comparison *comparison, struct group group)
{
	size_t i;

	group.values =
		alloc_zeroed(comparison->run_count, sizeof(*group.values));
	for (i = 0; i < comparison->run_count; i++)
		if (group.op == OPS)
			measure_disk(group.values[i], &comparison->runs[i]);
		else
			measure_op(group.values[i], &comparison->runs[i],
				   group.op, group.phase);
	comparison->groups[comparison->group_count++] = group;
}

static void add_groups(struct comparison *comparison, enum blklat_op op)
{
	bool used = comparison->own_load && op == BLKLAT_OP_READ,
	     phased = false;
	const struct run *run;

	for_each_run(run, comparison) {
		used |= op_requests(&run->disk->ops[op]) > 0;
		phased |= pace_has_phases(run->track, op);
	}
	if (used)
		add_group(comparison, (struct group){ op, .blended = phased });
	if (used && phased) {
		add_group(comparison,
			  (struct group){ op, .phase = LOAD_SEQUENTIAL });
		add_group(comparison,
			  (struct group){ op, .phase = LOAD_RANDOM });
	}
}

static void add_rows(struct comparison *comparison, bool shown)
{
	const struct group *group;
	enum measure_id id;
	size_t i;

	for_each(group, comparison->groups, comparison->group_count) {
		for (id = 0; id < MEASURES; id++) {
			if (shown == (group->blended || !measures[id].name))
				continue;
			for (i = 0; i < comparison->run_count &&
				    isnan(group->values[i][id]);)
				i++;
			if (i < comparison->run_count &&
			    (id >= WINDOW) == (group->op == OPS))
				*APPEND(comparison->rows,
					comparison->row_count) =
					(struct row){ group, id };
		}
	}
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
	size_t loads = 0, i;
	enum blklat_op op;

	*comparison = (struct comparison){ .across = count > 1 };
	for (i = 0; i < count; i++) {
		busiest = timeline_busiest(&captures[i]);
		for_each_disk(disk, &captures[i].total)
			if (disk == busiest ||
			    (count == 1 && has_news(&captures[i], disk)))
				add_run(comparison, &captures[i], disk);
	}
	for (i = 0; i < comparison->run_count; i++)
		loads += track_has_load(comparison->runs[i].track);
	comparison->own_load = loads >= count;
	if (comparison->across)
		label_runs(comparison);
	for (i = 0; comparison->across && i < comparison->run_count; i++)
		note_settings(comparison, &comparison->runs[i]);

	for_each_op(op)
		add_groups(comparison, op);
	add_group(comparison, (struct group){ .op = OPS });
	add_rows(comparison, true);
	comparison->shown_rows = comparison->row_count;
	add_rows(comparison, false);
	if (comparison->across)
		mark_slow_runs(comparison);
}

void comparison_free(struct comparison *comparison)
{
	while (comparison->group_count)
		free(comparison->groups[--comparison->group_count].values);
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

double row_ratio(const struct comparison *comparison, struct row row,
		 size_t run)
{
	double first = row.group->values[0][row.measure];

	if (!comparison->across || !measures[row.measure].has_ratio || !first)
		return NAN;
	return row.group->values[run][row.measure] / first;
}
