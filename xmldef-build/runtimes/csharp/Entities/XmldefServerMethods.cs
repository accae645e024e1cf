#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>The base of a replica's <c>Base</c> and <c>Cell</c>, which have the methods that clients call.</summary>
    /// <remarks>A method with no response returns false if the server is of a version that lacks it.</remarks>
    public abstract class XmldefServerMethods
    {
        private readonly XmldefReplica _replica;

        private protected XmldefServerMethods(XmldefReplica replica) => _replica = replica;

        private protected bool XmldefSend(string method, IXmldefMessage arguments) =>
            _replica.Replicas.Call(_replica.XmldefHeld, _replica.XmldefPrefix + method, arguments, token: null);

        private protected async Task<TResponse> XmldefAsk<TResponse>(
            string method, IXmldefMessage arguments, TResponse empty, Func<Answer, Exception>? declared, TimeSpan? timeout, CancellationToken cancellation)
            where TResponse : IXmldefMessage
        {
            cancellation.ThrowIfCancellationRequested();
            XmldefReplicas replicas = _replica.Replicas;
            string name = _replica.XmldefPrefix + method;
            if (replicas.Send == null) throw new XmldefStatusException(XmldefCode.NotSent, "the replicas have no connection");

            using Asks.Pending ask = replicas.Asks.Start();
            if (!replicas.Call(_replica.XmldefHeld, name, arguments, ask.Token))
            {
                throw new XmldefStatusException(XmldefCode.Unimplemented, $"the server is of a version that has no method {name}");
            }
            Answer answer = await ask.WaitAsync(timeout ?? replicas.CallTimeout, cancellation).ConfigureAwait(false);
            switch (answer.Outcome)
            {
                case Answer.Response:
                    return answer.Read(empty);
                case Answer.DeclaredError:
                    throw declared?.Invoke(answer)
                        ?? new XmldefStatusException(XmldefCode.InvalidResponse, "it failed with an error that this schema does not declare");
                default:
                    throw new XmldefRefusedException(new XmldefRefusedCall(_replica.Id, name, (XmldefRefusalReason)answer.Outcome));
            }
        }
    }
}
