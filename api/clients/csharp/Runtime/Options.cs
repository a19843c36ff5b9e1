using System;

namespace Detent
{
    /// <summary>How a <see cref="World"/> signs in, waits and retries.</summary>
    public sealed class Options
    {
        static readonly Random Jitter = new Random(Guid.NewGuid().GetHashCode());

        /// <summary>
        /// The key or a token. It is read before each request and each connection, so setting it
        /// renews one that expires.
        /// </summary>
        public string Token { get; set; }

        /// <summary>Subscribe to the binary stream, in which a change is a few bytes.</summary>
        public bool Binary { get; set; }

        /// <summary>Makes a transport for each world or service. A WebGL build has no default.</summary>
        public Func<ITransport> Transport { get; set; } = () =>
        {
#if UNITY_WEBGL && !UNITY_EDITOR
            throw new PlatformNotSupportedException("WebGL has no .NET sockets. Set Options.Transport.");
#else
            return new NetTransport();
#endif
        };

        /// <summary>For one attempt.</summary>
        public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>How long to go on trying a request. Keep it under the service's retry window.</summary>
        public TimeSpan RetryFor { get; set; } = TimeSpan.FromSeconds(30);

        public TimeSpan FirstBackoff { get; set; } = TimeSpan.FromMilliseconds(200);
        public TimeSpan LongestBackoff { get; set; } = TimeSpan.FromSeconds(5);

        /// <summary>How often to set the clock and test the stream.</summary>
        public TimeSpan Heartbeat { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>How often a guest renews its token, which lasts an hour.</summary>
        public TimeSpan GuestRenewal { get; set; } = TimeSpan.FromMinutes(10);

        // Half of it is random, so that clients that lost the service together return apart.
        internal TimeSpan Backoff(int failures, TimeSpan atLeast)
        {
            double whole = Math.Min(FirstBackoff.TotalMilliseconds * Math.Pow(2, failures),
                                    LongestBackoff.TotalMilliseconds);
            lock (Jitter)
            {
                double jittered = whole * (0.5 + Jitter.NextDouble() / 2);
                return TimeSpan.FromMilliseconds(Math.Max(jittered, atLeast.TotalMilliseconds));
            }
        }
    }
}
