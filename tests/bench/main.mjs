// Runs the trials that the chosen rows need, each in turn and then all again, so that a drift in
// the machine's speed touches every side of a comparison. Start it with run.sh.
import fs from 'node:fs';
import process from 'node:process';
import { parseArgs } from 'node:util';
import { cleanUp, describeMachine, prepareMachine } from './machine.mjs';
import { neighbours } from './neighbours.mjs';
import { chartOf, costTable, resultTable } from './report.mjs';
import { lines, rounded } from './rows.mjs';
import { singles, stopPostgres, trials } from './trials.mjs';

const wholeRow = (row) => row.split('/')[0];
const rowNames = [...new Set(lines.map(({ row }) => wholeRow(row)))];
const partNames = lines.map(({ row }) => row).filter((row) => !rowNames.includes(row));
const usage = `Usage: tests/bench/run.sh [--trials N] [--chart FILE] [ROW]...
Prints the table as Markdown, and progress on stderr. The default is 5 trials of every row:
${rowNames.join(' ')}
These parts run once each, and can be named alone:
${partNames.join(' ')}`;

function readArguments() {
    const options = { trials: { type: 'string' }, chart: { type: 'string' }, help: { type: 'boolean' } };
    try {
        const { values, positionals } = parseArgs({ options, allowPositionals: true });
        if (values.help) {
            console.log(usage);
            process.exit(0);
        }
        const count = Number(values.trials ?? 5);
        const unknown = positionals.find((row) => ![...rowNames, ...partNames].includes(row));
        if (unknown || !Number.isInteger(count) || count < 1 || count > 99) {
            throw new Error(unknown ? `There is no row ${unknown}.` : '--trials takes 1 to 99.');
        }
        return { count, chartPath: values.chart, rows: positionals.length ? positionals : rowNames };
    } catch (error) {
        console.error(`${error.message}\n${usage}`);
        process.exit(2);
    }
}

function medianOf(results) {
    const middle = (figure) => {
        const values = results.map((result) => result[figure]).sort((a, b) => a - b);
        return (values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2;
    };
    return Object.fromEntries(Object.keys(results[0]).map((figure) => [figure, middle(figure)]));
}

function glimpse(result) {
    const figures = result.rate ? ['rate', 'serverUs', 'answerP99', 'pushP50', 'pushP99'] : [];
    return (figures.length ? figures.filter((figure) => result[figure]) : Object.keys(result))
        .map((figure) => `${figure} ${rounded(result[figure])}`)
        .join('  ');
}

// A trial that fails takes only its own rows with it.
const failed = new Set();

async function measure(needed, count) {
    const named = (group) => Object.entries(group).filter(([name]) => needed.has(name));
    const steps = [...Array(count).fill(named(trials)).flat(), ...named({ ...singles, ...neighbours })];
    const results = {};
    for (const [i, [name, run]] of steps.entries()) {
        process.stderr.write(`[${i + 1}/${steps.length}, ${Math.round(process.uptime())} s] ${name}: `);
        const fresh = [await Promise.resolve(count).then(run).catch((error) => (console.error(error), []))].flat();
        await cleanUp();
        if (!fresh.length) {
            failed.add(name);
            continue;
        }
        results[name] = [...(results[name] ?? []), ...fresh];
        console.error(glimpse(medianOf(fresh)));
    }
    await stopPostgres();
    return results;
}

const { count, chartPath, rows } = readArguments();
prepareMachine();
const chosen = lines.filter(({ row }) => rows.includes(row) || rows.includes(wholeRow(row)));
const results = await measure(new Set(chosen.flatMap(({ needs }) => needs)), count);
const medians = Object.fromEntries(
    Object.entries(results).map(([name, all]) => [name, medianOf(all)]),
);
console.log(`Medians of ${count} on ${describeMachine()}.\n`);
console.log(resultTable(chosen.filter(({ needs }) => !needs.some((name) => failed.has(name))), medians));
console.log(costTable(results, medians));
if (chartPath) {
    const chart = chartOf(medians);
    if (!chart) {
        console.error('The chart needs the rows rest, bulk and audience.');
        process.exit(1);
    }
    fs.writeFileSync(chartPath, chart);
}
if (failed.size) {
    console.error(`These trials failed, and their rows are left out: ${[...failed].join(', ')}`);
    process.exit(1);
}
