// The task board's page: under a mouse, a finger and a keyboard, on a small screen, and with many cards.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  add,
  button,
  card,
  column,
  disconnect,
  hasVotes,
  holds,
  middleOf,
  phone,
  press,
  program,
  reads,
  reconnect,
  remove,
  rename,
  says,
  team,
  visit,
  vote,
} from "./users.js";
import { eventually, serveBoard } from "../support.js";

const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);
const numbered = (count) => Array.from({ length: count }, (_, index) => `Card ${index}`);

/** Each touch happens `wait` milliseconds after the last by its own clock, however slow the machine is. */
async function finger(page) {
  const session = await page.context().newCDPSession(page);
  let now = Date.now();
  const touch = (type, point, wait = 20) =>
    session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: point ? [point] : [],
      timestamp: (now += wait) / 1000,
    });
  return { touch, tap: async (point, wait) => (await touch("touchStart", point, wait), touch("touchEnd")) };
}

async function fill(t, running, titles) {
  const filler = await program(t, running);
  await filler.edit((tx) => titles.forEach((title) => tx.insert("/columns/0/children/-", { title })));
  return filler;
}

/** Ana deletes these cards while Ben votes for them. */
async function withBanners(t, cards, options) {
  const people = await team(t, cards, options);
  const { ana, ben } = people;
  await disconnect(ben);
  for (const title of cards) await Promise.all([remove(ana, title), vote(ben, title)]);
  await reconnect(ben);
  await eventually(async () => (await button(ana, "Keep the card").count()) === cards.length);
  return people;
}

test("a double tap on a title does not press what the editor puts under the finger", async (t) => {
  const running = await serveBoard(t);
  await fill(t, running, numbered(12));
  const page = await visit(t, running.url, "Ana", phone);
  await press(page, "Card 6");
  const point = await middleOf(button(page, "Delete"));
  await page.keyboard.press("Escape");
  const { y } = await middleOf(button(page, "Card 6"));
  await page.evaluate((by) => scrollBy(0, by), y - point.y);

  const { tap } = await finger(page);
  await tap(point, 1000);
  await page.getByRole("dialog").waitFor();
  await tap(point, 120);
  await page.evaluate(() => new Promise(requestAnimationFrame));
  assert.equal(await page.getByLabel("Title").inputValue(), "Card 6");
  assert.ok(await page.getByRole("dialog").isVisible());
  await tap(point, 1000);
  await says(page, "Deleted “Card 6”.");
});

test("a double click, a double tap or two presses of Enter answer one banner", async (t) => {
  const { ana } = await withBanners(t, ["A", "B", "C", "D", "E"], { hasTouch: true });
  const leave = button(ana, "Leave it deleted");
  const point = await middleOf(leave.first());
  await ana.mouse.dblclick(point.x, point.y);
  assert.equal(await leave.count(), 4);

  await leave.first().press("Enter");
  await ana.keyboard.press("Enter");
  assert.equal(await leave.count(), 3);
  await ana.keyboard.press("Tab");
  assert.ok(await hasFocus(button(ana, "Keep the card").first()));

  const { tap } = await finger(ana);
  await tap(point, 1000);
  await tap(point, 120);
  await ana.evaluate(() => new Promise(requestAnimationFrame));
  assert.equal(await leave.count(), 2);
});

test("a double click on a vote counts twice, and news during a click does not swallow it", async (t) => {
  const { ana, ben } = await team(t, ["Pump"]);
  await ana.getByTitle("Vote").dblclick();
  await hasVotes(ben, "Pump", 2);
  await ana.mouse.down();
  await vote(ben, "Pump");
  await ben.getByLabel("Your name").fill("Benjamin");
  await hasVotes(ana, "Pump", 3);
  await ana.locator("#people").getByRole("img", { name: "Benjamin" }).waitFor();
  await ana.mouse.up();
  await hasVotes(ben, "Pump", 4);
});

