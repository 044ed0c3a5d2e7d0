import { appendFileSync } from 'node:fs';
import { editsCase } from '../shared/edits-case.js';
import { forkCase } from '../shared/fork-case.js';
import { HOME, packageOf, put } from '../shared/home.js';
import * as s from '../shared/scenarios/index.js';
import { live, liveInTerminal } from './live.js';

async function slash(r) {
  await r.turn('Hi.', s.say('Hello.'));
  await r.agent.request('bash', { command: 'wc -l stock.csv' });
  await r.agent.request('bash', { command: 'echo only-for-me', excludeFromContext: true });
  await r.agent.send('/note');
  await r.turn('Review cart.js for bugs.', s.say('No bugs found.'), { typed: '/review cart.js' });
  await r.turn('/skill:pricing price the teapot', s.say('The teapot costs 1999 cents.'));
}

async function addCommands(r) {
  put(`${HOME}/.pi/agent/prompts/review.md`, 'Review $1 for bugs.');
  put(
    `${HOME}/.pi/agent/skills/pricing/SKILL.md`,
    '---\nname: pricing\ndescription: Pricing rules\n---\nCANARY_SKILL Round to cents.\n',
  );
  // Pi looks for them as it starts.
  await r.agent.stop();
  r.session.id = await r.agent.create();
}

async function steerOvertakesQueue(r) {
  const slow = s.gate(r, 'checks', { outputHas: 'finished' });
  await r.prompt('Run the checks.', [{ text: 'Running.', tools: [slow.call] }]);
  r.script('Also mention the stock.', s.say('Checks passed; four teapots in stock.'));
  r.script('Afterwards say goodbye.', s.say('Goodbye.'));
  await slow.started();
  await r.agent.send('Afterwards say goodbye.', { delivery: 'queue' });
  await r.agent.send('Also mention the stock.', { delivery: 'steer' });
  slow.release();
  await r.settle();
}

async function thinkHarder(r) {
  await r.agent.request('set_thinking_level', { level: 'high' });
  await r.turn('Are you sure?', s.say('Quite sure.'));
}

const overflow = (r) =>
  r.turn('Write that down for me.', [
    {
      status: 400,
      message:
        "This model's maximum context length is 200000 tokens. However, your messages resulted in 250000 tokens.",
    },
    { text: 'Noted: ten kettles.' },
  ]);

async function undoWithSummary(r) {
  await r.turn('CANARY_ABANDONED Make it 50 euros.', s.say('CANARY_ABANDONED That is steep.'));
  await r.agent.undo(1, true);
  r.drop(1);
  await r.turn('Make it 5 euros.', s.say('Five euros off.'));
}

async function nameThenUndoFirst(r) {
  await r.turn('CANARY_ABANDONED Rewrite it in Rust.', s.say('CANARY_ABANDONED That is a big job.'));
  await r.rename('Second thoughts');
  await r.undo(1);
  await r.turn('Keep it in JavaScript.', s.say('JavaScript stays.'));
}

async function forkBeforeSecondPrompt(r) {
  const { messages } = await r.agent.request('get_fork_messages');
  await r.agent.request('fork', { entryId: messages[1].entryId });
  r.begin(await r.agent.id(), r.session.turns.slice(0, 1));
  await r.turn('Make it a summer sale.', s.say('Ten percent off in June.'));
}

async function tornLine(r) {
  await r.turn('Is the shop open?', s.say('Until six.'));
  await r.agent.stop();
  appendFileSync(
    r.agent.file(),
    '{"type":"message","id":"0badf00d","message":{"role":"user","content":"CANARY_ABANDONED',
  );
  await r.restart();
  await r.turn('And tomorrow?', s.say('Until noon.'));
}

const hiddenError = (r) => r.turn('Now check the prices.', [{ status: 400, message: 'CANARY_ERROR invalid request' }]);

const addScout = () =>
  put(`${HOME}/.pi/agent/agents/scout.md`, '---\nname: scout\ndescription: Looks around\n---\nYou scout.\n');

async function image(r) {
  await r.turn('What is in this picture?', s.say('A single pixel.'), { picture: true });
  await r.turn('Compare it with the logo.', [
    { tools: [r.tool.read('logo.png', { outputHas: 'image' })] },
    { text: 'They are the same.' },
  ]);
}

export default {
  live,
  'live-terminal': liveInTerminal,
  'planned-fork': forkCase('pi'),
  edits: editsCase('pi', {}),
  basic: s.inOneSession('Three turns: unicode, thinking, parallel tools with one failure, search, edit, shell.', [
    s.basic,
  ]),
  resume: s.inOneSession('A second process continues the session.', [s.resume]),
  slash: s.inOneSession(
    'Shell escapes (! and !!), an extension command, a prompt template and a skill (both stored expanded; the template prompt is listed as displayed), then /new.',
    [addCommands, slash, s.clear],
  ),
  queued: s.inOneSession(
    'A follow-up and then a steering prompt typed during a tool; they are stored when delivered, the steering prompt first.',
    [steerOvertakesQueue],
  ),
  rename: s.inOneSession('Named twice; the last name wins and is not the last record.', [s.rename, thinkHarder]),
  compact: s.inOneSession('A manual compaction, then an automatic one after a context-overflow error.', [
    s.compact,
    overflow,
  ]),
  branch: s.inOneSession('Four /tree rewinds inside one file, the last with a branch summary.', [
    s.branch,
    undoWithSummary,
  ]),
  'branch-root': s.inOneSession(
    'The session is named, then rewound to before its first prompt: the name lies on the abandoned branch and still applies.',
    [nameThenUndoFirst],
  ),
  fork: s.inOneSession(
    '/clone, then /fork before the second prompt: each makes a new file that repeats the first turn under the same entry ids.',
    [s.fork, forkBeforeSecondPrompt],
  ),
  interrupt: s.inOneSession(
    'Esc during a tool (stored as an error result), Esc during a streamed reply (partial text kept), SIGKILL during a tool, then a resume.',
    [s.interrupt, s.killed, s.afterKill],
  ),
  'torn-line': s.inOneSession(
    'The script leaves half a line at the end, as a crash would; Pi resumes after it, so an unparsable line lies mid-file.',
    [tornLine],
  ),
  'provider-error': s.inOneSession('Two 400s that end their turns with no reply, a retried 503 and a non-zero exit.', [
    hiddenError,
    s.providerError,
  ]),
  'provider-retry': s.inOneSession(
    'A stream dropped mid-text and retried: the partial attempt stays in the file (stopReason error, then context_edit) and on screen, so it is a reply.',
    [s.droppedStream],
  ),
  denied: s.inOneSession(
    'Pi has no approvals of its own; an extension blocks a call the person refused, and it is stored as an ordinary error result, so the status is error.',
    [s.denied],
  ),
  subagent: s.inOneSession(
    "Pi's bundled example subagent extension: the child has no file; its whole transcript is in the tool result's details.",
    [addScout, s.subagent],
    { flags: ['-e', `${packageOf('pi')}/examples/extensions/subagent/index.ts`] },
  ),
  image: s.inOneSession('An image attached to a prompt and one returned by the read tool, both inline base64.', [
    image,
  ]),
  'big-output': s.inOneSession(
    'A 200 KB command output, which Pi cuts to its last 50 KB and stores twice (content and details).',
    [s.bigOutput],
  ),
};
