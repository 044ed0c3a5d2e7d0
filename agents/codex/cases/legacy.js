import { setTimeout as sleep } from 'node:timers/promises';
import { think } from '../../shared/home.js';
import { tool } from '../../shared/recorder.js';
import { patch, sh } from '../steps.js';

const cases = {
  legacy: {
    note: 'The legacy layout of an older release: tools, a two-turn rollback marker, a compaction and a rename.',
    releases: ['codex-legacy'],
    async play(r) {
      await r.open();
      await r.turn(
        'List the files and show missing.txt.',
        {
          think,
          text: 'I will run both.',
          tools: [
            sh('cat missing.txt', { status: 'error', outputHas: 'No such file' }),
            sh('ls -1', { outputHas: 'cart.js' }),
          ],
        },
        { text: 'Only cart.js is there.' },
      );
      await r.turn('CANARY_ABANDONED Make it French.', { text: 'CANARY_ABANDONED Le Panier.' });
      await r.turn('CANARY_ABANDONED Make it Dutch.', { text: 'CANARY_ABANDONED De Mand.' });
      await r.rewind(2);
      await r.turn(
        'Raise the tax to 25%.',
        { tools: [tool('apply_patch', patch('0.19', '0.25'), { inputHas: '0.25' })] },
        { text: 'The tax is now 25%.' },
      );
      await r.compact();
      await r.turn('Thanks.', { text: 'You are welcome.' });
      await r.rename('Old release');
      await r.quit();
    },
  },

  'legacy-fork': {
    note: 'An older release forks by copying the history, second session_meta included.',
    releases: ['codex-legacy'],
    async play(r) {
      await r.open();
      await r.turn('Pick a currency.', { think, text: 'Euro.' });
      await r.quit();
      const first = r.session;
      r.begin(undefined, first.turns);
      await r.open('fork', first.id);
      await r.turn('Use yen in this fork.', { text: 'Yen it is.' });
      await r.quit();
      r.noUsage();
    },
  },

  'legacy-resumed': {
    note: 'A session begun by an older release and continued by the current one.',
    releases: ['codex-legacy', 'codex'],
    async play(r) {
      r.begin();
      await r.exec(
        [],
        'Remember the code word fig.',
        { tools: [sh('echo fig', { outputHas: 'fig' })] },
        { text: 'Noted: fig.' },
      );
      r.release = 'codex';
      await r.open('resume', r.session.id);
      await r.turn(
        'What was the code word?',
        { tools: [sh('cat nope.txt', { status: 'error', outputHas: 'No such file' })] },
        { text: 'It was fig.' },
      );
      await r.quit();
    },
  },

  'legacy-migrated': {
    note: 'The legacy scenario after the current release has run migrate-rollouts --apply on it.',
    releases: ['codex-legacy', 'codex'],
    async play(r) {
      await cases.legacy.play(r);
      r.release = 'codex';
      await r.run(['migrate-rollouts', '--apply']);
      await sleep(1000);
      r.noUsage();
    },
  },
};

export default cases;
