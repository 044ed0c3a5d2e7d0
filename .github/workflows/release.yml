# Keeps a pull request open that turns the changesets into versions, and publishes once it is merged.
# npm trusts this workflow by its file name, so there is no token. CONTRIBUTING.md says what to set up once.
name: Release

on:
  push:
    branches: [main]

concurrency: release

permissions:
  contents: read

jobs:
  # The checks install packages that no lockfile pins, so they run apart from the right to publish.
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: .ci/run

  release:
    needs: check
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: pnpm/action-setup@v4
      # pnpm publishes through npm, which has trusted publishing from 11.5.1. Node 24 comes with a later one.
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: node scripts/setup.mjs
      - uses: changesets/action@v1
        with:
          version: pnpm changeset version
          publish: pnpm changeset publish
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          NPM_CONFIG_PROVENANCE: true
