// SPDX-License-Identifier: GPL-2.0-only
/* The rules and the words for a SATA disk. Sysfs does not say what a port can do. */
#include <string.h>

#include "base/names.h"
#include "link/transport.h"
#include "uapi/blklat.h"

/* After 8b/10b coding. Each generation doubles it. */
#define GEN1_BYTES_PER_S 150000000ULL
/* The best drives move 285 of the 300 MB/s at 3 Gb/s. */
#define USABLE_PERCENT 95
/* As many as this, within this time, are about what make the kernel slow a link. */
#define UNSTABLE_ERRORS 3
#define UNSTABLE_ERRORS_MS 600000
#define FULL_POWER "max_performance"
#define TRY_ANOTHER_CABLE \
	"With the power off, replace its data cable, and reseat its power plug. If that changes nothing, try another port."

static const struct link_field sata_fields[] = {
	ONE(TEXT, sata_link, address, NONE),
	ONE(TEXT, sata_link, host, NONE),
	ONE(TEXT, sata_link, policy, NONE),
	ONE(NUMBER, sata_link, gen, NONE),
	ONE(NUMBER, sata_link, drive_gen, NONE),
	ONE(NUMBER, sata_link, set_gen, NONE),
	ONE(NUMBER, sata_link, limit_gen, NONE),
	ONE(FLAG, sata_link, counted, NONE),
	MANY(NUMBER, sata_link, errors_ms, NONE,
	     COUNTED_BY(sata_link, nr_errors)),
	ONE(NUMBER, sata_link, rise, NONE),
	{ NULL },
};

static uint64_t wire_rate(uint32_t gen)
{
	return gen && gen <= SATA_MAX_GEN ? GEN1_BYTES_PER_S << (gen - 1) : 0;
}

static uint64_t bits_per_s(uint32_t gen)
{
	return 10 * wire_rate(gen);
}

static struct label speed(uint32_t gen)
{
	return label(wire_rate(gen) ? "%g Gb/s" : "unknown",
		     (double)bits_per_s(gen) / 1e9);
}

/* How many of its errors came after @ms. */
static uint64_t errors_after(const struct sata_link *sata, uint64_t ms)
{
	const uint64_t *error_ms;
	uint64_t count = 0;

	for_each(error_ms, sata->errors_ms, sata->nr_errors)
		count += *error_ms > ms;
	return count;
}

static uint64_t latest_error_ms(const struct sata_link *sata)
{
	const uint64_t *error_ms;
	uint64_t latest = 0;

	for_each(error_ms, sata->errors_ms, sata->nr_errors)
		latest = max_u64(latest, *error_ms);
	return latest;
}

static bool errors_are_rising(const struct sata_link *sata)
{
	return sata->rise && errors_after(sata, excess(latest_error_ms(sata),
						       UNSTABLE_ERRORS_MS)) >=
				     UNSTABLE_ERRORS;
}

static bool was_lowered(const struct sata_link *sata)
{
	return sata->limit_gen &&
	       sata->limit_gen < (least_known(sata->set_gen, sata->drive_gen) ?:
					  SATA_MAX_GEN);
}

static bool may_save_power(const struct sata_link *sata)
{
	return *sata->policy && strcmp(sata->policy, FULL_POWER) != 0;
}

static void judge(const struct link *link, struct verdict *verdict)
{
	const struct sata_link *sata = &link->sata;

	verdict->mode_on = may_save_power(sata);
	if (wire_rate(sata->gen)) {
		verdict->hop = 0;
		verdict->speed = verdict->signalling = sata->gen;
		verdict->wire_bytes_per_s = wire_rate(sata->gen);
		verdict->data_bytes_per_s =
			verdict->wire_bytes_per_s * USABLE_PERCENT / 100;
	}

	if (errors_are_rising(sata))
		verdict_set(verdict, CAUSE_ERRORS, verdict->hop);
	else if (!verdict->speed)
		return;
	else if (was_lowered(sata))
		verdict_set(verdict, CAUSE_TRAINING, 0);
	else if (sata->gen >= (sata->drive_gen ?: SATA_MAX_GEN))
		verdict_set(verdict, CAUSE_DRIVE, 0);
	else if (sata->gen == sata->set_gen && sata->drive_gen)
		verdict_set(verdict, CAUSE_CONFIG, 0);
}

static void add_label(const struct sheet *sheet, bool detailed)
{
	uint32_t gen = sheet->verdict.speed;

	put(sheet, gen ? "SATA %s" : "SATA", speed(gen).text);
	if (gen && detailed)
		put(sheet, " (SATA %u)", gen);
}

static void say_no_info(const struct sheet *sheet, const struct sata_link *sata)
{
	if (!sheet->verdict.speed)
		tell(sheet, "This port does not report its speed.");
	else if (!wire_rate(sata->drive_gen))
		tell(sheet,
		     "Neither the drive nor the port says whether it can go faster.");
	else
		tell(sheet,
		     "The drive can do %s. The port does not say what it can do, and may stop at %s: the board's manual tells.",
		     speed(sata->drive_gen).text, speed(sata->gen).text);
}

