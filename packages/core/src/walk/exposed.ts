// Everything that reads a session does so through this wrapper. So it is where a reader's options for what may leave take
// effect: nothing above it ever holds an unredacted text, or an image that the host did not ask for.
import { redacted } from '../clip/redact.ts';
import { isRelative, pathFrom } from '../files/directory.ts';
import type { Redact } from '../model/options.ts';
import type { Draft, DraftCall, Edit } from '../provider/draft.ts';
import { quietScan, type Scan } from '../provider/scan.ts';
import { isEntry, type Position, type Transcript } from '../provider/transcript.ts';
import type { Destination } from './routes.ts';

/** What a host lets out. */
export interface Exposure {
  images: boolean;
  redact?: Redact;
}

/** What a walk needs of a transcript. */
export interface Walkable extends Pick<Transcript, 'walk' | 'seal' | 'sift' | 'leap'> {
  /** See `Routes.approach`. */
  approach?(scan: Scan, from: Position, destination: Destination): Promise<Position>;
}

/** A transcript's entries as a host may have them, with the paths of edits made absolute. */
export function exposed(transcript: Transcript, { images, redact }: Exposure): Walkable {
  const directoryOf = async (scan: Scan) =>
    transcript.directory ? transcript.directory(scan) : (await transcript.describe(scan)).cwd;

  return {
    async *walk(scan, from) {
      let directory: Promise<string | undefined> | undefined;
      for await (const step of transcript.walk(scan, from)) {
        if (!isEntry(step)) {
          yield step;
          continue;
        }
        let draft = images ? step : withoutImages(step);
        if (hasCall(draft, ({ edits }) => edits?.some(hasRelativePath))) {
          directory ??= directoryOf(quietScan(scan));
          draft = withAbsolutePaths(draft, await directory);
        }
        yield redact ? redacted(draft, redact) : draft;
      }
    },
    seal: (position) => transcript.seal(position),
    // A sift tests the stored bytes. Where it stops would show where a secret is, and it would miss what took its place.
    sift: redact ? undefined : transcript.sift?.bind(transcript),
    leap: transcript.leap?.bind(transcript),
  };
}

const hasCall = (draft: Draft, test: (call: DraftCall) => unknown): boolean =>
  draft.role === 'assistant' && draft.tools.some(test);

const mapCalls = (draft: Draft, change: (call: DraftCall) => DraftCall): Draft =>
  draft.role === 'assistant' ? { ...draft, tools: draft.tools.map(change) } : draft;

function withoutImages(draft: Draft): Draft {
  if (draft.role === 'user') return markImages(draft);
  return hasCall(draft, ({ images }) => images?.length) ? mapCalls(draft, markImages) : draft;
}

const markImages = <T extends { images?: unknown[]; omitted?: string[] }>(holder: T): T =>
  holder.images?.length ? { ...holder, images: undefined, omitted: [...(holder.omitted ?? []), 'image'] } : holder;

const hasRelativePath = ({ path, to = path }: Edit): boolean => isRelative(path) || isRelative(to);

function withAbsolutePaths(draft: Draft, directory: string | undefined): Draft {
  const place = (edit: Edit) => ({
    ...edit,
    path: pathFrom(directory, edit.path),
    to: edit.to && pathFrom(directory, edit.to),
  });
  return mapCalls(draft, (call) => ({ ...call, edits: call.edits?.map(place) }));
}
