import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { toMarkdown } from '../src/markdown.ts';

const SESSION = { provider: 'pi', id: 's', title: 'Fix *the* cart', updatedAt: '2026-01-01T00:00:00.000Z' };
const call = (more) => ({ id: 'c', name: 'bash', kind: 'execute', title: 'ls', status: 'ok', input: null, ...more });

async function markdown(entries, session = SESSION) {
  let text = '';
  for await (const chunk of toMarkdown(session, entries)) text += chunk;
  return text;
}

test('reads as a conversation', async () => {
  const asked = call({ name: 'ask', title: 'ask', questions: [{ question: 'Tea?', options: ['Yes'], answer: 'Yes' }] });
  const text = await markdown([
    { role: 'user', text: 'List it', omitted: ['image'] },
    { role: 'assistant', text: '', tools: [call({ input: { command: 'ls' }, status: 'error', output: 'No' })] },
    { role: 'assistant', text: 'Use `Set<T>`.\n\n**Done**', tools: [asked] },
    { role: 'notice', kind: 'command', text: '/compact' },
  ]);
  expect(text.split('\n\n')).toEqual([
    '# Fix \\*the\\* cart',
    '- Agent: `pi`\n- Session: `s`\n- Updated: `2026-01-01T00:00:00.000Z`',
    '## User',
    '> List it',
    '*Left out or cut short: image.*',
    '## Assistant',
    '### bash `ls` (error)',
    'Output:',
    '```text\nNo\n```',
    '> Use `Set<T>`.\n>\n> **Done**',
    '### ask',
    '- Question: Tea?\n  - Option: Yes\n  - Answer: Yes',
    '*Command:* `/compact`\n',
  ]);
});

test('shows what a call changed and how it ended', async () => {
  const changes = [
    { path: '/a.js', op: 'update', diff: '@@ -1,1 +1,1 @@\n-1\n+2\n', added: 1, removed: 9, omitted: ['diff'] },
    { path: '/b.js', op: 'move', to: '/c.js' },
  ];
  const tools = [
    call({ name: 'edit', kind: 'edit', title: 'edit', input: { old: '1', new: '2' }, changes }),
    call({ status: 'error', exitCode: 2, durationMs: 1500 }),
  ];
  const text = await markdown([
    { role: 'assistant', text: '', tools },
    { role: 'notice', kind: 'command', text: '!pwd', output: '/shop' },
    { role: 'notice', kind: 'error', text: 'It failed', reason: 'auth' },
    { role: 'user', text: '', images: [{ mediaType: 'image/png', bytes: 70 }] },
  ]);
  expect(text.split('\n\n').slice(3)).toEqual([
    '### edit',
    'Update `/a.js` (+1 -9)',
    '```diff\n@@ -1,1 +1,1 @@\n-1\n+2\n```',
    '*Left out or cut short: diff.*',
    'Move `/b.js` to `/c.js`',
    '### bash `ls` (error, exit code 2, 1.5 s)',
    '*Command:* `!pwd`',
    'Output:',
    '```text\n/shop\n```',
    '*It failed* (auth)',
    '## User',
    '*Images:* `image/png` of 70 bytes\n',
  ]);
});

test('lets no text close a fence, forge a heading, or become HTML or an image', () => {
  const pieces = ['`', '```', '````', '~~~', '\n', '\r', '\n\n', '    ', '\t', '## User', '> ', '- ', '\\', 'a', '==='];
  const active = ['<script>', '<!--', '<img src=x>', '![a](b)', '![a]', '[a]: b'];
  const hostile = fc.string({ unit: fc.constantFrom(...pieces, ...active), maxLength: 12 });
  const parser = new MarkdownIt({ html: true });

  const holds = async (prompt, text, name, output) => {
    const printed = `x${output}x`;
    const changes = [{ path: text, op: 'move', to: name, diff: `+${printed}` }];
    const plan = [{ text, status: 'done' }];
    const tools = [call({ name, title: text, input: { text }, plan, changes, output: printed })];
    const entries = [
      { role: 'user', text: `${prompt}x` },
      { role: 'assistant', text, reasoning: prompt, tools },
      { role: 'notice', kind: 'command', text: name, output: `!${printed}` },
      { role: 'user', text: 'Last' },
    ];
    const tokens = parser.parse(await markdown(entries, { ...SESSION, title: name, cwd: text }), {});
    const outer = tokens.filter(({ level }) => level === 0);
    const headings = outer.filter(({ type }) => type === 'heading_open').map(({ tag }) => tag);
    expect(headings).toEqual(['h1', 'h2', 'h2', 'h3', 'h2']);
    const fences = outer.filter(({ type }) => type === 'fence').map(({ content }) => content);
    for (const sign of ['', '+', '!']) expect(fences).toContain(`${sign}${printed.replace(/\r\n?/g, '\n')}\n`);
    const types = tokens.flatMap((token) => [token, ...(token.children ?? [])]).map(({ type }) => type);
    expect(types.filter((type) => /html|image/.test(type))).toEqual([]);
  };
  return fc.assert(fc.asyncProperty(hostile, hostile, hostile, hostile, holds), { seed: 1, numRuns: 400 });
});
