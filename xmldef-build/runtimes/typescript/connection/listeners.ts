/** Ends a subscription. */
export type Unsubscribe = () => void;

/** Is told of an error that has no caller to go to. It never throws. */
export type Report = (error: unknown) => void;

/** The game's listeners to one event. One that throws or rejects costs only itself. */
export class Listeners<Values extends unknown[]> {
  // Replaced and never changed, so that a listener may subscribe while others are being told.
  #entries: readonly { listener: (...values: Values) => unknown; isActive: boolean }[] = [];
  readonly #report: Report;

  constructor(report: Report) {
    this.#report = report;
  }

  get isEmpty(): boolean {
    return this.#entries.length === 0;
  }

  add(listener: (...values: Values) => unknown): Unsubscribe {
    const entry = { listener, isActive: true };
    this.#entries = [...this.#entries, entry];
    return () => {
      entry.isActive = false;
      this.#entries = this.#entries.filter((other) => other !== entry);
    };
  }

  tell(...values: Values): void {
    for (const { listener, isActive } of this.#entries) {
      if (!isActive) {
        continue;
      }
      try {
        const result = listener(...values);
        if (result instanceof Promise) {
          result.catch(this.#report);
        }
      } catch (error) {
        this.#report(error);
      }
    }
  }
}
