"""Sync through an S3 bucket, on a real MinIO."""

import http.client
import http.server
import json
import os
import signal
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

from mailbox_suite import EncryptedSuite, MailboxTest, PlainSuite, noise
from services import Minio, free_ports

minio = Minio()


def setUpModule():
    unittest.enterModuleContext(minio)


class S3Test(MailboxTest):
    prefix = "team/notes/"

    def setUp(self):
        super().setUp()
        self.env.update(minio.environment())
        self.bucket = f"b{os.urandom(6).hex()}"
        minio.request("PUT", f"/{self.bucket}")

    @property
    def target(self):
        return f"s3://{self.bucket}/{self.prefix.removesuffix('/')}"

    def blobs(self):
        page = minio.request("GET", f"/{self.bucket}", {"list-type": 2, "prefix": self.prefix})
        keys = [key.text for key in ElementTree.fromstring(page).findall(".//{*}Key")]
        return {key.removeprefix(self.prefix): minio.request("GET", f"/{self.bucket}/{key}") for key in keys}

    def put(self, name, content):
        minio.request("PUT", f"/{self.bucket}/{self.prefix}{name}", body=content)

    def delete(self, name):
        minio.request("DELETE", f"/{self.bucket}/{self.prefix}{name}")


class Plain(PlainSuite, S3Test):
    pass


class Encrypted(EncryptedSuite, S3Test):
    pass


