// Each client's package is made, installed outside the checkout, and opens a door.
import assert from 'node:assert/strict';
import { execFile, spawn, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import process from 'node:process';
import { after, test } from 'node:test';
import { promisify } from 'node:util';

import { sourcePath, startServer } from '../support/server.mjs';
import { createWorld, eventually } from './worlds.mjs';

const server = await startServer();
after(() => server.stop());

const CSHARP = sourcePath('api/clients/csharp');
const read = (...path) => readFileSync(join(...path), 'utf8');

/** A new folder with some files, and a function that runs a program there and gives its output. */
function project(name, files = {}, variables = {}) {
    const cwd = join(server.directory, name);
    mkdirSync(cwd);
    for (const [file, content] of Object.entries(files)) writeFileSync(join(cwd, file), content);
    const env = { ...process.env, ...variables };
    const run = (program, ...args) =>
        promisify(execFile)(program, args, { cwd, env }).then(
            ({ stdout }) => stdout,
            ({ message, stdout }) => assert.fail(message + stdout),
        );
    return { cwd, env, run };
}

/** Starts a game on a new world, and waits until its door is open and it has said so. */
async function expectOpened(t, { cwd, env }, command, saying, input = '') {
    const world = await createWorld(server);
    const [program, ...args] = command(world.id);
    const game = spawn(program, args, { cwd, env, stdio: ['pipe', 'pipe', 'inherit'] });
    t.after(() => game.kill('SIGKILL'));
    let output = '';
    game.stdout.on('data', (text) => (output += text));
    game.stdin.on('error', () => {}).write(input);
    await eventually(() => assert.match(output, saying));
    await eventually(async () => assert.equal((await world.get('door')).value, 1));
}

/** The words of a README's command, with its path in the checkout made absolute. */
const commandIn = (readme, pattern) =>
    pattern
        .exec(read(sourcePath(readme)))[0]
        .split(' ')
        .map((word) => (word.includes('api/clients') ? sourcePath(word) : word));

test('npm: it opens a door, and its types catch a mistake', async (t) => {
    const start = `import { Service, World, decodeDoor } from 'detent-client';
    const answer = await new World(new Service(process.argv[2]), process.argv[3]).press('door', { actor: 'ada' });\n`;
    const game = project('npm', {
        'package.json': '{}',
        'game.mjs': `${start}console.log(decodeDoor(answer.object.value));`,
        'typed.mts': `${start}if (answer.outcome === 'comitted') decodeDoor(0);\ndeclare const process: any;`,
    });
    const packed = await game.run(...commandIn('api/clients/js/README.md', /^npm pack .*/m), '--silent');
    await game.run('npm', 'install', '--offline', '--no-audit', '--no-fund', `./${packed.trim()}`);
    await expectOpened(t, game, (id) => [process.execPath, 'game.mjs', server.url, id], /open: true/);
    const flags = ['--strict', '--noEmit', '--module', 'nodenext', '--skipDefaultLibCheck'];
    await assert.rejects(
        game.run(sourcePath('node_modules/.bin/tsc'), ...flags, 'typed.mts'),
        /\ntyped\.mts\(3,5\): error TS2367: .*"comitted".*\n$/,
    );
});

const skip = spawnSync('dotnet', ['--list-sdks']).error && 'there is no .NET SDK; see deploy/setup.sh';

test('NuGet: it packs and installs with no feed, and opens a door on .NET', { skip }, async (t) => {
    const home = join(server.directory, 'dotnet-home');
    const feeds = '<configuration><packageSources><clear/><add key="own" value="feed"/></packageSources></configuration>';
    const game = project(
        'nuget',
        {
            'nuget.config': feeds,
            'Watch.cs': read(CSHARP, 'Samples~/Watch/Watch.cs'),
            'Game.csproj': `<Project Sdk="Microsoft.NET.Sdk">
                <PropertyGroup>
                    <OutputType>Exe</OutputType><UseAppHost>false</UseAppHost>
                    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
                    <EnableDefaultItems>false</EnableDefaultItems>
                </PropertyGroup>
                <ItemGroup>
                    <Compile Include="Watch.cs"/>
                    <PackageReference Include="Detent.Client" Version="[${JSON.parse(read(CSHARP, 'package.json')).version}]"/>
                </ItemGroup>
            </Project>`,
        },
        {
            DOTNET_CLI_HOME: home,
            NUGET_PACKAGES: join(home, 'packages'),
            DOTNET_CLI_TELEMETRY_OPTOUT: '1',
            DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: '1',
            DOTNET_GENERATE_ASPNET_CERTIFICATE: 'false',
            DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
        },
    );
    cpSync(CSHARP, join(game.cwd, 'source'), { recursive: true });
    mkdirSync(join(game.cwd, 'feed'));
    const flags = ['--disable-build-servers', '-p:RunAnalyzers=false', '-p:NuGetAudit=false'];
    await game.run('dotnet', 'pack', 'source/NuGet~', '-o', 'feed', ...flags);
    await game.run('dotnet', 'build', '-o', 'out', ...flags);
    const command = (id) => ['dotnet', 'out/Game.dll', server.url, id];
    await expectOpened(t, game, command, /^(?=[^]*^Live)(?=[^]*^committed)/m, 'door\n');
});

/** What Unity imports from a folder: all but hidden names, those that end in ~, and .meta files. */
function assetsIn(folder) {
    return readdirSync(folder, { withFileTypes: true })
        .filter(({ name }) => !/^\.|~$|\.meta$/.test(name))
        .flatMap((it) => [join(folder, it.name), ...(it.isDirectory() ? assetsIn(join(folder, it.name)) : [])]);
}

// A package from a git URL is read-only, so Unity cannot add a .meta file, and skips the asset.
test('Unity: each asset has a .meta file with a guid of its own, and none is left over', () => {
    const assets = assetsIn(CSHARP);
    const metas = [...new Set(assets.map(dirname))].flatMap((folder) =>
        readdirSync(folder).map((name) => join(folder, name)).filter((path) => path.endsWith('.meta')),
    );
    assert.deepEqual(metas.sort(), assets.map((path) => `${path}.meta`).sort());
    const guids = metas.map((path) => /^fileFormatVersion: 2\nguid: ([0-9a-f]{32})\n/.exec(read(path))[1]);
    assert.equal(new Set(guids).size, guids.length);
    for (const { path } of JSON.parse(read(CSHARP, 'package.json')).samples) {
        assert.ok(existsSync(join(CSHARP, path)), path);
    }
});

/** Imitates the import: it compiles the scripts that have a .meta file, as the assembly definition says. */
async function importIntoUnity(name, ...flags) {
    const game = project(name);
    cpSync(CSHARP, join(game.cwd, 'package'), { recursive: true });
    const assets = assetsIn(join(game.cwd, 'package')).filter((path) => existsSync(`${path}.meta`));
    const definition = assets.find((path) => path.endsWith('.asmdef'));
    const scripts = assets.filter((path) => path.endsWith('.cs'));
    assert.deepEqual(scripts.filter((path) => !path.startsWith(dirname(definition))), []);
    const library = `${JSON.parse(read(definition)).name}.dll`;
    const compile = (...args) => game.run('mcs', '-warnaserror', '-langversion:7', ...args);
    await compile('-target:library', `-out:${library}`, ...flags, ...scripts);
    return { ...game, scripts, build: (...sources) => compile(`-r:${library}`, '-out:Game.exe', ...sources) };
}

const unityGame = (id) => ['mono', 'Game.exe', server.url, id];

test('Unity, imitated: a click on the sample opens a door', async (t) => {
    const game = await importIntoUnity('unity', '-r:System.Net.Http');
    await game.build('package/Samples~/UnityDoor/DetentDoor.cs', sourcePath('tests/clients/unity/UnityEngine.cs'));
    await expectOpened(t, game, unityGame, /^swung/);
});

test("Unity's WebGL, imitated: with another transport it needs no thread, and opens a door", async (t) => {
    const game = await importIntoUnity('webgl', '-define:UNITY_WEBGL');
    const threaded = game.scripts.filter((path) => /System\.(Threading|Net|Timers)/.test(read(path)));
    assert.deepEqual(threaded.map((path) => basename(path)), ['NetTransport.cs']);
    await game.build(sourcePath('tests/clients/unity/WebGlGame.cs'));
    await expectOpened(t, game, unityGame, /Set Options.Transport.\nopen True/);
});

test('CMake: the installed C client is found, and opens a door', async (t) => {
    const game = project('cmake', {
        'game.c': read(sourcePath('api/clients/c/examples/subscriber.c')),
        'CMakeLists.txt': `cmake_minimum_required(VERSION 3.22)
            project(game C)
            find_package(detent REQUIRED)
            pkg_check_modules(OTHERS REQUIRED IMPORTED_TARGET libwebsockets libcjson)
            add_executable(game game.c)
            target_link_libraries(game detent::focus PkgConfig::OTHERS -Wl,-u,dt_local_focus_find)`,
    });
    const prefix = join(game.cwd, 'prefix');
    const settings = ['-GNinja', `-DCMAKE_INSTALL_PREFIX=${prefix}`];
    await game.run('cmake', '-S', sourcePath('api/clients/c'), '-B', 'client', '-DDETENT_MIRROR_EXAMPLE=OFF', ...settings);
    await game.run('ninja', '-j2', '-C', 'client', 'install');
    await game.run('cmake', '-S', '.', '-B', 'out', ...settings);
    await game.run('ninja', '-C', 'out');
    const command = (id) => ['out/game', '127.0.0.1', server.port, id, 'door'];
    await expectOpened(t, game, command, /"outcome":"committed"/);
});
