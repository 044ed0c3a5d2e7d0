// One secret, put wherever a session can hold text, is looked for on every way out.
import { collect, edit, follow, prompt, reply, stage, tool } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createClient } from '../src/client.ts';
import { createHandler } from '../src/http.ts';
import * as library from '../src/index.ts';
import { start, turntail } from './command-line.ts';

const { codex, createHistory, exportAll, exportSession, redactSecrets, searchSteps, trace, turns } = library;

/** Every piece of it that is worth having holds `MARK`, so a secret that was cut in two is still seen. */
const MARK = 'Zq7Xw2';
const SECRET = `ghp_${MARK.repeat(6)}`;
const SCRIPT = [
  prompt(`Use ${SECRET} to push`),
  tool({ command: `echo ${SECRET}`, output: `${SECRET}\n` }),
  edit(`${SECRET}.txt`, 'None', SECRET),
  reply(`Saved ${SECRET}`),
];
/** These cut each text inside the secret, where its start alone fits no rule. */
const NARROW = { textBytes: 24, toolInputBytes: 36, toolOutputBytes: 20, diffBytes: 48 };

const session = () => stage({ reader: codex, writer: writerFor('codex') }, SCRIPT);
const waysWith = (ways, text) => Object.keys(ways).filter((way) => JSON.stringify(ways[way]).includes(text));
const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 10 });

/** Each way must give the secret without redaction, so that its silence with redaction means something. */
async function expectRedacted(readWays) {
  const plain = await readWays(false);
  expect(waysWith(plain, MARK)).toEqual(Object.keys(plain));
  expect(waysWith(await readWays(true), MARK)).toEqual([]);
}

async function everyPiece(read, request) {
  const pieces = [await read(request)];
  while (pieces.at(-1).next !== null) pieces.push(await read({ ...request, offset: pieces.at(-1).next }));
  return pieces.map(({ text }) => text).join('');
}

/** The ways that a reader and the HTTP client have in common. */
async function texts({ entries }, read) {
  const [asked, ran, edited] = entries;
  const partOf = ({ id, tools }, part) => everyPiece(read, { entry: id, tool: tools[0].id, part });
  return {
    text: await everyPiece(read, { entry: asked.id }),
    input: await partOf(ran, 'input'),
    output: await partOf(ran, 'output'),
    diff: await partOf(edited, 'diff'),
  };
}

function historyOf(home, isRedacted, bounds) {
  const history = createHistory({ home, bounds, redact: isRedacted ? redactSecrets : undefined });
  onTestFinished(history.close);
  return history;
}

test.each([{}, NARROW])('leaves by no function of the library, with the bounds %j', async (bounds) => {
  const { home, id, write } = session();
  await expectRedacted(async (isRedacted) => {
    const history = historyOf(home, isRedacted, bounds);
    const reader = history.reader('codex');
    const exported = async (options) => collect(await exportSession(reader, id, options));
    const page = await reader.page(id);
    const viewer = follow(reader, id);
    await viewer.settle();
    write([prompt(`Again ${SECRET}`)]);
    await viewer.until(() => viewer.updates.length > 1);
    viewer.subscription.close();
    return {
      page,
      ...(await texts(page, (request) => reader.text(id, request))),
      title: await reader.session(id),
      list: await history.sessions(),
      turns: await turns(reader, id),
      reset: viewer.updates[0],
      change: viewer.updates[1],
      copy: await library.changesSince(reader, id),
      search: await collect(searchSteps(reader, { query: 'to push' })),
      trace: await trace(reader, id),
      markdown: await exported({ format: 'md' }),
      whole: await exported({ format: 'json', whole: true }),
      all: await collect(exportAll([reader])),
    };
  });
});

test('cannot be found by searching, while what took its place can', async () => {
  const { home } = session();
  async function hits(isRedacted, query) {
    const steps = await collect(searchSteps(historyOf(home, isRedacted).reader('codex'), { query, technical: true }));
    return steps.flatMap((step) => step.hits).length;
  }
  expect([await hits(false, MARK), await hits(true, MARK), await hits(true, '[redacted]')]).toEqual([4, 0, 4]);
});

test('leaves by no route', async () => {
  const { home, id } = session();
  await expectRedacted(async (isRedacted) => {
    const handler = createHandler({ readers: [historyOf(home, isRedacted).reader('codex')], authorize: () => true });
    onTestFinished(handler.close);
    const client = createClient({ baseUrl: 'http://localhost', fetch: (url, init) => handler(new Request(url, init)) });
    const name = { provider: 'codex', id };
    const [conversation, list] = [client.conversation(name), client.sessionList()];
    for (const store of [conversation, list]) onTestFinished(store.subscribe(() => {}));
    await until(() =>
      expect([conversation.getSnapshot().entries[0], list.getSnapshot().sessions[0]]).not.toContain(undefined),
    );
    const page = await client.page(name);
    return {
      page,
      ...(await texts(page, (request) => client.text(name, request))),
      session: await client.session(name),
      sessions: await client.sessions(),
      turns: await client.turns(name),
      trace: await client.trace(name),
      search: await client.search({ query: 'to push' }),
      export: await (await client.export(name, { whole: true })).text(),
      events: conversation.getSnapshot(),
      listEvents: list.getSnapshot(),
    };
  });
});

test('leaves by no command with --redact', async () => {
  const { home, id } = session();
  const commands = [
    ...['list', `show ${id} --full`, `show ${id} --all --json`, 'search push', `turns ${id}`, `stats ${id}`],
    ...[`trace ${id}`, `export ${id} --whole`, 'export --all'],
  ];
  await expectRedacted(async (isRedacted) => {
    const flags = ['--home', home, '-p', 'codex', ...(isRedacted ? ['--redact'] : [])];
    const ways = {};
    for (const command of commands) {
      ways[command] = await turntail([...command.split(' '), ...flags]);
      expect(ways[command].code, command).toBe(0);
    }

    const [tail, server] = [start(['tail', id, ...flags]), start(['serve', '--port', '0', '--json', ...flags])];
    await until(() => expect(tail.printed.stdout).toContain('Saved'));
    const link = await until(() => new URL(JSON.parse(server.printed.stdout).link));
    const headers = { Authorization: `Bearer ${link.hash.split('=')[1]}` };
    const served = await (await fetch(new URL(`/api/sessions/codex/${id}/page`, link), { headers })).json();
    for (const running of [tail, server]) running.stop();
    return { ...ways, tail: tail.printed, serve: served.entries };
  });
});
