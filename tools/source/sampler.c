// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "source/glance.h"
#include "source/sampler.h"
#include "source/sysfs.h"

#define MEAN_GAP_NS (50 * NS_PER_MS)
/* Rest over so many times a sample's cost: under 2% of a CPU, with our wakeups. */
#define REST_FACTOR 64
/* Later than any deadline makes us. We were stopped, and did not watch. */
#define STOPPED_NS (10 * NS_PER_S)
#define CGROUP_EVERY_NS (250 * NS_PER_MS)
#define MAX_CGROUPS 4096
/* A thread that sleeps gains children only as orphans, so it is asked seldom. */
#define ORPHANS_EVERY 16

/* One sample. It stands for the @gap_ns that end at @now_ns. */
struct round {
	struct sampler *sampler;
	uint64_t now_ns, gap_ns;
	double split[ACTIVITIES];
	struct mount_waits mount_waits;
};

/* What a process did in the gap. @bytes may be UNKNOWN. */
struct doings {
	uint64_t bytes, wakes;
};

/* Even gaps could keep step with a program's own timer. */
static uint64_t uneven(uint64_t mean_ns)
{
	return (uint64_t)((double)mean_ns * (0.5 + drand48()));
}

void sampler_start(struct sampler *sampler, pid_t pid, const char *command)
{
	char *name = sampler->figures.name;

	*sampler = (struct sampler){
		.cgroups = must(json_object()),
		.calls_denied = yama_denies_calls(),
	};
	family_open(&sampler->family, pid);
	if (command)
		COPY_TEXT(sampler->figures.name, basename(command));
	else
		sysfs_read(name, sizeof(sampler->figures.name), "/proc/%d/comm",
			   pid);
	sampler->spent_ns = monotonic_ns();
	sampler->sampled_ns = sampler->spent_ns;
	sampler->due_ns = sampler->spent_ns + uneven(MEAN_GAP_NS) / 2;
}

static void read_schedstat(const struct round *round, pid_t pid,
			   struct thread *thread)
{
	struct schedstat totals;
	char text[80], *rest;

	sysfs_read_all(text, sizeof(text), "/proc/%d/task/%d/schedstat", pid,
		       thread->id);
	totals.run_ns = strtoull(text, &rest, 10);
	totals.delay_ns = strtoull(rest, &rest, 10);
	totals.turns = strtoull(rest, &rest, 10);
	awake_time_update(&thread->time, &totals, round->gap_ns);
}

/* One that has not run since it was seen asleep is still in the same wait. */
static bool is_stirring(const struct thread *thread)
{
	return thread->time.ran || thread->state == 'R' || thread->vague;
}

/* Returns whether any is stirring. Only then can there be new ones. */
static bool update_threads(const struct round *round, struct member *member)
{
	bool stirring = !member->thread_count;
	struct thread *thread;

	for_each(thread, member->threads, member->thread_count) {
		read_schedstat(round, member->pid, thread);
		stirring |= is_stirring(thread);
	}
	if (!stirring)
		return false;
	member_list_threads(member);
	for_each(thread, member->threads, member->thread_count)
		if (!thread->state)
			read_schedstat(round, member->pid, thread);
	return true;
}

static void note_glance(struct member *member, struct thread *thread,
			const struct glance *glance)
{
	thread->state = glance->state;
	thread->vague = glance->vague;
	if (!glance->wait.state)
		return;
	/* One that ended too soon to be read is most likely as the one before. */
	if (!glance->vague || glance->wait.state != thread->wait.state)
		thread->wait = glance->wait;
	thread->wait.faulting = thread->time.known &&
				glance->major_faults > thread->major_faults;
	thread->major_faults = glance->major_faults;
	thread->time.since_wait = 0;
	member->is_async |= wait_is_async(&thread->wait);
}

static void note_bytes(struct member *member, const struct glances *all,
		       struct doings *doings)
{
	uint64_t written = excess(all->written, member->written);
	uint64_t bytes = excess(all->read, member->read) + written;

	doings->bytes = all->read == UNKNOWN ? UNKNOWN : bytes;
	if (all->read == UNKNOWN || !bytes)
		return;
	member->read = all->read;
	member->written = all->written;
	member->write_part = (double)written / (double)bytes;
	member->has_direction = true;
}

