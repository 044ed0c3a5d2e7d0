import { CWD } from '../shared/home.js';
import { tool } from '../shared/recorder.js';

export const bash = (command, expected) =>
  tool('Bash', { command, description: 'Run a command' }, { inputHas: command.split(' ', 2).join(' '), ...expected });

export const read = (file, expected) => tool('Read', { file_path: `${CWD}/${file}` }, { inputHas: file, ...expected });

export function ask(question, header, labels, answer) {
  const options = labels.map((label) => ({ label, description: `Use ${label}` }));
  const questions = [{ question, header, multiSelect: false, options }];
  return tool('AskUserQuestion', { questions }, { inputHas: question, outputHas: answer });
}

export function agent(task, expected) {
  const input = { description: 'Look into it', subagent_type: 'general-purpose', run_in_background: false };
  return tool('Agent', { ...input, prompt: `SUBTASK: ${task}` }, { inputHas: task, ...expected });
}
