"""Passwords, pinned certificates and claim codes, with the real commands."""

import re
import ssl
import subprocess

import pytest

from cardd.client.bot import BotError, play
from cardd.client.net import transport
from cardd.client.net.identities import data_folder, identity_for
from cardd.server.net.tls import self_made_certificate
from support.cardc_process import cardc
from support.cardd_process import SCRIPTS, CarddProcess
from support.mock_server import mock_server
from support.pty_screen import PtyScreen

SECRET = "open sesame"


def one_hand(address, name="ana", **more):
    table = {"game": "holdem", "options": {"hands": 1}, "bots": ["easy"]}
    return play(lambda update: update["legal"][0], str(address), name=name, **table, **more)


def refusal(address, **more):
    with pytest.raises(BotError) as caught:
        one_hand(address, **more)
    return caught.value


def test_a_locked_server_with_tls_keeps_no_secret_in_the_clear(tmp_path):
    file = tmp_path / "password"
    file.write_text(f"\ufeff{SECRET}\r\n\r\n")
    with CarddProcess(tmp_path, "--tls", "--password-file", file) as cardd:
        assert refusal(cardd.address, password="wrong guess").code == "password"
        assert "ana" in one_hand(cardd.address, password=SECRET, table_password="knock")["players"]
        piped = cardc("connect", cardd.address, "--name", "ana", typed=SECRET)
        assert piped.returncode == 1 and "CARDC_PASSWORD" in piped.stderr
        assert (
            cardc("connect", cardd.address, "--name", "ana", CARDC_PASSWORD=SECRET).returncode == 0
        )
        kept = b"".join(path.read_bytes() for path in cardd.data.iterdir())
        assert {path.stat().st_mode & 0o777 for path in cardd.data.iterdir()} == {0o600}
    key = f"localhost:{cardd.port}"
    assert transport.pinned(key) in cardd.banner
    kept += cardd.log.read_bytes() + cardd.banner.encode()
    for secret in (SECRET, "wrong guess", "knock", identity_for(key, "ana").token):
        assert secret.encode() not in kept
    for path in data_folder().rglob("*"):
        assert path.is_dir() or SECRET.encode() not in path.read_bytes()


@pytest.mark.slow
def test_a_password_is_asked_for_once_and_unseen(tmp_path):
    with (
        CarddProcess(tmp_path, "--tls", "--password", SECRET) as cardd,
        PtyScreen("connect", cardd.address, "--name", "ana", "--plain") as ana,
    ):
        ana.wait_for(r"(?s)now pinned.*Password:")
        ana.press("no", "enter")
        ana.wait_for(r"(?s)not this server's.*Password:")
        ana.press(SECRET, "enter")
        ana.wait_until(lambda: b"Another device" in ana.output)
        cardd.stop()
        ana.wait_for("Reconnecting")
        cardd.start()
        ana.wait_until(lambda: ana.output.rpartition(b"Reconnecting")[2].count(b"\n") > 1)
        ana.press("quit", "enter")
        assert ana.wait_for_exit() == 0
        assert SECRET.encode() not in ana.output and ana.output.count(b"Password:") == 2


@pytest.mark.slow
def test_a_changed_certificate_and_a_downgrade_are_refused(tmp_path, monkeypatch):
    def restart(*flags):
        cardd.stop()
        cardd.flags = flags
        cardd.start()

    with CarddProcess(tmp_path, "--tls") as cardd:
        one_hand(cardd.address)
        restart()
        error = refusal(cardd.address)
        assert error.code == "certificate" and "used TLS before" in str(error)

        renewed = self_made_certificate(tmp_path)
        restart("--tls-cert", tmp_path / "tls.pem")
        done = cardc("connect", cardd.address, "--name", "ana")
        assert done.returncode == 1 and renewed.fingerprint in done.stderr
        assert f"cardc forget {cardd.address}" in done.stderr

        # The system now trusts it, but only as localhost.
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "tls.pem"))
        assert refusal(cardd.address).code == "certificate"
        one_hand(f"localhost:{cardd.port}")
        assert transport.pinned(f"localhost:{cardd.port}") == renewed.fingerprint

        restart()
        assert cardc("forget", cardd.address).returncode == 0
        assert "ana" in one_hand(cardd.address)["players"]


def test_nothing_secret_is_sent_before_tls_or_to_an_impostor(tmp_path):
    def plain(peer):
        assert not any(value for name, value in peer.expect("ping").items() if name != "type")
        peer.send({"type": "bye", "code": "tls", "message": "TLS only."})
        peer.hears_no_more()

    def secure(peer):
        with genuine.wrap_socket(peer.link, server_side=True) as peer.link:
            peer.refuse(peer.expect("hello", password=SECRET), "password", "No.")

    def impostor(peer):
        with other.wrap_socket(peer.link, server_side=True) as peer.link:
            peer.hears_no_more()

    def unverified(peer):
        with pytest.raises((ssl.SSLError, ConnectionError)):
            other.wrap_socket(peer.link, server_side=True)

    genuine = self_made_certificate(tmp_path).context
    (tmp_path / "tls.pem").unlink()
    other = self_made_certificate(tmp_path).context
    other.num_tickets = 0  # Writing one to a client that has hung up would reset the link.
    with mock_server(plain, secure, impostor, unverified) as address:
        codes = [refusal(address, password=SECRET).code for _ in range(2)]
    assert codes == ["password", "certificate"]


def test_a_bot_brings_the_password_of_a_table():
    def script(peer):
        peer.welcome()
        peer.refuse(peer.expect("join", password="knock"), "password", "No.")

    with mock_server(script) as address, pytest.raises(BotError, match="No"):
        play(print, str(address), name="ana", room="KQ7F", table_password="knock")


@pytest.mark.slow
def test_a_name_is_given_back_and_the_lost_token_is_void(cardd, tmp_path):
    def reclaim(name):
        command = [SCRIPTS / "cardd", "reclaim", name, "--data", cardd.data]
        return subprocess.run(command, capture_output=True, text=True)

    def on_new_device(*flags):
        return cardc("connect", cardd.address, *flags, XDG_DATA_HOME=str(tmp_path / "new"))

    one_hand(cardd.address, name="Ana")
    assert "taken" in on_new_device("--name", "Ana").stderr
    assert "no player" in reclaim("bo").stderr
    code = re.search(r"--claim (\S+)", reclaim("ANA").stdout)[1]
    assert "You are Ana" in on_new_device("--claim", code).stdout
    assert "wrong, used or too old" in on_new_device("--claim", code).stderr
    assert on_new_device().returncode == 0
    assert refusal(cardd.address, name="Ana").code == "name_taken"


@pytest.mark.slow
def test_solo_play_ignores_the_variables_of_a_real_server():
    assert cardc("play", CARDD_PASSWORD=SECRET, CARDD_TLS="1").returncode == 0
