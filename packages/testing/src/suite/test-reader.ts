import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe } from 'vitest';
import { testContract } from './contract.ts';
import { testCopy } from './copy.ts';
import { testFixtures } from './fixtures.ts';
import { testHostileInput } from './hostile.ts';
import { testLatest } from './latest.ts';
import { testProperties } from './properties.ts';
import { testRedaction } from './redaction.ts';
import type { ReaderSubject } from './subject.ts';
import { testTurnState } from './turn-state.ts';

/** Adds the conformance suite for one reader to the current vitest file. */
export function testReader(subject: ReaderSubject): void {
  const { provider } = subject.reader({ home: join(tmpdir(), 'turntail-no-home') });
  describe(`${provider} conforms`, { timeout: 600_000 }, () => {
    testContract(subject);
    testTurnState(subject);
    testLatest(subject);
    testProperties(subject);
    testCopy(subject);
    testRedaction(subject);
    testHostileInput(subject);
    if (subject.fixtures) testFixtures(subject, subject.fixtures);
  });
}
