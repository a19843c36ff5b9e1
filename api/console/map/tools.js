// The buttons over the map: zoom, axes and floors.
import { button, byId, element, fill, setText } from '../dom.js';
import { isOn } from '../level/floors.js';
import { counted, rounded } from '../words/basic.js';

/** @import { Floor } from '../level/floors.js' */
/** @import { Scene } from '../level/scene.js' */
/** @import { MapView } from './map-view.js' */

const ZOOM_STEP = 1.5;

/** @param {Scene} scene */
function mountFloors(scene) {
    const list = byId('floors');

    /** @type {(floor: Floor, index: number) => HTMLElement} */
    function floorButton(floor, index) {
        const height = `${rounded(floor.level, 1)} m`;
        const node = button(
            '',
            () => scene.showFloor(floor),
            element('b', '', String(index)),
            element('small', '', height),
        );
        const here = [...scene.sprites.values()].filter((sprite) => isOn(floor, sprite.height));
        node.title = `Floor ${index}: ${counted(here.length, 'object')}`;
        return node;
    }

    function mark() {
        scene.floors.forEach((floor, index) => {
            const node = list.children[scene.floors.length - 1 - index];
            node?.setAttribute('aria-pressed', String(floor === scene.floor));
        });
    }

    scene.on('floor', mark);
    scene.on('layout', () => {
        list.hidden = scene.floors.length < 2;
        fill(list, ...scene.floors.map(floorButton).reverse());
        mark();
    });
}

/** @type {(scene: Scene, map: MapView) => void} */
export function mountMapTools(scene, map) {
    const onClick = (/** @type {string} */ id, /** @type {() => void} */ act) =>
        byId(id).addEventListener('click', act);
    onClick('zoom-in', () => map.zoom(ZOOM_STEP));
    onClick('zoom-out', () => map.zoom(1 / ZOOM_STEP));
    onClick('zoom-fit', () => map.fitAll());
    onClick('map-plane', () => scene.setAxes({ up: scene.plane.north }));
    onClick('map-mirror', () => scene.setAxes({ isMirrored: !scene.plane.isMirrored }));
    scene.on('layout', () => {
        setText(byId('map-plane'), `${scene.plane.up} up`);
        byId('map-mirror').setAttribute('aria-pressed', String(scene.plane.isMirrored));
        byId('left-out').hidden = scene.leftOut === 0;
        setText(byId('left-out'), `The map does without ${counted(scene.leftOut, 'blocker')}.`);
    });
    mountFloors(scene);
}
