import { defineConfig } from 'vite';

export default defineConfig({
  // Relative URLs work under any prefix or proxy.
  base: './',
  logLevel: 'warn',
  build: {
    outDir: '../../../dist/web',
    emptyOutDir: true,
    // The content security policy admits no `data:` URL.
    assetsInlineLimit: 0,
    // The libraries' "use client" means nothing without server rendering.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