test("changes by others do not scroll the page, even if they move the focused card", async (t) => {
  const running = await serveBoard(t);
  const { edit } = await fill(t, running, numbered(40));
  const page = await visit(t, running.url, "Ana");
  await vote(page, "Card 0");
  await card(page, "Card 30").scrollIntoViewIfNeeded();
  const seen = await card(page, "Card 30").boundingBox();
  for (const [change, shown] of [
    [(tx) => tx.increment("/columns/0/children/0/votes"), () => hasVotes(page, "Card 0", 2)],
    [(tx) => tx.move("/columns/0/children/0", "/columns/2/children/0"), () => holds(page, "Done", ["Card 0"])],
  ]) {
    await edit(change);
    await shown();
    assert.ok(Math.abs((await card(page, "Card 30").boundingBox()).y - seen.y) < 1);
    assert.ok(await hasFocus(card(page, "Card 0").getByTitle("Vote")));
  }
});

test("changes by others leave the focus on a question, and what is being typed", async (t) => {
  const { ana, ben } = await withBanners(t, ["Old"]);
  await add(ana, "To do", "Pump");
  await card(ben, "Pump").waitFor();
  await disconnect(ben);
  await rename(ana, "Pump", "Hose");
  await rename(ben, "Pump", "Valve");
  await reconnect(ben);
  const field = ana.getByLabel("Add a card to Done");
  await field.fill("Half a th");
  let votes = 0;
  for (const focused of [ana.getByRole("button", { name: /^Valve/ }), button(ana, "Leave it deleted"), field]) {
    await focused.focus();
    await vote(ben, "Hose");
    await hasVotes(ana, "Hose", ++votes);
    assert.ok(await hasFocus(focused));
  }
  assert.equal(await field.inputValue(), "Half a th");
});

test("at 360 px a banner has room, and neither many people nor long names widen the page", async (t) => {
  const long = "Donaudampfschifffahrts".repeat(8);
  const { ana, ben, running } = await withBanners(t, [long], phone);
  await ben.getByLabel("Your name").fill("W".repeat(40));
  await add(ben, "To do", long);
  await card(ana, long).waitFor();
  const editing = await card(ana, long).getAttribute("id");
  for (let index = 0; index < 20; index++) {
    (await program(t, running)).link.setPresence("board", { name: `Guest ${index}`, editing });
  }
  await reads(ana.locator(".avatar.more"), ["+17", "+18"]);
  assert.ok((await ana.locator("#remains p").boundingBox()).width > 280);
  assert.equal(await ana.evaluate(() => document.documentElement.scrollWidth), 360);
  await press(ana, long);
  assert.ok(await ana.getByRole("dialog").evaluate((dialog) => dialog.scrollWidth <= dialog.clientWidth));
});

test("the keyboard alone orders cards, and keeps its place", async (t) => {
  const { ana, ben } = await team(t, ["A", "B", "C"]);
  await add(ana, "Doing", "D");
  await button(ana, "A").focus();
  await ana.keyboard.press("Tab");
  for (const [key, name, order] of [
    ["ArrowDown", "To do", ["B", "A", "C"]],
    ["ArrowDown", "To do", ["B", "C", "A"]],
    ["ArrowDown", "To do", ["B", "C", "A"]],
    ["ArrowRight", "Doing", ["D", "A"]],
    ["ArrowUp", "Doing", ["A", "D"]],
    ["ArrowLeft", "To do", ["A", "B", "C"]],
  ]) {
    await ana.keyboard.press(key);
    await holds(ben, name, order);
    await says(ana, `“A” is number ${order.indexOf("A") + 1} in ${name}.`);
  }
  for (const key of ["Shift+Tab", "Enter", "Tab", "Tab", "2", "Enter"]) await ana.keyboard.press(key);
  await holds(ben, "To do", ["B", "A", "C"]);
  assert.ok(await hasFocus(button(ana, "A")));
});

