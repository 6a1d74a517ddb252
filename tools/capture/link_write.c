// SPDX-License-Identifier: GPL-2.0-only
/* A link as it was read, before any judgement. What is zero is left out. */
#include "link/fields.h"
#include "link/text.h"

static json_t *fields_json(const struct link_field *field, const void *base,
			   enum link_type type);

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tables nest */
static json_t *value_json(const struct link_field *field, const void *at,
			  enum link_type type)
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
		return fields_json(field->members, at, type);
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
static json_t *field_json(const struct link_field *field, const void *base,
			  enum link_type type)
{
	json_t *array;

	if (!field->capacity)
		return value_json(field, link_field_at(field, base, 0), type);
	array = json_array();
	for (uint32_t i = 0; i < link_field_count(field, base); i++)
		json_array_append_new(
			array,
			value_json(field, link_field_at(field, base, i), type));
	return array;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static json_t *fields_json(const struct link_field *field, const void *base,
			   enum link_type type)
{
	json_t *object = json_object();

	for (; field->key; field++)
		if ((!field->only || field->only == type) &&
		    !says_nothing(field, base))
			json_object_set_new(object, field->key,
					    field_json(field, base, type));
	return object;
}

json_t *link_facts_json(const struct link *link)
{
	return fields_json(link_fields, link, link->type);
}
