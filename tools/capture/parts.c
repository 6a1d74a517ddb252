// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/words.h"
#include "capture/parts.h"

#define PART_NAME "history-%010u-%08x-%lld+%lld.jsonl"

static unsigned int this_boot(void)
{
	FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
	char id[sizeof("01234567")] = "";

	if (file) {
		id[fread(id, 1, sizeof(id) - 1, file)] = '\0';
		fclose(file);
	}
	return strtoul(id, NULL, 16);
}

struct part part_at(uint64_t time_ns, int64_t boot_time_ns)
{
	return (struct part){
		.boot = this_boot(),
		.booted_ms = boot_time_ns / (int64_t)NS_PER_MS,
		.uptime_ms = (long long)((time_ns - boot_time_ns) / NS_PER_MS),
	};
}

struct label part_name(const struct part *part)
{
	return label(PART_NAME, part->number, part->boot, part->booted_ms,
		     part->uptime_ms);
}

uint64_t part_start_ns(const struct part *part)
{
	return ((uint64_t)part->booted_ms + part->uptime_ms) * NS_PER_MS;
}

uint64_t in_pages(uint64_t size)
{
	return (size + getpagesize() - 1) / getpagesize() * getpagesize();
}

static void add_if_part(struct parts *parts, const char *directory,
			const char *name)
{
	struct part part = {};
	struct stat file;
	WORDS(path);

	/* NOLINTNEXTLINE(cert-err34-c): checked by printing it again */
	sscanf(name, PART_NAME, &part.number, &part.boot, &part.booted_ms,
	       &part.uptime_ms);
	words_add(&path, "%s/%s", directory, name);
	if (strcmp(name, part_name(&part).text) != 0 ||
	    lstat(words_text(&path), &file) || !S_ISREG(file.st_mode))
		return;
	part.size = in_pages(file.st_size);
	parts->size += part.size;
	*APPEND(parts->list, parts->count) = part;
}

int parts_list(struct parts *parts, const char *directory)
{
	struct dirent **entries;
	int count = scandir(directory, &entries, NULL, alphasort);

	parts->size = parts->count = 0;
	if (count < 0)
		return errno;
	for (int i = 0; i < count; free(entries[i++]))
		add_if_part(parts, directory, entries[i]->d_name);
	free(entries);
	return 0;
}

void parts_free(struct parts *parts)
{
	free(parts->list);
}
