#!/usr/bin/env bash
source scripts/common.sh

need_lab
build_plugin
exec "$PYTHON" -m lab.prove "$@"
