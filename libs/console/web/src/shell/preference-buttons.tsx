import { Languages, Moon, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePreferences } from './preferences.js';

export function PreferenceButtons(): ReactNode {
  const { text, dark, toggleLanguage, toggleTheme } = usePreferences();
  const theme = dark ? text.lightTheme : text.darkTheme;
  return (
    <>
      <button className="quiet" onClick={toggleLanguage}>
        <Languages /> {text.otherLanguage}
      </button>
      <button className="quiet" onClick={toggleTheme} aria-label={theme} title={theme}>
        {dark ? <Sun /> : <Moon />}
      </button>
    </>
  );
}
