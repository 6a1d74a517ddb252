// SPDX-License-Identifier: GPL-2.0-only
/* Who took the disk, and how to hold it back. */
#include <math.h>
#include <string.h>

#include "check/cause.h"

/* An owner is named if it made this part of the rise. */
#define LEAST_PART 0.2

struct change {
	const struct moment *during, *usual;
	enum amount amount;
};

static double rise_of(struct change change, const struct owner *owner)
{
	return moment_rate(change.during, owner->amounts[change.amount]) -
	       moment_rate(change.usual, owners_amount(&change.usual->owners,
						       owner, change.amount));
}

/* The one of that @kind in @cgroup that rose most, if by @least and by half. */
static const struct owner *riser(struct change change, enum owner_kind kind,
				 const char *cgroup, double least)
{
	const struct owner *owner, *most = NULL;

	for_each_owner(owner, &change.during->owners) {
		double rate = moment_rate(change.during,
					  owner->amounts[change.amount]);
		double rise = rise_of(change, owner);

		if (owner->kind == kind && rise > least && rise * FAR >= rate &&
		    !strncmp(owner->cgroup, cgroup, strlen(cgroup))) {
			most = owner;
			least = rise;
		}
	}
	return most;
}

static double rate_of(const struct moment *moment, enum blklat_op op)
{
	return moment_rate(moment,
			   moment_tally(moment, op, SERIES_DEVICE).bytes);
}

static void advise_limit(struct words *remedy, const struct exam *exam,
			 const struct owner *owner, bool reads)
{
	const char *unit = basename(owner->cgroup ?: ""),
		   *way = reads ? "Read" : "Write";
	WORDS(name);

	if (strstr(unit, ".service"))
		words_say(remedy, "Set IO%sBandwidthMax= on %s", way,
			  words_name(&name, "%s", unit));
	else if (owner->kind == OWNER_CGROUP)
		words_say(remedy, "Set %s= in %s", reads ? "rbps" : "wbps",
			  words_name(&name, "/sys/fs/cgroup%s/io.max",
				     owner->cgroup));
	else
		words_say(
			remedy,
			"Run it under \"systemd-run --scope -p IO%sBandwidthMax=...\"",
			way);
	/* The kernel's own threads write the page cache out, at their own priority. */
	if (!reads && owner->amounts[AMOUNT_BUFFERED] >
			      owner->amounts[AMOUNT_WRITTEN] / 2)
		words_add(
			remedy,
			", or lower vm.dirty_bytes: its writes are buffered.");
	else
		words_add(
			remedy, ", or use \"ionice -c3\"%s%s.",
			strcmp(exam->disk->queue.scheduler, "bfq") ?
				" with the bfq scheduler" :
				"",
			reads || owner->name[0] ?
				"" :
				"; if the writes are buffered, lower vm.dirty_bytes");
}

void name_owner(const struct exam *exam, const struct moment *during,
		const struct moment *usual, enum blklat_op op,
		struct words *who, struct words *remedy)
{
	struct change change = { during, usual,
				 op_moves_data(op) ? (enum amount)op :
						     AMOUNT_DISCARDED };
	double rise = rate_of(during, op) - rate_of(usual, op);
	double least = op_moves_data(op) || op == BLKLAT_OP_DISCARD ?
			       fmax(rise * LEAST_PART, 0) :
			       INFINITY;
	const struct owner *group = riser(change, OWNER_CGROUP, "", least);
	const struct owner *any = riser(change, OWNER_PROCESS, "", least);
	const struct owner *owner =
		riser(change, OWNER_PROCESS, group ? group->cgroup : "", least) ?:
			group;
	WORDS(name);
	WORDS(likely);

	if (op == BLKLAT_OP_DISCARD)
		words_say(
			remedy,
			"Trim at a quiet time: see fstrim.timer, and the \"discard\" mount option.");
	else
		advise_limit(remedy, exam, owner ?: &(struct owner){},
			     op == BLKLAT_OP_READ);
	if (!owner) {
		words_say(
			remedy,
			"To see who it is, run \"sudo blklat top\" or \"sudo blklat record --names\" meanwhile.");
		return;
	}
	if (!group && owner_is_unsure(owner))
		words_add(who, "probably ");
	words_name(who, "%s", owner_name(&name, owner));
	/* One that came and went between two samples has no known cgroup. */
	if (owner == group && any && !any->cgroup[0])
		words_say(who, "(probably %s)",
			  words_name(&likely, "%s", any->name));
	if (rise_of(change, owner) < rise / 2)
		words_say(who, "and others");
}
