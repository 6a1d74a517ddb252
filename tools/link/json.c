// SPDX-License-Identifier: GPL-2.0-only
#include "base/json.h"
#include "link/ceiling.h"
#include "link/fields.h"
#include "link/mmc.h"
#include "link/pcie.h"
#include "link/text.h"

/* In a link, a figure is 0 when it is not known. */
static json_t *known(uint64_t figure)
{
	return json_figure(figure ?: UNKNOWN);
}

static json_t *flag_if(bool is_known, bool flag)
{
	return is_known ? json_boolean(flag) : json_null();
}

/* Written as people write it, 8 and not 8.0, whichever jq reads it. */
static json_t *gts_json(unsigned int gen)
{
	return gen == 1 ? json_real(pcie_gts(gen)) :
			  known((uint64_t)pcie_gts(gen));
}

static void add_speed(json_t *object, unsigned int gen, unsigned int width)
{
	json_set(object, "gen", known(gen));
	json_set(object, "width", known(width));
	json_set(object, "speed_gts", gts_json(gen));
}

static json_t *latched_json(const struct pcie_end *end)
{
	const char *names[PCIE_MAX_LATCHED];
	unsigned int count = pcie_latched(end, names);
	json_t *array;

	if (end->state != BLKLAT_PCIE_STATE_READ || !end->aer)
		return json_null();
	array = json_array();
	for (unsigned int i = 0; i < count; i++)
		json_append(array, json_string(names[i]));
	return array;
}

static json_t *end_json(const struct pcie_end *end, struct pcie_speed best)
{
	if (!end->kind)
		return json_null();
	return json_pack("{so ss ss so so so}", "address",
			 json_text(end->address), "kind",
			 pcie_kind_names[end->kind], "state",
			 pcie_state_names[end->state], "max_gen",
			 known(best.gen), "max_width", known(best.width),
			 "latched", latched_json(end));
}

static json_t *pcie_hop_json(const struct pcie_link *pcie, unsigned int index)
{
	struct pcie_reading hop = pcie_read_hop(pcie, index);
	const struct pcie_hop *ends = &pcie->hops[index];
	json_t *object = json_object();

	add_speed(object, hop.now.gen, hop.now.width);
	json_set(object, "target_gen", known(hop.target));
	json_set(object, "device_tree_gen", known(hop.dt_gen));
	json_set(object, "tunnelled", json_boolean(hop.tunnelled));
	json_set(object, "aspm",
		 json_text(hop.now.gen ? pcie_hop_aspm(ends) ?: "off" : ""));
	json_set(object, "equalized",
		 flag_if(hop.now.gen, pcie_hop_equalized(ends)));
	json_set(object, "above", end_json(&ends->above, hop.above));
	json_set(object, "below", end_json(&ends->below, hop.below));
	return object;
}

static json_t *mode_json(enum blklat_mmc_mode mode)
{
	return json_text(mode ? mmc_mode_keys[mode] : "");
}

static json_t *mmc_end_json(uint32_t modes, uint32_t width, bool may_hide)
{
	return json_pack("{so so}", "max_mode",
			 mode_json(may_hide ? BLKLAT_MMC_MODE_UNKNOWN :
					      mmc_best_mode(modes, width)),
			 "max_width", known(width));
}

static json_t *mmc_hop_json(const struct mmc_link *mmc)
{
	json_t *object = json_object();

	json_set(object, "address", json_text(mmc->host));
	json_set(object, "emmc", json_boolean(mmc->emmc));
	json_set(object, "mode", mode_json(mmc->mode));
	json_set(object, "width", known(mmc->width));
	json_set(object, "signal_mv", known(mmc->signal_mv));
	json_set(object, "clock_hz", known(mmc->clock_hz));
	json_set(object, "actual_clock_hz", known(mmc->actual_clock_hz));
	json_set(object, "command_queue", json_boolean(mmc->command_queue));
	json_set(object, "above",
		 mmc_end_json(mmc->host_modes, mmc->host_width, false));
	json_set(object, "below",
		 mmc_end_json(mmc->card_modes, mmc->card_width,
			      mmc->card_may_hide_modes));
	return object;
}

