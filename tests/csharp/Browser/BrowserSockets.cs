using System;

namespace Tests.Web.Runtime
{
    /// <summary>Stands in for the imports of the .jslib: each call is a line to page.mjs, which makes it in Chromium.</summary>
    internal static class BrowserSockets
    {
        public static int XmldefSocketOpen(string url) => int.Parse(Call($"XmldefSocketOpen {url}")[0]);

        public static void XmldefSocketSend(int handle, byte[] bytes, int offset, int count) =>
            Call($"XmldefSocketSend {handle} {offset} {count} {Convert.ToBase64String(bytes, offset, count)}");

        public static int XmldefSocketIsReady(int handle) => int.Parse(Call($"XmldefSocketIsReady {handle}")[0]);

        public static int XmldefSocketReceive(int handle, byte[] bytes, int offset, int count)
        {
            string[] answer = Call($"XmldefSocketReceive {handle} {offset} {count}");
            Convert.FromBase64String(answer[1]).CopyTo(bytes, offset);
            return int.Parse(answer[0]);
        }

        public static void XmldefSocketClose(int handle) => Call($"XmldefSocketClose {handle}");

        static string[] Call(string call)
        {
            Console.WriteLine(call);
            return Console.ReadLine().Split(' ');
        }
    }
}
