#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Text;

namespace Xmldef.Runtime
{
    /// <summary>What this client knows of the server's entities. Use it only on the thread of its callbacks.</summary>
    public abstract class XmldefReplicas
    {
        /// <summary>A larger buffer is given back once its packet is applied.</summary>
        private const int KeptInputBytes = 64 << 10;

        /// <summary>Of field 1, as a varint.</summary>
        private const byte NumberKey = 0x08;

        private readonly Dictionary<int, XmldefReplica> _held = new Dictionary<int, XmldefReplica>();
        private readonly MemoryStream _input = new MemoryStream();
        /// <summary>What is left to do once all the state of a packet is in place.</summary>
        private readonly List<Step> _steps = new List<Step>();
        private readonly XmldefBuffer _call = new XmldefBuffer();
        private readonly Seats _seats;
        /// <summary>A key, and a varint of up to ten bytes.</summary>
        private readonly byte[] _number = new byte[11];
        private readonly string _ourNames;
        /// <summary>The clock and the waits of replicas that have no client.</summary>
        private readonly PumpClock _ownClock = new PumpClock();
        private readonly WaiterList _ownWaiters;
        private Numbering?[] _numberings;
        private bool _isApplying;
        private bool _isIgnoring;

        private protected XmldefReplicas(XmldefCodecBase codec, string names)
        {
            Codec = codec;
            _seats = new Seats(Update);
            _ourNames = names;
            _numberings = Number(names);
            _ownWaiters = new WaiterList(_ownClock, failure => failure());
            Asks = new Asks(_ownWaiters);
            Herald = new Herald(() => IsSilenced, error => OnError(error));
        }

        private enum Kind { Enter, Move, Change, Call, Leave, Reset }

        /// <summary>An entity has come into view, or become this client's own. Subscribe to its events here.</summary>
        public event Action<XmldefReplica>? Entered;

        /// <summary>An entity is about to go.</summary>
        public event Action<XmldefReplica>? Left;

        /// <summary>The server did not run a call. With no listener, that goes to <see cref="OnError"/>.</summary>
        public event Action<XmldefRefusedCall>? Refused;

        /// <summary>This client is in another <see cref="Space"/>, or in none. It comes before any entity there has entered.</summary>
        public event Action<XmldefSpace?>? SpaceChanged;

        /// <summary>The data of this client's <see cref="Space"/> under this key was set or removed.</summary>
        public event Action<string>? SpaceDataChanged;

        /// <summary>The space that this client's own entity is in, if that has a name or data.</summary>
        public XmldefSpace? Space { get; private set; }

        /// <summary>The world's time and the round trip, as this client estimates them.</summary>
        public XmldefClock Clock { get; } = new XmldefClock();

        /// <summary>The entity that this client owns.</summary>
        public XmldefReplica? Own { get; private set; }

        /// <summary>Every entity, in no order.</summary>
        public IReadOnlyCollection<XmldefReplica> All => _held.Values;

        /// <summary>Takes each call to the server. A <c>GatewayClient</c> sets it.</summary>
        public Action<ArraySegment<byte>>? Send { get; set; }

        /// <summary>Is told what a listener throws. A <c>GatewayClient</c> sets it.</summary>
        public Action<Exception> OnError { get; set; } = DefaultPump.Log;

        /// <summary>How long a call waits for its response, unless it is given a timeout. A <c>GatewayClient</c> sets it.</summary>
        public TimeSpan CallTimeout { get; set; } = TimeSpan.FromSeconds(30);

        internal XmldefCodecBase Codec { get; }

        internal Asks Asks { get; set; }

        internal Herald Herald { get; }

        /// <summary>Whether the client is disposed, so that no listener hears any more.</summary>
        internal bool IsSilenced { get; private set; }

        /// <summary>The entity with this id, if this client has it.</summary>
        public XmldefReplica? Find(int id) => _held.TryGetValue(id, out XmldefReplica? found) ? found : null;

        /// <summary>Applies the server's next bytes, which may end anywhere. A <c>GatewayClient</c> calls it.</summary>
        /// <exception cref="XmldefCodecException">They make no sense, and the replicas are incomplete.</exception>
        public void Receive(ReadOnlySpan<byte> bytes)
        {
            if (IsSilenced || _isIgnoring) return;
            _input.Write(bytes);
            var pending = new Records(_input.GetBuffer().AsSpan(0, (int)_input.Length));
            try
            {
                _isApplying = true;
                while (!IsSilenced && pending.TryPacket(out ReadOnlySpan<byte> packet)) Apply(new Records(packet));
            }
            catch (FormatException error)
            {
                throw new XmldefCodecException("decode", "an entity update", error);
            }
            finally
            {
                _isApplying = false;
                if (IsSilenced) Clear();
            }
            if (IsSilenced) return;
            if (pending.Rest.Length == _input.Length) return;
            pending.Rest.CopyTo(_input.GetBuffer());
            _input.SetLength(pending.Rest.Length);
            if (_input.Capacity > KeptInputBytes && _input.Length < KeptInputBytes) _input.Capacity = KeptInputBytes;
        }

