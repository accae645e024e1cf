import type { Cursor } from "../connection/bytes.ts";

/** A place in a space, in the game's units. Y is up. */
export interface Position {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

/** Which way an entity faces, in radians from -π to π. */
export interface Direction {
  readonly yaw: number;
  readonly pitch: number;
  readonly roll: number;
}

/** Where an entity is, and which way it faces. */
export interface Pose {
  readonly position: Position;
  readonly direction: Direction;
}

/** A pose in the wire's measures: 1/64 of a unit, and 1/256 of a turn. */
export type WirePose = Position & Direction;

export const ORIGIN: WirePose = { x: 0, y: 0, z: 0, yaw: 0, pitch: 0, roll: 0 };

/** The bits of an update's first byte. */
export const Flag = {
  StepXz: 0x01,
  StepY: 0x02,
  Position: 0x04,
  Yaw: 0x08,
  Pitch: 0x10,
  Roll: 0x20,
  Properties: 0x40,
  /** Only in a batch. */
  Numbers: 0x80,
} as const;

const STEPS_PER_UNIT = 64;
const STEPS_PER_TURN = 256;
const HALF_TURN = 128;

/** Reads the part of an update that `flags` announce, and returns the pose after it. */
export function readPose(flags: number, cursor: Cursor, before: WirePose): WirePose {
  const pose = { ...before };
  if (flags & Flag.StepXz) {
    pose.x = (pose.x + cursor.signed()) | 0;
    pose.z = (pose.z + cursor.signed()) | 0;
  }
  if (flags & Flag.StepY) {
    pose.y = (pose.y + cursor.signed()) | 0;
  }
  if (flags & Flag.Position) {
    pose.x = cursor.signed();
    pose.y = cursor.signed();
    pose.z = cursor.signed();
  }
  if (flags & Flag.Yaw) {
    pose.yaw = wrapAngle(cursor.byte());
  }
  if (flags & Flag.Pitch) {
    pose.pitch = wrapAngle(cursor.byte());
  }
  if (flags & Flag.Roll) {
    pose.roll = wrapAngle(cursor.byte());
  }
  return pose;
}

/** The pose at `share` of the way from `a` to `b`. Angles go the shorter way round. */
export function between(a: WirePose, b: WirePose, share: number): WirePose {
  const along = (from: number, to: number): number => from + (to - from) * share;
  const round = (from: number, to: number): number =>
    wrapAngle(from + wrapAngle(to - from) * share);
  return {
    x: along(a.x, b.x),
    y: along(a.y, b.y),
    z: along(a.z, b.z),
    yaw: round(a.yaw, b.yaw),
    pitch: round(a.pitch, b.pitch),
    roll: round(a.roll, b.roll),
  };
}

export function positionOf({ x, y, z }: WirePose): Position {
  return { x: x / STEPS_PER_UNIT, y: y / STEPS_PER_UNIT, z: z / STEPS_PER_UNIT };
}

export function directionOf({ yaw, pitch, roll }: WirePose): Direction {
  const step = (2 * Math.PI) / STEPS_PER_TURN;
  return { yaw: yaw * step, pitch: pitch * step, roll: roll * step };
}

function wrapAngle(angle: number): number {
  if (angle >= HALF_TURN) {
    return angle - STEPS_PER_TURN;
  }
  return angle < -HALF_TURN ? angle + STEPS_PER_TURN : angle;
}
