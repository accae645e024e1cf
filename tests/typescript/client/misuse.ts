// It is only type-checked. Each marked line must be an error, and no other.

import type * as guild from "../generated/guild/index.ts";
import { arena, type Client, isDeclared, routes } from "../generated/net/index.ts";

export async function useRoutes(client: Client, error: unknown): Promise<void> {
  const reply: arena.Text = await client.call(routes.arenaEcho, { text: "hi" });
  // @ts-expect-error: a send is no call.
  await client.call(routes.arenaNote, reply);
  // @ts-expect-error: only the server sends on this route.
  client.send(routes.arenaNews, {});
  // @ts-expect-error: the request has no such field.
  client.send(routes.arenaNote, { txet: "hi" });
  // @ts-expect-error: the field is a string.
  client.send(routes.arenaNote, { text: 1 });
  // @ts-expect-error: a push has the route's own type.
  client.onPush(routes.arenaNews, (blob) => blob.text);
  // @ts-expect-error: the response has a string.
  client.handleCall(routes.arenaEcho, () => ({ text: 1 }));
  client.handleCall(routes.arenaEcho, (_, call) => {
    // @ts-expect-error: the route declares no error.
    throw call.error(arena.Denied.Banned);
  });
  for await (const item of client.stream(routes.arenaCount, { value: 1 })) {
    item.value satisfies number;
  }
  if (isDeclared(error, "arena.Denied")) {
    error.value satisfies arena.Denied;
  }
  // @ts-expect-error: no route has this error.
  isDeclared(error, "arena.Text");
  // @ts-expect-error: only a state that has a cause shows one.
  client.state.cause;
}

export async function useEntities(replicas: guild.Replicas, any: guild.Replica): Promise<void> {
  any.onChanged((property) => property satisfies string);
  // @ts-expect-error: not every entity has gold.
  any.gold;
  if (any.is("Unit")) {
    any.combat.hp satisfies number;
    any.cell.greet({});
  }
  // @ts-expect-error: there is no such entity.
  replicas.all("Dragon");
  for (const avatar of replicas.all("Avatar")) {
    (await avatar.base.buy({ name: "axe" })).price satisfies number;
    avatar.client.onSaid((said) => said.text satisfies string);
    // @ts-expect-error: only the server changes a property.
    avatar.gold = 1;
    // @ts-expect-error: nor may a client change what a property holds.
    avatar.bag.clear();
    // @ts-expect-error: clients may not call this method.
    avatar.base.pay({});
    // @ts-expect-error: clients do not see this property.
    avatar.friends;
    // @ts-expect-error: there is no such property.
    avatar.onChanged((property) => property === "glod");
  }
}
