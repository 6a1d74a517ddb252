// SPDX-License-Identifier: GPL-2.0-only
/*
 * A counter is there from zero, so that increase() sees a disk's first error.
 * What is not known is left out. Names and bounds are in users' dashboards and
 * never change; docs/metrics.md lists them.
 */
#include <inttypes.h>
#include <string.h>

#include "view/prometheus.h"

/* Powers of two, so each starts a bucket: 8.2 us and 8.6 s. */
#define LEAST_BOUND_NS (1ULL << 13)
#define GREATEST_BOUND_NS (1ULL << 33)

#define LABELS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Those that follow enum op_count. */
enum op_figure {
	REQUESTS = OP_COUNTS,
	BYTES
};

/*
 * The format wants all of a metric's series together. So each pass over the disks
 * goes through all metrics, and writes only the one whose @turn it is.
 * @introduced is set once that has had its HELP and TYPE lines.
 */
struct sink {
	FILE *to;
	unsigned int turn, passed;
	const char *name, *help;
	bool introduced;
	const struct disk *disk;
};

/*
 * One byte that is not UTF-8 would cost the whole file. So in any locale, all
 * but printable ASCII reads \xNN once the label is unescaped.
 */
static void write_label(FILE *to, char lead, const char *name, const char *text)
{
	fprintf(to, "%c%s=\"", lead, name);
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			fprintf(to, "\\%c", *text);
		else if (*text < ' ' || *text > '~')
			fprintf(to, "\\\\x%02x", (unsigned char)*text);
		else
			fputc(*text, to);
	}
	fputc('"', to);
}

/* Exact, which a double is not past 104 days. */
static struct label seconds(uint64_t ns)
{
	struct label made;
	int end =
		sprintf(made.text, "%llu.%09llu", ns / NS_PER_S, ns % NS_PER_S);

	while (made.text[end - 1] == '0')
		end--;
	made.text[end - (made.text[end - 1] == '.')] = '\0';
	return made;
}

/* The name gives the type and the unit, as the conventions have it. */
static void introduce(struct sink *sink, bool is_histogram)
{
	bool is_counter = !strcmp(strrchr(sink->name, '_'), "_total");
	const char *type = is_counter ? "counter" : "gauge";

	fprintf(sink->to, "# HELP %s %s\n# TYPE %s %s\n", sink->name,
		sink->help, sink->name, is_histogram ? "histogram" : type);
	sink->introduced = true;
}

/* @labels has names and values in turn, or is NULL. A time is given in ns. */
static void write_series(struct sink *sink, const char *suffix,
			 const char *const *labels, uint64_t value)
{
	bool is_time = strstr(sink->name, "_seconds") &&
		       (!*suffix || !strcmp(suffix, "_sum"));
	char lead = '{';

	if (value == UNKNOWN)
		return;
	if (!sink->introduced)
		introduce(sink, *suffix);

	fprintf(sink->to, "%s%s", sink->name, suffix);
	/* As node_exporter names it, so that the two can be joined. */
	if (sink->disk) {
		write_label(sink->to, lead, "device", sink->disk->name);
		lead = ',';
	}
	for (; labels && *labels; labels += 2, lead = ',')
		write_label(sink->to, lead, labels[0], labels[1]);
	fputs(lead == ',' ? "} " : " ", sink->to);

	if (is_time)
		fprintf(sink->to, "%s\n", seconds(value).text);
	else
		fprintf(sink->to, "%" PRIu64 "\n", value);
}

static void write_hist(struct sink *sink, const char *op,
		       const struct hist *hist, unsigned int step)
{
	unsigned int end = blklat_bucket(LEAST_BOUND_NS);
	struct label bound;

	for (; end <= blklat_bucket(GREATEST_BOUND_NS); end += step) {
		bound = seconds(blklat_bucket_from_ns(end));
		write_series(sink, "_bucket",
			     LABELS("op", op, "le", bound.text),
			     hist_count_in(hist, 0, end));
	}
	write_series(sink, "_bucket", LABELS("op", op, "le", "+Inf"),
		     hist->count);
	write_series(sink, "_sum", LABELS("op", op), hist->sum_ns);
	write_series(sink, "_count", LABELS("op", op), hist->count);
}

static bool is_due(struct sink *sink, const char *name, const char *help)
{
	sink->name = name;
	sink->help = help;
	return sink->passed++ == sink->turn;
}

