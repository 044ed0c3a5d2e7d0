// Validates the trace of every session in fixtures/, subagents' too, against a JSON Schema. Run it after a build:
//   node scripts/validate-traces.mjs path/to/trace.schema.json
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';

const [schemaPath] = process.argv.slice(2);
if (!schemaPath || !existsSync(schemaPath)) {
  console.error("Give the path of mindwalk's trace.schema.json.");
  process.exit(2);
}

/** @type {typeof import('../packages/turntail/src/index.ts')} */
const { createHistory, trace } = await import(new URL('../packages/turntail/dist/index.js', import.meta.url).href);
const ajv = new Ajv2020({ allErrors: true });
const validate = ajv.compile(JSON.parse(readFileSync(schemaPath, 'utf8')));
const fixtures = join(import.meta.dirname, '..', 'fixtures');
const counts = { valid: 0, invalid: 0 };

/** @param {string} provider @param {string} name */
async function validateCase(provider, name) {
  // Opening a database can leave files beside it, so each case is read from a copy.
  const home = mkdtempSync(join(tmpdir(), 'turntail-trace-'));
  const history = createHistory({ home });
  try {
    cpSync(join(fixtures, provider, name, 'home'), home, { recursive: true });
    const reader = history.reader(provider);
    const { sessions } = await reader.sessions({ limit: Infinity, subagents: true });
    for (const { id } of sessions) {
      const paths = (await trace(reader, id)).events.flatMap(({ targets }) => targets.map(({ path }) => path));
      const isValid = validate(await trace(reader, id, { files: [...new Set(paths)] }));
      counts[isValid ? 'valid' : 'invalid']++;
      if (!isValid) console.error(`${provider}/${name} ${id}: ${ajv.errorsText(validate.errors)}`);
    }
  } finally {
    history.close();
    rmSync(home, { recursive: true, force: true });
  }
}

for (const { provider } of createHistory({ home: fixtures }).readers) {
  for (const name of readdirSync(join(fixtures, provider))) {
    if (existsSync(join(fixtures, provider, name, 'home'))) await validateCase(provider, name);
  }
}
console.log(`Traces: ${counts.valid} valid, ${counts.invalid} invalid.`);
process.exitCode = counts.valid > 0 && counts.invalid === 0 ? 0 : 1;
