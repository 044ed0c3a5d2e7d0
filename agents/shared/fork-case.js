import assert from 'node:assert/strict';
import { put, think } from './home.js';

const MARK = /(PROMPT|OUTPUT|REPLY)_[A-Z]+/g;

/** The case that forks a session at its second turn and has the real agent resume the fork. */
export function forkCase(provider, more) {
  async function play(r) {
    const { createHistory, turns } = await import('../../packages/turntail/dist/index.js');
    const { forkAt } = await import(`../../packages/reader-${provider}/dist/native.js`);
    // The marks are split in the commands, so that only their output holds them.
    const calls = [r.tool.shell('echo OUTPUT_"LEFT"'), r.tool.shell('echo OUTPUT_"RIGHT"')];
    await r.create();
    await r.turn('PROMPT_ONE', [{ think, text: 'REPLY_ONE' }]);
    await r.turn('PROMPT_TWO', [{ tools: calls }, { text: 'REPLY_TWO' }]);
    await r.turn('PROMPT_THREE', [{ text: 'REPLY_THREE' }]);
    await r.agent.stop();

    const reader = createHistory().reader(provider);
    const turnsOf = async (id) => (await turns(reader, id)).turns;
    const original = r.session;
    const plan = await forkAt(reader, original.id, (await turnsOf(original.id))[1].id);
    for (const { path, bytes } of plan.files) put(path, Buffer.from(bytes), { flag: 'wx' });
    r.begin(plan.id, original.turns.slice(0, 2));
    await r.use(r.session);
    await r.turn('PROMPT_FORK', [{ text: 'REPLY_FORK' }]);

    const { messages } = r.model.requests.findLast(({ tools }) => tools?.length);
    const sent = JSON.stringify(messages)
      .match(MARK)
      .join(' ')
      .replace('OUTPUT_RIGHT OUTPUT_LEFT', 'OUTPUT_LEFT OUTPUT_RIGHT');
    assert.equal(sent, 'PROMPT_ONE REPLY_ONE PROMPT_TWO OUTPUT_LEFT OUTPUT_RIGHT REPLY_TWO PROMPT_FORK');
    const repliesOf = async (id) => (await turnsOf(id)).flatMap(({ replies }) => replies);
    assert.deepEqual(await repliesOf(plan.id), ['REPLY_ONE', 'REPLY_TWO', 'REPLY_FORK']);
    assert.deepEqual(await repliesOf(original.id), ['REPLY_ONE', 'REPLY_TWO', 'REPLY_THREE']);
  }
  return { ...more, asserts: true, play };
}
