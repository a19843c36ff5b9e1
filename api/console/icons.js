// Outlines on a 16 by 16 grid, for the page and the map alike.

const ICON_PATHS = {
    door: 'M4 14V2.5h8V14M2 14h12M9.5 8.5v.01',
    lever: 'M3 14h10M5.5 14a2.5 2.5 0 0 1 5 0M8.5 11.5l2.4-6M13 4a1.6 1.6 0 1 1-3.2 0A1.6 1.6 0 0 1 13 4',
    pickup: 'M8 14L2 6.5 4.5 3h7L14 6.5zM2 6.5h12',
    toggle: 'M8 2v6M4.7 4.2a5.2 5.2 0 1 0 6.6 0',
    instant: 'M9 1.5L3.5 9H8l-1 5.5L12.5 7H8z',
    counter: 'M6.5 2.5l-1.5 11M11 2.5l-1.5 11M3 6h10.5M2.5 10H13',
    zone: 'M2.5 5V2.5H5M11 2.5h2.5V5M13.5 11v2.5H11M5 13.5H2.5V11M9.5 8a1.5 1.5 0 1 1-3 0 1.5 1.5 0 0 1 3 0',
    pin: 'M8 14v-4M4 10h8l-1.5-2.5V2.5h-5v5zM4.5 2.5h7',
    mirror: 'M2 8h12M5 5.5h6L8 2zM5 10.5h6L8 14z',
    layers: 'M8 2l6 3.2-6 3.2-6-3.2zM2 8.2l6 3.2 6-3.2M2 11l6 3.2 6-3.2',
    key: 'M7.2 8.8L13.5 2.5M11 5l2 2M8 11a2.8 2.8 0 1 1-5.6 0A2.8 2.8 0 0 1 8 11',
    lock: 'M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5',
    file: 'M9 2H4v12h8V5zM9 2v3h3',
    copy: 'M6 6h7.5v7.5H6zM10 3.5v-1H2.5V10h1',
    plus: 'M8 3v10M3 8h10',
    minus: 'M3 8h10',
    fit: 'M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10',
    close: 'M4 4l8 8M12 4l-8 8',
};

const SVG = 'http://www.w3.org/2000/svg';

/**
 * A kind that this page does not know gets the plainest outline.
 * @param {string} name
 */
export function iconPath(name) {
    return ICON_PATHS[/** @type {keyof typeof ICON_PATHS} */ (name)] ?? ICON_PATHS.instant;
}

/** @param {string} name */
export function icon(name) {
    const svg = document.createElementNS(SVG, 'svg');
    svg.setAttribute('viewBox', '0 0 16 16');
    svg.setAttribute('aria-hidden', 'true');
    svg.setAttribute('class', 'icon');
    svg.dataset.name = name;
    svg.appendChild(document.createElementNS(SVG, 'path')).setAttribute('d', iconPath(name));
    return svg;
}

export function mountIcons() {
    for (const node of document.querySelectorAll('[data-icon]')) {
        node.prepend(icon(node.getAttribute('data-icon') ?? ''));
    }
}
