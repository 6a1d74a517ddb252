// SPDX-License-Identifier: GPL-2.0-only
/* A check passes only if there was enough data for it to fail. */
#include "check/inquiry.h"

/* Fewer reads and writes than this show no pattern. */
#define MIN_FOR_PATTERN 20
/* The log admits so many of a disk's events at once, which is a fair sample. */
#define ENOUGH_EVENTS 64
/* A request is in the tail if it takes so many times the median, and this long. */
#define TAIL_FACTOR 8
#define TAIL_NS (10 * NS_PER_MS)

/* What a check needs. Each includes those before it, up to NEEDS_TIMES. */
enum need {
	NEEDS_NOTHING,
	NEEDS_COUNTING,
	NEEDS_REQUESTS,
	NEEDS_TIMES,
	NEEDS_AVERAGES,
	NEEDS_RUN,
	NEEDS_EVENTS
};

static const char switched_off[] = "it is switched off in blklat";
static const char untimed[] = "its requests were not timed";
static const char threshold_too_high[] =
	"the slow threshold is set too high to show them";
static const char under_threshold[] =
	"the slowest requests were under the threshold, so the log lacks them: lower it with \"blklat set --slow\"";

static const char *stuck_may_hide(const struct inquiry *inquiry)
{
	return inquiry->exam->disk->slow_ns > HUNG_NS ? threshold_too_high :
							NULL;
}

static const char *timeouts_may_hide(const struct inquiry *inquiry)
{
	return disk_requests(inquiry->exam->disk) ? NULL : no_io_yet;
}

static const char *retries_may_hide(const struct inquiry *inquiry)
{
	return inquiry->exam->disk->shows_retries ?
		       NULL :
		       "they show only on NVMe, mmc, SATA, USB and SCSI";
}

static const char *long_waits_may_hide(const struct disk *disk)
{
	if (!disk->trouble.stalls && disk->slow_ns > long_stall_ns(disk) &&
	    slowest_ns(disk, BLKLAT_TIME_DEVICE, false) >= long_stall_ns(disk))
		return threshold_too_high;
	return NULL;
}

static const char *stalls_may_hide(const struct inquiry *inquiry)
{
	const struct disk *disk = inquiry->exam->disk;

	if (disk->trouble.stuck)
		return "a wait counts only once it has ended";
	if (disk->trouble.own_stalls)
		return accounted_for;
	return long_waits_may_hide(disk);
}

static const char *causes_may_hide(const struct inquiry *inquiry)
{
	return inquiry->exam->saw_levels ?
		       NULL :
		       "they need a longer run, with your own I/O";
}

static const char *slowdowns_may_hide(const struct inquiry *inquiry)
{
	return inquiry->checkup->slowdown_count ? accounted_for :
						  causes_may_hide(inquiry);
}

/* So many requests of some class took many times as long as their like. */
static bool has_slow_tail(const struct disk *disk, uint64_t at_least)
{
	const struct hist *all;
	struct class class;
	uint64_t usual_ns;

	for_each_class(class) {
		all = &disk->ops[class.op].sizes[class.size].device;
		usual_ns = hist_percentile_ns(all, P50);
		if (op_moves_data(class.op) && usual_ns != UNKNOWN &&
		    count_from(all, max_u64(TAIL_FACTOR * usual_ns, TAIL_NS)) >=
			    at_least)
			return true;
	}
	return false;
}

static const char *regions_may_hide(const struct inquiry *inquiry)
{
	const struct disk *disk = inquiry->exam->disk;

	return !disk->trouble.slow && has_slow_tail(disk, MANY_VISITS) ?
		       under_threshold :
		       NULL;
}

static const char *limits_may_hide(const struct inquiry *inquiry)
{
	const struct exam *exam = inquiry->exam;

	if (!exam->disk->queue.scheduler[0])
		return not_read;
	if (!exam->snapshot->has_events)
		return "waits for writeback show only to root";
	return exam->timeline->interval_count < MIN_WAITS ? too_little_io :
							    NULL;
}

static const char *periods_may_hide(const struct inquiry *inquiry)
{
	return inquiry->checkup->slowdown_count >= MIN_RECURRENCES ?
		       accounted_for :
		       NULL;
}

