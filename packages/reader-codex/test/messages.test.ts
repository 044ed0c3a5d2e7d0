import { HIDDEN } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import {
  answered,
  completed,
  ended,
  entriesOf,
  event,
  header,
  ID,
  item,
  ran,
  rollout,
  said,
  started,
} from './rollout.ts';

const textsOf = async (...records: object[]) => (await entriesOf(...records)).map(({ text }) => text);

describe('prompts', () => {
  const contexts = [
    `# Context from my IDE setup:\n\n## Active selection of the file:\n## My request for Codex:\n${HIDDEN}`,
    `\n# Files mentioned by the user:\n\n## a.png: /tmp/${HIDDEN}.png\n`,
    `## Code review guidelines:\r\n${HIDDEN}\r`,
    `# A section of a later release:\n${HIDDEN}`,
    `# Open LaTeX document\n${HIDDEN}`,
    `<in-app-browser-context source="ambient-ui-state">\n${HIDDEN}\n</in-app-browser-context>`,
    `<page-comment-context>\n${HIDDEN}\n</page-comment-context>`,
    `{"context":"${HIDDEN}"}\n`,
  ];

  test.each(contexts)('shows only the request after %j', async (context) => {
    for (const heading of ['## My request for Codex:', '## My request:']) {
      const { reader } = rollout(header(), said(`${context}\n${heading}\nFix it.\n`));
      expect((await reader.page(ID)).entries).toMatchObject([{ text: 'Fix it.' }]);
      expect(await reader.session(ID)).toMatchObject({ title: 'Fix it.' });
    }
  });

  test.each([
    'What does ## My request for Codex: mean?',
    'The log has this:\n## My request for Codex:\nWhy?',
    '# Background\nA shop.\n\n## My request:\nAdd tax.',
    '# Selected text:\nis a heading that I want',
    '<skill> is a tag. What is it for?',
    '<environment_context>x</environment_context>\nWhy is this in my log?',
    'Explain this:\n<heartbeat>x</heartbeat>',
    '# AGENTS.md instructions are too long',
    'Automation: is it worth it?',
    'Generate a file named AGENTS.md that serves as a contributor guide for this repository. Keep it short.',
  ])('keeps %j, which only mentions a marker', async (text) => {
    expect(await textsOf(said(text))).toEqual([text]);
  });

  test.each([
    `<hook_prompt hook_run_id="1">${HIDDEN}</hook_prompt>`,
    `<heartbeat>\n<automation_id>${HIDDEN}</automation_id>\n</heartbeat>`,
    `<codex_delegation><source_thread_id>a</source_thread_id><input>${HIDDEN}</input></codex_delegation>`,
    `<subagent_notification>${HIDDEN}</subagent_notification>`,
    `<codex_internal_context source="goal">${HIDDEN}</codex_internal_context>`,
    `<user_action>${HIDDEN}</user_action>\n`,
    `# AGENTS.md instructions for /srv/app\n\n<INSTRUCTIONS>\n${HIDDEN}\n</INSTRUCTIONS>`,
    `# Context from my IDE setup:\n\n## Active file: ${HIDDEN}`,
    `<realtime_delegation>\n  <source>transcript_tail_flush</source>\n  <input>${HIDDEN}</input>\n</realtime_delegation>`,
    'Warning: apply_patch was requested via shell. Use the apply_patch tool instead of exec_command.',
  ])('takes %j for neither a prompt nor a title', async (text) => {
    const { reader } = rollout(header(), said(text), said('Hello'));
    expect((await reader.page(ID)).entries).toMatchObject([{ text: 'Hello' }]);
    expect(await reader.session(ID)).toMatchObject({ title: 'Hello' });
  });

  test.each([
    ['Automation: Daily\nAutomation ID: d\nAutomation memory: m.md\nLast run: never\n\nCheck stock.', 'Check stock.'],
    [
      '<send_user_message_question_reply>\n[{"question":"Who?","answer":"DHL"}]\n</send_user_message_question_reply>',
      'DHL',
    ],
    [
      `<realtime_delegation>\n  <input>a &lt; b</input>\n  <transcript_delta>${HIDDEN}</transcript_delta>\n</realtime_delegation>`,
      'a < b',
    ],
    [
      'Generate a file named AGENTS.md that serves as a contributor guide for this repository.\nRepository Guidelines',
      '/init',
    ],
  ])('reads %j as what the person did', async (stored, typed) => {
    expect(await textsOf(said(stored))).toEqual([typed]);
  });

  test('shows the comments on a diff that come without a request, and marks attachments', async () => {
    const comments = '## User Comment 1\nFile: a.js\nComment:\nRename this\n\n## Comment 2 (b.js:4)\nDrop this\n';
    const caption = 'The next image shows the page at the time of Comment 1.';
    expect(await entriesOf(said(`\n# Diff comments:\n\n${comments}\n## My request:\n\n${caption}`))).toMatchObject([
      { text: 'Rename this\n\nDrop this', omitted: ['attachment'] },
    ]);
  });

  test("passes over another thread's message that is stored as an output", async () => {
    const output = `<codex_delegation>${HIDDEN}</codex_delegation>`;
    expect(await entriesOf(item('function_call_output', { name: 'send_message_to_thread', output }))).toEqual([]);
  });
});