static void remedy(const struct sheet *sheet)
{
	const struct sata_link *sata = &sheet->link->sata;

	switch (sheet->verdict.cause) {
	case CAUSE_DRIVE:
		tell(sheet, "The drive itself stops at %s.",
		     speed(sata->gen).text);
		break;
	case CAUSE_CONFIG:
		tell(sheet,
		     "The drive can do %s, but the firmware or libata.force holds this port to %s. That may be on purpose, for a port or cable that fails at more.",
		     speed(sata->drive_gen).text, speed(sata->gen).text);
		break;
	case CAUSE_TRAINING:
		tell(sheet,
		     "The kernel lowered it to %s, as it does after errors, until the next boot. " TRY_ANOTHER_CABLE,
		     speed(sata->limit_gen).text);
		break;
	case CAUSE_ERRORS:
	case CAUSE_RETRAINS:
		tell(sheet, TRY_ANOTHER_CABLE);
		break;
	default:
		say_no_info(sheet, sata);
	}
}

static void print_sata(const struct sheet *sheet)
{
	const struct sata_link *sata = &sheet->link->sata;

	put(sheet, "%s  speed %s", sata->address, speed(sata->gen).text);
	if (sata->limit_gen)
		item(sheet, "limit %s", speed(sata->limit_gen).text);
	sheet_row(sheet, "port");
	put(sheet,
	    wire_rate(sata->drive_gen) ? "can do %s" :
					 "does not say what it can do",
	    speed(sata->drive_gen).text);
	sheet_row(sheet, "drive");
	if (sata->counted)
		put(sheet, "%s%s since boot",
		    sata->nr_errors == SATA_KEPT_ERRORS ? "at least " : "",
		    counted(sata->nr_errors, "bus error").text);
	sheet_row(sheet, "errors");
	put(sheet, "%s", sata->policy);
	sheet_row(sheet, "power");
}

static void add_json(const struct sheet *sheet, json_t *object)
{
	const struct sata_link *sata = &sheet->link->sata;
	json_t *hop = json_object();

	json_set(hop, "address", json_text(sata->address));
	json_set(hop, "bits_per_s", json_known(bits_per_s(sata->gen)));
	json_set(hop, "max_bits_per_s",
		 json_known(bits_per_s(sata->drive_gen)));
	json_set(hop, "limit_bits_per_s",
		 json_known(bits_per_s(sata->limit_gen)));
	json_set(hop, "bus_errors",
		 json_figure(sata->counted ? sata->nr_errors : UNKNOWN));
	json_set(object, "power_policy", json_text(sata->policy));
	json_set(object, "hops", json_pack("[o]", hop));
}

/* As "sata3", "SATA III", "6Gb/s" or "SATA 6Gb/s". */
static bool parse(struct expectation *expect)
{
	static const char *const names[SATA_MAX_GEN][3] = {
		{ "1.5Gb/s", "1", "I" },
		{ "3Gb/s", "2", "II" },
		{ "6Gb/s", "3", "III" },
	};
	bool named = !strncasecmp(expect->word, "sata", strlen("sata"));
	const char *word = expect->word + (named ? strlen("sata") : 0);

	expect->kind = "SATA";
	for (uint32_t gen = 1; gen <= SATA_MAX_GEN; gen++)
		for (size_t i = 0; i < (named ? ARRAY_SIZE(*names) : 1); i++)
			if (!strcasecmp(word, names[gen - 1][i]))
				expect->speed = gen;
	return expect->speed;
}

static bool count_errors(const struct link *link, struct link_errors *total,
			 struct link_errors *rise)
{
	total->uncorrected = link->sata.nr_errors;
	rise->uncorrected = link->sata.rise;
	return link->sata.counted;
}

static bool subtract(struct link *now, const struct link *before)
{
	if (strcmp(now->sata.address, before->sata.address) != 0)
		return false;
	now->sata.rise =
		errors_after(&now->sata, latest_error_ms(&before->sata));
	return true;
}

static bool carry(struct link *total, const struct link *earlier,
		  bool unseen __maybe_unused)
{
	if (strcmp(total->sata.address, earlier->sata.address) != 0)
		return false;
	total->sata.rise += earlier->sata.rise;
	return true;
}

static void find_experiment(const struct link *link,
			    const struct complaint *complaint,
			    struct experiment *experiment)
{
	const struct sata_link *sata = &link->sata;
	WORDS(path);

	if (complaint->after_idle && may_save_power(sata)) {
		words_say(
			&experiment->what,
			"It happens only after idle, and the link may sleep then. As an experiment, keep it awake. That costs power; a reboot undoes it.");
		words_add(
			&experiment->command,
			"echo " FULL_POWER " | sudo tee %s",
			words_argument(
				&path,
				"/sys/class/scsi_host/%s/link_power_management_policy",
				sata->host));
	} else if (complaint->kind == COMPLAINT_RETRIES ||
		   complaint->kind == COMPLAINT_HANGS ||
		   (complaint->kind == COMPLAINT_ERRORS && sata->nr_errors)) {
		words_say(
			&experiment->what,
			"On SATA, suspect the cable first. " TRY_ANOTHER_CABLE);
	}
}

const struct transport sata_transport = {
	.name = "sata",
	.facts = { ONE(NEST, link, sata, NONE, .members = sata_fields) },
	.modes = { "full power", "may save power" },
	.state = "%g Gb/s",
	.state_kts = 1e6,
	.long_stall_ms = BLKLAT_LONG_MS,
	.judge = judge,
	.label = add_label,
	.remedy = remedy,
	.print = print_sata,
	.json = add_json,
	.parse = parse,
	.count_errors = count_errors,
	.subtract = subtract,
	.carry = carry,
	.find_experiment = find_experiment,
};
