// What Gemini CLI, Qwen Code and Copilot CLI were billed. In the recorded cases, request n had 5200 + 137n tokens in.
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { tempHome } from '@turntail/testing';
import { expect, test } from 'vitest';
import { PROVIDERS, spend } from '../src/index.ts';

test.each([
  ['gemini', 'branch', 'rewound turns', 7],
  ['gemini', 'subagent', "a subagent's requests", 6],
  ['gemini', 'v022-upgraded', 'three copies of a session once', 7],
  ['qwen', 'branch', 'rewound turns', 7],
  ['qwen', 'compact', "a summary's request", 7],
  ['qwen', 'resume', "a fork's copies once", 3],
  ['qwen', 'subagent', "a subagent's requests once", 6],
  ['copilot', 'compact', "a summary's request", 7],
  ['copilot', 'resume', "a fork's copies once", 4],
  ['copilot', 'subagent', "a subagent's requests once", 6],
  ['copilot', 'v1024-subagent', 'the totals of an older release', 6],
])('%s/%s counts %s', async (provider, name, _, requests) => {
  const home = tempHome(new URL(`../../../fixtures/${provider}/${name}/home`, import.meta.url));
  const { total } = await spend(PROVIDERS[provider]({ home }));
  const sum = (first, step) => first * requests + (step * requests * (requests + 1)) / 2;
  expect(total).toMatchObject({ requests, usage: { input: sum(5200, 137), output: sum(41, 7) } });
});

test.each([
  ['start again', 1],
  ['go on', 3],
])("Copilot's totals count once where they %s after a resume", async (_, count) => {
  const [home, id] = [tempHome(), '963729b6-7990-4a5c-b84a-ca1a3b75d5f4'];
  const response = ['assistant.message', { content: 'Done', outputTokens: 10 }];
  const exit = (count) => [
    'session.shutdown',
    { modelMetrics: { m: { requests: { count }, usage: { inputTokens: 100 * count, outputTokens: 10 * count } } } },
  ];
  const resume = ['session.resume', {}];
  // The last run has not ended, so only its output is known.
  const events = [
    ['session.start', { sessionId: id }],
    response,
    response,
    exit(2),
    resume,
    response,
    exit(count),
    resume,
    response,
  ];
  const folder = join(home, '.copilot', 'session-state', id);
  mkdirSync(folder, { recursive: true });
  for (const [index, [type, data]] of events.entries()) {
    appendFileSync(join(folder, 'events.jsonl'), `${JSON.stringify({ type, data, id: `e${index}` })}\n`);
  }
  expect((await spend(PROVIDERS.copilot({ home }))).total).toMatchObject({
    requests: 4,
    usage: { input: 300, output: 40 },
  });
});

test.each(['v0-flat', 'v0-history'])('says that Copilot kept no counts in %s', async (name) => {
  const home = tempHome(new URL(`../../../fixtures/copilot/${name}/home`, import.meta.url));
  expect(await spend(PROVIDERS.copilot({ home }))).toMatchObject({
    total: { uncounted: 4 },
    caveats: [{ code: 'no_counts' }],
  });
});
