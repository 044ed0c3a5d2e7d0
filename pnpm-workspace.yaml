packages:
  - packages/*
  - benchmarks
  - examples/*

onlyBuiltDependencies:
  - esbuild
