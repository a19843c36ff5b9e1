---@meta
-- The shapes that the library takes and gives. The service may add members to its own.

---What a game engine supplies. None of these functions may wait.
---@class detent.Host
---@field request fun(request: detent.HostRequest, respond: fun(response: detent.HostResponse))
---@field encode fun(value: table): string?
---@field decode fun(text: string): any
---@field now fun(): number Milliseconds since any moment.
---@field unixTime? fun(): number Seconds, which go on while the machine sleeps. The default is os.time.
---@field unique? fun(): string Up to 100 bytes that no other run of any game server will get.
---@field log? fun(text: string) The default is print.
---@field spawn? fun(work: function) Starts a thread at once, so that the game's callbacks may yield.
---@field convert? fun(value: any): table? Turns a type of the engine, such as a vector, into a table.
---@field waitMs? integer How long a poll may wait.
---@field longPolls? integer How many may wait at once, which leaves connections for writes.
---@field requestsPerMinute? number
---@field pageSize? integer The most objects, events or operations in one request or answer.

---@class detent.HostRequest
---@field method "GET"|"POST"|"DELETE"
---@field url string
---@field headers table<string, any>
---@field body? string
---@field token any Already in the headers if it is text.
---@field timeoutMs number

---@class detent.HostResponse
---@field status integer 0 if no whole answer came.
---@field body? string With status 0, the cause.
---@field headers? table<string, any>

---@class detent.Options
---@field token? any The key or a token, or a function that gives the current one.
---@field timeoutMs? number For one attempt.
---@field retryForMs? number Keep it under the service's retry window.

---A failure. A game's "no" is not one: it is an answer whose outcome is "refused".
---@class detent.Problem
---@field status integer The HTTP status, or 0 if no answer came.
---@field code string
---@field detail string
---@field pointer? string
---@field findings? table[]
---@field retryAfterMs? number
---@field outcomeUnknown? boolean The write may have happened.
---@field requestId? string Under which it can be repeated, within the retry window.

---@alias detent.Done fun(answer: table?, problem: detent.Problem?)
---@alias detent.Id string|integer
---@alias detent.Vector {x: number, y: number, z: number}
---@alias detent.Rotation {x: number, y: number, z: number, w: number}
---@alias detent.Frame {position: detent.Vector, rotation: detent.Rotation, from: detent.Frame?}
---@alias detent.Cause "snapshot"|"view"|"change"

---@class detent.State
---@field value integer
---@field phase string
---@field phaseStart integer
---@field phaseEnd integer
---@field serial integer

---@class detent.Entry: detent.State
---@field id string
---@field kind string
---@field position? detent.Vector
---@field rotation? detent.Rotation
---@field parent? string
---@field carrier? string
---@field [string] any

---@class detent.Event
---@field type string
---@field object? string
---@field run? string
---@field actor? string
---@field items? {item: string, count: integer}[]
---@field cost? {tag: string, count: integer}[]
---@field [string] any
