// SPDX-License-Identifier: GPL-2.0-only
/* Explains a verdict on a PCIe path, with only such advice as can help. */
#include "link/board.h"
#include "link/transport.h"

/* @hop and @ends are those of the verdict's cause, or else the root's. */
struct subject {
	struct words *words;
	const struct link *link;
	const struct verdict *verdict;
	const struct board *board;
	const struct pcie_hop *ends;
	struct pcie_reading hop;
	struct pcie_reading drive; /* the last hop */
	bool at_root;
};

/* Completes "would ..." or "To ...". */
static struct label gain(struct pcie_speed from, uint64_t to)
{
	double times = (double)to / (double)pcie_rate(from);

	if (times > 1.9 && times < 2.1)
		return label("about double the ceiling");
	return label("raise the ceiling about %.2g times", times);
}

static void say_check_contact(const struct subject *s)
{
	if (s->board && s->link->board && s->link->board->flat_cable)
		tell(s,
		     "With the power off, reseat the drive and both ends of the flat cable, or try a shorter one; check the adapter and the power supply.");
	else
		tell(s,
		     "With the power off, reseat the drive, and check the power supply.");
}

/* Do not send anyone to a contact that may have no fault. */
static void say_narrow(const struct subject *s)
{
	const struct pcie_reading *hop = &s->hop;

	tell(s, "Only %u of %u lanes %s up", hop->now.width, hop->able.width,
	     hop->now.width == 1 ? "is" : "are");
	if (hop->lane_lost)
		put(s, ", and %s.", hop->lane_lost);
	else
		put(s,
		    ": it may be wired so, or the contact is poor. To tell, look up how many lanes the maker gives this slot or adapter, or try the drive in another.");
}

static void say_drive_limits(const struct subject *s)
{
	tell(s,
	     "The drive itself stops at Gen%u x%u, and the link gives it that much.",
	     s->drive.below.gen, s->drive.below.width);
}

static void say_port_limits(const struct subject *s)
{
	const struct pcie_link *pcie = &s->link->pcie;
	struct pcie_speed best = s->drive.below, now = s->hop.now;

	tell(s, "Gen%u x%u trained, and is the best this port can do%s.",
	     now.gen, now.width,
	     pcie_rate(now) < pcie_rate(s->hop.above) ? " with this drive" :
							"");
	if (s->hop.dt_width == now.width && now.width < best.width && !s->board)
		tell(s, "The device tree says that the board wires %s.",
		     counted(s->hop.dt_width, "lane").text);
	if (s->board) {
		bool overdriven = (s->ends->above.lnkcap & 0xf) < now.gen;

		tell(s, "It is normal for lspci to call it \"downgraded\"%s.",
		     overdriven ? " and \"overdriven\"" : "");
	} else if (pcie->nr_hops == 1 && !pcie->dt_compatible[0] &&
		   pcie_rate(best) > pcie_rate(now)) {
		/* A board with a device tree seldom has another slot. */
		tell(s, "A Gen%u x%u slot would %s.", best.gen, best.width,
		     gain(now, pcie_rate(best)).text);
	}
}

static void say_switch_limits(const struct subject *s)
{
	tell(s,
	     "The switch stops at Gen%u x%u, and all drives behind it share one link to the port.",
	     s->hop.now.gen, s->hop.now.width);
}

static void say_board_setting(const struct subject *s)
{
	const struct board *board = s->board;
	unsigned int gen = s->hop.able.gen;

	if (s->hop.now.gen < board->certified_gen)
		gen = least_known(gen, board->certified_gen);
	tell(s, "To %s, add %s and reboot.",
	     gain(s->hop.now, pcie_lifted_rate(&s->link->pcie, gen)).text,
	     label(board->setting, gen).text);
	if (gen > board->certified_gen)
		tell(s,
		     "The board's maker certifies only Gen%u, so afterwards run: sudo blklat check --load",
		     board->certified_gen);
}

