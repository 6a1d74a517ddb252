/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples of a program's threads, as its figures for each window. */
#ifndef BLKLAT_SOURCE_SAMPLER_H
#define BLKLAT_SOURCE_SAMPLER_H

#include <jansson.h>

#include "source/family.h"
#include "source/traffic.h"

/**
 * struct sampler - zeroed, it watches nothing; times are on the monotonic clock
 * @figures: since the latest window, and up to @spent_ns
 * @split: the latest sample, taken at @sampled_ns
 * @cost_ns: the CPU time of the sample in hand, outside this process
 * @rounds: how many samples there have been
 * @cgroups: the set of those in which a member was seen
 * @mount_waits: since the caller last emptied them
 * @wants_mounts: the caller may set it: see struct glances
 * @ended: the process that was named has
 */
struct sampler {
	struct family family;
	struct traffic_meter meter;
	struct program figures;
	double split[ACTIVITIES];
	uint64_t spent_ns, sampled_ns, due_ns, cost_ns, rounds;
	json_t *cgroups;
	struct mount_waits mount_waits;
	bool wants_mounts, calls_denied, ended;
};

/* Watch @pid; or, if that is our own, @command, which the caller then starts. */
void sampler_start(struct sampler *sampler, pid_t pid, const char *command);
/* Take a sample if one is due. Returns when the next is, or UNKNOWN for never. */
uint64_t sampler_run(struct sampler *sampler);
/* The figures since the call before. */
struct program sampler_take(struct sampler *sampler);
/* In the cgroup v2 at @path, as /proc/PID/cgroup has it, or in one below. */
bool sampler_saw_cgroup(const struct sampler *sampler, const char *path);
void sampler_free(struct sampler *sampler);

#endif
