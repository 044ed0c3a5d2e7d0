import { think } from '../../shared/home.js';
import { sh } from '../steps.js';

export default {
  compact: {
    note: 'A manual /compact after turn two and an automatic one inside turn three.',
    async play(r) {
      await r.open();
      await r.turn(
        'Read the cart module.',
        { tools: [sh('cat cart.js', { outputHas: 'TAX' })] },
        { text: 'It exports TAX and total.' },
      );
      await r.turn('Is it tested?', { think, text: 'There are no tests.' });
      await r.compact();
      await r.turn(
        'Count the lines.',
        { text: 'Counting.', inputTokens: 255000, tools: [sh('wc -l cart.js', { outputHas: '2 cart.js' })] },
        { text: 'Two lines.' },
      );
      await r.quit();
    },
  },

  branch: {
    note: 'Two turns are each undone with Esc Esc and replaced, so the thread spans three files; the state database is included.',
    async play(r) {
      await r.open();
      await r.turn('Name the shop.', { text: 'Corner Cart.' });
      await r.turn(
        'CANARY_ABANDONED Make it French.',
        { tools: [sh('echo CANARY_ABANDONED')] },
        { text: 'CANARY_ABANDONED Le Panier.' },
      );
      await r.rewind(1);
      await r.turn('Make it German.', { text: 'Der Korb.' });
      await r.turn('CANARY_ABANDONED Make it Dutch.', { text: 'CANARY_ABANDONED De Mand.' });
      await r.rewind(1);
      await r.turn('Make it Italian.', { text: 'Il Cesto.' });
      await r.quit();
      r.keepState = true;
    },
  },

  'branch-tail': {
    note: 'The last turn is undone and nothing is typed afterwards.',
    async play(r) {
      await r.open();
      await r.turn('Pick a colour.', { text: 'Teal.' });
      await r.turn('CANARY_ABANDONED Pick another.', { text: 'CANARY_ABANDONED Ochre.' });
      await r.rewind(1);
      await r.quit();
    },
  },

  'branch-root': {
    note: 'The very first turn is undone and replaced.',
    async play(r) {
      await r.open();
      await r.turn('CANARY_ABANDONED Pick a colour.', { text: 'CANARY_ABANDONED Ochre.' });
      await r.rewind(1);
      await r.turn('Pick a font.', { text: 'Garamond.' });
      await r.quit();
    },
  },

  fork: {
    note: 'A fork takes over the first turn; the original then goes on with a turn the fork must not show.',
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
      r.session = first;
      await r.exec(['resume', first.id], 'Keep the euro here.', { text: 'Euro stays.' });
    },
  },
};
