// Prints each peer's CPU time as a multiple of xmldef's. `run.sh` builds and starts it.

import assert from "node:assert";
import { type Contender, contenders } from "./contenders.ts";
import { allWorkloads, type Workload } from "./data.ts";

const RUNS = 5;
const ROUNDS = 9;

type Step = (index: number) => unknown;

/** Results go here, so that the engine cannot leave out making them. */
const sink: unknown[] = [undefined];

function nanosecondsEach(step: Step, count: number): number {
  const start = process.cpuUsage();
  for (let index = 0; index < count; index++) {
    sink[0] = step(index);
  }
  const { user, system } = process.cpuUsage(start);
  return (1000 * (user + system)) / count;
}

/** For each step, the median over the runs of its best round. The steps take turns. */
function measure(steps: Step[], count: number): number[] {
  const bests = steps.map(() => new Array<number>(RUNS).fill(Infinity));
  for (let run = 0; run < RUNS; run++) {
    for (let round = 0; round < ROUNDS; round++) {
      for (const [position, step] of steps.entries()) {
        bests[position][run] = Math.min(bests[position][run], nanosecondsEach(step, count));
      }
    }
  }
  return bests.map((times) => times.sort((a, b) => a - b)[RUNS >> 1]);
}

function encoder(contender: Contender, { messages }: Workload): Step {
  const values = messages.map((_, index) => contender.decode(index));
  for (const [index, message] of messages.entries()) {
    const written = contender.encode(values[index]);
    // pbf rounds 64-bit integers, so it cannot give back the same bytes.
    if (contender.library === "pbf") {
      assert(Math.abs(written.length - message.length) < 8);
    } else {
      assert(Buffer.from(message).equals(written), contender.library);
    }
  }
  return (index) => contender.encode(values[index]);
}

const chosen = allWorkloads().filter(({ name }) => name.includes(process.argv[2] ?? ""));
const entries = chosen.map((workload) => ({ workload, all: contenders(workload) }));
// A program has many types, and code that has seen only one would be too quick.
for (const { workload, all } of entries) {
  for (const contender of all) {
    nanosecondsEach(contender.decode, workload.messages.length);
  }
}

console.log("| Case | xmldef, ns | pbf | protobufjs | Best peer | `encode`, ns |");
console.log("|---|--:|--:|--:|--:|--:|");
const leads: number[] = [];
// Decoding comes first: keeping the encoders' inputs would make V8 allocate decoded values as old.
for (const action of ["decode", "encode"]) {
  const cases = entries.map(({ workload, all }) => {
    const steps = all.map((each) => (action === "decode" ? each.decode : encoder(each, workload)));
    return { workload, all, steps };
  });
  for (const { workload, all, steps } of cases) {
    const times = measure(steps, workload.messages.length);
    const best = (library: Contender["library"]) =>
      Math.min(...times.filter((_, position) => all[position].library === library));
    const ours = best("xmldef");
    const ratios = [best("pbf") / ours, best("protobufjs") / ours];
    const lead = Math.min(...ratios);
    leads.push(lead);
    const cells = [
      `${workload.name} ${action}`,
      ours.toFixed(0),
      ...[...ratios, lead].map((ratio) => ratio.toFixed(2)),
      action === "encode" ? best("xmldef, copied").toFixed(0) : "",
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
}
const mean = leads.reduce((product, lead) => product * lead) ** (1 / leads.length);
const won = leads.filter((lead) => lead > 1).length;
console.log(
  `\nWon ${won} of ${leads.length}, and ${mean.toFixed(2)}× the best peer in the geometric mean.`,
);
