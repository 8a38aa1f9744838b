#!/usr/bin/env bash
# ./dev fuzz [SECONDS [PARSER...]]. Corpora grow in build/fuzz/corpus; an input that fails is left in build/fuzz.
source scripts/common.sh

seconds=${1:-60}
parsers=("${@:2}")
if [ ${#parsers[@]} = 0 ]; then
  for source in tests/fuzz/*_fuzzer.cpp; do parsers+=("$(basename "$source" _fuzzer.cpp)"); done
fi

sanitizers="-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"

need_compiler
need_clang
step "building the fuzzers"
configure build/fuzz -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None -DWHY_PENDING_FUZZERS=ON \
  -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS $sanitizers"
compile build/fuzz "${parsers[@]/%/_fuzzer}"

corpus=build/fuzz/corpus
mkdir -p "${parsers[@]/#/$corpus/}" $corpus/{json,dump}
number=0
while read -r parser seed; do
  number=$((number + 1))
  mkdir -p "$corpus/$parser"
  printf %b "$seed" >"$corpus/$parser/seed-$number"
done <tests/fuzz/seeds.txt
split -l 1 tests/files/format-1.json $corpus/json/seed-
cp tests/files/every_field.yaml $corpus/dump/

for parser in "${parsers[@]}"; do
  step "fuzzing $parser for $seconds s"
  "build/fuzz/tests/fuzz/${parser}_fuzzer" -max_total_time="$seconds" -timeout=10 -max_len=6000 -verbosity=0 \
    -print_funcs=0 -print_final_stats=1 -artifact_prefix="build/fuzz/$parser-" "$corpus/$parser"
done
