// The parts of the inspector that say how an object is defined, and press its commands.
import { button, element } from '../dom.js';
import { makePressable } from '../play/pressing.js';
import { partsOf } from '../wiring.js';
import { coordinates, dotted, grouped } from '../words/basic.js';
import { demandsText, lootLines } from '../words/rules.js';
import { factList, section } from './facts.js';

/** @import { Command, Details } from '../definitions.js' */
/** @import { Sprite } from '../level/sprite.js' */
/** @import { Cast } from '../play/cast.js' */
/** @import { Session } from '../session.js' */

/** @param {Details} details */
function factsOf({ position, facing, range, item, area, min = 0, max, tags = [], public: shared }) {
    const chips = tags.map((tag) => element('span', 'chip', element('span', '', tag)));
    return {
        Facing: facing && coordinates(facing),
        Range: position && String(range),
        Area:
            area &&
            (area.size ? `box of ${coordinates(area.size)}` : `ball of radius ${area.radius}`),
        Bounds: max !== undefined && `${grouped(min)} to ${grouped(max)}`,
        Item: item,
        Tags: chips.length > 0 && element('div', 'chips', ...chips),
        Public: shared !== undefined && JSON.stringify(shared).slice(0, 300),
    };
}

/**
 * A player cannot read conditions, but its surface says which commands want a code.
 * @type {(session: Session, details: Details) => Promise<(command: Command) => boolean>}
 */
async function codeTest({ access, world }, details) {
    const surface = access.actor
        ? await world.surface(details.id).catch(() => undefined)
        : undefined;
    return ({ id, requires }) =>
        [details.requires, requires].flatMap(partsOf).some(({ input }) => input !== undefined) ||
        Boolean(surface?.commands.find((one) => one.id === id)?.needsInput);
}

/**
 * @param {Session} session
 * @param {Cast} cast
 * @param {Details} details
 * @param {Sprite | undefined} sprite
 */
export async function definitionView(session, cast, details, sprite) {
    const wantsCode = await codeTest(session, details);
    const { mayPlay, isServer } = session.access;

    /** @param {Command} command */
    function row(command) {
        const needsInput = wantsCode(command);
        const hint = dotted(command.id, demandsText({ ...command, needsInput }));
        const node = element(
            'button',
            'command',
            element('b', '', command.prompt),
            element('small', '', hint),
        );
        node.disabled = !mayPlay;
        makePressable(node, cast, () => ({ object: details.id, command: command.id, needsInput }));
        const loot =
            command.loot &&
            element('p', 'loot lines', `Grants:\n${lootLines(command.loot).join('\n')}`);
        return element('div', '', node, loot);
    }
    // The entry's points follow a move. It lacks them only if they are very many.
    const pointAt = (/** @type {number} */ index) =>
        (sprite?.object.points ?? details.points ?? [])[index];
    const points = (details.points ?? []).map(({ id }, index) =>
        button(
            '',
            () => sprite && cast.active.visit(sprite, sprite.spotOf(pointAt(index).position)),
            id,
        ),
    );
    const listens = isServer && details.effects?.some(({ on }) => on === 'fired');
    const firer =
        listens &&
        button(
            '',
            () => session.act({ op: 'fire', object: details.id, actor: cast.active.actor }),
            'Fire',
        );
    const facts = factList(factsOf(details));
    return {
        actions: [
            (details.commands.length > 0 || listens) &&
                section(
                    mayPlay ? 'Press a command' : 'Commands',
                    ...details.commands.map(row),
                    firer,
                ),
            mayPlay &&
                points.length > 0 &&
                section('Go to a point', element('div', 'points', ...points)),
        ],
        facts: facts.childElementCount > 0 && section('Definition', facts),
    };
}
