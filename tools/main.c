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
	&hist_command,	 &link_command,	   &events_command,
	&check_command,	 &top_command,	   &record_command,
	&report_command, &metrics_command, &set_command,
};

static const char *nearest_command(const char *word)
{
	uint64_t slips, fewest = UNKNOWN;
	const char *nearest = NULL;

	if (typing_slips(word, "help") != UNKNOWN)
		return "--help";
	if (typing_slips(word, "version") != UNKNOWN)
		return "--version";
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		slips = typing_slips(word, commands[i]->name);
		if (slips < fewest) {
			fewest = slips;
			nearest = commands[i]->name;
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
	const struct command *command = &overview_command;
	struct args args;

	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(commands); i++)
		if (!strcmp(argv[1], commands[i]->name))
			command = commands[i];
	if (command->name) {
		argc--;
		argv++;
	} else if (argc > 1 && suggest_command(argv + 1)) {
		return EXIT_UNABLE;
	}

	if (args_parse(&args, command, argc, argv))
		return EXIT_UNABLE;
	if (!args_flag(&args, "help"))
		return command->run(&args);

	command_help(&args);
	if (command->name)
		return EXIT_FINE;
	printf("\nCommands, each with its own --help:\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-9s %s\n", commands[i]->name, commands[i]->summary);
	return EXIT_FINE;
}

int main(int argc, char **argv)
{
	int status;

	/* For the character set alone: numbers are written one way for all. */
	setlocale(LC_CTYPE, "");
	/* Were one closed, its text would go to the next socket or file opened. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_PATH | O_CLOEXEC);
	status = dispatch(argc, argv);
	return flush_output() ?: status;
}
