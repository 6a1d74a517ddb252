// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "report/markup.h"
#include "report/report.h"
#include "report/sentences.h"
#include "version.h"
#include "view/events.h"

#define LISTED_EVENTS 10

/* With @nesting, an item that names nothing belongs to the one before. */
struct list {
	FILE *to;
	bool nesting, begun;
};

static void put_item(const char *name, const char *words, void *data)
{
	struct list *list = data;

	if (*name)
		markdown(list->to, "- `%s` %s\n", name, words);
	else
		markdown(list->to, "%s- %s\n", list->nesting ? "  " : "",
			 words);
	list->begun = true;
}

static void end_list(const struct list *list)
{
	if (list->begun)
		fputc('\n', list->to);
}

static void put_fact(FILE *to, const struct comparison *comparison,
		     enum fact fact)
{
	bool differs = comparison->across && fact_differs(comparison, fact);
	const struct run *run;

	markdown(to, differs ? "| **%s** (differs) |" : "| %s |",
		 fact_names[fact]);
	for_each_run(run, comparison)
		markdown(to, " `%s` |", fact_text(run, fact));
	fputc('\n', to);
}

static void put_table(FILE *to, const struct comparison *comparison)
{
	const struct run *run;
	const struct row *row;
	struct label ratio;

	fputs("| |", to);
	for_each_run(run, comparison)
		markdown(to, run->slow_factor ? " `%s` **slow** |" : " `%s` |",
			 run->label);
	fputs("\n|:--|", to);
	for_each_run(run, comparison)
		fputs("--:|", to);
	fputc('\n', to);
	for (enum fact fact = 0; fact < FACTS; fact++)
		if (fact_is_shown(comparison, fact))
			put_fact(to, comparison, fact);
	for_each_shown_row(row, comparison)
	{
		markdown(to, "| %s |", row_name(*row).text);
		for_each_run(run, comparison) {
			ratio = row_ratio_text(*row, run);
			markdown(to, " %s", row_text(*row, run).text);
			markdown(to, *ratio.text ? " (%s) |" : " |",
				 ratio.text);
		}
		fputc('\n', to);
	}
	fputc('\n', to);
}

static void put_findings(struct list *list, const struct run *run)
{
	const struct finding *finding;

	for_each_cause(finding, run->checkup) {
		const struct wording *wording = &finding->marked;
		const struct finding *symptom;

		markdown(list->to, "- `%s` %s (%s): **%s.** %s", run->label,
			 severity_name(finding->severity), finding->id,
			 finding_title(finding), words_text(&wording->text));
		for_each_symptom(symptom, finding, run->checkup)
			markdown(list->to, " Effect (%s): %s", symptom->id,
				 words_text(&symptom->marked.text));
		if (wording->further.length)
			markdown(list->to, " %s",
				 words_text(&wording->further));
		markdown(list->to,
			 wording->suggestion.length ? " Try: %s\n" : "%s\n",
			 words_text(&wording->suggestion));
		if (wording->command.length)
			markdown_command(list->to,
					 words_text(&finding->plain.command));
		list->begun = true;
	}
}

static void put_events(FILE *to, const struct snapshot *total)
{
	size_t count = total->event_count;

	markdown(to, "%s:\n\n",
		 count > LISTED_EVENTS ? "The latest events" : "Events");
	for (size_t i = excess(count, LISTED_EVENTS); i < count; i++) {
		const struct event *event = &total->events[i];
		WORDS(text);

		markdown(to, "- %s `%s` %s %s\n",
			 time_local(event->time_ns).text,
			 event->disk[0] ? event->disk : "-",
			 event_kind_name(event->kind),
			 event_describe(&text, event, SIZE_MAX));
	}
	fputc('\n', to);
}

/* What people who test drives post. @large is followed by its small phase. */
static void put_drive_table(FILE *to, const struct comparison *comparison,
			    const struct group *large)
{
	const struct group *small = large + 1;
	const struct run *run;

	markdown(
		to,
		"| | drive | link | %s | MB/s | of ceiling | %s | IOPS | p50 | p99 |\n",
		large->name.text, small->name.text);
	fputs("|:--|:--|:--|:--|--:|--:|:--|--:|--:|--:|\n", to);
	for_each_run(run, comparison)
		markdown(
			to,
			"| `%s` | `%s` | `%s` | %s | %s | %s | %s | %s | %s | %s |\n",
			run->label, fact_text(run, FACT_DRIVE),
			fact_text(run, FACT_LINK), group_load(large, run).text,
			row_text((struct row){ large, RATE }, run).text,
			row_text((struct row){ large, OF_CEILING }, run).text,
			group_load(small, run).text,
			row_text((struct row){ small, IOPS }, run).text,
			row_text((struct row){ small, DEVICE_P50 }, run).text,
			row_text((struct row){ small, DEVICE_P99 }, run).text);
	fputc('\n', to);
}

