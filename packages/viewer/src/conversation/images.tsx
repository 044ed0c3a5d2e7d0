import type { Image } from '@turntail/core';
import { useCallback } from 'react';
import { client } from '../client.ts';
import { useAnswer } from '../use-answer.ts';
import { Warning } from '../warning.tsx';
import { useList } from './list-context.ts';

interface Holder {
  entry: string;
  /** The call in whose result they are. Without one, they are the prompt's. */
  tool?: string;
}

/** The route needs the token, which an `img` cannot send. */
function StoredImage({ entry, tool, index }: Holder & { index: number }) {
  const { provider, id } = useList().session;
  const { value, error, retry } = useAnswer(
    useCallback(
      async (signal) => {
        const blob = await client.image({ provider, id }, { entry, tool, index, signal });
        signal.throwIfAborted();
        const url = URL.createObjectURL(blob);
        signal.addEventListener('abort', () => URL.revokeObjectURL(url));
        return url;
      },
      [provider, id, entry, tool, index],
    ),
  );
  if (error) return <Warning text={`An image is not shown. ${error}`} onRetry={retry} />;
  return <img className="image" src={value} alt={`Attachment ${index + 1}`} />;
}

/** The images of a prompt or a call. A server lists them only if it was asked to. */
export const Images = ({ images = [], ...holder }: Holder & { images?: Image[] }) =>
  [...images.keys()].map((index) => <StoredImage key={index} {...holder} index={index} />);
