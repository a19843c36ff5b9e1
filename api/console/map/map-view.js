// The canvas. It draws a frame only when something changed or is moving.
import { byId, coalesced, find } from '../dom.js';
import { distance } from '../level/plane.js';
import { Camera } from './camera.js';
import { watchGestures } from './gestures.js';
import { drawGrid, drawScaleBar } from './ground.js';
import { NAMES_MOST, drawLayers } from './layers.js';
import { PlanPicture } from './plan-picture.js';

/** @import { Plane, Point, Spot } from '../level/plane.js' */
/** @import { Scene } from '../level/scene.js' */
/** @import { Sprite } from '../level/sprite.js' */
/** @import { Cast } from '../play/cast.js' */
/** @import { Session } from '../session.js' */
/** @import { Wiring } from '../wiring.js' */

// Past these, glyphs would be too many to draw in a frame, or too small to read.
const GLYPHS_MOST = 300;
const GLYPH_SCALE_LEAST = 9;
const CLOSE_UP_SCALE = 45;
const DISC_METERS = 0.42;

/** @type {(feet: Spot) => Spot} */
const chestOf = ({ x, y, height }) => ({ x, y, height: height + 1 });

export class MapView {
    #canvas = find('map', HTMLCanvasElement);
    #camera = new Camera();
    #picture = new PlanPicture();
    #redraw = coalesced(() => this.#draw());
    /** Until the user moves the camera, it keeps showing everything. */
    #fitsAll = true;
    /** @type {Plane | undefined} */
    #plane;
    /** @type {string | undefined} */
    #hovered;
    #showsDots = false;

    /**
     * @param {Session} session
     * @param {Scene} scene
     * @param {Cast} cast
     * @param {Wiring} wiring
     */
    constructor(session, scene, cast, wiring) {
        this.session = session;
        this.scene = scene;
        this.cast = cast;
        this.wiring = wiring;
        for (const name of /** @type {const} */ (['change', 'select', 'clock'])) {
            session.on(name, this.#redraw);
        }
        session.definitions.on('news', this.#redraw);
        wiring.on('change', this.#redraw);
        scene.on('motion', this.#redraw);
        scene.on('layout', () => this.#layOut());
        scene.on('walls', () => this.#replan());
        scene.on('floor', () => this.#replan());
        cast.on('sight', this.#redraw);
        cast.on('roster', this.#redraw);
        cast.on('jump', () => this.#closeUp(chestOf(cast.active.body)));
        cast.on('walk', (player) => {
            if (player === cast.active) {
                scene.showFloor(scene.floorAt(chestOf(player.body).height));
                this.#camera.follow(player.body);
            }
            this.#redraw();
        });
        new ResizeObserver(() => this.#resize()).observe(this.#canvas);
        this.#watchGestures();
    }

    /** @param {string} id */
    reveal(id) {
        const sprite = this.scene.sprites.get(id);
        if (sprite) this.#closeUp(sprite);
    }

    /** @param {number} factor */
    zoom(factor) {
        this.#camera.zoom(factor);
        this.#moved();
    }

    fitAll() {
        this.#fitsAll = true;
        this.#camera.fit(this.scene.bounds());
        this.#redraw();
    }

    #moved() {
        this.#fitsAll = false;
        this.#redraw();
    }

    /** @param {Spot} spot */
    #closeUp(spot) {
        const camera = this.#camera;
        this.scene.showFloor(this.scene.floorAt(spot.height));
        if (this.#showsDots || camera.scale < GLYPH_SCALE_LEAST || !camera.sees(spot, -20)) {
            Object.assign(camera, {
                x: spot.x,
                y: spot.y,
                scale: Math.max(camera.scale, CLOSE_UP_SCALE),
            });
            this.#fitsAll = false;
        }
        this.#redraw();
    }

    /**
     * The ids of the objects under the pointer, nearest first.
     * @param {Point} at
     */
    #objectsAt(at) {
        const within = (this.#discPx() + 6) / this.#camera.scale;
        return [...this.scene.sprites.values()]
            .filter((sprite) => distance(sprite, at) < within && this.scene.shows(sprite))
            .sort((a, b) => distance(a, at) - distance(b, at))
            .map(({ object }) => object.id);
    }

    #watchGestures() {
        const { session } = this;
        watchGestures(this.#canvas, this.#camera, {
            moved: () => this.#moved(),
            // Each click goes on to the next of those that lie on one spot.
            click: (at) => {
                const ids = this.#objectsAt(at);
                session.select(ids[(ids.indexOf(session.selected ?? '') + 1) % ids.length]);
            },
            doubleClick: (at) => this.cast.active.jumpTo(at),
            hover: (at) => {
                const ids = this.#objectsAt(at);
                const id = ids.find((one) => one === session.selected) ?? ids[0];
                if (id !== this.#hovered) this.#redraw();
                this.#hovered = id;
                this.#canvas.classList.toggle('over-object', id !== undefined);
            },
        });
    }

    #replan() {
        this.#picture.outdate();
        this.#redraw();
    }

    #layOut() {
        const { scene, cast } = this;
        const isTurned = scene.plane !== this.#plane;
        this.#plane = scene.plane;
        if (this.#fitsAll || isTurned) this.fitAll();
        if (isTurned && cast.active.isPlaying) this.#closeUp(chestOf(cast.active.body));
        this.#replan();
    }

    #resize() {
        const canvas = this.#canvas;
        Object.assign(this.#camera, { width: canvas.clientWidth, height: canvas.clientHeight });
        canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
        canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
        this.#layOut();
        this.#draw(); // Resizing blanks a canvas, and waiting a frame would show that.
    }

    #discPx() {
        return Math.round(Math.min(Math.max(this.#camera.scale * DISC_METERS, 7), 20));
    }

    #draw() {
        const { scene, session, cast } = this;
        const camera = this.#camera;
        const pen = this.#canvas.getContext('2d', { alpha: false });
        if (!pen || camera.width === 0 || camera.height === 0) return;
        const ratio = this.#canvas.width / camera.width;
        pen.setTransform(ratio, 0, 0, ratio, 0, 0);
        Object.assign(pen, { lineCap: 'round', lineJoin: 'round', textBaseline: 'middle' });
        const [now, localMs] = [session.now, performance.now()];
        const avatars = cast.playing.filter(({ body }) => scene.shows(chestOf(body)));
        const frame = { pen, camera, scene, now, localMs, avatars, ratio, size: this.#discPx() };
        drawGrid(frame);
        if (!scene.isLaidOut) return;

        /** @type {Sprite[]} */
        const visible = [];
        const marginPx = 2 * camera.scale + frame.size;
        for (const sprite of scene.sprites.values()) {
            if (camera.sees(sprite, marginPx) && scene.shows(sprite)) visible.push(sprite);
        }
        const isCrowded = camera.scale < GLYPH_SCALE_LEAST && visible.length > NAMES_MOST;
        const showsDots = (this.#showsDots = isCrowded || visible.length > GLYPHS_MOST);
        const isUnfinished = this.#picture.draw(frame);
        drawLayers(
            frame,
            { session, cast, wires: this.wiring.wires, hovered: this.#hovered, showsDots },
            visible,
        );
        drawScaleBar(frame);
        byId('map-note').hidden = scene.sprites.size > 0;

        const ticks = !session.mirror.clock.manual;
        const moves = (/** @type {Sprite} */ { endMs, object }) =>
            endMs > localMs || (ticks && object.phaseEnd > now);
        if (isUnfinished || (!showsDots && visible.some(moves))) this.#redraw();
    }
}
