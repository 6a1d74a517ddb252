/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What is known of a disk's link, and the verdict on it.
 *
 * A link holds facts only, most of them named as in uapi/blklat_link.h, and no
 * pointers. Zeroed, it is no link. Any values give a verdict, so long as counts
 * fit their arrays, enums are in range and strings end.
 */
#ifndef BLKLAT_LINK_LINK_H
#define BLKLAT_LINK_LINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/units.h"
#include "base/words.h"
#include "uapi/blklat_link.h"

#define LINK_NAME_SIZE 24
#define LINK_ERROR_KINDS 8

enum link_type {
	LINK_NONE,
	LINK_PCIE,
	LINK_MMC,
	LINK_USB,
};

struct link_errors {
	uint64_t corrected;
	uint64_t uncorrected;
	uint64_t kinds[LINK_ERROR_KINDS]; /* of corrected ones */
};

struct pcie_end {
	char address[LINK_NAME_SIZE];
	enum blklat_pcie_kind kind;
	enum blklat_pcie_state state;
	bool external;
	bool aer;
	uint32_t devctl;
	uint32_t lnkcap;
	uint32_t lnkctl;
	uint32_t lnksta;
	uint32_t lnkcap2;
	uint32_t lnkctl2;
	uint32_t lnksta2;
	uint32_t aer_cor_status;
	uint32_t aer_uncor_status;
	uint32_t aer_root_command;
};

struct pcie_hop {
	struct pcie_end above;
	struct pcie_end below;
	bool counted; /* the kernel keeps counters for an end */
	struct link_errors errors; /* of both ends, since boot */
	struct link_errors rise; /* over the link's window */
};

struct pcie_link {
	char dt_compatible[64];
	uint32_t dt_max_link_speed;
	uint32_t nr_hops;
	struct pcie_hop hops[BLKLAT_LINK_MAX_HOPS];
};

struct mmc_link {
	char host[LINK_NAME_SIZE];
	bool emmc;
	bool asleep;
	bool card_may_hide_modes;
	bool command_queue;
	enum blklat_mmc_mode mode;
	uint32_t width;
	uint32_t signal_mv;
	uint32_t clock_hz;
	uint32_t actual_clock_hz;
	uint32_t host_modes;
	uint32_t host_width;
	uint32_t card_modes;
	uint32_t card_width;
};

struct usb_hop {
	char address[LINK_NAME_SIZE];
	uint32_t vendor;
	uint32_t product;
	uint32_t kbps;
	uint32_t max_kbps;
};

struct usb_link {
	char host[LINK_NAME_SIZE];
	char driver[LINK_NAME_SIZE];
	bool host_lacks_uas;
	bool offers_uas;
	bool gone;
	uint32_t host_max_kbps;
	uint32_t nr_hops;
	struct usb_hop hops[BLKLAT_LINK_MAX_HOPS];
};

struct link {
	enum link_type type;
	uint64_t window_ns; /* over which errors rose; 0 for a single reading */
	uint64_t changes;
	uint32_t nr_change_ages;
	uint64_t change_ages_ns[BLKLAT_LINK_MAX_CHANGES];
	struct pcie_link pcie;
	struct mmc_link mmc;
	struct usb_link usb;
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
	int hop; /* the one that limits, or -1 */
	int cause_hop; /* the one that the cause is about, or -1 */
};

/* Type none gives unknown, no_link_info. */
struct verdict link_judge(const struct link *link);
/* Degraded, unstable or down. */
bool verdict_is_fault(enum link_verdict verdict);

const char *link_type_name(enum link_type type);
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

/* False while it sleeps or trains: such a reading is no news of the link. */
bool link_was_seen(const struct link *link);
bool link_same_speed(const struct link *a, const struct link *b);
bool link_same_mode(const struct link *a, const struct link *b);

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
bool link_aspm_on(const struct link *link);

#endif
