// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "base/json.h"
#include "base/units.h"
#include "capture/write.h"
#include "view/owners.h"
#include "view/rows.h"

/* It would read as 0%. The watched program is shown even so. */
#define NO_SHARE 0.005
/* Beside the rest of what an owner did, less than this is not worth its words. */
#define MINOR_PART 0.05
#define SHARE_COLUMNS 4
#define ROW_ROOM (SCREEN_COLUMNS - ROW_COLUMN)

/* A capture from 1.1 may have only cgroups, and processes of other disks. */
static bool is_worth_showing(const struct owners *owners,
			     const struct owner *owner, bool cgroups)
{
	return !owner_is_limit(owner) &&
	       (owner->kind == OWNER_CGROUP) == cgroups &&
	       !owner_is_unsure(owner) &&
	       (owner_share(owners, owner) >= NO_SHARE || owner->program);
}

static void choose(struct users *users, bool cgroups)
{
	const struct owner *owner;

	for_each_owner(owner, &users->all)
		if (users->count < MAX_USERS &&
		    is_worth_showing(&users->all, owner, cgroups))
			users->list[users->count++] = owner;
}

struct users users_of(const struct owners *owners)
{
	struct users users = { .all = owners_by_name(owners) };

	choose(&users, false);
	if (!users.count)
		choose(&users, true);
	/* That some process had it all is no news. */
	if (users.count == 1 && users.list[0]->kind == OWNER_UNNAMED &&
	    !users.list[0]->program)
		users.count = 0;
	return users;
}

struct users users_of_track(const struct track *track)
{
	SCOPED(owners, owners) = track_owners(track);

	return users_of(&owners);
}

void users_free(struct users *users)
{
	owners_free(&users->all);
}

double user_share(const struct owners *owners, const struct owner *user)
{
	const struct owner *owner;
	struct owner namesake;
	double share = 0;

	for_each_owner(owner, owners) {
		namesake = *owner;
		if (owner->kind == OWNER_PROCESS && !user->id)
			namesake.id = namesake.started_ns = 0;
		if (same_owner(&namesake, user))
			share += owner_share(owners, owner);
	}
	return share;
}

const char *owner_deeds(struct words *words, const struct owner *owner)
{
	static const struct {
		enum blklat_op op;
		const char *verb;
	} deeds[] = { { BLKLAT_OP_READ, "read" },
		      { BLKLAT_OP_WRITE, "wrote" },
		      { BLKLAT_OP_DISCARD, "discarded" } };
	double all = 0, bytes;

	for (size_t i = 0; i < ARRAY_SIZE(deeds); i++)
		all += (double)owner_bytes(owner, deeds[i].op);
	for (size_t i = 0; i < ARRAY_SIZE(deeds); i++) {
		bytes = (double)owner_bytes(owner, deeds[i].op);
		if (bytes > MINOR_PART * all)
			words_list(words, "%s %s", deeds[i].verb,
				   binary_size(owner_bytes(owner, deeds[i].op))
					   .text);
	}
	if (!words->length)
		words_add(words, "moved no data");
	return words_text(words);
}

void print_users(const struct track *track, int room, bool verbose)
{
	SCOPED(users, users) = users_of_track(track);

	for (size_t i = 0; i < users.count; i++) {
		WORDS(name);
		WORDS(deeds);
		WORDS(row);

		words_add(
			&row, "%-*s %s", SHARE_COLUMNS,
			percentage(owner_share(&users.all, users.list[i])).text,
			owner_name(&name, users.list[i]));
		owner_deeds(&deeds, users.list[i]);
		if (verbose ||
		    row.length + strlen(": ") + deeds.length <= ROW_ROOM)
			words_add(&row, ": %s", words_text(&deeds));
		if (i && !verbose && (int)row.length > room * ROW_ROOM)
			return;
		room -= print_row(i ? "" : "by", "%s", words_text(&row));
	}
}

json_t *owners_json(const struct track *track)
{
	SCOPED(owners, owners) = track_owners(track);
	json_t *entries = owner_entries(&owners), *entry;
	size_t i;

	json_array_foreach(entries, i, entry) {
		const struct owner *owner = &owners.list[i];
		WORDS(name);

		if (!owner->name[0])
			json_set(entry, "name",
				 json_text(owner_name(&name, owner)));
		json_set(entry, "read",
			 json_figure(owner->amounts[AMOUNT_READ]));
		json_set(entry, "written",
			 json_figure(owner->amounts[AMOUNT_WRITTEN]));
		json_set(entry, "share",
			 json_real(owner_share(&owners, owner)));
	}
	return entries;
}
