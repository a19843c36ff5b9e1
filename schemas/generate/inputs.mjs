// The schemas of what callers write, from the field table.
import { list, number, oneOf, record, ref, string, words } from './schema.mjs';
import { builtInPresets, defaultOf, fieldsOf, pascal, pathIdsOf, tables } from './tables.mjs';

const SHAPE_DESCRIPTIONS = {
    document: 'A Detent world: its settings, presets and objects.',
    settings: "A world's settings.",
    profile: 'How focus is gathered, ranked and kept.',
    preset: 'A named set of fields that objects and other presets build on.',
    object: 'An interactable object. Command fields on it are defaults for its commands.',
    command: 'One thing that can be done with an object.',
    variant: 'Command fields that replace the authored ones while a condition holds.',
    override: 'Command fields that replace the authored ones for one run.',
    point: 'A named place on an object.',
    area: 'A box or a ball, centred on its object. It has a size or a radius.',
    approach: 'Where an actor must stand and face before the input.',
    payload: 'What the game plays during a run, and when the run commits.',
    restrictions: 'What the game should keep the actor from doing during a run.',
    coop: 'A hold that several actors share.',
    condition: 'A test with no side effects. Every part that is given must hold.',
    effect: 'Something that follows from a run, a change of value, a firing, a spawn or a passage through an area.',
    blocker: 'A box or a mesh that blocks line of sight.',
    mesh: 'Triangles that any number of blockers can share.',
    move: 'What is left of a move.',
    state: "An object's live state, as export writes it.",
    actor: "An actor's durable tags, as export writes them.",
    timer: 'A pending timer or cooldown, as export writes it.',
    price: 'A part of a cost.',
    tally: 'How many times an actor holds a tag.',
    credit: "A change of an actor's count of a tag.",
    quota: "Bounds on an actor's count of a tag. It needs at least one of the two.",
    drop: 'A line of a loot table.',
    payment: 'What a spawn takes from an actor.',
    once: 'The id of a spawn with once, as export writes it.',
    revocation: 'An actor whose tokens have been revoked, as export writes it.',
    pose: 'Where an actor is and looks.',
};

// These names are taken by answers, or would be awkward as types in generated code.
const SCHEMA_NAMES = {
    object: 'ObjectDefinition',
    command: 'CommandDefinition',
    state: 'SavedState',
    move: 'SavedMove',
    actor: 'SavedActor',
    timer: 'SavedTimer',
    once: 'SavedOnceId',
    revocation: 'SavedRevocation',
};

// What these leave out comes from elsewhere, so the table's defaults do not apply.
const PARTIAL_SHAPES = ['variant', 'override'];

export const schemaNameOf = (shape) => SCHEMA_NAMES[shape] ?? pascal(shape);

export function describeShape(shape) {
    if (!SHAPE_DESCRIPTIONS[shape]) throw new Error(`describe the shape ${shape} in inputs.mjs`);
    return SHAPE_DESCRIPTIONS[shape];
}

function boundsOf(field) {
    if (field.scaled) return { minimum: 0 };
    const minimum = field.zeroIsAbsent ? Math.min(0, field.minimum) : field.minimum;
    return { minimum, maximum: field.maximum };
}

function listOf(field, items) {
    return { ...list(items), ...(field.maximum < 2 ** 31 - 1 ? { maxItems: field.maximum } : {}) };
}

const TYPES = {
    bool: () => ({ type: 'boolean' }),
    integer: (field) => ({ type: 'integer', format: 'int64', ...boundsOf(field) }),
    number: (field) => ({ type: 'number', ...boundsOf(field) }),
    enum: (field) => words(field.names),
    id: () => ref('Id'),
    text: (field) => {
        const text = { type: 'string', maxLength: field.maximum };
        return field.name === 'input' ? { oneOf: [text, { type: 'integer' }] } : text;
    },
    raw: () => ({}),
    vector: () => ref('AnyVector'),
    quaternion: () => ref('AnyQuaternion'),
    object: (field) => ref(schemaNameOf(field.shape)),
    id_list: (field) => listOf(field, field.names ? words(field.names) : ref('Id')),
    object_list: (field) => listOf(field, ref(schemaNameOf(field.shape))),
    float_list: () => list(number()),
    index_list: () => list({ type: 'integer', minimum: 0 }),
};

