"""A second client, written from docs/protocol.md alone, and a proxy that cuts connections."""

import base64
import contextlib
import ctypes
import hashlib
import itertools
import os
import socket
import struct
import threading
import time

XXHASH = ctypes.CDLL("libxxhash.so.0")
ZSTD = ctypes.CDLL("libzstd.so.1")
HELLO, DATA, EAGER_DATA, REFUSAL, CAPABLE_HELLO = 1, 2, 3, 4, 5
CHANGE, MARK, ACK, ASK, VERSIONS, PRESENCE, DECLINE, INQUIRY = 1, 2, 3, 4, 5, 6, 9, 10
ASK_HISTORY, HISTORY, NO_HISTORY = 14, 15, 16
SELECT, WANT, HAVE, LIST, NAMES = 17, 18, 19, 20, 21


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def sized(content):
    return varint(len(content)) + content


def seal(body, header=0x71):
    sealed = bytes([header]) + body
    return sealed + struct.pack(">I", XXHASH.XXH32(sealed, ctypes.c_size_t(len(sealed)), 0) & 0xFFFFFFFF)


def bundle(states):
    """A bundle of these encoded states, by name in bytes."""
    parts = (sized(name) + sized(b"") + sized(states[name]) for name in sorted(states))
    return seal(varint(len(states)) + b"".join(parts), header=0x51)


NEWER_DOCUMENT = seal(b"\0", header=0x12)


def ask_history(name, most=1 << 30):
    return bytes([ASK_HISTORY]) + sized(name.encode()) + varint(most)


def strings(texts):
    return b"".join(sized(text.encode()) for text in texts)


def select(prefix=None, dropped=(), added=()):
    start = b"\0" if prefix is None else b"\1" + sized(prefix.encode())
    return bytes([SELECT]) + start + varint(len(dropped)) + strings([*dropped, *added])


def unseal(frame, header=0x71):
    body = frame[1:-4]
    assert seal(body, frame[0]) == frame and frame[0] & ~8 == header
    if not frame[0] & 8:
        return body
    plain = ctypes.create_string_buffer(1 << 20)
    return plain[: ZSTD.ZSTD_decompress(plain, ctypes.c_size_t(len(plain)), body, ctypes.c_size_t(len(body)))]


class Reader:
    def __init__(self, content):
        self.rest = content

    def take(self, size):
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def varint(self):
        [byte] = self.take(1)
        return byte if byte < 128 else byte & 127 | self.varint() << 7

    def sized(self):
        return self.take(self.varint())


