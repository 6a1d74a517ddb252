// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "capture/format.h"
#include "capture/lines.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void lines_refuse(struct lines *lines, const char *cause, ...)
{
	va_list args;

	if (lines->cause[0])
		return;
	va_start(args, cause);
	vsnprintf(lines->cause, sizeof(lines->cause), cause, args);
	va_end(args);
}

struct nesting {
	int depth;
	bool quoted;
	bool escaped;
};

static int nesting_after(struct nesting *nesting, int byte)
{
	if (nesting->escaped)
		nesting->escaped = false;
	else if (byte == '"')
		nesting->quoted = !nesting->quoted;
	else if (nesting->quoted)
		nesting->escaped = byte == '\\';
	else if (byte == '[' || byte == '{')
		nesting->depth++;
	else if (byte == ']' || byte == '}')
		nesting->depth--;
	return nesting->depth;
}

/* Unlike getline(), it stops at a limit. Returns the byte that it stopped at. */
static int read_line(struct lines *lines)
{
	struct nesting nesting = {};
	int byte;

	if (!lines->text)
		lines->text = must(malloc(CAPTURE_MAX_LINE + 1));
	lines->number++;
	lines->length = 0;
	while ((byte = getc_unlocked(lines->file)) != EOF && byte != '\n') {
		if (lines->length == CAPTURE_MAX_LINE) {
			lines_refuse(lines, "it is longer than %d MiB",
				     CAPTURE_MAX_LINE_MIB);
			break;
		}
		lines->text[lines->length++] = (char)byte;
		if (nesting_after(&nesting, byte) > CAPTURE_MAX_DEPTH) {
			lines_refuse(lines, "it nests deeper than %d",
				     CAPTURE_MAX_DEPTH);
			break;
		}
	}
	lines->text[lines->length] = '\0';
	if (ferror(lines->file))
		lines->error = errno;
	return byte;
}

static json_t *parse_line(struct lines *lines, size_t start, bool is_last)
{
	json_error_t error;
	json_t *value = json_loadb(lines->text + start, lines->length - start,
				   JSON_REJECT_DUPLICATES, &error);

	if (json_is_object(value))
		return value;
	if (value)
		lines_refuse(lines, "it is not a JSON object");
	else if (is_last)
		lines->cut_off = true;
	else
		lines_refuse(lines, "it is not JSON at column %d: %s",
			     error.column, error.text);
	json_decref(value);
	return NULL;
}

json_t *lines_next(struct lines *lines)
{
	int stop = '\n';
	size_t start;

	while (stop == '\n' && !lines->cause[0]) {
		stop = read_line(lines);
		if (lines->cause[0] || lines->error)
			break;
		start = strlen(BYTE_ORDER_MARK);
		if (strncmp(lines->text, BYTE_ORDER_MARK, start) != 0)
			start = 0;
		if (start + strspn(lines->text + start, " \t\r") <
		    lines->length)
			return parse_line(lines, start, stop == EOF);
	}
	return NULL;
}

void lines_free(struct lines *lines)
{
	free(lines->text);
}

static json_t *expect(struct lines *lines, json_t *value, json_type type,
		      const char *what)
{
	static const char *const names[] = {
		[JSON_OBJECT] = "an object",
		[JSON_ARRAY] = "an array",
		[JSON_STRING] = "a string",
	};

	if (!value || json_is_null(value))
		return NULL;
	if (json_typeof(value) == type)
		return value;
	lines_refuse(lines, "\"%s\" has something that is not %s", what,
		     names[type]);
	return NULL;
}

static json_t *member(struct fields from, const char *key)
{
	return json_object_get(from.object, key);
}

struct fields fields_of(struct lines *lines, json_t *value, const char *what)
{
	return (struct fields){ lines,
				expect(lines, value, JSON_OBJECT, what) };
}

struct fields field_object(struct fields from, const char *key)
{
	return fields_of(from.lines, member(from, key), key);
}

json_t *field_array(struct fields from, const char *key)
{
	return expect(from.lines, member(from, key), JSON_ARRAY, key);
}

void field_require(struct fields from, const char *key)
{
	if (!member(from, key) || json_is_null(member(from, key)))
		lines_refuse(from.lines, "\"%s\" is missing", key);
}

uint64_t whole_number(struct lines *lines, const json_t *value,
		      const char *what, uint64_t max)
{
	json_int_t number = json_integer_value(value);

	if (!json_is_integer(value) || number < 0)
		lines_refuse(
			lines,
			"\"%s\" has something that is not a whole number from 0",
			what);
	else if ((uint64_t)number > max)
		lines_refuse(lines, "\"%s\" has %lld, which is over %" PRIu64,
			     what, number, max);
	else
		return number;
	return 0;
}

uint64_t field_number(struct fields from, const char *key, uint64_t max,
		      uint64_t otherwise)
{
	const json_t *value = member(from, key);

	if (!value || json_is_null(value))
		return otherwise;
	return whole_number(from.lines, value, key, max);
}

uint64_t field_count(struct fields from, const char *key)
{
	return field_number(from, key, INT64_MAX, 0);
}

int32_t field_signed(struct fields from, const char *key)
{
	json_int_t number = json_integer_value(member(from, key));

	if (number < 0 && number >= -INT32_MAX)
		return (int32_t)number;
	return (int32_t)field_number(from, key, INT32_MAX, 0);
}

const char *field_string(struct fields from, const char *key)
{
	json_t *value = expect(from.lines, member(from, key), JSON_STRING, key);

	return value ? json_string_value(value) : "";
}

void field_text(struct fields from, const char *key, char *text, size_t size)
{
	if (member(from, key))
		copy_text(text, size, field_string(from, key));
}

void field_flag(struct fields from, const char *key, bool *flag)
{
	const json_t *value = member(from, key);

	if (value && !json_is_boolean(value) && !json_is_null(value))
		lines_refuse(from.lines, "\"%s\" is neither true nor false",
			     key);
	else if (value)
		*flag = json_is_true(value);
}

void field_time(struct fields from, const char *key, uint64_t *wall_ns)
{
	const json_t *value = member(from, key);

	if (json_is_null(value))
		*wall_ns = 0;
	else if (value && !parse_time(field_string(from, key), wall_ns))
		lines_refuse(
			from.lines,
			"\"%s\" is not a time like 2026-01-31T23:59:59.000000Z",
			key);
	else if (value)
		*wall_ns += from.lines->shift_ns;
}
