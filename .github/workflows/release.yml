name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev package --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - name: Check that the tag is the project's version
        run: test "$GITHUB_REF_NAME" = "v$(python3 krew/release.py version)"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: |
            dist/*.tar.gz
            dist/why-pending.yaml

  macos:
    needs: package
    strategy:
      matrix:
        include:
          - {arch: arm64, runner: macos-15}
          - {arch: amd64, runner: macos-15-intel}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install jsonschema pytest pyyaml && brew install openssl@3
      - run: tar -xzf dist/*_darwin_${{ matrix.arch }}.tar.gz -C dist
      - name: Test the program of the archive
        env:
          WHY_PENDING_BIN: dist/kubectl-why_pending
        # The tests that are left out cap the address space, which macOS does not allow.
        run: |
          PATH="$(brew --prefix openssl@3)/bin:$PATH" python -m pytest -q -k "not past_a_limit" \
            tests/files tests/verdicts tests/karpenter tests/queues tests/output/test_golden.py tests/release/test_tls.py

  windows:
    needs: package
    runs-on: windows-2022
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - name: Diagnose the demo's rollout, which is stuck
        shell: bash
        run: |
          tar -xzf dist/*_windows_amd64.tar.gz -C dist
          status=0
          dist/kubectl-why_pending.exe deploy/api -n shop --snapshot docs/demo/stuck-rollout.json || status=$?
          test "$status" = 1

  publish:
    needs: [macos, windows]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/*.tar.gz dist/why-pending.yaml
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
