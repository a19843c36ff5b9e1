namespace Detent
{
    /// <summary>Decodes a door's state word.</summary>
    public static class Door
    {
        public static bool IsOpen(int value) => (value & 1) != 0;
        public static bool IsLocked(int value) => (value & 2) != 0;
    }

    /// <summary>Decodes a lever's state word.</summary>
    public static class Lever
    {
        /// <summary>From 0, or -1 if the word is not one of the lever's positions.</summary>
        public static int Position(int value, int positions) =>
            value >= 0 && value < positions ? value : -1;
    }

    /// <summary>Decodes a pickup's state word.</summary>
    public static class Pickup
    {
        public static bool IsTaken(int value) => (value & 1) != 0;
        public static int Count(int value) => (value & int.MaxValue) >> 1;
    }
}
