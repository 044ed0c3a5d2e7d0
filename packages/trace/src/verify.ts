import { programName } from './shell.ts';

const words = (list: string) => new Set(list.split(' '));

/** Programs that check the code whatever their arguments. */
const CHECKERS = words(
  'vitest jest mocha ava tap tsc tsgo vue-tsc svelte-check eslint oxlint pytest unittest tox nox mypy pyright flake8 ' +
    'pylint rspec rubocop phpunit phpstan ctest golangci-lint staticcheck shellcheck',
);

/** Programs that check the code when their task's name matches `CHECKING_TASK`. */
const TASK_RUNNERS = words(
  'npm pnpm yarn bun deno turbo nx make just task rake go cargo swift dotnet mix zig bazel mvn mvnw gradle gradlew ' +
    'flutter dart composer playwright biome ruff vite next',
);
const CHECKING_TASK = /^(tests?|build|check|type-?check|lint|vet|clippy|nextest|verify|e2e)($|[:_-])/;

/** Runners to which several tasks can be given at once. */
const MULTI_TASK_RUNNERS = words('make rake turbo mvn mvnw gradle gradlew');

/** Programs, and subcommands of theirs, that only run what follows them. */
const WRAPPERS = words('npx pnpx bunx uv uvx poetry pipenv bundle env time timeout nice sudo cross-env xvfb-run');
const RUN_SUBCOMMANDS = words('run run-script exec dlx x');

/** Options of runners and wrappers whose value is the next word. */
const OPTIONS_WITH_VALUE = words(
  '--filter -F -C --dir --cwd --prefix --workspace --package --with --project workspace',
);

/** Whether a command, given as its words, runs tests, a build, a type check or a linter. */
export function verifies(command: string[]): boolean {
  let runner: string | undefined;
  for (const [index, word] of command.entries()) {
    if (index > 0 && (isSetting(word) || RUN_SUBCOMMANDS.has(word) || OPTIONS_WITH_VALUE.has(command[index - 1] ?? '')))
      continue;
    const name = programName(word).replace(/@[^@]*$/, '');
    if (CHECKERS.has(name) || (runner && CHECKING_TASK.test(word))) return true;
    if (name === 'node') return command.includes('--test', index);
    if (/^python[\d.]*$/.test(name) && command[index + 1] === '-m') continue;
    if (TASK_RUNNERS.has(name)) runner = name;
    else if (!WRAPPERS.has(name) && !MULTI_TASK_RUNNERS.has(runner ?? '')) return false;
  }
  return false;
}

/** An option, an assignment, a toolchain or a duration. */
const isSetting = (word: string): boolean => OPTIONS_WITH_VALUE.has(word) || /^([-+]|\w+=|\d+[smh]?$)/.test(word);
