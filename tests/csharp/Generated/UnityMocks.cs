// As much of Unity's API as the run time uses, with Unity's signatures. `Engine` in the testee drives it.
#pragma warning disable 1591
using System;
using System.Collections.Generic;

namespace UnityEngine
{
    public enum RuntimeInitializeLoadType { AfterSceneLoad, BeforeSceneLoad, AfterAssembliesLoaded, BeforeSplashScreen, SubsystemRegistration }

    [AttributeUsage(AttributeTargets.Method)]
    public sealed class RuntimeInitializeOnLoadMethodAttribute : Attribute
    {
        public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType loadType) { }
    }

    public static class Debug
    {
        public static readonly List<Exception> Logged = new List<Exception>();

        public static void LogException(Exception exception) => Logged.Add(exception);
    }

    public static class Application
    {
        public static event Action quitting;

        public static void Quit() => quitting?.Invoke();
    }
}

namespace UnityEngine.PlayerLoop
{
    public struct EarlyUpdate { }

    public struct Update
    {
        public struct ScriptRunBehaviourUpdate { }
    }
}

namespace UnityEngine.LowLevel
{
    public struct PlayerLoopSystem
    {
        public Type type;
        public PlayerLoopSystem[] subSystemList;
        public UpdateFunction updateDelegate;

        public delegate void UpdateFunction();
    }

    public class PlayerLoop
    {
        static PlayerLoopSystem s_current = GetDefaultPlayerLoop();

        public static PlayerLoopSystem GetDefaultPlayerLoop()
        {
            var scripts = new PlayerLoopSystem { type = typeof(UnityEngine.PlayerLoop.Update.ScriptRunBehaviourUpdate) };
            var update = new PlayerLoopSystem { type = typeof(UnityEngine.PlayerLoop.Update), subSystemList = new[] { scripts } };
            var early = new PlayerLoopSystem { type = typeof(UnityEngine.PlayerLoop.EarlyUpdate) };
            return new PlayerLoopSystem { subSystemList = new[] { early, update } };
        }

        public static PlayerLoopSystem GetCurrentPlayerLoop() => Copy(s_current);

        public static void SetPlayerLoop(PlayerLoopSystem loop) => s_current = Copy(loop);

        static PlayerLoopSystem Copy(PlayerLoopSystem system)
        {
            system.subSystemList = (PlayerLoopSystem[])system.subSystemList?.Clone();
            for (int at = 0; at < system.subSystemList?.Length; at++) system.subSystemList[at] = Copy(system.subSystemList[at]);
            return system;
        }
    }
}

namespace UnityEditor
{
    public enum PlayModeStateChange { EnteredEditMode, ExitingEditMode, EnteredPlayMode, ExitingPlayMode }

    [AttributeUsage(AttributeTargets.Method)]
    public sealed class InitializeOnLoadMethodAttribute : Attribute { }

    public static class AssemblyReloadEvents
    {
        public delegate void AssemblyReloadCallback();

        public static event AssemblyReloadCallback beforeAssemblyReload;

        public static void Reload() => beforeAssemblyReload?.Invoke();
    }

    public static class EditorApplication
    {
        public static CallbackFunction update;

        public delegate void CallbackFunction();

        public static event Action<PlayModeStateChange> playModeStateChanged;

        public static bool isPlaying { get; set; }

        public static void Announce(PlayModeStateChange change) => playModeStateChanged?.Invoke(change);
    }
}
