// The canvas. It draws a frame only when something changed or is moving.
import { byId, coalesced, find, setText } from '../dom.js';
import { Camera } from './camera.js';
import { drawNames, drawRuns } from './captions.js';
import { drawDots } from './dots.js';
import { watchGestures } from './gestures.js';
import { drawSprite } from './glyphs.js';
import { drawGrid, drawScaleBar, drawWalls } from './ground.js';
import { drawAvatar, drawBrackets, drawRange, drawView } from './markers.js';
import { drawPoints, fetchPoints } from './points.js';

/** @import { Player } from '../play/player.js' */
/** @import { Session } from '../session.js' */
/** @import { Frame } from './paint.js' */
/** @import { Plane, Point } from './plane.js' */
/** @import { Scene, Sprite } from './scene.js' */

// Past these, glyphs and names would be too many to draw in a frame, or too small to read.
const GLYPHS_MOST = 300;
const NAMES_MOST = 80;
const GLYPH_SCALE_LEAST = 9;
const CLOSE_UP_SCALE = 45;
const DISC_METERS = 0.42;
const ZOOM_STEP = 1.5;

export class MapView {
    #canvas = find('map', HTMLCanvasElement);
    #camera = new Camera();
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
     * @param {Player} player
     */
    constructor(session, scene, player) {
        this.session = session;
        this.scene = scene;
        this.player = player;
        session.on('change', this.#redraw);
        session.on('select', this.#redraw);
        session.on('action', this.#redraw);
        scene.on('layout', () => this.#layOut());
        player.on('surface', this.#redraw);
        player.on('jump', () => this.#closeUp(player.walker));
        player.on('walk', () => {
            this.#camera.follow(player.walker);
            this.#redraw();
        });
        new ResizeObserver(() => this.#resize()).observe(this.#canvas);
        this.#watchControls();
    }

    /** @param {string} id */
    reveal(id) {
        const sprite = this.scene.sprites.get(id);
        if (sprite) this.#closeUp(sprite);
    }

    /** @param {Point} point */
    #closeUp(point) {
        const camera = this.#camera;
        if (this.#showsDots || !camera.sees(point, -20)) {
            Object.assign(camera, {
                x: point.x,
                y: point.y,
                scale: Math.max(camera.scale, CLOSE_UP_SCALE),
            });
            this.#fitsAll = false;
        }
        this.#redraw();
    }

    #watchControls() {
        const camera = this.#camera;
        const moved = () => {
            this.#fitsAll = false;
            this.#redraw();
        };
        const objectAt = (/** @type {Point} */ at) =>
            this.scene.nearest(at, (this.#discPx() + 6) / camera.scale)?.object.id;
        watchGestures(this.#canvas, camera, {
            moved,
            click: (at) => this.session.select(objectAt(at)),
            doubleClick: (at) => this.player.jumpTo(at),
            hover: (at) => {
                const id = objectAt(at);
                if (id !== this.#hovered) this.#redraw();
                this.#hovered = id;
                this.#canvas.classList.toggle('over-object', id !== undefined);
            },
        });
        for (const [id, factor] of Object.entries({
            'zoom-in': ZOOM_STEP,
            'zoom-out': 1 / ZOOM_STEP,
        })) {
            byId(id).addEventListener('click', () => {
                camera.zoom(factor);
                moved();
            });
        }
        byId('zoom-fit').addEventListener('click', () => {
            this.#fitsAll = true;
            this.#layOut();
        });
        byId('map-plane').addEventListener('click', () => this.scene.swapFloor());
    }

    #layOut() {
        const { plane } = this.scene;
        if (plane !== this.#plane) this.#fitsAll = true;
        this.#plane = plane;
        if (this.#fitsAll) this.#camera.fit(this.scene.bounds());
        setText(byId('map-plane'), `${plane.up} up`);
        this.#redraw();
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
        const { scene, session } = this;
        const camera = this.#camera;
        const pen = this.#canvas.getContext('2d', { alpha: false });
        if (!pen || camera.width === 0 || camera.height === 0) return;
        const ratio = this.#canvas.width / camera.width;
        pen.setTransform(ratio, 0, 0, ratio, 0, 0);
        Object.assign(pen, { lineCap: 'round', lineJoin: 'round', textBaseline: 'middle' });
        const [now, localMs] = [session.now, performance.now()];
        const avatar = this.player.isPlaying ? this.player.walker : undefined;
        const frame = { pen, camera, scene, now, localMs, avatar, ratio, size: this.#discPx() };
        drawGrid(frame);
        if (!session.info) return;

        /** @type {Sprite[]} */
        const visible = [];
        const marginPx = 2 * camera.scale + frame.size;
        for (const sprite of scene.sprites.values()) {
            if (camera.sees(sprite, marginPx)) visible.push(sprite);
        }
        const isCrowded = camera.scale < GLYPH_SCALE_LEAST && visible.length > NAMES_MOST;
        this.#showsDots = isCrowded || visible.length > GLYPHS_MOST;
        this.#drawLayers(frame, visible);
        byId('map-note').hidden = scene.sprites.size > 0;

        const ticks = !session.mirror.clock.manual;
        const moves = (/** @type {Sprite} */ { endMs, object }) =>
            endMs > localMs || (ticks && object.phaseEnd > now);
        if (!this.#showsDots && visible.some(moves)) this.#redraw();
    }

    /**
     * @param {Frame} frame
     * @param {Sprite[]} visible
     */
    #drawLayers(frame, visible) {
        const { session, player } = this;
        const [selected, hovered, focus] = [
            session.selected,
            this.#hovered,
            player.focus?.focus,
        ].map((id) => this.scene.sprites.get(id ?? ''));
        if (selected) drawRange(frame, selected);
        const aim = focus?.points?.find(({ id }) => id === player.focus?.point) ?? focus;
        const wanted = [hovered, selected, focus].flatMap((sprite) => sprite ?? []);
        const detailed = [
            ...new Set(visible.length > NAMES_MOST ? wanted : [...wanted, ...visible]),
        ];
        if (!this.#showsDots) {
            void fetchPoints(session.world, frame.scene.plane, detailed).then(
                (isNew) => isNew && this.#redraw(),
            );
        }
        if (player.isPlaying) drawView(frame, player.walker, aim);
        drawWalls(frame);
        for (const sprite of detailed) drawPoints(frame, sprite);
        if (this.#showsDots) drawDots(frame, visible);
        else for (const sprite of visible) drawSprite(frame, sprite);
        if (selected) drawBrackets(frame, selected, 'accent');
        if (aim) drawBrackets(frame, aim, 'text');
        drawNames(frame, detailed, session.selected);
        if (!this.#showsDots) drawRuns(frame, session.runs);
        if (player.isPlaying) drawAvatar(frame, player.walker);
        drawScaleBar(frame);
    }
}
