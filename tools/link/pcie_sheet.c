// SPDX-License-Identifier: GPL-2.0-only
/* A PCIe path as text, as JSON and in --expect's words. */
#include <inttypes.h>
#include <strings.h>

#include "link/transport.h"
#include "uapi/blklat.h"

#define LNKSTA2_EQUALIZED 0x0002

static const char *const aspm_names[] = { "off", "L0s", "L1", "L0s L1" };

static bool equalized(const struct pcie_hop *hop)
{
	return (hop->above.lnksta2 | hop->below.lnksta2) & LNKSTA2_EQUALIZED;
}

static void add_label(const struct sheet *sheet, bool detailed)
{
	const struct verdict *verdict = &sheet->verdict;

	put(sheet, "PCIe");
	if (verdict->gen)
		put(sheet, " Gen%u x%u", verdict->gen, verdict->width);
	if (verdict->gen && detailed)
		put(sheet, " (%g GT/s)", verdict->speed_gts);
}

static void print_end(const struct sheet *sheet, const struct pcie_end *end,
		      struct pcie_speed best, unsigned int target,
		      unsigned int dt_gen)
{
	static const char *const states[] = {
		[BLKLAT_PCIE_STATE_UNREAD] = "not read",
		[BLKLAT_PCIE_STATE_READ] = "does not say what it can do",
		[BLKLAT_PCIE_STATE_ASLEEP] = "left asleep",
		[BLKLAT_PCIE_STATE_GONE] = "no answer",
	};
	const char *lead = "; latched";

	if (best.gen)
		put(sheet, "%s  can do Gen%u x%u", end->address, best.gen,
		    best.width);
	else
		put(sheet, "%s  %s", end->address, states[end->state]);
	if (target)
		item(sheet, "set to Gen%u", target);
	if (dt_gen && dt_gen != target)
		item(sheet, "device tree says Gen%u", dt_gen);
	for (uint32_t set = pcie_latched(end); set; set &= set - 1, lead = "")
		put(sheet, "%s %s", lead, aer_bits[ffs((int)set) - 1].name);
	sheet_row(sheet, pcie_part_names[end->kind]);
}

static void print_hop(const struct sheet *sheet, unsigned int index,
		      const char *tag)
{
	const struct pcie_link *pcie = &sheet->link->pcie;
	struct pcie_reading hop = pcie_read_hop(pcie, index);
	const struct pcie_hop *ends = &pcie->hops[index];
	bool detailed = !pcie->speeds_only;

	if (hop.tunnelled) {
		put(sheet, "a tunnel");
	} else if (hop.now.gen) {
		put(sheet, "Gen%u x%u", hop.now.gen, hop.now.width);
		if (pcie->nr_hops > 1 && (int)index == sheet->verdict.hop &&
		    sheet->verdict.wire_bytes_per_s)
			put(sheet, " (the limit)");
		/* Equalization, which came with Gen3. */
		if (hop.now.gen < 3 && hop.asked >= 3 && detailed &&
		    !equalized(ends))
			item(sheet, "signal tuning for Gen3 did not finish");
		if (detailed)
			item(sheet, "ASPM %s",
			     aspm_names[pcie_hop_aspm_bits(ends)]);
	} else {
		put(sheet, "speed unknown");
	}
	if (index == pcie->nr_hops - 1 && pcie_payload_bytes(pcie))
		item(sheet, "payload %u bytes", pcie_payload_bytes(pcie));
	sheet_add_sharing(sheet, ends->below.address);
	sheet_row(sheet, tag);
}

static bool reporting_is_known(const struct pcie_link *pcie)
{
	return pcie_was_read(&pcie->hops[0].above) && !pcie->speeds_only;
}

static void print_errors(const struct sheet *sheet)
{
	const struct link *link = sheet->link;
	struct latches latches = link_latches(link, NULL, NULL);
	bool counts = link_counts_errors(link);
	struct link_errors errors;

	if (!link_errors_total(link, &errors))
		put(sheet, "unknown");
	if (counts || errors.corrected)
		put(sheet, "%" PRIu64 " corrected", errors.corrected);
	pcie_add_error_kinds(sheet->words, &errors);
	if (counts || errors.uncorrected)
		item(sheet, "%" PRIu64 " uncorrected", errors.uncorrected);
	if (link_errors_rise(link, &errors))
		put(sheet, "; %" PRIu64 " new in %s",
		    errors.corrected + errors.uncorrected,
		    duration(link->window_ns).text);
	if (reporting_is_known(&link->pcie))
		put(sheet, "; reporting is %s",
		    pcie_reports_errors(&link->pcie) ? "on" : "off");
	if (!counts && latches.kept && !latches.set)
		put(sheet, ", and none is latched");
	sheet_row(sheet, "errors");
}

static void print_pcie(const struct sheet *sheet)
{
	unsigned int count = sheet->link->pcie.nr_hops;

	for (unsigned int i = 0; i < count; i++) {
		const struct pcie_hop *ends = &sheet->link->pcie.hops[i];
		struct pcie_reading hop = pcie_read_hop(&sheet->link->pcie, i);

		if (count > 1)
			print_hop(sheet, i, label("hop %u", i + 1).text);
		if (ends->above.kind)
			print_end(sheet, &ends->above, hop.above, hop.target,
				  hop.dt_gen);
		print_end(sheet, &ends->below, hop.below, 0, 0);
	}
	if (count == 1)
		print_hop(sheet, 0, "link");
	print_errors(sheet);
}

