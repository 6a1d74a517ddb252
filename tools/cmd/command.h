/* SPDX-License-Identifier: GPL-2.0-only */
/* What a command is, and how its arguments reach it. */
#ifndef BLKLAT_CMD_COMMAND_H
#define BLKLAT_CMD_COMMAND_H

#include "base/base.h"

/* With room for --help. */
#define MAX_FLAGS 12

/* @value names the flag's argument in the help, and is NULL if it has none. */
struct flag {
	const char *name;
	char letter;
	const char *value;
	const char *help;
};

#define JSON_FLAG { "json", 0, NULL, "print JSON instead of text" }
#define SLICE_FLAGS                                                           \
	{ "since", 0, "T",                                                    \
	  "only from T: 03:00, \"yesterday 23:00\", or an age such as 90m" }, \
		{ "until", 0, "T", "only up to T" }
#define ARGS_SLICE(args) \
	{ args_flag(args, "since"), .until = args_flag(args, "until") }

struct args;

/**
 * struct command - its row in main.c, its help and its flags
 * @name: NULL for the overview
 * @usage: what follows the name
 * @summary: a few words for the list of commands
 * @about: a paragraph for its own help
 * @example: a whole command line
 * @wraps: it takes "-- CMD..."
 * @run: returns the exit status
 */
struct command {
	const char *name;
	const char *usage;
	const char *summary;
	const char *about;
	const char *example;
	struct flag flags[MAX_FLAGS - 1];
	bool wraps;
	int (*run)(const struct args *args);
};

/*
 * @flags are the command's, then --help. They and the two lists end in NULL.
 * @wrapped is itself NULL without a "-- CMD...".
 */
struct args {
	const struct command *command;
	struct flag flags[MAX_FLAGS + 1];
	const char *values[MAX_FLAGS];
	char **operands;
	char **wrapped;
};

/* @argv[0] is skipped. Returns 0, or EXIT_UNABLE once it has said why. */
int args_parse(struct args *args, const struct command *command, int argc,
	       char **argv);
/* A flag's argument, "" if it has none, or NULL if it was not given. */
const char *args_flag(const struct args *args, const char *name);
/* Say what is wrong with the arguments, and point to the help. */
PRINTF_LIKE(2) int args_fail(const struct args *args, const char *format, ...);

void command_help(const struct args *args);

extern const struct command overview_command, hist_command, link_command,
	events_command, check_command, top_command, record_command,
	report_command, metrics_command, set_command;

#endif
