// SPDX-License-Identifier: GPL-2.0-only
/* Explains a verdict on a PCIe path, with only such advice as can help. */
#include <inttypes.h>

#include "link/board.h"
#include "link/ceiling.h"
#include "link/pcie.h"
#include "link/transport.h"

/* @hop and @ends are those of the verdict's cause, or else the root's. */
struct subject {
	const struct link *link;
	const struct verdict *verdict;
	const struct board *board;
	const struct pcie_hop *ends;
	struct pcie_reading hop;
	bool at_root;
};

static void add_label(struct words *words, const struct link *link,
		      const struct verdict *verdict)
{
	(void)link;
	words_add(words, "PCIe");
	if (verdict->gen)
		words_add(words, " Gen%u x%u", verdict->gen, verdict->width);
}

static void detail(struct words *words, const struct link *link,
		   const struct verdict *verdict)
{
	(void)link;
	if (verdict->gen)
		words_add(words, " (%g GT/s)", verdict->speed_gts);
}

/* Completes "would ..." or "To ...". */
static void add_gain(struct words *words, uint64_t from, uint64_t to)
{
	double times = (double)to / (double)from;

	if (times > 1.9 && times < 2.1)
		words_add(words, "about double the ceiling");
	else
		words_add(words, "raise the ceiling about %.2g times", times);
}

static void say_check_contact(struct words *words, const struct subject *s)
{
	if (s->board && s->at_root)
		words_say(words, "%s", s->board->check_cable);
	else
		words_say(
			words,
			"With the power off, reseat the drive and any adapter, riser or cable; check the power supply.");
}

static void say_drive_limits(struct words *words, const struct subject *s)
{
	const struct pcie_link *pcie = &s->link->pcie;
	struct pcie_speed best = pcie_read_hop(pcie, pcie->nr_hops - 1).below;

	words_say(
		words,
		"The drive itself stops at Gen%u x%u, and the link gives it that much.",
		best.gen, best.width);
}

static void say_port_limits(struct words *words, const struct subject *s)
{
	const struct pcie_link *pcie = &s->link->pcie;
	struct pcie_speed best = pcie_read_hop(pcie, pcie->nr_hops - 1).below;
	struct pcie_speed now = s->hop.now;

	words_say(words,
		  "Gen%u x%u trained, and is the best this port can do%s.",
		  now.gen, now.width,
		  pcie_rate(now) < pcie_rate(s->hop.above) ?
			  " with this drive" :
			  "");
	if (s->board) {
		bool overdriven = (s->ends->above.lnkcap & 0xf) < now.gen;

		words_say(words,
			  "It is normal for lspci to call it \"downgraded\"%s.",
			  overdriven ? " and \"overdriven\"" : "");
	} else if (pcie->nr_hops == 1 && !pcie->dt_compatible[0] &&
		   pcie_rate(best) > pcie_rate(now)) {
		/* A board with a device tree seldom has another slot. */
		words_say(words, "A Gen%u x%u slot would ", best.gen,
			  best.width);
		add_gain(words, pcie_rate(now), pcie_rate(best));
		words_add(words, ".");
	}
}

static void say_switch_limits(struct words *words, const struct subject *s)
{
	words_say(
		words,
		"The switch stops at Gen%u x%u, and all drives behind it share one link to the port.",
		s->hop.now.gen, s->hop.now.width);
}

static void say_board_setting(struct words *words, const struct subject *s)
{
	const struct board *board = s->board;
	unsigned int gen = s->hop.able.gen;

	if (s->hop.now.gen < board->certified_gen)
		gen = least_known(gen, board->certified_gen);
	words_say(words, "To ");
	add_gain(words, pcie_rate(s->hop.now),
		 pcie_lifted_rate(&s->link->pcie, gen));
	words_add(words, ", add %s%u %s in %s and reboot.", board->gen_setting,
		  gen, board->config_place, board->config_file);
	if (gen > board->certified_gen)
		words_say(
			words,
			"%s certifies only Gen%u, so afterwards run: sudo blklat check --load",
			board->maker, board->certified_gen);
}

