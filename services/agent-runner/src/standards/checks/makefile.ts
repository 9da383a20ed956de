interface Rule {
  readonly prerequisites: string[];
  readonly recipe: string[];
}

export interface MakeTarget {
  /** All that decides what it does: its rule, the variables that it uses, and the settings of the whole file. */
  readonly definition: string;
  /** Its recipe, with the variables filled in. */
  readonly script: string;
  readonly prerequisites: string[];
}

const ASSIGNMENT = /^(?:(?:export|override)\s+)*([\w.-]+)\s*[:?+!]*=\s*(.*)/;
const REFERENCE = /\$[({]([\w.-]+)(?::[^)}]*)?[)}]/g;
const FOR_EVERY_TARGET = /^(\.IGNORE|\.ONESHELL|(override\s+)?(SHELL|\.SHELLFLAGS|MAKEFLAGS|PATH)\s*[:?+]*=|export\s)/;
const EXPANSIONS = 5;
const EXPANDED_LENGTH = 100_000;

/** As much of a Makefile as it takes to tell what a target runs. */
export class Makefile {
  private readonly rules = new Map<string, Rule>();
  private readonly variables = new Map<string, string[]>();
  private readonly settings: string[] = [];

  constructor(text: string) {
    const conditions: string[] = [];
    let open: Rule[] = [];
    let defined: string[] | null = null;
    for (const written of text.replace(/\\\n\s*/g, ' ').split('\n')) {
      const line = written.replace(/^([^\t#][^#]*)?#.*/, '$1').trim();
      const guarded = (text: string): string => [text, ...conditions].join(' # ');
      const [, name, value = ''] = ASSIGNMENT.exec(line) ?? [];
      if (defined && line !== 'endef') defined.push(line);
      else if (/^(define|endef)\b/.test(line))
        defined = line === 'endef' ? null : this.valuesOf(line.split(/\s+/)[1] ?? '');
      else if (line === '' || line.startsWith('#')) continue;
      else if (written.startsWith('\t')) for (const { recipe } of open) recipe.push(guarded(line));
      else if (/^ifn?(eq|def)\b/.test(line)) conditions.push(line);
      else if (/^else\b/.test(line)) conditions.push(`${conditions.pop()} ${line}`);
      else if (line === 'endif') conditions.pop();
      else if (name) this.valuesOf(name).push(guarded(value));
      else open = this.addRule(line);
      if (!written.startsWith('\t') && FOR_EVERY_TARGET.test(line)) this.settings.push(line);
    }
  }

  /** The files that it includes by name. */
  static includesOf(text: string): string[] {
    return [...text.matchAll(/^[-s]?include\s+([^\n#$]+)$/gm)].flatMap((match) => match[1]?.trim().split(/\s+/) ?? []);
  }

  get defaultGoal(): string {
    const first = [...this.rules.keys()].find((name) => !/^\.|%/.test(name));
    return this.variables.get('.DEFAULT_GOAL')?.at(-1) ?? first ?? '';
  }

  target(name: string): MakeTarget | null {
    const rule = this.rules.get(name);
    if (!rule) return null;
    const lines = [rule.prerequisites.join(' '), ...rule.recipe];
    const used = new Set<string>();
    // The list grows as it is read, by the values of the variables that it names.
    for (const line of lines) {
      for (const [, variable = ''] of line.matchAll(REFERENCE)) {
        if (!used.has(variable)) lines.push(...(this.variables.get(variable) ?? []));
        used.add(variable);
      }
    }
    return {
      definition: [...lines, ...this.settings].join('\n'),
      script: rule.recipe.map((line) => this.expanded(line).replace(/^[@+-]+/, '')).join('\n'),
      prerequisites: this.expanded(rule.prerequisites.join(' ')).split(/\s+/),
    };
  }

  private addRule(line: string): Rule[] {
    const [, targets = '', prerequisites = '', recipe] = /^([^:]+)::?([^;]*)(?:;(.*))?$/.exec(line) ?? [];
    return (this.expanded(targets).match(/\S+/g) ?? []).map((name) => {
      const rule = this.rules.get(name) ?? { prerequisites: [], recipe: [] };
      this.rules.set(name, rule);
      rule.prerequisites.push(prerequisites.trim());
      if (recipe) rule.recipe.push(recipe.trim());
      return rule;
    });
  }

  private valuesOf(name: string): string[] {
    const values = this.variables.get(name) ?? [];
    this.variables.set(name, values);
    return values;
  }

  private expanded(line: string): string {
    let text = line;
    for (let round = 0; round < EXPANSIONS && text.length < EXPANDED_LENGTH; round++) {
      let room = EXPANDED_LENGTH;
      text = text.replace(REFERENCE, (_, name: string) => {
        const value = name === 'MAKE' ? 'make' : (this.variables.get(name)?.join(' ') ?? '');
        room -= value.length;
        return room > 0 ? value : '';
      });
    }
    return text;
  }
}
