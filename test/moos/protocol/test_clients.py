"""One suite for both clients, against the embedded MOOSDB and, where there is one, the real."""

import contextlib
import queue
import re
import shutil
import socket
import socketserver
import subprocess
import threading
import time

import pytest

from usv_dnn_supervisor.moos.protocol import link, pymoos_client, wire
from usv_dnn_supervisor.moos.protocol.client import client_type
from usv_dnn_supervisor.moos.protocol.socket_client import NameTakenError, SocketClient
from usv_dnn_supervisor.sim.community.database import Database
from usv_dnn_supervisor.sim.community.moosdb import HOST, MoosDb


class Embedded:
    def __init__(self, port=0):
        self.server = MoosDb(Database("alpha", time.time()), port)
        self.port, self.running = self.server.port, True
        self.thread = threading.Thread(target=self.serve)
        self.thread.start()

    def serve(self):
        while self.running:
            self.server.database.keep_time(time.time())
            self.server.serve(0.02)
        self.server.close()

    def stop(self):
        self.running = False
        self.thread.join()


class Real:
    def __init__(self, port=0):
        with socket.create_server((HOST, port)) as free:
            self.port = free.getsockname()[1]
        options = [f"--moos_port={self.port}", "--moos_community=alpha", "--moos_suicide_disable"]
        self.process = subprocess.Popen(["MOOSDB", *options], stdout=subprocess.DEVNULL)
        deadline = time.monotonic() + 10
        while time.monotonic() < deadline:
            with contextlib.suppress(ConnectionRefusedError):
                self.first = SocketClient(HOST, self.port, "first")
                return

    def stop(self):
        self.process.kill()
        self.process.wait()
        self.first.close()


@pytest.fixture(params=[Embedded, Real])
def moosdb(request):
    if request.param is Real and not shutil.which("MOOSDB"):
        pytest.skip("MOOS-IvP is not on PATH")
    server = request.param()
    yield server
    server.stop()


@pytest.fixture(params=["builtin", "pymoos"])
def kind(request):
    if request.param == "pymoos":
        pytest.importorskip("pymoos", reason="pymoos has no wheel for this Python")
    return client_type(request.param)


@pytest.fixture
def client(kind, moosdb):
    with contextlib.closing(kind(HOST, moosdb.port, "ours")) as client:
        yield client


def mail_until(client, key):
    mail, deadline = [], time.monotonic() + 5
    while not (mail and mail[-1].key == key):
        assert time.monotonic() < deadline, mail
        mail += client.receive(0.1)
    return mail


def test_mail_comes_in_order_with_the_last_value_first(client, moosdb):
    assert client.community == "alpha"
    long = "caf\xe9\xff" + "x" * 300_000
    client.send([wire.post("OLD", 1, 10), wire.post("OLD", 2, 11), wire.post("OLD", "text", 12)])
    client.send([wire.subscription(key) for key in ("OLD", "WPT_*", "END")])
    client.send([wire.post("WPT_A", long, 13), wire.post("OTHER", 1, 13), wire.post("END", "", 14)])
    assert [(m.key, m.text or m.number, m.time, m.source) for m in mail_until(client, "END")] == [
        ("OLD", 2, 11, "ours"),  # a variable keeps the type of its first post
        ("WPT_A", long, 13, "ours"),
        ("END", 0, 14, "ours"),
    ]
    with pytest.raises(NameTakenError):
        type(client)(HOST, moosdb.port, "ours")


def test_what_is_sent_just_before_closing_arrives(kind, moosdb):
    with contextlib.closing(SocketClient(HOST, moosdb.port, "reader")) as reader:
        writer = kind(HOST, moosdb.port, "writer")
        reader.send([wire.subscription("LAST")])
        writer.send([wire.post("LAST", "word", 1)])
        writer.close()
        assert mail_until(reader, "LAST")[0].text == "word"


class Recorder:
    def __init__(self):
        self.events = queue.SimpleQueue()

    def on_connect(self, client):
        client.send([*map(wire.subscription, ("STALE", "ECHO")), wire.post("ECHO", 1, 1)])
        self.events.put(client)

    def on_mail(self, mail):
        self.events.put([message.key for message in mail])

    def on_loss(self, cause):
        self.events.put(cause)

    def next(self, kind):
        while not isinstance(event := self.events.get(timeout=8), kind):
            pass
        return event


def test_a_link_outlives_its_moosdb_and_sends_nothing_stale(kind, moosdb):
    heard = Recorder()
    with contextlib.closing(link.Link(lambda: kind(HOST, moosdb.port, "ours"), heard)):
        old = heard.next(kind)
        moosdb.stop()
        heard.next(OSError)
        old.send([wire.post("STALE", 1, 1)])
        moosdb.__init__(moosdb.port)
        assert heard.next(kind) is not old
        assert set(heard.next(list)) == {"ECHO"}


@contextlib.contextmanager
def impostor(answer, then=b""):
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with contextlib.suppress(OSError):
                self.request.sendall(answer)
                while data := self.request.recv(1024):
                    self.request.sendall(then * (b"ECHO" in data))

    with socketserver.ThreadingTCPServer((HOST, 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def test_a_port_that_is_not_a_moosdbs_is_named(kind):
    with (
        impostor(b"HTTP/1.1 400 Bad Request\r\n\r\n") as port,
        pytest.raises(OSError, match="not a MOOSDB"),
    ):
        kind(HOST, port, "ours")


WELCOME = wire.encode([wire.Message("", kind=wire.WELCOME)])


@pytest.mark.parametrize("then", [b"", b"\xff\xff\xff\x7f\1\0\0\0\0"], ids=["silent", "oversized"])
def test_a_link_leaves_a_moosdb_that_sends_no_sound_mail_and_tries_again(kind, monkeypatch, then):
    monkeypatch.setattr(link, "SILENCE_S", 0.2)
    monkeypatch.setattr(pymoos_client, "CLOSING_S", 0.5)
    heard = Recorder()
    with (
        impostor(WELCOME, then) as port,
        contextlib.closing(link.Link(lambda: kind(HOST, port, "ours"), heard)),
    ):
        first = heard.next(kind)
        assert re.search("no mail|claims 2,147,483,647 bytes", str(heard.next(OSError)))
        assert heard.next(kind) is not first


def test_a_broken_or_oversized_packet_ends_only_its_senders_connection():
    moosdb = Embedded()
    hello = wire.GREETING + wire.encode([wire.Message("", text="bad", kind=wire.HELLO)])
    try:
        with contextlib.closing(SocketClient(HOST, moosdb.port, "good")) as good:
            for data in (
                b"GET /",
                hello + b"\xff\xff\xff\x7f" * 3,
                hello + b"\x0a\0\0\0\1" + bytes(5),
            ):
                with socket.create_connection((HOST, moosdb.port), 5) as bad:
                    bad.sendall(data)
                    while bad.recv(1024):
                        pass
            good.send([wire.subscription("X"), wire.post("X", 1)])
            assert mail_until(good, "X")[0].number == 1
    finally:
        moosdb.stop()
