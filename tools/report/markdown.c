// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/print.h"
#include "check/checkup.h"
#include "report/report.h"
#include "report/sentences.h"
#include "version.h"
#include "view/events.h"

#define LISTED_EVENTS 10

/*
 * In a code span no forum makes a link, a mention or an emoji of a name. Only
 * these two could end the span or the cell, and dialects differ on escaping them.
 */
static void put_name(FILE *to, const char *name)
{
	char *safe = safe_text(name), *next;

	fputc('`', to);
	for (next = safe; *next; next++)
		fprintf(to, strchr("`|", *next) ? "\\x%02x" : "%c", *next);
	fputc('`', to);
	free(safe);
}

static void put_cell(FILE *to, const char *name)
{
	fputs("| ", to);
	put_name(to, name);
	fputc(' ', to);
}

/* Our own sentences, which can quote a part of a link. */
static void put_words(FILE *to, const char *words)
{
	char *safe = safe_text(words), *next;

	for (next = safe; *next; next++)
		fprintf(to, strchr("\\`*_[]<>|&~$@#", *next) ? "\\%c" : "%c",
			*next);
	free(safe);
}

static void put_item(const char *name, const char *words, void *to)
{
	fputs("- ", to);
	if (*name) {
		put_name(to, name);
		fputc(' ', to);
	}
	put_words(to, words);
	fputc('\n', to);
}

static void put_nested_item(const char *name, const char *words, void *to)
{
	fputs(*name ? "" : "  ", to);
	put_item(name, words, to);
}

static void put_heading_row(FILE *to, const struct comparison *comparison)
{
	size_t i;

	fputs("| |", to);
	for (i = 0; i < comparison->run_count; i++) {
		fputc(' ', to);
		put_name(to, comparison->runs[i].label);
		fputs(comparison->runs[i].slow_factor ? " **slow** |" : " |",
		      to);
	}
	fputs("\n|:--|", to);
	for (i = 0; i < comparison->run_count; i++)
		fputs("--:|", to);
	fputc('\n', to);
}

static void put_fact(FILE *to, const struct comparison *comparison,
		     enum fact fact)
{
	bool differs = comparison->across && fact_differs(comparison, fact);
	size_t i;

	fprintf(to, differs ? "| **%s** (differs) |" : "| %s |",
		fact_name(fact));
	for (i = 0; i < comparison->run_count; i++) {
		fputc(' ', to);
		put_name(to, fact_text(&comparison->runs[i], fact));
		fputs(" |", to);
	}
	fputc('\n', to);
}

static void put_row(FILE *to, const struct comparison *comparison,
		    const struct row *row)
{
	struct label ratio;
	size_t i;

	fprintf(to, "| %s |", row_name(comparison, *row).text);
	for (i = 0; i < comparison->run_count; i++) {
		ratio = row_ratio_text(comparison, *row, i);
		fprintf(to, " %s", row_value(*row, i).text);
		fprintf(to, ratio.text[0] ? " (%s) |" : " |", ratio.text);
	}
	fputc('\n', to);
}

static void put_findings(FILE *to, const struct run *run)
{
	const struct finding *finding;
	CHECKUP(checkup, run->capture, run->disk);

	for_each_cause(finding, &checkup) {
		WORDS(words);

		words_add(&words, "%s (%s): %s",
			  severity_name(finding->severity), finding->id,
			  words_text(&finding->text));
		if (finding->symptoms.length)
			words_say(&words, "%s", words_text(&finding->symptoms));
		words_say(&words, "%s", words_text(&finding->advice));
		put_item(run->label, words_text(&words), to);
	}
}

static void put_events(FILE *to, const struct snapshot *total)
{
	size_t count = total->event_count, i;
	const struct event *event;

	if (!count)
		return;
	fputs(count > LISTED_EVENTS ? "\nThe latest events:\n\n" :
				      "\nEvents:\n\n",
	      to);
	for (i = count - min_u64(count, LISTED_EVENTS); i < count; i++) {
		WORDS(text);

		event = &total->events[i];
		fprintf(to, "- %s ", time_local(event->time_ns).text);
		put_name(to, event->disk[0] ? event->disk : "-");
		fprintf(to, " %s ", event_kind_name(event->kind));
		put_words(to, event_describe(&text, event, SIZE_MAX));
		fputc('\n', to);
	}
}

/* What people who test drives post. @large is followed by its small phase. */
static void put_drive_table(FILE *to, const struct comparison *comparison,
			    const struct group *large)
{
	const struct group *small = large + 1;
	const struct run *run;
	size_t i;

	fprintf(to,
		"| | drive | link | %s | MB/s | of ceiling | %s | IOPS | p50 | p99 |\n",
		group_name(comparison, large).text,
		group_name(comparison, small).text);
	fputs("|:--|:--|:--|:--|--:|--:|:--|--:|--:|--:|\n", to);
	for_each(run, comparison->runs, comparison->run_count) {
		i = run - comparison->runs;
		put_cell(to, run->label);
		put_cell(to, fact_text(run, FACT_DRIVE));
		put_cell(to, fact_text(run, FACT_LINK));
		fprintf(to, "| %s | %s | %s | %s | %s | %s | %s |\n",
			group_load(large, i).text,
			row_value((struct row){ large, RATE }, i).text,
			row_value((struct row){ large, OF_CEILING }, i).text,
			group_load(small, i).text,
			row_value((struct row){ small, IOPS }, i).text,
			row_value((struct row){ small, DEVICE_P50 }, i).text,
			row_value((struct row){ small, DEVICE_P99 }, i).text);
	}
	fputc('\n', to);
}

static void put_drive_tables(FILE *to, const struct comparison *comparison)
{
	const struct group *group;

	for_each_group(group, comparison)
		if (group->phase == LOAD_SEQUENTIAL)
			put_drive_table(to, comparison, group);
}

void load_markdown(FILE *to, const struct timeline *load)
{
	SCOPED(comparison, comparison);
	const struct run *run;

	compare(&comparison, load, 1);
	put_drive_tables(to, &comparison);
	for_each(run, comparison.runs, comparison.run_count)
		put_findings(to, run);
	fprintf(to, "\nDirect reads, timed in the device by blklat %s.\n",
		BLKLAT_VERSION);
}

void report_markdown(FILE *to, const struct report *report)
{
	const struct comparison *comparison = &report->comparison;
	const struct teller items = { put_item, to };
	const struct teller nested = { put_nested_item, to };
	const struct run *run;
	enum fact fact;
	size_t i;

	put_drive_tables(to, comparison);
	tell_outcome(&items, comparison);
	if (comparison->across)
		fputc('\n', to);
	put_heading_row(to, comparison);
	for (fact = 0; fact < FACTS; fact++)
		if (fact_is_shown(comparison, fact))
			put_fact(to, comparison, fact);
	for (i = 0; i < comparison->shown_rows; i++)
		put_row(to, comparison, &comparison->rows[i]);

	fputc('\n', to);
	for (i = 0; i < comparison->run_count; i++) {
		run = &comparison->runs[i];
		if (comparison->across || !i)
			tell_capture(&items, run);
		tell_gaps(&items, run->capture, run->disk, run->label);
		put_findings(to, run);
		tell_slowdowns(&nested, run->capture, run->disk, run->label);
		tell_owners(&items, run->capture, run->disk);
	}
	if (!comparison->across)
		put_events(to, &report->captures->total);
	fprintf(to,
		"\nTimes are in the device unless called total. By blklat %s.\n",
		BLKLAT_VERSION);
}
