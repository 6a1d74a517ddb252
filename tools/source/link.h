/* SPDX-License-Identifier: GPL-2.0-only */
/* What fills a link: the module's reply and sysfs, or a capture. */
#ifndef BLKLAT_SOURCE_LINK_H
#define BLKLAT_SOURCE_LINK_H

#include <jansson.h>
#include <netlink/msg.h>

#include "link/link.h"
#include "link/neighbours.h"

void link_decode(struct link *link, struct nl_msg *reply);
/* Add the AER counters, which only sysfs has. Reading them wakes nothing. */
void link_read_sysfs(struct link *link);
/* It has counted errors, and only a second reading can tell if they are old. */
bool link_errors_need_resample(const struct link *link);

/*
 * Takes what link_json() or link_facts_json() made, and skips what a later
 * version adds. Returns false, and no link, if it is malformed.
 */
bool link_from_json(struct link *link, const json_t *json);

void find_neighbours(struct neighbours *neighbours);

#endif
