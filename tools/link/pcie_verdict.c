// SPDX-License-Identifier: GPL-2.0-only
/* The rules for a PCIe path, in the order of docs/links.md. */
#include "link/transport.h"

#define USUAL_PAYLOAD_BYTES 256
#define UNSTABLE_ERRORS_SECONDS 2

/* It trained below what both ends allow and what was asked for. */
static bool undertrained(const struct pcie_reading *hop)
{
	return hop->compared &&
	       (hop->now.gen < hop->asked || (hop->fell && !hop->lowered) ||
		hop->lane_lost);
}

static bool below_ability(const struct pcie_reading *hop)
{
	return pcie_rate(hop->now) < pcie_rate(hop->able);
}

uint64_t pcie_lifted_rate(const struct pcie_link *pcie, unsigned int gen)
{
	uint64_t least = UINT64_MAX;

	for (unsigned int i = 0; i < pcie->nr_hops; i++) {
		struct pcie_reading hop = pcie_read_hop(pcie, i);

		/* One that has what was asked for is held back by that alone. */
		if (hop.compared && hop.asked <= hop.now.gen &&
		    gen > hop.now.gen)
			hop.now.gen = least_known(hop.able.gen, gen);
		if (!hop.tunnelled && pcie_rate(hop.now) < least)
			least = pcie_rate(hop.now);
	}
	return least;
}

/* Returns true if some end is in @state, which settles the verdict. */
static bool judge_silence(const struct pcie_link *pcie,
			  enum blklat_pcie_state state, struct verdict *verdict,
			  enum link_cause cause)
{
	for (unsigned int i = 0; i < pcie->nr_hops; i++) {
		const struct pcie_hop *hop = &pcie->hops[i];

		if (hop->below.state == state ||
		    (hop->above.kind && hop->above.state == state)) {
			verdict_set(verdict, cause, (int)i);
			return true;
		}
	}
	return false;
}

/*
 * Of hops that are equally slow, the one to name is one that failed to train,
 * or else one that no setting can lift.
 */
static int claim_to_limit(const struct pcie_reading *hop)
{
	return undertrained(hop) ? 2 : !below_ability(hop);
}

static int slowest_hop(const struct pcie_reading *hops, int count)
{
	int slowest = -1;

	for (int i = 0; i < count; i++) {
		uint64_t rate = pcie_rate(hops[i].now);

		if (hops[i].tunnelled || !rate)
			continue;
		if (slowest < 0 || rate < pcie_rate(hops[slowest].now) ||
		    (rate == pcie_rate(hops[slowest].now) &&
		     claim_to_limit(&hops[i]) > claim_to_limit(&hops[slowest])))
			slowest = i;
	}
	return slowest;
}

static void set_figures(struct verdict *verdict, const struct pcie_link *pcie,
			const struct pcie_reading *hops)
{
	struct pcie_speed speed = hops[verdict->hop].now;
	unsigned int payload = pcie_payload_bytes(pcie) ?: USUAL_PAYLOAD_BYTES;

	verdict->gen = verdict->signalling = speed.gen;
	verdict->width = speed.width;
	verdict->speed_gts = pcie_gts(speed.gen);
	for (unsigned int i = 0; i < pcie->nr_hops; i++)
		if (hops[i].tunnelled || !hops[i].now.gen)
			return;
	verdict->wire_bytes_per_s = pcie_rate(speed);
	verdict->data_bytes_per_s = pcie_data_rate(pcie_rate(speed), payload);
}

/* Returns true if some hop keeps the path from being judged. */
static bool judge_unknowns(const struct pcie_reading *hops, int count,
			   struct verdict *verdict)
{
	for (int i = 0; i < count; i++) {
		if (hops[i].tunnelled) {
			verdict_set(verdict, CAUSE_TUNNEL, i);
			return true;
		}
	}
	for (int i = 0; i < count; i++) {
		const struct pcie_reading *hop = &hops[i];

		if (!hop->now.gen || (i == verdict->hop && !hop->compared &&
				      (!hop->able.gen || below_ability(hop)))) {
			verdict_set(verdict, CAUSE_NO_LINK_INFO, i);
			return true;
		}
	}
	return false;
}

