// The task board, as people share it. With PICTURE=FILE, it also takes the README's picture.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Document } from "aunar";
import {
  add,
  button,
  card,
  column,
  conflicts,
  device,
  disconnect,
  drag,
  enter,
  hasVotes,
  holds,
  press,
  program,
  reads,
  reconnect,
  remove,
  rename,
  says,
  state,
  team,
  template,
  titles,
  visit,
  vote,
} from "./users.js";
import { aunar, eventually, serveBoard } from "../support.js";

/** Who wrote each of these, without the time. */
const authors = async (locator) => (await locator.allTextContents()).map((text) => text.split(" · ")[0]);

test("two devices edit one card offline, reload, reconnect, and both show the conflict", async (t) => {
  const running = await serveBoard(t);
  const laptop = await visit(t, running.url, "Ana", { deviceScaleFactor: 1.5 });
  const tablet = await visit(t, running.url, "Ben");
  for (const title of ["Check the pump", "Order spare filters", "Map the north field"])
    await add(laptop, "To do", title);
  for (const title of ["Calibrate the rain gauge", "Photograph the culvert"]) await add(tablet, "Done", title);
  await add(tablet, "Doing", "Sample the well");
  await drag(tablet, "Check the pump", "Doing");
  await holds(laptop, "Doing", ["Check the pump", "Sample the well"]);
  await laptop.locator("#people").getByRole("img", { name: "Ben" }).waitFor();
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
    assert.deepEqual(await page.locator(".answer").allTextContents(), [
      "Check the pump and its valve",
      "Replace the pump",
    ]);
    assert.equal(await card(page, "Order spare filters").getByTitle("Vote").textContent(), "▲ 2");
    await state(page, "synced");
  }
  assert.deepEqual(await authors(laptop.locator(".conflict button small")), ["Ben", "Ana (you)"]);
  assert.deepEqual(await authors(tablet.locator(".conflict button small")), ["Ben (you)", "Ana"]);
  await press(tablet, "Sample the well");
  await card(laptop, "Sample the well").getByRole("img", { name: "Ben" }).waitFor();
  if (process.env.PICTURE) await laptop.screenshot({ path: process.env.PICTURE });

  await laptop.locator(".conflict").getByText("Replace the pump").click();
  await tablet.locator(".conflict").waitFor({ state: "detached" });
  await card(tablet, "Replace the pump").waitFor();
  assert.deepEqual(conflicts(running), []);
});

for (const choice of ["where it shows", "the other column"]) {
  test(`a card that two people move to different columns shows once, with a conflict, and goes to ${choice}`, async (t) => {
    const running = await serveBoard(t);
    const pages = [await visit(t, running.url, "Laptop"), await visit(t, running.url, "Tablet")];
    const [laptop, tablet] = pages;
    await add(laptop, "To do", "Pump");
    await card(tablet, "Pump").waitFor();
    await running.stop();
    await drag(laptop, "Pump", "Doing");
    await laptop.getByTitle("Vote").click();
    await press(tablet, "Pump");
    await tablet.getByLabel("Title").fill("Valve");
    await tablet.getByLabel("Column").selectOption("Done");
    await press(tablet, "Save");
    await holds(laptop, "Doing", ["Pump"]);
    await holds(tablet, "Done", ["Valve"]);

    await serveBoard(t, running);
    for (const page of pages) {
      await page.getByText("This card was moved on two devices").waitFor({ timeout: 60_000 });
      assert.deepEqual(await page.locator(".title").allTextContents(), ["Valve"]);
      assert.deepEqual(await page.locator(".answer").allTextContents(), ["Doing", "Done"]);
      assert.equal(await page.getByTitle("Vote").textContent(), "▲ 1");
    }
    assert.deepEqual(await authors(laptop.locator(".conflict button small")), ["Laptop (you)", "Tablet"]);
    const [here, there] = (await titles(laptop, "Doing")).length > 0 ? ["Doing", "Done"] : ["Done", "Doing"];
    assert.deepEqual(await titles(tablet, here), ["Valve"]);

    const chosen = choice === "where it shows" ? here : there;
    await tablet.locator(".conflict").getByText(chosen).click();
    for (const page of pages) {
      await page.locator(".conflict").waitFor({ state: "detached" });
      assert.deepEqual(await titles(page, chosen), ["Valve"]);
    }
    assert.deepEqual(conflicts(running), []);
  });
}

test("a card goes where it is dropped, and undo takes it back", async (t) => {
  const { url } = await serveBoard(t);
  const [laptop, tablet] = [await visit(t, url, "Laptop"), await visit(t, url, "Tablet")];
  for (const title of ["A", "B", "C"]) await add(laptop, "To do", title);
  await add(laptop, "Done", "D");
  await card(laptop, "A").dragTo(card(laptop, "C"), { targetPosition: { x: 50, y: 5 } });
  await holds(tablet, "To do", ["B", "A", "C"]);
  await card(laptop, "A").dragTo(laptop.getByLabel("Add a card to Done"));
  await holds(tablet, "Done", ["D", "A"]);
  await press(laptop, "Undo");
  await holds(tablet, "To do", ["B", "A", "C"]);
  await card(laptop, "C").hover();
  await laptop.mouse.down();
  await laptop.mouse.move(550, 450); // Well below the end of an empty column.
  await laptop.mouse.up();
  await holds(tablet, "Doing", ["C"]);
});

