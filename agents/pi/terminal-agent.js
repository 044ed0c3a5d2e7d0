// Drives Pi through its terminal, with its own Escape and /tree.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { programOf } from '../shared/home.js';
import { TerminalAdapter } from '../shared/terminal-adapter.js';
import { ENV, fileOf, sessionFiles, TOOLS } from './agent.js';

export class PiInTerminal extends TerminalAdapter {
  tools = TOOLS;
  store = sessionFiles;
  /** @override */
  commands = { exit: '/quit', clear: '/new', rename: '/name' };
  /** @override */
  busy = /Working/;

  constructor() {
    super(programOf('pi', 'pi'), ENV);
  }

  file() {
    return fileOf(this.session);
  }

  /** @override */
  args() {
    return this.session ? ['--session', this.session] : [];
  }

  /** @override */
  async ready() {
    await this.term.see(/scripted-1/);
    await sleep(2000);
  }

  /**
   * Picks the last prompt in /tree, which moves the leaf to just before it, and declines a summary.
   * @param {number} turns
   */
  async undo(turns) {
    assert.equal(turns, 1, 'Only the last turn is undone through the terminal.');
    await this.term.enter('/tree');
    await this.term.see(/Session Tree/);
    await this.term.keys('Up', 'Enter');
    await this.term.see(/No summary/);
    await this.term.keys('Enter', 'C-e', 'C-u');
  }

  /** @override */
  ids() {
    return sessionFiles().flatMap((path) => /_([^_/]+)\.jsonl$/.exec(path)?.[1] ?? []);
  }
}
