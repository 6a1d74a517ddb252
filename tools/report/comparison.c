// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/outlier.h"
#include "model/pace.h"
#include "report/comparison.h"

/* With fewer in less time, a run's mean says too little to call it slow. */
#define MIN_REQUESTS 20
#define MIN_TIME_NS NS_PER_S
#define LEAST_SHARE_OF_TIME 0.05
#define ANOTHER_LOAD 1.5
#define NUMBERED_NAME_SIZE 20

const char *const fact_names[FACTS] = {
	"disk",	    "link",   "mode",  "verdict",  "drive",
	"firmware", "kernel", "board", "settings",
};

/* A link that went to and fro has no order, but a time at each speed. */
static void note_links(struct words *fact, const struct track *track)
{
	for (size_t i = 0; i < track->link_count; i++) {
		SCOPED(moment, sum) = track_sum(track, ANY, (int)i);

		if (track->link_moves < track->link_count)
			words_list(fact, "%s%s", i ? "then " : "",
				   link_label(&track->links[i]).text);
		else
			words_list(fact, "%s for %s",
				   link_label(&track->links[i]).text,
				   duration(sum.watched_ns).text);
	}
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
		    const struct judgement *judgement, const struct disk *disk)
{
	const struct timeline *capture = judgement->timeline;
	struct run *run = APPEND(comparison->runs, comparison->run_count);
	struct words *facts = run->facts;

	run->capture = capture;
	run->judgement = judgement;
	run->disk = disk;
	run->checkup = checkup_of(judgement, disk);
	run->track = timeline_track(capture, disk);
	COPY_TEXT(run->label, disk->name);
	words_add(&facts[FACT_DISK], "%s", disk->name);
	if (disk->link.type != LINK_NONE) {
		note_links(&facts[FACT_LINK], run->track);
		words_add(&facts[FACT_MODE], "%s", link_mode(&disk->link));
		words_add(&facts[FACT_VERDICT], "%s",
			  verdict_name(worst_verdict(run)));
	}
	if (strcmp(run->track->first_model, disk->model) != 0)
		words_add(&facts[FACT_DRIVE], "%s, then ",
			  run->track->first_model);
	words_add(&facts[FACT_DRIVE], "%s", disk->model);
	words_add(&facts[FACT_FIRMWARE], "%s", disk->firmware);
	words_add(&facts[FACT_KERNEL], "%s", capture->total.host.kernel);
	words_add(&facts[FACT_BOARD], "%s", capture->total.host.board);
}

/* Only those that some other run is known to have otherwise. */
static void note_settings(const struct comparison *comparison, struct run *run)
{
	const struct queue *own = &run->disk->queue, *queue;
	bool differs[QUEUE_SETTINGS] = {}, rescheduled = false;
	struct words *fact = &run->facts[FACT_SETTINGS];
	const struct run *other;

	for_each_run(other, comparison) {
		queue = &other->disk->queue;
		rescheduled |= *queue->scheduler &&
			       strcmp(queue->scheduler, own->scheduler);
		for (size_t i = 0; i < QUEUE_SETTINGS; i++)
			differs[i] |= queue->known[i] &&
				      queue->values[i] != own->values[i];
	}
	if (rescheduled && *own->scheduler)
		words_list(fact, "scheduler=%s", own->scheduler);
	for (size_t i = 0; i < QUEUE_SETTINGS; i++)
		if (differs[i] && own->known[i])
			words_list(fact, "%s=%" PRIu64, queue_setting_names[i],
				   own->values[i]);
}

static struct label file_stem(const struct run *run, bool with_directory)
{
	const char *path = run->capture->name, *base = basename(path);
	const char *name = with_directory ? path : base;
	const char *dot = strrchr(base, '.');

	if (!dot || dot == base)
		return label("%s", name);
	return label("%.*s", (int)(dot - name), name);
}

