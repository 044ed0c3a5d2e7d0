// What is said in the tour's sessions. The projects are made up.
import { type Action, edit, prompt, reply, tool } from '@turntail/testing/script';
import type { ClaudeLog } from './claude-log.ts';

const green = (text: string) => `\x1b[32m${text}\x1b[39m`;
const red = (text: string) => `\x1b[31m${text}\x1b[39m`;
const passed = (file: string, count: number) =>
  ` ${green('✓')} ${file} (${count} tests)\n\n Test Files  ${green('1 passed')} (1)\n      Tests  ${green(`${count} passed`)} (${count})`;

/** A finished fix, with a failing test, diffs and a summary. */
export function roundingFix(log: ClaudeLog): void {
  log.prompt(
    'Orders with a coupon are sometimes a cent off from what the payment provider charges. Find out why and fix it.',
  );
  log.read(
    'src/cart/totals.ts',
    "import { TAX_RATE } from './tax';\nimport type { Cart, Totals } from './types';",
    'I’ll start with how the totals are worked out.',
  );
  log.run(
    'npx vitest run src/cart',
    ` ${red('✗')} totals › rounds tax once for the order\n   ${red('AssertionError: expected 6479 to be 6478')}\n\n      Tests  ${red('1 failed')} | ${green('23 passed')} (24)`,
    { exitCode: 1 },
  );
  log.edit(
    'src/cart/totals.ts',
    14,
    ` export function totalsOf({ lines, coupon }: Cart): Totals {
   const subtotal = sum(lines.map((line) => line.cents * line.count));
-  const discount = subtotal * (coupon?.rate ?? 0);
-  const tax = sum(lines.map((line) => Math.round(line.cents * TAX_RATE)));
+  const discount = Math.round(subtotal * (coupon?.rate ?? 0));
+  // The provider rounds once for the order, after the discount.
+  const tax = Math.round((subtotal - discount) * TAX_RATE);
   return { subtotal, discount, tax, total: subtotal - discount + tax };
 }`,
    'Tax is rounded on each line and before the discount, while the provider rounds once, after it.',
  );
  log.edit(
    'src/cart/totals.test.ts',
    58,
    ` });
+
+test('a coupon never leaves a fraction of a cent', () => {
+  expect(totalsOf(cart([1999], { rate: 0.15 })).discount).toBe(300);
+});`,
  );
  log.run('npx vitest run src/cart', passed('src/cart/totals.test.ts', 25));
  log.reply(
    'Fixed. `totalsOf` now rounds the discount, and then rounds the tax **once for the order**, as the provider does. All 25 cart tests pass.',
  );
}

/** A question that waits for its answer. */
export function sessionStore(log: ClaudeLog): void {
  log.prompt('People get signed out whenever we deploy. Move the login sessions out of process memory.');
  log.read('src/auth/session.ts', 'const sessions = new Map<string, Session>();');
  log.run('grep -n "image:" docker-compose.yml', '4:    image: postgres:17\n15:    image: redis:7');
  const options = [
    {
      label: 'Redis',
      description: 'Already runs for the job queue. Expiry is built in, and a flush signs everyone out.',
    },
    { label: 'Postgres', description: 'Survives anything, at the cost of one more query for each request.' },
    { label: 'Signed cookies', description: 'No storage at all, but a session cannot be revoked.' },
  ];
  const questions = [{ question: 'Where should login sessions be stored?', header: 'Store', options }];
  log.start(
    'AskUserQuestion',
    { questions },
    'They live in a `Map`, so each restart loses them. There are three good places for them.',
  );
}

/** A turn that a rate limit has ended. */
export function routerUpgrade(log: ClaudeLog): void {
  log.prompt('Upgrade the router to version 7 and fix whatever breaks.');
  log.run('npm install react-router@7', 'added 2 packages, removed 3 packages, and changed 1 package in 4s');
  log.edit(
    'src/routes.tsx',
    1,
    `-import { createBrowserRouter, json } from 'react-router-dom';
+import { createBrowserRouter } from 'react-router';
 import { Layout } from './layout';`,
    'The package has a new name, and `json` is gone. 14 of 31 routes are done.',
  );
  log.hitRateLimit();
}

/** The subagent of `webhookRetries`. */
export function callSiteSurvey(log: ClaudeLog): void {
  log.prompt('Find every place that sends a webhook, and say which ones are safe to repeat.');
  log.run('grep -rn "sendWebhook(" src', 'src/orders/paid.ts:41\nsrc/orders/refunded.ts:27\nsrc/stock/low.ts:12');
  log.reply('Three call sites. All of them send an event id, so a repeat is safe.');
}