static json_t *usb_hop_json(const struct usb_hop *hop)
{
	return json_pack("{so so so so}", "address", json_text(hop->address),
			 "id",
			 json_sprintf("%04x:%04x", hop->vendor, hop->product),
			 "bits_per_s", known(hop->kbps * 1000ULL),
			 "max_bits_per_s", known(hop->max_kbps * 1000ULL));
}

static json_t *errors_json(const struct link *link)
{
	struct link_errors total, rise;
	bool counted = link_errors_total(link, &total);
	bool watched = link_errors_rise(link, &rise);
	json_t *object = json_object();
	json_t *kinds = counted ? json_object() : json_null();

	for (int i = 0; counted && i < LINK_ERROR_KINDS; i++)
		json_set(kinds, aer_corrected[i].name,
			 json_figure(total.kinds[i]));
	json_set(object, "reporting",
		 flag_if(link->pcie.hops[0].above.state ==
				 BLKLAT_PCIE_STATE_READ,
			 pcie_reports_errors(&link->pcie)));
	json_set(object, "corrected",
		 json_figure(counted ? total.corrected : UNKNOWN));
	json_set(object, "uncorrected",
		 json_figure(counted ? total.uncorrected : UNKNOWN));
	json_set(object, "corrected_kinds", kinds);
	json_set(object, "window_ns", known(watched ? link->window_ns : 0));
	json_set(object, "new_corrected",
		 json_figure(watched ? rise.corrected : UNKNOWN));
	json_set(object, "new_uncorrected",
		 json_figure(watched ? rise.uncorrected : UNKNOWN));
	return object;
}

static void add_path(json_t *object, const struct link *link)
{
	const struct usb_link *usb = &link->usb;
	json_t *hops = json_array();

	if (link->type == LINK_PCIE) {
		for (unsigned int i = 0; i < link->pcie.nr_hops; i++)
			json_append(hops, pcie_hop_json(&link->pcie, i));
		json_set(object, "payload_bytes",
			 known(pcie_payload_bytes(&link->pcie)));
		json_set(object, "errors", errors_json(link));
	} else if (link->type == LINK_MMC) {
		json_append(hops, mmc_hop_json(&link->mmc));
	} else if (link->type == LINK_USB) {
		for (unsigned int i = 0; i < usb->nr_hops; i++)
			json_append(hops, usb_hop_json(&usb->hops[i]));
		json_set(object, "host_max_bits_per_s",
			 known(usb->host_max_kbps * 1000ULL));
		json_set(object, "driver", json_text(usb->driver));
		json_set(object, "offers_uas", json_boolean(usb->offers_uas));
	}
	json_set(object, "hops", hops);
}

json_t *link_json(const struct link *link)
{
	struct verdict verdict = link_judge(link);
	json_t *object = json_object();
	WORDS(answer);
	WORDS(advice);

	json_set(object, "type", json_string(link_type_name(link->type)));
	json_set(object, "verdict", json_string(verdict_name(verdict.verdict)));
	json_set(object, "cause", json_string(cause_name(verdict.cause)));
	json_set(object, "text", json_text(link_answer(&answer, link, "  ")));
	json_set(object, "advice", json_text(link_remedy(&advice, link)));
	add_speed(object, verdict.gen, verdict.width);
	json_set(object, "ceiling",
		 json_pack("{so so}", "wire_bytes_per_s",
			   known(verdict.wire_bytes_per_s), "data_bytes_per_s",
			   known(verdict.data_bytes_per_s)));
	json_set(object, "limiting_hop",
		 verdict.hop < 0 ? json_null() : json_integer(verdict.hop));
	json_set(object, "changes", json_figure(link->changes));
	add_path(object, link);
	json_set(object, "facts", link_facts_json(link));
	return object;
}

void link_json_add_sharing(json_t *json, const struct disk *disk,
			   const struct neighbours *neighbours)
{
	json_t *hops = json_object_get(json, "hops");

	for (size_t hop = 0; hop < json_array_size(hops); hop++) {
		json_t *names = json_array();

		for (size_t i = 0; i < neighbours->count; i++)
			if (neighbour_shares(&neighbours->disks[i], disk, hop))
				json_append(
					names,
					json_text(neighbours->disks[i].name));
		json_set(json_array_get(hops, hop), "shared_with", names);
	}
}
