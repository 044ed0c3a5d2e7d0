import type { Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { addCommand, type CommonFlags, parseCount, type WithContext } from '../context.ts';
import { type Survey, survey } from '../survey.ts';
import { type Paint, plainJson, plainLine } from '../terminal.ts';

/** Adds `turntail doctor`. */
export function addDoctor(program: Command, withContext: WithContext): void {
  addCommand(program, 'doctor', 'describe each store for a bug report, with no conversation text')
    .option('-n, --limit <count>', "how many of each provider's newest sessions to read", parseCount, 5)
    .action((flags: CommonFlags & { limit: number }) =>
      withContext(flags, async ({ readers, set, home, out, signal }) => {
        const providers: Survey[] = [];
        for (const reader of readers) providers.push(await survey(reader, { set, home, limit: flags.limit, signal }));

        const about = { turntail: manifest.version, node: process.versions.node, platform: process.platform };
        if (flags.json) return out.print(plainJson({ ...about, providers }));
        await out.print(`turntail ${about.turntail}, Node ${about.node}, ${about.platform}`);
        for (const provider of providers) await out.print(`\n${section(provider, out.paint)}`);
      }),
    );
}

function section(found: Survey, paint: Paint): string {
  const counted = ({ code, count }: Survey['problems'][number]) => `${code} (${count})`;
  const rows = {
    roots: found.roots.map(({ path, exists }) => (exists ? path : `${path} (absent)`)),
    sessions: [found.sessions ? `${found.sessions} found, ${found.read} read` : 'none'],
    versions: found.versions,
    records: found.recordTypes,
    problems: [
      ...found.problems.map(counted),
      ...found.sideFiles.map((file) => `side file ${file.name}: ${counted(file)}`),
    ],
  };
  const lines = Object.entries(rows)
    .filter(([, values]) => values.length > 0)
    .map(([label, values]) => `  ${paint.dim(label.padEnd(10))}${plainLine(values.join(', '))}`);
  return [`${paint.cyan(found.provider)} (${found.name})`, ...lines].join('\n');
}
