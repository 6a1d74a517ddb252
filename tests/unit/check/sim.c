// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "capture/read.h"
#include "capture/write.h"
#include "check/sim.h"

#define MAX_DEPTH 256
#define GIB (1ULL << 30)

struct timeline simulated;

static struct state {
	struct sim sim;
	unsigned short random[3];
	struct snapshot window;
	double next[5][MAX_DEPTH], done[MAX_DEPTH];
	double now, host, host_until, mood, mood_until;
	uint64_t served, offsets[5];
	/* The request in hand, and the latest time in which none completed. */
	double issued, start, end, patience;
	double silent_from, silent_to, stalled_to;
} state;

static struct {
	struct capture_writer writer;
	struct words text;
} capture;

static void record(char *line)
{
	words_add(&capture.text, "%s", line);
	free(line);
}

static uint64_t ns(double seconds)
{
	return (uint64_t)(seconds * 1e9);
}

/* A capture has its times to the microsecond. */
static uint64_t wall(double seconds)
{
	return NOW + ns(seconds) / US * US;
}

static double scatter(double deviation)
{
	return exp(deviation * sqrt(-2 * log(1 - erand48(state.random))) *
		   cos(2 * M_PI * erand48(state.random)));
}

static void open_window(void)
{
	struct snapshot *window = &state.window;
	struct disk *one;
	int32_t mc = (int32_t)(40000 + 1000 * state.sim.warming_c * state.now /
					       state.sim.seconds);

	*window = (struct snapshot){ .has_events = true, .instance = 1 };
	one = APPEND(window->disks, window->disk_count);
	*one = (struct disk){ 1, .name = "sda", .enabled = true,
			      .slow_ns = ns(state.sim.slow_ms / 1e3),
			      .temperature = { SENSOR_READ, mc, mc, mc } };
	one->sectors = (GIB + (state.sim.jobs->range ?: 64 * GIB)) / 512;
	one->queue.known[QUEUE_NR_REQUESTS] = true;
	one->queue.values[QUEUE_NR_REQUESTS] = state.sim.tags;
}

static void count_busy(double from, double to)
{
	state.window.disks->busy_ns += ns(fmax(to - fmax(from, state.now), 0));
}

static void note_unfinished(double now)
{
	struct trouble *trouble = &state.window.disks->trouble;

	if (state.end <= now)
		return;
	count_busy(state.start, now);
	trouble->stuck = now - state.start > state.patience;
	trouble->oldest_stuck_ns = trouble->stuck ? ns(now - state.issued) : 0;
}

static void close_window(double length)
{
	struct snapshot *window = &state.window;
	bool unseen = state.now >= state.sim.gap[0] &&
		      state.now < state.sim.gap[1];

	note_unfinished(state.now + length);
	state.now += length;
	window->clock_ns = ns(state.now);
	window->time_ns = wall(state.now);
	disk_sum_sizes(window->disks);
	if (unseen || !length) {
		snapshot_free(window);
		open_window();
		window->clock_ns = ns(state.now);
		window->time_ns = wall(state.now);
		if (state.sim.dress)
			state.sim.dress(window);
		if (state.sim.recorded && !length)
			record(capture_header(&capture.writer, window,
					      ns(state.sim.interval), true));
		timeline_start(&simulated, window);
	} else {
		window->disks->window_ns =
			window->clock_ns - simulated.total.clock_ns;
		if (state.sim.dress)
			state.sim.dress(window);
		if (state.sim.recorded)
			record(capture_line(&capture.writer, window));
		timeline_add(&simulated, window);
	}
	snapshot_free(window);
	open_window();
}

static void pass_time(double until)
{
	if (!state.now && state.sim.interval - state.sim.phase <= until)
		close_window(state.sim.interval - state.sim.phase);
	while (state.now && state.now + state.sim.interval <= until)
		close_window(state.sim.interval);
}

static void note(struct hist *hist, double seconds)
{
	if (!hist->count || ns(seconds) < hist->min_ns)
		hist->min_ns = ns(seconds);
	hist->max_ns = max_u64(hist->max_ns, ns(seconds));
	hist->sum_ns += ns(seconds);
	hist_add_bucket(hist, blklat_bucket(ns(seconds)), 1);
}

static double dragged(const struct drag *drag, double start, uint64_t offset)
{
	double at = drag->every ? fmod(start, drag->every) : start;

	if (offset >= drag->from_byte && offset < drag->to_byte)
		return drag->factor;
	if (at < drag->from || at >= drag->to)
		return 1;
	if (at >= drag->from + drag->slide)
		return drag->factor;
	return 1 /
	       (1 - (1 - 1 / drag->factor) * (at - drag->from) / drag->slide);
}

