import { setTimeout as sleep } from 'node:timers/promises';
import { CWD, think } from '../../shared/home.js';
import { tool } from '../../shared/recorder.js';
import { agent, ask, bash, read } from '../steps.js';

export default {
  subagent: {
    note: 'One foreground subagent with its own transcript; usage covers the main agent only.',
    async play(r) {
      r.tools = 'Bash,Agent';
      r.model.subagent.push(
        { think, text: 'CANARY_SUBAGENT looking.', tools: [bash('echo CANARY_SUBAGENT')] },
        { text: 'The cart has two exports.' },
      );
      await r.print(
        r.fresh(),
        'Have a subagent survey the cart.',
        { text: 'Delegating.', tools: [agent('count the exports of cart.js', { outputHas: 'two exports' })] },
        { text: 'It found two exports.' },
      );
    },
  },

  'subagent-background': {
    note: 'A background subagent whose notification wakes the model with no human prompt; usage covers the main agent only.',
    async play(r) {
      r.tools = 'Bash,Agent';
      await r.open();
      r.model.subagent.push(
        { text: 'CANARY_SUBAGENT looking.', gap: 2000, tools: [bash('echo CANARY_SUBAGENT')] },
        { text: 'The logo is one pixel.' },
      );
      await r.turn(
        'Have a subagent measure the logo.',
        { text: 'Delegating.', tools: [agent('measure logo.png')] },
        { text: 'It is under way.' },
        { text: 'The subagent says one pixel.' },
      );
      await r.quit();
    },
  },

  question: {
    note: 'AskUserQuestion answered with the second option, then one dismissed with Esc.',
    async play(r) {
      r.tools = 'AskUserQuestion';
      await r.open();
      r.script('Set up payments.', [
        {
          text: 'One question first.',
          tools: [ask('Which provider should we use?', 'Provider', ['Stripe', 'Adyen'], 'Adyen')],
        },
        { text: 'Adyen it is.' },
      ]);
      await r.term.enter('Set up payments.');
      await r.term.see(/Use Adyen/);
      await sleep(2000);
      await r.term.keys('Down', 'Enter');
      await r.idle();
      const declined = ask('Which carrier should we use?', 'Carrier', ['DHL', 'UPS']);
      declined.status = 'denied';
      r.script('Set up shipping.', [{ tools: [declined] }]);
      await r.term.enter('Set up shipping.');
      await r.term.see(/Use UPS/);
      await r.term.keys('Escape');
      await r.idle();
      await r.quit();
    },
  },

  plan: {
    note: 'A task list through TaskCreate and TaskUpdate, then a whole-list TodoWrite.',
    async play(r) {
      r.tools = 'TaskCreate,TaskUpdate,TodoWrite';
      const task = (subject) =>
        tool('TaskCreate', { subject, description: subject, activeForm: subject }, { inputHas: subject });
      await r.open();
      await r.turn(
        'Plan the discount feature.',
        { text: 'Making a list.', tools: [task('Add discount field'), task('Write tests')] },
        { tools: [tool('TaskUpdate', { taskId: '1', status: 'completed' }, { inputHas: 'completed' })] },
        { text: 'One of two is done.' },
      );
      await r.quit();
      r.env.CLAUDE_CODE_ENABLE_TASKS = 'false';
      const todos = [
        ['Add coupon codes', 'in_progress'],
        ['Update the docs', 'pending'],
      ].map(([content, status]) => ({ content, status, activeForm: content }));
      await r.print(
        ['--resume', r.session.id],
        'Plan coupons too.',
        { tools: [tool('TodoWrite', { todos }, { inputHas: 'Add coupon codes' })] },
        { text: 'Coupons are planned.' },
      );
    },
  },

  image: {
    note: 'An image pasted into a prompt and an image returned by Read.',
    async play(r) {
      await r.open();
      r.script('[Image #1] What is this picture?', [{ text: 'A single pixel.' }]);
      await r.term.paste(`${CWD}/logo.png`);
      await r.term.see(/Image #1/);
      await r.term.enter(' What is this picture?');
      await r.idle();
      await r.turn('Open the logo yourself.', { tools: [read('logo.png')] }, { text: 'The same pixel.' });
      await r.quit();
    },
  },

  'big-output': {
    note: 'A 200 KB tool result spilled to a side file, then a 40-line pasted prompt (stored inside a pasted_content wrapper).',
    async play(r) {
      await r.open();
      await r.turn(
        'Dump the order log.',
        { tools: [bash("seq -f 'order %013g' 1 10000", { outputHas: 'order 0000000000001' })] },
        { text: 'That was 10000 orders.' },
      );
      const pasted = Array.from({ length: 40 }, (_, i) => `sku-${i} costs ${100 + i} cents in the winter list`).join(
        '\n',
      );
      await r.turn(pasted, { text: 'Forty prices received.' });
      await r.quit();
    },
  },
};
