// What the tests of the task board share: its users, and what they do.

import assert from "node:assert/strict";
import { after } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { Document, Store, connect } from "aunar";
import { aunar, eventually, launch, serveBoard } from "../support.js";

const browser = await launch();
after(() => browser.close());

export const phone = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

/** A device of its own, on which no page may throw. */
export async function device(t, options) {
  const context = await browser.newContext({ viewport: { width: 1100, height: 560 }, ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  page.on(
    "console",
    (message) => message.type() === "error" && message.args().length > 0 && errors.push(message.text()),
  );
  t.after(async () => (await context.close(), assert.deepEqual(errors, [])));
  return page;
}

export async function enter(page, url, name) {
  await page.goto(url);
  await page.locator("body[data-ready]").waitFor();
  await page.getByLabel("Your name").fill(name);
  return page;
}

export const visit = async (t, url, name, options) => enter(await device(t, options), url, name);

/** Ana and Ben, who both have the cards that Ana has added to "To do". The options are for her device. */
export async function team(t, cards, options) {
  const running = await serveBoard(t);
  const [ana, ben] = [await visit(t, running.url, "Ana", options), await visit(t, running.url, "Ben")];
  for (const title of cards) await add(ana, "To do", title);
  await holds(ben, "To do", cards);
  return { ana, ben, running };
}

/** A program that syncs the board. `edit` makes one transaction, and waits until the server has it. */
export async function program(t, { server }) {
  const store = Store.memory();
  t.after(() => store.close());
  const [board, link] = [store.document("board"), connect(store, server)];
  board.merge(template());
  await link.wait();
  return { board, link, edit: (edit) => (board.edit(edit), link.wait()) };
}

export const template = () =>
  Document.template({ columns: { $tree: [{ name: "To do" }, { name: "Doing" }, { name: "Done" }] } }, { typed: true });

export const card = (page, title) =>
  page.locator(".card").filter({ has: page.getByRole("button", { name: title, exact: true }) });
export const column = (page, name) => page.getByRole("region", { name, exact: true });
export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const press = (page, name) => button(page, name).click();
export const titles = (page, name) => column(page, name).locator(".title").allTextContents();
export const state = (page, name) => page.locator(`#status.${name}`).waitFor();
export const vote = (page, title) => card(page, title).getByTitle("Vote").click();
export const conflicts = ({ store }) => JSON.parse(aunar("conflicts", store, "--doc", "board", "--json"));

/** Waits until the elements that a locator finds have these texts. */
export async function reads(locator, expected) {
  let texts;
  await eventually(async () => isDeepStrictEqual((texts = await locator.allTextContents()), expected)).catch(() =>
    assert.deepEqual(texts, expected),
  );
}

export const holds = (page, name, expected) => reads(column(page, name).locator(".title"), expected);
export const hasVotes = (page, title, votes) => reads(card(page, title).getByTitle("Vote"), [`▲ ${votes}`]);
export const says = (page, news) => reads(page.locator("#notice"), [news]);

export async function add(page, column, title) {
  await page.getByLabel(`Add a card to ${column}`).fill(title);
  await page.keyboard.press("Enter");
}

/** Drops a card on a column's heading, which is above all its cards. */
export const drag = (page, title, to) => card(page, title).dragTo(column(page, to).locator("h2"));

export async function rename(page, title, to) {
  await card(page, title).locator(".title").click();
  await page.getByLabel("Title").fill(to);
  await press(page, "Save");
  await card(page, to).waitFor();
}

export async function remove(page, title) {
  await press(page, title);
  await press(page, "Delete");
}

export async function middleOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

export async function disconnect(...pages) {
  for (const page of pages) {
    await state(page, "synced");
    await page.context().setOffline(true);
    await state(page, "offline");
  }
}

/** One after the other. */
export async function reconnect(...pages) {
  for (const page of pages) {
    await page.context().setOffline(false);
    await state(page, "synced");
  }
}
