// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "model/pace.h"

#define MIN_PHASE_NS (500 * NS_PER_MS)
/* Ten ticks of the slowest kernel: enough to show how full an interval was. */
#define MIN_FILL_NS (100 * NS_PER_MS)
/* Under this share of the work, requests at a run's ends are strays. */
#define STRAY_SHARE 0.01
/* From this share on, other I/O moves our load's figures beyond their usual spread. */
#define REAL_SHARE 0.1

/* The moments from @first to @last that belong to @phase. */
struct stint {
	enum blklat_op op;
	enum load_phase phase;
	bool own_load;
	const struct moment *first, *last;
};

/* Summed over requests. Some disks take one at a time while the rest queue. */
static double waited_ns(const struct moment *moment, enum blklat_op op)
{
	return (double)max_u64(moment_tally(moment, op, SERIES_DEVICE).sum_ns,
			       moment_tally(moment, op, SERIES_TOTAL).sum_ns);
}

/* A large request that is split can leave a small one, but no more than one. */
static enum load_phase phase_by_size(const struct moment *moment,
				     enum blklat_op op)
{
	struct tally all = moment_tally(moment, op, SERIES_DEVICE);
	struct tally small = moment_tally(moment, op, 0);

	if (small.count <= all.count / 2 && small.bytes < all.bytes / 10)
		return LOAD_SEQUENTIAL;
	return all.bytes - small.bytes < all.bytes / 10 ? LOAD_RANDOM :
							  LOAD_NONE;
}

bool pace_has_phases(const struct track *track, enum blklat_op op)
{
	double worked_ns[LOAD_RANDOM + 1] = {};
	const struct moment *moment;

	if (!op_moves_data(op))
		return false;
	if (track_has_load(track))
		return op == BLKLAT_OP_READ || track_has_writes(track);
	for_each_moment(moment, track)
		worked_ns[phase_by_size(moment, op)] +=
			fmin(waited_ns(moment, op), (double)moment->watched_ns);
	return fmin(worked_ns[LOAD_SEQUENTIAL], worked_ns[LOAD_RANDOM]) >=
		       MIN_PHASE_NS &&
	       2 * worked_ns[LOAD_NONE] <=
		       worked_ns[LOAD_SEQUENTIAL] + worked_ns[LOAD_RANDOM];
}

static bool belongs(const struct stint *stint, const struct moment *moment)
{
	if (moment < stint->first || moment > stint->last)
		return false;
	return !stint->phase ||
	       stint->phase == (stint->own_load ?
					moment->phase :
					phase_by_size(moment, stint->op));
}

/* Of @whole's work, by its time or by its bytes, whichever is more. */
static double share_of_work(const struct moment *moment,
			    const struct moment *whole, enum blklat_op op)
{
	double share = fmax(waited_ns(moment, op) / waited_ns(whole, op),
			    (double)moment_bytes(moment, op) /
				    (double)moment_bytes(whole, op));

	return isnan(share) ? (double)moment_requests(moment, op) : share;
}

/* Move @end by @step, past idle time and strays. */
static void trim(struct stint *stint, const struct moment **end, int step,
		 const struct moment *whole)
{
	double passed = 0;

	for (; stint->first < stint->last; *end += step) {
		if (belongs(stint, *end))
			passed += share_of_work(*end, whole, stint->op);
		if (passed >= STRAY_SHARE)
			return;
	}
}

/*
 * Work begins and ends within an interval. How much of that it filled shows
 * from a full neighbour, or failing that from the disk's busy time.
 */
static double worked_ns(const struct stint *stint, const struct moment *moment)
{
	int inwards = moment > stint->first && belongs(stint, moment - 1) ? -1 :
									    1;
	bool room = inwards > 0 ? moment + 2 <= stint->last :
				  moment - stint->first >= 2;
	const struct moment *full = moment + inwards;
	double watched_ns = (double)moment->watched_ns, fill;
	enum blklat_op op = stint->op;

	if (moment->phase || (inwards < 0 && belongs(stint, moment + 1)))
		return watched_ns;
	if (!room || !belongs(stint, full) || !belongs(stint, full + inwards) ||
	    !moment_requests(full, op))
		return moment->busy_ns < MIN_FILL_NS ?
			       watched_ns :
			       fmin(watched_ns, (double)moment->busy_ns);
	fill = fmax(waited_ns(moment, op) / waited_ns(full, op),
		    (double)moment_requests(moment, op) /
			    (double)moment_requests(full, op));
	return fmin(watched_ns, fill * (double)full->watched_ns);
}

static void measure_rates(struct pace *pace, const struct track *track,
			  const struct stint *stint)
{
	const struct moment *moment;
	struct work sum = {}, more;
	double room_bytes = 0;

	for (moment = stint->first; moment <= stint->last; moment++) {
		if (!belongs(stint, moment))
			continue;
		more = (struct work){ worked_ns(stint, moment),
				      (double)moment_requests(moment,
							      stint->op),
				      (double)moment_bytes(moment, stint->op),
				      waited_ns(moment, stint->op) };
		work_add(&sum, more);
		room_bytes += more.ns / NS_PER_S *
			      (double)link_judge(&track->links[moment->link])
				      .data_bytes_per_s;
	}
	pace->work = sum;
	if (room_bytes)
		pace->ceiling_share = sum.bytes / room_bytes;
}

