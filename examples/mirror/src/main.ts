// Copies what is new in every session into a database: node dist/main.js [file]
import Database from 'better-sqlite3';
import { createHistory } from 'turntail';
import { mirror } from './mirror.ts';

const [history, database] = [createHistory(), new Database(process.argv[2] ?? 'sessions.db')];
const { written, problems } = await mirror(history, database);
history.close();
database.close();

console.log(`Wrote ${written} entries.`);
for (const problem of new Set(problems)) console.error(problem);
if (problems.length > 0) process.exitCode = 1;
