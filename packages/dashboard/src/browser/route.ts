import { useEffect, useState } from 'preact/hooks';

export const RUN_VIEWS = ['graph', 'board', 'timeline', 'activity', 'metrics'] as const;
export type RunView = (typeof RUN_VIEWS)[number];

export type Route =
  | { readonly page: 'runs' | 'inbox' | 'metrics' }
  | { readonly page: 'run'; readonly run: string; readonly view: RunView | 'inbox'; readonly task: string | null };

export function runLink(run: string, view?: RunView | 'inbox'): string {
  return `#/runs/${run}${view ? `/${view}` : ''}`;
}

export function taskLink(run: string, task: string): string {
  return `#/runs/${run}?${new URLSearchParams({ task })}`;
}

export function partsOf(hash: string): { path: string; query: URLSearchParams } {
  const [path = '', ...query] = hash.replace(/^#\/?/, '').split('?');
  return { path, query: new URLSearchParams(query.join('?')) };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    follow();
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}

function currentRoute(): Route {
  const { path, query } = partsOf(location.hash);
  const [page, run = '', name] = path.split('/');
  if (page === 'inbox' || page === 'metrics') return { page };
  if (page !== 'runs' || !/^[\w-]+$/.test(run)) return { page: 'runs' };
  const view = [...RUN_VIEWS, 'inbox' as const].find((known) => known === name) ?? 'graph';
  return { page: 'run', run, view, task: query.get('task') };
}
