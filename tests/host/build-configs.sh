# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="build the module as for a kernel with CONFIG_WERROR and no PCI"
SLOW=1

# Debian's x86 kernels already lack CONFIG_OF.
run() {
	local headers

	headers=$("$SRC/tests/rig/kernel" 6.12)/headers
	expect_exit 1 grep '^CONFIG_OF=y' "$headers/.config"
	grep -oE '\bCONFIG_PCI\w*' "$headers/include/generated/autoconf.h" |
		sed 's/^/#undef /' >no-pci.h
	expect_exit 0 make -s -C "$SRC" module "KDIR=$headers" "O=$PWD" \
		CONFIG_DEBUG_INFO_BTF_MODULES= "KCFLAGS=-Werror -include $PWD/no-pci.h"
	expect_no_match "$(nm -u blklat.ko)" ' pcie?_' "the symbols it needs"
}
