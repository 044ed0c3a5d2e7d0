// Sessions whose records have the sizes and kinds that real ones have, for measuring. The figures follow 716 published
// sessions of Claude Code, Codex and Pi. `pnpm bench mix` prints what comes of them.
import { type Action, type CreateWriter, edit, prompt, reply, tool } from '@turntail/testing/script';
import { writerFor } from './index.ts';
import { createFiller, type Lengths } from './real-mix/filler.ts';
import { type Fill, fillClaude, fillCodex, fillPi } from './real-mix/hidden.ts';

interface Mix {
  prompt: Lengths;
  output: Lengths;
  /** The share of calls that edit a file, and of texts that go beyond Latin-1. */
  edits: number;
  wide: number;
  fill?: Fill;
}

const PI: Mix = { prompt: [63, 240], output: [800, 3900], edits: 0.23, wide: 0.18 };

/** Any other provider gets Pi's texts, and nothing filled out. */
const MIXES: Record<string, Mix> = {
  claude: { prompt: [78, 410], output: [550, 2600], edits: 0.2, wide: 0.56, fill: fillClaude },
  codex: { prompt: [94, 370], output: [1000, 4000], edits: 0.09, wide: 0.58, fill: fillCodex },
  pi: { ...PI, fill: fillPi },
};

const MOST_RESPONSES = 12;
const PARALLEL_SHARE = 0.3;
const EDITED_FILES = 40;

/** A provider's writer, with hidden records of their real size. It cannot undo, since Codex's undo counts bytes. */
export function realWriterFor(provider: string): CreateWriter {
  const { fill, wide } = MIXES[provider] ?? PI;
  if (!fill) return writerFor(provider);
  return (context) => {
    const filler = createFiller(context.now().getTime() / 1000, wide);
    function append(path: string, line: string | Uint8Array): void {
      for (const record of fill?.(JSON.parse(String(line)), filler, context) ?? []) {
        context.disk.append(path, `${JSON.stringify(record)}\n`);
      }
    }
    return { ...writerFor(provider)({ ...context, disk: { ...context.disk, append } }), undo: undefined };
  };
}

/** Makes a provider's turns, one at each call: a prompt, up to twelve responses that run commands or edit, and a reply. */
export function turnMaker(provider: string, seed: number, canEdit: boolean): () => Action[] {
  const mix = MIXES[provider] ?? PI;
  const { random, text, line } = createFiller(seed, mix.wide);
  const command = () => ({ command: line([70, 160]), output: text(mix.output) });
  const editOne = () => {
    const before = text([200, 450]);
    return edit(`src/file${Math.floor(random() * EDITED_FILES)}.ts`, before, `${text([350, 750])};`);
  };
  function response(): Action {
    if (canEdit && random() < mix.edits * (1 + PARALLEL_SHARE)) return editOne();
    return random() < PARALLEL_SHARE ? tool(command(), command()) : tool(command());
  }
  return () => [
    prompt(text(mix.prompt)),
    ...Array.from({ length: 1 + Math.floor(random() * MOST_RESPONSES) }, response),
    reply(text([400, 800])),
  ];
}
