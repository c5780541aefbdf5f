import { expect } from "@playwright/test";
import { readFileSync } from "node:fs";
import { ran, rows, sound, test } from "./cairn";

test("the report that is shown is the one that is saved, and all of it is printed", async ({ page, server }) => {
  await server.send(...Array.from({ length: 130 }, (_, n) => ran("ls", { host: `<é-${n}>` })));
  await server.signIn(page, "/report", "read");
  await expect(page.locator(".headline")).toHaveText(
    /^130 events arrived from 130 senders: 0 are proven .* 130 are only received/,
  );
  await expect(rows(page, "Senders")).toHaveCount(100);

  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: "Signed JSON" }).click();
  const file = await (await saving).path();
  const verified = server.run("verify", "report", file, "--key", server.run("ledger", "key", "--data", server.data).trim());
  await expect(page.getByRole("region", { name: "Checkpoint and signature" })).toContainText(
    /[0-9a-f]{64}/.exec(verified)?.[0] ?? "no hash",
  );

  await page.pdf();
  await expect(rows(page, "Senders")).toHaveCount(130);

  await page.getByLabel("First day").fill("2020-01-01");
  await page.getByLabel("Last day").fill("2020-01-31");
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page).toHaveURL(/from=2020-01-01&to=2020-02-01$/);
  await expect(page.getByRole("region", { name: "Concerns" })).toContainText("says nothing of the time before");
  await page.goto(`${server.url}/report?from=never`);
  await expect(page.getByRole("alert")).toContainText("Making the report failed");
});

test("an admin places and lifts a hold", async ({ page, server }) => {
  await server.send(ran("ls"));
  await server.signIn(page, "/retention");
  await page.getByRole("button", { name: "Place a hold" }).click();
  await page.getByLabel("First month").fill("January");
  await page.getByLabel("Why must").fill("A <lawsuit>");
  await page.getByRole("button", { name: "Place the hold" }).click();
  await expect(page.getByRole("alert")).toContainText("is not a month");
  await page.getByLabel("First month").fill("2020-01");
  await page.getByRole("button", { name: "Place the hold" }).click();
  await expect(rows(page, "Legal holds")).toHaveText(/2020-01 onwards.*admin.*A <lawsuit>/);
  await expect(rows(page, "Months")).toContainText("Under the legal hold");
  await sound(page);

  await page.getByRole("button", { name: "Lift…" }).click();
  await page.getByLabel("Why is the hold over?").fill("Settled");
  await page.getByRole("button", { name: "Lift the hold" }).click();
  await expect(page.getByText("None is in force.")).toBeVisible();
});

test("a redacted event says so, and a sender cannot pose as one", async ({ page, server }) => {
  await server.send(ran("mysql -psecret"), { id: "x", host: "web-01", event: { record_type: "redacted" } });
  server.run("redact", "0", "--reason", "A typed password", "--data", server.data);
  await server.signIn(page, "/retention");
  await rows(page, "Redactions").getByRole("link").click();
  await expect(page.getByRole("region", { name: "Redaction", exact: true })).toContainText("A typed password");
  await sound(page);
  await expect(page.getByRole("alert").or(page.getByRole("button", { name: "Proof" }))).toHaveCount(0);
  await page.getByRole("link", { name: "the record of the redaction" }).click();
  await expect(rows(page)).toHaveCount(1);

  await page.goto(`${server.url}/events/1`);
  await expect(page.getByRole("button", { name: "Proof" })).toBeVisible();
  await expect(page.getByText("This event was redacted")).toBeHidden();
});