export function describeField(field) {
    const kinds = field.kinds ? ` Only for: ${field.kinds.join(', ')}.` : '';
    const scale = field.scaled
        ? ` In centimetres, the default is ${field.fallback} and the bounds are ` +
          `${field.minimum} to ${field.maximum}; unitsPerMeter scales them.`
        : '';
    return field.description + kinds + scale;
}

export function schemaOf(field, { withDefault = true } = {}) {
    const fallback = withDefault && !field.scaled ? defaultOf(field) : undefined;
    return {
        ...TYPES[field.type](field),
        description: describeField(field),
        ...(fallback === undefined ? {} : { default: fallback }),
        ...(['preset', 'extends'].includes(field.name) ? { examples: builtInPresets } : {}),
    };
}

export function membersOf(fields, options) {
    return Object.fromEntries(
        fields.map((field) => [field.name + (field.required ? '' : '?'), schemaOf(field, options)]),
    );
}

function coordinates(name, axes) {
    const members = Object.fromEntries(axes.map((axis) => [axis, number()]));
    const isVector = axes.length === 3;
    const size = { minItems: isVector ? 2 : axes.length, maxItems: axes.length };
    const flat = isVector ? [record('z is 0.', { x: number(), y: number() })] : [];
    return {
        [name]: record(`A ${name.toLowerCase()}, as the service writes it.`, members),
        [`Any${name}`]: { oneOf: [ref(name), ...flat, { ...list(number()), ...size }] },
    };
}

function shapeSchema({ name, fields }) {
    const members = membersOf(fields, { withDefault: !PARTIAL_SHAPES.includes(name) });
    const editor = name === 'document' ? { '$schema?': string('For editors; not read.') } : {};
    return record(describeShape(name), { ...editor, ...members });
}

/** The operations whose body also has the fields of what they define. */
const DEFINED_SHAPES = { spawn: 'object', put_blocker: 'blocker' };

/** The members of a request that are not in its path. */
function bodyMembers(operation) {
    const inPath = pathIdsOf(operation);
    const own = operation.fields
        .filter((field) => !inPath.includes(field.name))
        .map((field) => ({
            ...field,
            description: field.description + (field.serverOnly ? ' Servers only.' : ''),
        }));
    const extra = DEFINED_SHAPES[operation.name] ? fieldsOf(DEFINED_SHAPES[operation.name]) : [];
    const fields = [...own, ...extra.map((f) => (f.name === 'id' ? { ...f, required: false } : f))];
    const ops = list(ref('Operation'), 'Run in order, each as its own transaction.');
    return { ...(operation.body === 'batch' ? { 'ops?': ops } : {}), ...membersOf(fields) };
}

function messageSchema(operation) {
    const ids = operation.fields.filter((field) => pathIdsOf(operation).includes(field.name));
    return record(operation.summary, {
        op: words([operation.name]),
        ...membersOf(ids),
        ...bodyMembers(operation),
    });
}

export const messageOperations = tables.operations.filter((operation) => operation.inMessage);

export const inputSchemas = {
    Id: {
        ...string('1 to 128 bytes of UTF-8 with no control characters, compared exactly.'),
        minLength: 1,
        maxLength: 128,
    },
    ...coordinates('Vector', ['x', 'y', 'z']),
    ...coordinates('Quaternion', ['x', 'y', 'z', 'w']),
    ...Object.fromEntries(tables.shapes.map((s) => [schemaNameOf(s.name), shapeSchema(s)])),
    ...Object.fromEntries(
        tables.operations.map((operation) => [
            `${pascal(operation.name)}Request`,
            record(operation.summary, bodyMembers(operation)),
        ]),
    ),
    ...Object.fromEntries(
        messageOperations.map((op) => [`${pascal(op.name)}Operation`, messageSchema(op)]),
    ),
    Operation: oneOf(
        messageOperations.map((operation) => `${pascal(operation.name)}Operation`),
        'An operation in a batch or on a socket, with the ids of its path as members.',
    ),
};
