// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "link/fields.h"

void *link_field_at(const struct link_field *field, const void *base,
		    uint32_t index)
{
	return (char *)base + field->offset + index * field->size;
}

uint32_t link_field_count(const struct link_field *field, const void *base)
{
	if (field->count_offset)
		return *(const uint32_t *)((const char *)base +
					   field->count_offset);
	return field->capacity ?: 1;
}

void link_field_set_count(const struct link_field *field, void *base,
			  uint32_t count)
{
	if (field->count_offset)
		*(uint32_t *)((char *)base + field->count_offset) = count;
}

uint64_t link_field_get(const struct link_field *field, const void *at)
{
	if (field->type == LINK_FIELD_FLAG)
		return *(const bool *)at;
	if (field->size == sizeof(uint64_t))
		return *(const uint64_t *)at;
	return *(const uint32_t *)at;
}

static bool is_named(const char *const *names, uint64_t value)
{
	while (*names && value--)
		names++;
	return *names;
}

bool link_field_set(const struct link_field *field, void *at, uint64_t value)
{
	if (field->type == LINK_FIELD_ENUM && !is_named(field->names, value))
		return false;
	if (field->type == LINK_FIELD_FLAG)
		*(bool *)at = value;
	else if (field->size == sizeof(uint64_t))
		*(uint64_t *)at = value;
	else if (value <= UINT32_MAX)
		*(uint32_t *)at = value;
	else
		return false;
	return true;
}

void link_field_set_text(const struct link_field *field, char *at,
			 const char *text, size_t length)
{
	memset(at, 0, field->size);
	for (size_t i = 0; i < length && i + 1 < field->size && text[i]; i++)
		at[i] = (char)(text[i] >= ' ' && text[i] <= '~' ? text[i] :
								  '?');
}
