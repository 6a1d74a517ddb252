// SPDX-License-Identifier: GPL-2.0-only
#include "base/json.h"
#include "base/print.h"
#include "base/units.h"
#include "view/program.h"

/* It would be printed as 0%. */
#define NO_SHARE 0.005
/* About what sampling can be off by. */
#define SMALL_SHARE 0.1
#define NEARLY_ALL 0.9
#define MOST 0.67

static const char *const phrases[ACTIVITIES] = {
	[ACTIVITY_READ] = "in reads",
	[ACTIVITY_WRITE] = "in writes",
	[ACTIVITY_SYNC] = "in syncs",
	[ACTIVITY_PAGING] = "in page faults",
	[ACTIVITY_HELD] = "at a limit or a frozen file system",
	[ACTIVITY_CPU] = "was on the CPU",
	[ACTIVITY_RUNNABLE] = "waited for a CPU",
	[ACTIVITY_OTHER] = "slept",
};

/* Fill @order with those from @first to before @end that reach @least, largest first. */
static size_t rank(const struct program *program, enum activity first,
		   enum activity end, double least, enum activity *order)
{
	size_t count = 0, at;

	for (enum activity next = first; next < end; next++) {
		if (program_share(program, next) < least)
			continue;
		for (at = count++;
		     at && program->ns[order[at - 1]] < program->ns[next]; at--)
			order[at] = order[at - 1];
		order[at] = next;
	}
	return count;
}

static const char *joint(size_t index, size_t count)
{
	if (!index)
		return "";
	return index + 1 < count ? ", " : " and ";
}

static void add_kinds(struct words *words, const struct program *program)
{
	double storage = program_storage_share(program), first;
	enum activity order[ACTIVITIES] = {};
	size_t count = rank(program, ACTIVITY_READ, STORAGE_ACTIVITIES,
			    storage * SMALL_SHARE, order);

	first = program_share(program, order[0]) / storage;
	if (first >= MOST) {
		words_add(words, ", %s %s",
			  first >= NEARLY_ALL ? "nearly all" : "mostly",
			  phrases[order[0]]);
		return;
	}
	words_add(words, ": ");
	for (size_t i = 0; i < count; i++)
		words_add(words, "%s%.0f%% %s", joint(i, count),
			  100 * program_share(program, order[i]),
			  phrases[order[i]]);
}

/* @of_wall follows the first share. */
static void add_rest(struct words *words, const struct program *program,
		     const char *lead, const char *of_wall)
{
	enum activity order[ACTIVITIES];
	size_t count =
		rank(program, ACTIVITY_CPU, ACTIVITIES, SMALL_SHARE, order);

	for (size_t i = 0; i < count; i++)
		words_add(words, "%s%s for %.0f%%%s",
			  i ? joint(i, count) : lead, phrases[order[i]],
			  100 * program_share(program, order[i]),
			  i ? "" : of_wall);
	words_add(words, ".");
}

bool program_describe(struct words *words, const struct program *program)
{
	struct label wall = duration(program_wall_ns(program));
	struct label of_wall = label(" of %s", wall.text);
	double storage = program_storage_share(program);
	enum bound bound = program_bound_by(program);

	if (!program_wall_ns(program))
		return false;
	if (!program->name[0])
		words_add(words, "The program ");
	if (bound == BOUND_UNKNOWN) {
		words_add(
			words,
			"was sampled %s in %s, too few to tell where its time went.",
			counted(program->samples, "time").text, wall.text);
	} else if (storage < NO_SHARE) {
		words_add(words, "did not wait for storage");
		add_rest(words, program, ": it ", of_wall.text);
	} else if (storage < SMALL_SHARE) {
		words_add(words, "hardly waited for storage (%.0f%%)",
			  100 * storage);
		add_rest(words, program, ": it ", of_wall.text);
	} else {
		words_add(words, "waited for storage for %s%.0f%%%s",
			  bound == BOUND_STORAGE ? "" : "only ", 100 * storage,
			  of_wall.text);
		add_kinds(words, program);
		add_rest(words, program, ". It ", "");
	}
	return true;
}

void program_print(const struct program *program)
{
	WORDS(words);

	if (!program_describe(&words, program))
		return;
	say(0, "%s%s%s", program->name, program->name[0] ? " " : "",
	    words_text(&words));
	putchar('\n');
}

json_t *program_json(const struct program *program)
{
	static const char *const bounds[] = { NULL, "storage", "cpu",
					      "neither" };
	json_t *shares, *storage;

	if (!program_wall_ns(program))
		return json_null();
	shares = json_pack("{sf}", "storage", program_storage_share(program));
	storage = json_object();
	for (enum activity i = 0; i < ACTIVITIES; i++)
		json_set(i < STORAGE_ACTIVITIES ? storage : shares,
			 activity_keys[i],
			 json_real(program_share(program, i)));
	return json_pack("{so so so so so ss?}", "name",
			 json_text(program->name), "wall_ns",
			 json_figure(program_wall_ns(program)), "samples",
			 json_figure(program->samples), "shares", shares,
			 "storage", storage, "bound_by",
			 bounds[program_bound_by(program)]);
}
