// What Emscripten builds from ../core.

export interface Wasm {
  /** It is replaced whenever the memory grows. */
  readonly HEAPU8: Uint8Array;
  _aunar_reserve(size: number): number;
  _aunar_call(index: number): number;
}

export default function load(imports: { runEdit(transaction: number): boolean }): Promise<Wasm>;
