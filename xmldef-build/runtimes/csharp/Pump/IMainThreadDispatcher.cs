#nullable enable
using System;

namespace Xmldef.Runtime
{
    /// <summary>Moves a client's callbacks to the game's thread, outside Unity.</summary>
    public interface IMainThreadDispatcher
    {
        /// <summary>Runs <paramref name="action"/> later, in the order of posting. Any thread may call it.</summary>
        void Post(Action action);
    }
}
