// SPDX-License-Identifier: GPL-2.0-only
/* Slow requests that keep to one place. The log has no sectors of fast ones. */
#include <stdlib.h>

#include "check/facts.h"
#include "model/outlier.h"

/* Requests are of one region if they are within this part of the disk. */
#define NEAR_PART 64
/* The shares of the slow requests that a region has: passed over, and met by chance. */
#define RECURRING_SHARE 0.4
#define SCATTERED_SHARE 0.75
/* A random load comes back to lower sectors at least this often. */
#define RETURNING_SHARE 0.2
/* If more of their like were slow, the disk is, and no region of it. */
#define MOST_SLOW 0.75
/* Times just below the slow ones are a slope, if they are this share of them. */
#define SLOPE_SHARE 0.125
/* A larger range is no region, and one that is met so much too often no cause. */
#define LARGEST_SHARE 0.25
#define TOO_OFTEN 16
/* A poller's block, or a journal's few, are in use whenever the disk is slow. */
#define BLOCK_SECTORS 8
#define JOURNAL_BLOCKS 4
/* The quickest eighth of the requests. */
#define QUICKEST 1250

/* A slow request. A visit ends when the disk goes on to work that is fast. */
struct hit {
	const struct event *event;
	uint64_t start, end, visit;
};

/**
 * struct hits - the slow requests whose place could be to blame
 * @slow: how many slow requests there were, wherever
 * @uneven: of the @visits, those that did not come by the clock
 * @sectors: the disk's size, or the least that it can be
 */
struct hits {
	struct hit *list;
	size_t count, slow;
	uint64_t visits, uneven, sectors;
};

static int by_sector(const void *one, const void *other)
{
	const struct hit *a = one, *b = other;

	return (a->start > b->start) - (a->start < b->start) ?:
		       (int)(a->event - b->event);
}

/* The others were fast, and these no mere tail of a queue that filled. */
static bool stands_apart(const struct hist *all, uint64_t ns,
			 uint64_t silent_ns)
{
	double slow = (double)count_from(all, ns / 2);
	double below = (double)count_from(all, ns / 4) - slow;

	return slow <= MOST_SLOW * (double)all->count &&
	       (silent_ns / 4 > hist_percentile_ns(all, QUICKEST) ||
		below < SLOPE_SHARE * slow);
}

static uint64_t mean_below(const struct hist *all, uint64_t ns)
{
	uint64_t sum_ns = 0;

	for (unsigned int i = 0; i < blklat_bucket(ns); i++)
		sum_ns += hist_count_in(all, i, i + 1) * bucket_middle_ns(i);
	return sum_ns / max_u64(hist_count_in(all, 0, blklat_bucket(ns)), 1);
}

static const struct hist *times_like(const struct exam *exam,
				     const struct event *event)
{
	return &exam->disk->ops[event->op]
			.sizes[blklat_size(event->bytes)]
			.device;
}

/*
 * A random load meets a range as often as its share of the @sectors. Chance stalls
 * under a load that keeps to one file give a range too, but of any other share.
 */
static bool fits_its_share(const struct exam *exam, const struct hit *hits,
			   size_t count, uint64_t sectors)
{
	const struct event *middle = hits[count / 2].event;
	const struct hist *all = times_like(exam, middle);
	double share =
		(double)(hits[count - 1].end - hits->start) / (double)sectors;
	double slow = (double)count_from(all, middle->device_ns / 2) /
		      (double)all->count;

	return share <= LARGEST_SHARE && slow > share / 2 &&
	       slow < share * TOO_OFTEN;
}

/* In its interval, most of its like were fast. */
static bool was_among_fast(const struct exam *exam, const struct event *event,
			   const struct moment *moment)
{
	return !exam->snapshot->since_load && event_others_completed(event) &&
	       tally_mean_ns(moment_tally(moment, event->op,
					  blklat_size(event->bytes))) <
		       event->device_ns / FAR;
}