class Flaky(http.server.BaseHTTPRequestHandler):
    """Passes requests on to MinIO. Each of `faults` first spoils one: a status, an error code, or None to hang up."""

    def relay(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.methods.append(self.command)
        fault = next(self.server.faults, 0)
        status, code = (403, fault) if isinstance(fault, str) else (fault, "SlowDown")
        headers, answer = [], f"<Error><Code>{code}</Code></Error>".encode()
        if self.command == "PUT" and "content-md5" not in self.headers:
            status = 400  # As Amazon answers for a bucket with Object Lock.
        if status is None:
            return
        if status == 0:
            connection = http.client.HTTPConnection(minio.host)
            connection.request(self.command, self.path, body, dict(self.headers))
            response = connection.getresponse()
            status, headers, answer = response.status, [("etag", response.getheader("etag", ""))], response.read()
            connection.close()
        self.send_response(status)
        for header in [*headers, ("content-length", len(answer))]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_PUT = do_DELETE = relay

    def log_message(self, *_):
        pass


class S3(S3Test):
    def through_proxy(self, faults):
        """Returns the list to which each request's method is added."""
        proxy = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), Flaky))
        proxy.faults, proxy.methods = iter(faults), []
        threading.Thread(target=proxy.serve_forever, args=[0.02]).start()
        self.addCleanup(proxy.shutdown)
        self.env["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{proxy.server_port}"
        return proxy.methods

    def test_more_than_a_page_of_blobs_is_read_and_compacted(self):
        self.prefix = "a b+c/"
        self.init("a.db", {"first": 1})
        self.aunar("bundle", "a.db", "-o", "first")
        self.aunar("set", "a.db", "/last", 2)
        self.aunar("bundle", "a.db", "-o", "last")
        contents = [(self.folder / "first").read_bytes()] * 1049 + [(self.folder / "last").read_bytes()]
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(self.put, [f"{n:010x}-{n:016x}.aunar" for n in range(1050)], contents))
        self.assert_reads(self.newcomer(), {"first": 1, "last": 2})
        self.assertEqual(list(self.blobs().values()), contents[-1:])

    def test_keys_that_need_escaping(self):
        for number, self.prefix in enumerate(["", "a b/c+d/", "ñ/日本/", "%2F&=?#;,:@$'()*!~/", '<x>"/']):
            with self.subTest(self.prefix):
                store = self.init(f"{number}.db")
                [name] = self.publish(store, "/big", noise(2000))
                content = self.blobs()[name]
                self.publish(store, "/big", number)
                self.assertNotIn(name, self.blobs())
                self.put(name.replace(".", " (copy + 100% & more)."), content)
                report = self.sync(store)
                self.assertEqual((report["received_bytes"], report["notes"]), (len(content), ""))
                self.assert_reads(self.newcomer(), {"big": number})

    def test_other_objects_and_deeper_prefixes_are_left_alone(self):
        deeper = f"deeper/{'0' * 10}-{'1' * 16}.aunar"
        for name in ["report.pdf", deeper]:
            self.put(name, b"not ours")
        self.assertEqual(self.sync(self.init("a.db", {"k": 1}))["notes"], "")
        self.assertLessEqual({"report.pdf", deeper}, set(self.blobs()))

    def test_a_sync_with_nothing_to_do_is_one_request(self):
        methods = self.through_proxy([])
        self.sync(self.init("a.db", {"k": 1}))
        self.sync("a.db")
        self.assertEqual(methods, ["GET", "PUT", "GET"])

    def test_an_archived_object_is_named_and_the_rest_is_merged(self):
        self.sync(self.init("a.db", {"k": 1}, "--doc", "first"))
        self.sync(self.init("b.db", {"k": 2}, "--doc", "second"))
        self.through_proxy([0, "InvalidObjectState"])
        self.fails(f"{min(self.blobs())}.*InvalidObjectState", self.init("c.db"))
        self.assert_reads("c.db", {"k": 2}, "--doc", "second")

    def test_throttling_server_errors_and_dropped_connections_are_retried(self):
        methods = self.through_proxy([503, 429, 0, 500, None, 0, 0, 502, 0])
        self.sync(self.init("a.db", {"k": 1}))
        self.assert_reads(self.newcomer(), {"k": 1})
        self.assertEqual(methods, ["GET"] * 3 + ["PUT"] * 3 + ["GET"] * 3)

    def test_a_server_that_keeps_failing_is_given_up_on(self):
        methods = self.through_proxy([503] * 100)
        self.fails("cannot list.*SlowDown", self.init("a.db"))
        self.assertEqual(len(methods), 7)

    def test_watch_stops_at_once_while_the_server_is_away(self):
        self.env["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{free_ports(1)[0]}"
        watcher = self.start("sync", self.init("a.db"), self.target, "--watch")
        self.eventually(lambda: "cannot reach S3" in watcher.err.next())
        watcher.send_signal(signal.SIGTERM)
        watcher.wait(timeout=20)

    def test_a_session_token_works_and_a_wrong_one_is_refused(self):
        self.env.update(minio.temporary_credentials(["s3:*"]))
        self.publish(self.init("a.db"), "/k", 1)
        self.assert_reads(self.newcomer(), {"k": 1})
        self.env["AWS_SESSION_TOKEN"] = "not-the-token"
        self.assertNotIn("not-the-token", self.fails("refused the credentials", "a.db"))

    def test_bad_or_missing_credentials_say_so_and_are_not_printed(self):
        self.init("a.db", {"k": 1})
        self.env["AWS_SECRET_ACCESS_KEY"] = "hunter2"
        self.assertNotIn("hunter2", self.fails("refused the credentials", "a.db"))
        self.assertNotIn("hunter2", self.fails("do not belong in a URL", "a.db", target="s3://me:hunter2@bucket"))
        self.env["AWS_SECRET_ACCESS_KEY"] = "hunter2\r"
        self.fails("AWS_SECRET_ACCESS_KEY holds a line break", "a.db")
        del self.env["AWS_SECRET_ACCESS_KEY"]
        self.fails("needs credentials", "a.db")

    def test_a_missing_or_misnamed_bucket_says_so(self):
        self.fails("there is no bucket absent", self.init("a.db"), target="s3://absent/x")
        self.fails("a bucket's name", "a.db", target="s3://Not_Valid/x")

    def test_read_only_credentials_receive_and_cannot_send(self):
        self.publish(self.init("a.db"), "/theirs", 1)
        self.env.update(minio.temporary_credentials(["s3:GetObject", "s3:ListBucket"]))
        self.assert_reads(self.newcomer(), {"theirs": 1})
        self.fails("is read-only", self.init("b.db", {"ours": 2}))
        self.assert_reads("b.db", {"theirs": 1, "ours": 2})

    def test_credentials_that_cannot_delete_sync_with_a_warning(self):
        self.env.update(minio.temporary_credentials(["s3:GetObject", "s3:ListBucket", "s3:PutObject"]))
        self.publish(self.init("a.db"), "/big", noise(5000))
        self.aunar("set", "a.db", "/big", 0)
        self.assertRegex(self.sync("a.db")["notes"], "could not compact.*may not delete")

    def test_a_full_bucket_says_so(self):
        quota = json.dumps({"quota": 1000, "size": 1000, "quotatype": "hard"}).encode()
        minio.request("PUT", "/minio/admin/v3/set-bucket-quota", {"bucket": self.bucket}, quota)
        self.fails("is full", self.init("a.db", {"big": noise(5000)}))
