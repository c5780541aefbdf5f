import { expect } from "@playwright/test";
import { execSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { ran, rows, test } from "./cairn";

test("an empty install shows a command that connects the first sender", async ({ page, server }) => {
  await server.signIn(page, "/senders");
  const command = await page.locator("pre").first().innerText();
  execSync(command, { cwd: "/", stdio: "pipe" });
  expect(await server.post("[]", "a wrong token")).toBe(401);
  await expect(rows(page, "Senders")).toHaveText([/agents\/example/]);
  await expect(page.getByText("has refused 1 credential")).toBeVisible();
  await expect(page.getByText("Connect your first sender")).toBeHidden();
});

test("with no file that holds the ingest token, the command takes it from a variable", async ({ page, server }) => {
  const env = { ...process.env, CAIRN_INGEST_TOKEN: server.token("ingest") };
  rmSync(join(server.data, "ingest.token"));
  await server.signIn(page, "/senders");
  execSync(await page.locator("pre").first().innerText(), { env, stdio: "pipe" });
  await expect(rows(page, "Senders")).toHaveText([/agents\/example/]);
});

test("of 5,000 senders the worst is on top, and any can be found and retired", async ({ page, server }) => {
  await server.send(...Array.from({ length: 5000 }, (_, i) => ran("uptime", { host: `host-${i}`, id: "1", at: new Date(0) })));
  await server.send(ran("a conflict", { host: "host-3210", id: "1", at: new Date(0) }));
  await server.signIn(page, "/senders");
  await expect(page.getByRole("link", { name: "All 5,000" })).toBeVisible();
  await expect(rows(page, "Senders").first()).toContainText(/host-3210.*Conflict/);
  expect(await rows(page, "Senders").count()).toBeLessThan(100);

  // The list is fetched a page at a time, as it is scrolled.
  const table = page.getByRole("table", { name: "Senders" });
  await expect(table).toHaveAttribute("aria-rowcount", "201");
  await page.getByText("Scroll for more.").scrollIntoViewIfNeeded();
  await expect(table).not.toHaveAttribute("aria-rowcount", "201");

  await page.getByLabel("Find a sender").pressSequentially("HOST-4999");
  await expect(rows(page, "Senders")).toHaveText([/host-4999/]);
  await page.getByRole("button", { name: "Retire…" }).click();
  await page.getByLabel("Why is it gone?").fill("Scrapped");
  await page.getByRole("button", { name: "Retire", exact: true }).click();
  await expect(rows(page, "Senders")).toHaveText([/Retired/]);
});
