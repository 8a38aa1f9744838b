#!/usr/bin/env bash
# Builds every platform's archive on Debian 12, and checks each as far as this machine can.
source scripts/common.sh
source scripts/package/libraries.sh

all_platforms=(linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64)
declare -A processors=([amd64]=x86_64 [arm64]=aarch64)
declare -A cmake_systems=([linux]=Linux [darwin]=Darwin [windows]=Windows)

usage() {
  cat <<USAGE
usage: ./dev package [--url ADDRESS] [PLATFORM...]
       ./dev package --update-pins

  PLATFORM        by default all: ${all_platforms[*]}
  --url ADDRESS   the folder that the archives will be served from
  --update-pins   moves scripts/package/pins.txt to Debian's newest versions

With CMAKE_BUILD_TYPE=None the plugin is not optimised, and builds sooner.
USAGE
}

# Starts build/package afresh if it was made from other pins or by other recipes.
forget_outdated_libraries() {
  local recipe
  recipe=$(cat scripts/package/* cmake/libraries/* | sha256sum)
  [ "$(cat "$work/recipe" 2>/dev/null)" = "$recipe" ] || rm -rf "$work"
  mkdir -p "$work"
  echo "$recipe" >"$work/recipe"
}

need_tools_for() {
  case $1 in
    linux/"$(dpkg --print-architecture)") need g++ ;;
    linux/*) need "g++-${processors[${1#*/}]/_/-}-linux-gnu" qemu-user ;;
    darwin/*) need llvm perl python3-six ;;
    windows/*) need llvm make perl python3-six wine wine64 ;;
  esac
}

# package OS ARCH
package() {
  local folder=$work/$1_$2 program=kubectl-why_pending cxx_flags="-ffile-prefix-map=$PWD=. -fstack-protector-strong"
  if [ "$1" = linux ]; then cxx_flags+=" -D_FORTIFY_SOURCE=2 -Wno-psabi"; fi
  if [ "$1" = windows ]; then program+=.exe; fi
  step "$1/$2: libraries"
  once "$1_$2" "prepare_$1" "$folder" "$2" "${processors[$2]}"
  step "$1/$2: the plugin"
  cross_configure "$folder" "${cmake_systems[$1]}" -S . -B "$folder/build" -DWHY_PENDING_PORTABLE=ON \
    -DCMAKE_BUILD_TYPE="${CMAKE_BUILD_TYPE:-Release}" -DCMAKE_CXX_FLAGS="$cxx_flags" -DCMAKE_CXX_FLAGS_NONE=-O0 \
    -DCMAKE_EXE_LINKER_FLAGS=-O2
  compile "$folder/build" kubectl-why_pending
  if [ "$1" = windows ]; then llvm-strip "$folder/build/$program"; fi
  "$PYTHON" krew/release.py archive "$1/$2" "$folder/build/$program" "$folder"/usr/share/doc/*/copyright
}

url=
platforms=()
while [ $# -gt 0 ]; do
  case $1 in
    --help) usage && exit ;;
    --update-pins)
      update_pins
      exit
      ;;
    --url) url=${2:?--url needs an address} && shift ;;
    *)
      [[ " ${all_platforms[*]} " == *" $1 "* ]] || { usage >&2 && exit 2; }
      platforms+=("$1")
      ;;
  esac
  shift
done
[ ${#platforms[@]} -gt 0 ] || platforms=("${all_platforms[@]}")

need_lab
need cmake ninja-build dpkg-dev git jq python3-pytest
for platform in "${platforms[@]}"; do need_tools_for "$platform"; done
forget_outdated_libraries
rm -rf dist
for platform in "${platforms[@]}"; do package "${platform%/*}" "${platform#*/}"; done
"$PYTHON" krew/release.py manifest --url "$url"

step "checking the archives"
"$PYTHON" -m pytest -q tests/release/test_{linux,darwin,windows}.py
ls dist/*.tar.gz dist/why-pending.yaml
[ -n "$url" ] || echo "note: without --url, the manifest serves only \`kubectl krew install --manifest=... --archive=...\`"
