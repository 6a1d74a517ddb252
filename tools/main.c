// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "base/print.h"
#include "base/spelling.h"
#include "cmd/command.h"
#include "source/sysfs.h"

/* Dispatch and help both walk this, so a new command is a file and a row. */
static const struct command *const commands[] = {
	&hist_command,	 &link_command,
	&events_command, &check_command,
	&top_command,	 &record_command,
	&report_command, &metrics_command,
	&set_command,	 NULL,
};

static void list_commands(void)
{
	const struct command *const *command;

	printf("\nCommands, each with its own --help:\n");
	for (command = commands; *command; command++)
		printf("  %-9s %s\n", (*command)->name, (*command)->summary);
}

static const char *nearest_command(const char *word)
{
	const struct command *const *row;
	uint64_t slips, fewest = UNKNOWN;
	const char *nearest = NULL;

	if (typing_slips(word, "help") != UNKNOWN)
		return "--help";
	if (typing_slips(word, "version") != UNKNOWN)
		return "--version";
	for (row = commands; *row; row++) {
		slips = typing_slips(word, (*row)->name);
		if (slips < fewest) {
			fewest = slips;
			nearest = (*row)->name;
		}
	}
	return nearest;
}

/* The overview would take a mistyped or misplaced command for a disk. */
static int suggest_command(char **words)
{
	const char *meant;

	for (; *words && strcmp(*words, "--") != 0; words++) {
		if (**words == '-' || strchr(*words, '/'))
			continue;
		meant = nearest_command(*words);
		if (!meant || sysfs_exists(SYS_BLOCK "/%s", *words))
			continue;
		if (!strcmp(*words, meant))
			fail("the command must come first");
		else
			fail("no such command or disk: %s", *words);
		return remedy("Did you mean \"blklat %s\"?", meant);
	}
	return 0;
}

static int dispatch(int argc, char **argv)
{
	const struct command *command = &overview_command, *const * row;
	struct args args;

	for (row = commands; argc > 1 && *row; row++)
		if (!strcmp(argv[1], (*row)->name))
			command = *row;
	if (command->name) {
		argc--;
		argv++;
	} else if (argc > 1 && suggest_command(argv + 1)) {
		return EXIT_UNABLE;
	}

	if (args_parse(&args, command, argc, argv))
		return EXIT_UNABLE;
	if (!args.help)
		return command->run(&args);

	command_help(command);
	if (!command->name)
		list_commands();
	return EXIT_FINE;
}

int main(int argc, char **argv)
{
	int status, fd;

	/* For the character set alone: numbers are written one way for all. */
	setlocale(LC_CTYPE, "");
	/* Were one closed, its text would go to the next socket or file opened. */
	for (fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_PATH | O_CLOEXEC);
	status = dispatch(argc, argv);
	return flush_output() ?: status;
}
