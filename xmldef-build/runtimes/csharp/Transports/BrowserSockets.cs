#if UNITY_WEBGL && !UNITY_EDITOR
#nullable enable
using System.Runtime.InteropServices;

namespace Xmldef.Runtime
{
    /// <summary>The functions of the <c>.jslib</c> beside this file, which describes them.</summary>
    internal static class BrowserSockets
    {
        [DllImport("__Internal")]
        public static extern int XmldefSocketOpen(string url);

        [DllImport("__Internal")]
        public static extern void XmldefSocketSend(int handle, byte[] bytes, int offset, int count);

        [DllImport("__Internal")]
        public static extern int XmldefSocketIsReady(int handle);

        [DllImport("__Internal")]
        public static extern int XmldefSocketReceive(int handle, [Out] byte[] bytes, int offset, int count);

        [DllImport("__Internal")]
        public static extern void XmldefSocketClose(int handle);
    }
}
#endif