describe('commands', () => {
  const goal = (status: string, turnId?: string, objective = 'Pass the tests') =>
    event('thread_goal_updated', { turnId, goal: { objective, status, createdAt: 1 } });

  test('gives /goal once, and titles the thread with it', async () => {
    const records = [goal('active'), started, answered('On it'), goal('active', 't'), ended, goal('active')];
    expect(await textsOf(...records)).toEqual(['/goal Pass the tests', 'On it']);
    expect(await rollout(header(), ...records).reader.session(ID)).toMatchObject({ title: '/goal Pass the tests' });
  });

  test('gives a goal that is resumed or changed', async () => {
    expect(await textsOf(goal('active'), goal('paused'), goal('active'), goal('active', undefined, 'Ship'))).toEqual([
      '/goal Pass the tests',
      '/goal resume',
      '/goal Ship',
    ]);
  });

  test('gives no prompt for a goal that the model set', async () => {
    expect(await textsOf(said('Go'), goal('active', 't'), answered('Yes'))).toEqual(['Go', 'Yes']);
  });

  test('gives a goal once when the app also sends it as a prompt, before or after', async () => {
    const prompt = said('/goal Pass the tests');
    expect(await textsOf(goal('active'), started, prompt, answered('Yes'))).toEqual(['/goal Pass the tests', 'Yes']);
    expect(await textsOf(started, prompt, answered('Yes'), goal('active'))).toEqual(['/goal Pass the tests', 'Yes']);
  });

  const review = event('entered_review_mode', { user_facing_hint: 'current changes' });
  const place = { absolute_file_path: '/srv/a.js', line_range: { start: 4 } };
  const review_output = {
    overall_explanation: 'One bug.',
    findings: [{ title: 'Tax', body: 'Twice.', code_location: place }],
  };

  test("gives /review in place of the reviewer's instructions, and its findings once", async () => {
    const records = [review, started, said(HIDDEN), event('exited_review_mode', { review_output })];
    expect(await textsOf(...records, ended)).toEqual([
      '/review current changes',
      'One bug.\n\n- Tax (/srv/a.js:4)\n  Twice.',
    ]);
    expect(await textsOf(...records, answered('One bug.'), ended)).toEqual(['/review current changes', 'One bug.']);
    expect(await textsOf(completed('EnteredReviewMode', { target: { instructions: 'the tax' } }))).toEqual([
      '/review the tax',
    ]);
  });

  test('rolls back /review with its turn', async () => {
    const rollback = event('thread_rolled_back', { num_turns: 1 });
    expect(await textsOf(said('One'), review, started, said(HIDDEN), ended, rollback)).toEqual(['One']);
  });

  test("gives a ! command once, from its event or else from the model's copy", async () => {
    const text = `<user_shell_command>\n<command>\nmake\n</command>\n<result>${HIDDEN}</result>\n</user_shell_command>`;
    const copy = item('message', { role: 'user', content: [{ type: 'input_text', text }] });
    expect(await textsOf(copy)).toEqual(['!make']);
    expect(await textsOf(ran('1', 'completed', { source: 'user_shell' }), copy)).toEqual(['!make']);
  });
});

describe('replies', () => {
  test.each([
    ['Done.\n\n::git-stage{cwd="C:\\a\\"} ::git-push{cwd="/a" branch="b/{c}"}', 'Done.'],
    ['Done. ::git-commit{cwd="/a"}', 'Done.'],
    ['Done.\r\n::inbox-item{title="A" summary="B"}\r\n::archive-thread{}\r\nBye.', 'Done.\r\nBye.'],
    ['Fixed.:codex-annotation{index="1"}', 'Fixed.'],
    ['Done.\n<oai-mem-citation>\nMEMORY.md:1\n</oai-mem-citation>', 'Done.'],
    ['::code-comment{title="Tax" body="It is \\"twice\\"." file="/a.js" start=4}', '- Tax (/a.js:4)\n  It is "twice".'],
  ])('leaves the directives out of %j', async (stored, shown) => {
    expect(await textsOf(answered(stored))).toEqual([shown]);
  });

  test.each([
    'Write `::git-stage{cwd="/a"}` last.',
    '```\n::git-stage{cwd="/a"}\n```\n',
    '::before{content: ""}',
    'std::pair{a=1}',
  ])('keeps %j', async (text) => {
    expect(await textsOf(answered(text))).toEqual([text]);
  });
});