static void say_setting(struct words *words, const struct subject *s)
{
	const struct pcie_reading *hop = &s->hop;
	bool by_dt = hop->dt_gen && hop->dt_gen <= hop->now.gen;

	if (s->at_root && s->link->pcie.nr_hops > 1)
		words_say(
			words,
			"The link above the switch is the slowest on the path.");
	if (s->board && s->at_root) {
		say_board_setting(words, s);
		return;
	}
	words_say(words, "Both ends can do Gen%u, but ", hop->able.gen);
	if (by_dt) {
		words_add(
			words,
			"the device tree's max-link-speed is %u. The board's maker may have a reason; raising it would ",
			hop->dt_gen);
	} else {
		words_add(
			words,
			"the target of %s %s is Gen%u: set by firmware%s. Lifting it would ",
			s->at_root ? "port" : "switch port",
			s->ends->above.address, hop->target,
			hop->target == 1 ?
				", or by the kernel after failed training (see dmesg)" :
				" (see its PCIe speed setting)");
	}
	add_gain(words, pcie_rate(hop->now),
		 pcie_lifted_rate(&s->link->pcie, PCIE_MAX_GEN));
	words_add(words, ".");
}

static void say_training(struct words *words, const struct subject *s)
{
	const struct pcie_reading *hop = &s->hop;

	if (hop->now.gen < hop->asked)
		words_say(
			words,
			"Both ends allow Gen%u and it was asked for, but only Gen%u trained.",
			hop->asked, hop->now.gen);
	if (hop->now.width < hop->able.width)
		words_say(
			words,
			"Only %u of %u lanes %s up: the slot wires no more, or contact is poor.",
			hop->now.width, hop->able.width,
			hop->now.width == 1 ? "is" : "are");
	say_check_contact(words, s);
}

static void say_not_applied(struct words *words, const struct subject *s)
{
	words_say(
		words,
		"The device tree asks for Gen%u, but the kernel left the port's target at Gen%u.",
		s->hop.dt_gen, s->hop.target);
	if (s->hop.target == 1)
		words_say(words,
			  "It does that after failed training: see dmesg.");
	else
		words_say(
			words,
			"The setting is right: update the kernel, or go back to one that applied it.");
}

static void say_steady_it(struct words *words, const struct subject *s)
{
	unsigned int gen = s->hop.now.gen;

	say_check_contact(words, s);
	if (link_aspm_on(s->link))
		words_say(
			words,
			"ASPM is on: as an experiment, boot with pcie_aspm.policy=performance.");
	else if (s->verdict->cause == CAUSE_ERRORS)
		words_say(words, "ASPM is off, so it is not the cause.");

	/* One that keeps retraining may be caught at its lower speed. */
	if (gen < s->hop.asked)
		gen = s->hop.asked;
	if (s->board && s->at_root && gen > s->board->certified_gen)
		words_say(words,
			  "If it goes on, go back to Gen%u: set %s%u in %s.",
			  s->board->certified_gen, s->board->gen_setting,
			  s->board->certified_gen, s->board->config_file);
}

static void say_errors(struct words *words, const struct subject *s)
{
	double seconds = (double)s->link->window_ns / 1e9;
	struct link_errors rise;

	link_errors_rise(s->link, &rise);
	if (rise.uncorrected)
		words_say(words, "%" PRIu64 " uncorrected error%s in %.0f s.",
			  rise.uncorrected, rise.uncorrected == 1 ? "" : "s",
			  seconds);
	if (rise.corrected) {
		double rate = (double)rise.corrected / seconds;

		words_say(words, "Corrected errors are rising by %.*f a second",
			  rate < 10, rate);
		pcie_add_error_kinds(words, &rise);
		words_add(words, ".");
	}
	say_steady_it(words, s);
}

static void say_unreachable(struct words *words, const struct subject *s)
{
	words_say(words, "The %s no longer answers.",
		  s->ends->above.state == BLKLAT_PCIE_STATE_GONE ? "port" :
		  s->ends->below.kind == BLKLAT_PCIE_KIND_SWITCH ? "switch" :
								   "drive");
	say_check_contact(words, s);
	words_say(
		words,
		"If it drops out when idle, as an experiment boot with nvme_core.default_ps_max_latency_us=0.");
}

