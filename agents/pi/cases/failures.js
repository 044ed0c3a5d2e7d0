import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { think, until } from '../../shared/home.js';
import { bash } from '../steps.js';

export default {
  interrupt: {
    note: 'Esc during a tool (stored as an error result), Esc during a streamed reply (partial text kept), SIGKILL during a tool, then a resume.',
    async play(r) {
      await r.open();
      await r.prompt('Run the slow build.', [
        { text: 'Building.', tools: [bash('echo started; sleep 60', 'aborted', 'error')] },
      ]);
      await r.seen((e) => e.type === 'tool_execution_update' && JSON.stringify(e.partialResult).includes('started'));
      await r.send('abort');
      const partial = { think, text: 'Once upon a time there was', end: 'hang' };
      await r.prompt('Tell me a long story.', [partial]);
      await until('the stream', () => partial.streamed);
      await sleep(500);
      await r.send('abort');
      await r.prompt('Run the slow tests.', [{ text: 'Testing.', tools: [bash('sleep 45', undefined, 'unfinished')] }]);
      await r.seen('tool_execution_start');
      await sleep(500);
      await r.stop('SIGKILL');
      await r.open('--continue');
      await r.turn('Are you still there?', [{ text: 'Yes, the tests never finished.' }]);
    },
  },

  'torn-line': {
    note: 'The script leaves half a line at the end, as a crash would; Pi resumes after it, so an unparsable line lies mid-file.',
    async play(r) {
      await r.open();
      await r.turn('Is the shop open?', [{ text: 'Until six.' }]);
      await r.stop();
      appendFileSync(r.file, '{"type":"message","id":"0badf00d","message":{"role":"user","content":"CANARY_ABANDONED');
      await r.open('--continue');
      await r.turn('And tomorrow?', [{ text: 'Until noon.' }]);
    },
  },

  'provider-error': {
    note: 'A 500 that is retried and succeeds, a 400 that ends its turn with no reply, then a normal turn.',
    async play(r) {
      await r.open();
      await r.turn('Check the stock file.', [
        { status: 500, message: 'CANARY_ERROR internal server error' },
        { text: 'The stock file has two rows.' },
      ]);
      await r.turn('Now check the prices.', [{ status: 400, message: 'CANARY_ERROR invalid request' }]);
      await r.turn('Try the prices again.', [{ text: 'There is no price list yet.' }]);
    },
  },

  'provider-retry': {
    note: 'A stream dropped mid-text and retried: the partial attempt stays in the file (stopReason error, then context_edit) and on screen, so it is a reply.',
    async play(r) {
      await r.open();
      await r.turn('Summarise the cart.', [
        { text: 'The cart is a mod', end: 'cut' },
        { text: 'The cart is a module with one function.' },
      ]);
    },
  },

  denied: {
    note: 'Pi has no approvals of its own; an extension blocks a call the person refused, and it is stored as an ordinary error result, so the status is error.',
    async play(r) {
      await r.open();
      await r.turn('Delete the stock file.', [
        { tools: [bash('rm stock.csv', 'Blocked by user', 'error')] },
        { text: 'Understood, I left it alone.' },
      ]);
    },
  },
};