/** Work that goes on for as long as the tour does. Each `yield` is a pause. */
export function* webhookRetries(log: ClaudeLog, subagent: string): Generator<void> {
  const steps = ['Find where webhooks are sent', 'Retry with backoff', 'Test the schedule', 'Run it under load'];
  log.prompt(
    'A webhook is lost if the customer’s server is down for a moment. Retry with backoff, and give up after a day.',
  );
  log.plan(steps, 0);
  const report = 'Three call sites, all safe to repeat.';
  log.start('Agent', { description: 'Survey webhook call sites', subagent_type: 'Explore' })({
    output: report,
    details: {
      status: 'completed',
      agentId: subagent,
      totalDurationMs: 21_400,
      content: [{ type: 'text', text: report }],
    },
  });
  log.edit(
    'src/webhooks/send.ts',
    22,
    ` export async function sendWebhook(hook: Hook, attempt = 0) {
   const response = await post(hook.url, hook.body);
-  if (!response.ok) log.warn('webhook failed', hook.id);
+  if (response.ok) return;
+  if (attempt >= MAX_ATTEMPTS) return log.warn('webhook given up', hook.id);
+  await queue.add({ hook, attempt: attempt + 1 }, { delay: backoff(attempt) });
 }`,
    'Each delivery has an event id, so it is safe to send again. I’ll put failures back on the queue:\n\n```ts\nconst backoff = (attempt: number) => Math.min(2 ** attempt * 30_000, 4 * HOUR);\n```',
  );
  log.plan(steps, 2);
  const endTests = log.start('Bash', { command: 'npx vitest run src/webhooks' });
  yield;
  endTests({ output: passed('src/webhooks/send.test.ts', 12) });
  log.plan(steps, 3);
  for (let round = 1; ; round++) {
    const [command, count] = [`npm run load -- --webhooks --seed ${round}`, 2000 + ((round * 137) % 900)];
    const endRound = log.start(
      'Bash',
      { command },
      round === 1 ? 'The tests pass. Now under load, with a receiver that drops a third of its requests.' : undefined,
    );
    yield;
    endRound({ output: `${green(`${count} delivered`)}, ${Math.round(count * 0.49)} retries, 0 lost` });
  }
}

/** A session that a script tells. */
export interface Scripted {
  provider: 'codex' | 'pi' | 'gemini';
  project: string;
  branch?: string;
  minutesAgo: number;
  script: Action[];
}

/** Today's sessions of other agents. */
export const SCRIPTED: Scripted[] = [
  {
    provider: 'codex',
    project: 'pipeline',
    branch: 'faster-import',
    minutesAgo: 2,
    script: [
      prompt('Speed up the nightly product import'),
      tool({
        command: 'python -m cProfile -s cumtime importer.py sample.csv',
        output: '48211 calls  41.7s  db.py:88(insert_row)',
      }),
      edit(
        'importer.py',
        '    for row in rows:\n        db.insert_row("products", row)',
        '    for batch in batched(rows, 1000):\n        db.insert_rows("products", batch)',
      ),
      tool({ command: 'pytest tests/test_import.py --durations=5' }),
    ],
  },
  {
    provider: 'pi',
    project: 'handbook',
    minutesAgo: 95,
    script: [
      prompt('Document the rate limits of the public API'),
      tool({
        command: 'grep -n "limit" ../api/config/limits.yml',
        output: '2:  read: { limit: 600 }\n3:  write: { limit: 60 }',
      }),
      edit('docs/limits.md', 'Requests are limited.', 'Requests are limited for each API key, by the minute.'),
      reply(
        'The page now gives both limits.\n\n| Requests | Each minute | When exceeded |\n| --- | --- | --- |\n| Reads | 600 | `429`, with `Retry-After` |\n| Writes | 60 | `429`, with `Retry-After` |',
      ),
    ],
  },
  {
    provider: 'gemini',
    project: 'storefront',
    minutesAgo: 200,
    script: [
      prompt('Why is the product page slow on phones?'),
      tool({ command: 'du -h public/hero/*', output: '2.9M\tpublic/hero/winter.png' }),
      reply('The hero image is a 2.9 MB PNG. As an AVIF at the width of a phone it would be about 60 KB.'),
    ],
  },
];

/** Earlier work, from which the usage page gets its days: a project, a prompt and how it ended. */
export const EARLIER = [
  ['api', 'Paginate the orders endpoint with cursors', 'Orders now page by cursor, and the old offset still works.'],
  [
    'storefront',
    'Make the checkout form usable by keyboard',
    'Each field has a label, and the focus moves to the first error.',
  ],
  [
    'pipeline',
    'Drop duplicate rows from the supplier feed',
    'Rows are now matched by SKU. That removed 412 duplicates.',
  ],
  [
    'api',
    'Find the flaky test in the refunds suite',
    'It compared two clocks. It has passed 200 times in a row since.',
  ],
  ['storefront', 'Add a dark theme to the account pages', 'The account pages follow the system theme.'],
  ['handbook', 'Write the runbook for restoring a backup', 'The runbook has seven steps, each tried on staging.'],
  ['api', 'Index the slow query on order history', 'With an index on customer and date, it takes 6 ms.'],
  ['storefront', 'Split the vendor bundle', 'The first page now loads 140 KB less.'],
  ['pipeline', 'Alert when the stock sync falls behind', 'An alert fires once the sync is 15 minutes late.'],
  ['api', 'Validate addresses before a label is bought', 'A bad address is now refused with the field at fault.'],
  ['storefront', 'Remember the cart across devices', 'Carts are merged at sign-in.'],
  ['api', 'Move uploads to signed URLs', 'Uploads go straight to storage.'],
  ['pipeline', 'Convert supplier prices to cents', 'Prices are whole cents from the first step on.'],
  ['storefront', 'Show delivery dates on the product page', 'The page shows a date for the visitor’s region.'],
  ['handbook', 'Fix the broken links in the API reference', 'All 38 are fixed, and CI now checks links.'],
  ['api', 'Add an audit log for admin actions', 'Each admin action is logged with who did it.'],
  ['storefront', 'Translate the order emails into German', 'All six emails are translated.'],
  [
    'pipeline',
    'Backfill last year’s sales into the warehouse',
    'The backfill is done, and its totals match the ledger.',
  ],
  ['api', 'Expire unused API keys', 'A key expires after 180 days without use.'],
  ['storefront', 'Replace the date picker with the native one', 'That removes one dependency and 31 KB.'],
  ['api', 'Return problem details for every error', 'All errors now share one shape.'],
  ['storefront', 'Lazy-load the reviews', 'Reviews load when they scroll into view.'],
] as const;
