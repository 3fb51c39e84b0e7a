"""Slow links, stalled handshakes and lost nodes. Each test spends its time waiting, so they all run at once."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from mailbox_suite import noise
from services import Nats, clean_environment, free_ports
from support import CliTest
from wire import Listener, slow_proxy


class NatsFaults(CliTest):
    def cluster(self, size, settings=""):
        ports = free_ports(2 * size)
        return [self.enterContext(Nats(ports[n], ports[size + n], ports[size:], settings)) for n in range(size)]

    def synced(self, store, url):
        return self.attempt("sync", store, url).returncode == 0

    def fails(self, message, store, url):
        done = self.attempt("sync", store, url)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr.decode(), message)

    def a_link_of_half_a_megabit_carries_a_large_blob(self):
        with Nats() as node, slow_proxy(node.port, 62_500) as proxy:
            for store in self.init("a.db", {"big": noise(270_000)}), self.init("b.db"):
                self.aunar("sync", store, proxy.url.replace("ws:", "nats:") + "/b")
        self.assert_reads("b.db", {"big": noise(270_000)})

    def a_stalled_handshake_times_out(self):
        def stall(connection):
            connection.sendall(f"INFO {json.dumps({'tls_required': True, 'proto': 1})}\r\n".encode())
            while connection.recv(4096):
                pass

        with Listener(stall) as server:
            self.fails("cannot reach NATS.*Timeout", self.init("a.db"), server.url.replace("ws:", "nats:") + "/b")

    def a_node_that_is_cut_off_gives_no_stale_listing(self):
        survivor, *others = self.cluster(3)
        url = f"nats://{survivor.host}/b"
        self.init("a.db", {"k": 1})
        self.eventually(lambda: self.synced("a.db", url))
        for node in others:
            node.kill()
        time.sleep(23)  # A leader looks every 10 s whether its peers have been silent for 10 s, and only then resigns.
        self.fails("JetStream does not answer", "a.db", url)

    def too_few_nodes_for_the_replicas_are_named(self):
        url = f"nats://{self.cluster(2)[0].host}/b"
        self.fails("too few nodes", self.init("a.db"), url)

    def certificates_with_no_address_allow_failing_over(self):
        certificate, key = self.folder / "cert.pem", self.folder / "key.pem"
        request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=DNS:localhost"
        subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
        self.env["NATS_CA"] = str(certificate)
        nodes = self.cluster(3, f'tls {{ cert_file: "{certificate}", key_file: "{key}" }}')
        first, second = (f"nats://localhost:{node.port}/b" for node in nodes[:2])
        self.init("b.db", {"k": 1})
        self.eventually(lambda: self.synced("b.db", second))
        self.start("sync", self.init("a.db"), first, "--watch")
        self.eventually(lambda: self.get("a.db") == {"k": 1})
        nodes[0].kill()
        self.aunar("set", "b.db", "/k", 2)
        self.eventually(lambda: self.synced("b.db", second))
        self.eventually(lambda: self.get("a.db") == {"k": 2})

    def test_each_fault(self):
        def play(name):
            case = NatsFaults(name)
            case.setUp()
            case.env = clean_environment() | Nats().environment()
            try:
                getattr(case, name)()
            finally:
                case.doCleanups()

        names = [
            "a_link_of_half_a_megabit_carries_a_large_blob",
            "a_stalled_handshake_times_out",
            "a_node_that_is_cut_off_gives_no_stale_listing",
            "too_few_nodes_for_the_replicas_are_named",
            "certificates_with_no_address_allow_failing_over",
        ]
        with ThreadPoolExecutor(len(names)) as pool:
            for name, outcome in [(name, pool.submit(play, name)) for name in names]:
                with self.subTest(name):
                    outcome.result()
