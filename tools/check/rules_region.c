// SPDX-License-Identifier: GPL-2.0-only
/* Slow requests that keep to one place. The log has no sectors of fast ones. */
#include <inttypes.h>
#include <stdlib.h>

#include "check/rules.h"
#include "model/outlier.h"

#define SECTOR 512
/* Requests are of one region if they are within this part of the disk. */
#define NEAR_PART 64
/* With no sector slow twice it takes this many visits. */
#define MANY_VISITS 12
#define TAIL_NS (10 * NS_PER_MS)

/* A slow request. A visit ends when the disk goes on to work that is fast. */
struct hit {
	const struct event *event;
	uint64_t start, end, visit;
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
	uint64_t slow = count_from(all, ns / 2);

	return slow <= all->count * 3 / 4 &&
	       (silent_ns / 4 > hist_percentile_ns(all, P50 / 4) ||
		(count_from(all, ns / 4) - slow) * 8 < slow);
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

	return share <= 0.25 && slow > share / 2 && slow < share * 16;
}

/* In its interval, most of its like were fast. *@at follows the events along. */
static bool was_among_fast(const struct exam *exam, const struct event *event,
			   const struct moment **at)
{
	const struct track *track = exam->track;

	if (exam->snapshot->since_load || !track->moment_count ||
	    !event_others_completed(event))
		return false;
	while ((*at)->time_ns < event->time_ns &&
	       *at + 1 < track->moments + track->moment_count)
		++*at;
	return tally_mean_ns(moment_tally(*at, event->op,
					  blklat_size(event->bytes))) <
	       event->device_ns / 3;
}

/* If @scattered, the range itself is the evidence, and no sector need recur. */
static bool judge_range(struct exam *exam, const struct hit *hits, size_t count,
			bool scattered)
{
	const struct event *event = hits[count / 2].event;
	const struct hist *all = times_like(exam, event);
	uint64_t start = UNKNOWN, end = 0, from_ns = UNKNOWN, to_ns = 0;
	uint64_t sum_ns = 0, silent_ns = 0, again = 0, returns = 0;
	const struct hit *hit;

	for_each(hit, hits, count) {
		bool recurs = hit > hits && hit->start < hit[-1].end &&
			      hit->visit != hit[-1].visit;

		again += recurs;
		returns += hit > hits && hit->event < hit[-1].event;
		sum_ns += hit->event->device_ns;
		silent_ns +=
			min_u64(hit->event->silent_ns, hit->event->device_ns);
		from_ns = min_u64(from_ns,
				  hit->event->time_ns - hit->event->device_ns);
		to_ns = max_u64(to_ns, hit->event->time_ns);
		if (recurs || scattered) {
			start = min_u64(start, (hit - recurs)->start);
			end = max_u64(end, hit->end);
		}
	}
	/* A pass mostly in order keeps to a small range, whatever slowed it. */
	if (scattered && (again + returns) * 5 < count)
		return false;
	/* A poller's block, or a journal's few, are in use whenever it is slow. */
	if ((!scattered &&
	     (again < 2 || again * 5 < count * 2 || end - start <= 8)) ||
	    (event->op == BLKLAT_OP_WRITE &&
	     (scattered || count - again < 4)) ||
	    !stands_apart(all, sum_ns / count, silent_ns / count))
		return false;

	inform(exam, "slow-region",
	       "Sectors %" PRIu64 " to %" PRIu64
	       ", %s%s, were slow again and again: %s there took %s each, and the others about %s.",
	       start, end - 1, binary_size((end - start) * SECTOR).text,
	       event->partition == UNKNOWN ?
		       "" :
		       label(" in partition %" PRIu64, event->partition).text,
	       counted(count, op_name(event->op)).text,
	       duration(sum_ns / count).text,
	       duration(mean_below(all, sum_ns / count / 2)).text);
	happened(exam, from_ns, to_ns);
	advise(exam,
	       "Time \"sudo dd if=/dev/%s of=/dev/null iflag=direct bs=4K skip=%" PRIu64
	       " count=%" PRIu64
	       "\" against another skip, in case the load kept to that range. If it alone is slow, back up what is there: the medium may be failing.",
	       exam->disk->name, start / 8, (end - start + 7) / 8);
	explains(exam, WAITS, from_ns, to_ns + NS_PER_S);
	return true;
}

/* Some requests took many times as long as their like. */
static bool has_slow_tail(const struct disk *disk)
{
	for (unsigned int op = BLKLAT_OP_READ; op <= BLKLAT_OP_WRITE; op++) {
		for (unsigned int size = 0; size < BLKLAT_SIZES; size++) {
			const struct hist *all =
				&disk->ops[op].sizes[size].device;
			uint64_t ns = max_u64(8 * hist_percentile_ns(all, P50),
					      TAIL_NS);

			if (count_from(all, ns) >= MANY_VISITS)
				return true;
		}
	}
	return false;
}

const char *rule_region(struct exam *exam)
{
	uint64_t sectors = exam->disk->sectors, visits = 0, uneven = 0;
	uint64_t last_ns = 0, gap_ns, last_gap_ns = 0;
	size_t count = 0, slow = 0, from, to;
	const struct moment *at = exam->track->moments;
	const struct event *event;
	struct hit *hits = NULL;

	if (!exam->disk->trouble.slow && has_slow_tail(exam->disk))
		return "the slowest requests were under the threshold, so their sectors are not known: lower it with \"blklat set --slow\"";
	for_each_event(event, exam, BLKLAT_EVENT_KIND_SLOW) {
		enum slow_pattern pattern = event_pattern(event);

		slow += pattern != SLOW_QUEUED || op_is_bulk(event->op);
		if (!op_moves_data(event->op) || event->sector == UNKNOWN ||
		    pattern == SLOW_QUEUED || pattern == SLOW_AFTER_IDLE ||
		    is_claimed(exam, event->time_ns))
			continue;
		gap_ns = event->time_ns - event->device_ns - last_ns;
		if ((int64_t)(gap_ns - event->idle_ns) > (int64_t)NS_PER_MS) {
			/* Stalls that come by the clock fall wherever the load is. */
			uneven += gap_ns / 2 > last_gap_ns ||
				  last_gap_ns / 2 > gap_ns;
			last_gap_ns = gap_ns;
			visits++;
		} else if (was_among_fast(exam, event, &at)) {
			uneven++;
			visits++;
		}
		last_ns = event->time_ns;
		*APPEND(hits, count) =
			(struct hit){ event, event->sector,
				      event->sector + event->bytes / SECTOR,
				      visits };
		sectors = max_u64(sectors, hits[count - 1].end);
	}
	if (count)
		qsort(hits, count, sizeof(*hits), by_sector);
	for (from = 0, to = 1; to <= count; to++) {
		if (to < count &&
		    hits[to].start <= hits[to - 1].end + sectors / NEAR_PART)
			continue;
		if ((to - from) * 5 >= slow * 2 &&
		    (judge_range(exam, hits + from, to - from, false) ||
		     (visits >= MANY_VISITS && uneven * 2 >= visits &&
		      (to - from) * 4 >= slow * 3 &&
		      fits_its_share(exam, hits + from, to - from, sectors) &&
		      judge_range(exam, hits + from, to - from, true))))
			break;
		from = to;
	}
	free(hits);
	return NULL;
}
