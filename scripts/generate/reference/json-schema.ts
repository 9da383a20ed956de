/** The parts of JSON Schema, draft 7, that the references show. */
export interface Schema {
  readonly $ref?: string;
  readonly type?: string | readonly string[];
  readonly description?: string;
  readonly const?: unknown;
  readonly enum?: readonly unknown[];
  readonly not?: Schema;
  readonly items?: Schema;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly required?: readonly string[];
  readonly additionalProperties?: Schema | boolean;
  readonly anyOf?: readonly Schema[];
  readonly oneOf?: readonly Schema[];
  readonly allOf?: readonly Schema[];
  readonly definitions?: Readonly<Record<string, Schema>>;
}

/** The name of the definition that it stands for. Draft 7 wraps a reference that has a description beside it. */
export function referenceIn(schema: Schema): string | undefined {
  return (schema.$ref ?? schema.allOf?.[0]?.$ref)?.split('/').at(-1);
}

export function choicesOf(schema: Schema): readonly Schema[] {
  return (schema.anyOf ?? schema.oneOf)?.flatMap(choicesOf) ?? [schema];
}

/** The schema of a mapping's values, if its keys are free. */
export function valuesOf({ additionalProperties, properties }: Schema): Schema | undefined {
  return typeof additionalProperties === 'object' && !properties ? additionalProperties : undefined;
}

const WORDS: Record<string, string> = { string: 'text', integer: 'whole number', boolean: 'true or false' };

export function simpleTypeOf(schema: Schema): string {
  const values = schema.enum ?? ('const' in schema ? [schema.const] : undefined);
  if (values) return values.map((value) => `\`${String(value)}\``).join(' / ');
  return [schema.type ?? 'any JSON']
    .flat()
    .map((type) => WORDS[type] ?? type)
    .join(' / ');
}
