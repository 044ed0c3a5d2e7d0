import { setTimeout as sleep } from 'node:timers/promises';
import { think } from '../home.js';
import { gate, say } from './steps.js';

export async function subagent(r) {
  await r.turn('Have a helper count the stock.', [
    { text: 'Delegating.', tools: [r.tool.subagent('Count the items in stock.csv', { outputHas: 'Nineteen items' })] },
    { unseen: true, think, text: 'CANARY_SUBAGENT looking at the file', tools: [r.tool.read('stock.csv')] },
    { unseen: true, text: 'Nineteen items in stock: mugs, kettles and teapots. '.repeat(5).trim() },
    { text: 'The helper counted nineteen.' },
  ]);
}

export async function question(r) {
  await r.turn(
    'Set up payments.',
    [
      { text: 'One question first.', tools: [r.tool.ask('Which currency?', ['Euro', 'Yen'], { outputHas: 'Yen' })] },
      { text: 'Yen it is.' },
    ],
    { during: () => r.agent.answer(1, 'Yen') },
  );
}

export async function plan(r) {
  await r.turn('Make a plan for checkout.', [
    {
      tools: [
        r.tool.todo([
          ['Design the form', 'in_progress'],
          ['Wire up payments', 'pending'],
        ]),
      ],
    },
    {
      tools: [
        r.tool.todo([
          ['Design the form', 'completed'],
          ['Wire up payments', 'in_progress'],
        ]),
      ],
    },
    { text: 'The form is done; payments are next.' },
  ]);
}

export async function denied(r) {
  const status = r.agent.storesStopsAsErrors ? 'error' : 'denied';
  const steps = [{ text: 'Removing it.', tools: [r.tool.shell('rm stock.csv', { status })] }];
  if (r.agent.continuesAfterDenial) steps.push({ text: 'Understood, I left it alone.' });
  await r.turn('Delete the stock file.', steps, { during: () => r.agent.reject() });
  await r.turn('Good, keep it.', say('Keeping it.'));
}

// `steer` reaches the model at the next step; `queue` waits for the turn to end.
export async function busy(r, delivery) {
  const slow = gate(r, `tests-${delivery}`, { outputHas: 'finished' });
  const [first, second] = [`Run the tests (${delivery}).`, `Typed while busy (${delivery}): also lint.`];
  r.script(first, [
    { text: 'Running the tests.', tools: [slow.call] },
    ...(delivery === 'queue' ? [{ text: 'Tests pass.' }] : []),
  ]);
  r.script(second, [{ text: `Lint is clean too (${delivery}).` }]);
  await r.agent.send(first, {});
  await slow.started();
  await r.agent.send(second, { delivery });
  await sleep(1000);
  await slow.release();
  await r.settle();
}

export async function steerAndQueue(r) {
  await busy(r, 'steer');
  await busy(r, 'queue');
}

export async function bigOutput(r) {
  await r.turn('Dump the order log.', [
    {
      tools: [
        r.tool.shell('seq -f "order %06g shipped to the north warehouse, row ok" 1 4000', {
          outputHas: 'shipped to the north warehouse',
        }),
      ],
    },
    { text: 'Four thousand orders shipped.' },
  ]);
}
