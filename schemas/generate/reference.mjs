// The pages of docs/reference/.
import { describeShape } from './inputs.mjs';
import { describeRoles } from './openapi.mjs';
import { defaultOf, fieldsOf, pascal, pathIdsOf, shapesWithin, tables } from './tables.mjs';

const NOTICE = '<!-- Generated from the tables by the build target `contract`. Do not edit. -->';

const code = (text) => `\`${text}\``;
const figure = (value) => value.toLocaleString('en-US', { maximumFractionDigits: 10 });
const page = (title, ...blocks) => `${[NOTICE, `# ${title}`, ...blocks].join('\n\n')}\n`;

function table(heads, rows) {
    const line = (cells) => `| ${cells.map((c) => String(c).replaceAll('|', '\\|')).join(' | ')} |`;
    return [line(heads), `|${'---|'.repeat(heads.length)}`, ...rows.map(line)].join('\n');
}

function typeOf(field) {
    const bounds = `${figure(field.minimum)} to ${figure(field.maximum)}${field.scaled ? ' cm' : ''}`;
    const link = `[${field.shape}](fields.md#${field.shape})`;
    const most = field.maximum < 2 ** 31 - 1 ? `up to ${figure(field.maximum)}` : 'any number';
    const names = field.names?.filter(Boolean).map(code).join(', ');
    const types = {
        bool: 'boolean',
        integer: `integer, ${bounds}`,
        number: `number, ${bounds}`,
        enum: names,
        text: `text, ${most} bytes`,
        raw: `JSON, ${most} bytes`,
        object: link,
        id_list: names ? `list of ${names}` : `list of ids, ${most}`,
        object_list: `list of ${link}, ${most}`,
        float_list: 'list of numbers',
        index_list: 'list of integers',
    };
    return types[field.type] ?? field.type;
}

function fieldTable(fields, serverNote) {
    const rows = fields.map((field) => {
        const fallback = defaultOf(field);
        const notes = [
            field.kinds && `Only for ${field.kinds.join(', ')}.`,
            field.serverOnly && !/for servers/.test(field.description) && serverNote,
        ];
        return [
            code(field.name),
            typeOf(field),
            field.required ? 'required' : fallback === undefined ? '' : code(fallback),
            [field.description, ...notes].filter(Boolean).join(' '),
        ];
    });
    return table(['Field', 'Type', 'Default', 'Meaning'], rows);
}

// The definition family shares its fields, which are listed once, under the first that has them.
const BORROWS_FROM = {
    object: 'command',
    preset: 'object',
    variant: 'command',
    override: 'command',
};

function shapeSection(shape) {
    const lender = BORROWS_FROM[shape];
    const lent = lender ? fieldsOf(lender) : [];
    const own = fieldsOf(shape);
    const same = (a, b) => a.name === b.name && a.required === b.required;
    const lacking = lent.filter((a) => !own.some((b) => a.name === b.name));
    const but = lacking.length ? ` but ${lacking.map(({ name }) => code(name)).join(', ')}` : '';
    const listed = own.filter((a) => !lent.some((b) => same(a, b)));
    const borrowed = lender ? ` It takes every field of [${lender}](#${lender})${but}.` : '';
    return [
        `## ${pascal(shape)}`,
        describeShape(shape) + borrowed,
        ...(listed.length ? [fieldTable(listed, 'Shown only to servers.')] : []),
    ];
}

function fieldsPage() {
    const first = ['document', 'settings', 'object', 'preset', 'command'];
    const shapes = new Set([
        ...first,
        ...shapesWithin('document'),
        ...tables.shapes.map((s) => s.name),
    ]);
    return page(
        'Fields',
        'Every field of a [world document](../worlds.md), and of the parts of a request. Times are ' +
            'milliseconds. Defaults and bounds marked cm are scaled by `unitsPerMeter`. An id is 1 ' +
            'to 128 bytes of UTF-8 with no control characters. A vector is `{"x":1,"y":2,"z":3}` ' +
            'or `[1,2,3]`; all but a size and a scale may omit `z`. A quaternion adds `w`.',
        ...[...shapes].flatMap(shapeSection),
    );
}

