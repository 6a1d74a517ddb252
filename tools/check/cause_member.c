// SPDX-License-Identifier: GPL-2.0-only
/* One disk of an array is several times slower than its like, for the same work. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "check/cause.h"

/* A disk that does more than so many times a peer's work has other work too. */
#define MORE_WORK 2

/* @factor is how many times as slow the disk was as that @peer. */
struct rival {
	const struct disk *peer;
	uint64_t median_ns;
	double factor;
};

/* The sum of its moments that reach into the time of @first to @last. Free it. */
static struct moment meanwhile(const struct track *track,
			       const struct moment *first,
			       const struct moment *last)
{
	struct moment sum = {};
	const struct moment *at;

	for_each_moment(at, track)
		if (!first ||
		    (at->time_ns > moment_began_ns(first) + NS_PER_MS &&
		     moment_began_ns(at) + NS_PER_MS < last->time_ns))
			moment_add(&sum, at);
	return sum;
}

/* An SSD beside a hard disk, or on a slower link, is so on purpose or by its link. */
static bool are_alike(const struct disk *one, const struct disk *other)
{
	return one->link.type == other->link.type &&
	       queue_get(&one->queue, QUEUE_ROTATIONAL) ==
		       queue_get(&other->queue, QUEUE_ROTATIONAL) &&
	       link_judge(&other->link).data_bytes_per_s <=
		       2 * link_judge(&one->link).data_bytes_per_s;
}

static double requests_of(const struct moment *moment)
{
	return moment_rate(moment,
			   moment_requests(moment, BLKLAT_OP_READ) +
				   moment_requests(moment, BLKLAT_OP_WRITE));
}

/*
 * An array's queue piles up at its slowest disk, however slight the difference.
 * So it must also have worked that much longer, for each request and each byte.
 * Returns 0 if the two did not do the same work.
 */
static double times_slower(const struct moment *own,
			   const struct moment *theirs, struct class class)
{
	double work = fmax(requests_of(own) / requests_of(theirs),
			   moment_rate(own, moment_bytes(own, ALL_OPS)) /
				   moment_rate(theirs,
					       moment_bytes(theirs, ALL_OPS)));
	double busy = working_ns(own) / (double)own->watched_ns /
		      (working_ns(theirs) / (double)theirs->watched_ns);

	if (moment_tally(theirs, class.op, class.size).count <
		    MIN_FOR_AVERAGE ||
	    theirs->busy_ns == UNKNOWN || !(work <= MORE_WORK))
		return 0;
	return fmin((double)median_ns(own, class) /
			    (double)median_ns(theirs, class),
		    busy / work);
}

/* Unlike disks are each other's yardstick too, if they kept pace until then. */
static bool kept_pace_before(const struct exam *exam, const struct shift *shift,
			     const struct disk *peer, struct class class)
{
	SCOPED(moment, own) = {};
	SCOPED(moment, theirs) = {};
	double factor;

	if (!shift || shift->first <= exam->own)
		return false;
	own = sum_of(exam->own, shift->first - 1);
	theirs = meanwhile(timeline_track(exam->timeline, peer), exam->own,
			   shift->first - 1);
	factor = times_slower(&own, &theirs, class);
	return factor > 0 && factor < MUCH;
}

static int least_factor_first(const void *one, const void *other)
{
	const struct rival *a = one, *b = other;

	return (a->factor > b->factor) - (a->factor < b->factor);
}

