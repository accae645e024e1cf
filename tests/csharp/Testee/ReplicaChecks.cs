using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using Tests.Realm;
using Tests.Realm.Entities;
using Tests.Realm.Entities.Types;
using Xmldef.Runtime;

/// <summary>Plays recordings of a world's output, and describes the outcome as the Rust tests do.</summary>
static class ReplicaChecks
{
    public static void Run(string path)
    {
        var (entities, log) = (new XmldefEntities(), new List<string>());
        foreach (string line in File.ReadLines(path))
        {
            if (line.Length == 0)
            {
                entities = Listening(log);
                continue;
            }
            string[] parts = line.Split('\t');
            byte[] bytes = Check.Bytes(parts[0]);
            entities.Receive(bytes.AsSpan(0, bytes.Length / 3));
            entities.Receive(bytes.AsSpan(bytes.Length / 3));
            var all = new List<XmldefReplica>(entities.All);
            all.Sort((a, b) => a.Id.CompareTo(b.Id));
            Check.Equal($"{string.Join("; ", log)} => {string.Join("; ", all.ConvertAll(replica => Describe(replica) + (replica.IsElsewhere ? " elsewhere" : "")))}", parts[1]);
            log.Clear();
        }

        // The last recording is of a newer server, where these methods have the numbers 2 and 3.
        entities.Send = call => log.Add(Check.Hex(call));
        var own = (Avatar)entities.Own!;
        Check.Equal(own.Cell.Say("hi") && own.Combat.Cell.Strike(), true);
        Check.Equal(string.Join(" ", log), "01020a026869 0103");
        Check.Throws<XmldefCodecException>(() => entities.Receive(Check.Bytes("03014002")));
    }

    static XmldefEntities Listening(List<string> log)
    {
        var entities = new XmldefEntities { OnError = error => throw error };
        entities.SpaceChanged += space =>
            log.Add(space == null ? "in no space" : $"in {space.Name} [{string.Join(",", space.Data.Select(entry => $"{entry.Key}={entry.Value}"))}]");
        entities.SpaceDataChanged += key => log.Add($"{key}={entities.Space.Data.GetValueOrDefault(key, "?")}");
        entities.Entered += replica =>
        {
            if (!(replica is Avatar avatar)) return;
            log.Add($"{avatar.Id} entered");
            avatar.Left += () => log.Add($"{avatar.Id} left");
            avatar.Moved += () => log.Add($"{avatar.Id} moved");
            avatar.Changed += property => log.Add($"{avatar.Id} {property.ToString()}");
            avatar.Client.OnSaid += said => log.Add($"{avatar.Id} said {said.Arg0}");
            avatar.Combat.Changed += property => log.Add($"{avatar.Id} {property.ToString()}");
            avatar.Combat.Client.OnStruck += struck => log.Add($"{avatar.Id} struck {struck.Arg0}");
        };
        return entities;
    }

    static string Describe(XmldefReplica replica)
    {
        var (x, y, z) = replica.Position;
        var (yaw, pitch, roll) = replica.Direction;
        double[] steps = { x * 64, y * 64, z * 64, yaw * 128 / Math.PI, pitch * 128 / Math.PI, roll * 128 / Math.PI };
        string pose = string.Join(",", Array.ConvertAll(steps, step => ((int)Math.Round(step)).ToString()));
        if (replica is Monster monster) return $"{monster.Id}: {pose} {monster.Hp} {Describe(monster.Loot)}";
        var it = (Avatar)replica;
        string lists = $"[{string.Join(",", it.Bag.ConvertAll(Describe))}] [{string.Join(",", it.Mood.ConvertAll(n => n.ToString()))}]";
        return $"{it.Id}: {(it.IsOwn ? 1 : 0)} {pose} {it.Hp} {lists} {Encoding.UTF8.GetString(it.Title)} {it.Diary} {it.Combat.Power} {it.Combat.Plan}";
    }

    static string Describe(Item item) => $"{item.Name.Length}*{item.Count}";
}
