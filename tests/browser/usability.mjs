// Whether a screen can be read and used: its layout, and axe-core's rules of accessibility.
import assert from 'node:assert/strict';

import axe from 'axe-core';

/** Runs in the page. It names what sticks out of the window, lies on a button, or is cut off unreadably. */
export function layoutFaults() {
    const root = [...document.querySelectorAll('dialog[open]')].at(-1) ?? document.body;
    const shown = (selector) =>
        [...root.querySelectorAll(selector)].filter(
            (node) => node.checkVisibility() && !node.matches('.skip, .skip *, .play .caption'),
        );
    const faults = [];
    for (const node of shown(
        'button, input, select, b, small, p, dd, td, .chip, .badge, .detail, strong',
    )) {
        const { left, right } = node.getBoundingClientRect();
        if (left < 0 || right > innerWidth) faults.push(`outside: ${node.outerHTML}`);
        const isCut =
            node.clientWidth > 0 &&
            !node.matches('input, select') &&
            node.scrollWidth > node.clientWidth + 1;
        if (
            (isCut || node.textContent.includes('…')) &&
            !node.closest('[title]') &&
            !node.querySelector('[title]')
        ) {
            faults.push(`cut off: ${node.outerHTML}`);
        }
    }
    const controls = shown('button, input, select').filter((node) => !node.closest('.scroll'));
    for (const [i, a] of controls.entries()) {
        for (const b of controls.slice(i + 1)) {
            const [p, q] = [a, b].map((node) => node.getBoundingClientRect());
            const overlap = Math.min(
                Math.min(p.right, q.right) - Math.max(p.left, q.left),
                Math.min(p.bottom, q.bottom) - Math.max(p.top, q.top),
            );
            if (overlap > 1) faults.push(`overlap: ${a.outerHTML} ${b.outerHTML}`);
        }
    }
    return faults;
}

export async function assertUsable({ page }) {
    assert.deepEqual(await page.evaluate(layoutFaults), []);
    if (!(await page.evaluate(() => 'axe' in globalThis))) await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() =>
        globalThis.axe.run({ resultTypes: ['violations'] }),
    );
    assert.deepEqual(
        violations.flatMap(({ id, nodes }) =>
            nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
        ),
        [],
    );
}
