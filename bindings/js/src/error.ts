/** Why a call failed. Later releases may add codes. */
export type ErrorCode =
  | "invalid_input"
  | "not_found"
  | "wrong_kind"
  | "conflict"
  | "limit"
  | "damaged"
  | "newer_format"
  | "missing_base"
  | "diverged"
  | "misuse"
  | "io"
  | "denied";

/** The one error that Aunar throws. The call that throws it has changed nothing. */
export class AunarError extends Error {
  override readonly name = "AunarError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** @internal An error as the core gives it. */
export interface ErrorShape {
  code: ErrorCode;
  message: string;
}

/** @internal Calls a user's listener. What it throws is logged, and stops nothing. */
export function tell<News>(listener: ((news: News) => void) | undefined, news: News): void {
  try {
    listener?.(news);
  } catch (error) {
    console.error("A listener of Aunar's threw:", error);
  }
}
