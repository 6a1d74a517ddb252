// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "model/felt.h"
#include "model/pace.h"
#include "view/rows.h"

/* Fewer requests than this give no rate worth the name. */
#define MIN_FOR_RATE 20
/* Flushes, discards and the rest get a row if they had this share of the time. */
#define WORTH_A_ROW 0.1

int print_row(const char *tag, const char *format, ...)
{
	char *safe = safe_text(tag);
	int column = printf("%*s%-*s ", VERDICT_COLUMN, "",
			    ROW_COLUMN - VERDICT_COLUMN - 1, safe);
	WORDS(text);

	free(safe);
	WORDS_FORMAT(&text, format);
	return say_from(column, ROW_COLUMN, "%s", words_text(&text));
}

struct label op_plural(enum blklat_op op)
{
	return label(op == BLKLAT_OP_FLUSH ? "%ses" : "%ss", op_name(op));
}

struct label workload(const struct disk *disk)
{
	struct label requests = counted(disk_requests(disk), "request");

	if (!disk->window_ns)
		return requests;
	if (disk->busy_ns == UNKNOWN)
		return label("%s over %s", requests.text,
			     duration(disk->window_ns).text);
	return label(
		"%s over %s; %s busy", requests.text,
		duration(disk->window_ns).text,
		percentage((double)min_u64(disk->busy_ns, disk->window_ns) /
			   (double)disk->window_ns)
			.text);
}

/* With too few requests for a percentile, the slowest stands in for it. */
static struct label spread(const struct hist *times)
{
	uint64_t tail_ns = hist_percentile_ns(times, P99);

	if (times->count == 1)
		return duration(hist_max_ns(times));
	return label("p50 %s, %s %s",
		     duration(hist_percentile_ns(times, P50)).text,
		     tail_ns == UNKNOWN ? "max" : "p99",
		     duration(min_u64(tail_ns, hist_max_ns(times))).text);
}

struct label op_latency(const struct disk *disk, enum blklat_op op)
{
	enum blklat_time time = disk_felt_time(disk, op);
	struct label figures = spread(op_hist(&disk->ops[op], time));

	if (time == BLKLAT_TIME_DEVICE)
		return figures;
	return label("%s, %s of it in the device", figures.text,
		     percentage(disk_device_share(disk, op)).text);
}

/* Since the module was loaded, most of the time may have been idle. */
static int print_speed(const struct timeline *timeline, const struct disk *disk,
		       enum blklat_op op)
{
	PACE(pace, timeline_track(timeline, disk), op, LOAD_NONE);
	struct label amount = counted(pace.requests, "request");

	if (!timeline->total.since_load && pace.requests >= MIN_FOR_RATE &&
	    op_moves_data(op)) {
		amount = throughput(work_rate(pace.work));
		if (disk_felt_time(disk, op) == BLKLAT_TIME_DEVICE)
			amount = label("%s, %.0f IOPS", amount.text,
				       work_iops(pace.work));
	}
	return print_row(op_plural(op).text, "%s; %s",
			 op_latency(disk, op).text, amount.text);
}

static struct label own_phase_name(const struct track *track,
				   enum load_phase phase, double call_bytes)
{
	if (phase == LOAD_SEQUENTIAL)
		return label("sequential");
	return label(
		"%s %s",
		track_has_writes(track) ?
			binary_size((uint64_t)fmin(call_bytes, 0x1p63)).text :
			"4 KiB",
		phase == LOAD_COMMIT ? "and fdatasync" : "random");
}

/* Our own load measures the drive, and fills the kernel's queue on purpose. */
static int print_phase(const struct track *track, enum blklat_op op,
		       enum load_phase phase, bool verbose)
{
	PACE(pace, track, op, phase);
	SCOPED(moment, sum) = track_sum(track, ANY, ANY);
	bool sequential = phase == LOAD_SEQUENTIAL;
	bool total = !track_has_load(track) &&
		     moment_felt_time(&sum, op) == BLKLAT_TIME_TOTAL &&
		     pace.total.count;
	struct label name = load_label(pace.mean_bytes, work_depth(pace.work));
	WORDS(rate);
	int lines;

