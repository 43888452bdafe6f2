"""Links to the page, and their QR codes."""

import segno

from cardd.protocol.scene import Qr


def qr_code(url: str) -> Qr:
    matrix = segno.make_qr(url, error="l").matrix
    return Qr(["".join(map(str, row)) for row in matrix], words=f"A QR code for {url}")
