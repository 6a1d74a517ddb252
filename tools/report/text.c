// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/table.h"
#include "check/text.h"
#include "link/answer.h"
#include "report/report.h"
#include "report/sentences.h"
#include "view/events.h"
#include "view/hist.h"

#define FACT_INDENT 12
/* A run has two columns, for its values and its ratios. */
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

static const struct teller teller = { print_sentence, NULL };
static const struct teller list_teller = { print_sentence, &(bool){ true } };

static void print_capture(const struct run *run)
{
	const struct timeline *capture = run->capture;
	const struct snapshot *total = &capture->total;
	const struct host *host = &total->host;
	const struct disk *disk;

	tell_capture(&teller, run);
	say(2, "Linux %s%s%s", host->kernel, host->board[0] ? " on " : "",
	    host->board);
	for_each_disk(disk, total)
		tell_gaps(&teller, capture, disk, disk->name);
	for_each_disk(disk, total)
		tell_slowdowns(&list_teller, capture, disk, disk->name);
	for_each_disk(disk, total)
		tell_owners(&teller, capture, disk);

	putchar('\n');
	checkups_print(capture);
	putchar('\n');
	links_print(&(struct links_answer){ .snapshot = total });
	putchar('\n');
	hists_print(total, "in the capture", true);
	putchar('\n');
	if (total->has_events)
		events_print(total, true, true);
	else
		say(0, "Events were not recorded: that takes root.");
}

/* The runs that share run @first's value, unless an earlier one has it. */
static void print_sharers(const struct comparison *comparison, enum fact fact,
			  size_t first)
{
	const struct run *runs = comparison->runs;
	WORDS(labels);
	size_t i;

	for (i = 0; i < comparison->run_count; i++) {
		if (!fact_is_shared(&runs[i], &runs[first], fact))
			continue;
		if (i < first)
			return;
		words_list(&labels, "%s", runs[i].label);
	}
	say_from(printf("  %-*s", FACT_INDENT - 2,
			first ? "" : fact_name(fact)),
		 FACT_INDENT + 2, "%s  (%s)", fact_text(&runs[first], fact),
		 words_text(&labels));
}

static void print_facts(const struct comparison *comparison, bool differing)
{
	const char *heading = differing ? "What differs:" : "The same in all:";
	const struct run *first = comparison->runs;
	enum fact fact;
	size_t i;

	for (fact = 0; fact < FACTS; fact++) {
		if (fact_differs(comparison, fact) != differing ||
		    !fact_is_shown(comparison, fact))
			continue;
		if (heading)
			puts(heading);
		heading = NULL;
		for (i = 0; differing && i < comparison->run_count; i++)
			print_sharers(comparison, fact, i);
		if (!differing)
			say_from(printf("  %-*s", FACT_INDENT - 2,
					fact_name(fact)),
				 FACT_INDENT, "%s", first->facts[fact]);
	}
}

/* A label to free, with a star if the run is an outlier. */
static char *run_heading(const struct run *run)
{
	struct label starred =
		label(" %s%s", run->label, run->slow_factor ? "*" : "");

	return safe_text(starred.text);
}

static size_t run_columns(const struct comparison *comparison, size_t run)
{
	char *heading = run_heading(&comparison->runs[run]);
	size_t values = strlen(heading), ratios = 0, i;
	const struct row *row = comparison->rows;

	for (i = 0; i < comparison->shown_rows; i++, row++) {
		values = max_u64(values, strlen(row_value(*row, run).text));
		ratios = max_u64(
			ratios,
			strlen(row_ratio_text(comparison, *row, run).text));
	}
	free(heading);
	return 1 + values + 1 + max_u64(ratios, 1);
}

static void print_table(const struct comparison *comparison, size_t first,
			size_t count)
{
	struct column columns[1 + 2 * MAX_RUNS_ABREAST] = { { "", 0 } };
	const char *cells[ARRAY_SIZE(columns)];
	struct label labels[ARRAY_SIZE(columns)];
	const struct row *row = comparison->rows;
	char *headings[MAX_RUNS_ABREAST];
	struct libscols_table *table;
	size_t i;

	for (i = 0; i < count; i++) {
		headings[i] = run_heading(&comparison->runs[first + i]);
		columns[1 + 2 * i] =
			(struct column){ headings[i], SCOLS_FL_RIGHT };
		columns[2 + 2 * i] = (struct column){ "", 0 };
	}
	table = table_new(columns, 1 + 2 * count);
	for (i = 0; i < ARRAY_SIZE(cells); i++)
		cells[i] = labels[i].text;
	for (; row < comparison->rows + comparison->shown_rows; row++) {
		labels[0] = row_name(comparison, *row);
		for (i = 0; i < count; i++) {
			labels[1 + 2 * i] = row_value(*row, first + i);
			labels[2 + 2 * i] =
				row_ratio_text(comparison, *row, first + i);
		}
		table_add(table, cells);
	}
	table_print(table);
	for (i = 0; i < count; i++)
		free(headings[i]);
}

/* As many runs abreast as fit the screen. */
static void print_tables(const struct comparison *comparison)
{
	size_t names = 0, first, count, width;
	const struct row *row;

	for_each(row, comparison->rows, comparison->shown_rows)
		names = max_u64(names, strlen(row_name(comparison, *row).text));
	for (first = 0; first < comparison->run_count; first += count) {
		width = names + run_columns(comparison, first);
		for (count = 1; count < MAX_RUNS_ABREAST &&
				first + count < comparison->run_count;
		     count++) {
			width += run_columns(comparison, first + count);
			if (width > SCREEN_COLUMNS)
				break;
		}
		putchar('\n');
		print_table(comparison, first, count);
	}
}

static void print_run(const struct run *run)
{
	const struct timeline *capture = run->capture;
	CHECKUP(checkup, capture, run->disk);
	const struct finding *finding;

	tell_capture(&teller, run);
	tell_gaps(&teller, capture, run->disk, run->label);
	for_each_cause(finding, &checkup)
		finding_print(finding, NULL);
}

static void print_comparison(const struct comparison *comparison)
{
	size_t i;

	tell_outcome(&teller, comparison);
	putchar('\n');
	print_facts(comparison, true);
	print_facts(comparison, false);
	print_tables(comparison);
	putchar('\n');
	for (i = 0; i < comparison->run_count; i++)
		print_run(&comparison->runs[i]);
}

void report_print(const struct report *report)
{
	if (report->comparison.across)
		print_comparison(&report->comparison);
	else
		print_capture(report->comparison.runs);
}
