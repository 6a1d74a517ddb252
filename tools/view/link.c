// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "capture/link.h"
#include "link/transport.h"
#include "view/link.h"

void link_print(const struct disk *disk, const struct neighbours *neighbours)
{
	const struct link *link = &disk->link;
	struct verdict verdict = link_judge(link);
	WORDS(row);
	const struct sheet sheet = { link, verdict, &row, disk->name,
				     neighbours };

	say(0, "%s  %s", disk->name, link_answer(&row, link, "  "));
	words_clear(&row);
	if (link->type == LINK_NONE)
		return;

	words_add(&row,
		  verdict.wire_bytes_per_s ?
			  "%s on the wire, about %s of data" :
			  "unknown",
		  ceiling_rate(verdict.wire_bytes_per_s).text,
		  ceiling_rate(verdict.data_bytes_per_s).text);
	sheet_row(&sheet, "ceiling");
	transports[link->type]->print(&sheet);
	if (link->nr_change_ages)
		words_add(&row, "%" PRIu64 ", the latest %s ago", link->changes,
			  duration(link->change_ages_ns[0]).text);
	sheet_row(&sheet, "changes");
	say(0, "%s", link_remedy(&row, link));
}

json_t *link_json(const struct disk *disk, const struct neighbours *neighbours)
{
	const struct link *link = &disk->link;
	struct verdict verdict = link_judge(link);
	const struct sheet sheet = { link, verdict, NULL, disk->name,
				     neighbours };
	json_t *object = json_object();
	WORDS(answer);
	WORDS(advice);

	json_set(object, "type", json_string(link_type_name(link->type)));
	json_set(object, "verdict", json_string(verdict_name(verdict.verdict)));
	json_set(object, "cause", json_string(cause_name(verdict.cause)));
	json_set(object, "text", json_text(link_answer(&answer, link, "  ")));
	json_set(object, "advice", json_text(link_remedy(&advice, link)));
	json_set_speed(object, verdict.gen, verdict.width);
	json_set(object, "ceiling",
		 json_pack("{so so}", "wire_bytes_per_s",
			   json_known(verdict.wire_bytes_per_s),
			   "data_bytes_per_s",
			   json_known(verdict.data_bytes_per_s)));
	json_set(object, "limiting_hop",
		 verdict.hop < 0 ? json_null() : json_integer(verdict.hop));
	json_set(object, "changes",
		 json_figure(link->sysfs_only ? UNKNOWN : link->changes));
	if (link->type == LINK_NONE)
		json_set(object, "hops", json_array());
	else
		transports[link->type]->json(&sheet, object);
	json_set(object, "facts", link_facts_json(link));
	return object;
}

enum colour verdict_colour(enum link_verdict verdict)
{
	if (verdict_is_fault(verdict))
		return RED;
	if (verdict == VERDICT_LIMITED)
		return YELLOW;
	return verdict == VERDICT_OK ? GREEN : PLAIN;
}
