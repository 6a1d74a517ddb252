// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/loading.h"
#include "model/work.h"

/* With no call ending for this long after its time, a load has hung. */
#define READ_PATIENCE_NS (5 * NS_PER_S)
/* A cheap drive can stall a write for many seconds, but times out at 30. */
#define WRITE_PATIENCE_NS (35 * NS_PER_S)
/* Where the progress cannot be redrawn, it gets a line this often. */
#define LINE_EVERY_SECONDS 10

int load_output_open(struct load_output *output, struct timeline *timeline,
		     const struct snapshot *now, const struct args *args)
{
	struct snapshot start = { .time_ns = now->time_ns,
				  .clock_ns = now->clock_ns,
				  .host = now->host,
				  .has_events = now->has_events };

	*output = (struct load_output){
		timeline,
		.recording = { args_flag(args, "output"),
			       args_flag(args, "force"),
			       .names = args_flag(args, "names") },
	};
	if (output->recording.path && recording_open(&output->recording))
		return EXIT_UNABLE;
	if (output->recording.path)
		output->status = recording_start(&output->recording, &start,
						 NS_PER_S, true);
	timeline_start(timeline, &start);
	return 0;
}

/* A file that cannot be written to costs the capture, but not the check. */
void load_output_add(struct load_output *output, struct snapshot *window)
{
	window->partial = true;
	timeline_add(output->timeline, window);
	if (output->recording.path && !output->status)
		output->status = recording_add(window, &output->recording);
}

int load_output_close(struct load_output *output)
{
	return worse_status(output->recording.path ?
				    recording_close(&output->recording) :
				    0,
			    output->status);
}

static unsigned int latched_bits(const struct snapshot *snapshot)
{
	const struct disk *disk;
	unsigned int bits = 0;

	for_each_disk(disk, snapshot)
		bits += link_latches(&disk->link, NULL, NULL).set;
	return bits;
}

int loading_open(struct loading *loading, const struct selection *disks,
		 unsigned int parts)
{
	struct selection *own = &loading->live.selection;
	const struct selected *selected;
	const struct disk *disk;

	for_each_selected(selected, disks)
		*APPEND(own->disks, own->count) = *selected;
	if (live_open(&loading->live, (char *[]){ NULL }, parts))
		return EXIT_UNABLE;
	loading->latched = latched_bits(&loading->live.latest);
	for_each_disk(disk, &loading->live.latest) {
		if (disk->enabled)
			continue;
		fail("%s is switched off, so nothing would be counted",
		     disk->name);
		return remedy("Run \"sudo blklat set %s --on\" first.",
			      disk->name);
	}
	*APPEND(loading->held, loading->held_count) =
		live_start(&loading->live);
	return 0;
}

static void clear_progress(const struct loading *loading)
{
	if (isatty(STDERR_FILENO) && loading->seconds)
		fprintf(stderr, "\r%*s\r", SCREEN_COLUMNS - 1, "");
}

static void show_progress(struct loading *loading, const struct own_load *done)
{
	bool redraws = isatty(STDERR_FILENO);

	if (loading->seconds == loading->all_seconds)
		return;
	if (!loading->seconds++ && !redraws)
		fprintf(stderr, "%s for %" PRIu64 " s\n", loading->title.text,
			loading->all_seconds);
	if (redraws || (!(loading->seconds % LINE_EVERY_SECONDS) &&
			loading->seconds < loading->all_seconds))
		fprintf(stderr, "%s%s: %" PRIu64 " of %" PRIu64 " s, %s%s",
			redraws ? "\r" : "", loading->title.text,
			loading->seconds, loading->all_seconds,
			throughput(busy_rate(done->bytes, done->ns, done->ns))
				.text,
			redraws ? "    " : "\n");
}

int loading_explain_gone(const struct loading *loading)
{
	const struct selected *disk;

	clear_progress(loading);
	for_each_selected(disk, &loading->live.selection)
		if (loading->live.selection.count == 1 ||
		    !snapshot_find(&loading->live.latest, disk->name))
			fail("%s went away while it was being %s", disk->name,
			     loading->writes ? "tested" : "read");
	remedy("Check its power and its connections. \"sudo blklat events\" and dmesg say what came before.");
	return EXIT_FAULT;
}

static const char *sign_of_trouble(const struct loading *loading,
				   const struct snapshot *window,
				   const struct disk *disk)
{
	enum link_verdict verdict = link_judge(&disk->link).verdict;
	struct link_errors rise = {};
	enum blklat_op op;

	for_each_op(op)
		if (!op_is_bulk(op) && disk->ops[op].counts[OP_ERRORS])
			return "a request failed";
	if (disk_count(disk, OP_TIMEOUTS) || disk->trouble.resets)
		return "a request timed out, or the drive was reset";
	if (disk_count(disk, OP_RETRIES))
		return "a request failed, and was retried";
	link_errors_rise(&disk->link, &rise);
	if (rise.corrected || rise.uncorrected ||
	    latched_bits(window) > loading->latched ||
	    verdict == VERDICT_DOWN || verdict == VERDICT_UNSTABLE)
		return "the link made an error";
	return window->host.undervoltage ? "the supply voltage is too low" :
					   NULL;
}

