// One object: its live state, what can be done to it, and how it is defined.
import { decodeDoor } from '../detent.js';
import { button, byId, element, fill, setBadge, setText } from '../dom.js';
import { icon } from '../icons.js';
import { makePressable, patternText } from '../play/command-button.js';
import { coordinates, messageOf, seconds, statusText, titleOf, valueText } from '../wording.js';
import { factList, heading, section, sourceView } from './facts.js';
import { overviewOf } from './overview.js';

/** @import { Command, Details, Entry } from '../detent.js' */

/** @import { Player } from '../play/player.js' */
/** @import { Session } from '../session.js' */

const TICK_MS = 100;

/** @param {Entry} object */
function placeFacts({ position, facing, range, item, tags = [] }) {
    const chips = tags.map((tag) => element('span', 'chip', element('span', '', tag)));
    return {
        Position: position ? coordinates(position) : 'none',
        Facing: facing && coordinates(facing),
        Range: position && String(range),
        Item: item,
        Tags: chips.length > 0 && element('div', 'chips', ...chips),
    };
}

/**
 * The parts that follow the state. They are changed in place, so a click on them is never lost.
 * @param {Session} session
 * @param {Entry} object
 */
function liveParts(session, object) {
    const status = element('span', 'badge');
    const [value, phase, serial] = [element('span'), element('span'), element('span')];
    const runs = element('span', 'lines');
    /** @type {(() => void)[]} */
    const updates = [];

    /** @type {(field: string, isOn: () => boolean, turnOn: string, turnOff: string) => Node} */
    function setter(field, isOn, turnOn, turnOff) {
        const node = button('', () =>
            session.act({ op: 'set', object: object.id, [field]: !isOn() }),
        );
        updates.push(() => setText(node, isOn() ? turnOff : turnOn));
        return node;
    }

    const isDoor = object.kind === 'door';
    const setters = [
        isDoor && setter('open', () => decodeDoor(object.value).open, 'Open', 'Close'),
        isDoor && setter('locked', () => decodeDoor(object.value).locked, 'Lock', 'Unlock'),
        setter('enabled', () => object.phase !== 'disabled', 'Enable', 'Disable'),
    ];

    function update() {
        const left = object.phaseEnd ? `, ${seconds(session.mirror.countdown(object))} left` : '';
        const live = session.runs.on(object.id).map((run) => `${run.actor} · ${run.stage}`);
        setBadge(status, statusText(object));
        setText(value, [object.value, valueText(object)].filter((part) => part !== '').join(' · '));
        setText(phase, object.phase + left);
        setText(serial, String(object.serial));
        setText(runs, live.join('\n') || 'none');
        for (const refresh of updates) refresh();
    }

    const facts = { Value: value, Phase: phase, Serial: serial, Runs: runs };
    return { status, setters, facts, update };
}

/**
 * @param {Player} player
 * @param {Details} details
 */
function definitionSections(player, details) {
    /** @param {Command} command */
    function row(command) {
        const hint = [command.id, patternText(command)].filter(Boolean).join(' · ');
        const node = element(
            'button',
            'command',
            element('b', '', command.prompt),
            element('small', '', hint),
        );
        makePressable(node, player, () => player.press(details.id, command));
        return node;
    }
    const points = (details.points ?? []).map(({ id, position }) =>
        button('', () => player.visit(details, position), id),
    );

    return [
        section('Press a command', ...details.commands.map(row)),
        points.length > 0 && section('Go to a point', element('div', 'points', ...points)),
        sourceView(details),
    ];
}

/**
 * @param {Session} session
 * @param {Player} player
 */
export function mountInspector(session, player) {
    const root = byId('inspector');
    /** @type {Entry | undefined} */
    let shown;
    let update = () => {};

    /** @param {Entry} object */
    async function show(object) {
        const live = liveParts(session, object);
        const mark = element('span', 'mark', icon(object.kind));
        mark.dataset.kind = object.kind;

        const { position } = object;
        const visitor = position && button('', () => player.visit(object, position), 'Go to');
        const definition = element('div');
        fill(
            root,
            heading(mark, titleOf(object), `${object.kind} · ${object.id}`, live.status),
            element('div', 'buttons', ...live.setters, visitor),
            section('State', factList({ ...live.facts, ...placeFacts(object) })),
            definition,
        );
        update = live.update;
        update();
        try {
            fill(definition, ...definitionSections(player, await session.world.get(object.id)));
        } catch (error) {
            fill(definition, element('p', 'error', messageOf(error)));
        }
    }

    function refresh() {
        const object = session.mirror.objects.get(session.selected ?? '');
        // The mirror replaces an entry only when the object is defined anew.
        if (object && object !== shown) void show(object);
        else if (object) update();
        else if (shown) showOverview();
        shown = object;
    }

    function showOverview() {
        if (session.info) fill(root, ...overviewOf(session.info));
    }

    session.on('select', refresh);
    session.on('change', refresh);
    session.on('info', () => shown || showOverview());
    setInterval(() => shown?.phaseEnd && update(), TICK_MS);
}
