// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/table.h"
#include "report/report.h"
#include "report/sentences.h"
#include "view/chart.h"
#include "view/checkup.h"
#include "view/events.h"
#include "view/hist.h"
#include "view/links.h"
#include "view/program.h"

#define PERIOD "in the capture"
#define FACT_INDENT 12
#define MAX_RUNS_ABREAST 8

static void print_sentence(const char *name, const char *words, void *data)
{
	const bool *in_list = data;

	if (*name)
		say_from(0, 2, "%s  %s", name, words);
	else if (in_list)
		say_from(printf("  "), 4, "%s", words);
	else
		say(0, "%s", words);
}

static const struct teller teller = { .tell = print_sentence };
static const struct teller list_teller = { print_sentence,
					   .data = &(bool){ true } };

/* A cause tells the times of its slowdown, if there was but one. */
static bool needs_list(const struct checkup *checkup)
{
	const struct finding *finding;

	for_each_cause(finding, checkup)
		if (checkup->slowdown_count == 1 &&
		    checkup->slowdowns->finding == finding->kind &&
		    (finding->kind == FINDING_UNEXPLAINED ||
		     finding->kind == FINDING_STEP_DOWN ||
		     finding->kind == FINDING_CROWDED))
			return false;
	return checkup->slowdown_count;
}

static void print_details(const struct snapshot *total)
{
	putchar('\n');
	links_print(&(struct links_answer){ .snapshot = total });
	putchar('\n');
	hists_print(total, PERIOD, true);
	putchar('\n');
	if (total->has_events)
		events_print(total, true, true);
	else
		say(0, "Events were not recorded: that takes root.");
}

/* Only where the answer leaves room: for one disk, with one thing to say of it. */
static void print_chart(const struct comparison *comparison)
{
	const struct run *run = comparison->runs;
	const struct finding *finding;
	unsigned int causes = 0, kinds = 0;
	enum blklat_op op;

	for_each_cause(finding, run->checkup)
		causes++;
	for_each_op(op)
		kinds += !!run->disk->ops[op].device.count;
	if (comparison->run_count > 1 ||
	    causes + needs_list(run->checkup) > 1 || !kinds ||
	    kinds > CHART_SERIES || was_idle(run->disk, run->checkup))
		return;
	putchar('\n');
	chart_print(run->disk, PERIOD);
}

static void print_capture(const struct comparison *comparison, bool verbose)
{
	const struct run *run = comparison->runs;
	const struct timeline *capture = run->capture;
	const struct snapshot *total = &capture->total;
	const struct host *host = &total->host;
	const struct disk *disk;

	program_print(&total->program);
	checkups_print(run->judgement, verbose);
	for_each_disk(disk, total) {
		if (verbose ?
			    !checkup_of(run->judgement, disk)->slowdown_count :
			    !needs_list(checkup_of(run->judgement, disk)))
			continue;
		putchar('\n');
		tell_slowdowns(&list_teller, run->judgement, disk, disk->name,
			       verbose);
	}
	if (!verbose)
		print_chart(comparison);

	putchar('\n');
	tell_capture(&teller, run);
	if (verbose)
		say(2, "Linux %s%s%s", host->kernel,
		    host->board[0] ? " on " : "", host->board);
	for_each_disk(disk, total)
		tell_gaps(&teller, capture, disk, disk->name);
	if (verbose)
		print_details(total);
}

/* The runs that share @first's value, unless an earlier one has it. */
static void print_sharers(const struct comparison *comparison, enum fact fact,
			  const struct run *first)
{
	const char *name = first == comparison->runs ? fact_names[fact] : "";
	const struct run *run;
	WORDS(labels);

	for_each_run(run, comparison) {
		if (!fact_is_shared(run, first, fact))
			continue;
		if (run < first)
			return;
		words_list(&labels, "%s", run->label);
	}
	say_from(printf("  %-*s", FACT_INDENT - 2, name), FACT_INDENT + 2,
		 "%s  (%s)", fact_text(first, fact), words_text(&labels));
}

static void print_facts(const struct comparison *comparison, bool differing)
{
	const char *heading = differing ? "What differs:" : "The same in all:";
	const struct run *run;

	for (enum fact fact = 0; fact < FACTS; fact++) {
		if (fact_differs(comparison, fact) != differing ||
		    !fact_is_shown(comparison, fact))
			continue;
		if (heading)
			puts(heading);
		heading = NULL;
		if (differing)
			for_each_run(run, comparison)
				print_sharers(comparison, fact, run);
		else
			say_from(printf("  %-*s", FACT_INDENT - 2,
					fact_names[fact]),
				 FACT_INDENT, "%s",
				 fact_text(comparison->runs, fact));
	}
}

/* With a star if the run is an outlier. */
static struct label run_heading(const struct run *run)
{
	return label(" %s%s", run->label, run->slow_factor ? "*" : "");
}

/* A run has two columns, for its values and its ratios. */
static size_t run_width(const struct comparison *comparison,
			const struct run *run)
{
	char *heading = safe_text(run_heading(run).text);
	size_t values = strlen(heading), ratios = 1;
	const struct row *row;

	for_each_shown_row(row, comparison)
	{
		values = max_u64(values, strlen(row_text(*row, run).text));
		ratios =
			max_u64(ratios, strlen(row_ratio_text(*row, run).text));
	}
	free(heading);
	return 1 + values + 1 + ratios;
}

static void print_table(const struct comparison *comparison,
			const struct run *first, size_t count)
{
	struct table table = {};
	const struct run *run;
	const struct row *row;

	table_column(&table, "", 0);
	for_each(run, first, count) {
		table_column(&table, run_heading(run).text, SCOLS_FL_RIGHT);
		table_column(&table, "", 0);
	}
	for_each_shown_row(row, comparison)
	{
		table_cell(&table, row_name(*row).text);
		for_each(run, first, count) {
			table_cell(&table, row_text(*row, run).text);
			table_cell(&table, row_ratio_text(*row, run).text);
		}
	}
	putchar('\n');
	table_print(&table);
}

/* As many runs abreast as fit the screen. */
static void print_tables(const struct comparison *comparison)
{
	const struct run *first = comparison->runs, *run;
	size_t names = 0, width = 0;
	const struct row *row;

	for_each_shown_row(row, comparison)
		names = max_u64(names, strlen(row_name(*row).text));
	for_each_run(run, comparison) {
		width += run_width(comparison, run);
		if (run - first == MAX_RUNS_ABREAST ||
		    (run > first && names + width > SCREEN_COLUMNS)) {
			print_table(comparison, first, run - first);
			first = run;
			width = run_width(comparison, run);
		}
	}
	print_table(comparison, first, run - first);
}

static void print_run(const struct run *run, bool verbose)
{
	const struct finding *finding;

	tell_capture(&teller, run);
	tell_program(&teller, run->capture);
	tell_gaps(&teller, run->capture, run->disk, run->label);
	for_each_cause(finding, run->checkup)
		finding_print(finding, run->checkup, run->disk->name, verbose);
}

void report_print(const struct comparison *comparison, bool verbose)
{
	const struct run *run;

	if (!comparison->across) {
		print_capture(comparison, verbose);
		return;
	}
	tell_outcome(&teller, comparison);
	putchar('\n');
	print_facts(comparison, true);
	print_facts(comparison, false);
	print_tables(comparison);
	putchar('\n');
	for_each_run(run, comparison)
		print_run(run, verbose);
}
