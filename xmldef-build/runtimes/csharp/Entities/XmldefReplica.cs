#nullable enable
using System;
using System.Collections.Generic;

namespace Xmldef.Runtime
{
    /// <summary>This client's copy of an entity or of one of its components.</summary>
    /// <remarks>A property that this client may not see keeps its default.</remarks>
    public abstract class XmldefReplica
    {
        private XmldefReplica? _holder;
        private Herald.Cache _moveListeners;
        private Herald.Cache _changeListeners;

        private protected XmldefReplica() { }

        /// <summary>Its position or direction has changed.</summary>
        public event Action? Moved;

        /// <summary>It is about to go.</summary>
        public event Action? Left;

        /// <summary>The id of the entity, or of the one that holds the component.</summary>
        public int Id => XmldefHeld.Id;

        /// <summary>Whether this client owns it.</summary>
        public bool IsOwn => XmldefHeld.IsOwn;

        /// <summary>Whether it has gone. It then changes no more, and sends no call, even if its entity has entered again.</summary>
        public bool HasLeft => XmldefHeld.HasLeft;

        /// <summary>Where it was last said to be. Y is up.</summary>
        public (float X, float Y, float Z) Position => XmldefHeld.Pose.Position;

        /// <summary>Which way it faces, in radians.</summary>
        public (float Yaw, float Pitch, float Roll) Direction => XmldefHeld.Pose.Direction;

        /// <summary>Where to draw it now: its pose a delay behind the packets, on the line between two of them.</summary>
        /// <remarks>An entry and a teleport show at once, and it stands still when updates stop.</remarks>
        public ((float X, float Y, float Z) Position, (float Yaw, float Pitch, float Roll) Direction) InterpolatedPose =>
            XmldefHeld.Track?.PoseAt(Replicas.Clock.ShownTime()) ?? (Position, Direction);

        /// <summary>Whether it is in another space than this client's own entity. Its pose is then of that space.</summary>
        /// <remarks><see cref="Moved"/> is raised when this changes.</remarks>
        public bool IsElsewhere => XmldefHeld.IsElsewhere;

        /// <summary>All that this client has.</summary>
        public XmldefReplicas Replicas => XmldefHeld.Replicas;

        internal HeldEntity? Entity { get; set; }

        /// <summary>The names of its properties, by position.</summary>
        internal abstract string[] XmldefPropertyNames { get; }

        /// <summary>Its <c>Client</c>, if it has client methods.</summary>
        internal virtual XmldefClientMethods? XmldefEvents => null;

        /// <summary>The name of its slot and a dot, if it is a component.</summary>
        internal string XmldefPrefix { get; private set; } = "";

        /// <summary>Its components, each with the name of its slot and a dot.</summary>
        internal Dictionary<string, XmldefReplica>? XmldefComponents { get; private set; }

        internal HeldEntity XmldefHeld => (_holder ?? this).Entity!;

        /// <summary>Replaces the property at a position.</summary>
        internal abstract void XmldefRead(int position, ref XmldefReader reader);

        internal abstract void XmldefChanged(int position);

        internal void XmldefTell(bool hasLeft)
        {
            Replicas.Herald.Tell(hasLeft ? Herald.Split(Left) : _moveListeners.Of(Moved));
            if (XmldefComponents == null) return;
            foreach (XmldefReplica component in XmldefComponents.Values) component.XmldefTell(hasLeft);
        }

        internal XmldefReplica XmldefNode(string prefix) => prefix.Length == 0 ? this : XmldefComponents![prefix];

        private protected void XmldefRaise<T>(Action<T>? listeners, T property) => Replicas.Herald.Tell(_changeListeners.Of(listeners), property);

        private protected T XmldefHold<T>(string slot, T component) where T : XmldefReplica
        {
            component._holder = this;
            component.XmldefPrefix = slot + ".";
            (XmldefComponents ??= new Dictionary<string, XmldefReplica>())[slot + "."] = component;
            return component;
        }
    }
}
