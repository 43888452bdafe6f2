"""What a host does to a real `cardd`: backups, a failing disk, bad flags and stopping."""

import os
import resource
import shutil
import signal
import socket
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
import trio

from cardd.server.net.tls import self_made_certificate
from support.cardd_process import SCRIPTS, CarddProcess
from support.needs import need
from support.wire import Client, frame


def run(*arguments, launcher=()):
    command = [*launcher, SCRIPTS / "cardd", "--host", "127.0.0.1", "--port", "0"]
    return subprocess.run(
        [*command, *map(str, arguments)], capture_output=True, text=True, timeout=60
    )


def assert_fails(done, status, words):
    assert (done.returncode, done.stderr.count("\n")) == (status, 1), done.stderr
    assert words in done.stderr


@asynccontextmanager
async def player(cardd, name):
    async with await trio.open_tcp_stream(cardd.host, cardd.port) as stream:
        client = Client(stream)
        await client.do("hello", protocol=1, name=name, token=name.ljust(32, "."))
        yield client


async def test_a_backup_of_a_running_server_is_restored(cardd, tmp_path):
    file = tmp_path / "saved" / "night.db"
    file.parent.mkdir()
    async with player(cardd, "ana") as ana:
        code = (await ana.do("create", game="holdem", bots=["easy"]))["room"]
        await ana.act(**(await ana.my_turn())["legal"][0])
        before = await ana.my_turn()
        assert run("backup", file, "--data", cardd.data).returncode == 0
    assert list(file.parent.iterdir()) == [file] and file.stat().st_mode & 0o777 == 0o600

    restored = CarddProcess(file.parent)
    restored.data.mkdir()
    shutil.copyfile(file, restored.data / "cardd.sqlite3")
    with restored:
        async with player(restored, "ana") as ana:
            await ana.do("join", room=code, since=0)
            assert ana.update["events"][: before["seq"]][-1] == before["events"][-1]
            assert (ana.update["turn"], ana.update["legal"]) == (2, before["legal"])
        assert {path.stat().st_mode & 0o777 for path in restored.data.iterdir()} == {0o600}


@pytest.mark.slow
def test_a_backup_destroys_nothing(cardd, tmp_path):
    file, database = tmp_path / "notes", cardd.data / "cardd.sqlite3"
    file.write_text("mine")
    backup = ["--data", cardd.data, "backup"]
    assert_fails(run(*backup, file), 1, "--force")
    assert_fails(run(*backup, database, "--force"), 1, "server's own")
    assert_fails(run("backup", file, "--force", "--data", tmp_path), 1, "no such file")
    cardd.stop()
    whole = database.read_bytes()
    database.write_bytes(whole[:-4096] + b"\xff" * 4096)
    assert_fails(run(*backup, file, "--force"), 1, "was not written")
    assert file.read_text() == "mine"
    database.write_bytes(whole)
    assert run(*backup, file, "--force").returncode == 0
    assert file.read_bytes().startswith(b"SQLite")


@pytest.mark.slow
def test_bad_access_flags_are_named(tmp_path):
    other, empty = tmp_path / "other", tmp_path / "empty"
    other.mkdir(), empty.write_text("\n")
    self_made_certificate(tmp_path), self_made_certificate(other)
    for flags, status, words in [
        (["--password-file", empty], 2, "1 to 128"),
        (["--proxy", "router"], 2, "router"),
        (["--tls-key", empty], 2, "needs --tls-cert"),
        (["--tls-cert", empty], 1, "no PEM certificate"),
        (["--tls-cert", tmp_path / "tls.pem", "--tls-key", other / "tls.pem"], 1, "mismatch"),
    ]:
        assert_fails(run("--data", other, *flags), status, words)


def on_own_disk(folder, options):
    """A launcher that mounts a tmpfs there, in a namespace that ends with the command."""
    folder.mkdir()
    script = f'mount -t tmpfs -o {options} tmpfs "$0" && exec "$@"'
    launcher = ["unshare", "-rm", "sh", "-c", script, folder]
    works = shutil.which("unshare") and subprocess.run([*launcher, "true"]).returncode == 0
    need(works, "a tmpfs cannot be mounted")
    return launcher


def test_a_read_only_disk_at_the_start(tmp_path):
    launcher = on_own_disk(tmp_path / "disk", "ro")
    assert_fails(run("--data", tmp_path / "disk", launcher=launcher), 1, "Read-only file system")


def fill_disk(cardd):
    filler = Path(f"/proc/{cardd.process.pid}/root{cardd.data}/filler")
    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(17 << 20))
    return filler.unlink


def forbid_writes(cardd):
    """Past the first 4 KiB of any file, which leaves room for the log."""
    pid, limit = cardd.process.pid, resource.RLIMIT_FSIZE
    before = resource.prlimit(pid, limit)
    resource.prlimit(pid, limit, (4096, before[1]))
    return lambda: resource.prlimit(pid, limit, before)


@pytest.mark.slow
@pytest.mark.parametrize("spoil", [fill_disk, forbid_writes])
async def test_a_failing_disk_stops_play_until_it_is_mended(tmp_path, spoil):
    launcher = on_own_disk(tmp_path / "cardd-data", "size=16m")
    # Under a limit on file sizes, Python may leave bytecode cut short for later tests to find.
    launcher += ["env", "PYTHONDONTWRITEBYTECODE=1"]
    with CarddProcess(tmp_path, launcher=launcher) as cardd:
        async with player(cardd, "ana") as ana, player(cardd, "bo") as bo:
            code = (await ana.do("create", game="tricks", bots=["easy"]))["room"]
            before = await ana.my_turn()
            move = {"room": code, "turn": before["turn"], "action": before["legal"][0]}
            await bo.do("create", game="backgammon", seats=2, bots=["hard"] * 2, watch=True)
            mend = spoil(cardd)
            # A watcher of bots asks for nothing, and is told all the same.
            assert "cannot save" in (await bo.next(type="error", code="storage"))["message"]
            for _ in range(20):
                refusal = await ana.refused("act", **move)
                assert refusal[0] == "storage" and "disk" in refusal[1]
            assert ana.update == before
            await bo.sync()
            bo.inbox.clear()
            mend()
            await ana.do("act", **move)
            assert (await ana.my_turn())["turn"] == before["turn"] + 1
            await bo.next(type="update")
        assert cardd.stop() == 0
    failed, mended = cardd.log.read_text().splitlines()
    assert "Cannot write" in failed and "works again" in mended


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
async def test_a_stop_waits_for_no_bot_and_no_deaf_client(cardd, number):
    async with player(cardd, "ana") as ana:
        await ana.do("create", game="backgammon", seats=2, bots=["hard"] * 2, watch=True)
        with socket.socket() as deaf:
            deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            deaf.connect((cardd.host, cardd.port))
            deaf.sendall(frame({"type": "ping"}) * 40_000)
            await ana.sync()
            os.kill(cardd.process.pid, number)
            assert (await ana.next(type="bye"))["code"] == "shutdown"
            assert cardd.process.wait(timeout=20) == cardd.stop() == 0
    assert cardd.log.read_text() == ""
