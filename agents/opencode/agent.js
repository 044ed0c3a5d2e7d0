// Drives `opencode serve` (1.x or 2.x) through the HTTP API that its own TUI uses.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkpoint } from '../shared/database.js';
import { CWD, HOME, programOf, put, until } from '../shared/home.js';
import { call } from '../shared/script.js';

/** @import { Sending, Tools } from '../shared/types.ts' */

/**
 * The fields of an answer that are looked at. Each request gives only some.
 * @typedef {{ id: string, status: string, type: string, info: { id: string, role: string }, fields: [{ key: string }] }} Item
 * @typedef {Item & Item[] & Record<string, unknown>} Answer
 */

const ENV = {
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
  OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
  OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
  OPENCODE_SERVER_PASSWORD: 'dummy',
  OPENCODE_PASSWORD: 'dummy',
  npm_config_offline: 'true',
};

/** @param {string} url */
export function configure(url) {
  const model = {
    reasoning: true,
    tool_call: true,
    attachment: true,
    modalities: { input: ['text', 'image'], output: ['text'] },
    limit: { context: 200000, output: 8000 },
  };
  put(`${HOME}/.config/opencode/opencode.json`, {
    model: 'fake/fake-1',
    autoupdate: false,
    share: 'disabled',
    lsp: false,
    formatter: false,
    permission: { external_directory: 'allow', bash: { '*': 'allow', 'rm *': 'ask' } },
    command: { audit: { template: 'Audit $ARGUMENTS for rounding errors.' } },
    provider: {
      fake: {
        npm: '@ai-sdk/openai-compatible',
        options: { baseURL: url, apiKey: 'dummy' },
        models: { 'fake-1': model },
      },
    },
  });
}

/**
 * The adapter of one release.
 * @param {string} release
 */
