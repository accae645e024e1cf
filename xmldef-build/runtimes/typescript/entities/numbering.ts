import type { EntityType, Holder, Method, Property, Slot } from "./schema.ts";

/** A member of an entity, or of the component in one of its slots. */
export interface Placed<Member> {
  readonly slot: Slot | undefined;
  readonly member: Member;
  /** The way to it from a replica, such as `hp` or `combat.cell.strike`. */
  readonly path: string;
}

/** The server's numbers for the members of one type. A member that we lack is `undefined`. */
export interface Numbering {
  readonly type: EntityType;
  readonly properties: readonly (Placed<Property> | undefined)[];
  readonly clientMethods: readonly (Placed<Method> | undefined)[];
  readonly exposedMethods: readonly (Placed<Method> | undefined)[];
  /** The number of each exposed method that the server has, by its path. */
  readonly exposedNumbers: ReadonlyMap<string, number>;
}

/** Matches a name table with our types. A type that we lack is `undefined`. */
export function readNames(table: string, types: readonly EntityType[]): (Numbering | undefined)[] {
  const unmatched = new Map(types.map((type) => [type.name, type]));
  const numberings = [];
  for (const line of table.split("\n")) {
    const [name = "", ...lists] = line.split("|");
    const type = unmatched.get(name);
    // Each type is matched once, so that a hostile table costs no more than its size.
    unmatched.delete(name);
    numberings.push(type === undefined ? undefined : match(type, lists));
  }
  return numberings;
}

export function pathOf(slot: Slot | undefined, ...keys: string[]): string {
  return (slot === undefined ? keys : [slot.key, ...keys]).join(".");
}

/** The entity itself, and the component in each of its slots. */
export function holdersOf(type: EntityType): [Slot | undefined, Holder][] {
  return [[undefined, type], ...type.slots.map((slot): [Slot, Holder] => [slot, slot.component])];
}

function match(type: EntityType, lists: readonly string[]): Numbering {
  const properties = new Map<string, Placed<Property>>();
  const clientMethods = new Map<string, Placed<Method>>();
  const exposedMethods = new Map<string, Placed<Method>>();
  for (const [slot, holder] of holdersOf(type)) {
    const prefix = slot === undefined ? "" : `${slot.name}.`;
    for (const member of holder.properties) {
      properties.set(prefix + member.name, { slot, member, path: pathOf(slot, member.key) });
    }
    for (const member of holder.methods) {
      const placed = { slot, member, path: pathOf(slot, member.side, member.key) };
      if (member.side === "client") {
        clientMethods.set(prefix + member.name, placed);
      } else {
        exposedMethods.set(`${prefix}${member.side}.${member.name}`, placed);
      }
    }
  }

  const exposed = inOrderOf(lists[2], exposedMethods);
  const exposedNumbers = new Map<string, number>();
  for (const [number, method] of exposed.entries()) {
    if (method !== undefined) {
      exposedNumbers.set(method.path, number);
    }
  }
  return {
    type,
    properties: inOrderOf(lists[0], properties),
    clientMethods: inOrderOf(lists[1], clientMethods),
    exposedMethods: exposed,
    exposedNumbers,
  };
}

function inOrderOf<Value>(list = "", byName: Map<string, Value>): (Value | undefined)[] {
  return list.split(",").map((name) => byName.get(name));
}