static void figure(struct sink *sink, const char *name, uint64_t value,
		   const char *help)
{
	if (is_due(sink, name, help))
		write_series(sink, "", NULL, value);
}

/*
 * A disk may have 400 series. Device time gets the most: two bounds to each
 * power of two. The others get one, and only for reads and writes.
 */
static void times(struct sink *sink, const char *name, enum blklat_time time,
		  const char *help)
{
	bool in_full = time == BLKLAT_TIME_DEVICE;
	enum blklat_op op;

	if (!is_due(sink, name, help))
		return;
	for_each_op(op)
		if (in_full || op <= BLKLAT_OP_WRITE)
			write_hist(sink, op_name(op),
				   op_hist(&sink->disk->ops[op], time),
				   BLKLAT_SUB_BUCKETS / (in_full ? 2 : 1));
}

static void by_op(struct sink *sink, const char *name, int which,
		  const char *help)
{
	const struct op_stats *stats;
	enum blklat_op op;
	uint64_t value;

	if (!is_due(sink, name, help))
		return;
	for_each_op(op) {
		stats = &sink->disk->ops[op];
		if (which == REQUESTS)
			value = op_requests(stats);
		else if (which == BYTES)
			value = stats->bytes;
		else
			value = op_count(sink->disk, op, which);
		write_series(sink, "", LABELS("op", op_name(op)), value);
	}
}

static void write_host(struct sink *sink, const struct snapshot *reading)
{
	const struct host *host = &reading->host;

	if (is_due(sink, "blklat_module_info",
		   "The module's version, the kernel and the board."))
		write_series(sink, "",
			     LABELS("version", host->module_version, "kernel",
				    host->kernel, "board", host->board),
			     1);
	figure(sink, "blklat_reading_timestamp_seconds", reading->time_ns,
	       "When these figures were read.");
}

static void write_requests(struct sink *sink, const struct disk *disk)
{
	if (is_due(sink, "blklat_disk_info", "The drive's model and firmware."))
		write_series(sink, "",
			     LABELS("model", disk->model, "firmware",
				    disk->firmware),
			     1);
	figure(sink, "blklat_disk_enabled", disk->enabled,
	       "1 while the disk's requests are counted.");
	figure(sink, "blklat_watched_seconds_total", disk->window_ns,
	       "Time for which they were counted.");
	figure(sink, "blklat_busy_seconds_total", disk->busy_ns,
	       "Time with a request outstanding.");

	times(sink, "blklat_device_duration_seconds", BLKLAT_TIME_DEVICE,
	      "From a request's hand-over to the driver until its completion.");
	times(sink, "blklat_queue_duration_seconds", BLKLAT_TIME_QUEUE,
	      "From a request's creation until its hand-over to the driver.");
	times(sink, "blklat_request_duration_seconds", BLKLAT_TIME_TOTAL,
	      "From a request's creation until its completion.");

	by_op(sink, "blklat_requests_total", REQUESTS,
	      "Requests completed, timed or not.");
	by_op(sink, "blklat_bytes_total", BYTES, "Bytes in those requests.");
	by_op(sink, "blklat_errors_total", OP_ERRORS, "Requests that failed.");
	by_op(sink, "blklat_timeouts_total", OP_TIMEOUTS,
	      "Times a request timed out.");
	by_op(sink, "blklat_requeues_total", OP_REQUEUES,
	      "Times the driver gave a request back.");
	by_op(sink, "blklat_retries_total", OP_RETRIES,
	      "Requests that ended well after a try that failed.");
	figure(sink, "blklat_retried_seconds_total",
	       disk->shows_retries ? disk->trouble.retried_ns : UNKNOWN,
	       "The device time of those requests.");
	by_op(sink, "blklat_failovers_total", OP_FAILOVERS,
	      "Requests that moved to another path.");
}

