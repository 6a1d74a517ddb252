// SPDX-License-Identifier: GPL-2.0-only
/* A wait whose slow requests lay in the region that find_region() has found. */
#include <inttypes.h>

#include "check/cause.h"

#define BLOCK_SECTORS (4096 / SECTOR_BYTES)

static bool lies_in(const struct region *region, const struct event *event)
{
	return event->sector >= region->first_sector &&
	       event->sector <= region->last_sector;
}

/* Most of the time of its logged requests, and much of what a slowdown cost. */
static bool met_the_region(const struct exam *exam,
			   const struct episode *episode)
{
	const struct moment *last = exam->own + exam->track->moment_count - 1;
	const struct event **event, **end, **unused;
	double there_ns = 0, elsewhere_ns = 0;

	if (episode->event)
		return lies_in(&exam->region, episode->event);
	events_in(exam, episode->first < exam->own ? exam->own : episode->first,
		  &event);
	end = events_in(exam, episode->last > last ? last : episode->last,
			&unused);
	for (; event < end; event++) {
		if ((*event)->kind != BLKLAT_EVENT_KIND_SLOW)
			continue;
		*(lies_in(&exam->region, *event) ? &there_ns : &elsewhere_ns) +=
			(double)event_total_ns(*event);
	}
	return there_ns > 0 && FAR * there_ns >= elsewhere_ns &&
	       (!episode->shifts || FAR * there_ns >= episode->shifts->lost_ns);
}

enum answer judge_region(const struct exam *exam, const struct episode *episode,
			 struct evidence *evidence)
{
	const struct region *region = &exam->region;
	uint64_t sectors = region->end - region->start;
	const struct event *event = region->event;
	WORDS(input);

	if (!event || !met_the_region(exam, episode))
		return NO;
	cite(evidence,
	     "Sectors %" PRIu64 " to %" PRIu64
	     ", %s%s, were slow again and again: %s there took %s each, and the others about %s.",
	     region->start, region->end - 1,
	     binary_size(sectors * SECTOR_BYTES).text,
	     event->partition == UNKNOWN ?
		     "" :
		     label(" in partition %" PRIu64, event->partition).text,
	     counted(region->count, op_name(event->op)).text,
	     duration(region->mean_ns).text, duration(region->others_ns).text);
	suggest(evidence,
		"Time that range, and then another with a different skip. If this one alone is slow, back up what is there: the medium may be failing.");
	suggest_command(
		evidence,
		"sudo dd %s of=/dev/null iflag=direct bs=4K skip=%" PRIu64
		" count=%" PRIu64,
		words_argument(&input, "if=/dev/%s",
			       disk_node(exam->disk->name).text),
		region->start / BLOCK_SECTORS,
		(sectors + BLOCK_SECTORS - 1) / BLOCK_SECTORS);
	evidence->tells_all = true;
	return SURE;
}
