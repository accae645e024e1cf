#nullable enable
using System;

namespace Xmldef.Runtime
{
    /// <summary>Moves the calls of handlers from the transport's thread to the game's.</summary>
    public interface IMainThreadDispatcher
    {
        /// <summary>Runs <paramref name="action"/> later, in the order of posting. Any thread may call it.</summary>
        void Post(Action action);
    }
}
