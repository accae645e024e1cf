using System;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Reflection;
using System.Threading;
using System.Threading.Tasks;
using UnityEditor;
using UnityEngine.LowLevel;

/// <summary>Stands in for Unity: one main thread, its synchronization context, and frames of the player loop.</summary>
sealed class Engine : SynchronizationContext
{
    public static readonly TimeSpan Patience = TimeSpan.FromSeconds(60);

    static readonly ConcurrentQueue<Action> Posted = new ConcurrentQueue<Action>();
    static Thread s_mainThread;

    public static bool IsMainThread => Thread.CurrentThread == s_mainThread;

    public static void Start()
    {
        s_mainThread = Thread.CurrentThread;
        SetSynchronizationContext(new Engine());
        RunMarked(typeof(InitializeOnLoadMethodAttribute));
        EnterPlayMode();
    }

    /// <summary>With no domain reload, so the statics stay.</summary>
    public static void EnterPlayMode()
    {
        EditorApplication.isPlaying = true;
        RunMarked(typeof(UnityEngine.RuntimeInitializeOnLoadMethodAttribute));
    }

    public static void LeavePlayMode()
    {
        EditorApplication.isPlaying = false;
        EditorApplication.Announce(PlayModeStateChange.EnteredEditMode);
    }

    /// <summary>Runs one frame. An exception that was logged fails the test.</summary>
    public static void Frame()
    {
        if (EditorApplication.isPlaying) Run(PlayerLoop.GetCurrentPlayerLoop());
        EditorApplication.update();
        for (int left = Posted.Count; left > 0 && Posted.TryDequeue(out Action action); left--) action();
        if (UnityEngine.Debug.Logged.Count > 0) throw new Exception("an exception was logged", UnityEngine.Debug.Logged[0]);
    }

    public static void RunUntil(Func<bool> isDone)
    {
        var clock = Stopwatch.StartNew();
        for (int frames = 0; !isDone(); frames++)
        {
            if (clock.Elapsed > Patience) throw new TimeoutException();
            if (frames > 3) Thread.Sleep(1);
            Frame();
        }
    }

    public static void Await(Task task)
    {
        RunUntil(() => task.IsCompleted);
        task.GetAwaiter().GetResult();
    }

    public static T Await<T>(Task<T> task)
    {
        Await((Task)task);
        return task.Result;
    }

    public static T Failure<T>(Task task) where T : Exception => Check.Throws<T>(() => Await(task));

    public static async Task Until(Func<bool> isDone)
    {
        while (!isDone()) await Task.Yield();
    }

    public override void Post(SendOrPostCallback callback, object state) => Posted.Enqueue(() => callback(state));

    static void Run(PlayerLoopSystem system)
    {
        system.updateDelegate?.Invoke();
        for (int at = 0; at < system.subSystemList?.Length; at++) Run(system.subSystemList[at]);
    }

    static void RunMarked(Type attribute)
    {
        foreach (string runtime in new[] { "Xmldef.Runtime", "Tests.Web.Runtime" })
        {
            foreach (MethodInfo method in attribute.Assembly.GetType(runtime + ".DefaultPump").GetMethods(BindingFlags.Static | BindingFlags.NonPublic))
            {
                if (method.IsDefined(attribute, inherit: false)) method.Invoke(null, null);
            }
        }
    }
}
