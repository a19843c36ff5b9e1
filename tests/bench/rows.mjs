// The table. A line names the trials that it needs, and judges their medians.

export function rounded(value) {
    return Number(value.toPrecision(3)).toLocaleString('en', { maximumFractionDigits: 4 });
}

const perSecond = ({ rate }) => `${rounded(rate)}/s`;
const ms = (value) => `${rounded(value)} ms`;

const atLeast = (bound) => ({ target: `at least ${bound} ×`, holds: (ratio) => ratio >= bound });
const atMost = (bound) => ({ target: `at most ${bound} ×`, holds: (ratio) => ratio <= bound });

/** Compares one figure of two trials. With `lagMs`, subscribers must also have stayed within it. */
function ratio(row, work, needs, figure, unit, { target, holds }, lagMs) {
    const judge = (ours, other) => {
        const show = (trial) =>
            rounded(trial[figure]) + unit + (lagMs && trial.pushP99 ? ` (${ms(trial.pushP99)})` : '');
        const times = ours[figure] / other[figure];
        return {
            result: `${show(ours)} against ${show(other)}: ${times.toFixed(2)} ×`,
            isMet: holds(times) && !(ours.pushP99 > lagMs),
        };
    };
    return { row, work, needs, target: target + (lagMs ? `, within ${lagMs} ms` : ''), judge };
}

const faster = (row, work, needs, bound, lagMs) =>
    ratio(row, work, needs, 'rate', '/s', atLeast(bound), lagMs);

function under(row, work, trial, figure, unit, bound) {
    const judge = (ours) => ({ result: rounded(ours[figure]) + unit, isMet: ours[figure] <= bound });
    return { row, work, needs: [trial], target: `at most ${rounded(bound)}${unit}`, judge };
}

const shown = (row, work, trial, show) => ({
    row,
    work,
    needs: [trial],
    judge: (ours) => ({ result: show(ours) }),
});

const withLag = (trial) => `${perSecond(trial)} (${ms(trial.pushP99)})`;

const GREEDS = {
    group: '20,000 doors that each open their group',
    unread: '25 guests who never read their batches',
    uploads: '300 unfinished uploads',
    polls: '130 long polls',
    history: 'a player who reads all of history in a loop',
    timers: '2,000 toggles that blink every millisecond',
    receipts: 'a world that fills the receipts',
    matches: 'matches that are made and never deleted',
    deletes: 'the deletion of 39 busy worlds',
    export: 'exports of 200,000 objects',
    document: 'a document of 55 MiB',
    filters: 'presses under 1,000 different filters',
    teleports: 'a player who teleports between views of 10,000 objects, 60 times a second',
    joins: 'joins and lists of one object in 100,000',
};

const neighbour = ([name, greed]) =>
    ratio(
        `neighbour/${name}`,
        `p99 of a press at 1,000/s beside ${greed}, against alone`,
        [`neighbour/${name}`, 'neighbour/alone'],
        'answerP99',
        ' ms',
        atMost(3),
    );

function localFocus([language, name]) {
    const [large, small] = [`${language}Focus`, `${language}FocusSmall`];
    return [
        ratio('prompts', `A frame of local focus in ${name}, 100,000 objects against 1,000`, [large, small], 'us', ' µs', atMost(1.5)),
        under('prompts', 'The same among 100,000', large, 'us', ' µs', 200),
        under('prompts', 'Allocated in that frame', large, 'bytes', ' B', 0),
    ];
}

/** A screen gives no more than 60, so the rate is judged to the nearest frame. */
function frameRate(work, trial, bound) {
    const judge = ({ fps, frameMs, openMs }) => ({
        result: `${Math.round(fps)}/s, with ${ms(frameMs)} of script and drawing each; opens in ${ms(openMs)}`,
        isMet: Math.round(fps) >= bound,
    });
    return { row: 'console', work, needs: [trial], target: `at least ${bound}/s`, judge };
}

const SEARCHES = {
    rareMs: 'for the one that took an item',
    actorMs: "for an actor's latest 100",
    pairMs: 'for an actor and a seldom used object',
    timeMs: 'for the oldest 100 by time',
};

const search = ([figure, what]) =>
    ratio('audit', `Searching 10 million commits ${what}, against 1 million`, ['trailLong', 'trailShort'], figure, ' ms', atMost(2));

function againstEmbree(row, work, trial, bound) {
    const { judge, ...line } = ratio(row, work, [trial], 'ns', ' ns', atMost(bound));
    return { ...line, judge: (ours) => judge(ours, { ns: ours.embreeNs }) };
}

