/** What a frozen record must give after one event. Fields that summaries gain later don't change it. */
export function stateLine(seq, { status, head, landed, tasks }) {
  const states = tasks.map(({ id, state, attempts }) => `${id}=${state}/${attempts}`);
  return [seq, status, head?.slice(0, 10), ...states, landed && 'landed'].filter(Boolean).join(' ');
}
