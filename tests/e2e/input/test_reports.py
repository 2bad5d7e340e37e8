"""Saved reports that are odd, wrong or huge, through every command that reads one."""

import bz2
import gzip
import json
import lzma

from client import ClientTest, report, result_of

READERS = ("show", "import", "compare")


class Reports(ClientTest):
    def refusals(self, content):
        (self.home / "report.json").write_bytes(content)
        for command in READERS:
            done = self.client(2, command, "report.json")
            self.assertTrue(done.stderr.isascii(), done.stderr)
            yield done.stderr

    def test_anything_but_plain_utf8_is_named(self):
        text = json.dumps(report())
        for content, kind in ((text.encode("utf-16"), "UTF-16"),
                              (text.encode("utf-16-le"), "UTF-16"),
                              (text.encode("utf-16-be"), "UTF-16"),
                              (gzip.compress(text.encode()), "gzip"),
                              (lzma.compress(text.encode()), "xz"),
                              (bz2.compress(text.encode()), "bzip2"),
                              (b"\x89PNG", "does not start"), (b"", "empty")):
            for refusal in self.refusals(content):
                self.assertRegex(refusal, f"report.json: .*{kind}.*must be plain UTF-8 JSON")

    def test_a_cut_report_prints_nothing(self):
        done = self.client(2, "show", "-", "--format", "json", stdin=json.dumps(report())[:-9])
        self.assertIn("breaks off", done.stderr)
        self.assertEqual(done.stdout, "")

    def test_one_over_the_limit_is_refused_unread(self):
        with open(self.home / "huge.json", "wb") as file:
            file.truncate(2**30 + 1)
        for command in READERS:
            self.assertIn("limit of 1 GiB", self.client(2, command, "huge.json").stderr)

    def test_is_read_the_same_however_it_is_laid_out(self):
        whole = report()
        whole["command"] = 'a "hosts": [{ \\'
        whole["hosts"][0].update(notes=["}]  ' \\\" {"], labels={"status": "STATUS_SPARE"},
                                 later={"hosts": [{"name": "no host"}]})
        shown = self.json(0, "show", "-", stdin=json.dumps(whole))
        self.assertEqual(shown["command"], whole["command"])
        for key in ("notes", "labels"):
            self.assertEqual(shown["hosts"][0][key], whole["hosts"][0][key])
        self.assertEqual(len(shown["hosts"]), 2)
        for text in (json.dumps(whole, indent="\t", sort_keys=True), "\ufeff" + json.dumps(whole),
                     json.dumps(whole).replace('"hosts"', '"\\u0068osts"')):
            self.assertEqual(self.json(0, "show", "-", stdin=text), shown)
        self.record(whole)
        self.client(0, "show", "--format", "json", "-o", "out.json")
        self.assertEqual(json.loads((self.home / "out.json").read_text()), shown)

    def test_a_rate_of_zero_or_less_is_a_failed_figure(self):
        whole = report()
        result_of(whole, 0)["measurements"][0]["value"] = 0
        result_of(whole, 1)["measurements"][0]["value"] = -5e10
        result_of(whole, 1)["measurements"][1].update(unit="ratio", value=0)
        done = self.client(0, "import", "-", stdin=json.dumps(whole))
        self.assertIn("2 rates of zero or less", done.stderr)
        for shown in (self.json(0, "show"), self.json(0, "show", "-", stdin=json.dumps(whole))):
            for host in (0, 1):
                first, second = result_of(shown, host)["measurements"]
                self.assertEqual((first["status"], first.get("value")), ("STATUS_FAILED", None))
                self.assertEqual(second["status"], "STATUS_OK")

    def test_a_newer_status_is_a_named_failure_everywhere(self):
        places = (lambda whole: whole["hosts"][0], lambda whole: whole["hosts"][0]["devices"][0],
                  result_of, lambda whole: result_of(whole)["measurements"][0])
        for index, place in enumerate(places):
            for status in ("STATUS_OVERHEATED", 42):
                self.db = self.home / f"{index}-{status}.db"
                whole = report()
                place(whole)["status"] = status
                self.record(whole)
                shown = self.json(0, "show", "-", stdin=json.dumps(whole))
                self.assertEqual(self.json(0, "show"), shown)
                self.assertEqual(place(shown)["status"], "STATUS_FAILED")
                words = f"the status {status} needs a newer clbench"
                self.assertIn(words, place(shown).values())
                if index < 3:
                    self.assertIn(words, self.json(3, "check")["alerts"][0]["message"])
