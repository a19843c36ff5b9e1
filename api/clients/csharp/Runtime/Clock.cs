using System;
using System.Diagnostics;

namespace Detent
{
    /// <summary>Estimates world time. Local times are milliseconds on <see cref="LocalMs"/>.</summary>
    public sealed class Clock
    {
        static readonly Stopwatch Steady = Stopwatch.StartNew();

        // World time minus local time; for a manual clock, world time.
        double? offset;
        double bestTripMs = double.PositiveInfinity;

        public static double LocalMs => Steady.Elapsed.TotalMilliseconds;

        /// <summary>A manual clock stands still between messages.</summary>
        public bool IsManual { get; private set; }

        /// <summary>World time, or null before the first sample.</summary>
        public double? Now => At(LocalMs);

        public double? At(double localMs) => IsManual ? offset : offset + localMs;

        internal void Reset(bool isManual)
        {
            IsManual = isManual;
            offset = null;
            bestTripMs = double.PositiveInfinity;
        }

        // A pushed time only proves that the world has got at least this far.
        internal void Observe(double worldMs, double receivedMs)
        {
            double least = IsManual ? worldMs : worldMs - receivedMs;
            offset = Math.Max(offset ?? least, least);
        }

        // The quickest round trip wins, until a later one proves that the clocks drifted.
        internal void Sample(double worldMs, double sentMs, double receivedMs)
        {
            if (IsManual)
            {
                Observe(worldMs, receivedMs);
                return;
            }
            double least = worldMs - receivedMs;
            double most = worldMs - sentMs;
            if (offset >= least && offset <= most && receivedMs - sentMs > bestTripMs) return;
            offset = (least + most) / 2;
            bestTripMs = receivedMs - sentMs;
        }
    }
}
