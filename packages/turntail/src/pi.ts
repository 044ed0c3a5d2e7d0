import type { Reader, ReaderOptions } from '@turntail/core';
import { withLive } from '@turntail/pi-live';
import { pi as recordedPi } from '@turntail/reader-pi';

/** Reads Pi's sessions, and follows a running Pi through its extension where that is installed. */
export const pi = (options?: ReaderOptions): Reader => withLive(recordedPi(options));
