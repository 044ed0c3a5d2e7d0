// Drives Kimi Code through its terminal.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { CWD, filesUnder, HOME, programOf, put, until } from '../shared/home.js';
import { call } from '../shared/script.js';
import { Terminal } from '../shared/terminal.js';

/** @import { Sending, Tools } from '../shared/types.ts' */

const ROOT = `${HOME}/.kimi-code`;
const HISTORY =
  /code\/(session_index\.jsonl|workspaces\.json|sessions\/[^/]+\/[^/]+\/(state\.json|agents\/[^/]+\/(wire\.jsonl|blobs\/.*)))$/;
const ENV = {
  KIMI_DISABLE_TELEMETRY: '1',
  KIMI_CODE_NO_AUTO_UPDATE: '1',
  KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START: '0',
  PATH: `${HOME}/bin:${process.env.PATH}`,
  WAYLAND_DISPLAY: 'stub',
};

/** @param {string} url */
export function configure(url) {
  put(
    `${ROOT}/config.toml`,
    `default_model = "fake"
telemetry = false
[providers.fake]
type = "openai"
base_url = "${url}"
api_key = "dummy"
[models.fake]
provider = "fake"
model = "fake-1"
max_context_size = 200000
capabilities = ["thinking", "image_in", "tool_use"]
[[hooks]]
event = "UserPromptSubmit"
matcher = "hooked"
command = "echo CANARY_SYSTEM added by a hook"
`,
  );
  put(
    `${CWD}/.kimi-code/skills/audit/SKILL.md`,
    '---\nname: audit\ndescription: Audit a file\n---\nCANARY_SYSTEM Audit $ARGUMENTS for rounding errors.\n',
  );
  // Stands in for the desktop clipboard, so that Ctrl-V pastes the project's logo.
  put(
    `${HOME}/bin/wl-paste`,
    `#!/bin/sh\ncase "$*" in *list-types*) echo image/png ;; *image/png*) cat ${CWD}/logo.png ;; *) exit 1 ;; esac\n`,
    { mode: 0o755 },
  );
}

/** @returns {{ sessionId: string, sessionDir: string }[]} */
function index() {
  const path = `${ROOT}/session_index.jsonl`;
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}

/** @param {string | undefined} id */
const journal = (id) => `${index().find(({ sessionId }) => sessionId === id)?.sessionDir}/agents/main/wire.jsonl`;

/** @type {Tools & { media: Tools['read'] }} */
const TOOLS = {
  shell: (command, expected) => call('Bash', { command }, command.split(/["\n]/)[0], expected),
  read: (path, expected) => call('Read', { path }, path, expected),
  media: (path, expected) => call('ReadMediaFile', { path }, path, expected),
  grep: (pattern, expected) => call('Grep', { pattern }, pattern, expected),
  edit: (path, old_string, new_string, expected) =>
    call('Edit', { path, old_string, new_string }, new_string, expected),
  todo: (items) =>
    call(
      'TodoList',
      { todos: items.map(([title, status]) => ({ title, status: status.replace('completed', 'done') })) },
      items[0]?.[0],
    ),
  ask: (question, labels, expected) =>
    call(
      'AskUserQuestion',
      {
        questions: [
          { question, header: 'Choice', options: labels.map((label) => ({ label, description: 'An option' })) },
        ],
      },
      question,
      expected,
    ),
  subagent: (prompt, expected) =>
    call('Agent', { description: 'Helper task', prompt, subagent_type: 'coder' }, prompt, expected),
};

/**
 * The adapter of one release. `legacy` picks 0.36's older engine.
 * @param {{ release: string, legacy?: boolean, flags?: string[] }} options
 */
export function kimi({ release, legacy = false, flags = ['--yolo'] }) {
  /** @type {Terminal} */
  let term;
  let isRunning = false;
  /** @type {string | undefined} */
  let session;

  const agent = {
    tools: TOOLS,
    continuesAfterDenial: true,
    dropsAbortedText: legacy,
    screen: () => (isRunning ? term.screen() : undefined),
    store: () => filesUnder(ROOT).filter((path) => HISTORY.test(path)),
    id: () => (session ??= index().at(-1)?.sessionId),
    /** @param {string} [resume] */
    async start(resume) {
      session = resume;
      const command = [programOf(release, 'kimi'), ...flags, ...(resume ? ['--session', resume] : [])];
      term = new Terminal(command, { ...ENV, ...(legacy && { KIMI_CODE_LEGACY_FLAG: '1' }) });
      isRunning = true;
      await term.see(/Trust this folder|context: /);
      if (term.shows(/Trust this folder/)) await term.keys(...(term.shows(/❯ Don't trust/) ? ['Up'] : []), 'Enter');
      await term.see(/context: /);
      await sleep(2000);
    },
    /** @param {boolean} [kill] */
    async stop(kill) {
      if (!isRunning) return;
      await (kill ? term.kill() : term.enter('/exit'));
      await term.ended();
      isRunning = false;
    },
    async create() {
      if (session) await term.enter('/clear').then(() => sleep(2000));
      session = undefined;
      return session;
    },
    /** @param {string} [id] */
    open: (id) => agent.stop().then(() => agent.start(id)),
    /**
     * @param {string} text
     * @param {Sending} [options]
     */
    async send(text, { delivery, picture } = {}) {
      await term.paste(text);
      await until('the typed text', () => term.screen()?.includes(text.slice(-8)));
      if (picture) await term.keys('C-v').then(() => term.see(/\[image/i));
      await term.keys(delivery === 'steer' ? 'C-s' : 'Enter');
    },
    // The journal is consulted only for timing: Kimi is idle once it has stopped growing.
    async idle() {
      let last = { size: 0, since: 0 };
      await until('a quiet journal', () => {
        const size = statSync(journal(agent.id()), { throwIfNoEntry: false })?.size ?? 0;
        if (size !== last.size) last = { size, since: Date.now() };
        return size && Date.now() - last.since > 1800;
      });
    },
    abort: () => term.keys('Escape'),
    compact: () => term.enter('/compact'),
    /** @param {number} turns */
    undo: (turns) => term.enter(`/undo ${turns}`).then(agent.idle),
    /** @param {string} title */
    rename: (title) => term.enter(`/title ${title}`).then(() => sleep(1000)),
    async fork() {
      const before = index().length;
      await term.enter('/fork');
      await until('the fork', () => index().length > before);
      await sleep(1500);
      return index().at(-1)?.sessionId;
    },
    /** @param {string} command */
    async shell(command) {
      await term.keys('!');
      await term.enter(command);
      await agent.idle();
    },
    /**
     * @param {number} option
     * @param {string} label
     */
    async answer(option, label) {
      await term.see(new RegExp(`${option + 1}\\W+${label}`));
      await term.keys(String(option + 1));
      await sleep(800);
      if (term.shows(/submit/i)) await term.keys('Enter');
    },
    async reject() {
      await term.see(/Reject with feedback/);
      await term.keys(/(\d)\. Reject\s*$/m.exec(term.screen() ?? '')?.[1] ?? assert.fail('No option rejects.'));
    },
  };
  return agent;
}
