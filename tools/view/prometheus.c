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

struct sink;

/* The name gives the type and the unit, as the conventions have it. */
struct metric {
	const char *name;
	const char *help;
	void (*write)(struct sink *sink, int which);
	int which;
};

/* @introduced is set once @metric has had its HELP and TYPE lines. */
struct sink {
	FILE *to;
	const struct metric *metric;
	bool introduced;
	const struct snapshot *reading;
	const struct disk *disk;
};

/* Those that follow enum op_count. */
enum op_figure {
	REQUESTS = OP_COUNTS,
	BYTES
};

enum disk_figure {
	ENABLED,
	WATCHED,
	BUSY,
	THRESHOLD,
	SLOW,
	STALLS,
	LONGEST_STALL,
	STUCK,
	OLDEST_STUCK,
	RESETS,
	DROPS
};

enum link_figure {
	GENERATION,
	TRANSFERS,
	WIDTH,
	WIRE_RATE,
	DATA_RATE,
	CHANGES,
	COUNTED,
	LATCHED
};

static void write_times(struct sink *sink, int time);

static void introduce(struct sink *sink)
{
	const struct metric *metric = sink->metric;
	const char *type = "gauge";

	if (metric->write == write_times)
		type = "histogram";
	else if (!strcmp(strrchr(metric->name, '_'), "_total"))
		type = "counter";
	fprintf(sink->to, "# HELP %s %s\n# TYPE %s %s\n", metric->name,
		metric->help, metric->name, type);
	sink->introduced = true;
}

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

