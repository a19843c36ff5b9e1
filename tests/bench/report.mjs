// The results as Markdown tables and as a chart.
import { chart, rounded } from './rows.mjs';

const table = (heads, rows) =>
    [heads, heads.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |\n`).join('');

export function resultTable(lines, medians) {
    const rows = lines.map(({ row, work, needs, target = '', judge }) => {
        const { result, isMet } = judge(...needs.map((name) => medians[name]));
        return [`\`${row}\``, work, result, target, target && (isMet ? 'met' : '**missed**')];
    });
    return table(['Row', 'Work', 'Result', 'Target', ''], rows);
}

/** Shows the spread, and whether the server or the load tool was the limit. */
export function costTable(results, medians) {
    const pressing = Object.entries(medians).filter(([, { rate }]) => rate);
    const rows = pressing.map(([name, { serverUs, loadUs }]) => {
        const rates = results[name].map(({ rate }) => rate);
        const spread = [Math.min(...rates), Math.max(...rates)].map(rounded).join(' to ');
        return [name, spread, rounded(serverUs), rounded(loadUs)];
    });
    const heads = ['Trial', 'Presses/s', "Server's CPU, µs a press", "Load tool's"];
    return rows.length ? table(heads, rows) : '';
}

const [WIDTH, LABEL_WIDTH, BAR_WIDTH, PITCH] = [640, 170, 380, 24];

/** Each group has its own scale. Undefined unless every bar was measured. */
export function chartOf(medians) {
    const parts = [];
    let y = 0;
    for (const [title, bars] of Object.entries(chart)) {
        const rates = Object.keys(bars).map((name) => medians[name]?.rate);
        if (!rates.every(Boolean)) {
            return undefined;
        }
        y += PITCH + 6;
        parts.push(`<text x="12" y="${y}" font-weight="bold">${title}: durable presses a second</text>`);
        Object.values(bars).forEach((label, i) => {
            const width = Math.max(1, Math.round((BAR_WIDTH * rates[i]) / Math.max(...rates)));
            const fill = label.startsWith('Detent') ? '#2b6cb0' : '#a0aec0';
            y += PITCH;
            parts.push(
                `<text x="${LABEL_WIDTH - 8}" y="${y}" text-anchor="end">${label}</text>`,
                `<rect x="${LABEL_WIDTH}" y="${y - 13}" width="${width}" height="17" fill="${fill}"/>`,
                `<text x="${LABEL_WIDTH + width + 6}" y="${y}">${rounded(rates[i])}</text>`,
            );
        });
    }
    return [
        `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y + 18}" ` +
            'font-family="sans-serif" font-size="13" fill="#1a202c">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        ...parts,
        '</svg>\n',
    ].join('\n');
}
