import { defineConfig } from 'vite';

export default defineConfig({
  // Relative URLs work under any prefix or proxy.
  base: './',
  logLevel: 'warn',
  // The content security policy admits no `data:` URL.
  build: { outDir: '../../../dist/web', emptyOutDir: true, assetsInlineLimit: 0 },
});
