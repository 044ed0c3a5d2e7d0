// What Kimi adds to a prompt as a part of its own, with no field to show it. Other injected text has an `origin`.
import { injectedText } from '@turntail/core/provider';

/** The text in a part of a prompt that nobody typed. */
export const injected = injectedText([
  {
    what: 'the caption of an image that was made smaller',
    releases: '2.1',
    pattern: /^<system>Image compressed to fit model limits:.*?<\/system>/s,
  },
  {
    what: 'the path of an attached picture, film or sound',
    releases: '2.1',
    pattern: /^<(image|video|audio|file) path="[^"\n]*"[^<>\n]*>(?:<\/\1>)?$/,
  },
  {
    what: 'the note on a file that was attached in the web app',
    releases: '2.1',
    pattern: /^Attached file "[^"\n]*" \([^()\n]*, \d+ bytes\): .* — open it with the Read tool$/,
  },
  {
    what: 'the note before imported context',
    releases: '2.1',
    opening: '<system>The user has imported context from ',
  },
  {
    // The context may hold the closing tag, so all of the part goes.
    what: 'imported context',
    releases: '2.1',
    pattern: /^<imported_context source="[^"\n]*">\n.*\n<\/imported_context>$/s,
  },
]);
