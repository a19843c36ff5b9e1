// Judges what callers, subscribers and a consumer saw against the log that survived.
import assert from 'node:assert/strict';

const show = JSON.stringify;
const stateOf = ({ value, phase, serial }) => ({ value, phase, serial });
const isGrant = ({ type, item }) => type === 'committed' && item !== undefined;

function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
    }
    return groups;
}

// Returns each object's states, where that of serial n is at index n.
function checkLog(log) {
    const states = new Map();
    const statesOf = (id) =>
        states.get(id) ?? states.set(id, [undefined, { value: 0, phase: 'idle', serial: 1 }]).get(id);
    log.forEach((event, index) => {
        assert.equal(event.seq, index + 1, `the log has a gap at ${show(event)}`);
        assert.ok(event.at >= (log[index - 1]?.at ?? 0), `time went back at ${show(event)}`);
        if (event.type === 'state') {
            const earlier = statesOf(event.object);
            const follows = event.serial === earlier.length && event.previous === earlier.at(-1).value;
            assert.ok(follows, `a state does not follow the one before: ${show(event)}`);
            earlier.push(stateOf(event));
        }
    });
    return statesOf;
}

function checkRuns(log) {
    for (const [actor, events] of groupBy(log.filter(({ run }) => run), (event) => event.actor)) {
        const types = events.map(({ type }) => type).filter((type) => type !== 'stage');
        const isOneRun =
            events.every(({ run }) => run === events[0].run) &&
            /^(committed|started,(committed|cancelled),ended)$/.test(types.join());
        assert.ok(isOneRun, `the press of ${actor} is not one run with one end: ${show(events)}`);
    }
    const commits = log.filter(({ type }) => type === 'committed');
    const runs = new Set(commits.map(({ run }) => run));
    assert.equal(runs.size, commits.length, 'a run id was used twice');
}

// A pickup counts its takes in its state word, so each take must show a count of its own.
function checkPickups({ log, finalObjects }) {
    const grants = groupBy(log.filter(isGrant), (event) => event.object);
    for (const { id, value } of finalObjects.filter(({ kind }) => kind === 'pickup')) {
        const counts = (grants.get(id) ?? []).map((event) => event.value >> 1);
        const lives = Array.from({ length: value >> 1 }, (_, index) => index + 1);
        assert.deepEqual(counts, lives, `${id} has not one winner in each life`);
        assert.ok(!id.startsWith('chest') || counts.length === 1, `${id} has not one winner`);
    }
}

function checkAnswers({ log, calls }) {
    const eventsOf = groupBy(log.filter(({ run }) => run), (event) => event.actor);
    const writes = calls.filter(({ op }) => op !== 'get');
    for (const [actor, own] of groupBy(writes, (call) => call.request.actor)) {
        const events = eventsOf.get(actor) ?? [];
        const effective = own.filter(({ answer }) => answer.outcome !== 'refused');
        assert.ok(effective.length || !events.length, `a refused press took effect: ${show(events)}`);
        for (const { answer } of effective) {
            const isLogged = events.some(
                ({ type, run }) => type === answer.outcome && run === (answer.run?.id ?? run),
            );
            assert.ok(isLogged, `an answer to ${actor} was undone: ${show(answer)}`);
        }
        for (const same of groupBy(effective, (call) => call.request.requestId).values()) {
            const isRepeated =
                same.every(({ answer }) => answer.outcome === same[0].answer.outcome) &&
                same.filter(({ answer }) => !answer.repeat).length <= 1;
            assert.ok(isRepeated, `a retry was taken for a new request: ${show(same)}`);
        }
        const winners = effective.filter(({ answer }) => answer.outcome === 'committed');
        const requests = new Set(winners.map(({ request }) => request.requestId));
        assert.ok(requests.size <= 1, `two requests committed one run: ${show(winners)}`);
    }
}

function checkSightings({ calls, sightings, finalObjects }, statesOf) {
    for (const { answer } of calls) {
        assert.ok(answer.object ?? answer.outcome, `an object was lost: ${show(answer)}`);
    }
    for (const seen of [...calls.flatMap(({ answer }) => answer.object ?? []), ...sightings]) {
        const logged = statesOf(seen.id)[seen.serial];
        assert.deepEqual(stateOf(seen), logged, `a state was seen and then undone: ${show(seen)}`);
    }
    for (const object of finalObjects) {
        const logged = statesOf(object.id).at(-1);
        assert.deepEqual(stateOf(object), logged, `${object.id} did not end as the log says`);
    }
}

// A call sees at least what any call saw that was answered before it was sent.
function checkRealTimeOrder(calls) {
    const moments = calls
        .filter(({ answer }) => answer.object)
        .flatMap((call) => [call.sentAt, call.answeredAt].map((at) => ({ at, call })))
        .sort((a, b) => a.at - b.at);
    const newest = new Map();
    for (const { at, call } of moments) {
        const { id, serial } = call.answer.object;
        const known = newest.get(id) ?? 0;
        if (at === call.sentAt) {
            assert.ok(serial >= known, `a call saw the past, after serial ${known}: ${show(call)}`);
        } else {
            newest.set(id, Math.max(known, serial));
        }
    }
}

function checkSubscribers({ log, subscribers }) {
    for (const { events, refusedCursors } of subscribers) {
        assert.deepEqual(refusedCursors, [], 'a subscriber could not resume');
        events.forEach((event, index) =>
            assert.deepEqual(event, log[index], `a subscriber left the log at ${show(event)}`),
        );
        assert.equal(events.length, log.length, 'a subscriber missed the end of the log');
    }
}

// Each delivery starts at the first grant that is not acknowledged, and skips none.
function checkConsumer({ log, consumer, backlog }) {
    const grants = log.filter(isGrant);
    assert.deepEqual(backlog, grants, 'a consumer that slept did not find every grant');
    let next = 0;
    for (const { delivered, acknowledgedSeq } of consumer) {
        if (delivered) {
            const due = grants.slice(next, next + delivered.length);
            assert.deepEqual(delivered, due, `the consumer was not given ${show(due)}`);
        }
        while (grants[next]?.seq <= acknowledgedSeq) {
            next++;
        }
    }
    assert.equal(next, grants.length, 'the consumer missed the last grants');
}

function checkSearches({ log, backlog, searches }) {
    assert.ok(searches.length, 'nothing was searched');
    for (const { filter, found } of searches) {
        const record = filter.item ? backlog : log.filter(({ type }) => type === 'committed');
        const due = record.filter((event) => Object.entries(filter).every(([key, value]) => event[key] === value));
        const stamped = due.reverse().map((event, index) => ({ ...event, world: 'game', unixMs: found[index]?.unixMs }));
        assert.deepEqual(found, stamped, `the search for ${show(filter)} differs from the record`);
    }
}

export function checkHistory(history, keepsTrail = true) {
    const statesOf = checkLog(history.log);
    checkRuns(history.log);
    checkPickups(history);
    checkAnswers(history);
    checkSightings(history, statesOf);
    checkRealTimeOrder(history.calls);
    checkSubscribers(history);
    checkConsumer(history);
    if (keepsTrail) {
        checkSearches(history);
    }
}
