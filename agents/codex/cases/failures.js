import { setTimeout as sleep } from 'node:timers/promises';
import { put, started, until } from '../../shared/home.js';
import { sh } from '../steps.js';

export default {
  interrupt: {
    note: 'Esc during a tool, Esc during streamed text (which is never stored, so truth omits it), then SIGKILL during a tool.',
    async play(r) {
      await r.open();
      r.script('Run the slow job.', [
        { text: 'Starting it.', tools: [sh('touch /tmp/started; tail -f /dev/null', { status: 'unfinished' })] },
      ]);
      await r.term.enter('Run the slow job.');
      await started();
      await sleep(1000);
      await r.term.keys('Escape');
      await r.idle();
      r.script('Tell me a long story.', [
        { text: 'Once upon a time\nthere was a cart\n', end: 'hang', unstored: true },
      ]);
      await r.term.enter('Tell me a long story.');
      await until('the request', () => !r.model.queue.length);
      await sleep(2000);
      await r.term.keys('Escape');
      await r.idle();
      r.script('Try the job again.', [
        { text: 'Second attempt.', tools: [sh('touch /tmp/again; tail -f /dev/null', { status: 'unfinished' })] },
      ]);
      await r.term.enter('Try the job again.');
      await started('again');
      await sleep(1500);
      await r.term.kill();
    },
  },

  'interrupt-resume': {
    note: 'SIGKILL during a tool, then a second process resumes the session.',
    async play(r) {
      await r.open();
      r.script('Run the import.', [
        { text: 'Importing.', tools: [sh('touch /tmp/started; tail -f /dev/null', { status: 'unfinished' })] },
      ]);
      await r.term.enter('Run the import.');
      await started();
      await sleep(1500);
      await r.adopt();
      await r.term.kill();
      await sleep(1000);
      await r.exec(['resume', r.session.id], 'Did it finish?', { text: 'No, it was cut off.' });
    },
  },

  'provider-error': {
    note: 'A 500 that succeeds on retry, a 400 that ends its turn with no model reply, then a good turn.',
    async play(r) {
      await r.open();
      await r.turn('Check the stock.', { status: 500, message: 'scripted outage' }, { text: 'Stock is fine.' });
      await r.turn('Check the prices.', { status: 400, message: 'scripted bad request' });
      await r.turn('Try the prices again.', { text: 'Prices are fine.' });
      await r.quit();
    },
  },

  denied: {
    note: 'One command forbidden by a rule and one refused at the approval prompt.',
    async play(r) {
      put(
        '/home/dev/.codex/rules/default.rules',
        'prefix_rule(pattern=["git", "push"], decision="forbidden")\nprefix_rule(pattern=["rm"], decision="prompt")\n',
      );
      await r.open();
      await r.turn(
        'Push the code.',
        { tools: [sh('git push origin main', { status: 'denied' })] },
        { text: 'A rule forbids pushing.' },
      );
      r.script('Delete the cart.', [{ text: 'Removing it.', tools: [sh('rm cart.js', { status: 'denied' })] }]);
      await r.term.enter('Delete the cart.');
      await r.term.see(/Would you like/);
      await sleep(1500);
      await r.term.keys('Up', 'Enter');
      await r.idle();
      await r.turn('Leave it then.', { text: 'Left as it is.' });
      await r.quit();
    },
  },
};
