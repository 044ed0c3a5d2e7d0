import { expect, test } from 'vitest';
import { classify, filesRead } from '../src/commands.ts';
import { segmentsOf } from '../src/shell.ts';

const CLASSES = {
  verify: [
    'npm test',
    'npm run test',
    'npm run test:unit -- --watch=false',
    'pnpm --filter web run build',
    'pnpm -r typecheck',
    'yarn workspace web jest',
    'cd web && CI=1 npx -y vitest@4 run 2>&1 | tail -20',
    './node_modules/.bin/tsc --noEmit',
    'timeout 60 uv run python3 -m pytest -q',
    'bundle exec rspec',
    'node --test',
    'cargo +nightly clippy',
    'go vet ./...',
    'make clean test',
    './gradlew check',
    'npx playwright test',
    'bash -lc "go test ./..."',
    'for p in a b; do (cd $p; npm test); done',
  ],
  search: [
    'grep -rn "a|b;c > d" src | sort | head',
    'rg "npm test" docs 2>/dev/null',
    'cd src\n# the sources\nls',
    'LC_ALL=C /usr/bin/find . -name "*.js"',
    'git ls-files | wc -l',
  ],
  read: ['cat a.js', "sed -n '1,20p' a.js", 'head -n 5 a.js && echo done', 'cat pytest.ini'],
  exec: [
    '',
    'git commit -m "run npm test"',
    'npm install vitest',
    'npm run dev',
    'go run test.go',
    'echo pytest',
    'grep a b > found.txt',
    '{ ls; ls; } >> found.txt',
    'find . -name "*.tmp" -delete',
    'sed -n -i s/a/b/p a.js',
    'cat a.js\nrm a.js',
    'ls $(rm -rf dist)',
    'cat $FILE',
    'cat > run.sh <<EOF\nnpm test\nEOF',
  ],
};

test.each(Object.entries(CLASSES).flatMap(([action, scripts]) => scripts.map((script) => [script, action])))(
  'classes %j as %s',
  (script, action) => expect(classify(segmentsOf(script))).toBe(action),
);

test.each([
  ['cat "my notes.md" b\\ c.txt Makefile *.js', ['my notes.md', 'b c.txt', 'Makefile']],
  ['tail -n 20 -f a.log | head -c 9', ['a.log']],
  ["sed -n 1,5p a.js; sed -n -e '2p' b.js", ['a.js', 'b.js']],
  ['cat a.js > b.js', []],
  [['bash', '-lc', 'nl a.js'], ['a.js']],
])('finds the files that %j prints', (script, files) => {
  expect(segmentsOf(script).flatMap(filesRead)).toEqual(files);
});

test('does not look into substitutions without end', () => {
  expect(classify(segmentsOf('ls $(ls);'.repeat(32)))).toBe('search');
  expect(classify(segmentsOf('ls $(ls);'.repeat(33)))).toBe('exec');
  expect(classify(segmentsOf(`ls $(ls ${'a'.repeat(9000)})`))).toBe('exec');
});

test.each(['(', '$(', '"$(', '{ ', '${a:-', '`', 'if ', '$((', '[[ ( ', 'a|', '<(', '{a,'])(
  'survives a script of endless %j',
  (opening) => expect(classify(segmentsOf(opening.repeat(5000)))).toBe('exec'),
);
