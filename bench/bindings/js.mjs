// Overwrite and typing in Node: js.mjs SYSTEM-WORKLOAD SCALE [TRACE]. Each edit is a transaction of its own.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

function patch(text, at, deleted, inserted) {
  if (deleted) text.delete(at, deleted);
  if (inserted) text.insert(at, inserted);
}

const systems = {
  async aunar() {
    const document = new (await import("aunar")).Document();
    const [map, text] = [document.handle(""), document.handle("/text")];
    return {
      set: (key, value) => map.set(key, value),
      type: (at, deleted, inserted) => text.splice(at, deleted, inserted),
      get: (key) => document.toJson(`/${key}`),
      text: () => document.toJson("/text"),
      save: () => document.save(),
    };
  },
  async yjs() {
    const Y = await import("yjs");
    const document = new Y.Doc();
    const [map, text] = [document.getMap("map"), document.getText("text")];
    return {
      set: (key, value) => map.set(key, value),
      type: (at, deleted, inserted) => document.transact(() => patch(text, at, deleted, inserted)),
      get: (key) => map.get(key),
      text: () => text.toString(),
      save: () => Y.encodeStateAsUpdateV2(document),
    };
  },
  async loro() {
    const document = new (await import("loro-crdt")).LoroDoc();
    const [map, text] = [document.getMap("map"), document.getText("text")];
    return {
      set: (key, value) => (map.set(key, value), document.commit()),
      type: (at, deleted, inserted) => (patch(text, at, deleted, inserted), document.commit()),
      get: (key) => map.get(key),
      text: () => text.toString(),
      save: () => document.export({ mode: "snapshot" }),
    };
  },
};

const report = (measure, value) => console.log(JSON.stringify({ measure, value }));

/** In processor time, with that of the collector's and the compiler's threads. */
function time(work) {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  report("write_seconds", (user + system) / 1e6);
}

const [name, workload] = process.argv[2].split("-");
const system = await systems[name]();
if (workload === "overwrite") {
  let seed = 1;
  const pick = () => (seed = (seed * 48271) % 2147483647) % 1000;
  const writes = Array.from({ length: 200_000 * process.argv[3] }, (_, n) => [`key${pick()}`, `value-${n}`]);
  time(() => writes.forEach(([key, value]) => system.set(key, value)));
  for (const [key, value] of new Map(writes)) assert.equal(system.get(key), value);
} else {
  const trace = JSON.parse(
    gunzipSync(readFileSync(`${process.env.AUNAR_TEST_DATA}/traces/${process.argv[4]}.json.gz`)),
  );
  const edits = trace.txns.flatMap(({ patches }) => patches);
  time(() => edits.forEach(([at, deleted, inserted]) => system.type(at, deleted, inserted)));
  assert.equal(system.text(), trace.endContent);
}
report("saved_bytes", system.save().length);
