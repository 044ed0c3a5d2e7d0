// The sessions that `npm start` shows: a day's work in every state, and a month of earlier work for the usage page.
import {
  type CreateWriter,
  play,
  prompt,
  reply,
  tool,
  type WriterContext,
  writerContext,
} from '@turntail/testing/script';
import { codexWriter } from '../codex.ts';
import { geminiWriter } from '../gemini.ts';
import { piWriter } from '../pi.ts';
import { type About, type ClaudeLog, claudeLog } from './claude-log.ts';
import {
  callSiteSurvey,
  EARLIER,
  roundingFix,
  routerUpgrade,
  SCRIPTED,
  type Scripted,
  sessionStore,
  webhookRetries,
} from './stories.ts';

const WRITERS: Record<Scripted['provider'], CreateWriter> = { codex: codexWriter, pi: piWriter, gemini: geminiWriter };
const CHECKS = ['git status --short', 'npm run lint', 'npm test', 'git diff --stat'];
const MINUTES_A_DAY = 1440;
const STEP_MS = 7000;

/** The writers' requests have a few hundred tokens, where real ones have tens of thousands. */
const TOKEN_SCALE = 130;
const TOKEN_FIELD = /_tokens$|^(input|output|cached|total|cacheRead|cacheWrite)$/;

/** Writes the tour's sessions into a home. Each call of the function that it returns adds a step to the one that is live. */
export function writeTour(home: string): () => void {
  let seed = 0;

  /** A context whose clock starts some minutes ago, and never passes the present. */
  function contextOf(project: string, minutesAgo: number): WriterContext {
    let time = Date.now() - minutesAgo * 60_000;
    function now(): Date {
      time = Math.min(time + STEP_MS, Date.now());
      return new Date(time);
    }
    return { ...writerContext(home, { cwd: `/home/dev/${project}`, seed: seed++ }), now };
  }

  function writeClaude(project: string, minutesAgo: number, about: About, story: (log: ClaudeLog) => void): void {
    const context = contextOf(project, minutesAgo);
    story(claudeLog(context, about));
    context.disk.flush();
  }

  function writeScripted({ provider, project, branch, minutesAgo, script }: Scripted): void {
    const context = contextOf(project, minutesAgo);
    const { disk } = context;
    const lifelike = (key: string, value: unknown) => {
      if (typeof value === 'number' && TOKEN_FIELD.test(key)) return value * TOKEN_SCALE;
      // Codex names the branch in its first record, beside its instructions.
      const isHeader = key === 'payload' && 'base_instructions' in (value as object);
      return isHeader ? { ...(value as object), git: { branch } } : value;
    };
    const append = (path: string, data: string | Uint8Array) =>
      disk.append(path, path.endsWith('.jsonl') ? `${JSON.stringify(JSON.parse(String(data), lifelike))}\n` : data);
    play(WRITERS[provider]({ ...context, disk: { ...disk, append } }), context, script);
    disk.flush();
  }

  for (const [index, [project, title, ending]] of EARLIER.entries()) {
    const minutesAgo = (1 + Math.floor(index * 1.3)) * MINUTES_A_DAY;
    const commands = Array.from({ length: 6 + ((index * 7) % 13) }, (_, step) => CHECKS[step % CHECKS.length] ?? '');
    const branch = title.toLowerCase().replace(/ .* /, '-');
    const provider = (['codex', undefined, 'pi', undefined, 'codex', undefined, 'gemini'] as const)[index % 7];
    if (provider) {
      const script = [prompt(title), ...commands.map((command) => tool({ command, output: 'ok' })), reply(ending)];
      writeScripted({ provider, project, branch, minutesAgo: minutesAgo + (index % 2) * MINUTES_A_DAY, script });
      continue;
    }
    writeClaude(project, minutesAgo, { title, branch, model: index % 3 ? 'claude-opus-4-6' : undefined }, (log) => {
      log.prompt(`${title}.`);
      for (const command of commands) log.run(command, 'ok');
      log.reply(ending);
    });
  }
  SCRIPTED.forEach(writeScripted);
  writeClaude(
    'storefront',
    26,
    { title: 'Fix the one-cent error in coupon totals', branch: 'fix/coupon-rounding', model: 'claude-opus-4-6' },
    roundingFix,
  );
  writeClaude('storefront', 14, { title: 'Upgrade the router to version 7', branch: 'router-7' }, routerUpgrade);
  writeClaude('api', 5, { title: 'Keep people signed in across deploys', branch: 'durable-sessions' }, sessionStore);

  const context = contextOf('api', 0);
  const branch = 'webhook-retries';
  const log = claudeLog({ ...context, now: () => new Date() }, { title: 'Retry failed webhooks with backoff', branch });
  const subagent = { id: 'a3f1c07be52d94e68', kind: 'Explore', parent: log.id };
  writeClaude(
    'api',
    1,
    { title: 'Survey webhook call sites', branch, model: 'claude-haiku-4-5', subagent },
    callSiteSurvey,
  );
  const live = webhookRetries(log, subagent.id);
  function step(): void {
    live.next();
    context.disk.flush();
  }
  step();
  return step;
}
