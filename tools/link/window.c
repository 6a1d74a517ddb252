// SPDX-License-Identifier: GPL-2.0-only
/* A link over time: two readings give a window, and windows add up. */
#include "link/transport.h"

void link_age(struct link *link, uint64_t elapsed_ns)
{
	for (uint32_t i = 0; i < link->nr_change_ages; i++)
		link->change_ages_ns[i] += elapsed_ns;
}

static bool count_errors(const struct link *link, struct link_errors *total,
			 struct link_errors *rise)
{
	const struct transport *transport = transports[link->type];

	*total = *rise = (struct link_errors){};
	return transport->count_errors &&
	       transport->count_errors(link, total, rise);
}

bool link_counts_errors(const struct link *link)
{
	struct link_errors total, rise;

	return count_errors(link, &total, &rise);
}

bool link_errors_total(const struct link *link, struct link_errors *total)
{
	struct link_errors rise;

	return count_errors(link, total, &rise) || total->corrected ||
	       total->uncorrected;
}

bool link_errors_rise(const struct link *link, struct link_errors *rise)
{
	struct link_errors total;

	*rise = (struct link_errors){};
	return link->window_ns && (count_errors(link, &total, rise) ||
				   rise->corrected || rise->uncorrected);
}

void link_subtract(struct link *now, const struct link *before,
		   uint64_t elapsed_ns)
{
	const struct transport *transport = transports[now->type];

	if (now->type == before->type && transport->subtract &&
	    transport->subtract(now, before))
		now->window_ns = elapsed_ns;
}

/* @total becomes @next with both's rises, but keeps its state if @unseen. */
static void carry(struct link *total, const struct link *next, bool unseen)
{
	const struct transport *transport = transports[next->type];
	const struct link earlier = *total;

	if (!unseen || transport->carry || next->type != earlier.type)
		*total = *next;
	if (next->type == earlier.type && transport->carry &&
	    transport->carry(total, &earlier, unseen))
		total->window_ns += earlier.window_ns;
}

void link_accumulate(struct link *total, const struct link *next)
{
	carry(total, next, !link_was_seen(next) && link_was_seen(total));
}

void recent_link_add(struct recent_link *recent, const struct link *next,
		     struct link *sum)
{
	if (recent->later.window_ns >= RECENT_LINK_SECONDS * NS_PER_S) {
		recent->earlier = recent->later;
		recent->later = (struct link){};
	}
	carry(&recent->later, next, false);
	*sum = recent->earlier;
	carry(sum, &recent->later, false);
}
