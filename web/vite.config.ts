import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  server: {
    host: "127.0.0.1",
    // The Host header stays the browser's, or Cairn would refuse a POST as another site's.
    proxy: { "/api": { target: process.env.CAIRN_SERVER ?? "http://127.0.0.1:8080", changeOrigin: false } },
  },
  build: {
    outDir: "../internal/api/ui/dist",
    emptyOutDir: true,
    // The Content-Security-Policy allows no data: URL.
    assetsInlineLimit: 0,
    license: { fileName: "assets/licences.md" },
    // Libraries get a file of their own, which most commits leave alone.
    rolldownOptions: { output: { codeSplitting: { groups: [{ name: "libraries", test: /node_modules/ }] } } },
    chunkSizeWarningLimit: 700,
  },
});
