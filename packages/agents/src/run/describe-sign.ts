import type { Sign } from '../adapters/adapter.ts';

/** How a sign reads in a transcript. Empty for those that a person needn't see. */
export function describeSign(sign: Sign): string {
  switch (sign.kind) {
    case 'message':
      return `${sign.text.trimEnd()}\n`;
    case 'fragment':
      return sign.text;
    case 'tool_call':
      return `→ ${sign.name}\n${indent(describeInput(sign.input), '    ')}`;
    case 'tool_result':
      return indent(sign.text, '  │ ');
    case 'notice':
      return `[note] ${sign.text}\n`;
    case 'retrying':
      return `[retrying] ${[sign.status, sign.message].filter(Boolean).join(' ')}\n`;
    case 'failed':
      return `[error] ${sign.message}\n`;
    default:
      return '';
  }
}

function describeInput(input: unknown): string {
  if (typeof input !== 'object' || input === null) return String(input ?? '');
  return Object.entries(input)
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value.trimEnd() : JSON.stringify(value)}`)
    .join('\n');
}

function indent(text: string, margin: string): string {
  return text.trim() === '' ? '' : `${margin}${text.trimEnd().replaceAll('\n', `\n${margin}`)}\n`;
}
