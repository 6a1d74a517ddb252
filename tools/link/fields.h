/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A link's facts as tables. Decoding netlink, and writing and reading a capture,
 * all walk them, so a new fact is one row.
 */
#ifndef BLKLAT_LINK_FIELDS_H
#define BLKLAT_LINK_FIELDS_H

#include "base/base.h"
#include "uapi/blklat_link.h"

#define LINK_NAME_SIZE 24

enum link_field_type {
	LINK_FIELD_NUMBER, /* uint32_t or uint64_t */
	LINK_FIELD_FLAG,
	LINK_FIELD_ENUM,
	LINK_FIELD_TEXT,
	LINK_FIELD_NEST,
};

/**
 * struct link_field - a member of a struct; a table ends with a NULL @key
 * @key: in a capture, and the member's own name
 * @attr: 0 if it does not come from the module
 * @type: of the member, or of an array's elements
 * @offset: in the struct
 * @size: of the member, or of an element
 * @capacity: of an array; otherwise 0
 * @count_offset: of an array's uint32_t count; 0 if the array is always full
 * @names: an enum's; ends with NULL
 * @members: a nest's
 */
struct link_field {
	const char *key;
	int attr;
	enum link_field_type type;
	size_t offset;
	size_t size;
	uint32_t capacity;
	size_t count_offset;
	const char *const *names;
	const struct link_field *members;
};

#define BLKLAT_A_NONE 0
#define MEMBER(owner, member) (((struct owner *)0)->member)
#define FIELD(kind, owner, member, attribute, ...)  \
	{ .key = #member,                           \
	  .attr = (attribute),                      \
	  .type = LINK_FIELD_##kind,                \
	  .offset = offsetof(struct owner, member), \
	  __VA_ARGS__ }
#define ONE(kind, owner, member, attribute, ...)         \
	FIELD(kind, owner, member, BLKLAT_A_##attribute, \
	      .size = sizeof(MEMBER(owner, member)), __VA_ARGS__)
#define MANY(kind, owner, member, attribute, ...)        \
	FIELD(kind, owner, member, BLKLAT_A_##attribute, \
	      .size = sizeof(MEMBER(owner, member)[0]),  \
	      .capacity = ARRAY_SIZE(MEMBER(owner, member)), __VA_ARGS__)
#define COUNTED_BY(owner, count) .count_offset = offsetof(struct owner, count)

/* @base is the struct, and @index is 0 unless the field is an array. */
void *link_field_at(const struct link_field *field, const void *base,
		    uint32_t index);
/* 1 unless it is an array. */
uint32_t link_field_count(const struct link_field *field, const void *base);
void link_field_set_count(const struct link_field *field, void *base,
			  uint32_t count);

/* For a number, a flag or an enum. Setting fails if @value does not fit. */
uint64_t link_field_get(const struct link_field *field, const void *at);
bool link_field_set(const struct link_field *field, void *at, uint64_t value);
/* Copies what fits, with '?' for what is not printable ASCII. */
void link_field_set_text(const struct link_field *field, char *at,
			 const char *text, size_t length);

#endif
