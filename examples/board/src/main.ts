// Shows the board until Ctrl-C: node dist/main.js
import { createFeed, createHistory } from 'turntail';
import { showBoard } from './board.ts';

await showBoard(createFeed().sessions(createHistory().readers, { latest: true, limit: 20 }), process.stdout);
