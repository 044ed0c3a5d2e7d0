// Drives Pi through its terminal, with as much of the RPC recorder's interface as the live case uses.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { filesUnder, HOME, until } from '../shared/home.js';
import { TerminalRecorder } from '../shared/terminal-recorder.js';

/** @import { Step } from '../shared/types.ts' */

export class PiTerminalRecorder extends TerminalRecorder {
  get file() {
    return this.store()[0] ?? assert.fail('Pi has stored no session.');
  }

  /** @param {string[]} args */
  async open(...args) {
    if (!args.length) this.begin(undefined);
    this.launch(args);
    await this.term.see(/scripted-1/);
    await sleep(2000);
  }

  /**
   * @param {string} message
   * @param {Step[]} steps
   */
  prompt(message, steps) {
    this.script(message, steps);
    return this.term.enter(message);
  }

  /**
   * @override
   * @param {string} message
   * @param {(Step | Step[])[]} steps
   */
  turn(message, ...steps) {
    return super.turn(message, ...steps.flat());
  }

  /** @override */
  async idle() {
    await super.idle();
    await until('the turn to end', () => !this.term.shows(/Working/));
    await this.adopt();
  }

  abort() {
    return this.term.keys('Escape');
  }

  /** Picks the last prompt in /tree, which moves the leaf to just before it, and declines a summary. */
  async rewind() {
    await this.term.enter('/tree');
    await this.term.see(/Session Tree/);
    await this.term.keys('Up', 'Enter');
    await this.term.see(/No summary/);
    await this.term.keys('Enter', 'C-e', 'C-u');
    this.drop(1);
  }

  /**
   * @override
   * @param {'SIGKILL'} [signal]
   */
  async stop(signal) {
    if (!this.screen()) return;
    await (signal ? this.term.kill() : this.term.enter('/quit'));
    await this.term.ended();
  }

  /** @override */
  ids() {
    return this.store().flatMap((path) => /_([^_/]+)\.jsonl$/.exec(path)?.[1] ?? []);
  }

  /** @override */
  store() {
    return filesUnder(`${HOME}/.pi/agent/sessions`);
  }
}
