// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: blklat hist --json | list-counters
 *
 * Print each counter as "[DISK.OP.KEY]=VALUE", for an array of bash. jq could
 * do it, but takes a guest a good part of a second to start.
 */
#include <err.h>
#include <jansson.h>
#include <stdio.h>

static json_t *member(const json_t *object, const char *key)
{
	json_t *value = json_object_get(object, key);

	if (!value)
		errx(1, "there is no \"%s\"", key);
	return value;
}

/* A null is printed as 0. */
static void print(const char *disk, const char *op, const char *key,
		  const json_t *value)
{
	printf("[%s.%s.%s]=%" JSON_INTEGER_FORMAT "\n", disk, op, key,
	       json_integer_value(value));
}

static void print_op(const char *disk, const char *op, const json_t *stats)
{
	static const char *const keys[] = { "count",	"bytes",    "errors",
					    "requeues", "timeouts", "failovers",
					    "untimed",	"retries" };
	json_t *size;
	size_t index;
	char key[32];

	for (size_t i = 0; i < sizeof(keys) / sizeof(*keys); i++)
		print(disk, op, keys[i], member(stats, keys[i]));
	print(disk, op, "timed", member(member(stats, "device"), "count"));
	print(disk, op, "queued", member(member(stats, "queue"), "count"));
	print(disk, op, "totalled", member(member(stats, "total"), "count"));
	print(disk, op, "max_ns", member(member(stats, "device"), "max_ns"));
	json_array_foreach(member(stats, "sizes"), index, size) {
		snprintf(key, sizeof(key), "size%zu", index);
		print(disk, op, key, member(member(size, "device"), "count"));
	}
}

int main(void)
{
	json_t *document, *disk, *stats;
	json_error_t error;
	const char *op;
	size_t index;

	document = json_loadf(stdin, 0, &error);
	if (!document)
		errx(1, "not JSON: %s", error.text);
	json_array_foreach(member(document, "disks"), index, disk)
		json_object_foreach(member(disk, "ops"), op, stats)
			print_op(json_string_value(member(disk, "name")), op,
				 stats);
	json_decref(document);
	return 0;
}