static void say_setting(const struct subject *s)
{
	const struct pcie_reading *hop = &s->hop;

	if (s->at_root && s->link->pcie.nr_hops > 1)
		tell(s,
		     "The link above the switch is the slowest on the path.");
	if (hop->lowered) {
		tell(s,
		     "It ran faster earlier, and the target of port %s has since been lowered to Gen%u, as by setpci or the kernel's cooling.",
		     s->ends->above.address, hop->target);
		return;
	}
	if (s->board) {
		say_board_setting(s);
		return;
	}
	tell(s, "Both ends can do Gen%u, but", hop->able.gen);
	if (hop->dt_gen && hop->dt_gen <= hop->now.gen)
		tell(s,
		     "the device tree's max-link-speed is %u. The board's maker may have a reason; raising it",
		     hop->dt_gen);
	else
		tell(s,
		     "the target of %s %s is Gen%u, probably set by firmware%s. Lifting it",
		     s->at_root ? "port" : "switch port",
		     s->ends->above.address, hop->target,
		     hop->target == 1 ?
			     ", or by the kernel after failed training (see dmesg)" :
			     " (see its PCIe speed setting)");
	tell(s, "would %s.",
	     gain(hop->now, pcie_lifted_rate(&s->link->pcie, PCIE_MAX_GEN))
		     .text);
	if (hop->narrow)
		say_narrow(s);
}

static void say_target_tells(const struct subject *s, const char *if_low)
{
	tell(s,
	     "The port's Target Link Speed, in \"sudo lspci -vv\", tells why: if that is %g GT/s %s, and if it is higher, training failed.",
	     pcie_gts(s->hop.now.gen), if_low);
}

static void say_training(const struct subject *s)
{
	const struct pcie_reading *hop = &s->hop;

	if (s->link->pcie.speeds_only && !hop->lane_lost) {
		tell(s,
		     "The device tree asks for Gen%u, but the link runs at Gen%u.",
		     hop->dt_gen, hop->now.gen);
		say_target_tells(s, "the kernel did not apply the setting");
		return;
	}
	if (hop->now.gen < hop->asked && !s->link->pcie.speeds_only)
		tell(s,
		     "Both ends allow Gen%u and it was asked for, but only Gen%u trained.",
		     hop->asked, hop->now.gen);
	else if (hop->fell)
		tell(s, "It fell from Gen%u to Gen%u%s.",
		     least_known(s->ends->best_gen, hop->able.gen),
		     hop->now.gen,
		     hop->target == 1 ?
			     ", and the port's target fell with it: the kernel's retraining of a failing link may have done that (see dmesg)" :
			     "");
	if (hop->narrow)
		say_narrow(s);
	say_check_contact(s);
}

static void say_not_applied(const struct subject *s)
{
	tell(s,
	     "The device tree asks for Gen%u, but the kernel left the port's target at Gen%u.",
	     s->hop.dt_gen, s->hop.target);
	if (s->hop.target == 1)
		tell(s,
		     "Its retraining of a failing link may have done that: see dmesg.");
	else
		tell(s,
		     "The setting is right: update the kernel, or go back to one that applied it.");
}

static void say_steady_it(const struct subject *s)
{
	/* One that keeps retraining may be caught at its lower speed. */
	unsigned int gen = max_u64(s->hop.now.gen, s->hop.asked);

	say_check_contact(s);
	if (s->verdict->mode_on)
		tell(s,
		     "ASPM is on: as an experiment, boot with pcie_aspm.policy=performance.");
	else if (s->verdict->cause == CAUSE_ERRORS &&
		 !s->link->pcie.speeds_only)
		tell(s, "ASPM is off, so it is not the cause.");
	if (s->board && gen > s->board->certified_gen)
		tell(s, "If it goes on, go back to Gen%u: set %s.",
		     s->board->certified_gen,
		     label(s->board->setting, s->board->certified_gen).text);
}

