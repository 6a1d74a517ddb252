# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Unpack Debian packages of any suite and architecture. apt keeps its state in
# the cache, so this needs no privileges and installs nothing.

# system_mirror PATTERN: the system's first source whose "URI SUITE" matches
system_mirror() {
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
		awk -v want="$1" '$0 ~ want && !seen++ { print $1 }'
}

archive_sources() {
	local deb='deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
	local suite=$1 main security

	main=${BLKLAT_MIRROR:-$(system_mirror '/debian/? [a-z]+$')}
	security=$(system_mirror '/debian-security/? ')
	[[ $main ]] || die "apt's sources name no Debian mirror" \
		"Set BLKLAT_MIRROR to the address of one."
	echo "$deb $main $suite main"
	echo "$deb ${security:-${main%/}-security} $suite-security main"
	[[ $suite == bookworm ]] || echo "$deb $main $suite-backports main"
}

# archive_open SUITE ARCH: point apt there, for the rest of this subshell.
# As SUITE-backports, it prefers those.
archive_open() {
	local suite=${1%-backports}

	ARCHIVE=$CACHE/apt/$suite-$2
	ARCHIVE_OPTIONS=(
		-o "APT::Architecture=$2" -o "APT::Architectures=$2"
		-o "Dir::State=$ARCHIVE" -o "Dir::State::status=/dev/null"
		-o "Dir::Cache=$ARCHIVE" -o "Dir::Cache::pkgcache=index.bin"
		-o "Dir::Etc::sourcelist=$ARCHIVE/sources.list"
		-o "Dir::Etc::sourceparts=/dev/null"
		-o "Dir::Etc::preferencesparts=/dev/null"
		-o "APT::Sandbox::User=$(id -un)" -o Acquire::Retries=3
		-o Acquire::Languages=none -o APT::Install-Recommends=false
	)
	[[ $1 == "$suite" ]] || ARCHIVE_OPTIONS+=(-o "APT::Default-Release=$1")
	mkdir -p "$ARCHIVE"/{lists,archives}/partial
	exec 8>"$ARCHIVE.lock"
	flock 8
	[[ $(find "$ARCHIVE" -maxdepth 1 -name updated -mmin -60) ]] && return
	archive_sources "$suite" >"$ARCHIVE/sources.list"
	# The system's hooks act on the system's own state.
	echo '#clear APT::Update;' >"$ARCHIVE/apt.conf"
	archive_get -c "$ARCHIVE/apt.conf" update --error-on=any
	touch "$ARCHIVE/updated"
}

archive_get() {
	apt-get -qq "${ARCHIVE_OPTIONS[@]}" "$@"
}

# archive_depends PACKAGE: the first choice of each dependency
archive_depends() {
	apt-cache "${ARCHIVE_OPTIONS[@]}" depends --important \
		-o APT::Cache::ShowOnlyFirstOr=true "$1" |
		awk '/Depends:/ { print $2 }'
}

# archive_unpack DIR PACKAGE...: with /usr merged, and no script run
archive_unpack() {
	local dir=$1 top deb

	shift
	for top in bin sbin lib lib64; do
		mkdir -p "$dir/usr/$top"
		ln -sfT "usr/$top" "$dir/$top"
	done
	mkdir "$dir/debs"
	(cd "$dir/debs" && archive_get download "$@")
	for deb in "$dir"/debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x -C "$dir" --keep-directory-symlink --no-same-owner
	done
	rm -r "$dir/debs"
}

# unpack_userland SUITE ARCH GROUP...: a root file system, in this directory
unpack_userland() {
	local packages link target

	archive_open "$1" "$2"
	mapfile -t packages < <(package_group "${@:3}")
	archive_get install --simulate "${packages[@]}" >plan
	mapfile -t packages < <(awk '$1 == "Inst" { print $2 }' plan)
	archive_unpack . "${packages[@]}"
	rm plan

	mkdir -p dev proc sys run tmp root mnt var/tmp
	cp usr/share/base-passwd/passwd.master etc/passwd
	cp usr/share/base-passwd/group.master etc/group
	ln -s mawk usr/bin/awk
	# A cross linker would follow an absolute link into the host's files.
	find usr/lib -lname '/*' -printf '%p %l\n' |
		while read -r link target; do
			ln -sfrT ".$target" "$link"
		done
}

download_source() {
	archive_open bookworm "$(dpkg --print-architecture)"
	archive_unpack root linux-source-6.12
	mv root/usr/src/linux-source-6.12.tar.xz linux.tar.xz
	rm -r root
}

# extract_source TAR_ARGUMENT...: from the source of Linux 6.12
extract_source() {
	cached "$CACHE/source" download_source
	tar -xf "$CACHE/source/linux.tar.xz" --no-same-owner "$@"
}
