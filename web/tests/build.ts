import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));

export const binary = `${root}.tools/cairn`;

export default function build() {
  // Leaving out the debugger's tables makes linking faster.
  execFileSync("go", ["build", "-ldflags=-w", "-o", binary, "./cmd/cairn"], { cwd: root, stdio: "inherit" });
}