/* If @scattered, the range itself is the evidence, and no sector need recur. */
static bool try_range(struct exam *exam, const struct hit *hits, size_t count,
		      bool scattered)
{
	struct region region = { hits[count / 2].event, .start = UNKNOWN,
				 .first_sector = hits->start,
				 .last_sector = hits[count - 1].start,
				 .count = count };
	const struct hist *all = times_like(exam, region.event);
	uint64_t sum_ns = 0, silent_ns = 0;
	double again = 0, returns = 0;
	const struct hit *hit;

	for_each(hit, hits, count) {
		bool recurs = hit > hits && hit->start < hit[-1].end &&
			      hit->visit != hit[-1].visit;

		again += recurs;
		returns += hit > hits && hit->event < hit[-1].event;
		sum_ns += hit->event->device_ns;
		silent_ns +=
			min_u64(hit->event->silent_ns, hit->event->device_ns);
		if (recurs || scattered) {
			region.start =
				min_u64(region.start, (hit - recurs)->start);
			region.end = max_u64(region.end, hit->end);
		}
	}
	/* A pass mostly in order keeps to a small range, whatever slowed it. */
	if (scattered && again + returns < RETURNING_SHARE * (double)count)
		return false;
	if (!scattered &&
	    (again < 2 || again < RECURRING_SHARE * (double)count ||
	     region.end - region.start <= BLOCK_SECTORS))
		return false;
	if (region.event->op == BLKLAT_OP_WRITE &&
	    (scattered || (double)count - again < JOURNAL_BLOCKS))
		return false;
	region.mean_ns = sum_ns / count;
	if (!stands_apart(all, region.mean_ns, silent_ns / count))
		return false;
	region.others_ns = mean_below(all, region.mean_ns / 2);
	exam->region = region;
	return true;
}

static bool is_hit(const struct event *event)
{
	enum slow_pattern pattern = event_pattern(event);

	return op_moves_data(event->op) && event->sector != UNKNOWN &&
	       pattern != SLOW_QUEUED && pattern != SLOW_AFTER_IDLE &&
	       !event->own;
}

static struct hits gather_hits(const struct exam *exam)
{
	const struct moment *at = exam->own;
	struct hits hits = { .sectors = exam->disk->sectors };
	uint64_t last_ns = 0, gap_ns, last_gap_ns = 0, end;
	const struct event **each, *event;

	for_each_event(each, exam, BLKLAT_EVENT_KIND_SLOW) {
		event = *each;
		hits.slow += event_pattern(event) != SLOW_QUEUED ||
			     op_is_bulk(event->op);
		if (!is_hit(event))
			continue;
		while (at->time_ns < event->time_ns &&
		       at + 1 < exam->own + exam->track->moment_count)
			at++;
		gap_ns = event->time_ns - event->device_ns - last_ns;
		if ((int64_t)(gap_ns - event->idle_ns) > (int64_t)NS_PER_MS) {
			/* Stalls that come by the clock fall wherever the load is. */
			hits.uneven += gap_ns / 2 > last_gap_ns ||
				       last_gap_ns / 2 > gap_ns;
			last_gap_ns = gap_ns;
			hits.visits++;
		} else if (was_among_fast(exam, event, at)) {
			hits.uneven++;
			hits.visits++;
		}
		last_ns = event->time_ns;
		end = event->sector + event->bytes / SECTOR_BYTES;
		*APPEND(hits.list, hits.count) =
			(struct hit){ event, event->sector, end, hits.visits };
		hits.sectors = max_u64(hits.sectors, end);
	}
	return hits;
}

static bool try_cluster(struct exam *exam, const struct hits *all,
			const struct hit *first, size_t count)
{
	double share = (double)count / (double)all->slow;

	if (share < RECURRING_SHARE)
		return false;
	return try_range(exam, first, count, false) ||
	       (all->visits >= MANY_VISITS && all->uneven * 2 >= all->visits &&
		share >= SCATTERED_SHARE &&
		fits_its_share(exam, first, count, all->sectors) &&
		try_range(exam, first, count, true));
}

void find_region(struct exam *exam)
{
	struct hits hits = exam->own ? gather_hits(exam) : (struct hits){};
	struct hit *list = hits.list;

	if (hits.count)
		qsort(list, hits.count, sizeof(*list), by_sector);
	for (size_t from = 0, to = 1; to <= hits.count; to++) {
		if (to < hits.count &&
		    list[to].start <=
			    list[to - 1].end + hits.sectors / NEAR_PART)
			continue;
		if (try_cluster(exam, &hits, list + from, to - from))
			break;
		from = to;
	}
	free(list);
}