test("a finger orders cards by their grips, and takes one past the edge of the screen", async (t) => {
  const running = await serveBoard(t);
  const cards = numbered(8);
  await fill(t, running, cards);
  const page = await visit(t, running.url, "Ana", phone);
  const { touch } = await finger(page);
  const lift = async (title) => touch("touchStart", await middleOf(card(page, title).getByTitle("Move")), 1000);
  const dropOn = async (locator) => (await touch("touchMove", await middleOf(locator)), touch("touchEnd"));

  await lift("Card 2");
  await dropOn(button(page, "Card 1"));
  await holds(page, "To do", ["Card 0", "Card 2", "Card 1", ...cards.slice(3)]);

  await lift("Card 0");
  await touch("touchMove", { x: 180, y: 635 });
  await page.waitForFunction(() => scrollY + innerHeight >= document.documentElement.scrollHeight - 1);
  await dropOn(column(page, "Done"));
  await holds(page, "Done", ["Card 0"]);
});

test("Enter saves a title, Escape does not, and a blank one is refused", async (t) => {
  const { ana, ben } = await team(t, ["Pump"]);
  for (const blank of ["   ", "\u200b\u00a0"]) {
    await add(ana, "To do", blank);
    await press(ana, "Pump");
    await ana.getByLabel("Title").fill(blank);
    await ana.keyboard.press("Enter");
    await press(ana, "Save");
    assert.equal(await ana.getByLabel("Title").evaluate((field) => field.validationMessage), "Give the card a title.");
    await ana.getByLabel("Title").fill("Not this");
    await ana.keyboard.press("Escape");
    await holds(ana, "To do", ["Pump"]);
  }
  await press(ana, "Pump");
  await ana.getByLabel("Title").fill(" Valve");
  for (const key of ["Shift+Enter", "2"]) await ana.keyboard.press(key);
  await ana.keyboard.down("Enter");
  await ana.keyboard.down("Enter"); // It is held, and repeats.
  await holds(ben, "To do", ["Valve\n2"]);
  assert.ok(await ana.getByRole("dialog").isHidden());
});

test("a change costs the same among 1,000 cards as among 10", async (t) => {
  const costs = [];
  for (const count of [10, 1000]) {
    const running = await serveBoard(t);
    const { edit } = await fill(t, running, numbered(count));
    const page = await visit(t, running.url, "Ana");
    const first = (name) => page.locator(`section[aria-label="${name}"] .card`).first();
    await first("To do").waitFor();
    await page.evaluate(async () => {
      const work = (globalThis.work = { elements: 0, mutations: 0, reads: 0 });
      const count = (owner, name, kind) => {
        const call = owner[name];
        owner[name] = function (...words) {
          work[kind]++;
          return call.apply(this, words);
        };
      };
      count(document, "createElement", "elements");
      const { Document } = await import("/aunar/index.js");
      for (const name of ["get", "read", "toJson", "elementId", "blame"]) count(Document.prototype, name, "reads");
      const observer = new MutationObserver((records) => {
        for (const { addedNodes, removedNodes } of records)
          work.mutations += 1 + addedNodes.length + removedNodes.length;
      });
      observer.observe(document.querySelector("main"), {
        subtree: true,
        childList: true,
        attributes: true,
        characterData: true,
      });
    });
    await first("To do").locator(".votes").click();
    await edit((tx) => tx.increment("/columns/0/children/0/votes"));
    await reads(first("To do").locator(".votes"), ["▲ 2"]);
    const voting = await page.evaluate(() => globalThis.work);
    assert.ok(voting.mutations > 0 && voting.mutations < 15, JSON.stringify(voting));

    await edit((tx) => tx.move("/columns/0/children/0", count - 1));
    await reads(first("To do").locator(".title"), ["Card 1"]);
    await edit((tx) => tx.remove("/columns/0/children/0"));
    await reads(first("To do").locator(".title"), ["Card 2"]);
    await edit((tx) => tx.insert("/columns/0/children/0", { title: "New" }));
    await reads(first("To do").locator(".title"), ["New"]);
    await edit((tx) => tx.move("/columns/0/children/0", "/columns/1/children/0"));
    await reads(first("Doing").locator(".title"), ["New"]);
    costs.push(await page.evaluate(() => globalThis.work));
  }
  assert.deepEqual(costs[1], costs[0]);
});
