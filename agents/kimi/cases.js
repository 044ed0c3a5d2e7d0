// Every session starts with about 100 KB of prompt and tool schemas, so scenarios share sessions.

import * as s from '../shared/scenarios/index.js';
import { kimi } from './agent.js';

const rename = (r) => r.rename('Numbers 🔢');

async function slash(r) {
  await r.turn('This prompt is hooked.', s.say('Seen with its hook.'));
  await r.agent.shell('echo typed by hand');
  await r.turn('/audit cart.js', s.say('No rounding errors.'));
  await r.turn('Please /skill:audit the stock too.', s.say('The stock is fine.'));
}

async function image(r) {
  await r.turn('What is in this picture?', s.say('A single pixel.'), { picture: true });
  await r.turn('Open the logo yourself.', [{ tools: [r.tool.media('logo.png')] }, { text: 'The same pixel.' }]);
}

async function background(r) {
  const call = r.tool.shell('sleep 4; echo packed');
  Object.assign(call.input, { run_in_background: true, description: 'Pack the orders' });
  await r.turn('Pack the orders in the background.', [
    { tools: [call] },
    { text: 'Packing has started.' },
    { text: 'Packing has finished.' },
  ]);
}

async function autoCompact(r) {
  await r.turn('Fill the context.', [
    { text: 'Reading a lot.', inputTokens: 190000, tools: [r.tool.read('cart.js', { outputHas: 'TAX' })] },
    { unseen: true, text: s.summary('a long job is under way') },
    { text: 'Finished after compacting.' },
  ]);
}

async function undoAfterCompact(r) {
  await r.turn('CANARY_ABANDONED sign it', s.say('CANARY_ABANDONED Signed.'));
  await r.undo(1);
}

async function undoSteered(r) {
  const slow = s.gate(r, 'CANARY_ABANDONED');
  r.script('CANARY_ABANDONED run it', [{ tools: [slow.call] }, { text: 'CANARY_ABANDONED done.' }]);
  await r.agent.send('CANARY_ABANDONED run it');
  await slow.started();
  await r.agent.send('CANARY_ABANDONED steer it', { delivery: 'steer' });
  slow.release();
  await r.settle();
  await r.undo(1);
}

async function upgrade(r) {
  await r.restart(kimi({ release: 'kimi' }));
  await r.turn('Continue in the newer version.', s.say('Continuing.'));
}

export default {
  basic: s.inOneSession('Three turns: unicode, thinking, parallel tools with one failure, search, edit, shell.', [
    s.basic,
  ]),
  'resume-rename': s.inOneSession('A second process continues the session; then /title.', [s.resume, rename]),
  compact: s.inOneSession('/compact, an automatic compaction in mid-turn, and an undo after them.', [
    s.compact,
    autoCompact,
    undoAfterCompact,
  ]),
  branch: s.inOneSession(
    'Five undo triples: one reaches back past an earlier branch point, one removes a steered turn, and the journal ends on one.',
    [s.branch, undoSteered, s.undoLast],
  ),
  fork: s.inOneSession('An undo, then /fork; both sessions go on separately.', [s.undoLast, s.fork]),
  interrupt: s.inOneSession(
    'Esc mid-tool and mid-text, a kill mid-tool with a resume, and a last kill that leaves the step open.',
    [s.interrupt, s.killed, s.afterKill, (r) => s.killed(r, 'backup')],
  ),
  'provider-error': s.inOneSession(
    'HTTP 400, a retried 503, a non-zero exit and a stream dropped halfway then retried (the half stays on screen).',
    [s.providerError, s.droppedStream],
  ),
  subagent: s.inOneSession(
    'A foreground subagent with its own journal, and a background task whose notice starts a turn with no prompt (its reply is listed under the last prompt).',
    [s.subagent, background],
  ),
  'question-plan-denied': s.inOneSession(
    'AskUserQuestion, two todo lists and a rejected command.',
    [s.question, s.plan, s.denied],
    { flags: [] },
  ),
  slash: s.inOneSession(
    'A prompt hook, a shell escape, a skill command, a skill named inside a prompt, and /clear, which starts a second session.',
    [slash, s.clear],
  ),
  'image-big-output': s.inOneSession('A pasted image, an image read by a tool, and a 200 KB shell result.', [
    image,
    s.bigOutput,
  ]),
  queued: s.inOneSession('One prompt steered into a running turn with Ctrl-S and one queued with Enter.', [
    s.steerAndQueue,
  ]),
  'v036-basic-branch': s.inOneSession(
    '0.36 native engine: basic, bare context.undo records, compaction, steering and Esc.',
    [s.basic, s.branch, s.compact, s.steerAndQueue, s.interrupt],
    { releases: ['kimi036'] },
  ),
  'legacy-basic-branch': s.inOneSession(
    '0.36 legacy engine (protocol 1.4): basic, undo, compaction, steering, Esc and /title; text cut off by Esc is never stored by this engine and is left out of replies.',
    [s.basic, s.branch, s.compact, s.steerAndQueue, s.interrupt, rename],
    { releases: ['kimi036'], legacy: true },
  ),
  'legacy-upgraded': s.inOneSession(
    'A 1.4 journal with a bare undo, rewritten to 1.5 when the latest version resumes it, then undone again with a triple.',
    [s.undoLast, upgrade, undoAfterCompact],
    { releases: ['kimi036', 'kimi'], legacy: true },
  ),
};
