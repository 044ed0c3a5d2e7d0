packages:
  - packages/*
  - benchmarks
  - examples/*

onlyBuiltDependencies:
  - esbuild
  - better-sqlite3
