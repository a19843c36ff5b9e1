// An imitation of what the sample uses of Unity, and of the loop that calls it.
// Arguments: the service, and a world with a door.
using System;
using System.Reflection;
using System.Threading;

namespace UnityEngine
{
    // Only turns about the vertical.
    public struct Quaternion
    {
        public float Degrees;

        public static Quaternion Euler(float x, float y, float z) => new Quaternion { Degrees = y };

        public static Quaternion RotateTowards(Quaternion from, Quaternion to, float most) =>
            Euler(0, Math.Max(from.Degrees - most, Math.Min(to.Degrees, from.Degrees + most)), 0);
    }

    public class Transform { public Quaternion localRotation; }
    public class MonoBehaviour { public readonly Transform transform = new Transform(); }
    public static class Time { public const float deltaTime = 0.1f; }
    public static class Debug { public static void Log(object message) => Console.WriteLine(message); }

    static class Player
    {
        static void Main(string[] arguments)
        {
            var door = new DetentDoor { serviceUrl = arguments[0], worldId = arguments[1] };
            Action<string> send = message =>
                door.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(door, null);
            send("OnEnable");
            // A click before the snapshot has come does nothing.
            for (; door.transform.localRotation.Degrees < 90; Thread.Sleep(10))
            {
                if (door.transform.localRotation.Degrees == 0) send("OnMouseDown");
                send("Update");
            }
            Console.WriteLine("swung");
            Console.ReadLine();
            send("OnDisable");
        }
    }
}
