// Node cannot lock a file. So each opener leaves an empty file whose name says who it is, and then looks for others that are
// alive. Of two that come at once, one at least sees the other.

import { randomUUID } from "node:crypto";
import { readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { AunarError } from "../index.js";

/** What tells a process from an earlier one with its id, where the system says. It is nothing for one that has ended. */
async function birthOf(pid: number): Promise<string | undefined> {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EPERM") return undefined;
  }
  const status = await readFile(`/proc/${pid}/stat`, "utf8").catch(() => "");
  const fields = status.slice(status.lastIndexOf(")") + 2).split(" ");
  return fields[0] === "Z" ? undefined : (fields[19] ?? "");
}

/** Gives the function that unlocks it. Throws `io` if a live process has it open. */
export async function lock(folder: string): Promise<() => Promise<void>> {
  // A copy of the folder has the locks of the original.
  const place = String((await stat(folder, { bigint: true })).ino);
  const own = ["lock", place, process.pid, await birthOf(process.pid), randomUUID()].join(".");
  const unlock = (): Promise<void> => rm(join(folder, own), { force: true });
  await writeFile(join(folder, own), "", { flag: "wx" });
  for (const name of await readdir(folder)) {
    const [, theirPlace, pid, birth] = /^lock\.(\d+)\.([1-9]\d*)\.(\d*)\.[\da-f-]+$/.exec(name) ?? [];
    if (name === own || pid === undefined) continue;
    const now = theirPlace === place ? await birthOf(Number(pid)) : undefined;
    if (now === birth || now === "") {
      await unlock();
      const remedy = "close it there, or give each process a store of its own and sync them through a server";
      throw new AunarError("io", `the store '${folder}' is open in process ${pid}: ${remedy}`);
    }
    await rm(join(folder, name), { force: true });
  }
  return unlock;
}
