"""`keygen`, and bundles with a key."""

from support import CliTest


class Keys(CliTest):
    def setUp(self):
        super().setUp()
        self.aunar("keygen", "-o", "key")
        self.key = (self.folder / "key").read_text()
        self.init("a.db", {"password": "hunter2"})
        self.init("b.db")
        self.aunar("bundle", "a.db", "--key-file", "key", "-o", "sealed")
        self.sealed = (self.folder / "sealed").read_bytes()

    def test_a_key_is_private_and_new_each_time_and_is_never_overwritten(self):
        self.assertEqual((self.folder / "key").stat().st_mode & 0o777, 0o600)
        self.assertNotEqual(self.aunar("keygen", "-o", "-"), self.key)
        self.refused(1, "key", "keygen", "-o", "key")

    def test_no_output_takes_the_place_of_a_key(self):
        self.refused(1, "key is a key", "bundle", "a.db", "--key-file", "key", "-o", "key")
        self.refused(1, "copy is a key", "summary", "a.db", "-o", self.write("copy", f"\ufeff\r\n{self.key}"))

    def test_an_encrypted_bundle_hides_its_content_and_merges_with_the_key(self):
        self.assertNotRegex(self.sealed, b"hunter2|password|main")
        self.assertIn("main", self.aunar("inspect", "sealed", "--key-file", "key"))
        self.aunar("merge", "b.db", "sealed", "--key-file", "key")
        self.assert_reads("b.db", {"password": "hunter2"})

    def test_equal_bundles_encrypt_differently(self):
        self.assertNotEqual(self.attempt("bundle", "a.db", "--key-file", "key", "-o", "-").stdout, self.sealed)

    def test_a_wrong_key_a_missing_key_and_a_plain_bundle_each_say_so(self):
        self.aunar("keygen", "-o", "other")
        self.aunar("bundle", "a.db", "-o", "plain")
        for command in [["merge", "b.db"], ["inspect"]]:
            self.refused(1, "sealed: wrong key", *command, "sealed", "--key-file", "other")
            self.refused(1, "sealed: this is encrypted", *command, "sealed")
            self.refused(1, "plain: this is not encrypted", *command, "plain", "--key-file", "key")

    def test_damage_anywhere_is_called_damage_and_not_a_wrong_key(self):
        for at in [0, 1, 30, len(self.sealed) - 10, len(self.sealed) - 1]:
            flipped = self.sealed[:at] + bytes([self.sealed[at] ^ 0x10]) + self.sealed[at + 1 :]
            for content in [flipped, self.sealed[:at]]:
                self.refused(
                    1, "cut or altered|empty", "merge", "b.db", self.write("bad", content), "--key-file", "key"
                )

    def test_a_key_file_works_as_editors_and_mail_leave_it(self):
        bare = self.key.strip()
        for text in [bare, f"\ufeff{bare}\r\n", f"\n\n  {bare}\t\n\n"]:
            self.aunar("merge", "b.db", "sealed", "--key-file", self.write("copy", text))

    def test_a_key_from_a_pipe_serves_several_bundles(self):
        self.aunar("merge", "b.db", "sealed", "sealed", "--key-file", "/dev/stdin", stdin=self.key)
        self.assert_reads("b.db", {"password": "hunter2"})

    def test_a_file_that_is_no_key_says_why_and_is_not_printed(self):
        cases = {"UTF-16": self.key.encode("utf-16"), "cut or altered": self.key[:-5], "not a key": "my password"}
        for message, content in cases.items():
            words = ["merge", "b.db", "sealed", "--key-file", self.write("bad", content)]
            self.refused(1, f"error: bad: .*{message}", *words)
            self.assertNotRegex(self.attempt(*words).stderr.decode(), f"my password|{self.key[20:40]}")
        self.refused(1, "cannot read the key file absent", "merge", "b.db", "sealed", "--key-file", "absent")

    def test_a_key_is_refused_where_it_would_protect_nothing(self):
        self.refused(2, "--key-file", "sync", "a.db", "b.db", "--key-file", "key")
        self.refused(2, "--key-file", "serve", "a.db", "--listen", "127.0.0.1:0", "--key-file", "key")
        self.refused(2, "--key-file", "sync", "a.db", "ws://127.0.0.1:1", "--key-file", "key")