	if (!pace.requests && track_has_writes(track))
		return 0;
	if (track_has_load(track))
		name = own_phase_name(track, phase, pace.mean_bytes);
	if (sequential || verbose)
		words_add(&rate, "%s", throughput(work_rate(pace.work)).text);
	if (sequential && pace.ceiling_share >= 0)
		words_add(&rate, " (%.0f%% of the link%s)",
			  100 * pace.ceiling_share,
			  verbose ? "'s ceiling" : "");
	if (!sequential || verbose)
		words_list(&rate, "%.0f IOPS", work_iops(pace.work));
	if (total || (!verbose && pace.device.count))
		words_add(&rate, "; %s%s",
			  spread(total ? &pace.total : &pace.device).text,
			  total ? " in total" : "");
	lines = print_row(phase == LOAD_COMMIT ? "commits" : op_plural(op).text,
			  "%s: %s", name.text, words_text(&rate));
	if (verbose)
		lines += print_row(
			"", "%s: p50 %s, p99 %s, p99.9 %s, max %s",
			phase == LOAD_COMMIT ? "waited" : "device",
			duration(hist_percentile_ns(&pace.device, P50)).text,
			duration(hist_percentile_ns(&pace.device, P99)).text,
			duration(hist_percentile_ns(&pace.device, P99_9)).text,
			duration(hist_max_ns(&pace.device)).text);
	return lines;
}

/* Of the operations from @first on, the one that took most of the disk's time. */
static enum blklat_op main_op(const struct disk *disk, enum blklat_op first)
{
	enum blklat_op op, most = first;

	for (op = first; op < OPS; op++)
		if (disk->ops[op].device.sum_ns > disk->ops[most].device.sum_ns)
			most = op;
	return most;
}

/* Strays get none, and phases leave no room for the operations that move no data. */
static bool is_worth_a_row(const struct track *track, const struct disk *disk,
			   enum blklat_op op)
{
	SCOPED(hist, all) = disk_device_hist(disk);
	const struct hist *own = &disk->ops[op].device;
	bool much = (double)own->sum_ns >= WORTH_A_ROW * (double)all.sum_ns;

	if (op_moves_data(op) && track_has_writes(track))
		return true;
	if (op_moves_data(op))
		return much || own->count >= MIN_FOR_RATE;
	return much && op == main_op(disk, BLKLAT_OP_FLUSH) &&
	       !pace_has_phases(track, BLKLAT_OP_READ) &&
	       !pace_has_phases(track, BLKLAT_OP_WRITE);
}

int print_speeds(const struct timeline *timeline, const struct disk *disk,
		 bool verbose)
{
	const struct track *track = timeline_track(timeline, disk);
	const struct read_back *back = &disk->load.read_back;
	enum blklat_op op;
	int lines = 0;

	for_each_op(op) {
		if (!disk->ops[op].device.count ||
		    !(verbose || is_worth_a_row(track, disk, op)))
			continue;
		if (!op_moves_data(op) || !pace_has_phases(track, op)) {
			lines += print_speed(timeline, disk, op);
			continue;
		}
		lines += print_phase(track, op, LOAD_SEQUENTIAL, verbose);
		lines += print_phase(track, op, LOAD_RANDOM, verbose);
		if (op == BLKLAT_OP_WRITE && track_has_writes(track))
			lines += print_phase(track, op, LOAD_COMMIT, verbose);
	}
	if (back->bytes && !back->wrong_bytes)
		lines += print_row("data", "%s was read back as it was written",
				   binary_size(back->bytes).text);
	if (load_others_share(track))
		lines += print_row(
			"shared",
			"other I/O had up to %s of the disk's time, which lowers these figures",
			percentage(load_others_share(track)).text);
	return lines;
}

void print_in_brief(const struct disk *disk)
{
	enum blklat_op op = main_op(disk, BLKLAT_OP_READ);

	if (disk->ops[op].device.count)
		print_row("also", "%s: %s %s", disk->name, op_plural(op).text,
			  op_latency(disk, op).text);
}

int print_hardware(const struct track *track, const struct disk *disk,
		   bool verbose)
{
	const struct temperature *heat = &disk->temperature;
	uint64_t before, after;
	WORDS(link);
	WORDS(load);
	int lines = 0;

	if (disk->link.type != LINK_NONE)
		lines += print_row("link", "%s",
				   link_answer(&link, &disk->link, ", "));
	if (track_has_load(track) && heat->state == SENSOR_READ)
		words_add(&load, "%.0f C before, %.0f C after",
			  heat->first_mc / 1000.0, heat->last_mc / 1000.0);
	if (track_has_load(track) && disk_link_errors(disk, &before, &after))
		words_add(&load, "%s%s before, %" PRIu64 " after",
			  load.length ? "; " : "",
			  counted(before, "link error").text, after);
	if (load.length)
		lines += print_row(heat->state == SENSOR_READ ? "heat" :
								"errors",
				   "%s", words_text(&load));
	if (verbose && disk->model[0])
		lines += print_row("drive", "%s", disk->model);
	return lines;
}
