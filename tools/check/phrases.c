// SPDX-License-Identifier: GPL-2.0-only
/* Words that several findings share. */
#include <ctype.h>
#include <math.h>

#include "check/cause.h"

/* Flash runs short of erased blocks after so much, written so lately. */
#define HEAVY_BYTES (64ULL << 20)

const char no_io_yet[] = "no I/O yet";
const char too_little_io[] = "too little I/O";
const char iostats_is_off[] = "iostats is off";
const char not_read[] = "not read";

static uint64_t whole(double value)
{
	return (uint64_t)fmin(value, 0x1p63);
}

struct label class_name(unsigned int op, struct work work)
{
	double kib = fmax(round(work_size(work) / 1024), 0.5);

	if (op_moves_data(op))
		return label("%s %ss", binary_size(whole(kib * 1024)).text,
			     op_name(op));
	if (op == BLKLAT_OP_OTHER)
		return label("other requests");
	return label(op == BLKLAT_OP_FLUSH ? "%ses" : "%ss", op_name(op));
}

struct label mean_time(struct work work)
{
	return duration(whole(work_latency_ns(work)));
}

struct label time_of(const struct exam *exam, uint64_t then_ns)
{
	uint64_t seconds = excess(exam->snapshot->time_ns, then_ns) / NS_PER_S;
	const struct moment *moment;
	uint64_t ns;

	/* A report may be read days after its run, when "ago" would mislead. */
	for_each_own_moment(moment, exam) {
		if (exam->snapshot->since_load || then_ns > moment->time_ns ||
		    then_ns < moment_began_ns(moment))
			continue;
		ns = excess(moment->to_ns, moment->time_ns - then_ns);
		return label(
			"at %s",
			timeline_when_at(exam->timeline, ns, then_ns).text);
	}
	return label("%s ago", duration(max_u64(seconds, 1) * NS_PER_S).text);
}

struct label time_between(const struct exam *exam, const struct moment *first,
			  const struct moment *last)
{
	const struct timeline *timeline = exam->timeline;

	return label(
		"between %s and %s",
		timeline_when_at(timeline, first->from_ns,
				 moment_began_ns(first))
			.text,
		timeline_when_at(timeline, last->to_ns, last->time_ns).text);
}

struct label how_often(const struct exam *exam, uint64_t times,
		       uint64_t last_ns)
{
	if (times <= 1)
		return time_of(exam, last_ns);
	return label("%s, the latest %s", counted(times, "time").text,
		     time_of(exam, last_ns).text);
}

void cite_change(const struct exam *exam, const struct shift *shift,
		 struct label from, struct label to, struct evidence *evidence)
{
	struct label name = class_name(shift->class.op, shift->usual);

	name.text[0] = (char)toupper(name.text[0]);
	cite(evidence, "%s went from %s to %s %s", name.text, from.text,
	     to.text, time_between(exam, shift->first, shift->last).text);
}

void suggest_blklat(const struct exam *exam, const char *words,
		    struct evidence *evidence)
{
	WORDS(disk);

	suggest_command(evidence, "sudo blklat %s %s", words,
			words_argument(&disk, "%s", exam->disk->name));
}

void suggest_dmesg(const char *pattern, struct evidence *evidence)
{
	suggest_command(evidence, "sudo dmesg | grep -iE '%s'", pattern);
}

void advise_on_contacts(const struct exam *exam, struct words *advice)
{
	if (is_a_drive(exam->disk))
		words_say(advice, "Check the drive's power and connections.");
}

void advise_on_room(const struct exam *exam, const struct moment *lately,
		    struct evidence *evidence)
{
	uint64_t written = moment_bytes(lately, BLKLAT_OP_WRITE);
	uint64_t discard =
		queue_get(&exam->disk->queue, QUEUE_DISCARD_MAX_BYTES);

	if (!is_flash(exam->disk) || written < HEAVY_BYTES)
		return;
	advise(evidence,
	       "It took %s of writes in %s, and flash slows down to make room: let it rest, and compare.",
	       binary_size(written).text, duration(lately->watched_ns).text);
	if (discard && discard != UNKNOWN &&
	    !moment_requests(lately, BLKLAT_OP_DISCARD))
		advise(evidence,
		       "It got no discards in that time, so fstrim may help.");
}

bool advise_on_link_change(const struct exam *exam, const struct shift *shift,
			   struct words *advice)
{
	const struct moment *before = shift->first;

	/* The change may have come in the interval before the shift shows. */
	for (int back = 0; back < 2 && before > exam->moments; back++)
		before--;
	if (before->link == shift->worst->link)
		return false;
	words_say(
		advice,
		"The link changed speed then, so fix that first: \"blklat link\" says how.");
	return true;
}
