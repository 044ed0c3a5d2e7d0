// An entry point of its own, because the library's table of prices takes a tenth of a second to load.
// The library says which rates hold for a model at a time. Applying them is done here, since it takes longer over one
// request than reading fifty does.
import { calcPrice, type ModelPrice } from '@pydantic/genai-prices';
import { LRUCache } from 'lru-cache';
import type { Price } from './api.ts';

const MAX_MODELS = 1000;
const MAX_PERIODS = 2000;
const DATE_LENGTH = '2026-01-01'.length;
const MINUTE_LENGTH = '2026-01-01T00:00'.length;

/** A model that the library knows. */
interface Model {
  name: string;
  providerId: string;
  /** Its rates, if they are the same at all times. */
  fixedRates?: ModelPrice;
  /** How many characters of an ISO time decide its rates: the date, or the minute. */
  precision: number;
  rates: LRUCache<string, ModelPrice>;
}

const models = new LRUCache<string, Model | false>({ max: MAX_MODELS });
/** Neighbouring requests nearly always have one model. */
let last: { name?: string; model: Model | false } = { model: false };

/**
 * The list price of a request at its model's maker, on its date, from the table that `@pydantic/genai-prices` ships with.
 * It is an estimate, and not what a subscription bills. A model that is not in the table has no price.
 */
export const listPrice: Price = ({ model: name, at = new Date().toISOString(), usage, isTotal }) => {
  const model = name && modelCalled(name);
  const rates = model && (model.fixedRates ?? ratesOf(model, at));
  if (!rates) return undefined;

  const { input = 0, output = 0, cacheRead = 0, cacheWrite = 0, cacheWrite1h = 0 } = usage;
  const context = isTotal ? 0 : input + cacheRead + cacheWrite;
  const inputRate = rateFor(rates.input_mtok, context) ?? 0;
  const writeRate = rateFor(rates.cache_write_mtok, context) ?? inputRate;
  const perMillion =
    input * inputRate +
    cacheRead * (rateFor(rates.cache_read_mtok, context) ?? inputRate) +
    (cacheWrite - cacheWrite1h) * writeRate +
    cacheWrite1h * (rateFor(rates.cache_write_1h_mtok, context) ?? writeRate) +
    output * (rateFor(rates.output_mtok, context) ?? 0);
  return perMillion / 1e6 + (rateFor(rates.requests_kcount, context) ?? 0) / 1000;
};

/** Past a tier's start, its rate applies to the whole request. */
function rateFor(rate: ModelPrice[string], context: number): number | undefined {
  if (typeof rate !== 'object') return rate;
  return rate.tiers.findLast(({ start }) => context > start)?.price ?? rate.base;
}

function modelCalled(name: string): Model | false {
  if (name === last.name) return last.model;
  let model = models.get(name);
  if (model === undefined) {
    model = lookUp(name) ?? false;
    models.set(name, model);
  }
  last = { name, model };
  return model;
}

/** A name may be a maker's own, Bedrock's (`us.anthropic.claude-…`), or a router's (`anthropic/claude-…`). */
function lookUp(given: string): Model | undefined {
  const bare = given.slice(given.lastIndexOf('/') + 1);
  const readings: [name: string, providerId?: string][] = [[given], [bare]];
  if (/(^|\.)anthropic\./.test(bare)) readings.push([bare, 'aws']);
  if (given !== bare) readings.push([given, 'openrouter']);

  for (const [name, providerId] of readings) {
    const found = calcPrice({}, name, { providerId });
    if (!found) continue;
    const rates = new LRUCache<string, ModelPrice>({ maxSize: MAX_PERIODS, sizeCalculation: () => 1 });
    const { prices } = found.model;
    const model = { name, providerId: found.provider.id, rates, precision: MINUTE_LENGTH };
    if (!Array.isArray(prices)) return { ...model, fixedRates: prices };
    const isByDate = prices.every(({ constraint }) => !constraint || constraint.type === 'start_date');
    return isByDate ? { ...model, precision: DATE_LENGTH } : model;
  }
  return undefined;
}

function ratesOf({ name, providerId, precision, rates }: Model, at: string): ModelPrice | undefined {
  const period = (at.endsWith('Z') ? at : new Date(at).toISOString()).slice(0, precision);
  let found = rates.get(period);
  if (!found) {
    found = calcPrice({}, name, { providerId, timestamp: new Date(at) })?.model_price;
    rates.set(period, found);
  }
  return found;
}
