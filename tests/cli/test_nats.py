"""Sync through a JetStream bucket, on a real nats-server."""

import os
import subprocess
import unittest

from mailbox_suite import EncryptedSuite, MailboxTest, PlainSuite, noise
from services import Nats, free_ports

nats = Nats()


def setUpModule():
    unittest.enterModuleContext(nats)


class NatsTest(MailboxTest):
    def setUp(self):
        super().setUp()
        self.env.update(nats.environment())
        self.bucket = f"b{os.urandom(6).hex()}"
        self.target = f"nats://{nats.host}/{self.bucket}"

    def parts(self):
        """The name, number and subject of each part of each blob."""
        answer = nats.request(f"$JS.API.STREAM.INFO.KV_{self.bucket}", {"subjects_filter": ">"})
        keys = {subject: subject.split(".", 4) for subject in answer.get("state", {}).get("subjects", {})}
        return sorted((key[4], int(key[3]), subject) for subject, key in keys.items() if len(key) == 5)

    def blobs(self):
        blobs = {}
        for name, _, subject in self.parts():
            blobs[name] = blobs.get(name, b"") + nats.message(self.bucket, subject)
        return blobs

    def put(self, name, content):
        self.delete(name)
        nats.request(f"$KV.{self.bucket}.{len(content)}.0.{name}", content)

    def delete(self, name):
        nats.stream("PURGE", self.bucket, {"filter": f"$KV.{self.bucket}.*.*.{name}"})


class Plain(PlainSuite, NatsTest):
    pass


class Encrypted(EncryptedSuite, NatsTest):
    pass


class JetStream(NatsTest):
    def make_bucket(self, **settings):
        """As `nats kv add` does."""
        stream = {"name": f"KV_{self.bucket}", "subjects": [f"$KV.{self.bucket}.>"], "max_msgs_per_subject": 1}
        nats.stream("CREATE", self.bucket, {**stream, "discard": "new", "deny_delete": True, **settings})

    def test_a_blob_larger_than_a_message_goes_in_parts_which_go_with_it(self):
        self.sync(self.init("a.db", {"big": noise(3_000_000)}))
        self.assertGreater(len(self.parts()), 3)
        self.assert_reads(self.newcomer(), {"big": noise(3_000_000)})
        for name in self.blobs():
            self.delete(name)
        self.assertEqual(self.parts(), [])

    def test_a_blob_that_lost_a_part_is_named_and_one_still_being_written_is_not_seen(self):
        self.sync(self.init("a.db", {"big": noise(600_000)}))
        (name, _, first), (_, _, second), *_ = self.parts()
        nats.stream("PURGE", self.bucket, {"filter": second})
        self.assertRegex(self.sync(self.init("b.db"))["notes"], f"skipped .*{name}")
        nats.stream("PURGE", self.bucket, {"filter": first})
        self.assertEqual(self.sync("b.db")["notes"], "")

    def test_a_server_with_a_small_limit_on_messages_works(self):
        with Nats(settings="max_payload: 4096") as small:
            self.target = f"nats://{small.host}/{self.bucket}"
            self.sync(self.init("a.db", {"big": noise(20_000)}))
            self.assert_reads(self.newcomer(), {"big": noise(20_000)})

    def test_a_bucket_made_beforehand_is_used_and_its_other_keys_are_left_alone(self):
        self.make_bucket()
        nats.request(f"$KV.{self.bucket}.setting", b"not ours")
        self.publish(self.init("a.db"), "/big", noise(5000))
        self.publish("a.db", "/big", 0)
        self.assertEqual(len(self.blobs()), 1)
        self.assertEqual(nats.message(self.bucket, f"$KV.{self.bucket}.setting"), b"not ours")

    def test_a_buckets_own_limit_on_values_is_kept_to(self):
        self.make_bucket(max_msg_size=65536)
        self.sync(self.init("a.db", {"big": noise(200_000)}))
        self.assert_reads(self.newcomer(), {"big": noise(200_000)})

    def test_the_marker_of_a_deleted_key_is_no_blob(self):
        self.publish(self.init("a.db"), "/k", 1)
        nats.request(self.parts()[0][2], b"")
        self.assertEqual(self.sync(self.init("b.db"))["notes"], "")
        self.sync("a.db")
        self.assert_reads(self.newcomer(), {"k": 1})

    def test_a_deleted_bucket_is_made_and_filled_again(self):
        self.publish(self.init("a.db"), "/k", 1)
        nats.stream("DELETE", self.bucket)
        self.sync("a.db")
        self.assert_reads(self.newcomer(), {"k": 1})

    def test_watch_outlasts_a_restart_of_the_server(self):
        with Nats() as server:
            self.target = f"nats://{server.host}/{self.bucket}"
            self.start("sync", self.init("a.db", {"k": 1}), self.target, "--watch")
            self.eventually(lambda: self.get(self.newcomer()) == {"k": 1})
            server.kill()
            server.start()
            self.sync(self.init("b.db", {"later": 2}))
            self.eventually(lambda: self.get("a.db") == {"k": 1, "later": 2}, seconds=20)

    def test_a_full_bucket_says_so_and_keeps_no_piece_of_the_blob(self):
        self.make_bucket(max_bytes=400_000)
        self.fails("is full", self.init("a.db", {"big": noise(600_000)}))

    def test_read_only_credentials_receive_and_cannot_send_or_make_a_bucket(self):
        self.publish(self.init("a.db"), "/theirs", 1)
        self.env["NATS_USER"] = "reader"
        self.fails("is read-only", self.init("b.db", {"ours": 2}))
        self.assert_reads("b.db", {"theirs": 1, "ours": 2})
        self.fails("there is no bucket.*absent", "b.db", target=f"nats://{nats.host}/absent")

    def test_bad_credentials_a_bad_url_and_an_absent_server_each_say_so(self):
        self.init("a.db", {"k": 1})
        self.fails("cannot reach NATS", "a.db", target=f"nats://127.0.0.1:{free_ports(1)[0]}/b")
        for location in ["", "/", "/a.b", "/a>", "/b?replicas=9", ",/b"]:
            self.fails("a NATS target is", "a.db", target=f"nats://{nats.host}{location}")
        in_url = f"nats://test:hunter2@{nats.host}/b"
        self.assertNotIn("hunter2", self.fails("do not belong in a URL", "a.db", target=in_url))
        self.env["NATS_PASSWORD"] = "hunter2"
        self.assertNotIn("hunter2", self.fails("refused the credentials", "a.db"))

    def test_tls_is_verified(self):
        certificate, key = self.folder / "cert.pem", self.folder / "key.pem"
        request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
        with Nats(settings=f'tls {{ cert_file: "{certificate}", key_file: "{key}" }}') as server:
            self.target = f"nats://{server.host}/{self.bucket}"
            self.fails("is not trusted", self.init("a.db", {"k": 1}))
            self.env["NATS_CA"] = str(certificate)
            self.sync("a.db")
            self.assert_reads(self.newcomer(), {"k": 1})
