import { platform } from "./platform.ts";

/** Stops a timer. */
export type StopTimer = () => void;

// `setTimeout` fires at once for anything longer. That is 24 days, and counts here as never.
const MAX_DELAY_MS = 0x7fff_ffff;

export function startTimer(delayMs: number, fire: () => void): StopTimer {
  if (delayMs > MAX_DELAY_MS) {
    return () => {};
  }
  const timer = platform.setTimeout(fire, Math.max(0, delayMs));
  return () => platform.clearTimeout(timer);
}

/**
 * Resolves once the code after each `await` that is ready has run, however deeply it is nested.
 *
 * It posts a message, because a background tab delays every timer by up to a minute.
 */
export function afterAwaiters(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new platform.MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(undefined);
  });
}
