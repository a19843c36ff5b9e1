// One frame of the map, from the ground up.
import { drawArea, drawPoints } from './areas.js';
import { drawNames, drawRuns } from './captions.js';
import { drawDots } from './dots.js';
import { drawSprite } from './glyphs.js';
import { drawAvatar, drawBrackets, drawRange, drawView } from './markers.js';
import { drawMovers } from './plan-picture.js';
import { drawWires } from './wires.js';

/** @import { Sprite } from '../level/sprite.js' */
/** @import { Cast } from '../play/cast.js' */
/** @import { Session } from '../session.js' */
/** @import { Wire } from '../wiring.js' */
/** @import { Frame } from './paint.js' */

/** Past this, names would be too many to read. */
export const NAMES_MOST = 80;

/**
 * @param {Frame} frame
 * @param {{session: Session, cast: Cast, wires: Wire[], hovered?: string, showsDots: boolean}} view
 * @param {Sprite[]} visible
 */
export function drawLayers(frame, { session, cast, wires, hovered, showsDots }, visible) {
    const { scene, avatars } = frame;
    const { definitions } = session;
    const { sight, body } = cast.active;
    const [pointed, selected, focus] = [hovered, session.selected, sight.object?.id]
        .map((id) => scene.sprites.get(id ?? ''))
        .map((sprite) => (sprite && scene.shows(sprite) ? sprite : undefined));
    const wanted = [pointed, selected, focus].flatMap((sprite) => sprite ?? []);
    const detailed = showsDots ? wanted : visible;
    definitions.want(detailed.map(({ object }) => object));
    const pointsOf = (/** @type {Sprite} */ { object }) =>
        object.points ?? definitions.of(object)?.points;
    const point = focus && pointsOf(focus)?.find(({ id }) => id === sight.point);
    const aim = point ? focus.spotOf(point.position) : focus;

    drawMovers(frame);
    for (const sprite of detailed) drawArea(frame, sprite, definitions.of(sprite.object)?.area);
    if (selected) drawRange(frame, selected);
    if (avatars.includes(cast.active)) drawView(frame, body, aim);
    drawWires(frame, wires);
    for (const sprite of detailed) drawPoints(frame, sprite, pointsOf(sprite));
    if (showsDots) drawDots(frame, visible);
    else for (const sprite of visible) drawSprite(frame, sprite);
    if (selected) drawBrackets(frame, selected, 'accent');
    if (aim) drawBrackets(frame, aim, 'text');
    const named = new Set(visible.length > NAMES_MOST ? wanted : [...wanted, ...visible]);
    drawNames(frame, [...named], wanted);
    if (!showsDots) drawRuns(frame, session.runs);
    for (const player of avatars) {
        drawAvatar(frame, player.body, cast.toneOf(player), player === cast.active);
    }
}
