// SPDX-License-Identifier: GPL-2.0-only
#include "model/program.h"

/* Half a second's. With fewer, a share of a half is often off by 20 points. */
#define MIN_SAMPLES 10
/* Decades, and so low that no sum of a damaged capture's figures overflows. */
#define MAX_FIGURE ((uint64_t)INT64_MAX / ACTIVITIES)

const char *const activity_keys[ACTIVITIES + 1] = { "read",	"write", "sync",
						    "paging",	"held",	 "cpu",
						    "runnable", "other" };

void program_accumulate(struct program *sum, const struct program *window)
{
	if (window->name[0])
		COPY_TEXT(sum->name, window->name);
	sum->samples = min_u64(sum->samples + window->samples, MAX_FIGURE);
	for (size_t i = 0; i < ACTIVITIES; i++)
		sum->ns[i] = min_u64(sum->ns[i] + window->ns[i], MAX_FIGURE);
}

void program_spend(struct program *program, uint64_t ns, const double *split)
{
	uint64_t left_ns = ns, part_ns;

	for (size_t i = 0; i < ACTIVITY_OTHER; i++) {
		part_ns = min_u64((uint64_t)((double)ns * split[i]), left_ns);
		program->ns[i] += part_ns;
		left_ns -= part_ns;
	}
	program->ns[ACTIVITY_OTHER] += left_ns;
}

static uint64_t sum_ns(const struct program *program, size_t count)
{
	uint64_t ns = 0;

	while (count)
		ns += program->ns[--count];
	return ns;
}

uint64_t program_wall_ns(const struct program *program)
{
	return sum_ns(program, ACTIVITIES);
}

static double share_of_wall(const struct program *program, uint64_t ns)
{
	return ns ? (double)ns / (double)program_wall_ns(program) : 0;
}

double program_share(const struct program *program, enum activity activity)
{
	return share_of_wall(program, program->ns[activity]);
}

double program_storage_share(const struct program *program)
{
	return share_of_wall(program, sum_ns(program, STORAGE_ACTIVITIES));
}

enum bound program_bound_by(const struct program *program)
{
	uint64_t storage = sum_ns(program, STORAGE_ACTIVITIES);
	uint64_t cpu =
		program->ns[ACTIVITY_CPU] + program->ns[ACTIVITY_RUNNABLE];
	uint64_t other = program->ns[ACTIVITY_OTHER];

	if (program->samples < MIN_SAMPLES || !program_wall_ns(program))
		return BOUND_UNKNOWN;
	if (storage >= max_u64(cpu, other))
		return BOUND_STORAGE;
	return cpu >= other ? BOUND_CPU : BOUND_NEITHER;
}
