// Imports one reader, reads one page, and prints the page's last text with the process's peak memory.
import type { Reader, ReaderOptions } from '@turntail/core';

const [module = '', factory = '', home, id = ''] = process.argv.slice(2);
const create: (options: ReaderOptions) => Reader = (await import(module))[factory];
const reader = create({ home });
const { entries } = await reader.page(id, { limit: 50 });
reader.close();
console.log(JSON.stringify({ last: entries.at(-1)?.text, peakMib: process.resourceUsage().maxRSS / 1024 }));
