using System;
using Xmldef.Runtime;

/// <summary>A clock that only the test moves.</summary>
public sealed class TestClock
{
    /// <summary>Becomes the clock of the clients that have these options.</summary>
    public TestClock(XmldefOptions options) => options.RealTime = () => Now;

    /// <summary>The time.</summary>
    public TimeSpan Now { get; set; }
}
