import type { CreateWriter } from '@turntail/testing/script';
import { antigravityWriter } from '../../packages/reader-antigravity/test/writer.ts';
import { qoderWriter } from '../../packages/reader-claude/test/qoder-writer.ts';
import { claudeWriter } from '../../packages/reader-claude/test/writer.ts';
import { codexWriter } from '../../packages/reader-codex/test/writer.ts';
import { cursorWriter } from '../../packages/reader-cursor/test/writer.ts';
import { dshWriter } from '../../packages/reader-dsh/test/writer.ts';
import { hermesWriter } from '../../packages/reader-hermes/test/writer.ts';
import { kimiWriter } from '../../packages/reader-kimi/test/writer.ts';
import { opencodeWriter } from '../../packages/reader-opencode/test/writer.ts';
import { ohMyOpenCodeWriter, ohMyPiWriter } from '../../packages/reader-pi/test/relatives-writer.ts';
import { piWriter } from '../../packages/reader-pi/test/writer.ts';
import { t3Writer } from '../../packages/reader-t3/test/writer.ts';

/** A provider, as the benchmarks need it. */
export interface Benched {
  /** The package that exports its reader, and the name of the factory. */
  module: string;
  factory: string;
  writer: CreateWriter;
}

/** Every provider, by id. */
export const PROVIDERS: Record<string, Benched> = {
  claude: { module: '@turntail/reader-claude', factory: 'claude', writer: claudeWriter },
  pi: { module: '@turntail/reader-pi', factory: 'pi', writer: piWriter },
  cursor: { module: '@turntail/reader-cursor', factory: 'cursor', writer: cursorWriter },
  opencode: { module: '@turntail/reader-opencode', factory: 'opencode', writer: opencodeWriter('v2') },
  kimi: { module: '@turntail/reader-kimi', factory: 'kimi', writer: kimiWriter },
  codex: { module: '@turntail/reader-codex', factory: 'codex', writer: codexWriter },
  dsh: { module: '@turntail/reader-dsh', factory: 'dsh', writer: dshWriter },
  t3: { module: '@turntail/reader-t3', factory: 't3', writer: t3Writer },
  hermes: { module: '@turntail/reader-hermes', factory: 'hermes', writer: hermesWriter },
  antigravity: { module: '@turntail/reader-antigravity', factory: 'antigravity', writer: antigravityWriter },
  qoder: { module: '@turntail/reader-claude', factory: 'qoder', writer: qoderWriter },
  omp: { module: '@turntail/reader-pi', factory: 'ohMyPi', writer: ohMyPiWriter },
  omo: { module: '@turntail/reader-pi', factory: 'ohMyOpenCode', writer: ohMyOpenCodeWriter },
};
