// SPDX-License-Identifier: GPL-2.0-only
/* Faults of the hardware: failed requests, heat and power. */
#include <linux/pci_regs.h>
#include <stdio.h>
#include <string.h>

#include "check/rules.h"
#include "link/transport.h"

/* Drives commonly begin to slow themselves this far below their warning. */
#define WARM_MARGIN_MC 5000

static void raise_errors(struct exam *exam)
{
	uint64_t last_ns = exam->disk->trouble.last_error_ns;
	const struct event *event, *latest = NULL;
	WORDS(detail);
	bool grave = false;
	enum blklat_op op;

	/* The kernel learns that a disk lacks a bulk operation by trying it. */
	for_each_op(op)
		grave |= !op_is_bulk(op) &&
			 exam->disk->ops[op].counts[OP_ERRORS];
	for_each_event(event, exam, BLKLAT_EVENT_KIND_ERROR)
		latest = event;
	if (latest)
		words_add(&detail, ": %s error in a %s",
			  event_status_name(latest),
			  event_request(latest).text);

	raise_finding(
		exam, "io-errors",
		grave ? unless_old(exam, last_ns, SEVERITY_ERROR) :
			SEVERITY_INFO,
		"%s failed, the latest %s ago%s.",
		counted(disk_count(exam->disk, OP_ERRORS), "request").text,
		time_since(exam, last_ns).text, words_text(&detail));
	happened(exam, last_ns, last_ns);
	advise(exam, "%s",
	       grave ? "Back up what matters first. \"sudo blklat events\" lists the failures, and dmesg says more." :
		       "None was a read, write or flush; the disk may just lack discard or write-zeroes.");
}

const char *rule_errors(struct exam *exam)
{
	uint64_t failovers = disk_count(exam->disk, OP_FAILOVERS);

	if (disk_count(exam->disk, OP_ERRORS))
		raise_errors(exam);
	if (failovers) {
		raise_finding(exam, "failovers", SEVERITY_INFO,
			      "%s had to be sent down another path.",
			      counted(failovers, "request").text);
		advise(exam, "See dmesg for what happened to this controller.");
	}
	return NULL;
}

static bool may_sleep(const struct link *link)
{
	for (uint32_t i = 0; link->type == LINK_PCIE && i < link->pcie.nr_hops;
	     i++)
		if (pcie_hop_aspm_bits(&link->pcie.hops[i]) &
		    PCI_EXP_LNKCTL_ASPM_L1)
			return true;
	return false;
}

const char *rule_timeouts(struct exam *exam)
{
	const struct disk *disk = exam->disk;
	const struct transport *transport = transports[disk->link.type];
	uint64_t timeouts = disk_count(disk, OP_TIMEOUTS);
	uint64_t last_ns = disk->trouble.last_timeout_ns;

	raise_resets(exam);
	if (!timeouts)
		return disk_requests(disk) ? NULL : no_io_yet;
	raise_finding(exam, "timeouts",
		      unless_old(exam, last_ns, SEVERITY_ERROR),
		      "The disk did not answer in time: %s, the latest %s ago.",
		      counted(timeouts, "timeout").text,
		      time_since(exam, last_ns).text);
	explain_recovery(exam, BLKLAT_EVENT_KIND_TIMEOUT, timeouts, last_ns);
	advise(exam, "dmesg says what the driver did about it.");
	if (may_sleep(&disk->link))
		advise(exam,
		       " The link has ASPM L1 on, and some drives fail to wake from power saving. As an experiment, %s. Undo it if the timeouts go on.",
		       transport->idle_experiment(&disk->link));
	advise_on_contacts(exam);
	if (disk->firmware[0])
		advise(exam, " Look for newer firmware than version %s.",
		       disk->firmware);
	return NULL;
}

const char *rule_temperature(struct exam *exam)
{
	const struct temperature *heat = &exam->disk->temperature;
	int32_t limit_mc = heat->warning_mc ? heat->warning_mc :
					      heat->critical_mc;
	enum severity severity = SEVERITY_WARNING;
	const char *relation = "at or above its warning";

	if (heat->state == SENSOR_UNREAD)
		return not_read;
	if (heat->state == SENSOR_ABSENT)
		return no_sensor;
	if (heat->state == SENSOR_SILENT)
		return "the drive did not answer in 2 s";
	if (limit_mc <= 0)
		return "the drive states no temperature limit";

	if (heat->critical_mc && heat->peak_mc >= heat->critical_mc) {
		severity = SEVERITY_ERROR;
		relation = "at or above its critical";
		limit_mc = heat->critical_mc;
	} else if (heat->peak_mc < limit_mc - WARM_MARGIN_MC) {
		return NULL;
	} else if (heat->peak_mc < limit_mc) {
		severity = SEVERITY_INFO;
		relation = "close to its";
	}
	raise_finding(exam, "temperature", severity,
		      "The drive reached %.0f C, %s limit of %.0f C.",
		      heat->peak_mc / 1000.0, relation, limit_mc / 1000.0);
	advise(exam, "%s",
	       is_flash(exam->disk) ?
		       "Hot flash slows itself down. Give it a heat sink or moving air." :
		       "Give it moving air.");
	if (severity > SEVERITY_INFO && is_flash(exam->disk))
		explains(exam, "drive-bound", 0, UNKNOWN);
	return NULL;
}

const char *rule_supply(struct exam *exam)
{
	const struct host *host = &exam->snapshot->host;

	if (host->supply == SENSOR_UNREAD)
		return not_read;
	if (host->supply == SENSOR_ABSENT)
		return no_sensor;
	if (host->supply == SENSOR_SILENT)
		return "the sensor did not answer in 2 s";
	if (!host->undervoltage)
		return NULL;
	raise_finding(exam, "undervoltage", SEVERITY_ERROR,
		      "The board's undervoltage alarm is raised.");
	advise(exam,
	       "A disk that is short of power fails requests or drops off its link. Give the board a stronger supply, or unplug what else draws on it.");
	return NULL;
}
