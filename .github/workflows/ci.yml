name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # The tests expect the verdicts of Debian 12's drivers. This image is Debian 12 with git and npm.
    container:
      image: node:20-bookworm
      options: --init
    strategy:
      fail-fast: false
      matrix:
        options: ["", --faults, tools]
    timeout-minutes: 25
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - run: scripts/test ${{ matrix.options }}

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version deno.json)"
      - name: Publish to JSR
        shell: bash
        run: source scripts/setup.sh && find_deno && "$DENO" publish
