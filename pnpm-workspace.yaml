packages:
  - packages/*
  - benchmarks
  - stress
  - examples/*

onlyBuiltDependencies:
  - esbuild
  - better-sqlite3
