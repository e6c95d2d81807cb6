import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './shell/app.js';
import { PreferencesProvider } from './shell/preferences.js';
import './styles/theme.css';
import './styles/layout.css';
import './styles/controls.css';
import './styles/data.css';
import './styles/charts.css';

// Nothing outlives its view, so a view never opens on old data. The server may be local, so "offline" means nothing.
const client = new QueryClient({
  defaultOptions: { queries: { gcTime: 0, retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
});

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <QueryClientProvider client={client}>
      <PreferencesProvider>
        <App />
      </PreferencesProvider>
    </QueryClientProvider>
  </StrictMode>,
);
