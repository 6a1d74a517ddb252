// SPDX-License-Identifier: GPL-2.0-only
/* Faults of the hardware: failed requests, heat, power and the drive's own log. */
#include <inttypes.h>
#include <linux/pci_regs.h>

#include "check/rules.h"
#include "link/transport.h"

/* Drives commonly begin to slow themselves this far below their warning. */
#define WARM_MARGIN_MC 5000
#define HEAT_WARNING 2ULL
#define WORN_PERCENT 90

static void raise_errors(struct exam *exam, uint64_t failed)
{
	uint64_t last_ns = exam->disk->trouble.last_error_ns;
	const struct event *event, *latest = NULL;
	bool grave = false;
	enum blklat_op op;

	/* The kernel learns that a disk lacks a bulk operation by trying it. */
	for_each_op(op)
		grave |= !op_is_bulk(op) &&
			 exam->disk->ops[op].counts[OP_ERRORS];
	for_each_event(event, exam, BLKLAT_EVENT_KIND_ERROR)
		latest = event;
	raise_finding(exam, "io-errors",
		      grave ? unless_old(exam, last_ns, SEVERITY_ERROR) :
			      SEVERITY_INFO,
		      "%s failed, the latest %s ago",
		      counted(failed, "request").text,
		      time_since(exam, last_ns).text);
	if (latest)
		cite(exam, ": %s error in a %s", event_status_name(latest),
		     event_request(latest).text);
	cite(exam, ".");
	happened(exam, last_ns, last_ns);
	advise(exam, "%s",
	       grave ? "Back up what matters first. \"sudo blklat events\" lists the failures, and dmesg says more." :
		       "None was a read, write or flush; the disk may just lack discard or write-zeroes.");
}

const char *rule_errors(struct exam *exam)
{
	uint64_t failed = disk_count(exam->disk, OP_ERRORS);
	uint64_t failovers = disk_count(exam->disk, OP_FAILOVERS);

	if (failed)
		raise_errors(exam, failed);
	if (failovers) {
		inform(exam, "failovers",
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
		       transports[disk->link.type]->idle_experiment(
			       &disk->link));
	advise_on_contacts(exam);
	if (disk->firmware[0])
		advise(exam, " Look for newer firmware than version %s.",
		       disk->firmware);
	return NULL;
}

const char *rule_temperature(struct exam *exam)
{
	const struct temperature *heat = &exam->disk->temperature;
	int32_t limit_mc = heat->warning_mc ?: heat->critical_mc;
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

const char *rule_drive(struct exam *exam)
{
	/* By their bits. */
	static const char *const warnings[8] = {
		"few spare blocks", "a temperature out of range",
		"degraded reliability", "a medium turned read-only",
		"failed power-loss protection"
	};
	const uint64_t *first = exam->disk->log.first,
		       *last = exam->disk->log.last;
	uint64_t errors =
		excess(last[LOG_MEDIA_ERRORS], first[LOG_MEDIA_ERRORS]);
	uint64_t throttled_s = disk_throttled_s(exam->disk);
	bool failing = last[LOG_CRITICAL_WARNING] & ~HEAT_WARNING || errors ||
		       last[LOG_PRE_EOL] >= 3;
	bool throttled = throttled_s && throttled_s != UNKNOWN;
	WORDS(text);

	if (!exam->disk->log.readings)
		return "not read; only NVMe, as root, and eMMC give one";
	for (size_t bit = 0; bit < ARRAY_SIZE(warnings); bit++)
		if (last[LOG_CRITICAL_WARNING] >> bit & 1)
			words_list(&text, "a critical warning of %s",
				   warnings[bit] ?: "another kind");
	if (last[LOG_MEDIA_ERRORS])
		words_list(&text,
			   errors ? "%s (%" PRIu64 " in this run)" :
				    "%s in its life",
			   counted(last[LOG_MEDIA_ERRORS], "media error").text,
			   errors);
	if (last[LOG_USED_PERCENT] >= WORN_PERCENT)
		words_list(&text, "%" PRIu64 "%% of its rated life used",
			   last[LOG_USED_PERCENT]);
	if (last[LOG_PRE_EOL] >= 2)
		words_list(&text, "%d%% of its spare blocks used",
			   failing ? 90 : 80);
	if (throttled)
		words_list(&text, "%s of throttling for heat in this run",
			   duration(throttled_s * NS_PER_S).text);
	else if (last[LOG_THROTTLED_S])
		words_list(&text, "%s of throttling for heat in its life%s",
			   duration(last[LOG_THROTTLED_S] * NS_PER_S).text,
			   throttled_s ? "" : " but none in this run");
	if (!text.length)
		return NULL;
	raise_finding(exam, "drive-health",
		      failing || last[LOG_CRITICAL_WARNING] ? SEVERITY_WARNING :
							      SEVERITY_INFO,
		      "The drive's own log shows %s.", text.buffer);
	if (failing)
		advise(exam,
		       "Back up what matters now, and replace the drive.");
	else if (throttled || last[LOG_CRITICAL_WARNING])
		advise(exam, "Give it a heat sink or moving air.");
	else
		advise(exam,
		       "It works for now. Keep a backup, and see whether these figures rise.");
	if (errors)
		explains(exam, "io-errors", 0, UNKNOWN);
	if (throttled && throttled_s > exam->disk->busy_ns / NS_PER_S / 2)
		explains(exam, RATES, 0, UNKNOWN);
	return NULL;
}
