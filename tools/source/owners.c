// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/intern.h"
#include "source/accounts.h"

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

struct account *accounts_find(const struct accounts *accounts, uint64_t key)
{
	return accounts->count ? bsearch(&key, accounts->list, accounts->count,
					 sizeof(struct account), by_key) :
				 NULL;
}

struct account *accounts_carry_over(struct accounts *now,
				    const struct accounts *before, uint64_t key,
				    const uint64_t *totals)
{
	struct account *account = APPEND(now->list, now->count);
	const struct account *earlier = accounts_find(before, key);

	if (earlier)
		*account = *earlier;
	account->key = key;
	for (size_t i = 0; i < COUNTS; i++) {
		account->rise[i] = excess(totals[i], account->totals[i]);
		account->totals[i] = totals[i];
	}
	return account;
}

void accounts_sort(struct accounts *accounts)
{
	if (accounts->count)
		qsort(accounts->list, accounts->count, sizeof(struct account),
		      by_key);
}

void accounts_replace(struct accounts *before, struct accounts now)
{
	accounts_sort(&now);
	free(before->list);
	*before = now;
}

void note_wait(struct sample *sample, struct disk *disk, enum owner_kind seen,
	       struct owner limit)
{
	limit.amounts[AMOUNT_HELD_NS] = disk->window_ns;
	if (sample->ledger->names)
		COPY_TEXT(limit.name, sample->waiters[seen].name);
	if (sample->waiters[seen].id && limit.limit && limit.limit != UNKNOWN)
		owners_add(&disk->owners, &limit, 1);
}

void owners_sample(struct ledger *ledger, struct snapshot *window)
{
	struct sample sample = { .ledger = ledger, .window = window };

	sample_processes(&sample);
	sample_cgroups(&sample);
	ledger->opened = true;
}

void ledger_keep_names(const struct ledger *ledger)
{
	const struct account *account;

	for_each_account(account, &ledger->processes)
		intern(account->owner.cgroup);
	for_each_account(account, &ledger->cgroups)
		intern(account->owner.cgroup);
}

void ledger_free(struct ledger *ledger)
{
	netlink_close(&ledger->exits);
	free(ledger->processes.list);
	free(ledger->cgroups.list);
}
