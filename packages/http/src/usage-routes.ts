import { HistoryError, type Reader } from '@turntail/core';
import { type Price, type SpendOptions, spend } from '@turntail/usage';
import { Hono } from 'hono';
import type { Access } from './access.ts';
import { RequestError } from './errors.ts';
import { optionsOf, QUERIES } from './query.ts';
import { type Env, SESSION } from './read-routes.ts';

/** The routes that add up tokens and cost. */
export function usageRoutes(readers: readonly Reader[], price: Price | undefined): Hono<Env> {
  async function answer(access: Access, asked: readonly Reader[], options: SpendOptions): Promise<Response> {
    const spending = await spend(asked, { ...options, price, filter: access.allows }).catch((error: unknown) => {
      // Only `spend` can tell a wrong date or time zone, and what it says of one names nothing on this machine.
      const isCallers = error instanceof HistoryError && error.code === 'invalid_argument';
      throw isCallers ? new RequestError(error.code, error.message) : error;
    });
    return Response.json({ ...spending, problems: await access.problems(spending.problems) });
  }

  return new Hono<Env>()
    .get('/usage', (c) => answer(c.var.access, readers, optionsOf(c.req.raw, QUERIES.usage)))
    .get(`${SESSION}/usage`, async (c) => {
      const { reader, session } = await c.var.access.open(c.req.param());
      return answer(c.var.access, [reader], { ...optionsOf(c.req.raw, QUERIES.usage), session: session.id });
    });
}
