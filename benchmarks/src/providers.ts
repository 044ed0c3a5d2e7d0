import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as turntail from 'turntail';
import { CHECKOUT } from './revision.ts';

/** Where a provider's factory is: the built reader package, and the name that it exports. */
export interface FactoryPlace {
  module: string;
  factory: string;
}

/** Finds a built-in provider's own package, so that a fresh process can load that alone. */
export async function locateFactory(provider: string): Promise<FactoryPlace> {
  const [factory = ''] = Object.entries(turntail).find(([, value]) => value === turntail.PROVIDERS[provider]) ?? [];
  const packages = join(CHECKOUT, 'packages');
  for (const folder of readdirSync(packages).filter((name) => name.startsWith('reader-'))) {
    const module = pathToFileURL(join(packages, folder, 'dist', 'index.js')).href;
    if (factory in (await import(module))) return { module, factory };
  }
  throw new Error(`No reader package exports the factory of ${provider} under the name that turntail gives it.`);
}
