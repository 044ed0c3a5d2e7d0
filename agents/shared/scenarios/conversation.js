import { think } from '../home.js';
import { say, summary } from './steps.js';

export async function basic(r) {
  await r.turn('Hello 👋 购物车 is broken\u2028second line — naïve café', [
    { think, text: 'Hi 🎉 我来看看\u2028after the separator.' },
  ]);
  await r.turn('Read the cart and the missing notes file.', [
    {
      think,
      text: 'Reading both files now.',
      tools: [
        r.tool.read('cart.js', { outputHas: 'TAX = 0.19' }),
        r.tool.read('notes.md', { status: 'error', outputHas: 'notes.md' }),
      ],
    },
    { text: 'The cart is there; notes.md is not.' },
  ]);
  await r.turn('Find the tax rate and raise it to 21%.', [
    { think, tools: [r.tool.grep('TAX', { outputHas: 'cart.js' })] },
    { text: 'Found it, editing.', tools: [r.tool.edit('cart.js', '0.19', '0.21')] },
    { tools: [r.tool.shell('grep -c 0.21 cart.js && echo verified', { outputHas: 'verified' })] },
    { text: 'The rate is now 21%.\n\n```js\nexport const TAX = 0.21;\n```' },
  ]);
}

export async function resume(r) {
  await r.turn('Remember the number 4711.', say('Noted: 4711.'));
  await r.restart();
  await r.turn('Which number was it?', say('It was 4711.'));
}

export async function compact(r) {
  await r.turn('List the stock.', [
    { tools: [r.tool.read('stock.csv', { outputHas: 'kettle' })] },
    { text: 'Twelve mugs and three kettles.', cached: 4096 },
  ]);
  await r.turn('Which item runs out first?', say('The kettle runs out first.'));
  await r.compact(summary('the stock was reviewed'));
  await r.turn('Draft a reorder note.', say('Please send ten kettles.'));
}

// The second undo reaches back past the point where the first one branched.
export async function branch(r) {
  await r.turn('Name the shop.', say('Call it Kettle Corner.'));
  await r.turn('CANARY_ABANDONED write a slogan', say('CANARY_ABANDONED Steam ahead.'));
  await r.turn('CANARY_ABANDONED list the files', [
    { tools: [r.tool.shell('echo CANARY_ABANDONED')] },
    { text: 'CANARY_ABANDONED listed.' },
  ]);
  await r.undo(1);
  await r.turn('CANARY_ABANDONED pick a colour', say('CANARY_ABANDONED Teal.'));
  await r.undo(2);
  await r.turn('Pick opening hours.', say('Nine to five.'));
  await r.turn('CANARY_ABANDONED and on Sundays?', say('CANARY_ABANDONED Closed.'));
  await r.undo(1);
  await r.turn('And on Saturdays?', say('Ten to two.'));
}

export async function undoLast(r) {
  await r.turn('Suggest a domain name.', say('kettle-corner.example'));
  await r.turn('CANARY_ABANDONED buy it', say('CANARY_ABANDONED I cannot buy domains.'));
  await r.undo(1);
}

export async function fork(r) {
  await r.turn('Plan the spring sale.', say('Ten percent off mugs.'));
  const parent = r.session;
  await r.fork();
  await r.turn('In the fork: make it twenty.', say('Twenty percent off mugs.'));
  await r.use(parent);
  await r.turn('In the original: add kettles.', say('Ten percent off kettles too.'));
}

export async function undoFirst(r) {
  await r.turn('CANARY_ABANDONED pick a colour', say('CANARY_ABANDONED Ochre.'));
  await r.undo(1);
  await r.turn('Pick a font.', say('Garamond.'));
}

export async function rename(r) {
  await r.turn('Tidy the checkout page.', say('Tidied.'));
  await r.rename('First name');
  await r.rename('Checkout 整理 ✨');
  await r.turn('Anything else?', say('Nothing else.'));
}

export async function clear(r) {
  await r.create();
  await r.turn('After /clear: who are you?', say('A fresh session.'));
}
