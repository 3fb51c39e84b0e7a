// The task board, when one person deletes a card that another is using.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  add,
  button,
  card,
  column,
  conflicts,
  disconnect,
  drag,
  hasVotes,
  holds,
  middleOf,
  press,
  reads,
  reconnect,
  remove,
  rename,
  says,
  state,
  team,
  visit,
  vote,
} from "./users.js";

const banner = (page) => page.locator("#remains .conflict");

/** Ana deletes "Pump", the middle card of "Doing", while Ben gives it a fourth vote. Both are then asked about it. */
async function deleteDuringVote(t) {
  const people = await team(t, ["Pump"]);
  const { ana, ben } = people;
  await add(ana, "Doing", "Valve");
  await drag(ana, "Pump", "Doing");
  await add(ana, "To do", "Hose");
  await drag(ana, "Hose", "Doing");
  await holds(ben, "Doing", ["Hose", "Pump", "Valve"]);
  for (const page of [ana, ana, ben]) await vote(page, "Pump");
  for (const page of [ana, ben]) await hasVotes(page, "Pump", 3);
  await disconnect(ana, ben);
  await remove(ana, "Pump");
  await vote(ben, "Pump");
  await reconnect(ana, ben);
  await ana.getByText("“Pump” was deleted while Ben changed it on ").waitFor();
  await ben.getByText("“Pump” was deleted while Ben (you) changed it on ").waitFor();
  return people;
}

async function isBack({ ana, ben, running }) {
  for (const page of [ana, ben]) {
    await holds(page, "Doing", ["Hose", "Pump", "Valve"]);
    await hasVotes(page, "Pump", 4);
    await reads(page.locator(".conflict"), []);
    await reads(page.locator("h2"), ["To do", "Doing", "Done"]);
  }
  assert.deepEqual(conflicts(running), []);
}

for (const keeper of ["ana", "ben"]) {
  const who = keeper === "ana" ? "the one who deleted it" : "the one who voted";

  test(`a card comes back with its votes and its place, for ${who}, after a reload`, async (t) => {
    const people = await deleteDuringVote(t);
    await people[keeper].reload();
    await press(people[keeper], "Keep the card");
    await isBack(people);
  });

  for (const first of ["Keep the card", "Leave it deleted"]) {
    test(`a card that ${who} keeps stays whole while the other leaves it, if "${first}" arrives first`, async (t) => {
      const people = await deleteDuringVote(t);
      const [keeps, leaves] = [people[keeper], keeper === "ana" ? people.ben : people.ana];
      await disconnect(keeps, leaves);
      await press(keeps, "Keep the card");
      await press(leaves, "Leave it deleted");
      await (first === "Keep the card" ? reconnect(keeps, leaves) : reconnect(leaves, keeps));
      await vote(keeps, "Hose");
      await vote(leaves, "Hose");
      for (const page of [keeps, leaves]) await hasVotes(page, "Hose", 2);
      await isBack(people);
    });
  }
}

test("a card that both keep comes back once, and counts each vote once", async (t) => {
  const people = await deleteDuringVote(t);
  const pages = [people.ana, people.ben];
  await disconnect(...pages);
  for (const page of pages) await press(page, "Keep the card");
  for (const page of pages) await vote(page, "Hose");
  await reconnect(...pages);
  for (const page of pages) await hasVotes(page, "Hose", 2);
  await isBack(people);
});

test("either answer can be undone", async (t) => {
  const people = await deleteDuringVote(t);
  const { ana, ben } = people;
  for (const [answer, step] of [
    ["Leave it deleted", "leaving a card deleted"],
    ["Keep the card", "keeping “Pump”"],
  ]) {
    await press(ben, answer);
    await banner(ana).waitFor({ state: "detached" });
    await press(ben, "Undo");
    await says(ben, `Undid ${step}.`);
    for (const page of [ana, ben]) await button(page, "Keep the card").waitFor();
    await holds(ana, "Doing", ["Hose", "Valve"]);
  }
  await press(ben, "Redo");
  await isBack(people);
});

