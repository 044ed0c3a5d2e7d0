import { think } from '../../shared/home.js';
import { bash, read } from '../steps.js';

export default {
  compact: {
    note: 'A manual compaction, then an automatic one after a context-overflow error.',
    async play(r) {
      await r.open();
      await r.turn('Explain the cart.', [
        { tools: [read('cart.js', 'reduce')] },
        { text: 'It adds up the price of every item in the list and returns the sum.' },
      ]);
      await r.turn('Is tax applied?', [
        { think, text: 'No. The TAX constant is exported, but total() never uses it, so every total is net of tax.' },
      ]);
      await r.send('compact');
      await r.turn('Should it be?', [
        { text: 'Yes: multiply the sum by one plus TAX, and round to whole cents once, at the very end of checkout.' },
      ]);
      await r.turn('Write that down for me.', [
        {
          status: 400,
          message:
            "This model's maximum context length is 200000 tokens. However, your messages resulted in 250000 tokens.",
        },
        { text: 'Noted: apply tax, then round once.' },
      ]);
    },
  },

  branch: {
    note: 'Two /tree rewinds inside one file, the second with a branch summary.',
    async play(r) {
      await r.open();
      await r.turn('Suggest a discount scheme.', [{ text: 'Percent off, or a fixed amount.' }]);
      await r.turn('CANARY_ABANDONED Go with percent.', [
        { tools: [bash('echo CANARY_ABANDONED')] },
        { text: 'CANARY_ABANDONED Percent it is.' },
      ]);
      await r.rewind(1);
      await r.turn('Go with a fixed amount.', [{ text: 'Fixed amount it is.' }]);
      await r.turn('CANARY_ABANDONED Make it 50 euros.', [{ text: 'CANARY_ABANDONED That is steep.' }]);
      await r.rewind(1, true);
      await r.turn('Make it 5 euros.', [{ text: 'Five euros off.' }]);
    },
  },

  'branch-root': {
    note: 'The session is named, then rewound to before its first prompt: the name lies on the abandoned branch and still applies.',
    async play(r) {
      await r.open();
      await r.turn('CANARY_ABANDONED Rewrite it in Rust.', [{ text: 'CANARY_ABANDONED That is a big job.' }]);
      r.session.title = 'Second thoughts';
      await r.send('set_session_name', { name: r.session.title });
      await r.rewind(1);
      await r.turn('Keep it in JavaScript.', [{ text: 'JavaScript stays.' }]);
    },
  },

  fork: {
    note: '/fork before the second prompt makes a new file that repeats the first turn under the same entry ids.',
    async play(r) {
      await r.open();
      await r.turn('Name the shop.', [{ think, text: 'How about Kettle & Pot?' }]);
      await r.turn('Make it shorter.', [{ text: 'K&P.' }]);
      const { messages } = await r.send('get_fork_messages');
      await r.send('fork', { entryId: messages[1].entryId });
      await r.follow(r.session.turns.slice(0, 1));
      await r.turn('Make it longer.', [{ text: 'The Kettle and Pot Emporium.' }]);
    },
  },
};