static bool is_another_process(struct member *member,
			       const struct glance *glance)
{
	if (glance->thread != member->pid || !glance->start)
		return false;
	member->start = member->start ?: glance->start;
	return member->start != glance->start;
}

/* Look at as many of the threads from @next as one call takes; return the next. */
static size_t glance_from(const struct round *round, struct member *member,
			  size_t next, struct glances *all)
{
	struct thread *threads[MAX_GLANCES], *thread;
	size_t count = 0;

	for (; next < member->thread_count && count < MAX_GLANCES; next++) {
		thread = &member->threads[next];
		if (!is_stirring(thread))
			continue;
		threads[count] = thread;
		all->list[count++] = (struct glance){
			thread->id, .doubted = awake_time_is_overdrawn(
					    &thread->time, round->gap_ns)
		};
	}
	if (!count)
		return next;
	all->count = count;
	glances_take(all);
	round->sampler->cost_ns += all->cost_ns;
	for (size_t i = 0; i < count; i++) {
		note_glance(member, threads[i], &all->list[i]);
		if (is_another_process(member, &all->list[i]))
			member->thread_count = 0;
	}
	return next;
}

static struct doings glance_at_member(const struct round *round,
				      struct member *member)
{
	struct sampler *sampler = round->sampler;
	struct doings doings = {};
	static struct glances all;
	struct thread *thread;
	size_t kept = 0;

	all.pid = member->pid;
	all.wants_bytes = member->is_async;
	all.wants_cgroup = round->now_ns >= member->cgroup_due_ns;
	all.wants_mounts = sampler->wants_mounts;
	all.calls_denied = sampler->calls_denied;
	for (size_t next = 0; next < member->thread_count;)
		next = glance_from(round, member, next, &all);
	sampler->calls_denied = all.calls_denied;

	for_each(thread, member->threads, member->thread_count) {
		if (!thread->state)
			continue;
		doings.wakes += thread->time.totals.turns ? thread->time.wakes :
							    1;
		member->threads[kept++] = *thread;
	}
	member->thread_count = kept;
	if (!kept)
		return doings;
	note_bytes(member, &all, &doings);
	if (all.wants_cgroup)
		member->cgroup_due_ns = round->now_ns + CGROUP_EVERY_NS;
	if (all.cgroup[0] && json_object_size(sampler->cgroups) < MAX_CGROUPS)
		json_object_set_new_nocheck(sampler->cgroups, all.cgroup,
					    json_true());
	return doings;
}

static const struct traffic *traffic_of(const struct round *round)
{
	return traffic_read(&round->sampler->meter, round->now_ns);
}

static void add_mount_wait(struct mount_waits *waits, struct mount_wait more)
{
	struct mount_wait *wait;

	for_each(wait, waits->list, waits->count) {
		if (wait->mount_id == more.mount_id &&
		    wait->wchan == more.wchan) {
			wait->ns += more.ns;
			return;
		}
	}
	*APPEND(waits->list, waits->count) = more;
}

static void count_thread(struct round *round, struct member *member,
			 struct thread *thread, bool did_io)
{
	double asleep = awake_time_spend(&thread->time, thread->state == 'R',
					 round->gap_ns, round->split);
	struct wait_clues clues = { .write_part = member->write_part };
	const struct wait *wait = &thread->wait;

	if (!asleep || !wait_may_be_storage(wait))
		return;
	if (!member->has_direction)
		clues.write_part = traffic_of(round)->write_part;
	if (wait_is_async(wait))
		clues.in_flight = flight_spend(
			&member->flight, traffic_of(round),
			(uint64_t)(asleep * (double)round->gap_ns));
	else if (wait->wchan == WCHAN_UNKNOWN)
		clues.disks_busy = did_io || traffic_of(round)->busy;
	wait_classify(wait, &clues, asleep, round->split);
	if (wait->mount_id || wait_is_for_layer(wait))
		add_mount_wait(
			&round->mount_waits,
			(struct mount_wait){ wait->mount_id, wait->wchan,
					     asleep * (double)round->gap_ns });
}

