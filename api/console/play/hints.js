// What the avatar needs to be told when there is no prompt to say it.
import { button, byId, element, fill, setText } from '../dom.js';
import { titleOf } from '../words/basic.js';

/** @import { Scene } from '../level/scene.js' */
/** @import { Session } from '../session.js' */
/** @import { Cast } from './cast.js' */

/** @type {(session: Session, scene: Scene, cast: Cast) => void} */
export function mountHints(session, scene, cast) {
    const { access, definitions } = session;
    /** @type {unknown} */
    let shown;

    /** An object that is used at its points has no prompt at its middle. */
    function showPoints() {
        const { sight, run } = cast.active;
        const [nearest] = sight.object || run ? [] : sight.visible;
        const [details, sprite] = [definitions.of(nearest), scene.sprites.get(nearest?.id ?? '')];
        if (nearest) definitions.want([nearest]);
        if (details === shown) return;
        shown = details;
        byId('hint').hidden = !details?.points;
        if (!details?.points || !sprite) return;
        const needed = Math.max(
            ...details.commands.map(({ coop }) => (coop ? (coop.min ?? 2) : 0)),
        );
        const visitors = (sprite.object.points ?? details.points).map(({ id, position }) =>
            button('', () => cast.active.visit(sprite, sprite.spotOf(position)), id),
        );
        const text = `${titleOf(details)} is used at its points.${needed > 1 ? ` ${needed} actors must hold at once.` : ''}`;
        fill(byId('hint'), element('p', '', text), element('div', 'points', ...visitors));
    }

    function showRole() {
        const isUnbelieved = access.actor && !session.info?.settings.trustPlayerPose;
        const poses =
            'This world takes poses only from a server, so presses are judged from where the game last put you.';
        byId('role-note').hidden = access.mayPlay && !(isUnbelieved && cast.active.isPlaying);
        setText(byId('role-note'), access.mayPlay ? poses : access.limits);
    }

    cast.on('sight', showPoints);
    session.on('change', showPoints);
    definitions.on('news', showPoints);
    cast.on('roster', showRole);
    session.on('info', showRole);
}
