// One case is one database; each scenario in it is a session of its own.
import { editsCase } from '../shared/edits-case.js';
import { CWD, PNG, think } from '../shared/home.js';
import * as s from '../shared/scenarios/index.js';
import { opencode } from './agent.js';

/** In the sandbox `node` is the lab's, which cannot load a SQLite driver that was built for the machine's. */
const SYSTEM_NODE = '/usr/bin/node';

const each = async (r, table) => {
  for (const play of Object.values(table))
    if (play) {
      await r.create();
      await play(r);
    }
};
const picture = { mime: 'image/png', filename: 'logo.png', url: `data:image/png;base64,${PNG}` };

async function image(r) {
  await r.turn('What is in this picture?', s.say('A single pixel.'), { files: [picture] });
  await r.turn('Summarise @stock.csv please.', s.say('Two products.'), {
    files: [{ mime: 'text/plain', filename: 'stock.csv', url: `file://${CWD}/stock.csv` }],
  });
  await r.turn('Open the logo yourself.', [{ tools: [r.tool.read('logo.png')] }, { text: 'The same pixel.' }]);
}

async function slash(r) {
  await r.turn('Say hello before the shell escape.', s.say('Hello.'));
  await r.agent.shell('echo typed by hand');
  r.script('Audit cart.js for rounding errors.', s.say('No rounding errors.'));
  await r.agent.command('audit', 'cart.js');
  await r.settle();
}

async function autoCompact(r) {
  await r.turn('Start a long job.', s.say('Ready.'));
  r.noUsage();
  await r.turn('Fill the context.', [
    { text: 'Reading a lot.', inputTokens: 199000, tools: [r.tool.read('stock.csv', { outputHas: 'mug' })] },
    { unseen: true, text: s.summary('a long job is under way') },
    { text: 'Finished after compacting.' },
  ]);
}

async function redo(r) {
  await r.turn('First idea?', s.say('Gift cards.'));
  await r.turn('Second idea?', s.say('Loyalty stamps.'));
  await r.agent.undo(1);
  await r.agent.redo();
}

// The 2.x import forgets a staged undo, so the second turn is part of the session again.
async function lostUndo(r) {
  await r.turn('Suggest a domain name.', s.say('kettle-corner.example'));
  await r.turn('Undone in 1.x, back in 2.x.', s.say('I am visible again.'));
  await r.agent.undo(1);
}

async function deniedWithFeedback(r) {
  await r.turn(
    'Delete the cart.',
    [{ tools: [r.tool.shell('rm cart.js', { status: 'denied' })] }, { text: 'Understood, I will not.' }],
    { during: () => r.agent.reject('we still need it') },
  );
}

async function injected(r) {
  await r.agent.post('/agent', { agent: 'plan' });
  await r.turn('Only plan, change nothing.', s.say('Planning only.'));
  await r.agent.post('/agent', { agent: 'build' });
  const call = r.tool.shell('sleep 4; echo packed');
  call.input.background = true;
  await r.turn('Pack the orders in the background.', [
    { tools: [call] },
    { text: 'Packing has started.' },
    { text: 'Packing has finished.' },
  ]);
  await s.droppedStream(r);
}

async function streaming(r) {
  const text = 'Word after word arrives slowly so that the store can be watched while it is written. '.repeat(3).trim();
  await r.turn('Stream slowly.', [
    {
      think: think,
      text,
      gap: 350,
      tools: [r.tool.shell('for i in 1 2 3 4; do echo tick $i; sleep 0.7; done', { outputHas: 'tick 4' })],
    },
    { text: 'Done streaming.', gap: 350 },
  ]);
}

const family = (major) => ({
  [`v${major}-basic`]: {
    releases: [`opencode${major}`],
    note: 'Sessions for basic, resume with rename, question, todo list (1.x only), denied, prompts typed while busy and slow streaming; usage leaves out the title request.',
    play: (r) =>
      each(r, {
        basic: s.basic,
        'resume, rename': async () => {
          await s.resume(r);
          await r.rename('Numbers 🔢');
        },
        question: s.question,
        plan: major === 1 && s.plan,
        denied: async () => {
          await s.denied(r);
          await deniedWithFeedback(r);
        },
        queued: async () => {
          await s.busy(r, 'steer');
          if (major === 2) await s.busy(r, 'queue');
        },
        streaming,
      }),
  },
  [`v${major}-branch`]: {
    releases: [`opencode${major}`],
    note: 'Sessions for manual and automatic compaction, committed undo, an undo still staged (its rows remain), redo, fork and a subagent.',
    play: (r) =>
      each(r, {
        compact: s.compact,
        'auto-compact': autoCompact,
        undo: s.branch,
        'staged undo': s.undoLast,
        redo,
        fork: s.fork,
        subagent: s.subagent,
      }),
  },
  [`v${major}-interrupt`]: {
    releases: [`opencode${major}`],
    note: 'Sessions for abort mid-tool and mid-text, provider errors and a non-zero exit (counted as error), shell escape and slash command (only its expansion is stored), attachments, injected rows (2.x), and kills mid-tool with and without a resume.',
    play: (r) =>
      each(r, {
        interrupt: s.interrupt,
        'provider-error': s.providerError,
        slash,
        image,
        'agent switch, background notice, dropped stream': major === 2 && injected,
        'killed, resumed, killed': async () => {
          await s.killed(r);
          await s.afterKill(r);
          await s.killed(r, 'backup');
        },
      }),
  },
  [`v${major}-big-output`]: {
    releases: [`opencode${major}`],
    note: 'A 200 KB shell result, which the agent cuts down before storing it.',
    play: (r) => each(r, { 'big-output': s.bigOutput }),
  },
});

export default {
  ...family(1),
  ...family(2),
  // 1.x trims the indentation off its patches, and an input of part of a line does not show how much that was.
  'v1-edits': editsCase('opencode', {
    releases: ['opencode1'],
    node: SYSTEM_NODE,
    unnumbered: ['plain.js', 'tabs.go', 'long-tabs.go', 'long-spaces.py'],
  }),
  'v2-edits': editsCase('opencode', { releases: ['opencode2'], node: SYSTEM_NODE }),
  'mixed-upgrade': {
    releases: ['opencode1', 'opencode2'],
    note: 'Written by 1.x, imported and extended by 2.x, then 1.x adds one more session that exists only in the old tables; an undo staged under 1.x is dropped by the import, so its turn counts.',
    async play(r) {
      await each(r, {
        '1.x, extended by 2.x': s.basic,
        '1.x compaction and subagent, untouched': async () => {
          await s.compact(r);
          await s.subagent(r);
        },
        '1.x staged undo, dropped by the import': lostUndo,
      });
      await r.restart(opencode('opencode2'));
      await r.use(r.sessions[0]);
      await r.turn('Now from version two: check the stock.', [
        { tools: [r.tool.read('stock.csv', { outputHas: 'mug' })] },
        { text: 'Stock checked by version two.' },
      ]);
      await r.rename('Upgraded session');
      await r.create();
      await r.turn('A session born in version two.', s.say('Hello from two.'));
      await r.restart(opencode('opencode1'));
      await r.create();
      await r.turn('Back on version one.', s.say('Hello from one.'));
    },
  },
};
