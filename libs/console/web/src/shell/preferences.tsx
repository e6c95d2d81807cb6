import { createContext, type ReactNode, use, useLayoutEffect, useState } from 'react';
import { english, type Text } from '../text/english.js';
import { chinese } from '../text/chinese.js';

interface Preferences {
  readonly text: Text;
  readonly dark: boolean;
  readonly toggleLanguage: () => void;
  readonly toggleTheme: () => void;
}

const PreferencesContext = createContext<Preferences | undefined>(undefined);

/** Follows the browser until the user chooses. */
function useChoice(key: string, fallback: boolean): [boolean, () => void] {
  const [value, setValue] = useState((localStorage.getItem(key) ?? String(fallback)) === 'true');
  const toggle = (): void => {
    localStorage.setItem(key, String(!value));
    setValue(!value);
  };
  return [value, toggle];
}

export function PreferencesProvider({ children }: { children: ReactNode }): ReactNode {
  const [inChinese, toggleLanguage] = useChoice('elasticjob.chinese', navigator.language.startsWith('zh'));
  const [dark, toggleTheme] = useChoice('elasticjob.dark', matchMedia('(prefers-color-scheme: dark)').matches);
  const text = inChinese ? chinese : english;
  useLayoutEffect(() => {
    document.documentElement.lang = text.locale;
    document.documentElement.dataset.theme = dark ? 'dark' : 'light';
  }, [text, dark]);
  return <PreferencesContext value={{ text, dark, toggleLanguage, toggleTheme }}>{children}</PreferencesContext>;
}

export const usePreferences = (): Preferences => use(PreferencesContext)!;
export const useText = (): Text => usePreferences().text;
