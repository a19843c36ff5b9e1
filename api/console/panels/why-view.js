// The parts of the inspector that answer "why": what an object is wired to, and why it has no prompt.
import { button, element, fill } from '../dom.js';
import { messageOf, rounded, titleOf } from '../words/basic.js';
import { section } from './facts.js';

/** @import { Entry } from '../detent.js' */
/** @import { Child } from '../dom.js' */
/** @import { Player } from '../play/player.js' */
/** @import { Session } from '../session.js' */
/** @import { Wire, Wiring } from '../wiring.js' */

/** @typedef {{object: string, point?: string, verdict: string, distance: number, angle: number}} Candidate */

const LINKS_MOST = 12;

/** @type {Record<string, (candidate: Candidate, object: Entry) => string>} */
const VERDICTS = {
    focus: () => 'The service would make it the focus.',
    no_pose: () => 'The service knows no pose of this actor.',
    no_position: () => 'It has no position. Press it from here.',
    disabled: () => 'It is disabled, latched or taken.',
    out_of_radius: ({ distance }) =>
        `It is ${rounded(distance, 1)} away, beyond the radius that is searched.`,
    out_of_cone: ({ angle }) => `It is ${rounded(angle, 0)}° off the direction of view.`,
    too_many: () => 'Nearer objects have filled maxCandidates.',
    out_of_range: ({ distance }, { range }) =>
        `It is ${rounded(distance, 1)} from the eye, and its range is ${range}.`,
    no_command: () => 'Each of its commands here is hidden or disabled.',
    no_line_of_sight: () => 'A blocker is in the way.',
    pending: () => 'Its line of sight is still to be traced.',
    held_back: () => 'The present focus is being kept.',
    outranked: () => 'Another object ranks higher.',
};

/** @type {(session: Session, wiring: Wiring, reveal: (id: string) => void) => Child[]} */
export function wiringView(session, wiring, reveal) {
    const { selected, mirror, access } = session;
    if (!access.isServer) {
        return [
            section(
                'Why did that happen?',
                element('p', 'step', 'Only a server may read effects and conditions.'),
            ),
        ];
    }

    /** @param {string} id */
    function link(id) {
        const object = mirror.objects.get(id);
        return object
            ? button('link', () => reveal(id), titleOf(object))
            : element('span', 'error', `${id} is missing`);
    }

    /** @param {Wire} wire */
    function item({ owner, text, causes, targets, isCondition }) {
        const others = [...causes, ...targets].filter((id) => id !== selected);
        const links = element(
            'span',
            'links',
            ...others.slice(0, LINKS_MOST).map(link),
            others.length > LINKS_MOST && `and ${others.length - LINKS_MOST} more`,
        );
        const parts =
            owner === selected ? [element('p', '', text), links] : [links, element('p', '', text)];
        return element('li', isCondition ? 'condition' : 'effect', ...parts);
    }

    /** @type {(title: string, wires: Wire[]) => Child[]} */
    const group = (title, wires) =>
        wires.length > 0
            ? [element('h4', '', title), element('ol', 'wires', ...wires.map(item))]
            : [];
    const { wires, status } = wiring;
    const ending = {
        whole: wires.length === 0 && element('p', 'step', 'No effect or condition involves it.'),
        reading: element('p', 'step', 'Reading the other objects'),
        unasked: button('', () => wiring.searchAll(), 'Find what else names it'),
    };
    return [
        section(
            'Why did that happen?',
            ...group(
                'Its own rules',
                wires.filter(({ owner }) => owner === selected),
            ),
            ...group(
                'What leads to it',
                wires.filter(({ owner, causes }) => owner !== selected && causes.includes(owner)),
            ),
            ...group(
                'What depends on it',
                wires.filter(({ owner, causes }) => owner !== selected && !causes.includes(owner)),
            ),
            ending[status],
        ),
    ];
}

/** @type {(session: Session, player: Player, object: Entry) => Promise<Child[]>} */
async function reasonsFor({ world, access }, { actor, sight }, object) {
    if (object.kind === 'zone' || object.touch) return ['Nobody presses it. Walk into its area.'];
    if (object.carrier) return [`${object.carrier} carries it.`];
    if (!access.isServer) return ['Only a server may ask the service.'];
    const candidates = [object.id, ...(sight.object ? [sight.object.id] : [])];
    try {
        const { explain } = await world.call({ op: 'focus', actor, candidates, explain: true });
        /** @type {Candidate[]} */
        const own = explain.candidates.filter(
            (/** @type {Candidate} */ one) => one.object === object.id,
        );
        return own.flatMap((one) => [
            `${one.point ? `At ${one.point}: ` : ''}${VERDICTS[one.verdict]?.(one, object) ?? ''} `,
            element('code', '', one.verdict),
            '\n',
        ]);
    } catch (error) {
        return [messageOf(error)];
    }
}

/** @type {(session: Session, object: Entry) => {node: HTMLElement, update(player: Player): Promise<void>}} */
export function missingPromptView(session, object) {
    const reasons = element('p', 'step lines');
    const node = Object.assign(section('Why is there no prompt?', reasons), {
        id: 'no-prompt',
        hidden: true,
    });
    let isAsking = false;

    /** @param {Player} player */
    async function update(player) {
        const isMissing = () => player.isPlaying && player.sight.object?.id !== object.id;
        if (isAsking) return;
        isAsking = true;
        const fresh = element(
            'p',
            '',
            ...(isMissing() ? await reasonsFor(session, player, object) : []),
        );
        isAsking = false;
        node.hidden = !isMissing() || !fresh.textContent;
        if (fresh.textContent !== reasons.textContent) fill(reasons, ...fresh.childNodes);
    }
    return { node, update };
}