static const char *wakes_may_hide(const struct inquiry *inquiry)
{
	const struct exam *exam = inquiry->exam;

	if (exam->disk->busy_ns == UNKNOWN)
		return iostats_is_off;
	if (exam->wakes.pauses < MIN_WAKES)
		return "too few pauses were seen";
	/* One reading does not show which requests came after a pause. */
	if (exam->snapshot->since_load && !exam->disk->trouble.slow &&
	    has_slow_tail(exam->disk, MIN_WAKES))
		return under_threshold;
	return NULL;
}

/*
 * @name is in JSON, and never changes; people see @title, if it has one.
 * @may_hide says why a fault may not show.
 */
static const struct check_row {
	const char *name;
	enum need need;
	const char *(*may_hide)(const struct inquiry *inquiry);
	const char *title;
} checks[CHECK_NONE] = {
	[CHECK_LINK] = { "link", .need = NEEDS_NOTHING },
	[CHECK_LINK_ERRORS] = { "link errors", .need = NEEDS_NOTHING },
	[CHECK_STUCK] = { "stuck requests", NEEDS_COUNTING,
			  .may_hide = stuck_may_hide },
	[CHECK_ERRORS] = { "errors", .need = NEEDS_REQUESTS },
	[CHECK_TIMEOUTS] = { "timeouts", NEEDS_COUNTING,
			     .may_hide = timeouts_may_hide },
	[CHECK_RETRIES] = { "retries", NEEDS_TIMES,
			    .may_hide = retries_may_hide },
	[CHECK_SUPPLY] = { "supply voltage", .need = NEEDS_NOTHING },
	[CHECK_TEMPERATURE] = { "temperature", .need = NEEDS_NOTHING },
	[CHECK_CROWDING] = { "crowding", NEEDS_RUN, causes_may_hide,
			     "other I/O" },
	[CHECK_MEMORY] = { "memory", .need = NEEDS_RUN },
	[CHECK_REGIONS] = { "slow regions", NEEDS_EVENTS,
			    .may_hide = regions_may_hide },
	[CHECK_SLOWDOWNS] = { "slow spells", NEEDS_RUN, slowdowns_may_hide,
			      "slowdowns" },
	[CHECK_LIMITS] = { "limits above the disk", NEEDS_RUN, limits_may_hide,
			   "throttling" },
	[CHECK_SYNC_MOUNTS] = { "sync mounts", .need = NEEDS_TIMES },
	[CHECK_LAYERS] = { "layers", NEEDS_RUN, NULL, "volumes and FUSE" },
	[CHECK_SETTINGS] = { "queue settings", .need = NEEDS_AVERAGES },
	[CHECK_MEMBERS] = { "array members", .need = NEEDS_TIMES },
	[CHECK_DRIVE] = { "speed for its kind", .need = NEEDS_TIMES },
	[CHECK_SMART] = { "the drive's log", NEEDS_NOTHING, NULL, "SMART" },
	[CHECK_THROUGHPUT] = { "throughput", .need = NEEDS_AVERAGES },
	[CHECK_QUEUEING] = { "queueing", .need = NEEDS_AVERAGES },
	[CHECK_WRITES] = { "write speed", .need = NEEDS_AVERAGES },
	[CHECK_FLUSHES] = { "flush speed", .need = NEEDS_AVERAGES },
	[CHECK_STALLS] = { "stalls", NEEDS_TIMES, .may_hide = stalls_may_hide },
	[CHECK_RECURRING] = { "recurring stalls", NEEDS_EVENTS,
			      .may_hide = periods_may_hide },
	[CHECK_WAKING] = { "waking from idle", NEEDS_EVENTS,
			   .may_hide = wakes_may_hide },
};

static const char *unmet_need(const struct exam *exam, enum need need)
{
	const struct disk *disk = exam->disk;

	if (need >= NEEDS_COUNTING && disk_is_dormant(disk))
		return switched_off;
	if (need >= NEEDS_REQUESTS && !disk_requests(disk) &&
	    !disk_count(disk, OP_ERRORS))
		return no_io_yet;
	if (need >= NEEDS_TIMES &&
	    disk_requests(disk) == disk_count(disk, OP_UNTIMED))
		return untimed;
	/* Its wait is busy time, but in no request's figures. */
	if (need == NEEDS_AVERAGES &&
	    disk->trouble.oldest_stuck_ns >
		    min_u64(disk->busy_ns, disk->window_ns) / 4)
		return "a request has been stuck for much of the time";
	if (need == NEEDS_RUN && exam->snapshot->since_load)
		return "they need a run: \"sudo blklat check --for 30s\" while it is slow";
	return NULL;
}

