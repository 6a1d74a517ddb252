// SPDX-License-Identifier: GPL-2.0-only
/* What to try on an NVMe drive that hangs, or is slow to wake. */
#include <inttypes.h>
#include <linux/pci_regs.h>

#include "base/names.h"
#include "link/board.h"
#include "link/transport.h"

#define APST_OFF "nvme_core.default_ps_max_latency_us=0"
#define ASPM_OFF "pcie_aspm.policy=performance"
#define COSTS_POWER "That costs power, so remove it if nothing changes."

static bool has_l1(const struct link *link)
{
	const struct pcie_hop *hop;

	for_each(hop, link->pcie.hops, link->pcie.nr_hops)
		if (pcie_hop_aspm_bits(hop) & PCI_EXP_LNKCTL_ASPM_L1)
			return true;
	return false;
}

static void switch_off_apst(const struct complaint *complaint,
			    struct experiment *experiment)
{
	WORDS(path);

	words_say(
		&experiment->what,
		"The kernel lets the drive save power by itself (APST). As an experiment, switch that off. That costs power; a reboot undoes it, and so does writing %" PRIu64
		" there.",
		complaint->apst_us);
	words_add(
		&experiment->command, "echo 0 | sudo tee %s",
		words_argument(
			&path,
			"/sys/block/%s/device/power/pm_qos_latency_tolerance_us",
			complaint->disk));
	words_say(&experiment->more, "To keep it off, add " APST_OFF " to %s.",
		  kernel_command_line(complaint->machine));
}

/* On a Pi 5, pci=nomsi would cost the USB and network ports theirs too. */
static void change_interrupts(const struct complaint *complaint,
			      struct experiment *experiment)
{
	const struct board *board = board_by_model(complaint->machine);

	if (board)
		words_say(
			&experiment->what,
			"As an experiment, route its interrupts another way: add %s, and reboot. Remove it if the timeouts go on.",
			board->other_interrupts);
	else
		words_say(
			&experiment->what,
			"As an experiment, boot once with pci=nomsi on %s, which gives every PCI device the older kind of interrupt. Remove it to undo that.",
			kernel_command_line(complaint->machine));
}

void pcie_find_experiment(const struct link *link,
			  const struct complaint *complaint,
			  struct experiment *experiment)
{
	const char *line = kernel_command_line(complaint->machine);
	bool waking = complaint->kind == COMPLAINT_WAKING;
	bool aspm = waking ? link_judge(link).mode_on : has_l1(link);
	struct words *next = &experiment->what;

	if (complaint->kind == COMPLAINT_LOST_INTERRUPTS)
		change_interrupts(complaint, experiment);
	if (complaint->kind != COMPLAINT_HANGS && !waking)
		return;

	if (complaint->apst_us && complaint->apst_us != UNKNOWN)
		switch_off_apst(complaint, experiment);
	else if (complaint->apst_us && (aspm || waking))
		words_say(
			next,
			"As an experiment, switch off the drive's power saving (APST): add " APST_OFF
			" to %s, and reboot. " COSTS_POWER,
			line);
	if (next->length)
		next = &experiment->more;
	if (aspm)
		words_say(
			next,
			"The link's power saving (ASPM) is on: to rule that out, add " ASPM_OFF
			" to %s, and reboot. " COSTS_POWER,
			line);
	else if (waking && !experiment->what.length)
		words_say(
			next,
			"Neither APST nor ASPM is on, so the drive does it by itself: look for newer firmware.");
}
