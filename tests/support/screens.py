"""Reads and drives the scenes of a `wire.Client`, as a person would."""

from cardd.protocol.cells import fits, to_text
from cardd.protocol.scene import pickables, read_scene


def screen(client):
    scene = read_scene(client.scene)
    assert fits(scene, 80, 24)
    return to_text(scene, 80, 60 if scene.scrolls else 24)


def choices(client):
    return [widget.id for widget in pickables(read_scene(client.scene))]


def log(client):
    return [line.text for line in read_scene(client.scene).log.lines]


async def pick(client, widget, text=None):
    await client.do("pick", widget=widget, stamp=client.scene["stamp"], text=text)


async def say(client, *lines):
    for line in lines:
        await client.do("typed", text=line)
