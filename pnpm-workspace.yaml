packages:
  - packages/*
  - benchmarks
  - stress
  - examples/*

allowBuilds:
  better-sqlite3: true
  esbuild: true

# scripts/setup.mjs installs with the pinned pnpm. A later one only runs the scripts, and installs nothing before them.
pmOnFail: ignore
verifyDepsBeforeRun: false

# Every package's tests use the conformance suite and the store writers. They are named here because npm, which reads the
# root's manifest to install from Git, does not know `workspace:`.
packageExtensions:
  turntail@0.0.0-git:
    dependencies:
      "@turntail/testing": workspace:*
      "@turntail/writers": workspace:*
    # The lockfile has better-sqlite3 12, for Node 20. From Node 22.14 on, scripts/setup.mjs puts this in its place.
    optionalDependencies:
      better-sqlite3-13: npm:better-sqlite3@^13.2.0
patchedDependencies:
  fzstd@0.1.1: patches/fzstd@0.1.1.patch

# The release of pnpm is pinned, so advice to update it would only mislead.
updateNotifier: false
