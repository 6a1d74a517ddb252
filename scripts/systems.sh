# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034
# Find this system in include/systems.def, as tools/source/missing.c does.

# is_too_old RELEASE
is_too_old() {
	case $1 in
	[0-5].* | 6.0.* | 6.0-* | 6.0) ;;
	*) return 1 ;;
	esac
}

clear_row() {
	old=false file='' holds='' arch='' release=''
	headers='' image='' compiler='' advice='' hopeless=false
}

# row_applies RELEASE
row_applies() {
	if is_too_old "$1"; then "$old"; else ! "$old"; fi || return
	if [ "$file" ]; then
		text=$(contents "$file") || return
		echo "$text" | grep -qF -e "$holds" || return
	fi
	[ -z "$arch" ] || [ "$(dpkg --print-architecture 2>/dev/null)" = "$arch" ] ||
		return
	echo "$1" | grep -qE -e "$release"
}

# fill_in RELEASE TEXT
fill_in() {
	flavour=$(echo "$1" | grep -oE -e "$release" | sed -E "s/^$release()/\\1/")
	echo "$2" | sed "s|%r|$1|g; s|%f|$flavour|g"
}

# find_system RELEASE: set the variables that are named after the row's fields
find_system() {
	clear_row
	while read -r field; do
		if [ "$field" != '},' ]; then
			eval "$field"
		elif row_applies "$1"; then
			break
		else
			clear_row
		fi
	done <<-END
		$(sed -nE 's/^\t[.]([a-z]+) = (.*),$/\1=\2/p; /^[}],$/p' include/systems.def)
	END
	headers=$(fill_in "$1" "$headers") image=$(fill_in "$1" "$image")
	advice=$(fill_in "$1" "$advice")
}
