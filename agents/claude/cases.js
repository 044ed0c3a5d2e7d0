import { setTimeout as sleep } from 'node:timers/promises';
import { editsCase } from '../shared/edits-case.js';
import { forkCase } from '../shared/fork-case.js';
import { CWD, put, think, until } from '../shared/home.js';
import * as s from '../shared/scenarios/index.js';
import { call } from '../shared/script.js';
import { board } from './board.js';

const requested = (r) => until('the request', () => !r.model.queue.length);
const resumeHeadless = (r) => r.turn('Say it backwards.', [{ text: '1174', cached: 1500 }], { headless: true });

async function slash(r) {
  put(`${CWD}/.claude/commands/audit.md`, 'CANARY_SYSTEM Audit this file: $ARGUMENTS\n');
  await r.turn('Hello before the commands.', s.say('Hello.'));
  await r.turn('/audit cart.js', s.say('The audit found nothing.'));
  await r.agent.send('/context');
  await sleep(3000);
  await r.agent.term.keys('Escape', '!');
  await r.turn('!echo from-the-shell', s.say('That printed a greeting.'), { typed: 'echo from-the-shell' });
}

// Otherwise a prompt that is typed during a slow command sends that command to the background.
const keepInForeground = (r) => Object.assign(r.agent.env, { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' });

async function typedDuringReply(r) {
  await r.prompt('Say the time.', [{ text: 'It is noon.', gap: 7000 }]);
  await requested(r);
  await r.turn('And the date?', s.say('It is Friday.'));
}

async function relocate(r) {
  const cwd = '/home/dev/back office_é.v2';
  put(`${cwd}/notes.txt`, 'ledger\n');
  await r.turn('Where are we?', s.say('In the shop.'));
  await r.agent.send(`/cd ${cwd}`);
  await r.agent.choose(/Yes, move here/, 'Down');
  await r.agent.term.see(/Moved to/);
  r.session.cwd = cwd;
  await r.turn('And now?', s.say('In the back office.'));
}

async function continueInBackground(r) {
  await r.turn('Start the inventory.', [
    { think, tools: [r.tool.shell('echo counted', { outputHas: 'counted' })] },
    { text: 'Shelf one is counted.' },
  ]);
  await r.agent.term.keys('Left');
  await until('the second file', () => r.agent.ids().length > 1);
  await sleep(4000);
  await r.agent.term.keys('Enter');
  await r.agent.term.see(/❯ Start the inventory/);
  await sleep(2000);
  await r.turn('Now shelf two.', s.say('Shelf two is counted.'));
  await sleep(2000);
  await r.agent.stop(true);
}

async function autoCompact(r) {
  await r.turn('Describe the shop.', s.say('A small cart library.'));
  await r.turn('What does it export?', s.say('TAX and total.'));
  await r.turn('Count the lines.', [
    { text: 'Counting.', tools: [r.tool.shell('wc -l cart.js', { outputHas: '2 cart.js' })] },
    { status: 400, message: 'prompt is too long: 201000 tokens > 200000 maximum' },
    { text: 'Two lines.' },
  ]);
  await r.turn('Thanks.', s.say('You are welcome.'));
}

async function takePromptBack(r) {
  r.model.queue.push({ think, end: 'hang' });
  await r.agent.send('CANARY_ABANDONED Pick a logo.');
  await requested(r);
  await sleep(1500);
  await r.agent.abort();
  await sleep(1500);
  await r.agent.term.keys('C-e', 'C-u');
  await r.turn('Pick a size.', s.say('Twelve point.'));
}

async function forkOnResume(r) {
  await r.agent.stop();
  const args = ['--fork-session', ...r.agent.args(true)];
  r.agent.expectNewSession();
  r.begin(undefined, r.session.turns);
  r.script('Price it in krona.', s.say('Krona it is.'));
  await r.agent.run(args, 'Price it in krona.');
  await r.settle();
}

/** A turn whose every retry fails. */
async function failedTurn(r, prompt, status, message) {
  r.model.outage = { status, message };
  await r.turn(prompt, [], { during: () => r.agent.term.see(new RegExp(`API Error[^\\n]*${message}`)) });
  r.model.outage = undefined;
}

async function providerError(r) {
  await r.turn('Check the stock.', [{ status: 500, message: 'scripted outage' }, { text: 'Stock is fine.' }]);
  await failedTurn(r, 'Check the prices.', 400, 'scripted bad request');
  await failedTurn(r, 'Check the tax.', 500, 'scripted long outage');
  await r.turn('Try the prices again.', s.say('Prices are fine.'));
}

async function streamCut(r) {
  r.model.queue.push({ think: 'CANARY_ABANDONED first try.', gap: 1000, end: 'cut' });
  await r.turn('Check the warehouse.', [{ text: 'The warehouse is full.' }]);
  await r.turn('Check the van.', [
    { text: 'Looking at the van.', gap: 1500, end: 'cut', tools: [r.tool.shell('echo van', { outputHas: 'van' })] },
    { text: 'The van is empty.' },
  ]);
  r.noUsage();
}

const deniedByRule = (r) =>
  r.turn('Push the code.', [
    { tools: [r.tool.shell('git push origin main', { status: 'denied' })] },
    { text: 'A rule forbids pushing.' },
  ]);

async function backgroundSubagent(r) {
  r.model.subagent.push(
    { text: 'CANARY_SUBAGENT looking.', gap: 2000, tools: [r.tool.shell('echo CANARY_SUBAGENT')] },
    { text: 'The logo is one pixel.' },
  );
  await r.turn('Have a subagent measure the logo.', [
    { text: 'Delegating.', tools: [r.tool.subagent('SUBTASK: measure logo.png')] },
    { text: 'It is under way.' },
    { text: 'The subagent says one pixel.' },
  ]);
}

const dismissQuestion = (r) =>
  r.turn('Set up shipping.', [{ tools: [r.tool.ask('Which carrier?', ['DHL', 'UPS'], { status: 'denied' })] }], {
    during: () => r.agent.term.see(/Use UPS/).then(() => r.agent.abort()),
  });

async function taskList(r) {
  const task = (subject) => call('TaskCreate', { subject, description: subject, activeForm: subject }, subject);
  await r.turn('Plan the discount feature.', [
    { text: 'Making a list.', tools: [task('Add discount field'), task('Write tests')] },
    { tools: [call('TaskUpdate', { taskId: '1', status: 'completed' }, 'completed')] },
    { text: 'One of two is done.' },
  ]);
}

function switchToTodoWrite(r) {
  r.agent.env.CLAUDE_CODE_ENABLE_TASKS = 'false';
  r.agent.headless = true;
}

async function image(r) {
  await r.turn('[Image #1] What is this picture?', s.say('A single pixel.'), {
    picture: true,
    typed: ' What is this picture?',
  });
  await r.turn('Open the logo yourself.', [{ tools: [r.tool.read('logo.png')] }, { text: 'The same pixel.' }]);
}

function longPaste(r) {
  const lines = Array.from({ length: 40 }, (_, i) => `sku-${i} costs ${100 + i} cents in the winter list`);
  return r.turn(lines.join('\n'), s.say('Forty prices received.'));
}

export default {
  board,
  'planned-fork': forkCase('claude', { headless: true }),
  edits: editsCase('claude', {
    toolNames: 'Read,Edit',
    headless: true,
    unnumbered: ['long-tabs.go', 'long-spaces.py'],
  }),
  basic: s.inOneSession(
    'Three turns in print mode: unicode, thinking, parallel tools with one failure, search, edit, shell.',
    [s.basic],
    { toolNames: 'Bash,Read,Edit,Grep', headless: true },
  ),
  resume: s.inOneSession('Three processes (two in the terminal, one in print mode) append to one file.', [
    s.resume,
    resumeHeadless,
  ]),
  slash: s.inOneSession(
    'A custom command, a local command (/context), a shell escape and /clear; only inputs that reached the model are turns.',
    [slash, s.clear],
  ),
  queued: s.inOneSession(
    'One prompt typed during a tool (joins the running turn) and one typed during a final reply (starts the next).',
    [keepInForeground, (r) => s.busy(r, 'steer'), typedDuringReply],
  ),
  rename: s.inOneSession('The session is renamed twice; the last name wins.', [s.rename]),
  relocated: s.inOneSession('/cd moves the transcript to another project folder; truth gives the final directory.', [
    relocate,
  ]),
  continuation: s.inOneSession(
    'The session is moved to the background and continues in a second file; truth lists it once, under the first id.',
    [continueInBackground],
  ),
  compact: s.inOneSession('A manual /compact between the second and third turns.', [s.compact]),
  'compact-auto': s.inOneSession('Automatic compaction in the middle of the third turn.', [autoCompact]),
  branch: s.inOneSession('Three rewinds, one of which reaches back past an earlier branch point.', [s.branch]),
  'branch-root': s.inOneSession(
    'The first turn is rewound (two roots in one file), and a prompt is taken back with Esc before any reply.',
    [s.undoFirst, takePromptBack],
  ),
  fork: s.inOneSession('One session copied twice: by /branch and by --resume --fork-session.', [s.fork, forkOnResume]),
  interrupt: s.inOneSession('Esc during a tool, Esc during streamed text, then SIGKILL during a tool.', [
    s.interrupt,
    s.killed,
  ]),
  'interrupt-resume': s.inOneSession('SIGKILL during a tool, then a second process resumes the session.', [
    s.killed,
    s.afterKill,
  ]),
  'provider-error': s.inOneSession(
    'A 500 that succeeds on retry, a 400 and a lasting 500 that end their turns with no model reply, then a good turn.',
    [providerError],
  ),
  'stream-cut': s.inOneSession(
    'The connection drops mid-response twice: once after thinking, once after text and a tool call.',
    [streamCut],
  ),
  denied: s.inOneSession('One call denied by a settings rule and one refused at the permission prompt.', [
    deniedByRule,
    s.denied,
  ]),
  subagent: s.inOneSession('One foreground subagent with its own transcript.', [s.subagent], {
    toolNames: 'Read,Agent',
    headless: true,
  }),
  'subagent-background': s.inOneSession(
    'A background subagent whose notification wakes the model with no human prompt; usage covers the main agent only.',
    [backgroundSubagent],
    { toolNames: 'Bash,Agent' },
  ),
  question: s.inOneSession(
    'AskUserQuestion answered with the second option, then one dismissed with Esc.',
    [s.question, dismissQuestion],
    { toolNames: 'AskUserQuestion' },
  ),
  plan: s.inOneSession(
    'A task list through TaskCreate and TaskUpdate, then two whole-list TodoWrite calls.',
    [taskList, switchToTodoWrite, s.plan],
    { toolNames: 'TaskCreate,TaskUpdate,TodoWrite' },
  ),
  image: s.inOneSession('An image pasted into a prompt and an image returned by Read.', [image]),
  'big-output': s.inOneSession(
    'A 200 KB tool result spilled to a side file, then a 40-line pasted prompt (stored inside a pasted_content wrapper).',
    [s.bigOutput, longPaste],
  ),
};
