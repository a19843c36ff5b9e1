// The manual's quick start: the add-on is copied into a new project, used in the editor, and played.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { sourcePath, startServer } from '../support/server.mjs';
import { scratch, startGodot, startScript } from './godot.mjs';

const server = await startServer();
after(() => server.stop());
const project = join(scratch, 'my game');
const read = (route) => server.call('GET', `/v1/worlds/Level${route}`);

const NODES = ['connection', 'interactable', 'interactor', 'prompt'];
const FILES = {
    'project.godot': `config_version=5
[editor_plugins]
enabled=PackedStringArray("res://addons/detent/plugin.cfg", "res://addons/designer/plugin.cfg")`,
    'addons/designer/plugin.cfg': '[plugin]\nname="Designer"\ndescription=""\nauthor=""\nversion=""\nscript="editor.gd"',
    'level.tscn': `[gd_scene format=3]
${NODES.map((id) => `[ext_resource type="Script" path="res://addons/detent/nodes/${id}.gd" id="${id}"]`).join('\n')}
[node name="Level" type="Node3D"]
[node name="DetentConnection" type="Node" parent="."]
script = ExtResource("connection")
url = "${server.url}"
[node name="Door" type="CSGBox3D" parent="."]
use_collision = true
size = Vector3(1, 2, 0.1)
[node name="DetentInteractable" type="Node3D" parent="Door"]
script = ExtResource("interactable")
[node name="Camera3D" type="Camera3D" parent="."]
position = Vector3(0, 0, 2)
[node name="DetentInteractor" type="Node3D" parent="Camera3D"]
script = ExtResource("interactor")
[node name="DetentPrompt" type="Control" parent="Camera3D/DetentInteractor"]
script = ExtResource("prompt")`,
};
cpSync(sourcePath('api/clients/godot/addons'), join(project, 'addons'), { recursive: true });
cpSync(sourcePath('tests/godot/scripts/editor.gd'), join(project, 'addons/designer/editor.gd'));
cpSync(sourcePath('tests/godot/scripts/visitor.gd'), join(project, 'tests/visitor.gd'));
for (const [name, text] of Object.entries(FILES)) writeFileSync(join(project, name), `${text}\n`);

const editor = startGodot(['--editor'], [], { project });
const step = async (name) => JSON.parse(await editor.says(RegExp(`"step":"${name}"`)));

test("each mistake shows as its node's warning", async () => {
    assert.deepEqual((await step('clean')).warnings, []);
    const mistakes = {
        holders: /^Door.*: Holders need a Hold \(ms\)\.$/,
        zone: /^Door.*: A zone or a touch needs an Area Size\.$/,
        binding: /^Door.*: The input map has no action "kick"\.$/,
        json: /^Door.*: More Fields is not JSON, at line 1.*$/,
        url: /^DetentConnection: URL is the service's address.*$/,
        path: /^DetentConnection: End URL before \/v1.*$/,
        target: /^Door.*: An effect acts on "Gaet".*$/,
        twin: /^(.*: Another interactable has the id "Door".*\n?){2}$/,
        prompt: /^.*: Put it under a DetentInteractor.*$/,
    };
    for (const [name, pattern] of Object.entries(mistakes)) assert.match((await step(name)).warnings.join('\n'), pattern);
});

test("the service's check lands on the node that is at fault", async () => {
    const { summary, warnings } = await step('misspelt');
    assert.match(summary, /nothing was applied/);
    assert.match(warnings.join('\n'), /^Door\/DetentInteractable: error: .*holdMs.*$/);
});

test('the menu exports the scene with its walls, and applies it', async () => {
    for (const name of ['apply', 'reset']) {
        const { summary, warnings } = await step(name);
        assert.deepEqual([summary, warnings], ['Detent: Applied "Level", with 1 object.', []]);
    }
    await editor.ends();
    const { blockers } = JSON.parse(readFileSync(join(project, 'level.world.json')));
    assert.deepEqual(blockers, [{ id: 'Door:0', object: 'Door', parent: 'Door', center: [0, 0, 0], size: [1, 2, 0.1] }]);
    assert.equal((await read('')).body.blockers[0].id, 'Door:0');
});

test('the command line writes the same file', async () => {
    const path = join(scratch, 'built.json');
    await startGodot(['-s', 'addons/detent/export/command_line.gd'], ['res://level.tscn', path], { project }).ends();
    assert.equal(readFileSync(path, 'utf8'), readFileSync(join(project, 'level.world.json'), 'utf8'));
});

test('Play makes the world, and E opens the door', async () => {
    await server.call('DELETE', '/v1/worlds/Level');
    const game = startScript('visitor', [], { project });
    await game.ends();
    assert.deepEqual([game.lines, game.log], [['sees [E] Interact', 'swung by 90'], '']);
    assert.equal((await read('/objects/Door')).body.object.value, 1);
});
