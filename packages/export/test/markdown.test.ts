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

test('lets no text close a fence, forge a heading, or become HTML or an image', () => {
  const pieces = ['`', '```', '````', '~~~', '\n', '\r', '\n\n', '    ', '\t', '## User', '> ', '- ', '\\', 'a', '==='];
  const active = ['<script>', '<!--', '<img src=x>', '![a](b)', '![a]', '[a]: b'];
  const hostile = fc.string({ unit: fc.constantFrom(...pieces, ...active), maxLength: 12 });
  const parser = new MarkdownIt({ html: true });

  const holds = async (prompt, text, name, output) => {
    const printed = `x${output}x`;
    const tools = [call({ name, title: text, input: { text }, plan: [{ text, status: 'done' }], output: printed })];
    const entries = [
      { role: 'user', text: `${prompt}x` },
      { role: 'assistant', text, reasoning: prompt, tools },
      { role: 'notice', kind: 'command', text: name },
      { role: 'user', text: 'Last' },
    ];
    const tokens = parser.parse(await markdown(entries, { ...SESSION, title: name, cwd: text }), {});
    const outer = tokens.filter(({ level }) => level === 0);
    const headings = outer.filter(({ type }) => type === 'heading_open').map(({ tag }) => tag);
    expect(headings).toEqual(['h1', 'h2', 'h2', 'h3', 'h2']);
    const fences = outer.filter(({ type }) => type === 'fence').map(({ content }) => content);
    expect(fences).toContain(`${printed.replace(/\r\n?/g, '\n')}\n`);
    const types = tokens.flatMap((token) => [token, ...(token.children ?? [])]).map(({ type }) => type);
    expect(types.filter((type) => /html|image/.test(type))).toEqual([]);
  };
  return fc.assert(fc.asyncProperty(hostile, hostile, hostile, hostile, holds), { seed: 1, numRuns: 400 });
});