        /// <summary>Ends the calls that have timed out or were cancelled. Only replicas with no <c>GatewayClient</c> need it.</summary>
        public void Update()
        {
            _ownClock.Tick();
            _ownWaiters.Poll();
        }

        /// <summary>The link has ended, so every entity leaves, no answer will come, and the next link starts afresh.</summary>
        internal void Reset()
        {
            Run(new Step(Kind.Reset));
            _isIgnoring = false;
            _input.SetLength(0);
            _seats.Clear();
            _numberings = Number(_ourNames);
            Clock.Reset();
            Asks.FailAll();
        }

        /// <summary>A packet was malformed, so those behind it make no sense.</summary>
        internal void IgnoreUntilReset() => _isIgnoring = true;

        /// <summary>The client is disposed, so every entity goes with no word.</summary>
        internal void Silence()
        {
            IsSilenced = true;
            // A listener may have disposed it, in the middle of a packet.
            if (!_isApplying) Clear();
        }

        /// <summary>Sends a call, which with a token asks for an answer. It is false if the server has no such method.</summary>
        internal bool Call(HeldEntity entity, string method, IXmldefMessage arguments, uint? token)
        {
            if (!entity.Numbering.Exposed.TryGetValue(method, out int number)) return false;
            // With no synchronization context, the code after an await calls from another thread.
            lock (_call)
            {
                _call.Clear();
                if (token != null)
                {
                    _call.UInt64(0);
                    _call.UInt64(token.Value);
                }
                _call.UInt64((uint)entity.Id);
                _call.UInt64((uint)number);
                Codec.Encode(arguments, _call);
                Send?.Invoke(_call.Written);
            }
            return true;
        }

        /// <summary>A new entity of this name, if the schema has one.</summary>
        private protected abstract XmldefReplica? New(string name);

        private void Clear()
        {
            foreach (XmldefReplica replica in All) replica.Entity!.HasLeft = true;
            _held.Clear();
            Own = null;
            Space = null;
        }

        private Numbering?[] Number(string names) => Array.ConvertAll(names.Split('\n'), line =>
        {
            string[] columns = line.Split('|');
            return New(columns[0]) is XmldefReplica sample ? new Numbering(columns, sample) : null;
        });

        private void Apply(Records packet)
        {
            _steps.Clear();
            while (packet.HasMore)
            {
                int id = packet.Number();
                int flags = packet.Byte();
                if (flags < Records.Enter) Update(id, flags, ref packet);
                else Control(id, flags, new Records(packet.Take(packet.Number())));
            }
            foreach (Step step in _steps) Run(step);
        }

        private void Control(int id, int kind, Records contents)
        {
            XmldefReplica? replica = Find(id);
            switch (kind)
            {
                case Records.Enter when Numbering.At(_numberings, contents.Number()) is Numbering numbering:
                    _held[id] = replica = New(numbering.Name)!;
                    replica.Entity = new HeldEntity(this, numbering, id, isOwn: (contents.Byte() & 1) == 1);
                    if (replica.IsOwn) Own = replica;
                    _steps.Add(new Step(Kind.Enter, replica));
                    break;
                case Records.Call when replica != null && Numbering.At(replica.Entity!.Numbering.Methods, contents.Number()) is { } method:
                    Action<Herald>? raise = replica.XmldefNode(method.Prefix).XmldefEvents?.XmldefCall(method.Member, Codec, contents.Rest);
                    if (raise != null) _steps.Add(new Step(Kind.Call, call: () => raise(Herald)));
                    break;
                case Records.Answer:
                    uint token = unchecked((uint)contents.Number());
                    byte outcome = contents.Byte();
                    var answer = new Answer(outcome, contents.Rest.ToArray(), Codec);
                    _steps.Add(new Step(Kind.Call, call: () => Asks.Deliver(token, answer)));
                    break;
                case Records.Refused:
                    int number = contents.Number();
                    string? name = replica == null ? null : Numbering.At<string>(replica.Entity!.Numbering.ExposedNames, number);
                    var refused = new XmldefRefusedCall(id, name, (XmldefRefusalReason)contents.Byte());
                    _steps.Add(new Step(Kind.Call, call: () => TellRefusal(refused, number)));
                    break;
                case Records.Leave when replica != null:
                    _steps.Add(new Step(Kind.Leave, replica));
                    break;
                case Records.Space when contents.HasMore || Space != null:
                    XmldefSpace? space = Space = contents.HasMore ? new XmldefSpace(contents) : null;
                    _steps.Add(new Step(Kind.Call, call: TellOf(space)));
                    break;
                case Records.SpaceData when Space != null:
                    _steps.Add(new Step(Kind.Call, call: TellOfKey(Space.Change(contents))));
                    break;
                case Records.Elsewhere when replica != null:
                    replica.Entity!.IsElsewhere = (contents.Byte() & 1) == 1;
                    _steps.Add(new Step(Kind.Move, replica));
                    break;
                case Records.Time:
                    Clock.AddStamp(contents.Long(), contents.Long());
                    break;
                case Records.Teleported when replica != null:
                    replica.Entity!.Track = null;
                    break;
                case Records.Batch:
                    _seats.ReadBatch(id, contents);
                    break;
                case Records.Reset:
                    _steps.Add(new Step(Kind.Reset));
                    break;
                case Records.Names:
                    _numberings = Number(Encoding.UTF8.GetString(contents.Rest));
                    break;
            }
        }

