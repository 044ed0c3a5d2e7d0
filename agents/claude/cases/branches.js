import { setTimeout as sleep } from 'node:timers/promises';
import { think, until } from '../../shared/home.js';
import { bash, read } from '../steps.js';

export default {
  compact: {
    note: 'A manual /compact between the second and third turns.',
    async play(r) {
      await r.open();
      await r.turn(
        'Read the cart module.',
        { tools: [read('cart.js', { outputHas: 'TAX' })] },
        { text: 'It exports TAX and total.' },
      );
      await r.turn('Is it tested?', { think, text: 'There are no tests.' });
      await r.compact();
      await r.turn('Suggest one test.', { text: 'An empty cart totals 0.' });
      await r.quit();
    },
  },

  'compact-auto': {
    note: 'Automatic compaction in the middle of the third turn.',
    async play(r) {
      await r.open();
      await r.turn('Describe the shop.', { text: 'A small cart library.' });
      await r.turn('What does it export?', { text: 'TAX and total.' });
      await r.turn(
        'Count the lines.',
        { text: 'Counting.', tools: [bash('wc -l cart.js', { outputHas: '2 cart.js' })] },
        { status: 400, message: 'prompt is too long: 201000 tokens > 200000 maximum' },
        { text: 'Two lines.' },
      );
      await r.turn('Thanks.', { text: 'You are welcome.' });
      await r.quit();
    },
  },

  branch: {
    note: 'The second turn is rewound and replaced.',
    async play(r) {
      await r.open();
      await r.turn('Name the shop.', { text: 'Corner Cart.' });
      await r.turn(
        'CANARY_ABANDONED Make it French.',
        { tools: [bash('echo CANARY_ABANDONED')] },
        { text: 'CANARY_ABANDONED Le Panier.' },
      );
      await r.rewind(1);
      await r.turn('Make it German.', { text: 'Der Korb.' });
      await r.quit();
    },
  },

  'branch-root': {
    note: 'The first turn is rewound (two roots in one file), and a prompt is taken back with Esc before any reply.',
    async play(r) {
      await r.open();
      await r.turn('CANARY_ABANDONED Pick a colour.', { text: 'CANARY_ABANDONED Ochre.' });
      await r.rewind(1);
      await r.turn('Pick a font.', { text: 'Garamond.' });
      r.model.queue.push({ think, end: 'hang' });
      await r.term.enter('CANARY_ABANDONED Pick a logo.');
      await until('the request', () => !r.model.queue.length);
      await sleep(1500);
      await r.term.keys('Escape');
      await sleep(1500);
      await r.term.keys('C-e', 'C-u');
      await r.turn('Pick a size.', { text: 'Twelve point.' });
      await r.quit();
    },
  },

  fork: {
    note: 'One session copied twice: by /branch and by --resume --fork-session.',
    async play(r) {
      await r.open();
      await r.turn('Pick a currency.', { think, text: 'Euro.' });
      const first = r.session;
      await r.term.enter('/branch');
      r.begin(undefined, first.turns);
      await r.adopt();
      await sleep(2500);
      await r.turn('Use yen in this branch.', { text: 'Yen it is.' });
      await r.quit();
      r.begin(undefined, first.turns);
      await r.print(['--resume', first.id, '--fork-session'], 'Use krona in this fork.', { text: 'Krona it is.' });
      await r.adopt();
    },
  },
};