static json_t *flag_if(bool is_known, bool flag)
{
	return is_known ? json_boolean(flag) : json_null();
}

/* Zero is a count only where all are counted. */
static json_t *count_json(bool counted, uint64_t count)
{
	return counted ? json_figure(count) : json_known(count);
}

static json_t *latched_json(const struct pcie_end *end)
{
	json_t *array = pcie_was_read(end) && end->aer ? json_array() :
							 json_null();

	for (uint32_t set = pcie_latched(end); set; set &= set - 1)
		json_append(array,
			    json_string(aer_bits[ffs((int)set) - 1].name));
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
			 json_known(best.gen), "max_width",
			 json_known(best.width), "latched", latched_json(end));
}

static json_t *hop_json(const struct sheet *sheet, unsigned int index)
{
	const struct pcie_link *pcie = &sheet->link->pcie;
	struct pcie_reading hop = pcie_read_hop(pcie, index);
	const struct pcie_hop *ends = &pcie->hops[index];
	bool detailed = hop.now.gen && !pcie->speeds_only;
	json_t *object = json_object();

	json_set_speed(object, hop.now.gen, hop.now.width);
	json_set(object, "target_gen", json_known(hop.target));
	json_set(object, "device_tree_gen", json_known(hop.dt_gen));
	json_set(object, "device_tree_width", json_known(hop.dt_width));
	json_set(object, "tunnelled", json_boolean(hop.tunnelled));
	json_set(object, "aspm",
		 json_text(detailed ? aspm_names[pcie_hop_aspm_bits(ends)] :
				      ""));
	json_set(object, "equalized", flag_if(detailed, equalized(ends)));
	json_set(object, "above", end_json(&ends->above, hop.above));
	json_set(object, "below", end_json(&ends->below, hop.below));
	json_set(object, "shared_with",
		 sharing_json(sheet, ends->below.address));
	return object;
}

static json_t *errors_json(const struct link *link)
{
	struct link_errors total, rise;
	bool any = link_errors_total(link, &total);
	bool counted = link_counts_errors(link);
	bool watched = link_errors_rise(link, &rise);
	json_t *object = json_object();
	json_t *kinds = any ? json_object() : json_null();

	for (int i = 0; any && i < LINK_ERROR_KINDS; i++)
		json_set(kinds, aer_bits[i].name,
			 count_json(counted, total.kinds[i]));
	json_set(object, "reporting",
		 flag_if(reporting_is_known(&link->pcie),
			 pcie_reports_errors(&link->pcie)));
	json_set(object, "corrected", count_json(counted, total.corrected));
	json_set(object, "uncorrected", count_json(counted, total.uncorrected));
	json_set(object, "corrected_kinds", kinds);
	json_set(object, "window_ns",
		 json_known(watched ? link->window_ns : 0));
	json_set(object, "new_corrected",
		 count_json(counted && watched, rise.corrected));
	json_set(object, "new_uncorrected",
		 count_json(counted && watched, rise.uncorrected));
	return object;
}

static void add_json(const struct sheet *sheet, json_t *object)
{
	const struct pcie_link *pcie = &sheet->link->pcie;
	json_t *hops = json_array();

	for (unsigned int i = 0; i < pcie->nr_hops; i++)
		json_append(hops, hop_json(sheet, i));
	json_set(object, "payload_bytes", json_known(pcie_payload_bytes(pcie)));
	json_set(object, "errors", errors_json(sheet->link));
	json_set(object, "hops", hops);
}

/* There are few enough words to spell each one, and compare. */
static bool spells(const char *word, unsigned int gen, unsigned int width)
{
	struct label lanes = width ? label("x%u", width) : (struct label){};

	if (!gen)
		return width && !strcasecmp(word, lanes.text);
	return !strcasecmp(word, label("gen%u%s", gen, lanes.text).text) ||
	       !strcasecmp(word,
			   label("%gGT/s%s", pcie_gts(gen), lanes.text).text);
}

static bool parse(struct expectation *expect)
{
	static const unsigned int widths[] = { 0, 1, 2, 4, 8, 12, 16, 32 };

	expect->kind = "PCIe";
	for (expect->speed = 0; expect->speed <= PCIE_MAX_GEN; expect->speed++)
		for (size_t i = 0; i < ARRAY_SIZE(widths); i++) {
			expect->width = widths[i];
			if (spells(expect->word, expect->speed, expect->width))
				return true;
		}
	return false;
}

const struct transport pcie_transport = {
	.name = "pcie",
	.facts = { ONE(NEST, link, pcie, LINK_PCIE, .members = pcie_fields) },
	.hub = "switch",
	.duplex = true,
	.fixed_medium = true,
	.modes = { "ASPM off", "ASPM on" },
	.state = "%g GT/s x%u",
	.state_kts = 1e6,
	.long_stall_ms = BLKLAT_LONG_PCIE_MS,
	.judge = pcie_judge,
	.label = add_label,
	.remedy = pcie_remedy,
	.print = print_pcie,
	.json = add_json,
	.parse = parse,
	.count_errors = pcie_count_errors,
	.subtract = pcie_subtract,
	.carry = pcie_carry,
	.find_experiment = pcie_find_experiment,
};
