// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "link/transport.h"
#include "source/link.h"
#include "source/netlink.h"
#include "source/sysfs.h"

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tables nest */
static void decode_fields(const struct link_field *field, void *base,
			  struct nlattr *first, int length)
{
	struct nlattr *attr;
	int left;

	for (; field->key; field++) {
		uint32_t count = 0;

		nla_for_each_attr(attr, first, length, left) {
			void *at = link_field_at(field, base, count);

			if (!field->attr || nla_type(attr) != field->attr ||
			    count == (field->capacity ?: 1))
				continue;
			count++;
			if (field->type == LINK_FIELD_NEST)
				decode_fields(field->members, at,
					      nla_data(attr), nla_len(attr));
			else if (field->type == LINK_FIELD_TEXT)
				link_field_set_text(field, at, nla_data(attr),
						    nla_len(attr));
			else if (field->type == LINK_FIELD_FLAG)
				link_field_set(field, at, true);
			else
				link_field_set(field, at, attr_number(attr, 0));
		}
		link_field_set_count(field, base, count);
	}
}

void link_decode(struct link *link, struct nl_msg *reply)
{
	struct nlattr *first = nlmsg_attrdata(nlmsg_hdr(reply), GENL_HDRLEN);
	int length = nlmsg_attrlen(nlmsg_hdr(reply), GENL_HDRLEN);

	memset(link, 0, sizeof(*link));
	link->type = link_type_numbered(
		attr_number(nla_find(first, length, BLKLAT_A_LINK_TYPE), 0));
	decode_fields(link_fields, link, first, length);
	decode_fields(transports[link->type]->facts, link, first, length);
}

/* Each line of such a file is a name and a count; the last is their total. */
static void add_counters(struct pcie_hop *hop, const char *path)
{
	bool corrected = strstr(path, "aer_dev_correctable");
	FILE *file = fopen(path, "re");
	char line[128], *space;
	uint64_t count = 0;

	if (!file)
		return;
	while (fgets(line, sizeof(line), file) &&
	       (space = strrchr(line, ' '))) {
		*space = '\0';
		count = strtoull(space + 1, NULL, 10);
		for (int i = 0; i < LINK_ERROR_KINDS; i++)
			if (!strcmp(line, aer_bits[i].name))
				hop->errors.kinds[i] += count;
	}
	*(corrected ? &hop->errors.corrected : &hop->errors.uncorrected) +=
		count;
	hop->counted = true;
	fclose(file);
}

void link_read_sysfs(struct link *link)
{
	glob_t files;

	for (unsigned int i = 0; i < link->pcie.nr_hops; i++) {
		struct pcie_hop *hop = &link->pcie.hops[i];

		sysfs_glob(
			&files,
			"/sys/bus/pci/devices/{%s,%s}/aer_dev_{correctable,nonfatal,fatal}",
			hop->above.address, hop->below.address);
		for (size_t file = 0; file < files.gl_pathc; file++)
			add_counters(hop, files.gl_pathv[file]);
		globfree(&files);
		link->board = this_board();
	}
}

void find_neighbours(struct neighbours *neighbours)
{
	glob_t found;

	*neighbours = (struct neighbours){};
	sysfs_glob(&found, "/sys/block/*");
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *place = realpath(found.gl_pathv[i], NULL);

		if (place)
			*APPEND(neighbours->places, neighbours->count) = place;
	}
	globfree(&found);
}

void neighbours_free(struct neighbours *neighbours)
{
	while (neighbours->count)
		free(neighbours->places[--neighbours->count]);
	free(neighbours->places);
}
