// A bigint is split and joined through two views of one memory, which is much quicker than shifts.

/** An unsigned 64-bit integer. */
export const UNSIGNED: BigUint64Array = /* @__PURE__ */ new BigUint64Array(1);
/** The bits of {@link UNSIGNED} as a signed integer. */
export const SIGNED: BigInt64Array = /* @__PURE__ */ (() => new BigInt64Array(UNSIGNED.buffer))();
/** The two halves of {@link UNSIGNED}. */
export const HALVES: Int32Array = /* @__PURE__ */ (() => new Int32Array(UNSIGNED.buffer))();
/** Where the low half is in {@link HALVES}, which depends on the processor's byte order. */
export const LOW: number = /* @__PURE__ */ (() =>
  new Uint8Array(Uint16Array.of(1).buffer)[1] as number)();
