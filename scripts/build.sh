#!/usr/bin/env bash
source scripts/common.sh

build_plugin
