/* SPDX-License-Identifier: GPL-2.0-only */
/* Who used a disk, for every view. */
#ifndef BLKLAT_VIEW_OWNERS_H
#define BLKLAT_VIEW_OWNERS_H

#include <jansson.h>

#include "model/track.h"

#define MAX_USERS 5

/*
 * @list has the owners that are worth showing, largest first, out of @all. The
 * processes of one name are one.
 */
struct users {
	struct owners all;
	const struct owner *list[MAX_USERS];
	size_t count;
};

struct users users_of(const struct owners *owners);
struct users users_of_track(const struct track *track);
void users_free(struct users *users);
/* The share of @owners that this one of some struct users had. */
double user_share(const struct owners *owners, const struct owner *user);
/* Add what it did, as "read 620 MiB", and return all of the text. */
const char *owner_deeds(struct words *words, const struct owner *owner);
/* The rows tagged "by", in @room lines if that can be; with @verbose, in full. */
void print_users(const struct track *track, int room, bool verbose);
/* As a capture has them, but each with a name, its bytes and its share. */
json_t *owners_json(const struct track *track);

#endif
