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
        private string _prefix = "";

        private protected XmldefReplica() { }

        /// <summary>Its position or direction has changed.</summary>
        public event Action? Moved;

        /// <summary>It is about to go.</summary>
        public event Action? Left;

        /// <summary>The id of the entity, or of the one that holds the component.</summary>
        public int Id => Held.Id;

        /// <summary>Whether this client owns it.</summary>
        public bool IsOwn => Held.IsOwn;

        /// <summary>Where it was last said to be. Y is up.</summary>
        public (float X, float Y, float Z) Position => Held.Pose.Position;

        /// <summary>Which way it faces, in radians.</summary>
        public (float Yaw, float Pitch, float Roll) Direction => Held.Pose.Direction;

        /// <summary>All that this client has.</summary>
        public XmldefReplicas Replicas => Held.Replicas;

        internal HeldEntity? Entity { get; set; }

        /// <summary>The names of its properties, and of its client methods, by position.</summary>
        internal abstract (string[] Properties, string[] Methods) XmldefNames { get; }

        /// <summary>Its components, each with the name of its slot and a dot.</summary>
        internal Dictionary<string, XmldefReplica>? XmldefComponents { get; private set; }

        private HeldEntity Held => (_holder ?? this).Entity!;

        /// <summary>Replaces the property at a position.</summary>
        internal abstract void XmldefRead(int position, ref XmldefReader reader);

        internal abstract void XmldefChanged(int position);

        /// <summary>Decodes a call of a client method, and returns what raises its event.</summary>
        internal abstract Action XmldefCall(int position, ReadOnlySpan<byte> arguments);

        internal void XmldefTell(bool hasLeft)
        {
            try
            {
                (hasLeft ? Left : Moved)?.Invoke();
            }
            catch (Exception error)
            {
                // Its components, and those who listen to all the replicas, must still hear.
                Replicas.OnError(error);
            }
            if (XmldefComponents == null) return;
            foreach (XmldefReplica component in XmldefComponents.Values) component.XmldefTell(hasLeft);
        }

        internal XmldefReplica XmldefNode(string prefix) => prefix.Length == 0 ? this : XmldefComponents![prefix];

        internal bool XmldefSend(string method, IXmldefMessage arguments) => Replicas.Call(Held, _prefix + method, arguments);

        private protected T XmldefHold<T>(string slot, T component) where T : XmldefReplica
        {
            (component._holder, component._prefix) = (this, slot + ".");
            (XmldefComponents ??= new Dictionary<string, XmldefReplica>())[slot + "."] = component;
            return component;
        }
    }
}
