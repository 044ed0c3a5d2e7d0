import { join } from 'node:path';
import type { Files } from '@turntail/core/jsonl';
import { dependOn, type Scan, withoutDependencies } from '@turntail/core/provider';
import { ARCHIVE, type Catalog, catalogOf } from './locate.ts';

/** A larger catalog is not kept. */
const MAX_FILES = 200_000;
/** On FAT and on some network drives, a new file does not always show in its folder's status. */
const MAX_AGE_MS = 10_000;

/** Keeps one reader's catalog for as long as its folders stay the same. */
export class CatalogCache {
  readonly #roots: readonly string[];
  readonly #files: Files;
  #kept?: { catalog: Catalog; madeAt: number };

  constructor(roots: readonly string[], files: Files) {
    this.#roots = roots;
    this.#files = files;
  }

  /** The catalog as it is now. That costs a `stat` for each day's folder. */
  async checked(scan: Scan): Promise<Catalog> {
    const kept = this.#kept;
    const isYoung = kept && performance.now() - kept.madeAt < MAX_AGE_MS;
    if (isYoung && kept.catalog.unreadable.size === 0 && !kept.catalog.folders.hasChanged()) return kept.catalog;
    const madeAt = performance.now();
    const catalog = await catalogOf(this.#roots, this.#files, scan);
    this.#kept = catalog.byId.size <= MAX_FILES ? { catalog, madeAt } : undefined;
    return catalog;
  }

  /** The last catalog, unless Codex has added a file since. That suits a thread which a listing has found. */
  async recent(scan: Scan): Promise<Catalog> {
    const catalog = this.#kept?.catalog;
    return catalog && !hasGrown(catalog) ? catalog : this.checked(scan);
  }

  /** As `checked`, for a look-up by directory or parent. A feed then watches only where Codex adds files, and not every day's folder. */
  async checkedSelectively(scan: Scan): Promise<Catalog> {
    const catalog = await withoutDependencies(() => this.checked(scan));
    for (const folder of catalog.growing) dependOn(folder, 'unseen');
    for (const root of this.#roots) dependOn(join(root, ARCHIVE), 'immediate');
    return hasGrown(catalog) ? this.checked(scan) : catalog;
  }

  clear(): void {
    this.#kept = undefined;
  }
}

/** Whether Codex may have added a file since a catalog was made. */
export const hasGrown = ({ folders, growing }: Catalog): boolean => folders.copy(growing).hasChanged();
