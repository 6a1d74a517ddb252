// SPDX-License-Identifier: GPL-2.0-only
/* A link from a file that anyone may have written. */
#include <string.h>

#include "link/fields.h"
#include "source/link.h"

static bool read_fields(const struct link_field *field, void *base,
			const json_t *object);

/* A name from a later version reads as the first, which is "not known". */
static uint64_t index_of(const char *const *names, const char *name)
{
	for (size_t i = 0; names[i]; i++)
		if (!strcmp(names[i], name))
			return i;
	return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tables nest */
static bool read_value(const struct link_field *field, void *at,
		       const json_t *value)
{
	const char *text = json_string_value(value);

	switch (field->type) {
	case LINK_FIELD_NUMBER:
		return json_is_integer(value) &&
		       json_integer_value(value) >= 0 &&
		       link_field_set(field, at, json_integer_value(value));
	case LINK_FIELD_FLAG:
		return json_is_boolean(value) &&
		       link_field_set(field, at, json_is_true(value));
	case LINK_FIELD_ENUM:
		return text &&
		       link_field_set(field, at, index_of(field->names, text));
	case LINK_FIELD_TEXT:
		if (text)
			link_field_set_text(field, at, text, strlen(text));
		return text;
	default:
		return read_fields(field->members, at, value);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool read_array(const struct link_field *field, void *base,
		       const json_t *array)
{
	size_t count = json_array_size(array);

	if (!json_is_array(array) || count > field->capacity)
		return false;
	link_field_set_count(field, base, count);
	for (size_t i = 0; i < count; i++)
		if (!read_value(field, link_field_at(field, base, i),
				json_array_get(array, i)))
			return false;
	return true;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool read_fields(const struct link_field *field, void *base,
			const json_t *object)
{
	bool good = json_is_object(object);

	for (; good && field->key; field++) {
		const json_t *value = json_object_get(object, field->key);

		if (!value)
			continue;
		if (field->capacity)
			good = read_array(field, base, value);
		else
			good = read_value(field, link_field_at(field, base, 0),
					  value);
	}
	return good;
}

bool link_from_json(struct link *link, const json_t *json)
{
	memset(link, 0, sizeof(*link));
	if (read_fields(link_fields, link,
			json_object_get(json, "facts") ?: json))
		return true;
	memset(link, 0, sizeof(*link));
	return false;
}
