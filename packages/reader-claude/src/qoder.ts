// How Qoder differs from Claude Code, whose format it took.
import { join, sep } from 'node:path';
import type { Reader, ReaderOptions } from '@turntail/core';
import { defineJsonlReader, type Journal } from '@turntail/core/jsonl';
import { appDataFolders, type Leaf, quietScan, type Scan } from '@turntail/core/provider';
import { parts } from './entries.ts';
import { describe, type Facts, summaryRules, timeOf } from './facts.ts';
import { checkIsConversation, identify, locate } from './locate.ts';
import { planMarkers } from './plan.ts';
import { type ClaudeRecord, decode, sidecarIn } from './records.ts';
import { qoderSpend } from './spend.ts';

/** Every batch of records ends with a leaf, so a file that has none this close to its end is from an older build. */
const LEAF_REACH_BYTES = 4 * 1024 * 1024;

/** The folders of the editor's and other products' sessions. */
const NOT_OF_THE_CLI = new Set(['transcript', 'SharedClientCache', '.qoderwork', '.qoder-cn']);

/** The record that the last `active-leaf` names. What was written after that is undone, or not committed yet. */
async function activeLeaf(journal: Journal<ClaudeRecord>, scan: Scan): Promise<Leaf> {
  const tail = { start: Math.max(0, journal.size - LEAF_REACH_BYTES) };
  for await (const { record } of journal.backward(quietScan(scan), tail, '"active-leaf"')) {
    if (record.body?.type === 'active-leaf') return record.body.leafUuid;
  }
  return undefined;
}

/** A reader of Qoder CLI's sessions, under `$QODER_CONFIG_DIR` or `~/.qoder`. */
export const qoder: (options?: ReaderOptions) => Reader = defineJsonlReader<ClaudeRecord, Facts & { worktree: string }>(
  {
    id: 'qoder',
    name: 'Qoder',
    aliases: ['qodercli'],
    variable: 'QODER_CONFIG_DIR',
    topFolders: ['projects'],
    roots: ({ home, env }) =>
      [
        env.QODER_CONFIG_DIR || join(env.QODER_CLI_HOME || env.GEMINI_CLI_HOME || home, '.qoder'),
        env.QODERCN_CONFIG_DIR || join(env.QODERCN_CLI_HOME || env.GEMINI_CLI_HOME || home, '.qoder-cn'),
        join(home, '.qoderwork'),
        ...appDataFolders({ home, env }).flatMap((data) =>
          ['Qoder', 'QoderCN'].map((editor) => join(data, editor, 'SharedClientCache', 'cli')),
        ),
      ].map((folder) => join(folder, 'projects')),
    resume: (id, [path = '']) =>
      path.split(sep).some((name) => NOT_OF_THE_CLI.has(name)) ? undefined : ['qodercli', '--resume', id],
    planMarkers,
    *locate(root, query, folders) {
      yield* locate(root, query, folders, 'transcript');
      // The editor sometimes makes no folder for the project.
      for (const { name } of folders(root)) if (name.endsWith('.jsonl')) yield join(root, name);
    },
    identify,
    spend: qoderSpend,
    checkHeader: checkIsConversation,
    decode(value, scan) {
      const record = decode(value, scan);
      // Qoder calls injected text human too, so that word vouches for nothing.
      if (record?.body?.type === 'user' && record.body.origin?.kind === 'human') record.body.origin = undefined;
      return record;
    },
    timeOf,
    summary: {
      ...summaryRules,
      markers: [...(summaryRules.markers ?? []), '"worktree-state"'],
      add(facts, located) {
        summaryRules.add(facts, located);
        const { body } = located.record;
        if (body?.type === 'worktree-state') facts.worktree = body.worktreeSession?.worktreePath;
      },
    },
    describe(facts, sidecars) {
      const { path, read } = sidecars;
      const sidecar = read(path.replace(/(\.jsonl)?$/, '-session.json'), sidecarIn);
      const summary = describe(
        { ...facts, aiTitle: facts.aiTitle || sidecar?.title, copiedFrom: facts.copiedFrom ?? sidecar?.fork_from },
        sidecars,
      );
      return summary && { ...summary, cwd: facts.worktree ?? summary.cwd ?? sidecar?.working_dir };
    },
    async *parts(journal, scan, from, _leaf, settings) {
      yield* parts(journal, scan, from, from ? undefined : await activeLeaf(journal, scan), settings);
    },
  },
);
