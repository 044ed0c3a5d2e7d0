// What the page remembers of the sessions that were read in this tab. It outlasts a reload, and ends with the tab.
import type { TextPiece } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { keyOf } from '../client.ts';

const STORAGE_KEY = 'turntail-places';
const [MOST_SESSIONS, MOST_VISITS] = [30, 30];

/** An entry, how far its top lies below the top of the list, and its height. */
export type Landmark = [id: string, top: number, height: number];

/** Where someone is reading. Without landmarks, they are following the end. */
export interface Place {
  /** The entries on the screen, and then the prompt before them, which both views have. The first that is found is used. */
  landmarks: Landmark[];
  /** The list's width, on which the heights depend. */
  width: number;
}

/** The place of someone who follows the end. */
export const END: Place = { landmarks: [], width: 0 };

/** What is remembered of one session. */
export interface Remembered {
  title?: string;
  /** The place of each visit, latest last. */
  places: [visit: number, place: Place][];
  /** The ids of the calls that are open. */
  opened: string[];
  /** How far the code, tables and outputs of an entry or a call are scrolled. */
  scrolls: Record<string, [left: number, top: number][]>;
}

const sessions = new Map<string, Remembered>(JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? '[]'));
const save = () => sessionStorage.setItem(STORAGE_KEY, JSON.stringify([...sessions]));
addEventListener('pagehide', save);
// A phone discards a hidden tab without telling it.
document.addEventListener('visibilitychange', save);

/** What is remembered of a session. Changes to it are kept. */
export function rememberedOf(session: SessionName): Remembered {
  const key = keyOf(session);
  const remembered = sessions.get(key) ?? { places: [], opened: [], scrolls: {} };
  sessions.delete(key);
  sessions.set(key, remembered);
  for (const old of [...sessions.keys()].slice(0, -MOST_SESSIONS)) sessions.delete(old);
  return remembered;
}

/** Notes the place of a visit, which is also where the next visit starts. */
export function rememberPlace(remembered: Remembered, visit: number, place: Place): void {
  remembered.places = remembered.places.filter(([other]) => other !== visit).slice(-MOST_VISITS);
  remembered.places.push([visit, place]);
}

const rests = new WeakMap<Remembered, Map<string, TextPiece>>();

/** What has been read of a session's clipped texts. It is too much to store, so a reload forgets it. */
export function restsOf(remembered: Remembered): Map<string, TextPiece> {
  const texts = rests.get(remembered) ?? new Map();
  rests.set(remembered, texts);
  return texts;
}
