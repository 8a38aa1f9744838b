# shellcheck shell=bash
# Gives each platform a compiler in $work/OS_ARCH/bin, and its libraries and their licences in $work/OS_ARCH/usr.
source scripts/package/inputs.sh

sources=$work/sources
lowest_macos=13.0
export ZIG_GLOBAL_CACHE_DIR=$work/zig-cache ZIG_LOCAL_CACHE_DIR=$work/zig-cache

# once NAME COMMAND...: runs COMMAND unless it has succeeded under this name before.
once() {
  [ ! -e "$work/done/$1" ] || return 0
  "${@:2}"
  mkdir -p "$work/done"
  touch "$work/done/$1"
}

# add_source FOLDER NAME: unpacks a source for all platforms, and adds its licence to those of this one.
add_source() {
  mkdir -p "$sources"
  once "source-$2" unpack source "$2" "$sources/$2"
  install -D -m 644 "$sources/$2/debian/copyright" "$1/usr/share/doc/$2/copyright"
}

# add_headers FOLDER: the libraries that are nothing but headers, and the headers of libcurl.
add_headers() {
  local package
  for package in libcli11-dev libfmt-dev libprotozero-dev libutfcpp-dev nlohmann-json3-dev; do
    unpack amd64 "$package" "$1"
  done
  add_source "$1" curl
  cp -r "$sources/curl/include/curl" "$1/usr/include"
}

# write_tool FOLDER NAME WORD...: a program that runs these words, followed by its own arguments.
write_tool() {
  mkdir -p "$1/bin"
  printf '#!/usr/bin/env bash\nexec %s"$@"\n' "$(printf '%q ' "${@:3}")" >"$1/bin/$2"
  chmod +x "$1/bin/$2"
}

# write_libcurl_stub FOLDER FILE LINKER_FLAG...: stands for the system's libcurl while linking. It has the functions'
# names and no symbol versions, which Debian's libcurl has and the others would warn about on every run.
write_libcurl_stub() {
  mkdir -p "$1/usr/lib"
  grep -ohP '^CURL_EXTERN.*?\K\bcurl_\w+(?=\()' "$1"/usr/include/curl/*.h | sort -u |
    sed 's/.*/void &(void) {}/' >"$1/libcurl_stub.c"
  "$1/bin/cross-cc" -shared -fPIC -o "$1/usr/lib/$2" "$1/libcurl_stub.c" "${@:3}"
}

# use_zig FOLDER TARGET FLAG...: unless told otherwise, Zig adds debugging information and traps on undefined behaviour.
# It builds its C++ runtime on the first link, and again for each other choice of -O, so links keep to -O2.
use_zig() {
  local zig=$zig_home/bin/zig flags=(-target "$2" -O2 -fno-sanitize=undefined "${@:3}")
  install_zig
  write_tool "$1" cross-cc "$zig" cc "${flags[@]}"
  write_tool "$1" cross-c++ "$zig" c++ "${flags[@]}"
  write_tool "$1" cross-ar "$zig" ar
  write_tool "$1" cross-ranlib "$zig" ranlib
  install -D -m 644 "$zig_home/lib/zig/libcxx/LICENSE.TXT" "$1/usr/share/doc/libc++/copyright"
}

# cross_configure FOLDER CMAKE_SYSTEM_NAME CMAKE_ARGUMENT...
cross_configure() {
  cmake -G Ninja --log-level=WARNING --no-warn-unused-cli -DCMAKE_SYSTEM_NAME="$2" \
    -DCMAKE_C_COMPILER="$1/bin/cross-cc" -DCMAKE_CXX_COMPILER="$1/bin/cross-c++" -DCMAKE_AR="$1/bin/cross-ar" \
    -DCMAKE_RANLIB="$1/bin/cross-ranlib" -DCMAKE_INSTALL_NAME_TOOL=false -DCMAKE_RC_COMPILER=false \
    -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY -DCMAKE_PREFIX_PATH="$1/usr" -DCMAKE_INSTALL_PREFIX="$1/usr" \
    -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF -DCMAKE_SKIP_RPATH=ON "${@:3}" >&2
}