test("users' text stays text, and a document of any shape is drawn", async (t) => {
  const { url, store } = await serveBoard(t);
  const markup = `<img src=x onerror="throw 1">שלום & <b>`;
  const [laptop, tablet] = [await visit(t, url, markup), await visit(t, url, "Tablet")];
  await add(laptop, "To do", markup);
  await holds(tablet, "To do", [markup]);
  assert.deepEqual(await authors(tablet.locator(".changed")), [markup]);
  const edit = (command, ...words) => aunar(command, store, ...words, "--doc", "board");
  edit("insert", "/columns/0/children/0", '{"title": [1], "votes": "x", "children": [{"title": "Inside"}]}');
  edit("insert", "/columns/-", '{"name": 5, "children": [{}]}');
  edit("set", "/columns/1/name", JSON.stringify(markup));
  await column(tablet, markup).waitFor();
  assert.deepEqual(await tablet.locator("h2").allTextContents(), ["To do", markup, "Done", "Untitled"]);
  assert.deepEqual(await tablet.locator(".title").allTextContents(), ["Untitled", markup, "Untitled"]);
  await tablet.locator("#people").getByRole("img", { name: markup }).waitFor();
  assert.equal(await tablet.locator("img").count(), 0);
  edit("set", "/columns", "[7]");
  await eventually(async () => (await tablet.locator("h2").count()) === 0);
});

test("a card says who changed it last, and when", async (t) => {
  const { ana, ben } = await team(t, [], { locale: "en-GB", timezoneId: "Asia/Tokyo" });
  const at = (page, time) => page.clock.setFixedTime(`2040-03-05T${time}:30Z`);
  await at(ana, "10:00");
  await add(ana, "To do", "Pump");
  await reads(ana.locator(".changed"), ["Ana · 5 Mar, 19:00"]);
  await at(ben, "10:07");
  await vote(ben, "Pump");
  await reads(ana.locator(".changed"), ["Ben · 5 Mar, 19:07"]);
  await at(ana, "10:09");
  await ana.getByLabel("Your name").fill("Ana María");
  await rename(ana, "Pump", "Valve");
  await reads(ana.locator(".changed"), ["Ana María · 5 Mar, 19:09"]);
});

test("people with no names are still told which side is theirs", async (t) => {
  const { ana, ben } = await team(t, ["Pump"]);
  await disconnect(ana, ben);
  for (const page of [ana, ben]) await page.getByLabel("Your name").fill(" ");
  await rename(ana, "Pump", "Hose");
  await rename(ben, "Pump", "Valve");
  await reconnect(ana, ben);
  await reads(ana.locator(".conflict button small"), ["you", "someone else"]);
  await reads(ben.locator(".conflict button small"), ["someone else", "you"]);
});

test("Undo and Redo say what they did", async (t) => {
  const { ana, ben } = await team(t, ["Hose", "Pump"]);
  await vote(ana, "Pump");
  await rename(ana, "Pump", "Valve");
  await drag(ana, "Valve", "To do");
  await drag(ana, "Valve", "Done");
  await remove(ana, "Valve");
  assert.ok(await button(ana, "Redo").isDisabled());
  const steps = [
    "adding “Hose”",
    "adding “Pump”",
    "your vote for “Pump”",
    "renaming “Pump” to “Valve”",
    "moving “Valve”",
    "moving “Valve”",
    "deleting “Valve”",
  ];
  for (const step of steps.toReversed()) {
    await press(ana, "Undo");
    await says(ana, `Undid ${step}.`);
  }
  assert.ok(await button(ana, "Undo").isDisabled());
  await reads(ben.locator(".title"), []);
  for (const step of steps) {
    await press(ana, "Redo");
    await says(ana, `Redid ${step}.`);
  }
  await ana.keyboard.press("Control+z");
  await holds(ben, "Done", ["Valve"]);
  await hasVotes(ben, "Valve", 1);
  await ana.keyboard.press("Control+Shift+z");
  await holds(ben, "Done", []);
});

test("Undo names the step that it took, when someone has overwritten a later one", async (t) => {
  const { ana, ben } = await team(t, ["Hose", "Pump"]);
  await vote(ana, "Hose");
  await rename(ana, "Pump", "Valve");
  await rename(ben, "Valve", "Tap");
  await holds(ana, "To do", ["Hose", "Tap"]);
  await press(ana, "Undo");
  await says(ana, "Undid your vote for “Hose”.");
  await holds(ana, "To do", ["Hose", "Tap"]);
});

