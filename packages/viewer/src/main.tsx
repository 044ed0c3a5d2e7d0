import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { followTokens } from './token.ts';

await followTokens();
createRoot(document.body.appendChild(document.createElement('div'))).render(<App />);
