// Runs a Rust test program for wasm32-unknown-unknown, as cargo's runner. All its tests run, and the
// first that fails traps. It gets only the imports of `harness.rs`: no clock and no random numbers.
import { readFile } from "node:fs/promises";

// Enough to reach from a panic down to its test's name.
Error.stackTraceLimit = 50;

let hasRunTests = false;
const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]), {
  runner: {
    print(text, length) {
      const bytes = new Uint8Array(instance.exports.memory.buffer, text >>> 0, length);
      console.error(new TextDecoder().decode(bytes));
    },
    acknowledge() {
      hasRunTests = true;
    },
  },
});

instance.exports.print_panics();
const status = instance.exports.main(0, 0);
if (status !== 0 || !hasRunTests) {
  throw new Error(`the program ended with ${status}, and ran ${hasRunTests ? "its" : "no"} tests`);
}
console.log("test result: ok");