static void release_windows(struct loading *loading)
{
	struct snapshot *window;

	for_each(window, loading->held, loading->held_count) {
		load_output_add(loading->output, window);
		snapshot_free(window);
	}
	loading->held_count = 0;
	loading->released = true;
}

/* Each disk gets a copy of @done. */
static int take_window(struct loading *loading, enum load_phase phase,
		       const struct own_load *done)
{
	SCOPED(snapshot, window) = {};
	int status = live_next(&loading->live, &window);
	struct disk *disk;

	if (!status && window.disk_count < loading->live.selection.count)
		status = loading_explain_gone(loading);
	if (status)
		return status;
	for_each_disk(disk, &window) {
		disk->phase = phase;
		disk->load = (struct own_load){ done->ns, done->bytes,
						.read_back = done->read_back };
		hist_merge(&disk->load.calls, &done->calls);
		for (int op = BLKLAT_OP_READ; op <= BLKLAT_OP_WRITE; op++)
			loading->moved[op] += disk->ops[op].bytes;
		if (loading->writes && !loading->trouble)
			loading->trouble =
				sign_of_trouble(loading, &window, disk);
	}
	if (loading->trouble && loading->load.state)
		load_stop(&loading->load);
	/* The time that the sensors took, which can be seconds, is in no phase. */
	if (!phase && !loading->released && loading->held_count == 1 &&
	    !loading->trouble) {
		loading->held->clock_ns = window.clock_ns;
		return 0;
	}
	*APPEND(loading->held, loading->held_count) = window;
	window = (struct snapshot){};
	if (loading->released || loading->trouble || loading->live.ending ||
	    (phase && phase != LOAD_VERIFY))
		release_windows(loading);
	return 0;
}

/* Returns in @progressed whether any call has ended. */
static int take_load_window(struct loading *loading, enum load_phase phase,
			    bool *progressed)
{
	struct own_load done = load_take(&loading->load);
	int status = 0;

	*progressed = done.calls.count;
	if (done.read_back.bytes)
		loading->read_back = done.read_back;
	/* One that could not begin has no window. */
	if (done.ns || !load_error(&loading->load))
		status = take_window(loading, phase, &done);
	if (!status && done.ns > NS_PER_S / 2 && phase != LOAD_VERIFY)
		show_progress(loading, &done);
	if (status)
		load_stop(&loading->load);
	hist_free(&done.calls);
	return status;
}

int loading_run(struct loading *loading, struct load_order order,
		enum load_phase counted_as)
{
	uint64_t patience_ns = loading->writes ? WRITE_PATIENCE_NS :
						 READ_PATIENCE_NS;
	uint64_t began_ns, passed_ns = 0, alive_ns = 0;
	uint64_t seconds = loading->seconds;
	int status = take_window(loading, LOAD_NONE, &(struct own_load){});
	bool ended = false, progressed;

	if (status || loading->trouble)
		return status;
	began_ns = monotonic_ns();
	load_begin(&loading->load, order);
	loading->hung = false;
	while (!status && !ended && !loading->hung) {
		passed_ns += NS_PER_S;
		/* The calls that are in flight at its end need no window of their own. */
		if (passed_ns == order.most_ns)
			passed_ns += NS_PER_S;
		ended = load_await(&loading->load, began_ns + passed_ns);
		status = take_load_window(loading, counted_as, &progressed);
		if (progressed ||
		    (!loading->writes && passed_ns <= order.most_ns))
			alive_ns = passed_ns;
		loading->hung = !ended && passed_ns - alive_ns > patience_ns;
		/* A window can take long, where the sensors do. */
		passed_ns = max_u64(passed_ns, (monotonic_ns() - began_ns) /
						       NS_PER_S * NS_PER_S);
	}
	/* A phase ends early once it has written its share. */
	if (counted_as != LOAD_VERIFY && loading->seconds)
		loading->seconds = min_u64(seconds + order.most_ns / NS_PER_S,
					   loading->all_seconds);
	return status;
}

int loading_finish(struct loading *loading)
{
	int status;

	loading->live.ending = true;
	status = take_window(loading, LOAD_NONE, &(struct own_load){});
	clear_progress(loading);
	return status;
}

void loading_free(struct loading *loading)
{
	load_free(&loading->load);
	while (loading->held_count)
		snapshot_free(&loading->held[--loading->held_count]);
	free(loading->held);
	live_free(&loading->live);
}
