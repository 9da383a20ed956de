import { isMapping } from '@crewbus/protocol';

// An agent's result is JSON that a model or a script wrote, so a field is read for what it means, whatever its type.

export type Fields = Record<string, unknown>;

export function fieldsOf(value: unknown): Fields {
  return isMapping(value) ? value : {};
}

export function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [value].filter((item) => item !== undefined && item !== null);
}

/** A list has a line for each item, and a mapping is shown as JSON. Null when it says nothing. */
export function textOf(value: unknown): string | null {
  if (Array.isArray(value)) return value.flatMap((item) => textOf(item) ?? []).join('\n') || null;
  if (isMapping(value)) return Object.keys(value).length > 0 ? JSON.stringify(value, null, 2) : null;
  const text = typeof value === 'string' || typeof value === 'number' ? String(value) : '';
  return text.trim() === '' ? null : text;
}

/** "Interface-Change" is `interface_change`. */
export function keywordOf(value: unknown): string {
  const text = typeof value === 'boolean' ? String(value) : (textOf(value) ?? '');
  return text
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');
}

export function amountOf(value: unknown): number | null {
  const amount = Number(textOf(value) ?? Number.NaN);
  return Number.isFinite(amount) && amount >= 0 ? amount : null;
}
