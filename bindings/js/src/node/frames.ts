// The bytes of a journal: a heading, and then a frame for each transaction. docs/formats.md has the layout.

import { createHash } from "node:crypto";
import type { Change } from "../storage/medium.js";

const headBytes = 24;

const checksumOf = (bytes: Uint8Array): Buffer => createHash("sha256").update(bytes).digest().subarray(0, 6);

/** The arrays of bytes in the changes follow their JSON, where each has left its length. */
export function encodeFrame(changes: Change[]): Buffer {
  const arrays: Uint8Array[] = [];
  const json = JSON.stringify(changes, (_key, value: unknown) =>
    value instanceof Uint8Array ? (arrays.push(value), { $bytes: value.length }) : value,
  );
  const [text, bytes] = [Buffer.from(json), Buffer.concat(arrays)];
  const head = Buffer.alloc(headBytes);
  head.writeUInt32LE(text.length, 0);
  head.writeUInt32LE(bytes.length, 4);
  head.writeInt32LE(~(text.length ^ bytes.length), 8);
  checksumOf(text).copy(head, 12);
  checksumOf(bytes).copy(head, 18);
  return Buffer.concat([head, text, bytes]);
}

export interface Frame {
  end: number;
  /** Its arrays of bytes are as they were written. They also have checksums of their own, which the core tests. */
  isIntact(): boolean;
  changes(): Change[];
}

/** Nothing unless a frame starts there, and is all there, and its JSON is as it was written. */
export function frameAt(file: Buffer, start: number): Frame | undefined {
  if (start + headBytes > file.length) return undefined;
  const [textLength, bytesLength] = [file.readUInt32LE(start), file.readUInt32LE(start + 4)];
  const middle = start + headBytes + textLength;
  const end = middle + bytesLength;
  if (file.readInt32LE(start + 8) !== ~(textLength ^ bytesLength) || textLength === 0 || end > file.length)
    return undefined;
  const matches = (at: number, bytes: Buffer): boolean =>
    checksumOf(bytes).equals(file.subarray(start + at, start + at + 6));
  const text = file.subarray(start + headBytes, middle);
  if (!matches(12, text)) return undefined;
  return {
    end,
    isIntact: () => matches(18, file.subarray(middle, end)),
    changes() {
      let at = middle;
      const changes = JSON.parse(text.toString()) as Change[];
      for (const change of changes) {
        const revive = (value: unknown): unknown => {
          const length = (value as { $bytes?: number } | null | undefined)?.$bytes;
          return length === undefined ? value : new Uint8Array(file.subarray(at, (at += length)));
        };
        const value = (change[2] = revive(change[2])) as Record<string, unknown> | undefined;
        if (!value || value instanceof Uint8Array) continue;
        for (const member of Object.keys(value)) value[member] = revive(value[member]);
      }
      return changes;
    },
  };
}

/** Whether a frame starts anywhere after this. */
export function hasFrameAfter(file: Buffer, start: number): boolean {
  for (let at = start + 1; at < file.length; at++) if (frameAt(file, at)) return true;
  return false;
}
