// Holds what the real agents have just stored to the same test as the fixtures.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';
import { testFixtures } from '../packages/testing/src/suite/fixtures.ts';
import { PROVIDERS } from '../packages/turntail/src/providers.ts';

const recordings = process.env.TURNTAIL_RECORDINGS;

describe.each(readdirSync(recordings))('%s', (agent) => {
  testFixtures({ reader: PROVIDERS[agent] }, join(recordings, agent));
});
