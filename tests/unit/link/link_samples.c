// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "link/fields.h"
#include "link/transport.h"
#include "link_samples.h"
#include "view/link.h"

static uint32_t below(unsigned int *seed, uint32_t limit)
{
	return (uint32_t)rand_r(seed) % limit;
}

static uint64_t random_number(unsigned int *seed)
{
	static const uint64_t notable[] = {
		0,	  1,	      2,	  3,	     4,
		8,	  0xffff,     480000,	  5000000,   10000000,
		50000000, UINT32_MAX, 2000000000, INT64_MAX,
	};
	uint64_t bits = (uint64_t)rand_r(seed) << 32 ^
			(uint64_t)rand_r(seed) << 8 ^ below(seed, 256);

	if (below(seed, 2))
		return notable[below(seed, ARRAY_SIZE(notable))];
	return bits >> below(seed, 63);
}

static void fill(const struct link_field *field, void *base,
		 unsigned int *seed);

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tables nest */
static void fill_value(const struct link_field *field, void *at,
		       unsigned int *seed)
{
	char text[LINK_NAME_SIZE];

	if (field->type == LINK_FIELD_NEST) {
		fill(field->members, at, seed);
	} else if (field->type == LINK_FIELD_TEXT) {
		for (size_t i = 0; i < sizeof(text); i++)
			text[i] = (char)below(seed, 256);
		link_field_set_text(field, at, text, below(seed, sizeof(text)));
	} else if (field->type == LINK_FIELD_NUMBER) {
		while (!link_field_set(field, at, random_number(seed)))
			continue;
	} else {
		while (!link_field_set(
			field, at,
			below(seed, field->type == LINK_FIELD_FLAG ? 2 : 16)))
			continue;
	}
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void fill(const struct link_field *field, void *base, unsigned int *seed)
{
	for (; field->key; field++) {
		link_field_set_count(field, base,
				     below(seed, field->capacity + 1));
		for (uint32_t i = 0; i < link_field_count(field, base); i++)
			fill_value(field, link_field_at(field, base, i), seed);
	}
}

static uint32_t random_speed(unsigned int *seed)
{
	uint32_t gen = 1 + below(seed, 6);

	return GEN(gen, 1U << below(seed, 3));
}

/* Nonsense is mostly down or unstable, and would never reach the later rules. */
static void make_plausible(struct link *link, unsigned int *seed)
{
	struct pcie_link *pcie = &link->pcie;

	link->window_ns = 0;
	if (link->type != LINK_PCIE)
		return;
	memset(pcie, 0, sizeof(*pcie));
	if (below(seed, 2))
		COPY_TEXT(pcie->dt_compatible, "brcm,bcm2712-pcie");
	pcie->dt_max_link_speed = below(seed, 5);
	pcie->nr_hops = 1 + below(seed, 3);
	for (uint32_t i = 0; i < pcie->nr_hops; i++) {
		uint32_t now = random_speed(seed), port = random_speed(seed);
		uint32_t device = random_speed(seed), target = below(seed, 7);
		struct pcie_hop *hop = &pcie->hops[i];

		*hop = (struct pcie_hop)HOP(now, SWITCH, port, target, SWITCH,
					    device);
		hop->above.external = !below(seed, 8);
		if (!below(seed, 4)) {
			hop->best_gen = below(seed, 7);
			hop->best_width = 1 << below(seed, 4);
		}
	}
	pcie->hops[0].above.kind = BLKLAT_PCIE_KIND_ROOT;
	pcie->hops[pcie->nr_hops - 1].below.kind = BLKLAT_PCIE_KIND_DRIVE;
}

void sample_random_link(struct link *link, unsigned int *seed)
{
	memset(link, 0, sizeof(*link));
	link->type = below(seed, LINK_TYPES);
	fill(link_fields, link, seed);
	fill(transports[link->type]->facts, link, seed);
	if (below(seed, 2))
		make_plausible(link, seed);
}

char *sample_link_text(const struct link *link)
{
	const struct disk disk = { .name = "disk", .link = *link };
	FILE *terminal = stdout;
	char *text;
	size_t size;

	stdout = must(open_memstream(&text, &size));
	link_print(&disk, NULL);
	fclose(stdout);
	stdout = terminal;
	return text;
}
