#!/usr/bin/env bash
source scripts/common.sh

build_plugin
need_lab
need curl time
step "measuring"
"$PYTHON" -m bench "$@"
