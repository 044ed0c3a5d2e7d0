// What a call did and to which paths, from its changes, its kind, its input and its output. Tools' names play no part.
import type { DraftCall } from '@turntail/core/provider';
import { classify, filesRead } from './commands.ts';
import { type Input, readInput } from './input.ts';
import type { Action, Target, Touch } from './model.ts';
import type { Project } from './project.ts';
import { looksLikeFile, pathsIn, pathsListed, pathsPatched, type Scraped } from './scrape.ts';
import { segmentsOf } from './shell.ts';

/** A call's action, and the resolved paths that it touched. Certain paths come before guessed ones, and a path may repeat. */
export interface Effect {
  action: Action;
  mentions: Target[];
}

const TOUCHES = { read: 'read', search: 'hit', edit: 'edit' } as const satisfies Record<string, Touch>;

/** Works out the effect of a call. */
export function effectOf(call: DraftCall, project: Project): Effect {
  const input = readInput(call.input);
  const directory = project.resolve(input.text('directory') ?? '.');
  const here: Project = { ...project, resolve: (...steps) => project.resolve(directory, ...steps) };
  const stated = (call.paths ?? []).map(({ path, use }) => ({ path: here.resolve(path), touch: TOUCHES[use] }));
  const changed = (call.edits ?? call.changes ?? []).flatMap(({ path, to }) => (to ? [path, to] : [path]));
  const { action, mentions } = changed.length > 0 ? edits(changed, here) : inferEffect(call, input, here);
  const all = [...stated, ...mentions];
  return { action, mentions: call.status === 'error' ? all.map(withoutEdit) : all };
}

/** A call that failed has only named the files that it would have changed. */
const withoutEdit = (target: Target): Target => (target.touch === 'edit' ? { ...target, touch: 'hit' } : target);

function inferEffect(call: DraftCall, input: Input, project: Project): Effect {
  switch (call.kind) {
    case 'read': {
      const lines = linesRead(input);
      const mentions = input
        .texts('path')
        .map((path): Target => ({ path: project.resolve(path), touch: 'read', lines }));
      return { action: 'read', mentions };
    }
    case 'edit':
      // A reader need not give changes, and those written for the first release do not.
      return edits([...input.texts('path'), ...pathsPatched(input.text('patch') ?? '')], project);
    case 'search':
      return { action: 'search', mentions: searchHits(call, input, project) };
    case 'execute':
      return execution(input, call.output ?? '', project);
    default:
      return { action: 'other', mentions: [] };
  }
}

const edits = (paths: string[], project: Project): Effect => ({
  action: 'edit',
  mentions: paths.map((path) => ({ path: project.resolve(path), touch: 'edit' })),
});

const hit = (path: string, line?: number): Target => ({ path, touch: 'hit', lines: line ? [[line, line]] : undefined });

const guesses = (scraped: Scraped[], project: Project, directory = '.'): Target[] =>
  scraped.map(({ path, line }) => ({ ...hit(project.resolve(directory, path), line), weak: true }));

function linesRead(input: Input): Target['lines'] {
  const from = input.count('firstLine');
  if (!from) return undefined;
  return [[from, Math.max(from, input.count('lastLine') ?? from + (input.count('lineCount') ?? 1) - 1)]];
}

function searchHits({ output = '', status }: DraftCall, input: Input, project: Project): Target[] {
  const searched = input.text('searchPath');
  const scope = project.resolve(searched ?? '.');
  const listed = status === 'error' ? [] : pathsListed(output);
  if (!listed.length) {
    return guesses([...pathsIn(output, { strict: true }), ...(searched ? [{ path: searched }] : [])], project);
  }
  // A result may be relative to the session's directory or to the folder searched, or be just the name of the file searched.
  return listed.map(({ path, line }) => {
    const direct = project.resolve(path);
    if (project.holds(scope, direct)) return hit(direct, line);
    return hit(project.resolve(scope, '..', path) === scope ? scope : project.resolve(scope, path), line);
  });
}

function execution(input: Input, output: string, project: Project): Effect {
  const words = input.texts('command');
  const code = input.text('code') ?? '';
  const text = words.join('\n') || code;
  // In code, a patch is a string literal, with its newlines escaped.
  const patched = text.includes('apply_patch') ? pathsPatched(text.replaceAll('\\n', '\n')) : [];
  if (patched.length) return edits(patched, project);

  const segments = segmentsOf(input.text('command') ?? words);
  const reads: Target[] = [];
  const hits = [guesses(pathsIn(code), project)];
  let directory = project.resolve('.');
  for (const segment of segments) {
    const { program, args } = segment;
    if (program === 'cd') directory = project.resolve(directory, args.at(-1) ?? '~');
    for (const path of filesRead(segment)) {
      reads.push({ path: project.resolve(directory, path), touch: 'read', weak: true });
    }
    // A quoted word may be one name with spaces in it, or a pattern or a script that has names inside.
    const named = args.flatMap((arg) => (isSpacedName(arg) ? [{ path: arg }, ...pathsIn(arg)] : pathsIn(arg)));
    hits.push(guesses(named, project, directory));
  }
  hits.push(guesses(pathsIn(output, { strict: true }), project, directory));
  return { action: classify(segments), mentions: [...reads, ...hits.flat()] };
}

const isSpacedName = (word: string): boolean => word.includes(' ') && looksLikeFile(word);