static void sample_member(struct round *round, struct member *member)
{
	struct doings doings = {};
	struct thread *thread;

	if (update_threads(round, member))
		doings = glance_at_member(round, member);
	if (member->is_async && (doings.wakes || member->flight.pending))
		flight_update(&member->flight, doings.bytes, doings.wakes,
			      traffic_of(round), round->gap_ns);
	for_each(thread, member->threads, member->thread_count)
		count_thread(round, member, thread,
			     doings.bytes && doings.bytes != UNKNOWN);
}

static void walk(struct round *round)
{
	struct family *family = &round->sampler->family;
	uint64_t rounds = round->sampler->rounds++;
	const struct thread *thread;
	struct member member;

	family_begin_walk(family);
	for (size_t i = 0; i < family->count; i++) {
		sample_member(round, &family->members[i]);
		member = family->members[i];
		for_each(thread, member.threads, member.thread_count)
			if (thread->time.ran ||
			    (rounds + thread->id) % ORPHANS_EVERY == 0)
				family_adopt_children(family, member.pid,
						      thread->id);
		/* It ended between our look at its parent and this one. */
		if (i >= family->sorted && !member.thread_count)
			round->split[ACTIVITY_CPU]++;
	}
	family_end_walk(family);
}

static bool has_ended(const struct family *family)
{
	const struct member *root = family_find(family, family->root);

	if (!root)
		return family->root != getpid();
	return root->thread_count == 1 && root->threads->state == 'Z';
}

/* The time up to @now_ns goes to the latest sample. */
static void spend_until(struct sampler *sampler, uint64_t now_ns)
{
	uint64_t watched_ns = now_ns > sampler->due_ns + STOPPED_NS ?
				      sampler->due_ns :
				      now_ns;

	program_spend(&sampler->figures, excess(watched_ns, sampler->spent_ns),
		      sampler->split);
	sampler->spent_ns = now_ns;
}

static void share_out(struct round *round)
{
	struct sampler *sampler = round->sampler;
	double threads = sample_share_out(round->split);
	struct mount_wait *wait;

	memcpy(sampler->split, round->split, sizeof(round->split));
	sampler->figures.samples++;
	for_each(wait, round->mount_waits.list, round->mount_waits.count) {
		wait->ns /= threads;
		add_mount_wait(&sampler->mount_waits, *wait);
	}
}

uint64_t sampler_run(struct sampler *sampler)
{
	struct round round = { sampler, .now_ns = monotonic_ns() };
	uint64_t cpu_ns, rest_ns;

	if (!sampler->family.root)
		return UNKNOWN;
	if (round.now_ns < sampler->due_ns)
		return sampler->due_ns;

	cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	sampler->cost_ns = 0;
	round.gap_ns = round.now_ns - sampler->sampled_ns;
	walk(&round);
	sampler->ended = has_ended(&sampler->family);
	if (!sampler->ended)
		share_out(&round);
	free(round.mount_waits.list);
	spend_until(sampler, round.now_ns);

	cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns + sampler->cost_ns;
	rest_ns = REST_FACTOR * cpu_ns;
	sampler->sampled_ns = round.now_ns;
	sampler->due_ns =
		monotonic_ns() +
		max_u64(uneven(MEAN_GAP_NS), rest_ns + uneven(rest_ns / 4));
	return sampler->due_ns;
}

struct program sampler_take(struct sampler *sampler)
{
	struct program figures;

	if (sampler->family.root)
		spend_until(sampler, monotonic_ns());
	figures = sampler->figures;
	sampler->figures.samples = 0;
	memset(sampler->figures.ns, 0, sizeof(figures.ns));
	return figures;
}

bool sampler_saw_cgroup(const struct sampler *sampler, const char *path)
{
	size_t length = strcmp(path, "/") ? strlen(path) : 0;
	const json_t *unused;
	const char *seen;

	json_object_foreach(sampler->cgroups, seen, unused)
		if (*path && !strncmp(seen, path, length) &&
		    (!seen[length] || seen[length] == '/'))
			return true;
	return false;
}

void sampler_free(struct sampler *sampler)
{
	family_free(&sampler->family);
	traffic_meter_free(&sampler->meter);
	json_decref(sampler->cgroups);
	free(sampler->mount_waits.list);
}
