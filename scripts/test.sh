#!/usr/bin/env bash
source scripts/common.sh

need_lab
need python3-pytest python3-pytest-xdist python3-jsonschema catch2 librapidcheck-dev git jq cmark-gfm
build_plugin -DWHY_PENDING_TESTS=ON -DWHY_PENDING_WERROR=ON
if [ $# -gt 0 ]; then
  exec "$PYTHON" -m pytest "$@"
fi

bash scripts/lint.sh

step "unit tests"
compile build unit_tests
build/unit_tests

step "unit tests under ASan and UBSan, built by Clang"
configure_sanitized
compile build/sanitized unit_tests
build/sanitized/unit_tests

step "recorded and live tests"
# The tests of one file stay on one worker, so that they can share a control plane.
exec "$PYTHON" -m pytest -q -n "$JOBS" --dist loadfile --durations 5
