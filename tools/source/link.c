// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "link/fields.h"
#include "link/pcie.h"
#include "source/link.h"
#include "source/netlink.h"
#include "source/sysfs.h"

static void decode_fields(const struct link_field *field, void *base,
			  struct nlattr *first, int length);

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tables nest */
static void decode_value(const struct link_field *field, void *at,
			 const struct nlattr *attr)
{
	if (field->type == LINK_FIELD_NEST)
		decode_fields(field->members, at, nla_data(attr),
			      nla_len(attr));
	else if (field->type == LINK_FIELD_TEXT)
		link_field_set_text(field, at, nla_data(attr), nla_len(attr));
	else if (field->type == LINK_FIELD_FLAG)
		link_field_set(field, at, true);
	else
		link_field_set(field, at, attr_number(attr, 0));
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void decode_fields(const struct link_field *field, void *base,
			  struct nlattr *first, int length)
{
	struct nlattr *attr;
	int left;

	for (; field->key; field++) {
		uint32_t count = 0;

		nla_for_each_attr(attr, first, length, left)
			if (field->attr && nla_type(attr) == field->attr &&
			    count < (field->capacity ?: 1))
				decode_value(field,
					     link_field_at(field, base,
							   count++),
					     attr);
		link_field_set_count(field, base, count);
	}
}

void link_decode(struct link *link, struct nl_msg *reply)
{
	struct nlmsghdr *header = nlmsg_hdr(reply);

	memset(link, 0, sizeof(*link));
	decode_fields(link_fields, link, nlmsg_attrdata(header, GENL_HDRLEN),
		      nlmsg_attrlen(header, GENL_HDRLEN));
}

static void add_counter(struct link_errors *errors, const char *name,
			uint64_t count)
{
	if (!strcmp(name, "TOTAL_ERR_COR"))
		errors->corrected += count;
	else if (!strcmp(name, "TOTAL_ERR_NONFATAL") ||
		 !strcmp(name, "TOTAL_ERR_FATAL"))
		errors->uncorrected += count;
	for (int i = 0; i < LINK_ERROR_KINDS; i++)
		if (!strcmp(name, aer_corrected[i].name))
			errors->kinds[i] += count;
}

static bool add_counters(struct link_errors *errors, const char *address,
			 const char *severity)
{
	char path[128], line[128], *space;
	FILE *file;

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/aer_dev_%s",
		 address, severity);
	file = fopen(path, "re");
	if (!file)
		return false;
	while (fgets(line, sizeof(line), file)) {
		space = strrchr(line, ' ');
		if (!space)
			continue;
		*space = '\0';
		add_counter(errors, line, strtoull(space + 1, NULL, 10));
	}
	fclose(file);
	return true;
}

static void count_end(struct pcie_hop *hop, const struct pcie_end *end)
{
	if (!end->kind ||
	    !add_counters(&hop->errors, end->address, "correctable"))
		return;
	add_counters(&hop->errors, end->address, "nonfatal");
	add_counters(&hop->errors, end->address, "fatal");
	hop->counted = true;
}

void link_read_sysfs(struct link *link)
{
	for (unsigned int i = 0; i < link->pcie.nr_hops; i++) {
		struct pcie_hop *hop = &link->pcie.hops[i];

		count_end(hop, &hop->above);
		count_end(hop, &hop->below);
	}
}

bool link_errors_need_resample(const struct link *link)
{
	struct link_errors total;

	link_errors_total(link, &total);
	return total.corrected || total.uncorrected;
}

void find_neighbours(struct neighbours *neighbours)
{
	struct neighbour *disk;
	glob_t found;
	char *place;

	*neighbours = (struct neighbours){};
	sysfs_glob(&found, "/sys/block/*");
	for (size_t i = 0; i < found.gl_pathc; i++) {
		place = realpath(found.gl_pathv[i], NULL);
		if (!place)
			continue;
		disk = APPEND(neighbours->disks, neighbours->count);
		disk->place = place;
		disk->name = basename(place);
	}
	globfree(&found);
}