static double mood(double start)
{
	const struct moods *moods = &state.sim.moods;

	if (!moods->factor || start < moods->from)
		return 1;
	if (start >= state.mood_until) {
		state.mood = erand48(state.random) < moods->share ?
				     moods->factor :
				     1;
		state.mood_until =
			start + moods->seconds * (0.5 + erand48(state.random));
	}
	return state.mood;
}

static double service(const struct job *job, double start, uint64_t offset)
{
	double seconds = state.sim.base_ms / 1e3 + job->bytes / 100e6;

	if (start >= state.host_until) {
		state.host = sqrt(state.host) * scatter(state.sim.noise);
		state.host_until = start + 1;
	}
	seconds *= dragged(&state.sim.drag, start, offset) *
		   dragged(&state.sim.also, start, offset) * mood(start);
	return seconds * state.host * scatter(0.02 + state.sim.noise);
}

/* When the request that is @back places ahead was done. */
static double done_ahead(unsigned int back)
{
	return state.done[(state.served + MAX_DEPTH - back) % MAX_DEPTH];
}

static double delay(double start)
{
	struct freeze *freeze = &state.sim.freeze;

	if (freeze->seconds && start >= freeze->at) {
		freeze->at += freeze->every ?: INFINITY;
		return freeze->seconds;
	}
	return start - done_ahead(1) >= 0.1 ? state.sim.wake : 0;
}

/* As the module does: each request is set against the latest silence. */
static double count_stall(const struct job *job, double issued)
{
	struct trouble *trouble = &state.window.disks->trouble;
	double waited = state.silent_to - fmax(state.silent_from, issued);

	if (waited > state.sim.slow_ms / 1e3 && !op_is_bulk(job->op)) {
		trouble->stalls += state.stalled_to != state.silent_to;
		state.stalled_to = state.silent_to;
		trouble->longest_stall_ns =
			max_u64(trouble->longest_stall_ns, ns(waited));
		trouble->last_stall_ns = wall(state.silent_to);
	}
	return waited;
}

static void log_slow(const struct job *job, uint64_t offset, double queued,
		     double issued, double start, double done)
{
	struct event *event =
		APPEND(state.window.events, state.window.event_count);
	struct trouble *trouble = &state.window.disks->trouble;
	double silent = count_stall(job, issued);

	*event = (struct event){ BLKLAT_EVENT_KIND_SLOW,
				 wall(done),
				 "sda",
				 .op = job->op,
				 .sector = (GIB + offset) / 512,
				 .partition = 2,
				 .bytes = job->bytes,
				 .device_ns = ns(done - issued),
				 .queue_ns = ns(issued - queued),
				 .idle_ns = ns(start - done_ahead(1)),
				 .silent_ns = ns(fmax(done - start, silent)) };
	if (!op_is_bulk(job->op) && done - issued >= 0.25)
		trouble->last_long_ns = event->time_ns;
	trouble->slow++;
	trouble->last_slow_ns = event->time_ns;
}

static void take_in_hand(const struct job *job, double issued, double start,
			 double done)
{
	state.issued = issued;
	state.start = start;
	state.end = done;
	state.patience = fmax(state.sim.slow_ms,
			      op_is_bulk(job->op) ? BLKLAT_BULK_STUCK_MS : 0) /
			 1e3;
	if (done - done_ahead(1) > state.sim.slow_ms / 2e3) {
		state.silent_from = done_ahead(1);
		state.silent_to = done;
	}
}

/* Returns when it is done. */
static double serve_one(size_t index, double asked)
{
	const struct job *job = &state.sim.jobs[index];
	uint64_t range = job->range ?: 64 * GIB, offset;
	double queued = asked, issued = asked, start = asked, done;
	struct op_stats *stats;

	offset = job->random ? nrand48(state.random) * 4096ULL :
			       state.offsets[index];
	state.offsets[index] += job->bytes;
	offset %= range;
	if (!job->apart) {
		queued = fmax(asked, done_ahead(state.sim.tags));
		issued = fmax(queued, done_ahead(state.sim.device_depth));
		start = fmax(issued, done_ahead(1));
	}
	done = start + service(job, start, offset);
	if (!job->apart) {
		done += delay(start);
		take_in_hand(job, issued, start, done);
	}
	pass_time(fmin(job->apart || state.sim.jobs->apart ? asked : done,
		       state.sim.seconds));
	if (!job->apart)
		count_busy(start, done);

	stats = &state.window.disks->ops[job->op];
	note(&stats->queue, issued - queued);
	note(&stats->total, done - queued);
	index = op_moves_data(job->op) ? blklat_size(job->bytes) : 0;
	note(&stats->sizes[index].device, done - issued);
	stats->sizes[index].bytes += job->bytes;
	if (done - queued > state.sim.slow_ms / 1e3 && !job->apart)
		log_slow(job, offset, queued, issued, start, done);
	if (!job->apart)
		state.done[state.served++ % MAX_DEPTH] = done;
	return done;
}

