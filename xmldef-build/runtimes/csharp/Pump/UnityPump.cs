#if UNITY_5_3_OR_NEWER
#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;
using UnityEngine;
using UnityEngine.LowLevel;

namespace Xmldef.Runtime
{
    /// <summary>Pumps every client in Unity, from the player loop, just before the scripts' <c>Update</c>. No scene owns it.</summary>
    internal sealed class DefaultPump
    {
        private static readonly List<XmldefClient> Clients = new List<XmldefClient>();
        /// <summary>A copy of <see cref="Clients"/> for one frame, in which callbacks may connect others.</summary>
        private static readonly List<XmldefClient> Pumped = new List<XmldefClient>();
        private static Thread? s_mainThread;

        private readonly XmldefClient _client;

        public DefaultPump(XmldefClient client, XmldefOptions options)
        {
            _client = client;
        }

        public static void Log(Exception error) => Debug.LogException(error);

        /// <summary>The next frame comes by itself.</summary>
        public void Wake() { }

        /// <summary>Is called when the client connects or closes.</summary>
        public void Start()
        {
            lock (Clients)
            {
                if (!Clients.Contains(_client)) Clients.Add(_client);
            }
            // Another package may have replaced the whole loop since we joined it.
            if (Thread.CurrentThread == s_mainThread) JoinPlayerLoop();
        }

        /// <summary>With domain reload turned off, this runs again on the same statics, so it adds nothing twice.</summary>
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        private static void Install()
        {
            s_mainThread = Thread.CurrentThread;
            JoinPlayerLoop();
            Application.quitting -= DropAll;
            Application.quitting += DropAll;
        }

#if UNITY_EDITOR
        [UnityEditor.InitializeOnLoadMethod]
        private static void InstallInEditor()
        {
            UnityEditor.AssemblyReloadEvents.beforeAssemblyReload += DropAll;
            UnityEditor.EditorApplication.playModeStateChanged += change =>
            {
                if (change == UnityEditor.PlayModeStateChange.EnteredEditMode) DropAll();
            };
            // Editor tools and edit-mode tests have no frames.
            UnityEditor.EditorApplication.update += () =>
            {
                if (!UnityEditor.EditorApplication.isPlaying) UpdateAll();
            };
        }
#endif

        private static void JoinPlayerLoop()
        {
            PlayerLoopSystem loop = PlayerLoop.GetCurrentPlayerLoop();
            int phase = Array.FindIndex(loop.subSystemList, system => system.type == typeof(UnityEngine.PlayerLoop.Update));
            var systems = new List<PlayerLoopSystem>(loop.subSystemList[phase].subSystemList);
            if (systems.Exists(system => system.type == typeof(DefaultPump))) return;
            systems.Insert(0, new PlayerLoopSystem { type = typeof(DefaultPump), updateDelegate = UpdateAll });
            loop.subSystemList[phase].subSystemList = systems.ToArray();
            PlayerLoop.SetPlayerLoop(loop);
        }

        private static void UpdateAll()
        {
            lock (Clients)
            {
                Clients.RemoveAll(client => client.IsFinished && client.Callbacks.IsEmpty);
                foreach (XmldefClient client in Clients) Pumped.Add(client);
            }
            foreach (XmldefClient client in Pumped)
            {
                try
                {
                    if (client.NeedsPump) client.Pump();
                }
                catch (Exception error)
                {
                    Log(error);
                }
            }
            Pumped.Clear();
        }

        /// <summary>No more frames will come, so no socket or thread may stay.</summary>
        private static void DropAll()
        {
            XmldefClient[] all;
            lock (Clients) all = Clients.ToArray();
            foreach (XmldefClient client in all) client.Drop();
        }
    }
}
#endif
