// Runs before every test file, so that no test can see a real agent's store.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

const AGENT_VARIABLES =
  /^(CLAUDE|PI|OMP|OMO|SENPI|CLINE|GOOSE|OPENCLAW|CODEX|OPENCODE|KILO|KIMI|HERMES|CURSOR|QODER(CN)?|GEMINI|QWEN|COPILOT|ANTIGRAVITY|DSH|T3(CODE)?|XDG)_/;

const home = mkdtempSync(join(tmpdir(), 'turntail-home-'));
for (const name of Object.keys(process.env)) if (AGENT_VARIABLES.test(name)) delete process.env[name];
for (const name of ['HOME', 'USERPROFILE', 'APPDATA', 'LOCALAPPDATA']) process.env[name] = home;

afterAll(() => rmSync(home, { recursive: true, force: true }));