function requestSection(operation) {
    const methods = operation.methods.map((method) => method.toUpperCase()).reverse();
    const fields = operation.fields.filter(
        ({ name }) => name !== 'requestId' && !pathIdsOf(operation).includes(name),
    );
    const sentences = [
        operation.summary,
        operation.path ? `${code(`${methods.join('|')} ${operation.path}`)}.` : 'It has no route.',
        `For ${describeRoles(operation)}.`,
        operation.inMessage && 'A batch or a socket may name it.',
        operation.body === 'document' && 'The body is a [document](fields.md#document).',
        operation.body === 'batch' && '`ops` is the list of operations.',
        operation.name === 'spawn' && 'It takes the fields of an [object](fields.md#object).',
        operation.name === 'put_blocker' && 'It takes the fields of a [blocker](fields.md#blocker).',
    ];
    return [
        `## ${operation.name}`,
        sentences.filter(Boolean).join(' '),
        ...(fields.length ? [fieldTable(fields, 'Servers only.')] : []),
    ];
}

function requestsPage() {
    return page(
        'Requests',
        'Every operation takes `requestId`. A field goes in the JSON body or in the query, where ' +
            'a list is comma-separated; the fields of `apply` go in the query. In a batch or on a ' +
            "socket, `op` names the operation and the path's ids other than `world` are members. " +
            '[openapi.json](../../schemas/openapi.json) has the answers.',
        ...tables.operations.flatMap(requestSection),
    );
}

function reasonsPage() {
    const use = ({ refuses, cancels }) =>
        [refuses && 'refusal', cancels && 'cancel'].filter(Boolean).join(', ') || 'cause';
    return page(
        'Reasons',
        'A refusal is an answer with status 200, `outcome: "refused"`, a `reason` and its `text`. ' +
            'A cancelled run has a `reason` too.',
        table(
            ['Reason', 'Used for', 'Text', 'When'],
            tables.reasons.map((row) => [code(row.name), use(row), row.text, row.description]),
        ),
    );
}

function findingsPage() {
    return page(
        'Findings',
        'What [checking a document](../worlds.md#checking) can report. Any error refuses the whole ' +
            'document and changes nothing.',
        table(
            ['Code', 'Severity', 'When'],
            tables.findings.map((row) => [code(row.name), row.severity, row.description]),
        ),
    );
}

function errorsPage() {
    return page(
        'Errors',
        'An error is an RFC 9457 problem document with a stable `code`, a `detail` that names the ' +
            'cause, and a JSON `pointer` where one applies. In a batch or on a socket it stands ' +
            'under `error`. A game\'s "no" is not an error: see [reasons](reasons.md).',
        table(
            ['Status', 'Code', 'When'],
            tables.errors.map((row) => [row.status, code(row.name), row.description]),
        ),
    );
}

function limitsPage() {
    const amount = (row, value) => {
        const unit = [
            ['MiB', 2 ** 20],
            ['KiB', 2 ** 10],
        ].find(([, size]) => value % size === 0);
        return /bytes$/.test(row.name) && unit
            ? `${figure(value / unit[1])} ${unit[0]}`
            : figure(value);
    };
    return page(
        'Limits',
        'Each is a flag of `detent serve` and a variable: `--max-objects` is `DETENT_MAX_OBJECTS`.',
        table(
            ['Flag', 'Default', 'Allowed', 'What it bounds'],
            tables.limits.map((row) => [
                code(`--${row.name}`),
                amount(row, row.fallback),
                `${amount(row, row.minimum)} to ${amount(row, row.maximum)}`,
                row.description,
            ]),
        ),
    );
}

export function referencePages() {
    return {
        'fields.md': fieldsPage(),
        'requests.md': requestsPage(),
        'reasons.md': reasonsPage(),
        'findings.md': findingsPage(),
        'errors.md': errorsPage(),
        'limits.md': limitsPage(),
    };
}
