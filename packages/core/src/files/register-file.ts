import type { Scan } from '../provider/scan.ts';
import type { Files } from './confined.ts';
import { SideFiles } from './side-files.ts';

/** Reads a JSON file of a register of processes, as `SideFiles.read` does. One that cannot be read is reported. */
export function readRegisterFile<T>(
  files: Files,
  path: string,
  decode: (value: unknown) => T | undefined,
  scan: Pick<Scan, 'report'>,
): T | undefined {
  const sideFiles = new SideFiles(files, 'Cards may not say whether the agent is running or awaits approval.');
  const record = sideFiles.read(path, decode);
  for (const error of sideFiles.errors.values()) scan.report(error);
  return record;
}
