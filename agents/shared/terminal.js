import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { CWD, until } from './home.js';

let servers = 0;

/** A program in a tmux server of its own, to type into. The pauses let it tell keys from a paste. */
export class Terminal {
  #server = `agent${++servers}`;
  /** @type {NodeJS.ProcessEnv} */
  #env;

  /**
   * @param {string[]} command
   * @param {NodeJS.ProcessEnv} env
   */
  constructor(command, env) {
    this.#env = { ...process.env, ...env };
    this.#tmux([
      'set',
      '-g',
      'escape-time',
      '0',
      ';',
      'new-session',
      '-d',
      '-x',
      '160',
      '-y',
      '50',
      '-c',
      CWD,
      ...command,
    ]);
  }

  /**
   * @param {string[]} args
   * @param {string} [input]
   */
  #tmux(args, input) {
    return execFileSync('tmux', ['-u', '-L', this.#server, ...args], {
      input,
      env: this.#env,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  }

  /** What it shows, or undefined once the program has ended. */
  screen() {
    try {
      return this.#tmux(['capture-pane', '-p']);
    } catch {
      return undefined;
    }
  }

  /** @param {RegExp} pattern */
  shows(pattern) {
    return pattern.test(this.screen() ?? '');
  }

  /** @param {RegExp} pattern */
  see(pattern) {
    return until(pattern, () => this.shows(pattern));
  }

  /** @param {string[]} keys */
  async keys(...keys) {
    for (const key of keys) {
      this.#tmux(['send-keys', key]);
      await sleep(600);
    }
  }

  /** @param {string} text */
  async paste(text) {
    this.#tmux(['load-buffer', '-'], text);
    this.#tmux(['paste-buffer', '-p']);
    await sleep(900);
  }

  /** @param {string} text */
  async enter(text) {
    await this.paste(text);
    await this.keys('Enter');
  }

  ended() {
    return until('the exit', () => this.screen() === undefined);
  }

  /** Hangs up on the program, as closing its window does. */
  close() {
    this.#tmux(['kill-server']);
  }

  /** It kills the program's process group, since some agents run in a child of their launcher. */
  kill() {
    process.kill(-Number(this.#tmux(['display', '-p', '#{pane_pid}'])), 'SIGKILL');
    return this.ended();
  }
}
