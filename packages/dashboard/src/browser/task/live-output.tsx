import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { MAX_SHOWN_LENGTH } from '../source/server-source.ts';
import type { Server } from '../source/source.ts';
import { useLoaded } from '../source/use-loaded.ts';
import { Terminal } from '../text/terminal.tsx';

const OUTPUT_EVERY_MS = 500;
const PIECES_AT_ONCE = 16;

export function LiveOutput({ server, run, lease }: { server: Server; run: string; lease: string }): VNode {
  const read = useMemo(() => outputReader(server, run, lease), [server, run, lease]);
  const { value = '' } = useLoaded(lease, read, OUTPUT_EVERY_MS);
  return <Terminal text={value} label="Live output" isLive />;
}

/** Each call gives the end of all that the job has written so far. */
function outputReader(server: Server, run: string, lease: string): () => Promise<string> {
  const decoder = new TextDecoder();
  let offset = 0;
  let text = '';
  return async () => {
    for (let pieces = 0; pieces < PIECES_AT_ONCE; pieces += 1) {
      const bytes = await server.output(run, lease, offset);
      if (bytes.byteLength === 0) break;
      offset += bytes.byteLength;
      text = (text + decoder.decode(bytes, { stream: true })).slice(-MAX_SHOWN_LENGTH);
    }
    return text;
  };
}
