import type { CreateWriter } from '@turntail/testing/script';
import { antigravityWriter } from '@turntail/writers/antigravity';
import { claudeWriter } from '@turntail/writers/claude';
import { codexWriter } from '@turntail/writers/codex';
import { cursorWriter } from '@turntail/writers/cursor';
import { dshWriter } from '@turntail/writers/dsh';
import { hermesWriter } from '@turntail/writers/hermes';
import { kimiWriter } from '@turntail/writers/kimi';
import { opencodeWriter } from '@turntail/writers/opencode';
import { piWriter } from '@turntail/writers/pi';
import { ohMyOpenCodeWriter, ohMyPiWriter } from '@turntail/writers/pi-relatives';
import { qoderWriter } from '@turntail/writers/qoder';
import { t3Writer } from '@turntail/writers/t3';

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
