import { setTimeout as sleep } from 'node:timers/promises';
import { CWD, put, started, think } from '../../shared/home.js';
import { tool } from '../../shared/recorder.js';
import { patch, sh } from '../steps.js';

export default {
  basic: {
    note: 'Three turns (the first through exec, the rest in the TUI): unicode, reasoning, parallel tools with one failure, read, search and edit.',
    async play(r) {
      r.begin();
      await r.exec([], 'Héllo 🛒 购物车\u2028what does this project do?', {
        think,
        text: 'It is a cart 🛒 购物车\u2028with one module.',
      });
      await r.open('resume', r.session.id);
      await r.turn(
        'List the files and show missing.txt.',
        {
          think,
          text: 'I will run both.',
          gap: 1000,
          tools: [
            sh('cat missing.txt', { status: 'error', outputHas: 'No such file' }),
            sh('ls -1', { outputHas: 'cart.js' }),
          ],
        },
        { text: 'cart.js is there; missing.txt is not.' },
      );
      await r.turn(
        'Raise the tax to 25%.',
        {
          text: 'Looking for the constant.',
          tools: [sh('cat cart.js', { outputHas: 'TAX = 0.19' }), sh('grep -rn TAX .', { outputHas: 'cart.js' })],
        },
        { tools: [tool('apply_patch', patch('0.19', '0.25'), { inputHas: '0.25' })] },
        { think, text: 'The tax is now **25%**.' },
      );
      await r.quit();
    },
  },

  resume: {
    note: 'Three processes (TUI, TUI resume, exec resume) append to one file.',
    async play(r) {
      await r.open();
      await r.turn('Remember the code word plum.', { text: 'Noted: plum.' });
      await r.quit();
      await r.open('resume', '--last');
      await r.turn('What was the code word?', { think, text: 'It was plum.', cached: 1500 });
      await r.quit();
      await r.exec(['resume', r.session.id], 'Spell it backwards.', { text: 'mulp' });
    },
  },

  slash: {
    note: 'A skill mention, a local command (/status), a shell escape and /clear; only inputs that started a model request are turns.',
    async play(r) {
      put(
        `${CWD}/.agents/skills/audit/SKILL.md`,
        '---\nname: audit\ndescription: Audit a file\n---\nCANARY_SYSTEM Audit the named file.\n',
      );
      await r.open();
      await r.turn('$audit cart.js', { text: 'The audit found nothing.' });
      await r.term.enter('/status');
      await sleep(1000);
      await r.term.keys('Escape');
      await r.term.enter('!echo from-the-shell');
      await sleep(2500);
      await r.turn('What did that print?', { text: 'A greeting.' });
      await r.term.enter('/clear');
      await sleep(3000);
      r.begin();
      await r.turn('Hello after the clear.', { text: 'A fresh start.' });
      await r.quit();
    },
  },

  queued: {
    note: 'One prompt steered into the running turn with Enter and one queued for the next with Tab.',
    async play(r) {
      await r.open();
      r.script('Run the build.', [
        {
          text: 'Building.',
          tools: [
            sh('touch /tmp/started; until test -e /tmp/go; do sleep 0.3; done; echo built', { outputHas: 'built' }),
          ],
        },
      ]);
      await r.term.enter('Run the build.');
      await started();
      r.script('Also say the time.', [{ text: 'Built, and it is noon.' }]);
      await r.term.enter('Also say the time.');
      r.script('And the date?', [{ text: 'It is Friday.' }]);
      await r.term.paste('And the date?');
      await r.term.keys('Tab');
      put('/tmp/go', '');
      await r.idle();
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

  archived: {
    note: 'The rollout is moved to archived_sessions.',
    async play(r) {
      r.begin();
      await r.exec([], 'File this away.', { text: 'Filed.' });
      await r.run(['archive', r.session.id]);
    },
  },
};