# Debian's source of RE2 lacks its generated tables.
generate_re2_tables() {
  unpack amd64 unicode-data "$sources/re2/unicode-data"
  sed -i "s|\"/usr/share/unicode|\"$sources/re2/unicode-data/usr/share/unicode|" "$sources/re2/re2/unicode.py"
  perl "$sources/re2/re2/make_perl_groups.pl" >"$sources/re2/re2/perl_groups.cc"
  "$PYTHON" "$sources/re2/re2/make_unicode_casefold.py" >"$sources/re2/re2/unicode_casefold.cc"
  "$PYTHON" "$sources/re2/re2/make_unicode_groups.py" >"$sources/re2/re2/unicode_groups.cc"
}

# build_libraries FOLDER CMAKE_SYSTEM_NAME
build_libraries() {
  local name
  for name in libsodium re2 yaml-cpp zlib; do add_source "$1" "$name"; done
  once re2-tables generate_re2_tables
  cross_configure "$1" "$2" -S cmake/libraries -B "$1/libraries" -DSOURCES="$sources" -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_{C,CXX}_FLAGS="-O2 -DNDEBUG" -DCMAKE_INSTALL_MESSAGE=NEVER
  compile "$1/libraries" install
}

# build_openssl FOLDER: only what a TLS client needs. It reads no configuration file and loads no module.
build_openssl() (
  add_source "$1" openssl
  mkdir -p "$1/openssl" "$1/usr/lib"
  cd "$1/openssl" || exit
  export PATH=$1/bin:$PATH SOURCE_DATE_EPOCH=1
  [ -e Makefile ] || perl ../../sources/openssl/Configure mingw64 --cross-compile-prefix=cross- CC=cc CFLAGS="-O2 -w" \
    no-{shared,module,dso,engine,legacy,autoload-config,tests,comp,dtls,ssl3,psk,srp,srtp,cmp,cms,ct,ts} \
    no-{aria,bf,blake2,camellia,cast,des,dsa,ec2m,idea,md4,mdc2,ocb,rc2,rc4,rmd160,seed,siv,sm2,sm3,sm4,whirlpool} >&2
  make -s -j "$JOBS" build_libs >&2
  cp libssl.a libcrypto.a "$1/usr/lib"
  mkdir -p "$1/usr/include/openssl"
  cp "$sources"/openssl/include/openssl/*.h include/openssl/*.h "$1/usr/include/openssl"
)

# Each prepare_OS takes FOLDER ARCH PROCESSOR.

prepare_linux() {
  local triple=$3-linux-gnu package
  write_tool "$1" cross-cc "$triple-gcc"
  write_tool "$1" cross-c++ "$triple-g++" -s
  write_tool "$1" cross-ar "$triple-ar"
  write_tool "$1" cross-ranlib "$triple-ranlib"
  add_headers "$1"
  for package in libre2-dev libsodium-dev libyaml-cpp-dev zlib1g-dev; do unpack "$2" "$package" "$1"; done
  cp "$1/usr/lib/$triple"/*.a "$1/usr/lib"
  write_libcurl_stub "$1" libcurl.so -Wl,-soname,libcurl.so.4

  # A system with nothing but libcurl and what that needs, in which tests/release runs the program.
  debian "$2" install -y --download-only --no-install-recommends libcurl4 >&2
  find "$work/apt/$2/archives" -name '*.deb' -exec dpkg-deb -x {} "$1/root" \; -delete
}

prepare_darwin() {
  use_zig "$1" "$3-macos.$lowest_macos" -s
  add_headers "$1"
  write_libcurl_stub "$1" libcurl.dylib -Wl,-install_name,/usr/lib/libcurl.4.dylib
  build_libraries "$1" Darwin
}

prepare_windows() {
  use_zig "$1" "$3-windows-gnu" -g0
  install -D -m 644 "$zig_home/lib/zig/libc/mingw/COPYING" "$1/usr/share/doc/mingw-w64/copyright"
  add_headers "$1"
  once openssl build_openssl "$1"
  add_source "$1" nghttp2
  build_libraries "$1" Windows
}
