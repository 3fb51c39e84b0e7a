// The task board, as people use it. With PICTURE=FILE, it also takes the README's picture.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { aunar, eventually, launch, serveBoard } from "./support.js";

const browser = await launch();
after(() => browser.close());

/** A device of its own. */
async function visit(t, url, name) {
  const context = await browser.newContext({ viewport: { width: 1100, height: 560 }, deviceScaleFactor: 1.5 });
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  t.after(async () => (await context.close(), assert.deepEqual(errors, [])));
  await page.goto(url);
  await page.locator("body[data-ready]").waitFor();
  await page.getByLabel("Your name").fill(name);
  return page;
}

const card = (page, title) =>
  page.locator(".card").filter({ has: page.getByRole("button", { name: title, exact: true }) });
const state = (page, name) => page.locator(`#status.${name}`).waitFor({ timeout: 60_000 });
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

async function add(page, column, title) {
  await page.getByLabel(`Add a card to ${column}`).fill(title);
  await page.keyboard.press("Enter");
}

async function rename(page, title, to) {
  await press(page, title);
  await page.getByLabel("Title").fill(to);
  await press(page, "Save");
  await card(page, to).waitFor();
}

test("two devices edit one card offline, reload, reconnect, and both show the conflict", async (t) => {
  const running = await serveBoard(t);
  const [laptop, tablet] = [await visit(t, running.url, "Laptop"), await visit(t, running.url, "Tablet")];
  for (const title of ["Check the pump", "Order spare filters", "Map the north field"])
    await add(laptop, "To do", title);
  for (const title of ["Calibrate the rain gauge", "Photograph the culvert"]) await add(tablet, "Done", title);
  await add(tablet, "Doing", "Sample the well");
  await card(tablet, "Check the pump").dragTo(tablet.getByRole("region", { name: "Doing" }).locator("h2"));
  await laptop.getByRole("region", { name: "Doing" }).getByText("Check the pump").waitFor();
  await laptop.locator("#people").getByRole("img", { name: "Tablet" }).waitFor();
  for (const page of [laptop, tablet]) await state(page, "synced");

  await running.stop();
  for (const [page, title] of [
    [laptop, "Replace the pump"],
    [tablet, "Check the pump and its valve"],
  ]) {
    await page.context().setOffline(true);
    await state(page, "offline");
    await card(page, "Order spare filters").getByTitle("Vote").click();
    await rename(page, "Check the pump", title);
    await page.reload();
    await card(page, title).waitFor();
    await state(page, "offline");
    assert.equal(await page.locator(".conflict, #people .avatar").count(), 0);
  }

  await serveBoard(t, running);
  for (const page of [laptop, tablet]) await page.context().setOffline(false);
  for (const page of [laptop, tablet]) {
    await page.locator(".conflict").waitFor({ timeout: 60_000 });
    assert.deepEqual(await page.locator(".conflict button").allTextContents(), [
      "Check the pump and its valve",
      "Replace the pump",
    ]);
    assert.equal(await card(page, "Order spare filters").getByTitle("Vote").textContent(), "▲ 2");
    await state(page, "synced");
  }
  await press(tablet, "Sample the well");
  await card(laptop, "Sample the well").getByRole("img", { name: "Tablet" }).waitFor();
  if (process.env.PICTURE) await laptop.screenshot({ path: process.env.PICTURE });

  await laptop.locator(".conflict").getByText("Replace the pump").click();
  await tablet.locator(".conflict").waitFor({ state: "detached" });
  await card(tablet, "Replace the pump").waitFor();
  assert.equal(aunar("conflicts", running.store, "--doc", "board", "--json"), "[]\n");
});

test("a card that is deleted while someone has it open is put to the user", async (t) => {
  const { url } = await serveBoard(t);
  const [laptop, tablet] = [await visit(t, url, "Laptop"), await visit(t, url, "Tablet")];
  await add(laptop, "To do", "Old");
  await press(tablet, "Old");
  await press(laptop, "Old");
  await press(laptop, "Delete");
  await card(tablet, "Old").waitFor({ state: "detached" });
  await tablet.getByLabel("Title").fill("New");
  await press(tablet, "Save");
  await press(laptop, "Keep the card");
  await card(tablet, "New").waitFor();
  await add(laptop, "Done", "A slip");
  await press(laptop, "Undo");
  assert.deepEqual(await laptop.locator(".title").allTextContents(), ["New"]);
});

test("a card that is deleted while someone votes for it comes back whole", async (t) => {
  const running = await serveBoard(t);
  const [laptop, tablet] = [await visit(t, running.url, "Laptop"), await visit(t, running.url, "Tablet")];
  await add(laptop, "Doing", "Pump");
  await card(tablet, "Pump").waitFor();
  await running.stop();
  await tablet.getByTitle("Vote").click();
  await press(laptop, "Pump");
  await press(laptop, "Delete");
  await serveBoard(t, running);
  await laptop.getByText("“Pump” was deleted").waitFor({ timeout: 60_000 });
  await press(laptop, "Keep the card");
  await laptop.getByRole("region", { name: "Doing" }).getByText("Pump").waitFor();
});

test("news that arrives during a click does not swallow it", async (t) => {
  const { url } = await serveBoard(t);
  const [laptop, tablet] = [await visit(t, url, "Laptop"), await visit(t, url, "Tablet")];
  await add(laptop, "To do", "Pump");
  await laptop.locator("#people").getByRole("img", { name: "Tablet" }).waitFor();
  await laptop.getByTitle("Vote").hover();
  await laptop.mouse.down();
  await tablet.getByLabel("Your name").fill("Phone");
  await laptop.waitForTimeout(300);
  await laptop.mouse.up();
  await tablet.getByText("▲ 1").waitFor();
  await laptop.locator("#people").getByRole("img", { name: "Phone" }).waitFor();
});

test("users' text stays text, and a document of any shape is drawn", async (t) => {
  const { url, store } = await serveBoard(t);
  const markup = `<img src=x onerror="throw 1">שלום & <b>`;
  const [laptop, tablet] = [await visit(t, url, markup), await visit(t, url, "Tablet")];
  await add(laptop, "To do", markup);
  aunar("set", store, "/cards/a~1b", '{"title": [1], "column": 5, "votes": "x"}', "--doc", "board");
  aunar("set", store, "/cards/plain", "7", "--doc", "board");
  await eventually(async () => (await tablet.locator(".title").count()) === 3);
  assert.deepEqual(await tablet.locator(".title").allTextContents(), ["Untitled", "Untitled", markup]);
  await tablet.locator("#people").getByRole("img", { name: markup }).waitFor();
  assert.equal(await tablet.locator("img").count(), 0);
});