static const struct group *find_group(const struct comparison *comparison,
				      enum blklat_op op, enum load_phase phase)
{
	const struct group *group;

	for_each_group(group, comparison)
		if (group->op == op && group->phase == phase)
			return group;
	return NULL;
}

/* The same for a load that wrote, with the columns that reviews have. */
static void put_whole_table(FILE *to, const struct comparison *comparison)
{
	static const struct column {
		const char *title;
		enum blklat_op op;
		enum load_phase phase;
		enum measure_id figure, aside;
	} columns[] = {
		{ "read MB/s (of link)", BLKLAT_OP_READ, LOAD_SEQUENTIAL, RATE, OF_CEILING },
		{ "write MB/s (of link)", BLKLAT_OP_WRITE, LOAD_SEQUENTIAL, RATE, OF_CEILING },
		{ "random read IOPS (p99)", BLKLAT_OP_READ, LOAD_RANDOM, IOPS, DEVICE_P99 },
		{ "random write IOPS (p99)", BLKLAT_OP_WRITE, LOAD_RANDOM, IOPS, DEVICE_P99 },
		{ "commit p50 (p99)", BLKLAT_OP_WRITE, LOAD_COMMIT, DEVICE_P50, DEVICE_P99 },
	}, *column;
	const struct run *run;
	struct row row;

	fputs("| | drive | link |", to);
	for_each(column, columns, ARRAY_SIZE(columns))
		fprintf(to, " %s |", column->title);
	fputs("\n|:--|:--|:--|--:|--:|--:|--:|--:|\n", to);
	for_each_run(run, comparison) {
		markdown(to, "| `%s` | `%s` | `%s` |", run->label,
			 fact_text(run, FACT_DRIVE), fact_text(run, FACT_LINK));
		for_each(column, columns, ARRAY_SIZE(columns)) {
			row.group = find_group(comparison, column->op,
					       column->phase);
			row.measure = column->figure;
			markdown(to, " %s", row_text(row, run).text);
			row.measure = column->aside;
			markdown(to,
				 isnan(row_value(row, run)) ? " |" : " (%s) |",
				 row_text(row, run).text);
		}
		fputc('\n', to);
	}
	fputc('\n', to);
}

static bool is_of_writing_load(const struct comparison *comparison)
{
	return comparison->own_load &&
	       find_group(comparison, BLKLAT_OP_READ, LOAD_SEQUENTIAL) &&
	       find_group(comparison, BLKLAT_OP_WRITE, LOAD_COMMIT);
}

static void put_drive_tables(FILE *to, const struct comparison *comparison)
{
	struct list notes = { .to = to };
	const struct group *group;

	if (is_of_writing_load(comparison))
		put_whole_table(to, comparison);
	else
		for_each_group(group, comparison)
			if (group->phase == LOAD_SEQUENTIAL)
				put_drive_table(to, comparison, group);
	if (!comparison->across)
		tell_others_shares(&(struct teller){ put_item, .data = &notes },
				   comparison);
	end_list(&notes);
}

void load_markdown(FILE *to, const struct timeline *load)
{
	struct list findings = { .to = to };
	SCOPED(comparison, comparison);
	const struct run *run;

	compare(&comparison, load, 1);
	put_drive_tables(to, &comparison);
	for_each_run(run, &comparison)
		put_findings(&findings, run);
	end_list(&findings);
	fprintf(to, "%s in the device by blklat %s.\n",
		is_of_writing_load(&comparison) ?
			"Direct I/O on a file: 1 MiB sequential and 4 KiB random. A commit is a 4 KiB write and an fdatasync, as the program waited. The rest is timed" :
			"Direct reads, timed",
		BLKLAT_VERSION);
}

void report_markdown(FILE *to, const struct comparison *comparison)
{
	struct list list = { .to = to };
	const struct teller teller = { put_item, &list, .takes_marks = true };
	const struct run *run;

	if (!comparison->across)
		tell_program(&teller, comparison->captures);
	end_list(&list);
	list.begun = false;
	put_drive_tables(to, comparison);
	tell_outcome(&teller, comparison);
	end_list(&list);
	put_table(to, comparison);

	list.nesting = true;
	for_each_run(run, comparison) {
		if (comparison->across || run == comparison->runs)
			tell_capture(&teller, run);
		if (comparison->across)
			tell_program(&teller, run->capture);
		tell_gaps(&teller, run->capture, run->disk, run->label);
		put_findings(&list, run);
		tell_slowdowns(&teller, run->judgement, run->disk, run->label,
			       true);
		tell_owners(&teller, run->capture, run->disk);
	}
	end_list(&list);
	if (!comparison->across && comparison->captures->total.event_count)
		put_events(to, &comparison->captures->total);
	fprintf(to,
		"Times are in the device unless called total. By blklat %s.\n",
		BLKLAT_VERSION);
}
