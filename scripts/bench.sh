#!/usr/bin/env bash
source scripts/common.sh

build_plugin
need_lab
need curl time libsimdjson-dev
c++ -std=c++20 -O3 -DNDEBUG -I. tests/bench/json_readers.cpp build/libplugin.a build/libexplain.a -lsimdjson -lfmt \
  -lyaml-cpp -lz -o build/json_readers
step "measuring"
"$PYTHON" -m bench "$@"