/* The first time from @at on at which @job works. */
static double working(const struct job *job, double at)
{
	double into = job->every ? fmod(at - job->from, job->every) : 0;

	if (into > job->burst)
		at += job->every - into + 1e-9;
	return at < (job->to ?: state.sim.seconds) ? at : INFINITY;
}

static void run_jobs(void)
{
	const struct job *jobs = state.sim.jobs;
	size_t job, slot, chosen = 0;
	double *soonest, paced;

	for (job = 0; jobs[job].bytes; job++)
		for (slot = 0; slot < (jobs[job].depth ?: 1); slot++)
			state.next[job][slot] = jobs[job].from;
	for (;;) {
		soonest = NULL;
		for (job = 0; jobs[job].bytes; job++)
			for (slot = 0; slot < (jobs[job].depth ?: 1); slot++)
				if (!soonest ||
				    state.next[job][slot] < *soonest) {
					soonest = &state.next[job][slot];
					chosen = job;
				}
		if (!soonest || isinf(*soonest))
			return;
		paced = jobs[chosen].iops ?
				*soonest + (jobs[chosen].depth ?: 1) /
						   jobs[chosen].iops :
				0;
		*soonest = working(&jobs[chosen],
				   fmax(paced,
					serve_one(chosen, *soonest) + 1e-5));
	}
}

static bool is_told(const struct finding *finding)
{
	return finding_names_cause(finding) ||
	       !strcmp(finding->id, "unexplained") ||
	       !strcmp(finding->id, "periodic-stalls");
}

const char *causes_of(const struct timeline *timeline)
{
	static struct words ids;
	const struct finding *finding;

	checkup_free(&checkup);
	checkup = checkup_disk(timeline, timeline->total.disks);
	words_clear(&ids);
	for_each_finding(finding, &checkup)
		if (is_told(finding))
			words_say(&ids, "%s", finding->id);
	return words_text(&ids);
}

const char *simulate(struct sim sim)
{
	sim.interval = sim.interval ?: 1;
	sim.base_ms = sim.base_ms ?: 1;
	sim.device_depth = sim.device_depth ?: MAX_DEPTH;
	sim.slow_ms = sim.slow_ms ?: 50;
	sim.tags = sim.tags ?: MAX_DEPTH;
	state = (struct state){ sim, { 1, sim.seed, 7 }, .host = 1 };
	timeline_free(&simulated);
	capture_writer_free(&capture.writer);
	words_clear(&capture.text);
	capture.writer = (struct capture_writer){};
	open_window();
	close_window(0);
	run_jobs();
	pass_time(sim.seconds + sim.interval / 2);
	snapshot_free(&state.window);
	timeline_finish(&simulated);

	return causes_of(&simulated);
}

const struct finding *simulated_cause(void)
{
	const struct finding *finding;

	for_each_finding(finding, &checkup)
		if (is_told(finding))
			return finding;
	return NULL;
}

const struct timeline *replayed(double from, double to)
{
	FILE *file = fmemopen(capture.text.buffer, capture.text.length, "r");
	static struct label since, until;
	static struct timeline replay;

	timeline_free(&replay);
	replay.name = "simulated";
	if (to) {
		since = time_utc(wall(from));
		until = time_utc(wall(to));
		replay.slice = (struct slice){ since.text, until.text,
					       .margin_ns = AROUND_NS };
		replay.dated = true;
	}
	assert_int_equal(capture_read(&replay, file), 0);
	fclose(file);
	return &replay;
}

static void describe(const struct sim *sim)
{
	const struct job *job;

	printf("%g s by %g, base %g ms, noise %g, seed %u, depth %u, drag %gx %g-%g",
	       sim->seconds, sim->interval, sim->base_ms, sim->noise, sim->seed,
	       sim->device_depth, sim->drag.factor, sim->drag.from,
	       sim->drag.to);
	for (job = sim->jobs; job->bytes; job++)
		printf("; %s %u x%u %g-%g", op_name(job->op), job->bytes,
		       job->depth, job->from, job->to);
	printf(": %s\n", simulated_cause() ?
				 words_text(&simulated_cause()->plain.text) :
				 "nothing");
}

void expect_causes(struct sim sim, const char *wanted)
{
	const char *causes = simulate(sim);

	if (strcmp(causes, wanted) != 0)
		describe(&sim);
	assert_string_equal(causes, wanted);
}

void expect_words(const char *part)
{
	const struct finding *cause = simulated_cause();

	if (!strstr(words_text(&cause->plain.text), part) &&
	    !strstr(words_text(&cause->plain.advice), part))
		fail_msg("no \"%s\" in: %s %s", part,
			 words_text(&cause->plain.text),
			 words_text(&cause->plain.advice));
}
