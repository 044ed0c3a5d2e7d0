// The examples at the end of each `--help`.
import type { Command } from 'commander';

/** By command: what follows `turntail`, and what that does. */
const EXAMPLES: Record<string, Record<string, string>> = {
  turntail: {
    list: 'the newest sessions of every agent',
    'list --watch': 'a live board of who works and who waits',
    'show --full': "this directory's latest, with diffs",
    'search rate limit': 'find a phrase in any session',
    'usage --by model': 'what each model has cost',
    serve: 'all of it in a browser',
    'search --help': "a command's flags, with examples",
  },
  list: {
    'list --watch': 'a live board',
    'list --cwd . --descendants': "this project's sessions",
    'list -p claude -p codex': "only these agents' sessions",
    'list | cut -f2': 'ids, for a script',
  },
  show: {
    'show --full': "this directory's latest, with diffs",
    'show 7f3a --all': 'a whole session, by the start of its id',
    'show 7f3a --around ENTRY': 'open a hit of search',
  },
  tail: {
    tail: "follow this directory's latest",
    'tail 7f3a --json': 'a line of JSON for each update',
  },
  serve: {
    serve: 'print a link to the viewer',
    'serve --port 0 --redact': 'on a free port, with secrets hidden',
  },
  search: {
    'search rate limit': 'this phrase',
    'search --words retry 429': 'both words, in any order',
    'search oauth --since 2026-03-01': 'only from that day on',
    'search --technical -- --force': 'in tool calls too, with a dash',
  },
  turns: { 'turns 7f3a --filter deploy': 'the turns whose prompt has a word' },
  stats: { 'stats 7f3a': "a session's calls, tokens and cost" },
  usage: {
    'usage --since 2026-03-01': 'by day, from that day on',
    'usage --by month,model': 'by month, and within it by model',
  },
  trace: { 'trace 7f3a > trace.json': 'the files that a session touched' },
  export: {
    'export 7f3a > session.md': 'one session as Markdown',
    'export --all --state state.json': 'what is new since the last run',
  },
  doctor: { 'doctor -p codex': 'why a session of Codex is missing' },
  pi: { 'pi install': "stream Pi's replies as they are written" },
};

/** Adds its examples to the help of the program, and of each command that it has. */
export function addExamples(program: Command): void {
  for (const command of [program, ...program.commands]) {
    const examples = Object.entries(EXAMPLES[command.name()] ?? {});
    const width = Math.max(...examples.map(([args]) => args.length));
    const lines = examples.map(([args, purpose]) => `  turntail ${args.padEnd(width)}  # ${purpose}`);
    command.addHelpText('after', ['', 'Examples:', ...lines].join('\n'));
  }
}
