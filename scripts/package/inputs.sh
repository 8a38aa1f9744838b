# shellcheck shell=bash
# Fetches the packages, sources and compiler that scripts/package/pins.txt names, and checks each against its SHA-256.
# A pin's kind is `source`, `conda`, or a Debian architecture.

pins=$PWD/scripts/package/pins.txt
work=$PWD/build/package
zig_home=$work/zig

# debian KIND ARGUMENT...: apt-get for this kind of pin, as if nothing were installed. It runs in
# the folder of downloads, and leaves the system's state alone.
debian() {
  local state=$work/apt/$1 type=deb arch=$1
  if [ "$1" = source ]; then type=deb-src arch=amd64; fi
  local options=(-qq -o "APT::Architecture=$arch" -o "APT::Architectures=$arch" -o "APT::Sandbox::User=$(id -un)"
    -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
    -o Dir::Cache::pkgcache=pkgcache.bin
    -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null)
  if [ ! -e "$state/updated" ]; then
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    touch "$state/status"
    apt-get indextargets --no-release-info --format "$type \$(REPO_URI) \$(RELEASE) main" |
      grep -E ' bookworm(-security)? ' | sort -u -k 3,3 >"$state/sources.list"
    apt-get "${options[@]}" update >&2
    touch "$state/updated"
  fi
  (cd "$state/archives" && apt-get "${options[@]}" "${@:2}")
}

# download KIND NAME[=VERSION]: prints the path of the package, or of the source's .dsc, which has its files' checksums.
download() {
  local archives=$work/apt/$1/archives suffix=deb verb=(download)
  if [ "$1" = source ]; then suffix=dsc verb=(source --download-only); fi
  rm -f "$archives/${2%=*}"_*."$suffix"
  debian "$1" "${verb[@]}" "$2" >&2 && echo "$archives/${2%=*}"_*."$suffix"
}

# pinned KIND NAME version|sha256
pinned() {
  awk -v kind="$1" -v name="$2" -v field="$3" '$1 == kind && $2 == name { print field == "version" ? $3 : $4 }' "$pins"
}

# check_pin KIND NAME SHA256
check_pin() {
  [ "$3" = "$(pinned "$1" "$2" sha256)" ] || fail "$2 ($1) has the SHA-256 $3, which is not the one in $pins"
}

sha256_of() { sha256sum "$1" | cut -d ' ' -f 1; }

# unpack KIND NAME FOLDER: a package's files join those in FOLDER; a source becomes FOLDER, with Debian's patches.
unpack() {
  local file version
  version=$(pinned "$1" "$2" version)
  file=$(download "$1" "$2=$version") ||
    fail "cannot download $2 $version. If Debian has replaced it, run ./dev package --update-pins"
  check_pin "$1" "$2" "$(sha256_of "$file")"
  if [ "$1" = source ]; then
    rm -rf "$3"
    dpkg-source -q --no-copy --require-strong-checksums -x "$file" "$3" 2> >(grep -v ^gpgv: >&2)
  else
    dpkg-deb -x "$file" "$3"
  fi
  rm "$file"
}

install_zig() {
  if [ ! -x "$zig_home/bin/zig" ]; then
    command -v micromamba >/dev/null || fail "this needs micromamba on PATH, to install Zig from conda-forge"
    step "installing Zig"
    micromamba create -y -q -p "$zig_home" -c conda-forge "zig=$(pinned conda zig version)" >&2
  fi
  # micromamba has checked the download against this record.
  check_pin conda zig "$(jq -r .sha256 "$zig_home"/conda-meta/zig-[0-9]*.json)"
}

# newest_pin KIND NAME: prints the version and the SHA-256 of Debian's newest.
newest_pin() {
  local file version
  file=$(download "$1" "$2") || return
  if [ "$1" = source ]; then
    version=$(sed -n '0,/^Version: /s/^Version: //p' "$file")
  else
    version=$(dpkg-deb --field "$file" Version)
  fi
  echo "$version $(sha256_of "$file")"
  rm "$file"
}

# Moves each of Debian's pins to the newest version. One whose download fails stays, and makes the command fail.
update_pins() {
  local kind name version sha256 newest outdated=()
  rm -rf "$work/apt"
  mkdir -p "$work"
  while read -r kind name version sha256; do
    if [ "$kind" != conda ]; then
      if newest=$(newest_pin "$kind" "$name"); then read -r version sha256 <<<"$newest"; else outdated+=("$name"); fi
    fi
    printf '%-6s %-20s %-24s %s\n' "$kind" "$name" "$version" "$sha256"
  done <"$pins" >"$work/pins.txt"
  mv "$work/pins.txt" "$pins"
  [ ${#outdated[@]} = 0 ] || fail "cannot download the newest ${outdated[*]}. Those pins were left as they were"
}
