import { setTimeout as sleep } from 'node:timers/promises';
import { started, until } from '../../shared/home.js';
import { bash } from '../steps.js';

export default {
  interrupt: {
    note: 'Esc during a tool, Esc during streamed text, then SIGKILL during a tool.',
    async play(r) {
      await r.open();
      r.script('Run the slow job.', [
        { text: 'Starting it.', tools: [bash('touch /tmp/started; tail -f /dev/null', { status: 'unfinished' })] },
      ]);
      await r.term.enter('Run the slow job.');
      await started();
      await r.term.keys('Escape');
      await r.idle();
      r.script('Tell me a long story.', [{ text: 'Once upon a time\nthere was a cart\n', end: 'hang' }]);
      await r.term.enter('Tell me a long story.');
      await until('the request', () => !r.model.queue.length);
      await sleep(2500);
      await r.term.keys('Escape');
      await r.idle();
      r.script('Try the job again.', [
        { text: 'Second attempt.', tools: [bash('touch /tmp/again; tail -f /dev/null', { status: 'unfinished' })] },
      ]);
      await r.term.enter('Try the job again.');
      await started('again');
      await sleep(1500);
      await r.term.kill();
      r.noUsage();
    },
  },

  'interrupt-resume': {
    note: 'SIGKILL during a tool, then a second process resumes the session.',
    async play(r) {
      await r.open();
      r.script('Run the import.', [
        { text: 'Importing.', tools: [bash('touch /tmp/started; tail -f /dev/null', { status: 'unfinished' })] },
      ]);
      await r.term.enter('Run the import.');
      await started();
      await sleep(1500);
      await r.term.kill();
      await r.open('--resume', r.session.id);
      await r.turn('Did it finish?', { text: 'No, it was cut off.' });
      await r.quit();
    },
  },

  'provider-error': {
    note: 'A 500 that succeeds on retry, a 400 and a lasting 500 that end their turns with no model reply, then a good turn.',
    async play(r) {
      await r.open();
      await r.turn('Check the stock.', { status: 500, message: 'scripted outage' }, { text: 'Stock is fine.' });
      await r.failedTurn('Check the prices.', 400, 'scripted bad request');
      await r.failedTurn('Check the tax.', 500, 'scripted long outage');
      await r.turn('Try the prices again.', { text: 'Prices are fine.' });
      await r.quit();
    },
  },

  'stream-cut': {
    note: 'The connection drops mid-response twice: once after thinking, once after text and a tool call.',
    async play(r) {
      await r.open();
      r.model.queue.push({ think: 'CANARY_ABANDONED first try.', gap: 1000, end: 'cut' });
      await r.turn('Check the warehouse.', { text: 'The warehouse is full.' });
      await r.turn(
        'Check the van.',
        { text: 'Looking at the van.', gap: 1500, end: 'cut', tools: [bash('echo van', { outputHas: 'van' })] },
        { text: 'The van is empty.' },
      );
      await r.quit();
      r.noUsage();
    },
  },

  denied: {
    note: 'One call denied by a settings rule and one refused at the permission prompt.',
    async play(r) {
      await r.open();
      await r.turn(
        'Push the code.',
        { tools: [bash('git push origin main', { status: 'denied' })] },
        { text: 'A rule forbids pushing.' },
      );
      r.script('Delete the cart.', [{ text: 'Removing it.', tools: [bash('rm cart.js', { status: 'denied' })] }]);
      await r.term.enter('Delete the cart.');
      await r.term.see(/Do you want/);
      await sleep(2000);
      await r.term.keys('Up', 'Enter');
      await r.idle();
      await r.turn('Leave it then.', { text: 'Left as it is.' });
      await r.quit();
    },
  },
};
