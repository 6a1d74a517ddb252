// SPDX-License-Identifier: GPL-2.0-only
/* A disk that stops serving: its requests hang, it is reset, or it drops off. */
#include <errno.h>
#include <string.h>

#include "check/rules.h"

#define HUNG_NS (10 * NS_PER_S)
/* A drop is noticed within this time of what it causes. */
#define NOTICED_NS (5 * NS_PER_S)
/* Drops further apart than this may be a backup disk's daily round. */
#define REPEATED_NS (6 * (3600 * NS_PER_S))

static const char *stuck_advice(uint64_t place)
{
	switch (place) {
	case BLKLAT_PLACE_DRIVER:
		return "Watch \"sudo blklat events --follow\" and dmesg: the driver should time out and reset the disk.";
	case BLKLAT_PLACE_REQUEUED:
		return "The driver or the disk answers that it is busy, and no timeout need ever end that. dmesg may say why.";
	case BLKLAT_PLACE_RESET:
		return "Requests wait until the controller is back. dmesg says how the reset is going.";
	default:
		return "The disk has not been given the request, so no timeout will end the wait. Look in dmesg for error recovery, a suspend or a lost connection.";
	}
}

const char *rule_stuck(struct exam *exam)
{
	const struct trouble *trouble = &exam->disk->trouble;
	bool in_driver = trouble->stuck_place == BLKLAT_PLACE_DRIVER;
	uint64_t age_ns = trouble->oldest_stuck_ns;
	bool alarming = age_ns >= HUNG_NS ||
			(age_ns >= ALARMING_NS &&
			 !(in_driver && is_usual(exam->disk, age_ns)));

	if (!trouble->stuck)
		return exam->disk->slow_ns > HUNG_NS ? threshold_too_high :
						       NULL;
	raise_finding(exam, "stuck", alarming ? SEVERITY_ERROR : SEVERITY_INFO,
		      "%s %s %s for %s%s.",
		      counted(trouble->stuck, "request").text,
		      trouble->stuck == 1 ? "has been stuck" :
					    "are stuck, the oldest",
		      place_of(trouble->stuck_place)->words,
		      in_driver ? "" : "at least ", duration(age_ns).text);
	advise(exam, "%s",
	       alarming ?
		       stuck_advice(trouble->stuck_place) :
		       "That may be a passing wait. Look again in a few seconds.");
	if (alarming && in_driver)
		advise_on_contacts(exam);
	return NULL;
}

/* As "3 times, the latest 5 s ago". */
static struct label how_often(const struct exam *exam, uint64_t times,
			      uint64_t last_ns)
{
	if (times <= 1)
		return label("%s ago", time_since(exam, last_ns).text);
	return label("%s, the latest %s ago", counted(times, "time").text,
		     time_since(exam, last_ns).text);
}

/* Within a run, even a clean unplugging has spoilt it. */
static enum severity drop_severity(const struct exam *exam)
{
	const struct trouble *trouble = &exam->disk->trouble;
	bool repeated = trouble->drops > 1 &&
			trouble->last_drop_ns - trouble->previous_drop_ns <
				REPEATED_NS;

	if (!exam->snapshot->since_load)
		return SEVERITY_WARNING;
	return unless_old(exam,
			  repeated ? trouble->last_drop_ns :
				     trouble->unclean_drop_ns,
			  SEVERITY_WARNING);
}

/* A bad sector, or an error at another time, must not lose its own advice. */
static bool errors_came_with_drops(const struct exam *exam)
{
	const struct snapshot *snapshot = exam->snapshot;
	uint64_t drop_ns = exam->disk->trouble.last_drop_ns;
	size_t i = snapshot->event_count;

	while (i--) {
		const struct event *event = &snapshot->events[i];

		if (strcmp(event->disk, exam->disk->name) != 0 &&
		    strcmp(event->disk, exam->disk->former_name) != 0)
			continue;
		if (event->kind == BLKLAT_EVENT_KIND_DISK && !event->present)
			drop_ns = event->time_ns;
		if (event->kind == BLKLAT_EVENT_KIND_ERROR &&
		    (event->error == ENODATA ||
		     event->time_ns + NOTICED_NS < drop_ns))
			return false;
	}
	return true;
}

void raise_drops(struct exam *exam)
{
	const struct disk *disk = exam->disk;
	const struct trouble *trouble = &disk->trouble;
	/* The track also knows of drives that the module cannot tell apart. */
	uint64_t last_ns = trouble->drops ? trouble->last_drop_ns :
					    exam->track->lost_ns;

	if (!last_ns)
		return;
	raise_finding(exam, "disk-lost", drop_severity(exam),
		      "The disk went away %s%s%s.",
		      how_often(exam, trouble->drops, last_ns).text,
		      last_ns == trouble->unclean_drop_ns ? ", while in use" :
							    "",
		      trouble->away ? ", and has not returned" : "");
	if (trouble->drops && disk->former_name[0] &&
	    strcmp(disk->former_name, disk->name) != 0)
		cite(exam, " It was then called %s.", disk->former_name);
	advise(exam,
	       "Unless it was removed on purpose, %s. The kernel's log of that time says more.",
	       is_a_drive(disk) ? "check its power and connections" :
				  "find out why");
	/* Only a PCIe port can say more of it than that the drive has gone. */
	if (trouble->away && disk->link.type != LINK_PCIE)
		explains(exam, "link-down", 0, UNKNOWN);
	if (trouble->unclean_drop_ns && errors_came_with_drops(exam))
		explains(exam, "io-errors",
			 trouble->unclean_drop_ns - NOTICED_NS,
			 trouble->unclean_drop_ns);
}

void raise_resets(struct exam *exam)
{
	const struct trouble *trouble = &exam->disk->trouble;
	enum severity severity = SEVERITY_INFO;
	uint64_t last_ns = trouble->last_reset_ns;

	if (!trouble->resets && !trouble->resetting_ns)
		return;
	if (trouble->resets > 1)
		severity = unless_old(exam, last_ns, SEVERITY_WARNING);
	if (trouble->resetting_ns >= HUNG_NS)
		severity = SEVERITY_ERROR;

	raise_finding(exam, "resets", severity, "The controller was reset %s",
		      how_often(exam, trouble->resets, last_ns).text);
	if (trouble->resetting_ns)
		cite(exam, ", and is not back yet");
	else if (trouble->longest_reset_ns)
		cite(exam, "; %s took at least %s",
		     trouble->resets > 1 ? "the longest" : "that",
		     duration(trouble->longest_reset_ns).text);
	cite(exam, ".");
	advise(exam,
	       "No request is served during a reset. dmesg says whether a timeout, a failed controller or a command such as \"nvme reset\" began it.");
	explain_recovery(exam, BLKLAT_EVENT_KIND_RESET, trouble->resets,
			 last_ns);
	if (trouble->stuck_place == BLKLAT_PLACE_RESET)
		explains(exam, "stuck", 0, UNKNOWN);
}
