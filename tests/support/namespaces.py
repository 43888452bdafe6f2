"""Computers on a network of their own, made of Linux network namespaces.

Nothing that is sent there can reach a real interface.
"""

import ctypes
import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from support.needs import need

_CLONE_NEWNET = 0x40000000


class Computer:
    def __init__(self, namespace):
        self.namespace = namespace
        self.address = None

    def ip(self, command):
        subprocess.run(["ip", "-n", self.namespace, *command.split()], check=True)

    @contextmanager
    def entered(self):
        """The sockets, threads and processes that this thread makes meanwhile stay on it."""
        with (
            Path("/proc/thread-self/ns/net").open("rb") as before,
            Path("/var/run/netns", self.namespace).open("rb") as inside,
        ):
            _move_thread_to(inside)
            try:
                yield
            finally:
                _move_thread_to(before)


def _move_thread_to(namespace):
    if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), _CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), "cannot enter a network namespace")


class Network(ExitStack):
    """A switch with no router. It is gone, with its computers, at the end of the `with`."""

    def __init__(self):
        super().__init__()
        need(shutil.which("ip"), "iproute2 is not installed")
        need(os.geteuid() == 0, "only root can make network namespaces")
        self._switch = None
        self._plugged = 0

    def lone_computer(self):
        """A computer with loopback alone."""
        # Not from `secrets`, which is seeded: two runs of the tests may share this machine.
        name = f"cardd-test-{os.urandom(6).hex()}"
        made = subprocess.run(["ip", "netns", "add", name], capture_output=True, text=True)
        need(made.returncode == 0, f"cannot make a network namespace: {made.stderr}")
        self.callback(subprocess.run, ["ip", "netns", "delete", name], check=True)
        computer = Computer(name)
        computer.ip("link set lo up")
        return computer

    def computer(self):
        """A computer whose `eth0` is plugged into the switch."""
        if not self._switch:
            self._switch = self.lone_computer()
            self._switch.ip("link add switch up type bridge mcast_snooping 0")
        self._plugged += 1
        computer, port = self.lone_computer(), f"port{self._plugged}"
        computer.address = f"192.0.2.{self._plugged}"
        self._switch.ip(f"link add {port} type veth peer name eth0 netns {computer.namespace}")
        self._switch.ip(f"link set {port} master switch up")
        computer.ip(f"address add {computer.address}/24 dev eth0")
        computer.ip("link set eth0 up")
        return computer