static void write_trouble(struct sink *sink, const struct disk *disk)
{
	struct trouble trouble = disk->trouble;

	if (!disk->enabled)
		trouble.stuck = trouble.oldest_stuck_ns = UNKNOWN;
	figure(sink, "blklat_slow_threshold_seconds", disk->slow_ns,
	       "The time past which a request is slow.");
	figure(sink, "blklat_slow_requests_total", trouble.slow,
	       "Requests that took longer than that.");
	figure(sink, "blklat_stalls_total", trouble.stalls,
	       "Times the disk completed nothing for that long while a request waited.");
	figure(sink, "blklat_longest_stall_seconds", trouble.longest_stall_ns,
	       "The longest stall, or 0.");
	figure(sink, "blklat_stuck_requests", trouble.stuck,
	       "Requests now waiting past the threshold.");
	figure(sink, "blklat_oldest_stuck_seconds", trouble.oldest_stuck_ns,
	       "The age of the oldest of those, or 0.");
	figure(sink, "blklat_resets_total", trouble.resets,
	       "Resets of the NVMe controller.");
	figure(sink, "blklat_drops_total", trouble.drops,
	       "Times the drive went away and returned.");
}

static void write_link(struct sink *sink, const struct link *link)
{
	struct verdict given = link_judge(link);

	if (is_due(sink, "blklat_link_info",
		   "The link in words, and the cause of its verdict."))
		write_series(sink, "",
			     LABELS("type", link_type_name(link->type), "link",
				    link_label(link).text, "cause",
				    cause_name(given.cause)),
			     1);
	if (is_due(sink, "blklat_link_verdict",
		   "1 for the link's verdict, 0 for the others."))
		for (enum link_verdict v = VERDICT_OK; v <= VERDICT_DOWN; v++)
			write_series(sink, "",
				     LABELS("verdict", verdict_name(v)),
				     v == given.verdict);
	figure(sink, "blklat_link_generation", given.gen ?: UNKNOWN,
	       "The PCIe generation of the slowest hop.");
	figure(sink, "blklat_link_transfers_per_second",
	       (uint64_t)(given.speed_gts * 1e9) ?: UNKNOWN,
	       "Its speed on each lane.");
	figure(sink, "blklat_link_width", given.width ?: UNKNOWN,
	       "Lanes or data lines in use.");
	figure(sink, "blklat_link_wire_bytes_per_second",
	       given.wire_bytes_per_s ?: UNKNOWN,
	       "The link's ceiling on the wire.");
	figure(sink, "blklat_link_data_bytes_per_second",
	       given.data_bytes_per_s ?: UNKNOWN,
	       "An estimate of the link's ceiling for data.");
	figure(sink, "blklat_link_changes_total",
	       link->sysfs_only ? UNKNOWN : link->changes,
	       "Changes of the link's speed or width.");
}

static void write_link_errors(struct sink *sink, const struct link *link)
{
	struct latches latches = link_latches(link, NULL, NULL);
	bool counts = link_counts_errors(link);
	struct link_errors errors;

	/* Where errors are not counted, a zero would be a false all-clear. */
	if (is_due(sink, "blklat_link_errors_total",
		   "PCIe or SATA errors on the path since boot.")) {
		link_errors_total(link, &errors);
		if (counts || errors.corrected)
			write_series(sink, "", LABELS("kind", "corrected"),
				     errors.corrected);
		if (counts || errors.uncorrected)
			write_series(sink, "", LABELS("kind", "uncorrected"),
				     errors.uncorrected);
	}
	figure(sink, "blklat_link_errors_counted", counts,
	       "1 if every link error is counted.");
	figure(sink, "blklat_link_errors_latched",
	       latches.kept || latches.set ? latches.set : UNKNOWN,
	       "Error bits that are set on the path.");
}

/* Returns false once @turn is past the last metric. */
static bool write_turn(FILE *to, const struct snapshot *reading, bool named,
		       unsigned int turn)
{
	struct sink sink = { to, .turn = turn };
	unsigned int of_host, metrics;

	write_host(&sink, reading);
	metrics = of_host = sink.passed;
	for_each_disk(sink.disk, reading) {
		if (!named && disk_is_unused(sink.disk))
			continue;
		sink.passed = of_host;
		write_requests(&sink, sink.disk);
		write_trouble(&sink, sink.disk);
		if (sink.disk->link.type != LINK_NONE) {
			write_link(&sink, &sink.disk->link);
			write_link_errors(&sink, &sink.disk->link);
		}
		metrics = max_u64(metrics, sink.passed);
	}
	return turn < metrics;
}

void prometheus_write(FILE *to, const struct snapshot *reading, bool named)
{
	for (unsigned int turn = 0; write_turn(to, reading, named, turn);)
		turn++;
}
