"""`--notify` and `hosts` through the real client. Python's own HTTP, TLS and mail code receives."""

import datetime
import email
import email.policy
import http.server
import json
import os
import ssl
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

CLIENT = Path(os.environ["CLBENCH_PROGRAMS"], "clbench-client")
SECRET = "T000/B000/s3cretXXXX"
HOSTILE = "<!channel> @all [x](http://127.0.0.1/)\r\nBcc: someone\n.\n$(touch made) é"


class Hook(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.posts.append((self.path, self.headers["Content-Type"], body))
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(self.path.encode())

    def log_message(self, *_):
        pass


class Notify(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.home / "clbench").mkdir()
        (self.home / "clbench/client.toml").touch()
        self.environment = {"PATH": f"{self.home}:/usr/bin:/bin", "HOME": str(self.home),
                            "XDG_CONFIG_HOME": str(self.home), "XDG_STATE_HOME": str(self.home)}
        self.nights = 0
        self.server, self.url = self.listen()

    def listen(self, tls=None):
        server = http.server.HTTPServer(("127.0.0.1", 0), Hook)
        server.status, server.posts = 200, []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server, f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}/{SECRET}"

    def client(self, status, *arguments, stdin=None):
        done = subprocess.run([CLIENT, *arguments], env=self.environment, cwd=self.home, text=True,
                              input=stdin, capture_output=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertNotIn("s3cret", done.stdout + done.stderr)
        return done

    def night(self, *down, error="connection refused"):
        self.nights += 1
        time = datetime.datetime.now(datetime.UTC) - datetime.timedelta(hours=100 - self.nights)
        hosts = [{"name": name, "status": "STATUS_UNREACHABLE", "error": error} if name in down
                 else {"name": name, "status": "STATUS_OK", "devices": [{"id": "simulated"}]}
                 for name in ("lab-1", "lab-2")]
        self.client(0, "import", "-", stdin=json.dumps(
            {"schema_version": 1, "run_id": f"night-{self.nights}", "hosts": hosts,
             "started_at": time.isoformat()}))

    def news(self):
        return [[[alert["host"] for alert in body[part]] for part in ("new", "resolved")]
                for _, _, body in self.server.posts]

    def script(self, name, text):
        (self.home / name).write_text(f"#!/bin/sh\n{text}\n")
        (self.home / name).chmod(0o700)

    def test_an_alert_and_its_end_are_each_sent_once(self):
        self.night()
        self.client(0, "check", "--notify", self.url)
        self.night("lab-1")
        self.client(3, "check")
        for _ in range(2):
            self.client(3, "check", "--notify", self.url, "--notify", self.url)
        self.night("lab-1")
        self.client(3, "check", "--notify", self.url)
        self.night()
        self.client(0, "check")
        self.night()
        for _ in range(2):
            self.client(0, "check", "--notify", self.url)
        self.assertEqual(self.news(), [[["lab-1"], []], [[], ["lab-1"]]])
        path, kind, body = self.server.posts[0]
        self.assertEqual((path, kind, list(body)),
                         (f"/{SECRET}", "application/json", ["text", "new", "resolved"]))
        self.assertIn("connection refused", body["text"])

    def test_checks_at_once_send_it_once(self):
        self.night("lab-1")
        checks = [subprocess.Popen([CLIENT, "check", "--notify", self.url], env=self.environment,
                                   stdout=subprocess.DEVNULL) for _ in range(6)]
        self.assertEqual([check.wait() for check in checks], [3] * 6)
        self.assertEqual(len(self.news()), 1)

    def test_what_could_not_be_delivered_comes_later_and_in_order(self):
        self.script("log", "cat >>got; echo >>got")
        both = ["check", "--notify", self.url, "--notify", "exec:log"]
        for self.server.status, down, status in ((500, ["lab-1"], 3), (302, [], 0)):
            self.night(*down)
            self.assertIn(f"status {self.server.status}", self.client(status, *both).stderr)
        self.server.status = 200
        self.assertEqual(self.client(0, *both).stderr, "")
        self.assertEqual(self.news(), [[["lab-1"], []], [[], ["lab-1"]]])
        self.assertEqual((self.home / "got").read_text().count('"text"'), 2)

    def test_a_program_that_fails_is_quoted_and_tried_again(self):
        self.night("lab-1")
        self.assertIn("cannot start", self.client(3, "check", "--notify", "exec:page").stderr)
        self.script("page", "echo no pager >&2; exit 4")
        self.assertIn("status 4: no pager", self.client(3, "check", "--notify", "exec:page").stderr)
        self.script("page", "cat >got")
        self.client(3, "check", "--notify", "exec:page")
        self.assertEqual(json.loads((self.home / "got").read_text())["new"][0]["host"], "lab-1")

    def test_a_hosts_text_stays_text(self):
        self.script("sendmail", 'echo "$@" >arguments; cat >mail')
        self.night("lab-1", error=HOSTILE + "x" * 3000)
        self.client(3, "check", "--notify", self.url, "--notify", "mailto:ops@example.org")
        text = self.server.posts[0][2]["text"]
        for live in ("<!", "@all", "](", "\nBcc"):
            self.assertNotIn(live, text)
        raw = (self.home / "mail").read_bytes()
        mail = email.message_from_bytes(raw, policy=email.policy.default)
        self.assertEqual((mail["To"], mail["Subject"], mail["Bcc"], mail.defects),
                         ("ops@example.org", "clbench: 1 new alert", None, []))
        self.assertIn("é", mail.get_content())
        self.assertLess(max(map(len, raw.splitlines())), 998)
        self.assertEqual((self.home / "arguments").read_text(), "-i -- ops@example.org\n")
        self.assertFalse((self.home / "made").exists())

    def test_the_secret_is_stored_nowhere(self):
        self.server.status = 500
        self.client(3, "--host", "unix:absent.sock", "--connect-timeout", "1s", "nightly",
                    f"--notify={self.url}")
        runs = self.client(0, "history", "--format", "csv").stdout
        self.assertIn("--notify=http://127.0.0.1", runs)
        for file in self.home.glob("clbench/history.db*"):
            self.assertNotIn(b"s3cret", file.read_bytes())
        self.client(2, "run", "--notify", self.url, self.url)
        self.client(2, "check", "--notify", self.url + " and more")
        self.client(2, "check", "--notify", self.url[1:])

    def test_a_bad_target_is_refused_before_anything_runs(self):
        self.night()
        for target in ("mailto:-oQ/tmp", "mailto:a@b\nBcc: c@d", "mailto:|x", "exec:", "ftp://x"):
            self.assertIn("--notify", self.client(2, "nightly", "--notify", target).stderr)
        self.client(2, "check", "--run", "latest", "--notify", self.url)

    def test_a_test_message_goes_to_the_configured_targets(self):
        self.client(2, "notify", "test")
        self.script("clbench/page", "cat >got")
        (self.home / "clbench/client.toml").write_text(f'notify = ["{self.url}", "exec:page"]')
        self.client(0, "notify", "test")
        self.assertIn("test message", self.server.posts[0][2]["text"])
        self.assertIn("test message", (self.home / "got").read_text())
        self.server.status = 404
        self.client(1, "notify", "test", self.url)

    def test_https_needs_a_certificate_that_is_trusted(self):
        key, certificate = self.home / "key.pem", self.home / "certificate.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key,
                        "-out", certificate, "-subj", "/CN=test", "-addext",
                        "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        server, url = self.listen(tls)
        self.assertIn("certificate", self.client(1, "notify", "test", url).stderr)
        self.environment["SSL_CERT_FILE"] = str(certificate)
        self.client(0, "notify", "test", url)
        self.assertEqual(len(server.posts), 1)

    def test_renaming_tells_nothing_and_retiring_ends_an_alert(self):
        self.night("lab-1")
        self.client(3, "check", "--notify", self.url)
        self.client(0, "hosts", "rename", "lab-1", "Old-1")
        shown = self.client(3, "--host", "old-1", "check", "--notify", self.url).stdout
        self.assertIn("Old-1", shown)
        self.client(0, "hosts", "retire", "old-1")
        self.client(0, "check", "--notify", self.url)
        self.assertEqual(self.news(), [[["lab-1"], []], [[], ["lab-1"]]])
        self.assertRegex(self.client(0, "hosts").stdout, r"Old-1 .*retired.* lab-1")
        self.assertIn("retired", self.client(1, "--host", "old-1", "check").stderr)
        listed = json.loads(self.client(0, "hosts", "restore", "Old-1", "--format", "json").stdout)
        self.assertNotIn("retired_at", listed["hosts"][0])
        self.client(2, "hosts", "rename", "lab-2", "two words")