/* An interval at a phase's edge can have a few requests of the other. */
static double mean_bytes(const struct stint *stint, const struct moment *sum)
{
	struct tally all = moment_tally(sum, stint->op, SERIES_DEVICE);
	struct tally small = moment_tally(sum, stint->op, 0);

	if (stint->phase == LOAD_RANDOM && !stint->own_load) {
		all = small;
	} else if (stint->phase && !stint->own_load) {
		all.count -= small.count;
		all.bytes -= small.bytes;
	}
	return op_moves_data(stint->op) && all.count ?
		       (double)all.bytes / (double)all.count :
		       NAN;
}

/*
 * Ours are the requests of the phase's operation, up to the bytes that we asked
 * for. A small write brings on a file system's own, so those phases cannot tell.
 */
static double others_share(const struct stint *stint, const struct moment *sum)
{
	struct tally calls = moment_tally(sum, stint->op, SERIES_CALLS);
	struct tally like = moment_tally(sum, stint->op, SERIES_DEVICE);
	struct tally small = moment_tally(sum, stint->op, 0);
	uint64_t all_ns = moment_tally(sum, ALL_OPS, SERIES_DEVICE).sum_ns;
	double own_ns;

	if (!calls.count || !all_ns || stint->phase == LOAD_RANDOM_WRITE ||
	    stint->phase == LOAD_COMMIT)
		return NAN;
	/* A call that is split can leave a small request, but no more than one. */
	if (phase_is_deep(stint->phase) && small.count > calls.count &&
	    small.bytes < like.bytes / 2) {
		like.bytes -= small.bytes;
		like.sum_ns -= small.sum_ns;
	}
	own_ns = (double)like.sum_ns *
		 fmin((double)calls.bytes / (double)like.bytes, 1);
	/* A mirror may give one of its disks none of our reads. */
	return ((double)all_ns - own_ns) /
	       (double)max_u64(all_ns, sum->watched_ns);
}

/* A file system or an array turns one call into any number of requests. */
static void take_calls(struct pace *pace, const struct stint *stint,
		       const struct moment *sum)
{
	struct tally calls = moment_tally(sum, stint->op, SERIES_CALLS);

	pace->requests = calls.count;
	pace->bytes = calls.bytes;
	pace->work = (struct work){ (double)sum->load_ns, (double)calls.count,
				    (double)calls.bytes, (double)calls.sum_ns };
	pace->mean_bytes = calls.count ? work_size(pace->work) : NAN;
	if (stint->phase != LOAD_COMMIT)
		return;
	pace_free(pace);
	pace->device = moment_hist(sum, stint->op, SERIES_CALLS);
}

struct pace pace_of(const struct track *track, enum blklat_op op,
		    enum load_phase phase)
{
	struct stint stint = { op, phase, track_has_load(track), track->moments,
			       NULL };
	struct pace pace = { .mean_bytes = NAN,
			     .ceiling_share = -1,
			     .others_share = NAN };
	const struct moment *moment;
	SCOPED(moment, sum) = {};

	if (!track->moment_count)
		return pace;
	if (stint.own_load)
		stint.phase = phase_of_op(phase, op);
	stint.last = &track->moments[track->moment_count - 1];
	for (moment = stint.first; moment <= stint.last; moment++)
		if (belongs(&stint, moment))
			moment_add(&sum, moment);
	pace.requests = moment_requests(&sum, op);
	pace.bytes = moment_bytes(&sum, op);
	pace.mean_bytes = mean_bytes(&stint, &sum);
	pace.device = moment_hist(&sum, op, SERIES_DEVICE);
	pace.total = moment_hist(&sum, op, SERIES_TOTAL);
	/* Our own load's time counts whole, even if the disk hung through it. */
	if (pace.requests && !(phase && stint.own_load)) {
		trim(&stint, &stint.first, 1, &sum);
		trim(&stint, &stint.last, -1, &sum);
	}
	measure_rates(&pace, track, &stint);
	if (phase && stint.own_load)
		pace.others_share = others_share(&stint, &sum);
	if (phase && track_has_writes(track))
		take_calls(&pace, &stint, &sum);
	return pace;
}

double load_others_share(const struct track *track)
{
	double most = 0;

	if (!track_has_load(track))
		return 0;
	for (enum load_phase phase = LOAD_SEQUENTIAL; phase < LOAD_VERIFY;
	     phase++) {
		PACE(pace, track, phase_op(phase), phase);

		most = fmax(most, pace.others_share);
	}
	return most >= REAL_SHARE ? most : 0;
}

void pace_free(struct pace *pace)
{
	hist_free(&pace->device);
	hist_free(&pace->total);
}

struct label load_label(double mean_bytes, double depth)
{
	if (!(mean_bytes >= 1))
		return label("%.0f deep", fmax(depth, 1));
	return label("%s, %.0f deep",
		     binary_size((uint64_t)fmin(mean_bytes, 0x1p63)).text,
		     fmax(depth, 1));
}