test("an outage is explained from its finding, which then resolves", async ({ page, server }) => {
  await server.send(ran("ls"));
  await server.pauseForAnHour();
  await server.signIn(page, "/findings");
  await page.getByRole("link", { name: "Outage", exact: true }).click();
  await expect(rows(page, "Outages")).toContainText("for 1 hour");
  await sound(page);
  await page.getByRole("button", { name: "Explain…" }).click();
  await page.getByLabel("Cause:").fill("A power cut");
  await page.getByLabel("Remedy:").fill("A UPS");
  await page.getByRole("button", { name: "Record" }).click();
  await expect(page.getByText("Resolved", { exact: true })).toBeVisible();

  await page.getByRole("link", { name: "Report" }).click();
  await expect(rows(page, "Outages")).toContainText("Cause: A power cutRemedy: A UPSExplained by admin");
  await sound(page);
});

test("a search leaves an edited event out, its page says why, and an edited table names its row", async ({ page, server }) => {
  await server.send(ran("ls"));
  await server.tamper("update audit_event set text = 'edited' where source = 'agents'; update sender set events = 7");
  await server.signIn(page, "/events?q=edited");
  const warning = page.getByText(/leaves out the event at position \d+/i);
  const position = /position (\d+)/.exec(await warning.innerText())?.[1];
  await expect(rows(page)).toHaveCount(0);
  await page.goto(`${server.url}/events/${position}`);
  await expect(page.getByText("This is not the event that Cairn signed")).toBeVisible();
  await sound(page);

  await page.goto(`${server.url}/findings`);
  await page.getByRole("row").filter({ hasText: "of the table sender" }).getByRole("link", { name: "Damage" }).click();
  await expect(rows(page, "Rows")).toContainText("It was changed outside Cairn");
  await sound(page);
});

test("damage shows a few of its places, and once acknowledged the trail is still not called whole", async ({ page, server }) => {
  await server.send(...Array.from({ length: 20 }, () => ran("ls")));
  await server.tamper("update audit_event set text = 'edited' where position < 20 and position % 3 <> 2");
  await server.signIn(page);
  const verdict = page.getByRole("region", { name: "The state of the trail" });
  await expect(verdict).toContainText("The stored trail is damaged", { timeout: 20_000 });
  await expect(verdict.getByRole("listitem")).toHaveText([/0 to 1/, /3 to 4/, /6 to 7/, "And 4 more."]);

  await page.getByRole("link", { name: "Damage", exact: true }).click();
  await expect(rows(page, "Damage")).toHaveCount(7);
  await expect(rows(page, "Damage").first()).toHaveText(
    "0 to 1 2 eventsChanged: the columns or the bytes are not the ones signed",
  );
  await sound(page);
  await page.getByLabel("What was the cause").fill("A bad script");
  await page.getByRole("button", { name: "Acknowledge" }).click();
  await expect(page.getByRole("blockquote")).toBeVisible();

  await server.stop();
  await server.start();
  await page.goto(server.url);
  await expect(verdict).toContainText("has faults that a person has acknowledged", { timeout: 20_000 });
  await expect(verdict).not.toContainText("whole");
});

test("an archive that was not checked keeps the trail from being called whole", async ({ page, server }) => {
  await page.route("**/api/integrity", async (route) => {
    const at = new Date();
    const lists = { problems: [], acknowledged: [], unchecked: ["2026-01: the archive did not answer"] };
    await route.fulfill({ json: { state: "whole", checked_at: at, full_pass_at: at, events: 1, ...lists } });
  });
  await server.signIn(page);
  await expect(page.locator(".headline")).toContainText("Part of the stored trail could not be checked");
  await expect(page.getByText("2026-01: the archive did not answer")).toBeVisible();
});

test("a search can be saved as an evidence bundle", async ({ page, server }) => {
  await server.send(ran("ls"));
  await server.signIn(page, "/events?q=ls");
  await page.getByRole("button", { name: "Export" }).click();
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: "Evidence bundle" }).click();
  const file = await (await saving).path();
  expect(readFileSync(file).subarray(0, 2).toString()).toBe("PK");
  server.run("verify", "bundle", file, "--key", server.run("ledger", "key", "--data", server.data).trim());
});
