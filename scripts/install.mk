# SPDX-License-Identifier: GPL-2.0-only
# The scripts run make themselves, once they have installed what it needs.
# Variables reach them through the environment.

.PHONY: run link demo install uninstall deb

run link demo install uninstall deb:
	@scripts/$@
