// The actors' bar over the map: the name, Play, and a button for each actor.
import { button, byId, element, fill, find, onSubmit, setLabel } from '../dom.js';
import { shortened } from '../words/basic.js';
import { ACTORS_MOST } from './cast.js';
import { pressTogether } from './controls.js';

/** @import { Session } from '../session.js' */
/** @import { Cast } from './cast.js' */
/** @import { Player } from './player.js' */

/** @type {(session: Session, cast: Cast) => void} */
export function mountRoster({ access }, cast) {
    const name = find('actor-name', HTMLInputElement);
    const toggle = byId('play-toggle');

    /** @param {Player} player */
    function chip(player) {
        const dot = element('span', player.isPlaying ? 'dot' : 'dot hollow');
        dot.style.color = `var(--${cast.toneOf(player)})`;
        const choose = () => {
            cast.activate(player);
            byId('map').focus();
        };
        const node = button(
            'quiet',
            choose,
            dot,
            setLabel(element('span'), shortened(player.actor, 16), player.actor),
        );
        node.setAttribute('aria-pressed', String(player === cast.active));
        return node;
    }

    function show() {
        const { active, players } = cast;
        name.value = name.title = active.actor;
        toggle.textContent = active.isPlaying ? 'Stop' : 'Play';
        toggle.classList.toggle('primary', !active.isPlaying);
        byId('walk-pad').hidden = !active.isPlaying;
        byId('actor-add').hidden = !access.isServer || players.length >= ACTORS_MOST;
        byId('roster').hidden = players.length < 2;
        byId('actors-press').hidden = cast.playing.length < 2;
        fill(byId('roster-names'), ...players.map(chip));
    }

    function rename() {
        const wanted = name.value.trim();
        if (wanted && wanted !== cast.active.actor) cast.rename(wanted);
        else name.value = cast.active.actor;
    }

    name.readOnly = !access.isServer;
    byId('play').hidden = !access.mayPlay;
    name.addEventListener('change', rename);
    onSubmit('play', () => {
        rename();
        if (!cast.active.isPlaying) cast.active.start();
        byId('map').focus();
    });
    // It is not the form's button, since Enter in the name's field is never meant as Stop.
    toggle.addEventListener('click', () => {
        if (cast.active.isPlaying) cast.active.stop();
        else cast.active.start();
        byId('map').focus();
    });
    byId('actor-add').addEventListener('click', () => cast.add());
    byId('actor-remove').addEventListener('click', () => cast.remove());
    byId('actor-next').addEventListener('click', () => cast.next());
    byId('actors-press').addEventListener('click', () => pressTogether(cast));
    cast.on('roster', show);
    cast.on('jump', () => byId('map').focus({ preventScroll: true }));
    cast.on('jump', () => byId('map').scrollIntoView({ block: 'nearest' }));
    show();
}
