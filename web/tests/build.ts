import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));

export const binary = `${root}.tools/cairn`;

export default function build() {
  execFileSync("go", ["build", "-o", binary, "./cmd/cairn"], { cwd: root, stdio: "inherit" });
}