void note_unmet_needs(struct inquiry *inquiry)
{
	for (enum check check = 0; check < CHECK_NONE; check++)
		inquiry->unmet[check] =
			unmet_need(inquiry->exam, checks[check].need);
}

/* Other disks' events, or a flood of its own, can push a disk's out of the log. */
static const char *log_may_hide(const struct exam *exam)
{
	uint64_t slow = exam->disk->trouble.slow, logged = 0;
	const struct event **event;

	if (slow && !exam->snapshot->has_events)
		return "the event log needs root";
	for_each_event(event, exam, BLKLAT_EVENT_KIND_SLOW)
		logged++;
	return logged < min_u64((slow + 1) / 2, ENOUGH_EVENTS) ?
		       "the log has dropped events" :
		       NULL;
}

static bool has_lasting_cause(const struct checkup *checkup)
{
	const struct slowdown *slowdown;

	for_each_slowdown(slowdown, checkup)
		if (slowdown->finding == FINDING_CROWDED ||
		    slowdown->finding == FINDING_STEP_DOWN)
			return true;
	return false;
}

/* Why any check with this need may have missed something. */
static const char *blind_spot(const struct inquiry *inquiry, enum need need)
{
	const struct disk *disk = inquiry->exam->disk;
	uint64_t moved = disk->ops[BLKLAT_OP_READ].device.count +
			 disk->ops[BLKLAT_OP_WRITE].device.count;

	if (need >= NEEDS_COUNTING && !disk->enabled)
		return switched_off;
	if (need >= NEEDS_TIMES &&
	    disk_count(disk, OP_UNTIMED) > disk_requests(disk) / 2)
		return "most of its requests were not timed";
	if (need == NEEDS_AVERAGES && has_lasting_cause(inquiry->checkup))
		return "averages would hide the slowdown above";
	if (need == NEEDS_EVENTS && moved < MIN_FOR_PATTERN)
		return too_little_io;
	return need == NEEDS_EVENTS ? long_waits_may_hide(disk) : NULL;
}

static const char *why_skipped(const struct inquiry *inquiry, enum check check)
{
	const struct check_row *row = &checks[check];
	const struct exam *exam = inquiry->exam;
	const char *why = inquiry->unmet[check];

	if (exam->disk->trouble.away && exam->snapshot->since_load)
		return "the disk has gone";
	if (!why && row->need == NEEDS_EVENTS)
		why = log_may_hide(exam);
	why = why ?: inquiry->doubts[check];
	if (!why && row->may_hide)
		why = row->may_hide(inquiry);
	return why ?: blind_spot(inquiry, row->need);
}

void list_checks(const struct inquiry *inquiry)
{
	struct checkup *checkup = inquiry->checkup;
	const struct finding *finding;
	bool failed[CHECKS] = {};

	for_each_finding(finding, checkup)
		failed[finding_rows[finding->kind].check] = true;
	for (enum check check = 0; check < CHECK_NONE; check++)
		if (!failed[check])
			*APPEND(checkup->subjects, checkup->subject_count) =
				(struct subject){ checks[check].name,
						  checks[check].title ?:
							  checks[check].name,
						  why_skipped(inquiry, check) };
}

const char *why_not_checked(const struct disk *disk)
{
	if (!disk->enabled)
		return switched_off;
	if (disk_requests(disk) &&
	    disk_requests(disk) == disk_count(disk, OP_UNTIMED))
		return untimed;
	return NULL;
}

bool was_idle(const struct disk *disk, const struct checkup *checkup)
{
	SCOPED(hist, all) = disk_device_hist(disk);

	return !checkup->finding_count && !why_not_checked(disk) &&
	       disk_requests(disk) < MIN_FOR_PATTERN &&
	       all.sum_ns < MIN_BUSY_NS;
}
