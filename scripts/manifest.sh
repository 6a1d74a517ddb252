# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# "make install" lists each file and directory that it makes. Removal goes by
# that list, so it takes all that an older version left, and nothing else.

DESTDIR=${DESTDIR-}
PREFIX=${PREFIX-/usr/local}
PREFIX=${PREFIX%/}
MANIFEST=$PREFIX/share/blklat/manifest

# check_destination TARGET
check_destination() {
	case $PREFIX in
	*[!A-Za-z0-9/._+-]* | [!/]*)
		die "blklat: PREFIX must be an absolute path of letters, digits and /._+-, such as /usr/local. It is: $PREFIX"
		;;
	esac
	[ -z "$DESTDIR" ] || return 0
	is_root || die "blklat: only root can $1 a kernel module." \
		"Run \"sudo make $1\"."
	for package in blklat blklat-dkms; do
		! is_installed "$package" ||
			die "blklat: the package $package is installed, and its files are dpkg's to change." \
				'Remove it with "sudo apt purge blklat blklat-dkms".'
	done
}

# make_parents PATH: make the directories above it, and print those that are new
make_parents() {
	set -- "${1%/*}"
	if [ "$1" ] && [ ! -d "$DESTDIR$1" ]; then
		make_parents "$1"
		mkdir "$DESTDIR$1"
		echo "$1/"
	fi
}

# An install first puts each file beside its place, under a name with this ending,
# and lists it in $STAGED. So one that runs out of room changes nothing.
DRAFT=.blklat-new

start_staging() {
	STAGED=$1
	mkdir -p "$DESTDIR/"
	make_parents "$MANIFEST" >"$STAGED"
}

# put FILE PATH [MODE]
put() {
	make_parents "$2" >>"$STAGED"
	echo "$2" >>"$STAGED"
	install -T -m "${3:-644}" "$1" "$DESTDIR$2$DRAFT"
}

# The directories that an earlier install made are still ours to remove.
stage_manifest() {
	echo "$MANIFEST" >>"$STAGED"
	{
		cat "$STAGED"
		[ ! -e "$DESTDIR$MANIFEST" ] || grep '/$' "$DESTDIR$MANIFEST" || true
	} | LC_ALL=C sort -u >"$DESTDIR$MANIFEST$DRAFT"
}

discard_staged() {
	tac "$STAGED" | while read -r path; do
		case $path in
		*/) remove_path "$path" ;;
		*) remove_path "$path$DRAFT" ;;
		esac
	done
}

# Put each file in its place, and remove what only an earlier install had.
commit_staged() {
	if [ -e "$DESTDIR$MANIFEST" ]; then
		leave_dkms
		in_kernel=$(installed_in_kernel)
		tac "$DESTDIR$MANIFEST" | grep -vxFf "$STAGED" | while read -r path; do
			remove_path "$path"
		done
		[ "$DESTDIR" ] || [ -z "$in_kernel" ] ||
			grep -q "^/lib/modules/$in_kernel/" "$STAGED" ||
			index_modules "$in_kernel"
	fi
	grep -v '/$' "$STAGED" | while read -r path; do
		mv -fT "$DESTDIR$path$DRAFT" "$DESTDIR$path"
	done
}

# forget_in_dkms VERSION
forget_in_dkms() {
	if has dkms && [ "$(dkms status "blklat/$1")" ]; then
		dkms remove "blklat/$1" --all >/dev/null
	fi
}

# remove_path PATH: a directory stays if others have come to use it
remove_path() {
	case $1 in
	*/) rmdir "$DESTDIR$1" 2>/dev/null || true ;;
	*) rm -f "$DESTDIR$1" ;;
	esac
}

# manifest_part BEFORE AFTER: what stands between the two in the listed paths
manifest_part() {
	sed -n "s|^$1\([^/]*\)$2\$|\1|p" "$DESTDIR$MANIFEST"
}

installed_in_kernel() {
	manifest_part /lib/modules/ /updates/blklat.ko
}

leave_dkms() {
	in_dkms=$(manifest_part /usr/src/blklat- /dkms.conf)
	[ "$DESTDIR" ] || [ -z "$in_dkms" ] || forget_in_dkms "$in_dkms"
}

remove_installed() {
	leave_dkms
	in_kernel=$(installed_in_kernel)
	tac "$DESTDIR$MANIFEST" | while read -r path; do
		remove_path "$path"
	done
	[ "$DESTDIR" ] || [ -z "$in_kernel" ] || index_modules "$in_kernel"
}

# A kernel that has been removed has no index to keep.
index_modules() {
	if [ -e "/lib/modules/$1/modules.order" ]; then
		depmod "$1"
	else
		rmdir "/lib/modules/$1" 2>/dev/null || true
	fi
}

reload_systemd() {
	[ ! -d /run/systemd/system ] || systemctl daemon-reload
}

# One that runs on would still be the old program.
restart_services() {
	[ ! -d /run/systemd/system ] || systemctl try-restart 'blklat-*.service' ||
		say 'blklat: a service did not start again; see "systemctl --failed".' >&2
}