static void say_tunnel(struct words *words, const struct subject *s)
{
	const struct pcie_link *pcie = &s->link->pcie;
	struct pcie_speed own = pcie_read_hop(pcie, pcie->nr_hops - 1).now;

	if (own.gen)
		words_say(words, "The drive's own link is Gen%u x%u.", own.gen,
			  own.width);
	words_say(
		words,
		"A Thunderbolt or USB4 port's 2.5 GT/s is nominal, so the path's ceiling is not known.");
}

static void say_asleep(struct words *words, const struct subject *s)
{
	(void)s;
	words_say(
		words,
		"The drive is suspended, and was left asleep. Ask again while it is in use.");
}

static void say_no_info(struct words *words, const struct subject *s)
{
	const struct pcie_hop *ends = s->ends;

	if (!s->link->pcie.nr_hops)
		words_say(words, "The path has too many hops to be read.");
	else if (ends->below.state == BLKLAT_PCIE_STATE_UNREAD)
		words_say(
			words,
			"The link was training or being reset, so it was not read. Ask again.");
	else if (!s->hop.now.gen)
		words_say(
			words,
			"The registers give no speed or width, as is usual in a virtual machine.");
	else if (!s->hop.above.gen && s->hop.below.gen)
		words_say(
			words,
			"It can do Gen%u x%u, but no port above it says why it runs slower, as is usual in a virtual machine.",
			s->hop.below.gen, s->hop.below.width);
	else
		words_say(words,
			  "The drive does not say whether it can do more.");
}

static void say_what_counters_miss(struct words *words, const struct link *link)
{
	const char *names[PCIE_MAX_LATCHED];
	struct link_errors total;
	bool latched = false;

	if (link_errors_total(link, &total))
		return;
	for (unsigned int i = 0; i < link->pcie.nr_hops; i++)
		latched |= pcie_latched(&link->pcie.hops[i].above, names) ||
			   pcie_latched(&link->pcie.hops[i].below, names);
	words_say(
		words, "%s, so the counters cannot show a clean link.",
		latched ?
			"Errors were latched at some time and reporting is off" :
			"Error reporting is off");
}

static void remedy(struct words *words, const struct link *link,
		   const struct verdict *verdict)
{
	static void (*const say[])(struct words *, const struct subject *) = {
		[CAUSE_DRIVE] = say_drive_limits,
		[CAUSE_PORT] = say_port_limits,
		[CAUSE_SWITCH] = say_switch_limits,
		[CAUSE_CONFIG] = say_setting,
		[CAUSE_TUNNEL] = say_tunnel,
		[CAUSE_ASLEEP] = say_asleep,
		[CAUSE_NO_LINK_INFO] = say_no_info,
		[CAUSE_TRAINING] = say_training,
		[CAUSE_NOT_APPLIED] = say_not_applied,
		[CAUSE_ERRORS] = say_errors,
		[CAUSE_RETRAINS] = say_steady_it,
		[CAUSE_UNREACHABLE] = say_unreachable,
	};
	unsigned int index = verdict->cause_hop < 0 ? 0 : verdict->cause_hop;
	const struct subject subject = {
		.link = link,
		.verdict = verdict,
		.board = board_by_compatible(link->pcie.dt_compatible),
		.ends = &link->pcie.hops[index],
		.hop = pcie_read_hop(&link->pcie, index),
		.at_root = link->pcie.hops[index].above.kind ==
			   BLKLAT_PCIE_KIND_ROOT,
	};

	say[verdict->cause](words, &subject);
	if (verdict->verdict == VERDICT_OK)
		say_what_counters_miss(words, link);
}

const struct link_transport pcie_transport = {
	.name = "pcie",
	.judge = pcie_judge,
	.label = add_label,
	.detail = detail,
	.remedy = remedy,
	.hub = "switch",
};