/* @labels has names and values in turn, or is NULL. A time is given in ns. */
static void write_series(struct sink *sink, const char *suffix,
			 const char *const *labels, uint64_t value)
{
	const char *name = sink->metric->name;
	bool is_time = strstr(name, "_seconds") &&
		       (!*suffix || !strcmp(suffix, "_sum"));
	char lead = '{';

	if (value == UNKNOWN)
		return;
	if (!sink->introduced)
		introduce(sink);

	fprintf(sink->to, "%s%s", name, suffix);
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

/*
 * A disk may have 400 series. Device time gets the most: two bounds to each
 * power of two. The others get one, and only for reads and writes.
 */
static void write_times(struct sink *sink, int time)
{
	bool in_full = time == BLKLAT_TIME_DEVICE;
	enum blklat_op op;

	for_each_op(op)
		if (in_full || op <= BLKLAT_OP_WRITE)
			write_hist(sink, op_name(op),
				   op_hist(&sink->disk->ops[op], time),
				   BLKLAT_SUB_BUCKETS / (in_full ? 2 : 1));
}

static void write_by_op(struct sink *sink, int figure)
{
	const struct op_stats *stats;
	enum blklat_op op;
	uint64_t value;

	for_each_op(op) {
		stats = &sink->disk->ops[op];
		if (figure == REQUESTS)
			value = op_requests(stats);
		else if (figure == BYTES)
			value = stats->bytes;
		else
			value = stats->counts[figure];
		write_series(sink, "", LABELS("op", op_name(op)), value);
	}
}

static void write_disk_figure(struct sink *sink, int figure)
{
	const struct disk *disk = sink->disk;
	const struct trouble *trouble = &disk->trouble;
	const uint64_t figures[] = {
		[ENABLED] = disk->enabled,
		[WATCHED] = disk->window_ns,
		[BUSY] = disk->busy_ns,
		[THRESHOLD] = disk->slow_ns,
		[SLOW] = trouble->slow,
		[STALLS] = trouble->stalls,
		[LONGEST_STALL] = trouble->longest_stall_ns,
		[STUCK] = disk->enabled ? trouble->stuck : UNKNOWN,
		[OLDEST_STUCK] = disk->enabled ? trouble->oldest_stuck_ns :
						 UNKNOWN,
		[RESETS] = disk->first_id ? trouble->resets : UNKNOWN,
		[DROPS] = disk->first_id ? trouble->drops : UNKNOWN,
	};

	write_series(sink, "", NULL, figures[figure]);
}

static void write_disk_info(struct sink *sink, int unused)
{
	const struct disk *disk = sink->disk;

	(void)unused;
	write_series(sink, "",
		     LABELS("model", disk->model, "firmware", disk->firmware),
		     1);
}

static void write_link_figure(struct sink *sink, int figure)
{
	const struct link *link = &sink->disk->link;
	struct verdict verdict = link_judge(link);
	struct latches latches = link_latches(link, NULL, NULL);
	const uint64_t figures[] = {
		[GENERATION] = verdict.gen ?: UNKNOWN,
		[TRANSFERS] = (uint64_t)(verdict.speed_gts * 1e9) ?: UNKNOWN,
		[WIDTH] = verdict.width ?: UNKNOWN,
		[WIRE_RATE] = verdict.wire_bytes_per_s ?: UNKNOWN,
		[DATA_RATE] = verdict.data_bytes_per_s ?: UNKNOWN,
		[CHANGES] = link->type == LINK_NONE ? UNKNOWN : link->changes,
		[COUNTED] = link->type == LINK_NONE ? UNKNOWN :
						      link_counts_errors(link),
		[LATCHED] = latches.kept || latches.set ? latches.set : UNKNOWN,
	};

	write_series(sink, "", NULL, figures[figure]);
}

static void write_link_info(struct sink *sink, int unused)
{
	const struct link *link = &sink->disk->link;

	(void)unused;
	if (link->type != LINK_NONE)
		write_series(sink, "",
			     LABELS("type", link_type_name(link->type), "link",
				    link_label(link).text, "cause",
				    cause_name(link_judge(link).cause)),
			     1);
}

static void write_verdicts(struct sink *sink, int unused)
{
	const struct link *link = &sink->disk->link;
	enum link_verdict given = link_judge(link).verdict, verdict;

	(void)unused;
	if (link->type == LINK_NONE)
		return;
	for (verdict = VERDICT_OK; verdict <= VERDICT_DOWN; verdict++)
		write_series(sink, "", LABELS("verdict", verdict_name(verdict)),
			     verdict == given);
}

/* Where errors are not counted, a zero would be a false all-clear. */
static void write_link_errors(struct sink *sink, int unused)
{
	bool counts = link_counts_errors(&sink->disk->link);
	struct link_errors errors;

	(void)unused;
	link_errors_total(&sink->disk->link, &errors);
	if (counts || errors.corrected)
		write_series(sink, "", LABELS("kind", "corrected"),
			     errors.corrected);
	if (counts || errors.uncorrected)
		write_series(sink, "", LABELS("kind", "uncorrected"),
			     errors.uncorrected);
}

static void write_host_info(struct sink *sink, int unused)
{
	const struct host *host = &sink->reading->host;

	(void)unused;
	write_series(sink, "",
		     LABELS("version", host->module_version, "kernel",
			    host->kernel, "board", host->board),
		     1);
}

static void write_timestamp(struct sink *sink, int unused)
{
	(void)unused;
	write_series(sink, "", NULL, sink->reading->time_ns);
}

static const struct metric host_metrics[] = {
	{ "blklat_module_info",
	  "The module's version, the kernel and the board.", write_host_info,
	  0 },
	{ "blklat_reading_timestamp_seconds", "When these figures were read.",
	  write_timestamp, 0 },
};

static const struct metric disk_metrics[] = {
	{ "blklat_disk_info", "The drive's model and firmware.",
	  write_disk_info, 0 },
	{ "blklat_disk_enabled", "1 while the disk's requests are counted.",
	  write_disk_figure, ENABLED },
	{ "blklat_watched_seconds_total", "Time for which they were counted.",
	  write_disk_figure, WATCHED },
	{ "blklat_busy_seconds_total", "Time with a request outstanding.",
	  write_disk_figure, BUSY },

	{ "blklat_device_duration_seconds",
	  "From a request's hand-over to the driver until its completion.",
	  write_times, BLKLAT_TIME_DEVICE },
	{ "blklat_queue_duration_seconds",
	  "From a request's creation until its hand-over to the driver.",
	  write_times, BLKLAT_TIME_QUEUE },
	{ "blklat_request_duration_seconds",
	  "From a request's creation until its completion.", write_times,
	  BLKLAT_TIME_TOTAL },

	{ "blklat_requests_total", "Requests completed, timed or not.",
	  write_by_op, REQUESTS },
	{ "blklat_bytes_total", "Bytes in those requests.", write_by_op,
	  BYTES },
	{ "blklat_errors_total", "Requests that failed.", write_by_op,
	  OP_ERRORS },
	{ "blklat_timeouts_total", "Times a request timed out.", write_by_op,
	  OP_TIMEOUTS },
	{ "blklat_requeues_total", "Times the driver gave a request back.",
	  write_by_op, OP_REQUEUES },
	{ "blklat_failovers_total", "Requests that moved to another path.",
	  write_by_op, OP_FAILOVERS },

	{ "blklat_slow_threshold_seconds",
	  "The time past which a request is slow.", write_disk_figure,
	  THRESHOLD },
	{ "blklat_slow_requests_total", "Requests that took longer than that.",
	  write_disk_figure, SLOW },
	{ "blklat_stalls_total",
	  "Times the disk completed nothing for that long while a request waited.",
	  write_disk_figure, STALLS },
	{ "blklat_longest_stall_seconds", "The longest stall, or 0.",
	  write_disk_figure, LONGEST_STALL },
	{ "blklat_stuck_requests", "Requests now waiting past the threshold.",
	  write_disk_figure, STUCK },
	{ "blklat_oldest_stuck_seconds",
	  "The age of the oldest of those, or 0.", write_disk_figure,
	  OLDEST_STUCK },
	{ "blklat_resets_total", "Resets of the NVMe controller.",
	  write_disk_figure, RESETS },
	{ "blklat_drops_total", "Times the drive went away and returned.",
	  write_disk_figure, DROPS },

	{ "blklat_link_info",
	  "The link in words, and the cause of its verdict.", write_link_info,
	  0 },
	{ "blklat_link_verdict", "1 for the link's verdict, 0 for the others.",
	  write_verdicts, 0 },
	{ "blklat_link_generation", "The PCIe generation of the slowest hop.",
	  write_link_figure, GENERATION },
	{ "blklat_link_transfers_per_second", "Its speed on each lane.",
	  write_link_figure, TRANSFERS },
	{ "blklat_link_width", "Lanes or data lines in use.", write_link_figure,
	  WIDTH },
	{ "blklat_link_wire_bytes_per_second",
	  "The link's ceiling on the wire.", write_link_figure, WIRE_RATE },
	{ "blklat_link_data_bytes_per_second",
	  "An estimate of the link's ceiling for data.", write_link_figure,
	  DATA_RATE },
	{ "blklat_link_changes_total", "Changes of the link's speed or width.",
	  write_link_figure, CHANGES },
	{ "blklat_link_errors_total", "PCIe errors on the path since boot.",
	  write_link_errors, 0 },
	{ "blklat_link_errors_counted", "1 if every link error is counted.",
	  write_link_figure, COUNTED },
	{ "blklat_link_errors_latched", "Error bits that are set on the path.",
	  write_link_figure, LATCHED },
};

void prometheus_write(FILE *to, const struct snapshot *reading, bool named)
{
	struct sink sink;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(host_metrics); i++) {
		sink = (struct sink){ to, &host_metrics[i],
				      .reading = reading };
		sink.metric->write(&sink, sink.metric->which);
	}
	/* The format wants all of a metric's series together. */
	for (i = 0; i < ARRAY_SIZE(disk_metrics); i++) {
		sink = (struct sink){ to, &disk_metrics[i],
				      .reading = reading };
		for_each_disk(sink.disk, reading)
			if (named || !disk_is_unused(sink.disk))
				sink.metric->write(&sink, sink.metric->which);
	}
}
