import { createContext } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';

export type Theme = 'light' | 'dark';

export const ThemeContext = createContext<Theme>('light');

export function useMedia(query: string): boolean {
  const [matches, setMatches] = useState(() => matchMedia(query).matches);
  useEffect(() => {
    const media = matchMedia(query);
    media.onchange = (): void => setMatches(media.matches);
    setMatches(media.matches);
    return () => {
      media.onchange = null;
    };
  }, [query]);
  return matches;
}

/** The system's theme, until the person chooses the other. */
export function useTheme(): [Theme, () => void] {
  const system = useMedia('(prefers-color-scheme: dark)') ? 'dark' : 'light';
  const [chosen, choose] = useState<Theme | null>(null);
  const theme = chosen ?? system;
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = chosen ?? '';
  }, [chosen]);
  return [theme, () => choose(theme === 'dark' ? 'light' : 'dark')];
}
