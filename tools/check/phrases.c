// SPDX-License-Identifier: GPL-2.0-only
/* Words that several findings share. */
#include <ctype.h>
#include <math.h>

#include "check/cause.h"

const char no_io_yet[] = "no I/O yet";
const char too_little_io[] = "too little I/O";
const char too_few_writes[] = "too few writes";
const char iostats_is_off[] = "iostats is off";
const char not_read[] = "not read";
const char only_root_sees_owners[] = "who uses the disk shows only to root";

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

bool suggest_experiment(const struct exam *exam, enum complaint_kind kind,
			bool after_idle, struct evidence *evidence)
{
	const struct disk *disk = exam->disk;
	struct complaint complaint = { kind, after_idle, disk->name,
				       exam->snapshot->host.board,
				       queue_get(&disk->queue, QUEUE_APST_US) };
	SCOPED(experiment, experiment) =
		link_experiment(&disk->link, &complaint);

	if (!experiment.what.length)
		return false;

	if (!evidence->suggestion.length) {
		suggest(evidence, "%s", words_text(&experiment.what));
		suggest_command(evidence, "%s",
				words_text(&experiment.command));
	} else {
		advise(evidence, "%s", words_text(&experiment.what));
		if (experiment.command.length)
			advise(evidence, "Run \"%s\".",
			       words_text(&experiment.command));
	}
	if (experiment.more.length)
		advise(evidence, "%s", words_text(&experiment.more));
	return true;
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

	if (!is_flash(exam->disk) || written < CACHE_FILLING_BYTES)
		return;
	advise(evidence,
	       "It took %s of writes in %s, and flash slows down to make room: let it rest, and compare.",
	       binary_size(written).text, duration(lately->watched_ns).text);
	if (discard && discard != UNKNOWN &&
	    !moment_requests(lately, BLKLAT_OP_DISCARD))
		advise(evidence,
		       "It got no discards in that time, so fstrim may help.");
}

void suspect_smr(const struct exam *exam, struct words *words)
{
	words_say(
		words,
		"%s shingled recording (SMR) is likely. Look the model up in its maker's list. Or let it idle for an hour, and repeat: an SMR disk is then quick for a while, and a failing one is not.",
		is_hard_disk(exam->disk) ?
			"On a hard disk whose writes do this," :
			"If it is a hard disk,");
}

void explain_short_waits(const struct exam *exam, struct evidence *evidence)
{
	if (exam->disk->trouble.longest_stall_ns < long_stall_ns(exam->disk) &&
	    slowest_ns(exam->disk, BLKLAT_TIME_DEVICE, false) < ALARMING_NS)
		evidence->explains |= WAITS;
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
