// Two replicas in JavaScript edit apart, merge, and show the conflict.

import { Document } from "aunar";

const phone = new Document();
const laptop = new Document();
const delta = phone.change((tx) => tx.set("/color", "red"));
laptop.change((tx) => tx.set("/color", "blue"));

laptop.merge(delta);
console.log(laptop.get("/color")); // [ 'blue', 'red' ]

laptop.change((tx) => tx.keep("/color", 1));
console.log(laptop.toJson("/color")); // red
