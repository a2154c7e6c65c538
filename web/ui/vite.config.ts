import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { compression } from "vite-plugin-compression2";

export default defineConfig({
  plugins: [react(), compression({ algorithms: ["gzip"], include: /\.(html|js|css|svg|json)$/ })],
  logLevel: "warn",
  build: {
    outDir: "../../build/ui",
    emptyOutDir: true,
    // The content security policy allows no font from a data: URL.
    assetsInlineLimit: 0,
    license: { fileName: "licences.json" },
    // React Flow's runtime carries a directive that only the React compiler reads.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    // The browser tests hold the real budget, in compressed bytes.
    chunkSizeWarningLimit: 700,
  },
  // `npm run dev` serves the page in front of `assay serve` on its default port.
  server: { proxy: { "/api": { target: "http://127.0.0.1:3000", changeOrigin: false } } },
});
