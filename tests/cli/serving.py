"""What the tests of `serve` share."""

import json
import urllib.error
import urllib.request

from support import CliTest, skip


class ServerTest(CliTest):
    def setUp(self):
        super().setUp()
        if self.attempt("serve", "--help").returncode != 0:
            skip("this build has no aunar::net")
        self.env = {name: value for name, value in self.env.items() if not name.startswith("AUNAR_")}

    def serve(self, store="server.db", *flags, port=0):
        """Starts a server, and its store if there is none. It has a `url` and a `port`."""
        if not (self.folder / store).exists():
            self.init(store)
        server = self.start("serve", store, "--listen", f"127.0.0.1:{port}", *flags)
        if not (line := server.out.next()):
            self.fail(server.err.rest())
        server.url = line.split()[-1]
        server.port = int(server.url.rsplit(":", 1)[1])
        return server

    def stop(self, process):
        """Stops it in good order, and returns its log."""
        process.terminate()
        self.assertEqual(process.wait(timeout=30), 0)
        return process.err.rest()

    def sync(self, store, url, *flags):
        return json.loads(self.aunar("sync", store, url, "--json", *flags))

    def fails(self, message, *words):
        """The command exits with 1 and says why. Unlike `refused`, it may have changed files."""
        done = self.attempt(*words)
        self.assertEqual((done.returncode, done.stdout), (1, b""), done.stderr)
        self.assertRegex(done.stderr.decode(), "error: .*" + message)
        return done.stderr.decode()

    def converge(self, *stores):
        self.eventually(lambda: len({self.info(store)["digest"] for store in stores}) == 1)

    def http(self, server, path, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        request = urllib.request.Request(f"http://127.0.0.1:{server.port}{path}", headers=headers)
        try:
            response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, response.read().decode()

    def metric(self, server, name):
        lines = self.http(server, "/metrics")[1].splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(f"aunar_{name} "))
