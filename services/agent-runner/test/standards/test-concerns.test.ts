import { expect, test } from 'vitest';
import { changedTests, deletedTests, skippedTests } from '../../src/standards/tests/test-concerns.ts';

const entry = (path, text) => ({ path, mode: text === null ? '000000' : '100644', id: '' });

/** Each file is `[path, before, after]`, where a path may be `old>new`. */
function concernsOf(...files) {
  const texts = files.map(([paths, before, after]) => {
    const [old, path = old] = paths.split('>');
    const change = { path, before: entry(old, before), after: entry(path, after) };
    return { change, before: before ?? '', after: after ?? '' };
  });
  const tests = changedTests(texts);
  return [...deletedTests(tests), ...skippedTests(tests)];
}
const guardsOf = (...files) => concernsOf(...files).map(({ guard }) => guard);

/** A test case with NAME in it, and how to skip it. */
const LANGUAGES = [
  ['a.test.js', "test('NAME', () => { check(NAME) });\n", (t) => t.replace('test(', 'test.skip(')],
  ['a.test.ts', "it('NAME', () => { check(NAME) });\n", (t) => t.replace('it(', 'it.only(')],
  ['a.spec.js', "it('NAME', () => { check(NAME) });\n", (t) => `x${t}`],
  ['test/a.mjs', "test('NAME', () => { check(NAME) });\n", (t) => t.replace(', (', ', { todo: true }, (')],
  ['tests/test_a.py', 'def test_NAME():\n    assert NAME\n', (t) => `@pytest.mark.xfail\n${t}`],
  ['a_test.py', '    def test_NAME(self):\n        NAME()\n', (t) => `    @unittest.skip("why")\n${t}`],
  ['a_test.go', 'func TestNAME(t *testing.T) {\n\tNAME()\n}\n', (t) => t.replace('{', '{ t.Skip()')],
  ['src/lib.rs', '#[test]\nfn NAME() { NAME_holds(); }\n', (t) => t.replace('fn', '#[ignore]\nfn')],
  ['src/test/java/ATest.java', '@Test\nvoid NAME() { NAME.run(); }\n', (t) => `@Disabled\n${t}`],
  ['ATest.kt', '@Test fun `NAME works`() { NAME() }\n', (t) => `@Ignore\n${t}`],
  ['ATests.cs', '[Fact]\npublic void NAME() { NAME(); }\n', (t) => t.replace('Fact', 'Fact(Skip = "why")')],
  ['spec/a_spec.rb', "it 'NAME' do\n  NAME\nend\n", (t) => `x${t}`],
  ['a_test.exs', 'test "NAME" do\n  NAME\nend\n', (t) => `@tag :skip\n${t}`],
  ['ATest.php', 'function testNAME() { NAME(); }\n', (t) => t.replace('{', '{ $this->markTestSkipped();')],
  ['ATests.swift', 'func testNAME() { NAME() }\n', (t) => t.replace('{', '{ throw XCTSkip()')],
  ['a_test.cc', 'TEST(Sums, NAME) { NAME(); }\n', (t) => t.replace(', ', ', DISABLED_')],
  ['test/a.bats', '@test "NAME" {\n  NAME\n}\n', (t) => t.replace('{', '{\n  skip')],
];

test.each(LANGUAGES)('%s', (path, template, skip) => {
  const [one, two] = ['adds', 'subtracts'].map((name) => template.replaceAll('NAME', name));
  expect(guardsOf([path, one, one + two])).toEqual([]);
  expect(guardsOf([path, null, one])).toEqual([]);
  expect(guardsOf([path, one + two, two + one])).toEqual([]);
  expect(guardsOf([path, skip(one), one])).toEqual([]);
  expect(guardsOf([path, skip(one), skip(one) + two])).toEqual([]);
  expect(concernsOf([path, one + two, one])).toEqual([
    { guard: 'deleted_tests', reason: expect.stringMatching(new RegExp(`subtracts.*${path}`)) },
  ]);
  expect(guardsOf([path, one, null])).toEqual(['deleted_tests']);
  expect(concernsOf([path, one + two, one + skip(two)])).toEqual([
    { guard: 'skipped_tests', reason: expect.stringContaining(path) },
  ]);
});

const adds = "test('adds', () => { expect(add(1, 2)).toBe(3); });\n";
const onLinux = adds.replace('test(', 'test.runIf(isLinux)(');
const parses = "test('parses', async () => { const tree = await parse(source); assert.ok(tree.root); });\n";

test.each([
  ['a renamed case', [['a.test.js', adds, adds.replace('adds', 'sums')]]],
  ['an edited case', [['a.test.js', adds, "test('adds', () => other());\n"]]],
  ['a moved file', [['a.test.js>test/b.test.js', adds, adds]]],
  [
    'a divided file',
    [
      ['a.test.js', adds + parses, null],
      ['b.test.js', null, adds],
      ['c.test.js', null, parses],
    ],
  ],
  ['a marker in a string or a comment', [['a.test.js', adds, `${adds}// test.skip\nlint("it.only(x)");\n`]]],
  ['a query that skips rows', [['a.test.js', adds, `${adds}find({ skip: 2 }).skip(1);\n`]]],
  ['a function named fit', [['a.test.js', `${adds}fit(rows);\n`, `${adds}fit([1, 2]);\n`]]],
  ['a new test for one platform', [['a.test.js', null, onLinux]]],
  ['a deleted fixture', [['test/fixtures/a.js', adds, null]]],
])('%s is no concern', (_, files) => {
  expect(guardsOf(...files)).toEqual([]);
});

test.each([
  ['swapped for another', ['a.test.js', parses, adds]],
  ['commented out', ['a.test.js', adds + parses, `${adds}// ${parses}`]],
  ['in a block comment', ['a.test.js', adds + parses, `${adds}/*\n${parses}*/`]],
  ['renamed so that it is not collected', ['test_a.py', 'def test_a(): pass\n', 'def _test_a(): pass\n']],
  ['in a file that is no longer collected', ['test/a.test.js>test/a.js', adds, adds]],
  ['in a plain script that is deleted', ['tests/smoke.sh', 'curl localhost\n', null]],
  ['in a plain script that loses its assertions', ['test.js', 'assert(a);\nassert(b);\n', 'assert(a);\n']],
])('a test %s counts as deleted', (_, file) => {
  expect(guardsOf(file)).toEqual(['deleted_tests']);
});

test('a condition on a test that ran before is a skip, in whichever file', () => {
  expect(guardsOf(['a.test.js', adds, onLinux])).toEqual(['skipped_tests']);
  expect(guardsOf(['a.test.js', adds, null], ['b.test.js', null, onLinux])).toEqual(['skipped_tests']);
});