class Client:
    """Connects as a browser does, with its token as a subprotocol. `status` is that of the handshake."""

    def __init__(self, port, token=None, origin=None, subprotocol="aunar.1", headers=()):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=30)
        self.stream = self.socket.makefile("rb")
        lines = [
            "GET / HTTP/1.1",
            f"Host: 127.0.0.1:{port}",
            "Upgrade: websocket",
            "Connection: Upgrade",
            "Sec-WebSocket-Version: 13",
            "Sec-WebSocket-Key: " + base64.b64encode(os.urandom(16)).decode(),
            f"Sec-WebSocket-Protocol: {subprotocol}" + (f", aunar.token.{token.encode().hex()}" if token else ""),
            *([f"Origin: {origin}"] if origin else []),
            *headers,
        ]
        self.socket.sendall("\r\n".join([*lines, "", ""]).encode())
        self.status = int(self.stream.readline().split()[1])
        self.headers = b"".join(iter(self.stream.readline, b"\r\n")).decode()
        self.nonce, self.theirs, self.sent, self.received, self.inbox = 77, 0, 0, 0, []
        self.assembled = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stream.close()
        self.socket.close()

    def send_frame(self, frame):
        sizes = (0xFE, struct.pack(">H", len(frame))) if len(frame) < 1 << 16 else (0xFF, struct.pack(">Q", len(frame)))
        size = bytes([0x80 | len(frame)]) if len(frame) < 126 else bytes(sizes[:1]) + sizes[1]
        self.socket.sendall(b"\x82" + size + bytes(4) + frame)  # A mask of zeros changes nothing.

    def read_websocket(self):
        """The opcode and the payload."""
        first, size = self.stream.read(2)
        if size >= 126:
            size = int.from_bytes(self.stream.read(2 if size == 126 else 8))
        return first & 15, self.stream.read(size)

    def read_frame(self):
        opcode, frame = self.read_websocket()
        assert opcode == 2, f"the connection closed: {frame!r}"
        body = unseal(frame)
        return body[0], Reader(body[1:])

    def refusal(self):
        """Passes over other frames, and returns the reason with which the server closes the connection."""
        while (frame := self.read_frame())[0] != REFUSAL:
            pass
        assert self.read_websocket()[0] == 8
        frame[1].take(1)
        return frame[1].sized().decode()

    def hello(self, *capabilities, names=()):
        """With any, it expects the hello of aunar.2, and keeps the server's in `capabilities`."""
        wanted = CAPABLE_HELLO if capabilities else HELLO
        kind, frame = self.read_frame()
        assert kind == wanted, frame.rest
        [self.theirs] = struct.unpack("<Q", frame.take(8))
        terms = sized(b"") + varint(len(names)) + strings(names) + sized(b"") + b"\x01"
        if capabilities:
            frame.take(16), frame.varint(), frame.sized(), frame.varint(), frame.sized(), frame.take(1)
            self.capabilities = [frame.sized().decode() for _ in range(frame.varint())]
            terms += varint(len(capabilities)) + strings(capabilities)
        self.send_frame(seal(struct.pack("<BQQ", wanted, self.nonce, 0) + os.urandom(8) + varint(0) + terms))
        return self

    def send_payload(self, payload):
        self.sent += bool(payload)
        head = struct.pack("<BI", DATA, (self.nonce + 3 * self.theirs) & 0xFFFFFFFF)
        self.send_frame(seal(head + varint(self.received) + varint(0) + varint(self.sent if payload else 0) + payload))

    def send(self, *messages):
        self.send_payload(b"".join(map(sized, messages)))

    def next_message(self):
        while not self.inbox:
            kind, frame = self.read_frame()
            assert kind in (DATA, EAGER_DATA), frame.rest
            frame.take(4), frame.varint(), frame.varint()
            self.received = frame.varint() or self.received
            while frame.rest:
                self.take_item(frame)
            if kind == EAGER_DATA:
                self.send()
        return self.inbox.pop(0)

    def take_item(self, frame):
        if message := frame.sized():
            self.inbox.append(message)
            return
        _, size, offset = frame.take(16), frame.varint(), frame.varint()
        self.assembled = self.assembled[:offset] + frame.sized()
        if len(self.assembled) == size:
            self.inbox.append(self.assembled)

    def receive(self, wanted, never=None):
        """The body of the next message of that kind. None of the kind `never` may come before it."""
        while (message := self.next_message())[0] != wanted:
            assert message[0] != never, message
        return Reader(message[1:])

    def history(self):
        """The answer to the oldest `ask_history`: its bytes, or the code and reason of its refusal."""
        whole = b""
        while True:
            message = self.next_message()
            if message[0] == NO_HISTORY:
                return message[1], Reader(message[2:]).sized().decode()
            if message[0] == HISTORY:
                whole += message[2:]
                if not message[1]:
                    return whole

    def ask_for_everything(self):
        self.receive(ASK)
        self.send(bytes([VERSIONS]) + seal(varint(0), header=0x61))


class Listener:
    """Hands each connection on a loopback port to `handle`, on a thread of its own."""

    def __init__(self, handle):
        self.socket = socket.create_server(("127.0.0.1", 0))
        self.url = f"ws://127.0.0.1:{self.socket.getsockname()[1]}"
        self.handle = handle
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.serve, args=[self.socket.accept()[0]], daemon=True).start()

    def serve(self, connection):
        with connection, contextlib.suppress(OSError):
            self.handle(connection)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.shutdown(socket.SHUT_RDWR)
        self.socket.close()


def cutting_proxy(port, allowance):
    """Cuts each connection once it has carried that many bytes one way. `cuts` counts the times."""

    def pump(source, sink):
        left = allowance
        with contextlib.suppress(OSError):
            while left and (block := source.recv(min(left, 1 << 16))):
                sink.sendall(block)
                left -= len(block)
        proxy.cuts += left == 0
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def handle(client):
        with socket.create_connection(("127.0.0.1", port)) as server:
            back = threading.Thread(target=pump, args=[server, client], daemon=True)
            back.start()
            pump(client, server)
            back.join()

    proxy = Listener(handle)
    proxy.cuts = 0
    return proxy


def slow_proxy(port, bytes_a_second):
    def delay(block):
        time.sleep(len(block) / bytes_a_second)
        return block

    return filtering_proxy(port, delay)


def filtering_proxy(port, passed_on):
    """Sends on what `passed_on` makes of each block, both ways."""

    def pump(source, sink):
        with contextlib.suppress(OSError):
            while block := source.recv(4096):
                sink.sendall(passed_on(block))
            sink.shutdown(socket.SHUT_RDWR)

    def handle(client):
        with socket.create_connection(("127.0.0.1", port)) as server:
            threading.Thread(target=pump, args=[server, client], daemon=True).start()
            pump(client, server)

    return Listener(handle)


def answering(response):
    """A server that reads a handshake, sends `response(accept_key)`, and waits for the client to go."""

    def handle(connection):
        with connection.makefile("rb") as stream:
            request = b"".join(itertools.takewhile(bytes.strip, stream)).decode()
        key = request.split("Sec-WebSocket-Key: ")[1].split()[0] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        connection.sendall(response(base64.b64encode(hashlib.sha1(key.encode()).digest())))
        while connection.recv(4096):
            pass

    return Listener(handle)
