#!/usr/bin/env bash
# Builds with Clang against conda-forge's newest libraries, as Homebrew and Fedora have them, and runs the file tests.
source scripts/common.sh

command -v micromamba >/dev/null || fail "this needs micromamba on PATH"
need_compiler
need_clang
need_lab
need python3-pytest

libraries=~/.cache/why-pending-lab/newest
step "installing the newest libraries"
[ -d "$libraries/conda-meta" ] && verb=install || verb=create
micromamba "$verb" -y -q -p "$libraries" -c conda-forge fmt yaml-cpp cli11 nlohmann_json >&2
micromamba list -p "$libraries" | grep -E '^ *(fmt|yaml-cpp|cli11|nlohmann_json) ' >&2

step "building"
configure build/newest -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None -DCMAKE_PREFIX_PATH="$libraries" \
  -DCMAKE_EXE_LINKER_FLAGS="-L$libraries/lib -Wl,-rpath,$libraries/lib"
compile build/newest kubectl-why_pending

step "testing"
WHY_PENDING_BIN=build/newest/kubectl-why_pending exec "$PYTHON" -m pytest -q tests/files -k "not past_a_limit" "$@"