        private Action TellOf(XmldefSpace? space) => () => Herald.Tell(SpaceChanged, space);

        private Action TellOfKey(string key) => () => Herald.Tell(SpaceDataChanged, key);

        private void TellRefusal(XmldefRefusedCall refused, int method)
        {
            if (refused.EntityId == 0 && Asks.FailAsMisread(unchecked((uint)method))) return;
            if (Refused == null) throw new InvalidOperationException(refused.ToString());
            Herald.Tell(Refused, refused);
        }

        private void Update(int id, int flags, ref Records packet)
        {
            XmldefReplica? replica = Find(id);
            HeldEntity? entity = replica?.Entity;
            // The update that follows an entry holds first values, not changes.
            bool isNews = entity != null && !(_steps.Count > 0 && _steps[_steps.Count - 1] is { Kind: Kind.Enter } last && last.Replica == replica);
            RoundedPose pose = entity?.Pose ?? default;
            pose.Update(flags, ref packet);
            if (isNews && (flags & ~(Records.Properties | Records.Numbers)) != 0)
            {
                if (Clock.PacketTick != null) (entity!.Track ??= new Track()).Add(entity.Pose, pose, Clock);
                _steps.Add(new Step(Kind.Move, replica));
            }
            if (entity != null) entity.Pose = pose;

            for (int number; (flags & Records.Properties) != 0 && (number = packet.Number() - 1) != -1;)
            {
                int header = packet.Number();
                SetProperty(replica, number, packet.Take(header >> 1), isPatch: (header & 1) == 1, isNews);
            }
            bool hasNumber = (flags & Records.Numbers) != 0;
            while (hasNumber)
            {
                int header = packet.Number();
                ReadOnlySpan<byte> varint = packet.VarintBytes();
                _number[0] = NumberKey;
                varint.CopyTo(_number.AsSpan(1));
                SetProperty(replica, header >> 1, _number.AsSpan(0, 1 + varint.Length), isPatch: false, isNews);
                hasNumber = (header & 1) == 1;
            }
        }

        private void SetProperty(XmldefReplica? replica, int number, ReadOnlySpan<byte> bytes, bool isPatch, bool isNews)
        {
            HeldEntity? entity = replica?.Entity;
            if (entity == null || !(Numbering.At(entity.Numbering.Properties, number) is { } property)) return;
            XmldefReplica node = replica!.XmldefNode(property.Prefix);
            var reader = new XmldefReader(entity.Complete(number, bytes, isPatch), Codec.MaxDepth, Codec.MaxMemory, null);
            try
            {
                node.XmldefRead(property.Position, ref reader);
            }
            catch (FormatException error)
            {
                throw new XmldefCodecException("decode", $"{entity.Numbering.Name}.{property.Prefix}{property.Member}{reader.Path}", error);
            }
            if (isNews) _steps.Add(new Step(Kind.Change, node, property.Position));
        }

        private void Run(Step step)
        {
            if (IsSilenced) return;
            try
            {
                switch (step.Kind)
                {
                    case Kind.Enter:
                        step.Replica!.Entity!.IsAnnounced = true;
                        Herald.Tell(Entered, step.Replica);
                        break;
                    case Kind.Move: step.Replica!.XmldefTell(hasLeft: false); break;
                    case Kind.Change: step.Replica!.XmldefChanged(step.Position); break;
                    case Kind.Call: step.Call!(); break;
                    case Kind.Leave:
                        if (!step.Replica!.Entity!.IsAnnounced) break;
                        step.Replica.XmldefTell(hasLeft: true);
                        Herald.Tell(Left, step.Replica);
                        break;
                    default:
                        foreach (XmldefReplica each in InLeavingOrder()) Run(new Step(Kind.Leave, each));
                        if (Space == null || IsSilenced) break;
                        Space = null;
                        Herald.Tell(SpaceChanged, Space);
                        break;
                }
            }
            catch (Exception error)
            {
                OnError(error);
            }
            if (step.Kind != Kind.Leave) return;
            step.Replica!.Entity!.HasLeft = true;
            _held.Remove(step.Replica.Id);
            if (Own == step.Replica) Own = null;
        }

        /// <summary>By id, but the client's own entity last.</summary>
        private List<XmldefReplica> InLeavingOrder()
        {
            var all = new List<XmldefReplica>(All);
            all.Sort((a, b) => a.IsOwn != b.IsOwn ? a.IsOwn.CompareTo(b.IsOwn) : a.Id.CompareTo(b.Id));
            return all;
        }

        private readonly struct Step
        {
            public readonly Kind Kind;
            public readonly XmldefReplica? Replica;
            public readonly int Position;
            public readonly Action? Call;

            public Step(Kind kind, XmldefReplica? replica = null, int position = 0, Action? call = null) =>
                (Kind, Replica, Position, Call) = (kind, replica, position, call);
        }
    }
}
