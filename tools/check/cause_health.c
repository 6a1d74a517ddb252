// SPDX-License-Identifier: GPL-2.0-only
/* What sensors say: heat, power and the drive's own log. */
#include <inttypes.h>

#include "check/cause.h"

/* Drives commonly begin to slow themselves this far below their warning. */
#define WARM_MARGIN_MC 5000
/* The bit of NVMe's critical warning that passes once the drive has cooled. */
#define HEAT_WARNING 2ULL
/* As eMMC's last step before the end of its rated life. */
#define WORN_PERCENT 90
/* eMMC's names for 80% and 90% of its spare blocks used. */
#define PRE_EOL_WARNING 2
#define PRE_EOL_URGENT 3

static const char no_sensor[] = "no sensor";

/* Near its limit at the time, it may have throttled without logging that. */
static enum answer was_warm_for(const struct exam *exam,
				const struct episode *slowdown,
				int32_t limit_mc, struct evidence *evidence)
{
	for (const struct moment *at = slowdown->first; at <= slowdown->last;
	     at++) {
		if (!is_flash(exam->disk) || !at->has_temperature ||
		    at->peak_mc < limit_mc - WARM_MARGIN_MC)
			continue;
		advise(evidence,
		       "It was at %.0f C then, so it may be heat: cool it, and repeat.",
		       at->peak_mc / 1000.0);
		return POSSIBLE;
	}
	return NO;
}

enum answer judge_temperature(const struct exam *exam,
			      const struct episode *episode,
			      struct evidence *evidence)
{
	const struct temperature *heat = &exam->disk->temperature;
	int32_t limit_mc = heat->warning_mc ?: heat->critical_mc;
	const char *relation = "at or above its warning";

	if (heat->state == SENSOR_UNREAD)
		return cannot_tell(evidence, not_read);
	if (heat->state == SENSOR_ABSENT)
		return cannot_tell(evidence, no_sensor);
	if (heat->state == SENSOR_SILENT)
		return cannot_tell(evidence, "the drive did not answer in 2 s");
	if (limit_mc <= 0)
		return cannot_tell(evidence,
				   "the drive states no temperature limit");
	if (episode->kind == EPISODE_SLOWDOWN)
		return was_warm_for(exam, episode, limit_mc, evidence);

	if (heat->critical_mc && heat->peak_mc >= heat->critical_mc) {
		evidence->severity = SEVERITY_ERROR;
		relation = "at or above its critical";
		limit_mc = heat->critical_mc;
	} else if (heat->peak_mc < limit_mc - WARM_MARGIN_MC) {
		return NO;
	} else if (heat->peak_mc < limit_mc) {
		evidence->severity = SEVERITY_INFO;
		relation = "close to its";
	}
	cite(evidence, "The drive reached %.0f C, %s limit of %.0f C.",
	     heat->peak_mc / 1000.0, relation, limit_mc / 1000.0);
	suggest(evidence, "%s",
		is_flash(exam->disk) ?
			"Hot flash slows itself down. Give it a heat sink or moving air." :
			"Give it moving air.");
	if (evidence->severity == SEVERITY_INFO || !is_flash(exam->disk))
		evidence->explains = 0;
	return SURE;
}

enum answer judge_supply(const struct exam *exam,
			 const struct episode *run __maybe_unused,
			 struct evidence *evidence)
{
	const struct host *host = &exam->snapshot->host;

	if (host->supply == SENSOR_UNREAD)
		return cannot_tell(evidence, not_read);
	if (host->supply == SENSOR_ABSENT)
		return cannot_tell(evidence, no_sensor);
	if (host->supply == SENSOR_SILENT)
		return cannot_tell(evidence,
				   "the sensor did not answer in 2 s");
	if (!host->undervoltage)
		return NO;
	cite(evidence, "The board's undervoltage alarm is raised.");
	suggest(evidence,
		"Give the board a stronger supply, or unplug what else draws on it.");
	advise(evidence,
	       "A disk that is short of power fails requests or drops off its link.");
	return SURE;
}

enum answer judge_smart(const struct exam *exam,
			const struct episode *run __maybe_unused,
			struct evidence *evidence)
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
		       last[LOG_PRE_EOL] >= PRE_EOL_URGENT;
	bool throttled = throttled_s && throttled_s != UNKNOWN;
	WORDS(text);

	if (!exam->disk->log.readings)
		return cannot_tell(
			evidence,
			"not read; only NVMe, as root, and eMMC report it");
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
	if (last[LOG_PRE_EOL] >= PRE_EOL_WARNING)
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
		return NO;
	if (failing || last[LOG_CRITICAL_WARNING])
		evidence->severity = SEVERITY_WARNING;
	cite(evidence, "%s shows %s.",
	     exam->disk->link.type == LINK_MMC ? "Its wear report" : "SMART",
	     text.buffer);
	if (failing)
		suggest(evidence,
			"Back up what matters now, and replace the drive.");
	else if (throttled || last[LOG_CRITICAL_WARNING])
		suggest(evidence, "Give it a heat sink or moving air.");
	else
		suggest(evidence,
			"It works for now. Keep a backup, and see whether these figures rise.");
	if (!errors)
		evidence->explains &= ~ID(IO_ERRORS);
	if (!throttled || throttled_s <= exam->disk->busy_ns / NS_PER_S / 2)
		evidence->explains &= ~RATES;
	return SURE;
}
