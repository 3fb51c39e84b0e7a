"""Real MinIO and NATS servers on loopback, and just enough of a client for each to look behind Aunar's back."""

import base64
import hashlib
import hmac
import http.client
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

from support import ROOT, skip


def clean_environment(env=os.environ):
    """The environment without whatever could send a request, or a developer's credentials, anywhere else."""
    ours = ("AWS_", "NATS_", "MINIO_")
    return {name: value for name, value in env.items() if not name.startswith(ours) and "proxy" not in name.lower()}


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def until_ready(attempt, seconds=60):
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := attempt():
                return result
        except OSError:
            pass
        assert time.monotonic() < deadline, "the server did not become ready"
        time.sleep(0.05)


def program(name, also_in, remedy):
    return shutil.which(name, path=f"{also_in}:{os.environ['PATH']}") or skip(f"{name} is missing: {remedy}")


class Server:
    """A context manager for one process and its folder."""

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp())
        self.process = None
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    def spawn(self, command, **env):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(list(map(str, command)), env={**clean_environment(), **env}, **quiet)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Minio(Server):
    KEY, SECRET = "testkey", "testsecret"

    def start(self):
        minio = program("minio", ROOT / "build/minio/bin", "install micromamba, and run scripts/test")
        self.host = f"127.0.0.1:{free_ports(1)[0]}"
        command = [minio, "server", "--address", self.host, "--certs-dir", self.folder / "certs", self.folder / "s3"]
        offline = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off"}
        self.spawn(command, MINIO_ROOT_USER=self.KEY, MINIO_ROOT_PASSWORD=self.SECRET, **offline)
        until_ready(lambda: self.attempt("GET", "/")[0] == 200)

    def environment(self):
        credentials = {"AWS_ACCESS_KEY_ID": self.KEY, "AWS_SECRET_ACCESS_KEY": self.SECRET}
        return {"AWS_ENDPOINT_URL": f"http://{self.host}", **credentials}

    def attempt(self, method, path, query=(), body=b"", service="s3", headers=()):
        """A request with an AWS Signature Version 4. Returns the status and the body."""
        now, content_hash = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()), hashlib.sha256(body).hexdigest()
        headers = {**dict(headers), "host": self.host, "x-amz-content-sha256": content_hash, "x-amz-date": now}
        path, query = quote(path), urlencode(sorted(dict(query).items()), quote_via=quote)
        lines, names = "".join(f"{name}:{headers[name]}\n" for name in sorted(headers)), ";".join(sorted(headers))
        request_hash = hashlib.sha256("\n".join([method, path, query, lines, names, content_hash]).encode()).hexdigest()
        scope = f"{now[:8]}/us-east-1/{service}/aws4_request"
        signature = f"AWS4{self.SECRET}".encode()
        for part in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{request_hash}"]:
            signature = hmac.digest(signature, part.encode(), "sha256")
        headers["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={self.KEY}/{scope}, SignedHeaders={names}, Signature={signature.hex()}"
        )
        connection = http.client.HTTPConnection(self.host, timeout=60)
        try:
            connection.request(method, f"{path}?{query}", body, headers)
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def request(self, *arguments, **options):
        status, body = self.attempt(*arguments, **options)
        assert status < 300, body
        return body

    def temporary_credentials(self, actions):
        """The environment of a session that may only do `actions`."""
        statement = {"Effect": "Allow", "Action": actions, "Resource": ["arn:aws:s3:::*"]}
        policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
        form = urlencode({"Action": "AssumeRole", "Version": "2011-06-15", "Policy": policy}).encode()
        kind = {"content-type": "application/x-www-form-urlencoded"}
        answer = ElementTree.fromstring(self.request("POST", "/", body=form, service="sts", headers=kind))
        fields = {
            "AWS_ACCESS_KEY_ID": "AccessKeyId",
            "AWS_SECRET_ACCESS_KEY": "SecretAccessKey",
            "AWS_SESSION_TOKEN": "SessionToken",
        }
        return {name: answer.findtext(f".//{{*}}{field}") for name, field in fields.items()}


class Nats(Server):
    """One node. `route` is the port on which it meets the other nodes, whose ports are in `routes`."""

    USERS = """authorization { users = [
      { user: test, password: test }
      { user: reader, password: test,
        permissions: { publish: ["$JS.API.STREAM.INFO.*", "$JS.API.STREAM.MSG.GET.*"] } }
    ] }"""

    def __init__(self, port=None, route=None, routes=(), settings=""):
        self.port, self.route, self.routes, self.settings = port or free_ports(1)[0], route, routes, settings
        self.name, self.host = f"node{self.port}", f"127.0.0.1:{self.port}"

    def start(self):
        server = program("nats-server", "/usr/sbin", "install Debian's nats-server, or run scripts/test")
        (self.folder / "conf").write_text(f"{self.USERS}\n{self.settings}\n")
        command = [server, "-c", self.folder / "conf", "-a", "127.0.0.1", "-p", self.port, "-js", "-sd", self.folder]
        if self.route:
            routes = ",".join(f"nats://127.0.0.1:{port}" for port in self.routes)
            cluster = f"nats://127.0.0.1:{self.route}"
            command += ["-n", self.name, "--cluster_name", "c", "--cluster", cluster, "--routes", routes]
        self.spawn(command)
        until_ready(lambda: socket.create_connection(("127.0.0.1", self.port)).close() is None)

    def environment(self):
        return {"NATS_USER": "test", "NATS_PASSWORD": "test"}

    def request(self, subject, body=b""):
        """JetStream's answer. A body that is not bytes is sent as JSON."""
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        inbox = f"_INBOX.{os.urandom(8).hex()}"
        with socket.create_connection(("127.0.0.1", self.port), timeout=5) as connection:
            hello = json.dumps({"user": "test", "pass": "test", "verbose": False})
            start = f"CONNECT {hello}\r\nSUB {inbox} 1\r\nPUB {subject} {inbox} {len(body)}\r\n"
            connection.sendall(start.encode() + body + b"\r\n")
            with connection.makefile("rb") as stream:
                header = next(line for line in stream if line.startswith(b"MSG "))
                return json.loads(stream.read(int(header.split()[-1])))

    def stream(self, operation, bucket, arguments=b""):
        answer = self.request(f"$JS.API.STREAM.{operation}.KV_{bucket}", arguments)
        assert "error" not in answer, answer
        return answer

    def message(self, bucket, subject):
        return base64.b64decode(self.stream("MSG.GET", bucket, {"last_by_subj": subject})["message"].get("data", ""))
