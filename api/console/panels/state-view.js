// The parts of the inspector that follow an object's state, and the buttons that write it. They
// are changed in place, so a click on them is never lost.
import { decodeDoor } from '../detent.js';
import { button, element, setBadge, setText } from '../dom.js';
import { coordinates, dotted, duration, statusText, valueText } from '../words/basic.js';
import { tradeText } from '../words/events.js';
import { momentText } from './event-log.js';

/** @import { Entry } from '../detent.js' */
/** @import { Journal } from '../journal.js' */
/** @import { Session } from '../session.js' */

/** @type {(session: Session, object: Entry) => HTMLElement} */
function stockForm(session, { id }) {
    const input = Object.assign(element('input'), {
        type: 'number',
        required: true,
        placeholder: 'New value',
        ariaLabel: 'New value',
    });
    const form = element('form', 'buttons', input, element('button', '', 'Set'));
    form.addEventListener('submit', (event) => {
        event.preventDefault();
        void session.act({ op: 'set', object: id, value: input.valueAsNumber });
        input.value = '';
        input.blur();
    });
    return form;
}

/** @type {(session: Session, journal: Journal, object: Entry) => Record<string, string>} */
function factsOf(session, journal, object) {
    const { mirror, runs } = session;
    const location = mirror.locate(object);
    const meaning = object.kind !== 'counter' && valueText(object);
    const last = journal.lastCommitOf(object.id);
    return {
        Value: dotted(`${object.value}`, meaning),
        Phase:
            object.phase + (object.phaseEnd ? `, ${duration(mirror.countdown(object))} left` : ''),
        Serial: `${object.serial}`,
        Runs:
            runs
                .on(object.id)
                .map((run) => dotted(run.actor, run.stage, run.point))
                .join('\n') || 'none',
        'Last use': last
            ? dotted(
                  momentText(session, last.at),
                  last.participants?.join(' + ') ?? last.actor,
                  tradeText(last),
              )
            : 'none in the log',
        Position: location
            ? dotted(
                  location.carrier
                      ? `carried by ${location.carrier}`
                      : coordinates(location.position),
                  location.restsAt > session.now && 'moving',
                  object.parent && `on ${object.parent}`,
              )
            : 'none',
    };
}

/**
 * @param {Session} session
 * @param {Journal} journal
 * @param {Entry} object
 */
export function stateView(session, journal, object) {
    const status = element('span', 'badge');
    const facts = Object.fromEntries(
        Object.keys(factsOf(session, journal, object)).map((name) => [
            name,
            element('span', 'lines'),
        ]),
    );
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

    function update() {
        setBadge(status, statusText(object));
        for (const [name, text] of Object.entries(factsOf(session, journal, object))) {
            setText(facts[name], text);
        }
        for (const refresh of updates) refresh();
    }

    const [isDoor, mayWrite] = [object.kind === 'door', session.access.isServer];
    const setters = [
        isDoor && setter('open', () => decodeDoor(object.value).open, 'Open', 'Close'),
        isDoor && setter('locked', () => decodeDoor(object.value).locked, 'Lock', 'Unlock'),
        setter('enabled', () => object.phase !== 'disabled', 'Enable', 'Disable'),
    ];
    const stock = mayWrite && object.kind === 'counter' && stockForm(session, object);
    update();
    return { status, setters: mayWrite ? setters : [], stock, facts, update };
}
