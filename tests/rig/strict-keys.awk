# SPDX-License-Identifier: GPL-2.0-only
# usage: awk -f strict-keys.awk -- FILTER...
#
# Print a jq program that gives a line for each FILTER. jq takes a missing key
# for null, so each lookup becomes a call of _at(), which complains on standard
# error, where no "try" or "//" can hide it. A lookup with a "?" is left alone.

# Move what matches from the front of "rest" to "token".
function take(pattern) {
	if (!match(rest, pattern))
		return 0
	token = substr(rest, 1, RLENGTH)
	rest = substr(rest, RLENGTH + 1)
	return 1
}

function lookup(term, key) {
	if (term == "")
		term = "."
	if (rest ~ /^\?/)
		return term "[" key "]"
	return "((" key ") as $_key | " term " | _at($_key))"
}

# The rest of a string, whose opening quote is taken.
function string(    text) {
	while (rest != "" && !take("^\"")) {
		if (take("^\\\\[(]"))
			text = text "\\(" group(")") ")"
		else if (take("^(\\\\.?|[^\"\\\\]+)"))
			text = text token
	}
	return "\"" text "\""
}

# All up to the closing bracket, which is dropped. "term" is what a lookup would
# apply to. Sets "sliced" if there is a colon at this depth.
function group(closer,    done, term, inner, colon, at_key) {
	at_key = closer == "}"
	while (rest != "" && !(closer != "" && take("^[" closer "]"))) {
		if (take("^([ \t\n]|#[^\n]*)+")) {
			done = done term " "
			term = ""
			continue
		}
		if (at_key && rest ~ "^" NAME "[ \t\n]*[,}]" && take("^" NAME)) {
			term = token ": _at(\"" token "\")"
		} else if (take("^[.]" NAME)) {
			term = lookup(term, "\"" substr(token, 2) "\"")
		} else if (take("^[.]\"")) {
			term = lookup(term, string())
		} else if (take("^\"")) {
			term = term string()
		} else if (take("^[(]")) {
			term = term "(" group(")") ")"
		} else if (take("^[{]")) {
			term = term "{" group("}") "}"
		} else if (take("^[[]")) {
			inner = group("]")
			if (term == "" || sliced || inner ~ /^ *$/)
				term = term "[" inner "]"
			else
				term = lookup(term, inner)
		} else if (take("^([$@]?" NAME "|[0-9][0-9.]*|[.]+|[?])")) {
			if (token ~ /^(if|then|elif|else|and|or|as|try|catch)$/) {
				done = done term token " "
				term = ""
			} else {
				term = term token
			}
		} else {
			token = substr(rest, 1, 1)
			rest = substr(rest, 2)
			colon = colon || token == ":"
			done = done term token
			term = ""
		}
		at_key = closer == "}" && term == "" && token == ","
	}
	sliced = colon
	return done term
}

BEGIN {
	NAME = "[A-Za-z_][A-Za-z_0-9]*"
	print "def _has($key): if type == \"array\" and ($key | type) == \"number\""
	print "  then -length <= $key and $key < length"
	print "  else type == \"object\" and has($key) end;"
	print "def _at($key): (select(_has($key) | not) | $key | debug | empty), .[$key];"
	print "def getpath($path): if $path == [] then ."
	print "  else _at($path[0]) | getpath($path[1:]) end;"
	print "if . == null then error(\"the document is null\") else . end |"
	for (i = 1; i < ARGC; i++) {
		rest = ARGV[i]
		print (i > 1 ? "," : "") "([(" group("") ") | tostring]"
		print "  | join(\" \") | split(\"\\n\") | join(\" \"))"
	}
}
