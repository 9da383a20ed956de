/** For the CLIs that work with many providers: those whose keys they get unasked. */
export const PROVIDER_HOSTS = [
  'api.anthropic.com',
  'api.openai.com',
  'generativelanguage.googleapis.com',
  'openrouter.ai',
  'api.deepseek.com',
];
