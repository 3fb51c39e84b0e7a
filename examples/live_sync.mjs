// Edits a document, and syncs it with the server whose URL is given.

import { connect, Store } from "aunar";

const url = process.argv[2];

const store = Store.memory(); // In a browser: await Store.open("notes")
const notes = store.document("notes");
notes.subscribe("", (event) => console.log(event.origin, event.edits));
const link = connect(store, url);
link.setPresence("notes", { status: "typing" });
notes.change((tx) => tx.splice("/body", 0, 0, "Hi"));
if (!(await link.wait(10_000))) throw new Error("not synced yet", { cause: link.status.error });
await store.close();
