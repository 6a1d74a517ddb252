/* SPDX-License-Identifier: GPL-2.0-only */
/* All that differs between types of link. link.c has a row for each. */
#ifndef BLKLAT_LINK_TRANSPORT_H
#define BLKLAT_LINK_TRANSPORT_H

#include "base/json.h"
#include "link/experiment.h"

/**
 * struct expectation - the least that a link should be
 * @word: as it was given
 * @kind: of link, for people: "PCIe", "SD"
 * @variant: as in struct verdict
 * @speed: a PCIe or SATA generation, an mmc mode's MT/s or USB's kb/s; 0 for any
 * @width: PCIe lanes; 0 for any
 */
struct expectation {
	const char *word;
	const char *kind;
	enum link_type type;
	bool variant;
	uint32_t speed;
	uint32_t width;
};

/* A link being put into @words or JSON. @neighbours may be NULL. */
struct sheet {
	const struct link *link;
	struct verdict verdict;
	struct words *words;
	const char *disk;
	const struct neighbours *neighbours;
};

/**
 * struct transport - one type of link
 * @name: in JSON, metrics and captures
 * @facts: its member of struct link, as a table of one row
 * @hub: what a switch is called
 * @modes: what link_mode() says, off and on
 * @state: the format of an event's rate, in units of @state_kts, and width
 * @duplex: it carries its full rate in each direction at once
 * @fixed_medium: its disk has no sectors only when it is dead
 * @long_stall_ms: the shortest stall that is a fault
 * @judge: fills in a verdict that starts as unknown; link_judge() adds changes
 * @label: at most 16 columns, unless @detailed
 * @remedy: why, and what to try
 * @print: the rows of "blklat link"
 * @json: adds its own keys to @object, and then "hops"
 * @parse: fills in @expect if its word is one of this type's
 * @count_errors: fills in two that are zeroed, and returns whether every error
 *	is counted; NULL with the next two, if this type records none
 * @subtract: notes in @now how they rose; false if it is another path
 * @carry: adds @earlier's rise, and its state if @total's is @unseen; the same
 * @find_experiment: fills in one that is zeroed, if any fits; may be NULL
 */
struct transport {
	const char *name;
	struct link_field facts[2];
	const char *hub;
	const char *modes[2];
	const char *state;
	double state_kts;
	bool duplex;
	bool fixed_medium;
	unsigned int long_stall_ms;
	void (*judge)(const struct link *link, struct verdict *verdict);
	void (*label)(const struct sheet *sheet, bool detailed);
	void (*remedy)(const struct sheet *sheet);
	void (*print)(const struct sheet *sheet);
	void (*json)(const struct sheet *sheet, json_t *object);
	bool (*parse)(struct expectation *expect);
	bool (*count_errors)(const struct link *link, struct link_errors *total,
			     struct link_errors *rise);
	bool (*subtract)(struct link *now, const struct link *before);
	bool (*carry)(struct link *total, const struct link *earlier,
		      bool unseen);
	void (*find_experiment)(const struct link *link,
				const struct complaint *complaint,
				struct experiment *experiment);
};

extern const struct transport pcie_transport, mmc_transport, usb_transport,
	sata_transport;
extern const struct transport *const transports[LINK_TYPES];
/* The facts that every type has. */
extern const struct link_field link_fields[];

void pcie_judge(const struct link *link, struct verdict *verdict);
void pcie_remedy(const struct sheet *sheet);
bool pcie_count_errors(const struct link *link, struct link_errors *total,
		       struct link_errors *rise);
bool pcie_subtract(struct link *now, const struct link *before);
bool pcie_carry(struct link *total, const struct link *earlier, bool unseen);
void pcie_find_experiment(const struct link *link,
			  const struct complaint *complaint,
			  struct experiment *experiment);

/* Add to a sheet: bare text, a sentence, or an item of a list. */
#define put(sheet, ...) words_add((sheet)->words, __VA_ARGS__)
#define tell(sheet, ...) words_say((sheet)->words, __VA_ARGS__)
#define item(sheet, ...) words_list((sheet)->words, __VA_ARGS__)

/* Print the sheet's words as a row, and clear them. */
void sheet_row(const struct sheet *sheet, const char *tag);
/* List the other disks that lie behind the device at @address. */
void sheet_add_sharing(const struct sheet *sheet, const char *address);
/* The same as an array; NULL if the sheet has no neighbours. */
json_t *sharing_json(const struct sheet *sheet, const char *address);
/* Sets "gen", "width" and "speed_gts". */
void json_set_speed(json_t *object, unsigned int gen, unsigned int width);

/* In a link, a figure is 0 when it is not known. */
static inline json_t *json_known(uint64_t figure)
{
	return json_figure(figure ?: UNKNOWN);
}

/* Each cause has one verdict. @hop is the one that it is about, or -1. */
void verdict_set(struct verdict *verdict, enum link_cause cause, int hop);

/* The lesser of two values, or the one that is not 0. */
static inline unsigned int least_known(unsigned int a, unsigned int b)
{
	return !a || (b && b < a) ? b : a;
}

#endif
