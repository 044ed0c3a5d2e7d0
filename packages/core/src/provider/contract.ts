// What an agent's format supplies to core. A provider makes a `Store`, which finds sessions and opens each as a `Transcript`.
import type { Bounds } from '../model/bounds.ts';
import type { Scan } from './scan.ts';
import type { Store } from './store.ts';

/** One agent's format. `defineReader` turns it into a reader factory. */
export interface Provider {
  /** Short and lower-case, such as `claude`. */
  id: string;
  /** The agent's name, for messages. */
  name: string;
  /** Other names that people call it by. */
  aliases?: string[];
  /** A provider that keeps a poorer copy of some sessions, under the same ids. A listing of both leaves that copy out. */
  supersedes?: string;
  /** The environment variable that moves the store, for messages. */
  variable?: string;
  /**
   * Where the store lies by default, in order of preference. None of these need exist. `report` takes a file that may name
   * another root and cannot be read, and each of the reader's listings then has that problem.
   */
  roots(place: Place, report?: Scan['report']): string[];
  /** The store's own folders directly under a root. One that is a link, as after a move to another disk, is followed. */
  topFolders?: readonly string[];
  /** The agent's command that resumes the session with this id, which is stored at these paths. */
  resume?(id: string, paths: readonly string[]): string[] | undefined;
  /**
   * Texts of which every record that changes the plan holds at least one, such as the names of the tools that do. Core then
   * finds the current plan by them, from the calls' `plan` and `taskChange`.
   */
  planMarkers?: readonly string[];
  /** Set if the store holds no token counts at all. Spending is then reported as unknown, and no session is read for it. */
  keepsNoCounts?: boolean;
  /** Makes the store of one reader. It must touch nothing until it is first asked. */
  connect(settings: Settings): Store;
}

/** The home and environment in which to look for a store. */
export interface Place {
  home: string;
  env: Record<string, string | undefined>;
}

/** A reader's options, with the defaults filled in. */
export interface Settings extends Place {
  roots: readonly string[];
  /** The roots and their top folders. No link that leads out of all these may be followed. */
  confinedTo: readonly string[];
  bounds: Bounds;
  reasoning: boolean;
}
