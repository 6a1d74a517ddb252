/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every fact of a link, with its netlink attribute and its JSON key. Decoding,
 * writing and reading all walk these tables, so a new fact is one row.
 */
#ifndef BLKLAT_LINK_FIELDS_H
#define BLKLAT_LINK_FIELDS_H

#include "link/link.h"

enum link_field_type {
	LINK_FIELD_NUMBER, /* uint32_t or uint64_t */
	LINK_FIELD_FLAG,
	LINK_FIELD_ENUM,
	LINK_FIELD_TEXT,
	LINK_FIELD_NEST,
};

/**
 * struct link_field - a member of a struct; a table ends with a NULL @key
 * @key: in JSON, and the member's own name
 * @attr: 0 if it does not come from the module
 * @type: of the member, or of an array's elements
 * @offset: in the struct
 * @size: of the member, or of an element
 * @capacity: of an array; otherwise 0
 * @only: the one type of link that has it; LINK_NONE for all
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
	enum link_type only;
	size_t count_offset;
	const char *const *names;
	const struct link_field *members;
};

extern const struct link_field link_fields[];
extern const char *const pcie_kind_names[];
extern const char *const pcie_state_names[];
extern const char *const mmc_mode_keys[];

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
