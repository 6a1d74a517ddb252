# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="from a fresh clone, make run shows the demo if the kernel has no headers"
SLOW=1 PACKAGES=(git) TIME_LIMIT=1800

run() {
	"$SRC/tests/rig/snapshot" "$PWD/blklat.git"
	git clone --quiet "file://$PWD/blklat.git"

	# No release has such headers, and in any case nothing can be loaded.
	mkdir bin
	# shellcheck disable=SC2016 # the mock expands them
	printf '#!/bin/sh\n[ "$1" = -r ] && echo 9.9-none || /bin/uname "$@"\n' >bin/uname
	chmod +x bin/uname
	ln -s /bin/false bin/insmod
	ln -s /bin/false bin/rmmod
	CFLAGS=-O0 PATH=$PWD/bin:$PATH expect_exit 0 make -s -C blklat run

	expect_match "$OUT" '^blklat: the running kernel, 9.9-none, .*[$] build/blklat link.*EMULATED'
	expect_match "$OUT" $'\nnvme0n1 [^\n]* PCIe Gen1 x1 +ok +[0-9]'
	expect_match "$OUT" $'\nmmcblk0 [^\n]* SD [^\n]* ok +[0-9]'
	expect_match "$OUT" $'\nsda [^\n]* USB [^\n]* ok +[0-9]'
	expect_match "$OUT" $'\nread +[0-9]{4} .*\nwrite +[0-9]{3,4} .*ceiling'
	expect_eq "$(git -C blklat status --porcelain)" '' "what git sees changed"
}
