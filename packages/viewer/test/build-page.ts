import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Builds the page from its source, once for all the test files. They find its folder with `inject('assets')`. */
export default function buildPage(project) {
  const assets = mkdtempSync(join(tmpdir(), 'turntail-viewer-'));
  const build = () =>
    execFileSync(process.execPath, [fileURLToPath(new URL('../build.mjs', import.meta.url))], {
      env: { ...process.env, VIEWER_OUT: assets },
    });
  build();
  project.onTestsRerun(build);
  project.provide('assets', assets);
  return () => rmSync(assets, { recursive: true, force: true });
}
