// What `index.ts` exports of live entities, beside the generated `Replicas`.

export type { Clock } from "./entities/clock.ts";
export type { Direction, Pose, Position } from "./entities/pose.ts";
export { RefusalReason, RefusedCallError } from "./entities/refusal.ts";
export type { ReplicaOptions } from "./entities/replicas.ts";
export type { Space } from "./entities/view.ts";
