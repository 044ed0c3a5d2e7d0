import { setTimeout as sleep } from 'node:timers/promises';
import { CWD, put, started, think, until } from '../../shared/home.js';
import { tool } from '../../shared/recorder.js';
import { bash, read } from '../steps.js';

export default {
  basic: {
    note: 'Three turns (the first in print mode, the rest in the TUI): unicode, thinking, parallel tools with one failure, read, search and edit.',
    async play(r) {
      r.tools = 'Bash,Read,Edit,Grep';
      await r.print(r.fresh(), 'Héllo 🛒 购物车\u2028what does this project do?', {
        think,
        text: 'It is a cart 🛒 购物车\u2028with one module.',
      });
      await r.open('--resume', r.session.id);
      await r.turn(
        'List the files and show missing.txt.',
        {
          think,
          text: 'I will run both.',
          gap: 1500,
          tools: [
            bash('cat missing.txt', { status: 'error', outputHas: 'No such file' }),
            bash('ls -1', { outputHas: 'cart.js' }),
          ],
        },
        { text: 'cart.js is there; missing.txt is not.' },
      );
      await r.turn(
        'Raise the tax to 25%.',
        {
          text: 'Looking for the constant.',
          tools: [
            read('cart.js', { outputHas: 'TAX = 0.19' }),
            tool('Grep', { pattern: 'TAX', output_mode: 'content' }, { inputHas: 'TAX', outputHas: 'cart.js' }),
          ],
        },
        {
          tools: [
            tool(
              'Edit',
              { file_path: '/home/dev/shop/cart.js', old_string: '0.19', new_string: '0.25' },
              { inputHas: '0.25' },
            ),
          ],
        },
        { think, text: 'The tax is now **25%**.' },
      );
      await r.quit();
    },
  },

  resume: {
    note: 'Three processes (TUI, TUI --continue, print --resume) append to one file.',
    async play(r) {
      await r.open();
      await r.turn('Remember the code word plum.', { text: 'Noted: plum.' });
      await r.quit();
      await r.open('--continue');
      await r.turn('What was the code word?', { think, text: 'It was plum.', cached: 1500 });
      await r.quit();
      await r.print(['--resume', r.session.id], 'Spell it backwards.', { text: 'mulp' });
    },
  },

  slash: {
    note: 'A custom command, a local command (/context), a shell escape and /clear; only inputs that reached the model are turns.',
    async play(r) {
      put(`${CWD}/.claude/commands/audit.md`, 'CANARY_SYSTEM Audit this file: $ARGUMENTS\n');
      await r.open();
      await r.turn('Hello before the commands.', { text: 'Hello.' });
      await r.turn('/audit cart.js', { text: 'The audit found nothing.' });
      await r.term.enter('/context');
      await sleep(3000);
      await r.term.keys('Escape', '!');
      r.script('!echo from-the-shell', [{ text: 'That printed a greeting.' }]);
      await r.term.enter('echo from-the-shell');
      await r.idle();
      await r.term.enter('/clear');
      await sleep(2500);
      r.begin();
      await r.turn('Hello after the clear.', { text: 'A fresh start.' });
      await r.adopt();
      await r.quit();
    },
  },

  queued: {
    note: 'One prompt typed during a tool (joins the running turn) and one typed during the final reply (starts the next).',
    async play(r) {
      await r.open();
      r.script('Run the build.', [
        {
          text: 'Building.',
          tools: [
            bash('touch /tmp/started; until test -e /tmp/go; do sleep 0.3; done; echo built', { outputHas: 'built' }),
          ],
        },
      ]);
      await r.term.enter('Run the build.');
      await started();
      r.script('Also say the time.', [{ text: 'Built, and it is noon.', gap: 7000 }]);
      await r.term.enter('Also say the time.');
      put('/tmp/go', '');
      await until('the request', () => !r.model.queue.length);
      await r.turn('And the date?', { text: 'It is Friday.' });
      await r.quit();
    },
  },

  rename: {
    note: 'The session is renamed twice; the last name wins.',
    async play(r) {
      await r.open();
      await r.turn('Tidy the checkout page.', { text: 'Tidied.' });
      await r.rename('First name');
      await r.rename('Checkout 整理 ✨');
      await r.turn('Anything else?', { text: 'Nothing else.' });
      await r.quit();
    },
  },

  relocated: {
    note: '/cd moves the transcript to another project folder; truth gives the final directory.',
    async play(r) {
      const cwd = '/home/dev/back office_é.v2';
      put(`${cwd}/notes.txt`, 'ledger\n');
      await r.open();
      await r.turn('Where are we?', { text: 'In the shop.' });
      await r.term.enter(`/cd ${cwd}`);
      await r.term.see(/Yes, move here/);
      await sleep(1500);
      await r.term.keys('Down', 'Enter');
      await r.term.see(/Moved to/);
      r.session.cwd = cwd;
      await r.turn('And now?', { text: 'In the back office.' });
      await r.quit();
    },
  },

  continuation: {
    note: 'The session is moved to the background and continues in a second file; truth lists it once, under the first id.',
    async play(r) {
      await r.open();
      await r.turn(
        'Start the inventory.',
        { think, tools: [bash('echo counted', { outputHas: 'counted' })] },
        { text: 'Shelf one is counted.' },
      );
      await r.term.keys('Left');
      await until('the second file', () => r.ids().length > 1);
      await sleep(4000);
      await r.term.keys('Enter');
      await r.term.see(/❯ Start the inventory/);
      await sleep(2000);
      await r.turn('Now shelf two.', { text: 'Shelf two is counted.' });
      await sleep(2000);
    },
  },
};
