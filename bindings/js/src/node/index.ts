// What Node imports. It is the package, whose stores can now be folders. Browsers and bundlers for them never see it.

import { Store } from "../index.js";
import { openJournal } from "./journal.js";

Store.openJournal = openJournal;

export * from "../index.js";
