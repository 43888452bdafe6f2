"""A test's servers and clients draw the same secrets in every run, and no two draw alike."""

import subprocess
import sys

from support.cardd_process import CarddProcess
from support.startup.seeding import start_seeding
from support.tcp_client import TcpClient


def start_afresh(seed, folder):
    folder.mkdir()
    start_seeding(seed, folder)
    return folder


def test_a_server_process_deals_by_the_seed(tmp_path):
    def first_deal(seed, name):
        with (
            CarddProcess(start_afresh(seed, tmp_path / name)) as server,
            TcpClient(server, "ana") as ana,
        ):
            ana.do("create", game="tricks", seats=2, bots=["easy"])
            return ana.look()["room"], ana.update["fairness"]["commitment"], ana.events[:2]

    first = first_deal("one", "first")
    assert first_deal("one", "again") == first
    assert all(a != b for a, b in zip(first_deal("two", "other")[:2], first, strict=False))


def test_two_processes_of_one_test_get_different_tokens(tmp_path):
    def two_tokens(name):
        start_afresh("one", tmp_path / name)
        command = [sys.executable, "-c", "import secrets; print(secrets.token_urlsafe(32))"]
        return [subprocess.check_output(command) for _ in range(2)]

    tokens = two_tokens("first")
    assert tokens[0] != tokens[1]
    assert two_tokens("again") == tokens
