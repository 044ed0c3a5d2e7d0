import { setTimeout as sleep } from 'node:timers/promises';
import { CWD, HOME, put, think } from '../shared/home.js';
import * as s from '../shared/scenarios/index.js';
import { call, tool } from '../shared/script.js';
import { Codex, patch } from './agent.js';
import { board } from './board.js';

/** For a model that runs every tool from an `exec` script. */
const CODE_MODE = { settings: { model: 'gpt-6.3-astra' } };

const resumeHeadless = (r) => r.turn('Say it backwards.', [{ text: '1174', cached: 1500 }], { headless: true });

async function slash(r) {
  put(
    `${CWD}/.agents/skills/audit/SKILL.md`,
    '---\nname: audit\ndescription: Audit a file\n---\nCANARY_SYSTEM Audit the named file.\n',
  );
  await r.turn('$audit cart.js', s.say('The audit found nothing.'));
  await r.agent.send('/status');
  await sleep(1000);
  await r.agent.term.keys('Escape');
  await r.agent.send('!echo from-the-shell');
  await sleep(2500);
  await r.turn('What did that print?', s.say('A greeting.'));
}

async function archive(r) {
  await r.turn('File this away.', s.say('Filed.'));
  await r.agent.run(['archive', r.session.id]);
}

const autoCompact = (r) =>
  r.turn('Count the lines.', [
    { text: 'Counting.', inputTokens: 255000, tools: [r.tool.shell('wc -l cart.js', { outputHas: '2 cart.js' })] },
    { text: 'Two lines.' },
  ]);

async function deniedByRule(r) {
  put(
    `${HOME}/.codex/rules/default.rules`,
    'prefix_rule(pattern=["git", "push"], decision="forbidden")\nprefix_rule(pattern=["rm"], decision="prompt")\n',
  );
  await r.turn('Push the code.', [
    { tools: [r.tool.shell('git push origin main', { status: 'denied' })] },
    { text: 'A rule forbids pushing.' },
  ]);
}

async function codeMode(r) {
  const both = call(
    'exec',
    'const both = [await tools.exec_command({cmd: "ls -1"}), await tools.exec_command({cmd: "cat missing.txt"})];\nfor (const r of both) text(r.output);',
    'cat missing.txt',
    {
      outputHas: 'No such file',
      inner: [
        { inputHas: 'ls -1', outputHas: 'cart.js' },
        { status: 'error', inputHas: 'cat missing.txt', outputHas: 'No such file' },
      ],
    },
  );
  await r.turn('List the files and show missing.txt.', [
    { think, text: 'One script for both.', tools: [both] },
    { text: 'missing.txt is not there.' },
  ]);
  const slip = call('exec', 'throw new Error("scripted slip");', 'scripted slip', {
    status: 'error',
    outputHas: 'scripted slip',
  });
  const script = `text(await tools.apply_patch(${JSON.stringify(patch('cart.js', '0.19', '0.3'))}));`;
  const edit = call('exec', script, 'TAX = 0.3', { inner: [{ inputHas: 'cart.js' }] });
  await r.turn('Raise the tax to 30%.', [{ tools: [slip] }, { tools: [edit] }, { text: 'The tax is now 30%.' }]);
}

async function subagent(r) {
  await r.turn('We are about to delegate.', s.say('Ready.'));
  r.model.subagent.push(
    { think, text: 'CANARY_SUBAGENT looking.', gap: 700, tools: [tool('exec', 'text("CANARY_SUBAGENT")')] },
    { text: 'The cart has two exports.' },
  );
  const namespace = 'collaboration';
  const spawn = call('spawn_agent', { task_name: 'survey', message: 'Count the exports of cart.js' }, 'survey', {
    namespace,
  });
  await r.turn('Have a subagent survey the cart.', [
    { text: 'Delegating.', tools: [spawn] },
    { tools: [tool('wait_agent', { timeout_ms: 30000 }, { namespace })] },
    { text: 'It found two exports.' },
  ]);
}

async function asyncQuestion(r) {
  const questions = [{ title: 'Which carrier should we use?', options: ['DHL', 'UPS'] }];
  await r.turn('Set up shipping.', [
    { tools: [call('request_user_input_async', { questions }, 'Which carrier')] },
    { text: 'I will wait for your choice.' },
  ]);
  await r.turn('UPS', s.say('UPS it is.'));
}

async function image(r) {
  await r.turn('[Image #1] What is this picture?', s.say('A single pixel.'), {
    picture: true,
    typed: 'What is this picture?',
  });
  await r.turn('Open the logo yourself.', [
    { tools: [call('view_image', { path: `${CWD}/logo.png` }, 'logo.png')] },
    { text: 'The same pixel.' },
  ]);
}

