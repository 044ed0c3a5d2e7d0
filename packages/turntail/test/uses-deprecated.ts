// Never run. test/release/structure.check.ts reads it, to show that it finds each way of using a deprecated export.
import * as core from '@turntail/core';
import { type Draft, digest, type Entry } from '@turntail/core';

export { quote } from '@turntail/core';
export const uses = (draft: Draft, entry: Entry) => [draft, entry, digest, core.isoTime, core.activityOf];