test("Undo brings back no name that was undone, and leaves no card without one", async (t) => {
  const { ana, ben } = await team(t, ["Pump"]);
  await rename(ana, "Pump", "A slip");
  await vote(ben, "A slip");
  await hasVotes(ana, "A slip", 1);
  await press(ana, "Undo");
  await holds(ben, "To do", ["Pump"]);
  await press(ana, "Undo");
  await says(ana, "“Pump” stays, because someone else has changed it.");
  await vote(ana, "Pump");
  await hasVotes(ben, "Pump", 2);
});

test("the storage error goes when saving works again", async (t) => {
  const { url } = await serveBoard(t);
  const page = await visit(t, url, "Ana");
  await page.evaluate(() => {
    const { add } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.add = function (...row) {
      if (globalThis.full) throw new DOMException("no room", "QuotaExceededError");
      return add.apply(this, row);
    };
  });
  await disconnect(page);
  const trouble = page.getByText("This device could not save");
  for (const retry of [() => add(page, "Done", "Next"), () => press(page, "Try again")]) {
    await page.evaluate(() => (globalThis.full = true));
    await add(page, "To do", "Pump");
    await trouble.waitFor();
    await page.evaluate(() => (globalThis.full = false));
    await retry();
    await trouble.waitFor({ state: "hidden" });
  }
  await page.reload();
  await reads(page.locator(".title"), ["Pump", "Pump", "Next"]);
});

test("a device whose database does not open works, and goes on saying that it cannot save", async (t) => {
  const { ben, running } = await team(t, []);
  const page = await device(t);
  await page.addInitScript(() => {
    IDBFactory.prototype.open = () => {
      throw new DOMException("not allowed", "SecurityError");
    };
  });
  await add(await enter(page, running.url, "Cy"), "To do", "Pump");
  await holds(ben, "To do", ["Pump"]);
  assert.ok(await page.getByText("This device could not save").isVisible());
});

test("a board that was stored with labels, and with no authors or history, opens", async (t) => {
  const running = await serveBoard(t);
  const page = await device(t);
  await page.goto(`${running.url}config.json`);
  await page.evaluate(async (template) => {
    const { Store } = await import("/aunar/index.js");
    const store = await Store.open("task-board");
    const board = store.document("board");
    board.merge(Uint8Array.from(template));
    board.edit((tx) => {
      tx.insert("/columns/1/children/-", { title: "Pump" });
      tx.increment("/columns/1/children/0/votes", 2);
      tx.setLatest("/columns/1/children/0/label", { title: "An older name" });
      tx.insert("/columns/1/children/-", {});
      tx.setLatest("/columns/1/children/1/label", { title: "Kept" });
    });
    await store.close();
  }, Array.from(template()));
  await enter(page, running.url, "Ana");
  await holds(page, "Doing", ["Pump", "Kept"]);
  await reads(page.locator(".changed"), ["", ""]);
  await vote(page, "Kept");
  await rename(page, "Kept", "Hose");
  await hasVotes(page, "Hose", 1);
  await hasVotes(page, "Pump", 2);
});

test("the page follows a seeded run of edits and merges from other programs", async (t) => {
  const running = await serveBoard(t);
  const page = await visit(t, running.url, "Ana");
  const { board, link } = await program(t, running);
  const other = new Document(board.save());
  let seed = 19;
  const below = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
  const edit = (tx) => {
    const [from, to] = [below(3), below(3)].map((column) => `/columns/${column}/children`);
    const size = tx.size(from);
    const path = `${from}/${below(size || 1)}`;
    const insert = () => tx.insert(`${from}/${below(size + 1)}`, { title: `Card ${below(1000)}` });
    const move = () => tx.move(path, `${to}/${below(tx.size(to) || 1)}`);
    const rename = () => tx.set(`${path}/title`, `Name ${below(1000)}`);
    const vote = () => tx.increment(`${path}/votes`);
    [insert, insert, move, move, rename, rename, vote, () => tx.remove(path)][size > 0 ? below(8) : 0]();
  };
  for (let round = 0; round < 40; round++) {
    for (const each of [board, other]) for (let n = below(4); n >= 0; n--) each.edit(edit);
    if (below(2) === 0) await link.wait();
    board.merge(other.save());
    other.merge(board.save());
    const cards = board.toJson("/columns").flatMap(({ children }) => children);
    const names = cards.map(({ title }) => title.$conflict?.[0] ?? title);
    const questions = board.conflicts().filter(({ kind, path }) => kind !== "removed" || /@[^/]*$/.test(path));
    await reads(page.locator(".title"), names);
    await reads(
      page.getByTitle("Vote"),
      cards.map(({ votes = 0 }) => `▲ ${votes}`),
    );
    await eventually(async () => (await page.locator(".conflict").count()) === questions.length);
  }
});
