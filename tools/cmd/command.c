// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <string.h>

#include "base/print.h"
#include "base/words.h"
#include "cmd/command.h"

/* getopt_long() returns this plus the flag's index for a long flag. */
#define FIRST_LONG 256
#define HELP_COLUMN 24

int args_fail(const struct args *args, const char *format, ...)
{
	const char *name = args->command->name;
	WORDS(cause);

	WORDS_FORMAT(&cause, format);
	fail("%s", words_text(&cause));
	return remedy("See \"blklat %s%s--help\".", name ?: "",
		      name ? " " : "");
}

static int split_off_wrapped(struct args *args, int *argc, char **argv)
{
	for (int i = 1; args->command->wraps && i < *argc; i++) {
		if (strcmp(argv[i], "--") != 0)
			continue;
		if (!argv[i + 1])
			return args_fail(args, "no command follows --");
		args->wrapped = &argv[i + 1];
		argv[i] = NULL;
		*argc = i;
	}
	return 0;
}

static int index_of(const struct flag *flags, int option)
{
	for (int i = 0; flags[i].name; i++)
		if (option == FIRST_LONG + i ||
		    (option && option == flags[i].letter))
			return i;
	return -1;
}

/*
 * getopt_long() takes any prefix of a flag. Scripts would come to rely on one,
 * and the next flag to be added would break them.
 */
static bool is_abbreviated(const struct flag *flag, const char *word)
{
	return strcspn(word + 2, "=") != strlen(flag->name);
}

static int take_option(struct args *args, int option, char **argv)
{
	bool refused = option == '?' || option == ':';
	int index = index_of(args->flags, refused ? optopt : option);
	const char *word = argv[optind - 1];
	const struct flag *flag;

	if (index < 0 && optopt)
		return args_fail(args, "unknown option -%c", optopt);
	if (index < 0)
		return args_fail(args, "unknown option %s", word);

	flag = &args->flags[index];
	if (refused)
		return args_fail(args, "--%s %s", flag->name,
				 flag->value ? "needs a value" :
					       "takes no value");
	if (optarg == word)
		word = argv[optind - 2];
	if (option >= FIRST_LONG && is_abbreviated(flag, word))
		return args_fail(args, "unknown option %s; did you mean --%s?",
				 word, flag->name);

	if (flag->value && args->values[index] &&
	    strcmp(args->values[index], optarg) != 0)
		return args_fail(args,
				 "--%s takes one value, not both %s and %s",
				 flag->name, args->values[index], optarg);

	args->values[index] = flag->value ? optarg : "";
	return 0;
}

int args_parse(struct args *args, const struct command *command, int argc,
	       char **argv)
{
	struct option options[MAX_FLAGS + 1] = {};
	struct flag *flag = args->flags;
	WORDS(letters);
	int option;

	*args = (struct args){ .command = command };
	if (split_off_wrapped(args, &argc, argv))
		return EXIT_UNABLE;
	memcpy(args->flags, command->flags, sizeof(command->flags));
	while (flag->name)
		flag++;
	*flag = (struct flag){ "help", 'h', NULL, "show this help" };

	words_add(&letters, ":");
	for (int i = 0; args->flags[i].name; i++) {
		flag = &args->flags[i];
		options[i] = (struct option){ flag->name, !!flag->value, NULL,
					      FIRST_LONG + i };
		if (flag->letter)
			words_add(&letters, flag->value ? "%c:" : "%c",
				  flag->letter);
	}

	optind = 0;
	while ((option = getopt_long(argc, argv, words_text(&letters), options,
				     NULL)) != -1)
		if (take_option(args, option, argv))
			return EXIT_UNABLE;
	args->operands = argv + optind;
	return 0;
}

const char *args_flag(const struct args *args, const char *name)
{
	for (int i = 0; args->flags[i].name; i++)
		if (!strcmp(args->flags[i].name, name))
			return args->values[i];
	return NULL;
}

void command_help(const struct args *args)
{
	const struct command *command = args->command;
	int column = printf("Usage: blklat%s%s ", command->name ? " " : "",
			    command->name ?: "");

	say_from(column, column, "%s", command->usage);
	putchar('\n');
	say(0, "%s", command->about);

	printf("\nOptions:\n");
	for (const struct flag *flag = args->flags; flag->name; flag++) {
		column = flag->letter ? printf("  -%c, ", flag->letter) :
					printf("      ");
		column += printf("--%s %s", flag->name, flag->value ?: "");
		do
			putchar(' ');
		while (++column < HELP_COLUMN);
		say_from(column, HELP_COLUMN, "%s", flag->help);
	}
	printf("\nExample:\n  %s\n", command->example);
}
