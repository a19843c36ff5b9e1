using System;

namespace Detent
{
    /// <summary>
    /// All that the client asks of the network. Nothing else in it starts a thread or waits, so a
    /// host with neither threads nor .NET's sockets, such as WebGL, need only replace this. The
    /// client calls it on the game's thread, where it must not block. It may call back on any.
    /// </summary>
    public interface ITransport : IDisposable
    {
        /// <summary>Makes one attempt, and calls <paramref name="done"/> once, whatever happens.</summary>
        void Send(HttpCall call, Action<HttpReply> done);

        /// <summary>
        /// Starts to open a WebSocket. The token may be null. Send it as a bearer token, or where
        /// headers cannot be set, as <c>token</c> in the query.
        /// </summary>
        ISocket Open(string url, string protocol, string token, ISocketListener listener);
    }

    /// <summary>Disposing of it drops the connection.</summary>
    public interface ISocket : IDisposable
    {
        /// <summary>Queues a text message. It is called only after a message has come.</summary>
        void Send(string text);
    }

    /// <summary>Takes a socket's whole messages, in order.</summary>
    public interface ISocketListener
    {
        /// <summary>False while the game is behind. A transport that can stop reading should.</summary>
        bool HasRoom { get; }

        void Receive(string text);
        void Receive(byte[] bytes);

        /// <summary>The socket closed, or never opened. The code is 0 if there is none.</summary>
        void Close(int code, string detail = null);
    }

    public sealed class HttpCall
    {
        public string Method, Url;
        /// <summary>JSON, or null.</summary>
        public string Body;
        /// <summary>A bearer token, or null.</summary>
        public string Token;
        public TimeSpan Timeout;
    }

    public sealed class HttpReply
    {
        /// <summary>0 if no answer came. The body then says why.</summary>
        public int Status;
        public string Body;
        /// <summary>The headers of these names, or null.</summary>
        public string RetryAfter, ETag;
    }
}
