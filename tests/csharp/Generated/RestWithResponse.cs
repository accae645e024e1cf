using System.Threading.Tasks;
using Tests.Inn.Entities;
using Tests.Inn.Inn;
using Xmldef.Runtime;

/// <summary>What would be generated for a version of <c>inn</c> in which <c>rest</c> has a response.</summary>
public sealed class RestWithResponse : XmldefServerMethods
{
    /// <summary>The method of this guest.</summary>
    public RestWithResponse(Guest guest) : base(guest) { }

    /// <summary>Asks it.</summary>
    public Task<Receipt> RestAsync() => XmldefAsk("base.rest", new GuestBaseRest(), new Receipt(), null, null, default);
}