const LEGACY = [s.basic, s.branch, s.compact, s.rename];
const upgrade = (r) => r.restart(new Codex({ release: 'codex' }));

async function migrate(r) {
  await r.agent.stop();
  await new Codex({ release: 'codex' }).run(['migrate-rollouts', '--apply']);
  r.noUsage();
}

export default {
  board,
  basic: s.inOneSession(
    'Three turns through exec: unicode, reasoning, parallel tools with one failure, search, edit, shell.',
    [s.basic],
    { headless: true },
  ),
  resume: s.inOneSession('Three processes (two in the terminal, one exec) append to one file.', [
    s.resume,
    resumeHeadless,
  ]),
  slash: s.inOneSession(
    'A skill mention, a local command (/status), a shell escape and /clear; only inputs that started a model request are turns.',
    [slash, s.clear],
  ),
  queued: s.inOneSession('One prompt steered into the running turn with Enter and one queued for the next with Tab.', [
    s.steerAndQueue,
  ]),
  rename: s.inOneSession('The session is renamed twice; the last name wins.', [s.rename]),
  archived: s.inOneSession('The rollout is moved to archived_sessions.', [archive], { headless: true }),
  compact: s.inOneSession('A manual /compact after turn two and an automatic one inside turn four.', [
    s.compact,
    autoCompact,
  ]),
  branch: s.inOneSession(
    'Three undos with Esc Esc, so the thread spans several files; the state database is included.',
    [s.branch],
    { keepState: true },
  ),
  'branch-tail': s.inOneSession('The last turn is undone and nothing is typed afterwards.', [s.undoLast]),
  'branch-root': s.inOneSession('The very first turn is undone and replaced.', [s.undoFirst]),
  fork: s.inOneSession(
    'A fork takes over the first turn; the original then goes on with a turn the fork must not show.',
    [s.fork],
  ),
  interrupt: s.inOneSession(
    'Esc during a tool, Esc during streamed text (which is never stored, so truth omits it), then SIGKILL during a tool.',
    [s.interrupt, s.killed],
  ),
  'interrupt-resume': s.inOneSession('SIGKILL during a tool, then a second process resumes the session.', [
    s.killed,
    s.afterKill,
  ]),
  'provider-error': s.inOneSession('A 400 that ends its turn with no model reply, a retried 503 and a non-zero exit.', [
    s.providerError,
  ]),
  denied: s.inOneSession('One command forbidden by a rule and one refused at the approval prompt.', [
    deniedByRule,
    s.denied,
  ]),
  'code-mode': s.inOneSession(
    'A code-mode model: every call is an exec script, and the commands and patch inside appear only as item events.',
    [codeMode],
    CODE_MODE,
  ),
  subagent: s.inOneSession(
    'One subagent with its own rollout beside the parent; usage covers the main agent only.',
    [subagent],
    CODE_MODE,
  ),
  question: s.inOneSession('request_user_input answered with the second option.', [s.question], {
    settings: { 'features.default_mode_request_user_input': true, suppress_unstable_features_warning: true },
  }),
  'question-async': s.inOneSession(
    'request_user_input_async returns at once and the answer is the next prompt.',
    [asyncQuestion],
    CODE_MODE,
  ),
  plan: s.inOneSession('Two whole-list update_plan calls.', [s.plan], {
    settings: { 'tools.update_plan.enabled': true },
  }),
  image: s.inOneSession('An image pasted into a prompt and an image returned by view_image.', [image]),
  'big-output': s.inOneSession('A 200 KB command output.', [s.bigOutput], { headless: true }),
  legacy: s.inOneSession(
    'The legacy layout of an older release: tools, rollback markers, a compaction and a rename.',
    LEGACY,
    { releases: ['codex-legacy'] },
  ),
  'legacy-fork': s.inOneSession(
    'An older release forks by copying the history, second session_meta included.',
    [s.fork],
    { releases: ['codex-legacy'] },
  ),
  'legacy-resumed': s.inOneSession(
    'A session begun by an older release and continued by the current one.',
    [s.basic, upgrade, s.providerError],
    { releases: ['codex-legacy', 'codex'], headless: true },
  ),
  'legacy-migrated': s.inOneSession(
    'The legacy scenario after the current release has run migrate-rollouts --apply on it.',
    [...LEGACY, migrate],
    { releases: ['codex-legacy', 'codex'] },
  ),
};
