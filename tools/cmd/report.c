// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/print.h"
#include "capture/history.h"
#include "capture/read.h"
#include "cmd/command.h"
#include "report/report.h"

/* "--html a.jsonl b.jsonl", with OUT forgotten, must not cost a capture. */
static bool may_overwrite(const char *path)
{
	char start[sizeof(REPORT_PAGE_START)] = "";
	struct stat status;
	FILE *file;

	if (stat(path, &status))
		return true;
	if (!S_ISREG(status.st_mode) || !status.st_size)
		return !S_ISBLK(status.st_mode);
	file = file_open(path);
	if (!file)
		return false;
	start[fread(start, 1, sizeof(start) - 1, file)] = '\0';
	fclose(file);
	return !strcmp(start, REPORT_PAGE_START);
}

static void put_page(FILE *file, const void *report)
{
	report_html(file, report);
}

static bool has_names(const struct timeline *captures, size_t count)
{
	const struct timeline *capture;
	const struct disk *disk;

	for_each(capture, captures, count) {
		if (capture->total.program.name[0])
			return true;
		for_each_disk(disk, &capture->total)
			if (disk_has_names(disk))
				return true;
	}
	return false;
}

static int explain_unwritable(const char *path, int error)
{
	fail("cannot write %s: %s", path, file_error(error));
	if (error == ETIME)
		return remedy(FILE_TRY_LATER);
	return remedy(
		"Name a file in a directory that you may write to, and that has room.");
}

/* A pipe or a device; or a link to a file that this creates. */
static int fill_special(const char *path, enum file_access access,
			const struct comparison *report)
{
	FILE *file = fopen(path, "we");

	if (file)
		file_claim(fileno(file), access);
	return file_fill(file, put_page, report);
}

static int write_page(const struct comparison *report, const char *path,
		      bool names)
{
	enum file_access access = names ? FILE_FOR_USER_ALONE : FILE_FOR_USER;
	char real[PATH_MAX];
	const char *target;
	struct stat old;
	int error;

	if (!strcmp(path, "-")) {
		if (names)
			file_claim(STDOUT_FILENO, access);
		put_page(stdout, report);
		return 0;
	}
	target = realpath(path, real) ?: path;
	if (!lstat(target, &old) && !S_ISREG(old.st_mode))
		error = fill_special(path, access, report);
	else
		error = file_replace(target, access, put_page, report);
	return error ? explain_unwritable(path, error) : 0;
}

static int show(const struct timeline *captures, size_t count,
		const struct args *args)
{
	struct comparison report;
	const char *page = args_flag(args, "html");
	int status = 0;

	compare(&report, captures, count);
	if (page)
		status = write_page(&report, page, has_names(captures, count));
	else if (args_flag(args, "json"))
		json_print(report_json(&report));
	else if (args_flag(args, "markdown"))
		report_markdown(stdout, &report);
	else
		report_print(&report, args_flag(args, "verbose"));
	comparison_free(&report);
	return status;
}

static int load_history(struct timeline *history)
{
	int error;

	history->dated = true;
	error = history_read(history);
	if (error == ENOENT && history->slice.fault)
		fail("\"%s\" %s", history->slice.faulty, history->slice.fault);
	if (error == ENOENT || (!error && !history->slice.kept.to_ns)) {
		fail("there is no history in %s, or not yet", history->name);
		return remedy(
			"Switch it on with \"sudo systemctl enable --now blklat-history\", or run \"sudo blklat record --history\".");
	}
	if (!error)
		return 0;
	fail("cannot read the history in %s: %s", history->name,
	     file_error(error));
	if (error == EACCES)
		return remedy("It holds the names of programs, so use sudo.");
	return remedy("%s", error == ETIME ?
				    FILE_TRY_LATER :
				    "Check the directory and its disk.");
}

static int load(struct timeline *capture, const char *path,
		const struct args *args)
{
	const char *disk = args_flag(args, "disk");
	struct stat file;
	bool is_history = !args->operands[0] ||
			  (file_answers(path, false) && !stat(path, &file) &&
			   S_ISDIR(file.st_mode));

	*capture = (struct timeline){
		.name = path,
		.only_disk = disk ? basename(disk) : NULL,
		.named = true,
		.slice = ARGS_SLICE(args),
		.dated = args_flag(args, "since") || args_flag(args, "until"),
	};
	capture->slice.margin_ns = AROUND_NS;
	if (is_history ? load_history(capture) : capture_load(capture))
		return EXIT_UNABLE;
	if (capture->dated &&
	    slice_explain(&capture->slice, capture->name,
			  (struct period){ capture->start_time_ns,
					   capture->total.time_ns }))
		return EXIT_UNABLE;
	if (capture->total.disk_count)
		return 0;
	fail("%s has no disk%s%s", capture->name, disk ? " called " : "",
	     disk ? disk : "");
	return remedy("%s",
		      disk ? "Leave out --disk to see those that it has." :
			     "Record again while \"blklat\" lists one.");
}

static int check_args(const struct args *args)
{
	const char *page = args_flag(args, "html");
	int formats = !!page + !!args_flag(args, "json") +
		      !!args_flag(args, "markdown");
	size_t from_input = 0;

	if (formats > 1)
		return args_fail(
			args, "give only one of --json, --markdown and --html");
	if (page && strcmp(page, "-") != 0 && !file_answers(page, false))
		return explain_unwritable(page, ETIME);
	if (page && strcmp(page, "-") != 0 && !may_overwrite(page)) {
		fail("%s exists, and is not a page that blklat wrote", page);
		return remedy(
			"Give --html the name of a new file, such as report.html.");
	}
	if (!args->operands[0] && !args_flag(args, "since") &&
	    !args_flag(args, "until"))
		return args_fail(
			args,
			"name a capture, or - for standard input, or give --since for the history");
	for (char **path = args->operands; *path; path++)
		from_input += !strcmp(*path, "-");
	if (from_input > 1)
		return args_fail(args, "standard input can be read only once");
	return 0;
}

static int run(const struct args *args)
{
	struct timeline *captures = NULL;
	int status = check_args(args);
	size_t count = 0;
	char *history[] = { HISTORY_PATH, NULL };
	char **path = args->operands[0] ? args->operands : history;

	for (; !status && *path; path++)
		status = load(APPEND(captures, count), *path, args);
	if (!status)
		status = show(captures, count, args);
	while (count)
		timeline_free(&captures[--count]);
	free(captures);
	return status;
}

const struct command report_command = {
	.name = "report",
	.usage = "[FILE...] [--since T] [--until T] [--disk NAME] [-v] [--json | --markdown | --html OUT]",
	.summary = "explain a capture or the history, or compare captures",
	.about = "One capture gives the answer that check would have, and when the disk slowed down. Several give the busiest disk of each side by side, with ratios to the first. A FILE of - is standard input. With --since and no FILE it reads the history, as it does a FILE that is a directory. It needs no module.",
	.example = "blklat report gen2.jsonl gen3.jsonl --html compare.html",
	.flags = {
		{ "disk", 0, "NAME", "only this disk, such as nvme0n1" },
		SLICE_FLAGS,
		{ "verbose", 'v', NULL, "also list each check, the link, the full tables and the events" },
		JSON_FLAG,
		{ "markdown", 0, NULL, "print Markdown, for a forum or a bug report" },
		{ "html", 0, "OUT", "write a self-contained page with charts" },
	},
	.run = run,
};
