#!/usr/bin/env bash
source scripts/common.sh

need clang-format clang-tidy shellcheck flake8 mypy python3-typeshed jq

step "clang-format"
find explain plugin tests \( -name '*.cpp' -o -name '*.h' \) -exec clang-format --dry-run --Werror {} +

step "shellcheck"
shellcheck -x dev .ci/run scripts/*.sh

step "flake8 and mypy"
"$PYTHON" -m flake8
find tests krew -name '*.py' ! -name 'test_*' ! -name conftest.py -exec "$PYTHON" -m mypy {} +

step "clang-tidy"
configure_sanitized
# tests/unit/main.cpp is nothing but Catch2 itself.
jq -r '.[].file | select(endswith("tests/unit/main.cpp") | not)' build/sanitized/compile_commands.json |
  xargs -d '\n' -n 1 -P "$JOBS" clang-tidy --quiet --config-file=.clang-tidy -p build/sanitized 2>&1 |
  sed '/^[0-9]* warnings* generated\.$/d'
