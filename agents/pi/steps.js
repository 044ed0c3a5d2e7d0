import { tool } from '../shared/recorder.js';

export const bash = (command, outputHas, status) => tool('bash', { command }, { inputHas: command, outputHas, status });
export const read = (path, outputHas) => tool('read', { path }, { inputHas: path, outputHas });