static void say_errors(const struct subject *s)
{
	double seconds = (double)s->link->window_ns / 1e9;
	struct link_errors rise;

	link_errors_rise(s->link, &rise);
	if (rise.uncorrected)
		tell(s, "%s in %.0f s.",
		     counted(rise.uncorrected, "uncorrected error").text,
		     seconds);
	if (rise.corrected) {
		double rate = (double)rise.corrected / seconds;

		tell(s, "Corrected errors are rising by %.*f a second",
		     rate < 10, rate);
		pcie_add_error_kinds(s->words, &rise);
		put(s, ".");
	}
	say_steady_it(s);
}

static void say_unreachable(const struct subject *s)
{
	const struct pcie_end *end = &s->ends->above;

	if (end->state != BLKLAT_PCIE_STATE_GONE)
		end = &s->ends->below;
	tell(s, "The %s no longer answers.", pcie_part_names[end->kind]);
	say_check_contact(s);
}

static void say_tunnel(const struct subject *s)
{
	struct pcie_speed own = s->drive.now;

	if (own.gen)
		tell(s, "The drive's own link is Gen%u x%u.", own.gen,
		     own.width);
	tell(s,
	     "A Thunderbolt or USB4 port's 2.5 GT/s is nominal, so the path's ceiling is not known.");
}

static void say_asleep(const struct subject *s)
{
	tell(s,
	     "The drive is suspended, and was left asleep. Ask again while it is in use.");
}

static void say_no_info(const struct subject *s)
{
	if (!s->link->pcie.nr_hops)
		tell(s, "The path has too many hops to be read.");
	else if (s->ends->below.state == BLKLAT_PCIE_STATE_UNREAD)
		tell(s,
		     "The link was not safe to read: it was training or being reset, or seems down though the disk works. Ask again.");
	else if (!s->hop.now.gen)
		tell(s,
		     "The registers give no speed or width, as is usual in a virtual machine.");
	else if (s->link->pcie.speeds_only && s->hop.above.gen &&
		 s->hop.below.gen)
		say_target_tells(
			s,
			"a setting holds the link below what both ends can do");
	else if (!s->hop.above.gen && s->hop.below.gen)
		tell(s,
		     "It can do Gen%u x%u, but no port above it says why it runs slower, as is usual in a virtual machine.",
		     s->hop.below.gen, s->hop.below.width);
	else
		tell(s, "The drive does not say whether it can do more.");
}

static void say_what_counters_miss(const struct subject *s)
{
	struct latches latches = link_latches(s->link, NULL, NULL);

	if (link_counts_errors(s->link) || s->link->pcie.speeds_only ||
	    latches.fresh)
		return;
	tell(s, "%s, so the counters cannot show a clean link.",
	     latches.set ?
		     "Errors were latched at some time and reporting is off" :
		     "Error reporting is off");
	if (latches.kept)
		tell(s,
		     "\"sudo blklat check --load\" looks for errors under load.");
}

void pcie_remedy(const struct sheet *sheet)
{
	static void (*const say[])(const struct subject *) = {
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
		[CAUSE_NARROW] = say_narrow,
	};
	const struct verdict *verdict = &sheet->verdict;
	const struct pcie_link *pcie = &sheet->link->pcie;
	unsigned int index = verdict->cause_hop < 0 ? 0 : verdict->cause_hop;
	bool at_root = pcie->hops[index].above.kind == BLKLAT_PCIE_KIND_ROOT;
	const struct subject subject = {
		.words = sheet->words,
		.link = sheet->link,
		.verdict = verdict,
		.board = at_root ? board_by_compatible(pcie->dt_compatible) :
				   NULL,
		.ends = &pcie->hops[index],
		.hop = pcie_read_hop(pcie, index),
		.drive = pcie_read_hop(pcie, (pcie->nr_hops ?: 1) - 1),
		.at_root = at_root,
	};

	say[verdict->cause](&subject);
	if (verdict->verdict == VERDICT_OK)
		say_what_counters_miss(&subject);
}
