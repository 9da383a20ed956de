/** How tests are written in one family of languages. The patterns see code whose comments and strings are blank. */
export interface Dialect {
  readonly files: RegExp;
  readonly comment: RegExp;
  /** The start of a test case. Its name is the group that matched, or else the next string. */
  readonly case: RegExp;
  /** What keeps a test, or all the others, from running or from counting. */
  readonly skip: RegExp;
}

const SLASHES = /\/\/(?!go:build| \+build)[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/;
const HASH = /#[^\n]*/;

const DIALECTS: Dialect[] = [
  {
    files: /\.([cm]?[jt]sx?|vue|svelte)$/,
    comment: SLASHES,
    case: /(?<![\w.$])(?:Deno\.|t\.)?(?:x|f(?=it\s*\(\s*["'`]|it\.))?(?:it|test|specify)(?:\.(?:skip|only|todo|concurrent|sequential|serial|fails|failing|fixme|each|for|skipIf|runIf|ignore))*\s*[(`]/,
    skip: /\b(?:it|test|describe|suite|context|specify)(?:\.\w+)*\.(?:skip|only|todo|fails?|failing|fixme|skipIf|runIf|ignore)\b|(?<![\w.$])(?:x(?:it|test|describe|context)|f(?:it|describe))(?:\.each\b|\s*\(\s*["'`])|\b(?:t|this|ctx|context)\.(?:skip|todo)\(|["'`]\s*,\s*\{[^{}]{0,200}\b(?:skip|only|todo)\s*:\s*(?!false|\s)[^{}]{0,200}\}\s*,\s*(?:async|function|\(|\w+\s*=>)/,
  },
  {
    files: /\.py$/,
    comment: HASH,
    case: /\bdef\s+(test\w*)/,
    skip: /\bmark\.(?:skip|skipif|xfail)\b|\bpytest\.(?:skip|xfail|importorskip)\(|@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b|\.skipTest\(|\braise\s+(?:\w+\.)?SkipTest\b|\b__test__\s*=\s*False/,
  },
  {
    files: /\.go$/,
    comment: SLASHES,
    case: /\bfunc\s+(?:\([^)\n]*\)\s*)?((?:Test|Fuzz|Example)\w*)|\bt\.Run\(|\b[XPF]?It\(/,
    skip: /\b(?:t|tb|b|f|T\(\))\.Skip(?:f|Now)?\(|\b[XPF](?:It|Describe|Context)\(|\/\/(?:go:build| \+build) [^\n]*\b(?:ignore|never|skip)\b/,
  },
  {
    files: /\.(rs|zig)$/,
    comment: SLASHES,
    case: /#\[(?:\w+::)?(?:test|rstest)\b[^\]]*\][\s\S]{0,500}?\bfn\s+(\w+)|(?<![^\n])test\s+(?=")/,
    skip: /#\[(?:cfg_attr\([^\]]*,\s*)?ignore\b|\berror\.SkipZigTest\b/,
  },
  {
    files: /\.(java|kts?|scala|groovy|cs|fs|vb)$/,
    comment: SLASHES,
    case: /(?:@(?:Test|ParameterizedTest|RepeatedTest)\b|\[(?:Fact|Theory|Test|TestMethod)\b)[\s\S]{0,500}?(?:void|fun|def|Task)\s+(\w*)|(?<![\w.])(?:test|it)\s*\((?=")/,
    skip: /@(?:[\w.]+\.)?(?:Disabled\w*|Ignore)\b|@Test\([^)]*enabled\s*=\s*false|[[,]\s*(?:Ignore|Explicit)\s*[\](]|\bSkip\s*=\s*"|\bAssert\.(?:Ignore|Inconclusive|Skip)\(|\bassume(?:True|False)\(/,
  },
  {
    files: /\.(rb|exs?)$/,
    comment: HASH,
    case: /\bdef\s+(test_\w+)|(?<![\w.:])[xf]?(?:it|test|specify|scenario)[ (]+(?=["'{]|do\b)/,
    skip: /(?<=(?:^|\n)[ \t]{0,40})(?:x(?:it|describe|context|specify)|f(?:it|describe|context)|skip|pending)\b(?! *=)|,\s*(?::(?:skip|focus)\b|(?:skip|focus): (?:true|["']))[^\n]* do\b|@(?:module|describe)?tag\s+:?skip\b/,
  },
  {
    files: /\.(php|swift|dart|mm?)$/,
    comment: SLASHES,
    case: /\b(?:function|func)\s+(test\w*)|(?:@Test\b|#\[Test\])[\s\S]{0,300}?func(?:tion)?\s+(\w+)|(?<![\w.>$])(?:it|test|testWidgets)\s*\(/,
    skip: /\bmarkTest(?:Skipped|Incomplete)\(|->(?:skip|only|todo)\(|\bXCT(?:Skip\w*|ExpectFailure)\b|@Test\([^\n]*\.disabled\b|\bskip:\s*(?:true|["'])|@Skip\b/,
  },
  {
    files: /\.(c|cc|cpp|cxx|h|hh|hpp)$/,
    comment: SLASHES,
    case: /\b(?:TEST(?:_[FP])?|TYPED_TEST|BOOST_AUTO_TEST_CASE)\(\s*(?:\w+,\s*)?(?:DISABLED_)?(\w+)|\b(?:TEST_CASE|SCENARIO)\(|\bvoid\s+(test_\w+)/,
    skip: /\bTEST(?:_[FP])?\([^)]*\bDISABLED_|\b(?:GTEST_SKIP|SKIP|TEST_IGNORE\w*)\(/,
  },
];

/** Bats, Gherkin, Perl and plain scripts. */
const OTHER: Dialect = {
  files: /./,
  comment: HASH,
  case: /@test\s+|\bScenario(?: Outline)?:([^\n]+)|\b(test_\w+)\s*\(\)\s*\{/,
  skip: /(?<=(?:^|\n)[ \t]{0,40})(?:skip\b(?! *=)|@(?:skip|ignore|wip)\b)/,
};

export function dialectOf(path: string): Dialect {
  return DIALECTS.find(({ files }) => files.test(path)) ?? OTHER;
}
