import type { VNode } from 'preact';

/** One of Crewbus's own lines, which put commands between backticks. */
export function Reason({ text }: { text: string }): VNode {
  return <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}
