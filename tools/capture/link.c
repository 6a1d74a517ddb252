// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "capture/format.h"
#include "capture/link.h"
#include "link/transport.h"

static json_t *fields_json(const struct link_field *field, const void *base,
			   json_t *object);

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tables nest */
static json_t *value_json(const struct link_field *field, const void *at)
{
	switch (field->type) {
	case LINK_FIELD_NUMBER:
		return json_integer((json_int_t)min_u64(
			link_field_get(field, at), INT64_MAX));
	case LINK_FIELD_FLAG:
		return json_boolean(link_field_get(field, at));
	case LINK_FIELD_ENUM:
		return json_string(field->names[link_field_get(field, at)]);
	case LINK_FIELD_TEXT:
		return json_string(at);
	default:
		return fields_json(field->members, at, json_object());
	}
}

/* An array with a count of its own says something by its length alone. */
static bool says_nothing(const struct link_field *field, const void *base)
{
	const char *bytes = link_field_at(field, base, 0);
	size_t size = link_field_count(field, base) * field->size;

	if (field->count_offset)
		return !size;
	while (size && !bytes[size - 1])
		size--;
	return !size;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static json_t *fields_json(const struct link_field *field, const void *base,
			   json_t *object)
{
	for (; field->key; field++) {
		const char *at = link_field_at(field, base, 0);
		json_t *value;

		if (says_nothing(field, base))
			continue;
		value = field->capacity ? json_array() : value_json(field, at);
		for (uint32_t i = 0;
		     field->capacity && i < link_field_count(field, base); i++)
			json_append(value,
				    value_json(field, at + i * field->size));
		json_set(object, field->key, value);
	}
	return object;
}

json_t *link_facts_json(const struct link *link)
{
	json_t *object = json_object();

	if (link->type != LINK_NONE)
		json_set(object, "type",
			 json_string(link_type_name(link->type)));
	fields_json(link_fields, link, object);
	return fields_json(transports[link->type]->facts, link, object);
}

static bool read_fields(const struct link_field *field, void *base,
			const json_t *object);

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
		/* A later version's name reads as the first: "not known". */
		return text && link_field_set(field, at,
					      key_index(field->names, text, 0));
	case LINK_FIELD_TEXT:
		if (text)
			link_field_set_text(field, at, text, strlen(text));
		return text;
	default:
		return read_fields(field->members, at, value);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool read_fields(const struct link_field *field, void *base,
			const json_t *object)
{
	bool good = json_is_object(object);

	for (; good && field->key; field++) {
		const json_t *value = json_object_get(object, field->key);
		size_t count = field->capacity ? json_array_size(value) : 0;

		if (value && !field->capacity)
			good = read_value(field, link_field_at(field, base, 0),
					  value);
		else if (value)
			good = json_is_array(value) && count <= field->capacity;
		link_field_set_count(field, base, count);
		for (size_t i = 0; good && i < count; i++)
			good = read_value(field, link_field_at(field, base, i),
					  json_array_get(value, i));
	}
	return good;
}

bool link_from_json(struct link *link, const json_t *json)
{
	const json_t *facts = json_object_get(json, "facts") ?: json;
	const json_t *type = json_object_get(facts, "type");

	memset(link, 0, sizeof(*link));
	link->type = link_type_named(json_string_value(type) ?: "");
	if ((!type || json_is_string(type)) &&
	    read_fields(link_fields, link, facts) &&
	    read_fields(transports[link->type]->facts, link, facts))
		return true;
	memset(link, 0, sizeof(*link));
	return false;
}
