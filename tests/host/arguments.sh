# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="refuse a bad option, with its cause and where to read on"

# refused CAUSE COMMAND ARGUMENT...
refused() {
	expect_exit 2 blklat "${@:2}"
	expect_eq "$ERR" "blklat: $1"$'\n'"See \"blklat $2 --help\"."
	expect_eq "$OUT" '' output
}

run() {
	refused 'unknown option -x' hist -x
	refused 'unknown option --jason' hist --jason
	refused 'unknown option --js; did you mean --json?' hist --js
	refused 'unknown option --int; did you mean --interval?' hist --int 1
	refused '--json takes no value' hist --json=yes
	refused '--interval needs a value' hist -i
	refused '--disk takes one value, not both sda and sdb' report --disk sda --disk sdb x
	refused 'no command follows --' hist --
	refused 'the interval must be from 0.01 to 86400 seconds, not "0"' hist -i 0
	refused 'the count must be a whole number from 1, not "-1"' hist -c -1
	refused 'the count must be a whole number from 1, not "2x"' hist -c 2x
}
