import { setTimeout as sleep } from 'node:timers/promises';
import { CWD, think } from '../../shared/home.js';
import { tool } from '../../shared/recorder.js';
import { CODE_MODE, js, patch, sh } from '../steps.js';

export default {
  'code-mode': {
    note: 'A code-mode model: every call is an exec script, and the commands and patch inside appear only as item events.',
    async play(r) {
      r.settings(CODE_MODE);
      await r.open();
      await r.turn(
        'List the files and show missing.txt.',
        {
          think,
          text: 'One script for both.',
          tools: [
            js(
              'const both = [await tools.exec_command({cmd: "ls -1"}), await tools.exec_command({cmd: "cat missing.txt"})];\nfor (const r of both) text(r.output);',
              {
                inputHas: 'cat missing.txt',
                outputHas: 'No such file',
                inner: [
                  { inputHas: 'ls -1', outputHas: 'cart.js' },
                  { status: 'error', inputHas: 'cat missing.txt', outputHas: 'No such file' },
                ],
              },
            ),
          ],
        },
        { text: 'missing.txt is not there.' },
      );
      await r.turn(
        'Raise the tax to 30%.',
        {
          tools: [
            js('throw new Error("scripted slip");', {
              status: 'error',
              inputHas: 'scripted slip',
              outputHas: 'scripted slip',
            }),
          ],
        },
        {
          tools: [
            js(`text(await tools.apply_patch(${JSON.stringify(patch('0.19', '0.3'))}));`, {
              inputHas: 'TAX = 0.3',
              inner: [{ inputHas: 'cart.js' }],
            }),
          ],
        },
        { text: 'The tax is now 30%.' },
      );
      await r.quit();
    },
  },

  subagent: {
    note: 'One subagent with its own rollout beside the parent; usage covers the main agent only.',
    async play(r) {
      r.settings(CODE_MODE);
      await r.open();
      await r.turn('We are about to delegate.', { text: 'Ready.' });
      r.model.subagent.push(
        { think, text: 'CANARY_SUBAGENT looking.', gap: 700, tools: [js('text("CANARY_SUBAGENT")')] },
        { text: 'The cart has two exports.' },
      );
      await r.turn(
        'Have a subagent survey the cart.',
        {
          text: 'Delegating.',
          tools: [
            tool(
              'spawn_agent',
              { task_name: 'survey', message: 'Count the exports of cart.js' },
              { namespace: 'collaboration', inputHas: 'survey' },
            ),
          ],
        },
        { tools: [tool('wait_agent', { timeout_ms: 30000 }, { namespace: 'collaboration' })] },
        { text: 'It found two exports.' },
      );
      await r.quit();
    },
  },

  question: {
    note: 'request_user_input answered with the second option.',
    async play(r) {
      r.settings({ 'features.default_mode_request_user_input': true, suppress_unstable_features_warning: true });
      await r.open();
      const options = ['Stripe', 'Adyen'].map((label) => ({ label, description: `Use ${label}` }));
      const questions = [{ id: 'provider', header: 'Provider', question: 'Which provider should we use?', options }];
      r.script('Set up payments.', [
        {
          text: 'One question first.',
          tools: [tool('request_user_input', { questions }, { inputHas: 'Which provider', outputHas: 'Adyen' })],
        },
        { text: 'Adyen it is.' },
      ]);
      await r.term.enter('Set up payments.');
      await r.term.see(/Use Adyen/);
      await sleep(1500);
      await r.term.keys('Down', 'Enter');
      await r.idle();
      await r.quit();
    },
  },

  'question-async': {
    note: 'request_user_input_async returns at once and the answer is the next prompt.',
    async play(r) {
      r.settings(CODE_MODE);
      await r.open();
      await r.turn(
        'Set up shipping.',
        {
          tools: [
            tool(
              'request_user_input_async',
              { questions: [{ title: 'Which carrier should we use?', options: ['DHL', 'UPS'] }] },
              { inputHas: 'Which carrier' },
            ),
          ],
        },
        { text: 'I will wait for your choice.' },
      );
      await r.turn('UPS', { text: 'UPS it is.' });
      await r.quit();
    },
  },

  plan: {
    note: 'Two whole-list update_plan calls.',
    async play(r) {
      r.settings({ 'tools.update_plan.enabled': true });
      const plan = (a, b) =>
        tool(
          'update_plan',
          {
            plan: [
              { step: 'Add discount field', status: a },
              { step: 'Write tests', status: b },
            ],
          },
          { inputHas: 'Write tests' },
        );
      await r.open();
      await r.turn(
        'Plan the discount feature.',
        { text: 'Making a list.', tools: [plan('in_progress', 'pending')] },
        { tools: [plan('completed', 'in_progress')] },
        { text: 'One of two is done.' },
      );
      await r.quit();
    },
  },

  image: {
    note: 'An image pasted into a prompt and an image returned by view_image.',
    async play(r) {
      await r.open();
      r.script('[Image #1] What is this picture?', [{ text: 'A single pixel.' }]);
      await r.term.paste(`${CWD}/logo.png`);
      await r.term.see(/Image #1/);
      await r.term.enter('What is this picture?');
      await r.idle();
      await r.turn(
        'Open the logo yourself.',
        { tools: [tool('view_image', { path: `${CWD}/logo.png` }, { inputHas: 'logo.png' })] },
        { text: 'The same pixel.' },
      );
      await r.quit();
    },
  },

  'big-output': {
    note: 'A 200 KB command output.',
    async play(r) {
      r.begin();
      await r.exec(
        [],
        'Dump the order log.',
        { tools: [sh("seq -f 'order %013g' 1 10000", { outputHas: 'order 0000000000001' })] },
        { text: 'That was 10000 orders.' },
      );
    },
  },
};