/* Returns false unless each fits and is like no other. */
static bool label_by_name(struct comparison *comparison, bool with_directory)
{
	struct run *run, *other;

	for_each_run(run, comparison) {
		struct label stem = file_stem(run, with_directory);

		if (strlen(stem.text) >= sizeof(run->label))
			return false;
		COPY_TEXT(run->label, stem.text);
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

static double time_spent_ns(const double *values)
{
	double mean_ns = fmax(values[DEVICE_MEAN], values[TOTAL_MEAN]);

	return fmax(values[REQUESTS] * mean_ns, 0);
}

static void weigh_groups(const struct comparison *comparison, struct run *run)
{
	const struct group *group;
	double all_ns = 0, ns;

	for_each_group(group, comparison)
		all_ns += time_spent_ns(run->values[group->index]);
	for (size_t i = 0; i < comparison->group_count; i++) {
		ns = time_spent_ns(run->values[i]);
		run->matters[i] = ns >= MIN_TIME_NS ||
				  (run->values[i][REQUESTS] >= MIN_REQUESTS &&
				   ns > all_ns * LEAST_SHARE_OF_TIME);
	}
}

/* Under one at a time, the depth tells only how fast the disk was. */
static bool are_unlike(double a, double b)
{
	a = fmax(round(a), 1);
	b = fmax(round(b), 1);
	return fmax(a, b) >= ANOTHER_LOAD * fmin(a, b);
}

bool group_load_differs(const struct comparison *comparison,
			const struct group *group, const struct run *a,
			const struct run *b)
{
	const double *one = a->values[group->index];
	const double *other = b->values[group->index];

	if (!a->matters[group->index] && !b->matters[group->index])
		return false;
	if (!one[REQUESTS] || !other[REQUESTS])
		return true;
	/* Our own load is the same for all, however the kernel cuts it up. */
	return !comparison->own_load &&
	       (are_unlike(one[MEAN_SIZE], other[MEAN_SIZE]) ||
		are_unlike(one[DEPTH], other[DEPTH]));
}

static bool same_load(const struct comparison *comparison, const struct run *a,
		      const struct run *b)
{
	const struct group *group;

	for_each_group(group, comparison)
		if (group_load_differs(comparison, group, a, b))
			return false;
	return true;
}

static void mark_if_slow(const struct comparison *comparison, struct row row,
			 struct run *run)
{
	double mean_ns = row_value(row, run), other_ns, factor;
	SCOPED(hist, means) = {};
	const struct run *other;
	struct norm norm;

	for_each_run(other, comparison) {
		other_ns = row_value(row, other);
		if (other_ns < 0x1p63 && other->matters[row.group->index] &&
		    same_load(comparison, run, other))
			hist_add_bucket(&means,
					blklat_bucket((uint64_t)other_ns), 1);
	}
	norm = norm_of(&means);
	run->judged |= norm.usual_ns != UNKNOWN;
	factor = mean_ns / (double)norm.usual_ns;
	if (mean_ns >= (double)norm.limit_ns && factor > run->slow_factor) {
		run->slow_factor = factor;
		run->slow_op = row.group->op;
	}
}

static void set_against_others(const struct comparison *comparison,
			       struct run *run)
{
	const struct row *row;

	run->yardstick = comparison->runs;
	run->same_load = same_load(comparison, run->yardstick, run);
	note_settings(comparison, run);
	for_each_shown_row(row, comparison) if ((row->measure == DEVICE_MEAN ||
						 row->measure == TOTAL_MEAN) &&
						run->matters[row->group->index])
		mark_if_slow(comparison, *row, run);
}

static struct label group_name(const struct group *group, bool own_load)
{
	bool large = group->phase == LOAD_SEQUENTIAL;

	if (!group->phase)
		return label("%s", group->op == OPS ? "" : op_name(group->op));
	/* Of someone else's load we know the sizes, but not the order. */
	if (group->phase == LOAD_COMMIT)
		return label("commit");
	if (own_load)
		return label("%s%s", large ? "sequential" : "random",
			     group->op == BLKLAT_OP_WRITE ? " write" : "");
	return label("%s %s", large ? "large" : "small", op_name(group->op));
}

static void add_group(struct comparison *comparison, enum blklat_op op,
		      enum load_phase phase, bool blended)
{
	size_t index = comparison->group_count++;
	struct group *group = &comparison->groups[index];
	struct run *run;

	*group = (struct group){ op, phase, blended, .index = index };
	group->name = group_name(group, comparison->own_load);
	for_each_run(run, comparison)
		if (op == OPS)
			measure_disk(run->values[index], run);
		else
			measure_op(run->values[index], run, op, phase);
}

static void add_groups(struct comparison *comparison, enum blklat_op op)
{
	bool used = comparison->own_load && op == BLKLAT_OP_READ,
	     phased = false, commits = false;
	const struct run *run;

	for_each_run(run, comparison) {
		used |= op_requests(&run->disk->ops[op]) > 0;
		phased |= pace_has_phases(run->track, op);
		commits |= op == BLKLAT_OP_WRITE &&
			   track_has_writes(run->track);
	}
	if (used)
		add_group(comparison, op, LOAD_NONE, phased);
	if (used && phased) {
		add_group(comparison, op, LOAD_SEQUENTIAL, false);
		add_group(comparison, op, LOAD_RANDOM, false);
	}
	if (used && commits)
		add_group(comparison, op, LOAD_COMMIT, false);
}

static void add_row(struct comparison *comparison, struct row row)
{
	const struct run *run;
	bool known = false;

	for_each_run(run, comparison)
		known |= !isnan(row_value(row, run));
	if (known && (row.measure >= WINDOW) == (row.group->op == OPS))
		*APPEND(comparison->rows, comparison->row_count) = row;
}

static void add_rows(struct comparison *comparison, bool shown)
{
	const struct group *group;

	for_each(group, comparison->groups, comparison->group_count)
		for (enum measure_id id = 0; id < MEASURES; id++)
			if (shown == (measures[id].name && !group->blended))
				add_row(comparison, (struct row){ group, id });
}

/* A disk that hangs completes nothing, and is the one to show. */
static bool has_news(const struct judgement *judgement, const struct disk *disk)
{
	return disk_requests(disk) ||
	       timeline_track(judgement->timeline, disk)->gone ||
	       checkup_has_fault(checkup_of(judgement, disk));
}

void compare(struct comparison *comparison, const struct timeline *captures,
	     size_t count)
{
	const struct disk *disk, *busiest;
	struct judgement *judgement;
	size_t loads = 0;
	struct run *run;
	enum blklat_op op;

	*comparison =
		(struct comparison){ captures, count, .across = count > 1 };
	comparison->judgements = alloc_zeroed(count, sizeof(*judgement));
	for (size_t i = 0; i < count; i++) {
		judgement = &comparison->judgements[i];
		*judgement = judge(&captures[i]);
		busiest = timeline_busiest(&captures[i]);
		for_each_disk(disk, &captures[i].total)
			if (disk == busiest ||
			    (count == 1 && has_news(judgement, disk)))
				add_run(comparison, judgement, disk);
	}
	for_each_run(run, comparison)
		loads += track_has_load(run->track);
	comparison->own_load = loads >= count;

	for_each_op(op)
		add_groups(comparison, op);
	add_group(comparison, OPS, LOAD_NONE, false);
	add_rows(comparison, true);
	comparison->shown_rows = comparison->row_count;
	add_rows(comparison, false);
	if (!comparison->across)
		return;

	label_runs(comparison);
	for_each_run(run, comparison)
		weigh_groups(comparison, run);
	for_each_run(run, comparison)
		set_against_others(comparison, run);
}

void comparison_free(struct comparison *comparison)
{
	struct run *run;

	for_each_run(run, comparison)
		for (enum fact fact = 0; fact < FACTS; fact++)
			words_clear(&run->facts[fact]);
	for (size_t i = 0; i < comparison->capture_count; i++)
		judgement_free(&comparison->judgements[i]);
	free(comparison->judgements);
	free(comparison->rows);
	free(comparison->runs);
}

/* Two that each went to and fro did not do so alike. */
static bool same_links(const struct track *a, const struct track *b)
{
	if (a->link_count != b->link_count ||
	    (a != b && max_u64(a->link_moves, b->link_moves) >= a->link_count))
		return false;
	for (size_t i = 0; i < a->link_count; i++)
		if (!link_same_speed(&a->links[i], &b->links[i]))
			return false;
	return true;
}

bool fact_is_shared(const struct run *a, const struct run *b, enum fact fact)
{
	if (!a->facts[fact].length || !b->facts[fact].length)
		return a->facts[fact].length == b->facts[fact].length;
	if (fact == FACT_LINK)
		return same_links(a->track, b->track);
	if (fact == FACT_MODE)
		return link_same_mode(&a->disk->link, &b->disk->link);
	if (fact == FACT_VERDICT)
		return worst_verdict(a) == worst_verdict(b);
	/* The rest are names that a device or the kernel gave. */
	return !strcmp(a->facts[fact].buffer, b->facts[fact].buffer);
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
	return comparison->runs->facts[fact].length ||
	       fact_differs(comparison, fact);
}

double row_value(struct row row, const struct run *run)
{
	return run->values[row.group->index][row.measure];
}

double row_ratio(struct row row, const struct run *run)
{
	double first = run->yardstick ? row_value(row, run->yardstick) : 0;

	if (!first || !measures[row.measure].has_ratio)
		return NAN;
	return row_value(row, run) / first;
}
