#!/usr/bin/env bash
source scripts/common.sh

build_plugin
arguments=(deploy/api -n shop --snapshot docs/demo/stuck-rollout.json)
printf '\n$ kubectl why-pending %s\n' "${arguments[*]}"
status=0
build/kubectl-why_pending "${arguments[@]}" || status=$?
[ "$status" = 1 ] || fail "the rollout is stuck, so the plugin should exit with 1, not $status"
