// What the inspector shows while no object is selected: the world, and how to start.
import { element } from '../dom.js';
import { icon } from '../icons.js';
import { grouped } from '../wording.js';
import { factList, heading, section, sourceView } from './facts.js';

/** @import { WorldInfo } from '../detent.js' */

const FIRST_STEPS = [
    'Pick an object on the map or in the list.',
    'Press Play, or double-click the map, to walk in as an actor.',
    'Open a second window to race it.',
];

/** @param {WorldInfo} info */
export function overviewOf({ id, settings, blockers = [], public: shared }) {
    const mark = element('span', 'mark', icon('fit'));
    mark.dataset.tone = 'info';
    const facts = {
        Clock: settings.clock ?? 'real',
        Scale: `${settings.unitsPerMeter ?? 100} to the metre`,
        Blockers: grouped(blockers.length),
    };
    return [
        heading(mark, id, 'world'),
        section('Settings', factList(facts)),
        section('Start here', ...FIRST_STEPS.map((step) => element('p', 'step', step))),
        sourceView({ settings, public: shared }),
    ];
}
