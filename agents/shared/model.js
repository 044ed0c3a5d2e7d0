// A scripted model on the sandbox's loopback. Each request takes the next step.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { HOME } from './home.js';

/** @import { Body, Model, Routing, Step, Wire } from './types.ts' */

/** @param {string} prefix */
export const newId = (prefix) => prefix + randomBytes(12).toString('hex');

/**
 * @param {Wire} wire
 * @param {Routing} [routing]
 */
export async function startModel(wire, { aside, isSubagent } = {}) {
  /** @type {Model} */
  const model = { origin: '', queue: [], subagent: [], requests: [], busy: 0, unscripted: 0 };

  /**
   * @param {Body} body
   * @param {import('node:http').IncomingHttpHeaders} headers
   * @returns {Step}
   */
  function stepFor(body, headers) {
    const step = aside?.(body) ?? model.outage ?? (isSubagent?.(body, headers) ? model.subagent : model.queue).shift();
    if (!step) model.unscripted++;
    return step ?? { status: 400, message: 'unscripted request' };
  }

  /**
   * @param {Body} body
   * @param {Step} step
   * @param {import('node:http').ServerResponse} response
   */
  async function answer(body, step, response) {
    if (step.status) {
      const error = { type: step.status === 400 ? 'invalid_request_error' : 'api_error', message: step.message };
      response.writeHead(step.status, { 'content-type': 'application/json' });
      return response.end(JSON.stringify({ type: 'error', error }));
    }
    const count = model.requests.length;
    const usage = { input: step.inputTokens ?? 1800 + 137 * count, output: 31 + 7 * count, cached: step.cached ?? 0 };
    const closed = once(response, 'close');
    response.writeHead(200, { 'content-type': 'text/event-stream', 'request-id': newId('req_') });
    const { content, ending } = wire.respond(step, usage, body);
    for (const piece of content) {
      response.write(piece);
      await sleep(step.gap ?? 2);
    }
    step.streamed = true;
    if (step.end === 'hang') return closed;
    // A reset discards what the agent has not read yet, so a busy machine is given time.
    if (step.end === 'cut') return sleep(2000).then(() => response.destroy());
    step.usage = usage;
    response.end(ending);
  }

  const server = createServer(async (request, response) => {
    if (request.method !== 'POST' || !request.url?.split('?')[0]?.endsWith(wire.path))
      return response.writeHead(404).end();
    model.busy++;
    const body = /** @type {Body} */ (await json(request));
    model.requests.push(body);
    appendFileSync(`${HOME}/requests.log`, `${JSON.stringify(body)}\n`);
    await answer(body, stepFor(body, request.headers), response);
    model.busy--;
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  model.origin = `http://127.0.0.1:${port}`;
  return model;
}

/**
 * A named server-sent event.
 * @param {string} type
 * @param {object} [data]
 */
export const event = (type, data) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