// prettier-ignore
export const lines = [
    faster('rest', 'REST presses, against Bun', ['rest', 'restBun'], 1.8),
    shown('rest', 'The same on bare epoll, with no disk', 'restBare', perSecond),
    faster('keyed', 'With a key and request ids for 10 s, against Bun with neither', ['keyed', 'restBun'], 1.6),
    faster('bulk', "Batches of 100, against Bun's REST", ['batches', 'restBun'], 16),
    faster('bulk', "Pipelined over sockets, against Bun's REST", ['pipelined', 'restBun'], 14),
    faster('audience', 'REST with 1,000 players in binary, against Bun', ['audienceBinary', 'audienceBun'], 5, 250),
    faster('audience', 'REST with 1,000 players in JSON, against Bun', ['audienceJson', 'audienceBun'], 6, 250),
    shown('audience', 'The same on bare epoll, with no disk', 'audienceBare', withLag),
    ratio('push', 'Press to push, p50, against Bun', ['push', 'pushBun'], 'pushP50', ' ms', atMost(1)),
    ratio('push', 'Press to push, p99, against Bun', ['push', 'pushBun'], 'pushP99', ' ms', atMost(1)),
    ratio('crowd', 'p99 of a press at 1,000/s, 10,000 binary subscribers against none', ['crowd', 'crowdNone'], 'answerP99', ' ms', atMost(3), 500),
    ratio('filters', 'CPU of a press, 1,000 filters that miss it against none', ['filters', 'filtersNone'], 'serverUs', ' µs', atMost(1.5)),
    ratio('filters', 'The same with 1,000 waiting long polls', ['polls', 'filtersNone'], 'serverUs', ' µs', atMost(1.5)),
    ratio('choosing', 'CPU of joining for 11 objects, among 100,000 against 1,000', ['join', 'joinSmall'], 'us', ' µs', atMost(1.5)),
    ratio('choosing', 'CPU of listing a tag of 10, among 100,000 against 1,000', ['list', 'listSmall'], 'us', ' µs', atMost(1.5)),
    ratio('players', 'CPU of a press, 500 players against 500 viewers, JSON', ['players', 'viewers'], 'serverUs', ' µs', atMost(1.5)),
    ratio('players', 'The same in batches of 100, binary', ['playersBatched', 'viewersBatched'], 'serverUs', ' µs', atMost(1.5)),
    ratio('views', 'Bytes of joining 100,000 doors with a view of 300, against a world of 300', ['joinView', 'joinWhole'], 'bytes', ' B', atMost(2)),
    ratio('views', 'The time of that', ['joinView', 'joinWhole'], 'ms', ' ms', atMost(2)),
    ratio('views', "The service's CPU for that", ['joinView', 'joinWhole'], 'us', ' µs', atMost(2)),
    ratio('views', 'CPU of a press, 1,000 walking players and 100,000 doors against 100 and 10,000', ['walkers', 'walkersFew'], 'us', ' µs', atMost(1.5)),
    shown('views', 'Among the 1,000', 'walkers', ({ seenBy, walkUs }) => `${rounded(seenBy)} see a press, and a walker costs ${rounded(walkUs)} µs a second`),
    ...Object.entries({ js: 'JavaScript', csharp: 'C#', c: 'C' }).flatMap(localFocus),
    frameRate('Frames with 10,000 objects', 'consoleObjects', 60),
    frameRate('Frames with a level of 200,000 triangles', 'consoleTriangles', 30),
    under('godot', "CPU of a frame in the Godot add-on, with 300 of 10,000 doors in view", 'godot', 'us', ' µs', 200),
    shown('godot', 'Its p50 and p99', 'godot', ({ p50Us, p99Us }) => `${rounded(p50Us)} µs and ${rounded(p99Us)} µs`),
    shown('godot', "Godot's own headless frame, which is taken off those", 'godot', ({ bareUs }) => `${rounded(bareUs)} µs`),
    ratio('matches', 'CPU of a match for a second, on an imported level against among bare doors', ['matches', 'matchesBare'], 'us', ' µs', atMost(2)),
    shown('capacity', 'Matches that one core holds with a p99 from press to push under 50 ms', 'matchCapacity', ({ count, p99, us, loadShare }) => `${count} (${ms(p99)}), with the service's core ${rounded((count * us) / 1e4)}% busy and the load's ${rounded(loadShare * 100)}%`),
    faster('worlds', '1,000 worlds of 100 doors, against one world', ['worlds', 'rest'], 0.85),
    shown('worlds', 'The same with 8 binary subscribers each', 'worldsWatched', withLag),
    ...Object.entries(GREEDS).map(neighbour),
    under('memory', 'Memory of a subscriber', 'subscriberMemory', 'bytes', ' B', 3000),
    under('memory', 'Memory of a door', 'loading', 'bytes', ' B', 256),
    under('memory', 'Memory of an idle world of 100 doors', 'worldMemory', 'bytes', ' B', 32000),
    under('core', 'Instructions of a door press, core alone', 'instructions', 'count', '', 1500),
    ratio('economy', 'Instructions of a purchase that rolls one of 20 drops, against a door press', ['purchase', 'instructions'], 'count', '', atMost(2)),
    shown('economy', 'The same with all 20 drops granted', 'purchaseOfAll', (trial) => rounded(trial.count)),
    ratio('economy', 'Instructions of a `where` over 10,000 doors, against 1,000', ['where', 'whereFew'], 'count', '', atMost(12)),
    ratio('economy', 'Instructions of a `pick` of half of them', ['pick', 'pickFew'], 'count', '', atMost(12)),
    ratio('growth', 'CPU of a batched press, 100,000 doors against 10,000', ['objectsMany', 'batches'], 'serverUs', ' µs', atMost(1.5)),
    ratio('growth', 'CPU of a delivered change, 10,000 subscribers against 1,000', ['crowd', 'crowdSmall'], 'deliveryNs', ' ns', atMost(1.5)),
    ratio('growth', 'CPU of a REST press, 1,000 worlds against 100', ['worlds', 'worldsFew'], 'serverUs', ' µs', atMost(1.5)),
    ratio('growth', 'CPU of a press in core, 100,000 timers against 10,000', ['timersMany', 'timersFew'], 'ns', ' ns', atMost(1.5)),
    ratio('focus', 'CPU of a focus call in core, 100,000 doors against 1,000', ['focus', 'focusSmall'], 'ns', ' ns', atMost(1.5)),
    ratio('focus', 'CPU of a pose update in core, 100,000 doors against 1,000', ['pose', 'poseSmall'], 'ns', ' ns', atMost(1.1)),
    ratio('loading', 'Loading 250,000 doors, against 25,000', ['loading', 'loadingSmall'], 'ms', ' ms', atMost(12)),
    shown('loading', 'The slowest press in another world meanwhile', 'loading', (trial) => ms(trial.answerMax)),
    ratio('meshes', 'CPU of a line of sight, 1,000,000 triangles against 100,000', ['sight', 'sightSmall'], 'ns', ' ns', atMost(2)),
    againstEmbree('meshes', 'The same among 1,000,000, against Embree', 'sight', 3),
    againstEmbree('meshes', 'The same among 100,000, against Embree', 'sightSmall', 3),
    under('meshes', 'Memory of a triangle', 'sight', 'bytes', ' B', 100),
    ratio('meshes', 'CPU of applying 1,000,000 triangles, against 100,000', ['sight', 'sightSmall'], 'applyMs', ' ms', atMost(13)),
    ratio('meshes', 'CPU of loading them from the log', ['sight', 'sightSmall'], 'loadMs', ' ms', atMost(13)),
    shown('meshes', 'CPU of the longest step in either, for 1,000,000', 'sight', (trial) => ms(trial.stepMs)),
    ratio('areas', 'CPU of a pose in core, among 10,000 areas against 1,000', ['areas', 'areasFew'], 'ns', ' ns', atMost(1.5)),
    under('areas', 'Logged by the poses that enter and leave nothing', 'areas', 'quietBytes', ' B', 0),
    ratio('movement', 'CPU of moving a parent in core, 1,000 children against 100', ['children', 'childrenFew'], 'ns', ' ns', atMost(13)),
    under('movement', 'Wake-ups in an hour in which 1,000 objects are moving', 'children', 'wakes', '', 0),
    under('movement', 'Logged meanwhile', 'children', 'quietBytes', ' B', 0),
    ratio('restart', 'Restart after 10 million presses, against 1 million', ['restartLong', 'restartShort'], 'ms', ' ms', atMost(2)),
    under('levels', 'Memory of a world from a level of 50,000 triangles', 'levelMeshes', 'bytes', ' B', 64000),
    under('levels', 'The same in the store', 'levelMeshes', 'diskBytes', ' B', 64000),
    ratio('levels', 'Uploading a match of 5,000 doors, against making it from a level', ['matchUploaded', 'matchFromLevel'], 'ms', ' ms', atLeast(3)),
    ratio('levels', 'A rollout to 5,000 worlds, against 500', ['rollout', 'rolloutFew'], 'ms', ' ms', atMost(12)),
    shown('levels', 'p99 and slowest press in another world meanwhile', 'rollout', (trial) => `${ms(trial.answerP99)}, ${ms(trial.answerMax)}`),
    faster('audit', 'REST presses with `auditMs`, against without', ['audited', 'rest'], 0.8),
    faster('audit', 'The same in 1,000 worlds', ['auditedWorlds', 'worlds'], 0.8),
    ...Object.entries(SEARCHES).map(search),
    shown('audit', 'Disk for each of 10 million commits', 'trailLong', (trial) => `${rounded(trial.bytes)} B`),
    shown('audit', 'The slowest press in another world while they are indexed', 'trailLong', (trial) => ms(trial.answerMax)),
    under('idle', 'Written to disk in 21 idle seconds', 'idle', 'diskBytes', ' B', 0),
    under('idle', 'Sent to 100 subscribers meanwhile, pings aside', 'idle', 'pushedBytes', ' B', 0),
    faster('postgres', 'REST presses on PostgreSQL, against SQLite', ['postgres', 'rest'], 0.5),
    ratio('postgres', "The nodes' CPU for a relayed press, against a local one", ['relayed', 'postgres'], 'serverUs', ' µs', atMost(2)),
];

/** The chart's groups of bars, by trial. */
export const chart = {
    'No subscribers': {
        pipelined: 'Detent, over sockets',
        batches: 'Detent, in batches',
        rest: 'Detent, REST',
        restBun: 'Bun, REST',
    },
    'REST with 1,000 subscribers': {
        audienceBinary: 'Detent, binary',
        audienceJson: 'Detent, JSON',
        audienceBun: 'Bun',
    },
};