export function opencode(release) {
  const v2 = release === 'opencode2';
  /** @type {import('node:child_process').ChildProcessByStdio<null, import('node:stream').Readable, null> | undefined} */
  let child;
  /** @type {string | undefined} */
  let session;
  /**
   * @param {string} method
   * @param {string} path
   * @param {object} [body]
   * @returns {Promise<Answer>}
   */
  const api = async (method, path, body) => {
    const res = await fetch(`http://127.0.0.1:4096${v2 ? '/api' : ''}${path}`, {
      method,
      body: body && JSON.stringify(body),
      headers: { authorization: `Basic ${btoa('opencode:dummy')}`, 'content-type': 'application/json' },
    });
    const text = await res.text();
    if (!res.ok) throw new Error(`${method} ${path}: ${res.status} ${text}`);
    const json = text ? JSON.parse(text) : undefined;
    return json?.data ?? json;
  };
  /**
   * @param {string} path
   * @param {object} [body]
   */
  const post = (path, body) => api('POST', `/session/${session}${path}`, body);
  /** @param {string} path */
  const first = (path) => until(path, async () => (await api('GET', path))[0]);
  /** @param {string} file */
  const path = (file) => ({ [v2 ? 'path' : 'filePath']: `${CWD}/${file}` });

  return {
    post,
    continuesAfterDenial: false,
    store: () => [checkpoint(`${HOME}/.local/share/opencode/opencode.db`)],
    /** @type {Tools} */
    tools: {
      shell: (command, expected) => call(v2 ? 'shell' : 'bash', { command }, command.split(/["\n]/)[0], expected),
      read: (file, expected) => call('read', path(file), file, expected),
      grep: (pattern, expected) => call('grep', { pattern }, pattern, expected),
      edit: (file, oldString, newString, expected) =>
        call('edit', { ...path(file), oldString, newString }, newString, expected),
      todo: (items) =>
        call(
          'todowrite',
          { todos: items.map(([content, status]) => ({ content, status, priority: 'medium' })) },
          items[0]?.[0],
        ),
      ask: (question, labels, expected) =>
        call(
          'question',
          {
            questions: [
              { question, header: 'Choice', options: labels.map((label) => ({ label, description: 'An option' })) },
            ],
          },
          question,
          expected,
        ),
      subagent: (prompt, expected) =>
        call(
          v2 ? 'subagent' : 'task',
          { description: 'Helper task', prompt, [v2 ? 'agent' : 'subagent_type']: 'general' },
          prompt,
          expected,
        ),
    },
    /** @param {string} [id] */
    async start(id) {
      session = id;
      child = spawn(programOf(release, 'opencode'), ['serve', '--port', '4096', '--hostname', '127.0.0.1'], {
        cwd: CWD,
        env: { ...process.env, ...ENV },
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      await once(child.stdout, 'data');
      if (v2)
        await until(
          'the 1.x import',
          async () => (await api('GET', '/experimental/migration/v1')).status === 'completed',
        );
    },
    /** @param {boolean} [kill] */
    async stop(kill) {
      if (!child) return;
      if (!kill) await sleep(1000);
      child.kill(kill ? 'SIGKILL' : 'SIGTERM');
      await once(child, 'exit');
      child = undefined;
    },
    create: async () => (session = (await api('POST', '/session', v2 ? { location: { directory: CWD } } : {})).id),
    /** @param {string} [id] */
    open: (id) => {
      session = id;
    },
    /**
     * @param {string} text
     * @param {Sending} [options]
     */
    send(text, { files = [], delivery } = {}) {
      if (v2)
        return post('/prompt', {
          text,
          delivery,
          files: files.length ? files.map(({ url, filename }) => ({ uri: url, name: filename })) : undefined,
        });
      return post('/prompt_async', {
        parts: [{ type: 'text', text }, ...files.map((file) => ({ type: 'file', ...file }))],
      });
    },
    async idle() {
      await until('idle', async () => !(await api('GET', v2 ? '/session/active' : '/session/status'))[`${session}`]);
      // After a provider error 1.x reports idle early, and a prompt sent at once gets no request.
      await sleep(1500);
    },
    abort: () => post(v2 ? '/interrupt' : '/abort'),
    compact: () => (v2 ? post('/compact', {}) : post('/summarize', { providerID: 'fake', modelID: 'fake-1' })),
    fork: async () => (await post('/fork', {})).id,
    /** @param {string} title */
    rename: (title) => api('PATCH', `/session/${session}`, { title }),
    /** @param {string} command */
    shell: (command) => post('/shell', v2 ? { command } : { agent: 'build', command }).then(() => sleep(1500)),
    /**
     * @param {string} name
     * @param {string} text
     */
    command: (name, text) => post('/command', v2 ? { name, text } : { command: name, arguments: text }),
    redo: () => (v2 ? api('DELETE', `/session/${session}/revert`) : post('/unrevert')),
    /** @param {number} count */
    async undo(count) {
      const all = await api('GET', `/session/${session}/message`);
      const ids = v2
        ? all.filter((m) => m.type === 'user').map((m) => m.id)
        : all
            .filter((m) => m.info.role === 'user')
            .map((m) => m.info.id)
            .reverse();
      await post(v2 ? '/revert/stage' : '/revert', { messageID: ids[count - 1] });
    },
    /**
     * @param {number} _index
     * @param {string} label
     */
    async answer(_index, label) {
      if (!v2) return api('POST', `/question/${(await first('/question')).id}/reply`, { answers: [[label]] });
      const form = await first(`/session/${session}/form`);
      await post(`/form/${form.id}/reply`, { answer: { [form.fields[0].key]: label } });
    },
    /** @param {string} [message] */
    async reject(message) {
      if (v2)
        await post(`/permission/${(await first(`/session/${session}/permission`)).id}/reply`, {
          decision: 'reject',
          message,
        });
      else await api('POST', `/permission/${(await first('/permission')).id}/reply`, { reply: 'reject', message });
    },
  };
}
