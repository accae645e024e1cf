#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>The base of a replica's <c>Base</c> and <c>Cell</c>, which have the methods that clients call.</summary>
    /// <remarks>A method with no response returns false if the replica has left, or the server is of a version that lacks it.</remarks>
    public abstract class XmldefServerMethods
    {
        private readonly XmldefReplica _replica;

        private protected XmldefServerMethods(XmldefReplica replica) => _replica = replica;

        private protected bool XmldefSend(string method, IXmldefMessage arguments) =>
            !_replica.HasLeft && _replica.Replicas.Call(_replica.XmldefHeld, _replica.XmldefPrefix + method, arguments, token: null);

        private protected Task<TResponse> XmldefAsk<TResponse>(
            string method, IXmldefMessage arguments, TResponse empty, Func<Answer, Exception>? declared, TimeSpan? timeout, CancellationToken cancellation)
            where TResponse : IXmldefMessage
        {
            if (cancellation.IsCancellationRequested) return Task.FromCanceled<TResponse>(cancellation);
            XmldefReplicas replicas = _replica.Replicas;
            string name = _replica.XmldefPrefix + method;

            void Send(uint token)
            {
                if (_replica.HasLeft) throw new XmldefStatusException(XmldefCode.NotSent, "the replica has left");
                if (replicas.Send == null) throw new XmldefStatusException(XmldefCode.NotSent, "the replicas have no connection");
                if (!replicas.Call(_replica.XmldefHeld, name, arguments, token))
                {
                    throw new XmldefStatusException(XmldefCode.Unimplemented, $"the server is of a version that has no method {name}");
                }
            }

            TResponse Read(Answer answer) => answer.Outcome switch
            {
                Answer.Response => answer.Read(empty),
                Answer.DeclaredError => throw declared?.Invoke(answer)
                    ?? new XmldefStatusException(XmldefCode.InvalidResponse, "it failed with an error that this schema does not declare"),
                _ => throw new XmldefRefusedException(new XmldefRefusedCall(_replica.Id, name, (XmldefRefusalReason)answer.Outcome)),
            };

            var waiter = new Waiter<TResponse> { Timeout = timeout ?? replicas.CallTimeout, Cancellation = cancellation };
            return replicas.Asks.Start(waiter, Send, Read);
        }
    }
}