static enum link_cause limiting_part(const struct pcie_link *pcie,
				     const struct pcie_reading *hops, int index)
{
	const struct pcie_reading *hop = &hops[index];
	uint64_t drive_best = pcie_rate(hops[pcie->nr_hops - 1].below);

	if (drive_best && pcie_rate(hop->now) >= drive_best)
		return CAUSE_DRIVE;
	if (pcie->hops[index].above.kind == BLKLAT_PCIE_KIND_SWITCH ||
	    (pcie->hops[index].below.kind == BLKLAT_PCIE_KIND_SWITCH &&
	     pcie_rate(hop->now) < pcie_rate(hop->above)))
		return CAUSE_SWITCH;
	return CAUSE_PORT;
}

static bool not_applied(const struct pcie_reading *root)
{
	return root->compared && !undertrained(root) &&
	       root->now.gen < root->able.gen && root->now.gen < root->dt_gen &&
	       !root->lowered;
}

/* Only the port's target tells a setting from a fault. */
static bool may_be_a_setting(const struct pcie_reading *hop)
{
	return undertrained(hop) && !hop->lane_lost &&
	       hop->dt_gen <= hop->now.gen;
}

static void judge_path(const struct pcie_link *pcie, struct verdict *verdict)
{
	struct pcie_reading hops[BLKLAT_LINK_MAX_HOPS] = { 0 };
	int count = (int)pcie->nr_hops;
	int slowest;

	if (judge_silence(pcie, BLKLAT_PCIE_STATE_GONE, verdict,
			  CAUSE_UNREACHABLE) ||
	    judge_silence(pcie, BLKLAT_PCIE_STATE_ASLEEP, verdict,
			  CAUSE_ASLEEP) ||
	    judge_silence(pcie, BLKLAT_PCIE_STATE_UNREAD, verdict,
			  CAUSE_NO_LINK_INFO))
		return;
	for (int i = 0; i < count; i++)
		hops[i] = pcie_read_hop(pcie, i);
	slowest = slowest_hop(hops, count);
	if (slowest < 0) {
		judge_unknowns(hops, count, verdict);
		return;
	}
	verdict->hop = slowest;
	set_figures(verdict, pcie, hops);

	if (pcie->speeds_only && may_be_a_setting(&hops[slowest]))
		verdict_set(verdict, CAUSE_NO_LINK_INFO, slowest);
	else if (undertrained(&hops[slowest]))
		verdict_set(verdict, CAUSE_TRAINING, slowest);
	else if (not_applied(&hops[0]))
		verdict_set(verdict, CAUSE_NOT_APPLIED, 0);
	else if (pcie_lifted_rate(pcie, PCIE_MAX_GEN) >
		 pcie_rate(hops[slowest].now))
		verdict_set(verdict, CAUSE_CONFIG, slowest);
	else if (hops[slowest].narrow)
		verdict_set(verdict, CAUSE_NARROW, slowest);
	else if (!judge_unknowns(hops, count, verdict))
		verdict_set(verdict, limiting_part(pcie, hops, slowest),
			    slowest);
}

/* A shorter window must hold as many errors as would fill two seconds. */
static bool errors_are_rising(const struct link *link)
{
	uint64_t seconds = link->window_ns / NS_PER_S;
	struct link_errors rise;

	link_errors_rise(link, &rise);
	return rise.uncorrected || (rise.corrected >= seconds &&
				    rise.corrected >= UNSTABLE_ERRORS_SECONDS);
}

static int noisiest_hop(const struct pcie_link *pcie)
{
	unsigned int worst = 0;

	for (unsigned int i = 0; i < pcie->nr_hops; i++) {
		if (pcie->hops[i].rise.uncorrected)
			return (int)i;
		if (pcie->hops[i].rise.corrected >
		    pcie->hops[worst].rise.corrected)
			worst = i;
	}
	return (int)worst;
}

void pcie_judge(const struct link *link, struct verdict *verdict)
{
	judge_path(&link->pcie, verdict);
	for (unsigned int i = 0; i < link->pcie.nr_hops; i++)
		verdict->mode_on |= pcie_hop_aspm_bits(&link->pcie.hops[i]) !=
				    0;
	/* With a port's registers, an unknown verdict means a hidden hop. */
	if (verdict->verdict != VERDICT_UNKNOWN ||
	    (link->pcie.speeds_only && link->pcie.hops[0].above.kind &&
	     verdict->wire_bytes_per_s))
		verdict->speed = verdict->gen;
	if (verdict->verdict != VERDICT_DOWN && errors_are_rising(link))
		verdict_set(verdict, CAUSE_ERRORS, noisiest_hop(&link->pcie));
}
