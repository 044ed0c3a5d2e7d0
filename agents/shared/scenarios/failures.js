import { setTimeout as sleep } from 'node:timers/promises';
import { think, until } from '../home.js';
import { gate, say } from './steps.js';

export async function interrupt(r) {
  const slow = gate(r, 'build', { status: r.agent.storesStopsAsErrors ? 'error' : 'unfinished' });
  await r.turn('Run the slow build.', [{ text: 'Starting the build.', tools: [slow.call] }], {
    during: () => slow.started().then(() => r.agent.abort()),
  });
  // Claude Code shows and keeps only whole lines.
  const text = 'The history of the kettle\nbegins long ago.\n';
  const half = { think, text, end: 'hang', unstored: r.agent.dropsAbortedText };
  await r.turn('Tell me a long story.', [half], {
    during: () =>
      until('the stream', () => half.streamed)
        .then(() => sleep(1500))
        .then(() => r.agent.abort()),
  });
  await r.turn('Never mind, say ok.', say('ok'));
}

// Ends with the agent dead and its tool still running.
export async function killed(r, label = 'deploy') {
  await r.turn(`Is the ${label} ready?`, say('It is ready.'));
  const slow = gate(r, label, { status: 'unfinished' });
  await r.prompt(`Run the ${label}.`, [{ think, text: `Starting the ${label}.`, tools: [slow.call] }]);
  await slow.started();
  await r.agent.stop(true);
  await slow.release();
  r.noUsage();
}

export async function afterKill(r) {
  await r.restart();
  await r.turn('What happened to the deploy?', say('It was cut off.'));
}

export async function droppedStream(r) {
  await r.turn('The connection drops once.', [
    { text: 'Half an ans', end: 'cut' },
    { text: 'A whole answer on the retry.' },
  ]);
}

export async function providerError(r) {
  await r.turn('This request is refused by the provider.', [{ status: 400, message: 'scripted bad request' }]);
  await r.turn('This one works on the second try.', [
    { status: 503, message: 'scripted overload' },
    { text: 'Back again.' },
  ]);
  await r.turn('Run the failing check.', [
    { tools: [r.tool.shell('echo check failed; exit 3', { status: 'error', outputHas: 'check failed' })] },
    { text: 'The check exits with 3.' },
  ]);
}
