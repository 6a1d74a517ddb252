// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "source/accounts.h"

/* One that did no I/O was not read, and its counts still stand. */
#define ACCOUNT_LASTS_NS (600 * NS_PER_S)

uint64_t figure_after(const char *text, const char *key)
{
	text = text ? strstr(text, key) : NULL;
	return text ? strtoull(text + strlen(key), NULL, 10) : 0;
}

static int by_key(const void *a, const void *b)
{
	const uint64_t *one = a, *other = b;

	return (*one > *other) - (*one < *other);
}

static const struct account *find(const struct accounts *sorted, uint64_t key)
{
	return sorted->count ? bsearch(&key, sorted->list, sorted->count,
				       sizeof(*sorted->list), by_key) :
			       NULL;
}

static void sort(struct accounts *accounts)
{
	if (accounts->count)
		qsort(accounts->list, accounts->count, sizeof(*accounts->list),
		      by_key);
}

bool accounts_carry_over(struct accounts *now, const struct accounts *before,
			 uint64_t key, const uint64_t *totals)
{
	struct account *account = APPEND(now->list, now->count);
	const struct account *earlier = find(before, key);

	account->key = key;
	account->read_at_ns = monotonic_ns();
	for (size_t i = 0; i < COUNTS; i++) {
		account->totals[i] = totals[i];
		account->rise[i] =
			excess(totals[i], earlier ? earlier->totals[i] : 0);
	}
	return earlier;
}

void accounts_update(struct accounts *before, struct accounts now)
{
	uint64_t now_ns = monotonic_ns();
	const struct account *old;
	size_t read = now.count;

	sort(&now);
	for_each(old, before->list, before->count)
		if (old->read_at_ns + ACCOUNT_LASTS_NS > now_ns &&
		    !find(&(struct accounts){ now.list, read }, old->key))
			*APPEND(now.list, now.count) = *old;
	sort(&now);
	free(before->list);
	*before = now;
}
