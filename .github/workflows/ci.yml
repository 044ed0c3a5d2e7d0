name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  all-checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: .ci/run

  workflows:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: docker://rhysd/actionlint:1.7.12

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20, 24]
        exclude:
          - { os: ubuntu-latest, node: 20 }
          # better-sqlite3 12 cannot be built there, and 13 needs Node 22.14.
          - { os: windows-latest, node: 20 }
        include:
          - { os: ubuntu-latest, node: 26, npm: 12 }
    runs-on: ${{ matrix.os }}
    steps:
      # Some fixtures' paths are longer than Windows allows by default.
      - run: git config --global core.longpaths true
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - if: matrix.npm
        run: npm install --global npm@${{ matrix.npm }} bun
      - run: npm test
      - if: matrix.os == 'ubuntu-latest'
        run: npm run test:release
