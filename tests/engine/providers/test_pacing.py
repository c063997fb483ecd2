"""A fast stream is read, and parsed, a frame at a time."""

import asyncio
import json
import ssl
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from playground.domain.messages import UserMessage
from playground.domain.steps import ModelError
from playground.engine.providers import pacing
from playground.engine.providers.pacing import joined
from tests.engine.providers.asking import CHAT, MODELS, collect, items, stream
from tests.engine.providers.test_think_tag import shown

WORDS = [f'"wörd{number}"\n' for number in range(100)]


@pytest.fixture
def paced_at_once(monkeypatch):
    monkeypatch.setattr(pacing, "UNPACED_FRAMES", 0)


@pytest.mark.usefixtures("paced_at_once")
@pytest.mark.parametrize("model", MODELS[:4])
def test_tokens_that_come_within_a_frame_are_one_delta(server, model):
    server.says(WORDS, delay=0.0005)

    *deltas, reply = items(server, model)

    assert shown(deltas)[1] == reply.message.text == "".join(WORDS)
    assert reply.output_tokens == 7
    assert len(deltas) < len(WORDS) * 0.9


def test_each_reply_on_a_kept_connection_starts_unpaced(server, monkeypatch):
    monkeypatch.setattr(pacing, "FRAME_SECONDS", 3600)
    monkeypatch.setattr(pacing, "LONGEST_FRAME_SECONDS", 3600)

    async def ask():
        server.says(WORDS[:20], delay=0.002)
        return (await asyncio.wait_for(collect(stream(server)), 60))[-1].message.text

    async def thrice():
        return [await ask() for _ in range(3)]

    assert asyncio.run(thrice()) == ["".join(WORDS[:20])] * 3


def block(text, index=0, kind="text_delta", key="text"):
    delta = {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: text}}
    return f"event: content_block_delta\ndata: {json.dumps(delta)}\n\n".encode()


def test_only_deltas_that_differ_in_nothing_but_their_text_are_joined():
    others = [
        block("c", index=1),
        *[block("s", kind="signature_delta", key="signature")] * 2,
        *[block(None)] * 2,
        *[b"data: [1]\n\n", b": ping\n\n", b'data: {"candidates": []}\n\n'] * 2,
        block("d"),
        block("half")[:-1],
    ]

    first, rest = joined(b"".join([block("a"), block("b"), *others])).split(b"\n\n", 1)

    assert json.loads(first.partition(b"data:")[2])["delta"] == {"type": "text_delta", "text": "ab"}
    assert rest == b"".join(others)


@pytest.fixture
def certificate(tmp_path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=model.test")
    now, pem = datetime.now(UTC), serialization.Encoding.PEM
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("model.test")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (path := tmp_path / "model.pem").write_bytes(private + signed.public_bytes(pem))
    return path


async def through_a_proxy(server, certificate, monkeypatch, text):
    """The proxy ends the tunnel's TLS itself, and passes the rest to the scripted model."""
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate)

    async def copy(reader, writer):
        try:
            while data := await reader.read(65536):
                writer.write(data)
        finally:
            writer.close()

    async def tunnel(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await writer.start_tls(tls)
        from_model, to_model = await asyncio.open_connection("127.0.0.1", urlsplit(server.url).port)
        await asyncio.gather(copy(reader, to_model), copy(from_model, writer))

    proxy = await asyncio.start_server(tunnel, "127.0.0.1", 0)
    monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
    monkeypatch.setenv("no_proxy", "")
    try:
        return await collect(stream(server, CHAT, [UserMessage(text=text)], base_url="https://model.test/v1"))
    finally:
        proxy.close()


@pytest.mark.usefixtures("paced_at_once")
def test_a_large_request_and_its_paced_reply_pass_a_proxy_and_tls(server, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    server.says(WORDS, delay=0.0005)
    text = "more than a socket holds " * 250_000

    *deltas, reply = asyncio.run(through_a_proxy(server, certificate, monkeypatch, text))

    assert len(server.requests[0]["messages"][-1]["content"]) == len(text)
    assert shown(deltas)[1] == reply.message.text == "".join(WORDS)
    assert len(deltas) < len(WORDS) * 0.9


def test_a_certificate_that_nobody_vouches_for_is_refused(server, certificate, monkeypatch):
    with pytest.raises(ModelError, match="is not trusted"):
        asyncio.run(through_a_proxy(server, certificate, monkeypatch, "Hello"))

    assert not server.received
