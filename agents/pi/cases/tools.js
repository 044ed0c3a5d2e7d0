import { HOME, PNG, packageOf, put } from '../../shared/home.js';
import { tool } from '../../shared/recorder.js';
import { bash, read } from '../steps.js';

export default {
  subagent: {
    note: "Pi's bundled example subagent extension: the child has no file; its whole transcript is in the tool result's details.",
    async play(r) {
      put(`${HOME}/.pi/agent/agents/scout.md`, '---\nname: scout\ndescription: Looks around\n---\nYou scout.\n');
      await r.open('-e', `${packageOf('pi')}/examples/extensions/subagent/index.ts`);
      await r.turn('Have a scout count the stock.', [
        {
          text: 'Sending a scout.',
          tools: [
            tool(
              'subagent',
              { agent: 'scout', task: 'Count the stock' },
              { inputHas: 'Count the stock', outputHas: 'Four items in all' },
            ),
          ],
        },
        { unseen: true, text: 'CANARY_SUBAGENT Looking.', tools: [bash('echo CANARY_SUBAGENT')] },
        { unseen: true, text: 'Four items in all.' },
        { text: 'The scout counted four items.' },
      ]);
    },
  },

  image: {
    note: 'An image attached to a prompt and one returned by the read tool, both inline base64.',
    async play(r) {
      await r.open();
      await r.turn('What is in this picture?', [{ text: 'Coloured noise.' }], {
        images: [{ type: 'image', data: PNG, mimeType: 'image/png' }],
      });
      await r.turn('Compare it with the logo.', [
        { tools: [read('logo.png', 'image')] },
        { text: 'They are the same.' },
      ]);
    },
  },

  'big-output': {
    note: 'A 200 KB command output, which Pi cuts to its last 50 KB and stores twice (content and details).',
    async play(r) {
      await r.open();
      const command =
        "seq -f 'row %05g of the very long stock report, padded out to one hundred bytes ..........................' 2000";
      await r.turn('Print the long report.', [
        { tools: [tool('bash', { command }, { inputHas: 'seq -f', outputHas: 'of the very long stock report' })] },
        { text: 'That was 2000 rows.' },
      ]);
      await r.turn('Say done.', [{ text: 'Done.' }]);
    },
  },
};
