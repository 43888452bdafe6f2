"""A file reads the same in each documented encoding, however short it is."""

import pytest

from cardd.protocol.file_decoding import MIB, BadFileError, decode_text

WORDS = "", "é", "Müller", "€uro", "£5", "½", "ÉÉ", "¡Olé!", "O’Neil", "“Q”", "Þór", "Straße"
FORMS = "{}", "my{}#1\n", '[{{"name": "{}"}}]', "# coding: cp1252\n" + "x = 1\n" * 2000 + "{}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_one_accent_is_read_rightly(encoding):
    words = WORDS if encoding == "cp1252" else (*WORDS, "Пётр", "日本語", "♠A", "🂡")
    texts = [form.format(word) for form in FORMS for word in words]
    assert [decode_text(text.encode(encoding), MIB) for text in texts] == texts


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-16-le", "utf-32-be", "utf-32-le"])
def test_either_byte_order_is_read_by_its_mark(encoding):
    assert decode_text("\ufeffZoë\r\n\r\ufeff3\x1a".encode(encoding), MIB) == "Zoë\n\n3"


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-16-le"])
def test_utf_16_needs_no_mark(encoding):
    texts = [form.format(word) for form in FORMS[1:] for word in (*WORDS, "Пётр", "日本語")]
    assert [decode_text(text.encode(encoding), MIB) for text in texts] == texts


@pytest.mark.parametrize("data", [b"\x7fELF\0\0", b"ab\x81c"])
def test_other_bytes_are_refused_and_not_guessed_at(data):
    with pytest.raises(BadFileError, match="not a text file in UTF-8"):
        decode_text(data, MIB)
