// Prompts are Markdown files, which the build and the tests import as text.
declare module '*.md' {
  const text: string;
  export default text;
}
