// What the inspector shows while no object is selected: the world, and how to start.
import { element } from '../dom.js';
import { grouped } from '../words/basic.js';
import { factList, heading, markOf, section, sourceView } from './facts.js';

/** @import { Access } from '../access.js' */
/** @import { Child } from '../dom.js' */
/** @import { WorldInfo } from '../detent.js' */

const FIRST_STEPS = [
    'Pick an object on the map or in the list.',
    'Press Play, or double-click the map, to walk in as an actor.',
    'Press + to add an actor, for a race or for what takes two.',
];

/** @type {(info: WorldInfo & {level?: string, revision?: number, closed?: boolean}, access: Access) => Child[]} */
export function overviewOf(
    { id, settings, blockers = [], public: shared, level, revision, closed },
    access,
) {
    const facts = {
        Level: level && `${level}, revision ${revision}`,
        Presses: closed && 'refused, as the world is closed',
        Clock: settings.clock ?? 'real',
        Scale: `${settings.unitsPerMeter ?? 100} to the metre`,
        Blockers: grouped(blockers.length),
    };
    const steps = access.isServer ? FIRST_STEPS : [FIRST_STEPS[0], access.limits];
    return [
        heading(markOf('layers'), id, 'world'),
        section('Settings', factList(facts)),
        section('Start here', ...steps.map((step) => element('p', 'step', step))),
        sourceView({ settings, public: shared }),
    ];
}
