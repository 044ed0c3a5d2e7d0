import type { CreateWriter } from '@turntail/testing/script';
import { antigravityWriter } from './antigravity.ts';
import { claudeWriter } from './claude.ts';
import { clineWriter } from './cline.ts';
import { codexWriter } from './codex.ts';
import { copilotWriter } from './copilot.ts';
import { cursorWriter } from './cursor.ts';
import { cursorEditorWriter } from './cursor-editor.ts';
import { dshWriter } from './dsh.ts';
import { geminiWriter } from './gemini.ts';
import { gooseWriter } from './goose.ts';
import { hermesWriter } from './hermes.ts';
import { kimiWriter } from './kimi.ts';
import { openclawWriter } from './openclaw.ts';
import { opencodeWriter } from './opencode.ts';
import { piWriter } from './pi.ts';
import { ohMyOpenCodeWriter, ohMyPiWriter } from './pi-relatives.ts';
import { qoderWriter } from './qoder.ts';
import { qwenWriter } from './qwen.ts';
import { t3Writer } from './t3.ts';

const WRITERS: Record<string, CreateWriter> = {
  antigravity: antigravityWriter,
  claude: claudeWriter,
  cline: clineWriter,
  'cursor-editor': cursorEditorWriter,
  codex: codexWriter,
  copilot: copilotWriter,
  cursor: cursorWriter,
  dsh: dshWriter,
  gemini: geminiWriter,
  goose: gooseWriter,
  hermes: hermesWriter,
  kilo: opencodeWriter('v1', { agent: 'kilo' }),
  kimi: kimiWriter,
  omo: ohMyOpenCodeWriter,
  omp: ohMyPiWriter,
  openclaw: openclawWriter,
  opencode: opencodeWriter('v2'),
  pi: piWriter,
  qoder: qoderWriter,
  qwen: qwenWriter,
  t3: t3Writer,
};

/** The writer of a provider's newest format. Tests, benchmarks and stress runs ask for each built-in provider's. */
export function writerFor(provider: string): CreateWriter {
  const writer = WRITERS[provider];
  if (!writer) throw new Error(`There is no writer for ${provider}. Add one to packages/writers/src/index.ts.`);
  return writer;
}
