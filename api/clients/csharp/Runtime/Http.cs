using System;
using System.Net.Http;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Detent
{
    // One attempt at a request. It never throws: every failure becomes the answer's problem.
    sealed class Http : IDisposable
    {
        readonly HttpClient client = new HttpClient { Timeout = Timeout.InfiniteTimeSpan };
        readonly Options options;

        public Http(Options options) { this.options = options; }

        public void Dispose() => client.Dispose();

        // A GET if there is no body, and otherwise a POST.
        public async Task<Answer> SendAsync(string url, string body)
        {
            try
            {
                using (var patience = new CancellationTokenSource(options.Timeout))
                using (HttpRequestMessage request = Describe(url, body))
                using (var response = await client.SendAsync(request, patience.Token).ConfigureAwait(false))
                {
                    byte[] bytes = await response.Content.ReadAsByteArrayAsync().ConfigureAwait(false);
                    return Read(response, Encoding.UTF8.GetString(bytes));
                }
            }
            catch (Exception failure) // Each runtime has its own exceptions for a broken link.
            {
                string detail = $"No answer from {url}: {failure.GetBaseException().Message}";
                return new Answer(default(Json), new Problem(0, "no_answer", detail), null);
            }
        }

        HttpRequestMessage Describe(string url, string body)
        {
            var request = new HttpRequestMessage(body == null ? HttpMethod.Get : HttpMethod.Post, url);
            string token = options.Token;
            request.Headers.ExpectContinue = false;
            if (!string.IsNullOrEmpty(token)) request.Headers.Add("Authorization", "Bearer " + token);
            if (body != null) request.Content = new StringContent(body, Encoding.UTF8, "application/json");
            return request;
        }

        static Answer Read(HttpResponseMessage response, string text)
        {
            var json = default(Json);
            try { json = Json.Parse(text); }
            catch (FormatException) { /* A proxy's page; its status still says whether to retry. */ }
            if (response.IsSuccessStatusCode && json.Exists) return new Answer(json, null, null);
            var problem = new Problem((int)response.StatusCode, json);
            problem.RetryAfter = response.Headers.RetryAfter?.Delta ?? problem.RetryAfter;
            return new Answer(json, problem, null);
        }
    }
}
