/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What is known of a disk's link, and the verdict on it.
 *
 * A link holds facts only, most of them named as in uapi/blklat_link.h.
 * Zeroed, it is no link. Any values give a verdict, so long as counts
 * fit their arrays, enums are in range and strings end.
 */
#ifndef BLKLAT_LINK_LINK_H
#define BLKLAT_LINK_LINK_H

#include "base/units.h"
#include "link/mmc.h"
#include "link/pcie.h"
#include "link/sata.h"
#include "link/usb.h"

/* Those that the module reads are numbered as in enum blklat_link_type. */
enum link_type {
	LINK_NONE,
	LINK_PCIE,
	LINK_MMC,
	LINK_USB,
	LINK_SATA,
	LINK_TYPES
};

#define LINK_KINDS "PCIe, SATA, mmc or USB"

struct link {
	enum link_type type;
	bool sysfs_only; /* read without the module, so much is not known */
	const struct board *board; /* by the machine's model; in no capture */
	uint64_t window_ns; /* over which errors rose; 0 for a single reading */
	uint64_t changes;
	uint32_t nr_change_ages;
	uint64_t change_ages_ns[BLKLAT_LINK_MAX_CHANGES];
	struct pcie_link pcie;
	struct mmc_link mmc;
	struct usb_link usb;
	struct sata_link sata;
};

/* Every disk's path in sysfs, to tell which of them share a hop. */
struct neighbours {
	char **places;
	size_t count;
};

/* One interval is too short to tell whether a link's errors are rising. */
#define RECENT_LINK_SECONDS 5

/* A link over its last few seconds. Zeroed, it has none. */
struct recent_link {
	struct link earlier;
	struct link later;
};

enum link_verdict {
	VERDICT_OK,
	VERDICT_LIMITED,
	VERDICT_UNKNOWN,
	VERDICT_DEGRADED,
	VERDICT_UNSTABLE,
	VERDICT_DOWN,
};

enum link_cause {
	CAUSE_DRIVE,
	CAUSE_PORT,
	CAUSE_SWITCH,
	CAUSE_CONFIG,
	CAUSE_TUNNEL,
	CAUSE_ASLEEP,
	CAUSE_NO_LINK_INFO,
	CAUSE_TRAINING,
	CAUSE_NOT_APPLIED,
	CAUSE_ERRORS,
	CAUSE_RETRAINS,
	CAUSE_UNREACHABLE,
	CAUSE_NARROW,
};

/* A number is 0 where it is unknown, or means nothing for the link's type. */
struct verdict {
	enum link_verdict verdict;
	enum link_cause cause;
	unsigned int gen;
	unsigned int width;
	double speed_gts;
	uint64_t wire_bytes_per_s;
	uint64_t data_bytes_per_s;
	uint32_t speed; /* in the unit of its type's --expect words */
	uint32_t signalling; /* differs between two speeds of one type */
	bool variant; /* the second kind of its type, as eMMC is of mmc */
	bool mode_on; /* what link_mode() tells of */
	int hop; /* the one that limits, or -1 */
	int cause_hop; /* the one that the cause is about, or -1 */
};

/* Type none gives unknown, no_link_info. */
struct verdict link_judge(const struct link *link);
/* Degraded, unstable or down. */
bool verdict_is_fault(enum link_verdict verdict);

const char *link_type_name(enum link_type type);
/* A type that a later version has added is none. */
enum link_type link_type_named(const char *name);
enum link_type link_type_numbered(uint64_t number);
const char *verdict_name(enum link_verdict verdict);
const char *cause_name(enum link_cause cause);

/* As "PCIe Gen2 x1", in 16 columns at most; or "-". */
struct label link_label(const struct link *link);
/* What the label leaves out, and people switch to compare: "ASPM on". */
const char *link_mode(const struct link *link);
/*
 * These add to @words, and return all of its text. The answer is a short line,
 * as "PCIe Gen2 x1 (5 GT/s)", @separator, "limited by configuration". The remedy
 * is whole sentences that say why and what to try.
 */
const char *link_answer(struct words *words, const struct link *link,
			const char *separator);
const char *link_remedy(struct words *words, const struct link *link);
/* What to try about errors or changes at that @hop, whatever the verdict. */
const char *link_steadying(struct words *words, const struct link *link,
			   int hop);

/* False while it sleeps or trains: such a reading is no news of the link. */
bool link_was_seen(const struct link *link);
bool link_same_speed(const struct link *a, const struct link *b);
bool link_same_mode(const struct link *a, const struct link *b);

void link_age(struct link *link, uint64_t elapsed_ns);
/* Notes in @now how errors rose since @before. */
void link_subtract(struct link *now, const struct link *before,
		   uint64_t elapsed_ns);
/*
 * @total, at first zeroed, becomes @next with both windows' rises. If @next was
 * not seen, @total keeps what was.
 */
void link_accumulate(struct link *total, const struct link *next);
/* Takes in the window @next, and puts those seconds together in @sum. */
void recent_link_add(struct recent_link *recent, const struct link *next,
		     struct link *sum);

/* Over the whole path. False if they are not known: zero then proves nothing. */
bool link_errors_total(const struct link *link, struct link_errors *total);
bool link_errors_rise(const struct link *link, struct link_errors *rise);
/* Every error is counted. Without that, only a count above zero means anything. */
bool link_counts_errors(const struct link *link);

/**
 * struct latches - the bits that record a kind of error, counted or not
 * @kept: every hop has them, and they were read
 * @one_end: some hop has them at one end only
 * @set: how many are set
 * @fresh: how many became so within a sum of windows
 * @hop: the last that has a fresh one
 */
struct latches {
	bool kept;
	bool one_end;
	unsigned int set;
	unsigned int fresh;
	int hop;
};

/*
 * Lists the fresh @kinds, or else all, and the commands for @clearing them.
 * Both may be NULL.
 */
struct latches link_latches(const struct link *link, struct words *kinds,
			    struct words *clearing);

#endif
