import { HOME, put, think } from '../../shared/home.js';
import { tool } from '../../shared/recorder.js';
import { bash, read } from '../steps.js';

export default {
  basic: {
    note: 'Three turns: unicode, thinking, text before tools, two parallel calls (one failing), a read, a search and an edit.',
    async play(r) {
      await r.open();
      await r.turn('Hello 👋 購物車\u2028what is this project?', [
        { think, text: 'A small shop 🛒 商店\u2028with one cart module.' },
      ]);
      await r.turn('Read the cart and list the missing folder.', [
        {
          think,
          text: 'I will do both at once.',
          tools: [read('cart.js', 'export const TAX'), bash('ls no-such-dir', 'No such file', 'error')],
        },
        { text: 'The cart sums prices; the folder does not exist.' },
      ]);
      await r.turn('Find the tax rate and set it to 20%.', [
        { tools: [tool('grep', { pattern: 'TAX', path: '.' }, { inputHas: 'TAX', outputHas: 'cart.js' })] },
        {
          text: 'Found it, editing now.',
          tools: [
            tool(
              'edit',
              { path: 'cart.js', edits: [{ oldText: '0.19', newText: '0.2' }] },
              { inputHas: 'cart.js', outputHas: 'cart.js' },
            ),
          ],
        },
        { text: 'The tax rate is now 20%.' },
      ]);
    },
  },

  resume: {
    note: 'A second process continues the session with --continue; usage.input excludes the 1500 cache-read tokens.',
    async play(r) {
      await r.open();
      await r.turn('How many teapots are in stock?', [
        { tools: [read('stock.csv', 'teapot,4')] },
        { text: 'Four teapots.' },
      ]);
      await r.stop();
      await r.open('--continue');
      await r.turn('And kettles?', [{ think, text: 'No kettles are left.', cached: 1500 }]);
    },
  },

  slash: {
    note: 'Shell escapes (! and !!), an extension command, a prompt template and a skill (both stored expanded; the template prompt is listed as displayed), then /new.',
    async play(r) {
      put(`${HOME}/.pi/agent/prompts/review.md`, 'Review $1 for bugs.');
      put(
        `${HOME}/.pi/agent/skills/pricing/SKILL.md`,
        '---\nname: pricing\ndescription: Pricing rules\n---\nCANARY_SKILL Round to cents.\n',
      );
      await r.open();
      await r.turn('Hi.', [{ text: 'Hello.' }]);
      await r.send('bash', { command: 'wc -l stock.csv' });
      await r.send('bash', { command: 'echo only-for-me', excludeFromContext: true });
      await r.send('prompt', { message: '/note' });
      await r.turn('/review cart.js', [{ text: 'No bugs found.' }], { shown: 'Review cart.js for bugs.' });
      await r.turn('/skill:pricing price the teapot', [{ text: 'The teapot costs 1999 cents.' }]);
      await r.send('new_session');
      await r.follow();
      await r.turn('Fresh start.', [{ text: 'Ready.' }]);
    },
  },

  queued: {
    note: 'A follow-up and then a steering prompt typed during a tool; they are stored when delivered, the steering prompt first.',
    async play(r) {
      await r.open();
      await r.prompt('Run the checks.', [
        { text: 'Running.', tools: [bash('sleep 3; echo checks passed', 'checks passed')] },
      ]);
      r.script('Also mention the stock.', [{ text: 'Checks passed; four teapots in stock.' }]);
      r.script('Afterwards say goodbye.', [{ text: 'Goodbye.' }]);
      await r.seen('tool_execution_start');
      await r.send('follow_up', { message: 'Afterwards say goodbye.' });
      await r.send('steer', { message: 'Also mention the stock.' });
      await r.idle();
    },
  },

  rename: {
    note: 'Named twice; the last name wins and is not the last record.',
    async play(r) {
      await r.open('--name', 'First name');
      await r.turn('Plan the sale.', [{ text: 'Start on Friday.' }]);
      r.session.title = 'Winter sale ❄️';
      await r.send('set_session_name', { name: r.session.title });
      await r.send('set_thinking_level', { level: 'high' });
      await r.turn('Until when?', [{ think, text: 'Until Sunday.' }]);
    },
  },
};
