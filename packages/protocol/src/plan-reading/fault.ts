export type Fault = { path: (string | number)[]; message: string };

const QUOTE_LENGTH = 120;

/** `tasks[2].depends_on[0]: …` */
export function describeFault({ path, message }: Fault): string {
  const place = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
  return place ? `${place.replace(/^\./, '')}: ${message}` : message;
}

/** A user's text in a message: short, and with no control character that a terminal would obey. */
export function quoted(text: string): string {
  const short = text.length > QUOTE_LENGTH ? `${text.slice(0, QUOTE_LENGTH)}…` : text;
  return JSON.stringify(short).replace(/\p{Cc}/gu, '\uFFFD');
}
