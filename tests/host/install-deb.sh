# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="make deb builds both packages, and lintian finds no fault"
SLOW=1 PACKAGES=(lintian) TIME_LIMIT=1200

run() {
	local files

	expect_exit 0 make -s -C "$SRC" deb O="$PWD"
	expect_exit 0 lintian --allow-root --fail-on error,warning deb/*.changes

	files=$(dpkg --contents deb/blklat_*.deb)
	for file in bin/blklat man1/blklat.1.gz completions/blklat docs/install.md \
		prometheus/alerts.yml "$SRC"/packaging/*.{service,timer}; do
		expect_match "$files"$'\n' "/${file#"$SRC"/packaging/}"$'\n' "blklat's files"
	done
	expect_match "$(dpkg --field deb/blklat-dkms_*_all.deb Depends)" '^dkms'
}