test("a card comes back with the open question about its name", async (t) => {
  const { ana, ben } = await team(t, ["Pump"]);
  await disconnect(ana, ben);
  await rename(ana, "Pump", "Hose");
  await rename(ben, "Pump", "Valve");
  await reconnect(ana, ben);
  for (const page of [ana, ben]) await reads(page.locator(".answer"), ["Hose", "Valve"]);
  await disconnect(ana, ben);
  await remove(ana, "Hose");
  await vote(ben, "Hose");
  await reconnect(ana, ben);
  await press(ana, "Keep the card");
  for (const page of [ana, ben]) await reads(page.locator(".answer"), ["Hose", "Valve"]);
  await hasVotes(ben, "Hose", 1);
});

test("a device that never had the card says so, and can keep what is left", async (t) => {
  const { ana, running } = await deleteDuringVote(t);
  const newcomer = await visit(t, running.url, "Cy");
  await banner(newcomer).getByText("A card was deleted while Ben changed it").waitFor();
  await banner(newcomer).getByText("This device has only that change").waitFor();
  await reads(banner(newcomer).locator(".answer"), ["Keep what is left", "Leave it deleted"]);
  await press(newcomer, "Keep what is left");
  await holds(ana, "To do", ["Untitled"]);
  await reads(ana.locator("h2"), ["To do", "Doing", "Done"]);
});

test("a card comes back whole if one device keeps what is left while another keeps it all", async (t) => {
  const { ben, running } = await deleteDuringVote(t);
  const newcomer = await visit(t, running.url, "Cy");
  await disconnect(newcomer);
  await press(newcomer, "Keep what is left");
  await press(ben, "Keep the card");
  await reconnect(newcomer);
  for (const page of [ben, newcomer]) {
    await hasVotes(page, "Pump", 4);
    await reads(page.locator(".answer"), ["To do", "Doing"]);
  }
});

for (const keeper of ["ana", "ben"]) {
  test(`a card that is deleted while Ben has it open comes back whole, when ${keeper} keeps it`, async (t) => {
    const people = await team(t, ["Hose", "Old", "Valve"]);
    const { ana, ben } = people;
    await vote(ana, "Old");
    await hasVotes(ben, "Old", 1);
    await press(ben, "Old");
    await remove(ana, "Old");
    await holds(ben, "To do", ["Hose", "Valve"]);
    await ben.getByLabel("Title").fill("New");
    await press(ben, "Save");
    await says(ben, "“Old” was deleted while you had it open.");
    await ana.getByText("“Old” was deleted while Ben renamed it to “New”").waitFor();
    await press(people[keeper], "Keep the card");
    for (const page of [ana, ben]) {
      await holds(page, "To do", ["Hose", "New", "Valve"]);
      await hasVotes(page, "New", 1);
      await reads(page.locator(".conflict"), []);
    }
  });
}

test("Delete first shows a name that arrived while the editor was open", async (t) => {
  const { ana, ben } = await team(t, ["Pump"]);
  await press(ana, "Pump");
  await rename(ben, "Pump", "Pump: urgent");
  await holds(ana, "To do", ["Pump: urgent"]);
  await button(ana, "Delete").dblclick();
  await ana.getByText("It was renamed to “Pump: urgent” meanwhile").waitFor();
  await holds(ana, "To do", ["Pump: urgent"]);
  await press(ana, "Delete");
  await holds(ben, "To do", []);
  await press(ana, "Undo");
  await holds(ben, "To do", ["Pump: urgent"]);
});

test("a card that is deleted during a drag stays deleted when it is dropped", async (t) => {
  const { ana, ben, running } = await team(t, ["Pump"]);
  await card(ana, "Pump").hover();
  await ana.mouse.down();
  const { x, y } = await middleOf(column(ana, "Done"));
  await ana.mouse.move(x, y, { steps: 3 });
  await remove(ben, "Pump");
  await holds(ana, "To do", []);
  await ana.mouse.up();
  await says(ana, "“Pump” was deleted while you were moving it.");
  await state(ana, "synced");
  await reads(ana.locator(".title, .conflict, #ghost"), []);
  assert.deepEqual(conflicts(running), []);
});