/* The median of its like, or none. @shift is NULL for the whole run. */
static struct rival find_rival(const struct exam *exam,
			       const struct shift *shift,
			       const struct moment *own, struct class class)
{
	struct rival *rivals = NULL, found = {};
	const struct disk *peer;
	size_t count = 0;

	for_each_disk(peer, exam->snapshot) {
		SCOPED(moment, theirs) = {};
		double factor;

		if (peer == exam->disk || peer->queue.set_apart ||
		    strcmp(peer->queue.array, exam->disk->queue.array) != 0 ||
		    !(are_alike(exam->disk, peer) ||
		      kept_pace_before(exam, shift, peer, class)))
			continue;
		theirs = meanwhile(timeline_track(exam->timeline, peer),
				   shift ? own : NULL, own);
		factor = times_slower(own, &theirs, class);
		if (factor > 0)
			*APPEND(rivals, count) =
				(struct rival){ peer, median_ns(&theirs, class),
						factor };
	}
	if (count) {
		qsort(rivals, count, sizeof(*rivals), least_factor_first);
		found = rivals[count / 2];
	}
	free(rivals);
	return found;
}

/* A mirror may give one hard disk the scattered reads, and the other a stream. */
static uint64_t least_slow_ns(const struct disk *disk, enum blklat_op op)
{
	return op == BLKLAT_OP_READ &&
			       queue_get(&disk->queue, QUEUE_ROTATIONAL) == 1 ?
		       SEEK_NS :
		       NOTICEABLE_NS;
}

static void advise_on_member(const struct exam *exam, const struct moment *own,
			     struct class class, struct evidence *evidence)
{
	const struct disk *disk = exam->disk;
	WORDS(node);

	suggest(evidence,
		"The array waits for it. Make sure of your backup, and look at this disk's health and connections before you replace it.");
	if (is_a_drive(disk) && disk->link.type != LINK_MMC)
		suggest_command(evidence, "sudo smartctl -a %s",
				words_argument(&node, "/dev/%s",
					       disk_node(disk->name).text));
	if (class.op == BLKLAT_OP_WRITE && may_be_hard_disk(disk) &&
	    is_beyond_seeking(service_ns(own, class),
			      work_size(work_in(own, own, class))))
		suspect_smr(exam, &evidence->advice);
}

enum answer judge_member(const struct exam *exam, const struct episode *episode,
			 struct evidence *evidence)
{
	const struct shift *shift = episode->shifts;
	const struct disk *disk = exam->disk;
	struct class class = { BLKLAT_OP_WRITE, SERIES_DEVICE };
	SCOPED(moment, own) = {};
	struct rival rival;
	WORDS(array);

	if (!*disk->queue.array)
		return cannot_tell(evidence, "it is in no array");
	if (disk->queue.set_apart)
		return cannot_tell(evidence,
				   "it is write-mostly, or a journal");
	if (shift &&
	    (!shift->lasting || episode->stall || episode->standing < CERTAIN))
		return NO;

	own = shift ? sum_of(episode->first, episode->last) :
		      track_sum(exam->track, ANY, ANY);
	if (moment_tally(&own, BLKLAT_OP_READ, SERIES_DEVICE).sum_ns >
	    moment_tally(&own, BLKLAT_OP_WRITE, SERIES_DEVICE).sum_ns)
		class.op = BLKLAT_OP_READ;
	if (own.busy_ns == UNKNOWN)
		return cannot_tell(evidence, iostats_is_off);
	if (moment_tally(&own, class.op, class.size).count < MIN_FOR_AVERAGE)
		return cannot_tell(evidence, too_little_io);
	rival = find_rival(exam, shift, &own, class);
	if (!rival.peer)
		return cannot_tell(
			evidence,
			"no like disk of its array was seen to do the same work");
	if (rival.factor < FAR || working_ns(&own) < MIN_BUSY_NS ||
	    median_ns(&own, class) < least_slow_ns(disk, class.op) ||
	    failures_took_the_time(&own))
		return NO;

	cite(evidence, "Its %ss took %s (the median)", op_name(class.op),
	     duration(median_ns(&own, class)).text);
	if (shift)
		cite(evidence, " %s",
		     time_between(exam, episode->first, episode->last).text);
	cite(evidence,
	     ", and those of %s, also in %s, took %s: it needs %.0f times as long for the same work.",
	     rival.peer->name, words_name(&array, "%s", disk->queue.array),
	     duration(rival.median_ns).text, rival.factor);
	advise_on_member(exam, &own, class, evidence);
	return SURE;
}
