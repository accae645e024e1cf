#nullable enable
using System;

namespace Xmldef.Runtime
{
    /// <summary>Raises events one listener at a time: one that throws stops no other, and none runs after <c>Dispose</c>.</summary>
    internal sealed class Herald
    {
        private readonly Func<bool> _isSilenced;
        private readonly Action<Exception> _report;

        public Herald(Func<bool> isSilenced, Action<Exception> report)
        {
            _isSilenced = isSilenced;
            _report = report;
        }

        public void Tell<T>(Action<T>? listeners, T news) => Tell(Split(listeners), news);

        public void Tell<T, U>(Action<T, U> listeners, T first, U second) =>
            Each(Split(listeners), (first, second), (listener, news) => ((Action<T, U>)listener)(news.first, news.second));

        public void Tell<T>(Delegate[] listeners, T news) => Each(listeners, news, (listener, told) => ((Action<T>)listener)(told));

        public void Tell(Delegate[] listeners) => Each(listeners, 0, (listener, _) => ((Action)listener)());

        public static Delegate[] Split(Delegate? listeners) => listeners?.GetInvocationList() ?? Array.Empty<Delegate>();

        private void Each<T>(Delegate[] listeners, T news, Action<Delegate, T> call)
        {
            foreach (Delegate listener in listeners)
            {
                if (_isSilenced()) return;
                try
                {
                    call(listener, news);
                }
                catch (Exception error)
                {
                    _report(error);
                }
            }
        }

        /// <summary>Remembers the listeners of a frequent event, so that raising it makes no garbage.</summary>
        public struct Cache
        {
            private Delegate? _joined;
            private Delegate[]? _split;

            public Delegate[] Of(Delegate? listeners)
            {
                if (_split == null || !ReferenceEquals(listeners, _joined)) _split = Split(listeners);
                _joined = listeners;
                return _split;
            }
        }
    }
}
