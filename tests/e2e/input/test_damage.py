"""A flipped bit or a cut in any blob of the history is named, and the rest is served."""

import contextlib
import json
import sqlite3

from client import ClientTest, report, result_of

NIGHTS = 3
NEWEST = ("(SELECT max(id) FROM results WHERE device = "
          "(SELECT devices.id FROM devices JOIN hosts ON host = hosts.id "
          "WHERE hosts.name = 'lab-1'))")


def flipped(blob, bit):
    return blob[:bit // 8] + bytes([blob[bit // 8] ^ 1 << bit % 8]) + blob[bit // 8 + 1:]


def harms(blob):
    for place in (0, 7, 9, len(blob) // 2, len(blob) - 1):
        yield flipped(blob, 8 * place + 3)
    for length in (0, 8, len(blob) - 4):
        yield blob[:length]


class Damage(ClientTest):
    def setUp(self):
        super().setUp()
        for night in range(NIGHTS):
            self.record(report(night))

    def sql(self, statement, *values):
        with contextlib.closing(sqlite3.connect(self.db)) as database, database:
            return database.execute(statement, values).fetchall()

    def each_harm(self, table, column, where):
        [(row, blob)] = self.sql(f"SELECT rowid, {column} FROM {table} WHERE {where} LIMIT 1")
        for harmed in harms(blob):
            self.sql(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", harmed, row)
            yield
        self.sql(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", blob, row)

    def test_a_damaged_result_is_shown_as_failed_beside_the_sound_ones(self):
        sound = self.json(0, "show")
        for table, column in (("results", "figures"), ("details", "intervals"),
                              ("details", "rest")):
            for _ in self.each_harm(table, column, f"id = {NEWEST}"):
                done = self.client(0, "show", "--format", "json")
                self.assertIn("transfer of lab-1 gpu-0 in run night-2", done.stderr, column)
                shown = json.loads(done.stdout)
                self.assertEqual(result_of(shown)["error"], "the stored result is damaged")
                self.assertEqual(result_of(shown)["measurements"], [])
                self.assertEqual(shown["hosts"][1], sound["hosts"][1])

    def test_the_newest_figures_raise_an_alert_and_leave_a_gap(self):
        for _ in self.each_harm("results", "figures", f"id = {NEWEST}"):
            [alert] = self.json(3, "check", "--no-record")["alerts"]
            self.assertEqual((alert["kind"], alert["host"]), ("failed", "lab-1"))
            self.assertIn("damaged", alert["message"])
            series = self.json(0, "history", "--headlines")["series"]
            self.assertEqual([[point.get("value") for point in each["points"]] for each in series],
                             [[5e10, 5e10, None], [5e10] * 3])

    def test_older_figures_are_named_and_raise_no_alert(self):
        for _ in self.each_harm("results", "figures", "id = 1"):
            self.assertIn("in run night-0 is left out", self.client(0, "check").stderr)

    def test_a_damaged_description_costs_no_figure(self):
        for table, column, where in (
                ("runs", "header", "name = 'night-2'"), ("devices", "description", "id = 1"),
                ("visits", "description", "run = 3"),
                ("shapes", "content", "id IN (SELECT conditions FROM results)")):
            for _ in self.each_harm(table, column, where):
                runs = [self.client(0, *command, "--format", "json") for command in
                        (["show"], ["check", "--no-record"], ["history", "--headlines"])]
                self.assertIn("is damaged", "".join(done.stderr for done in runs), table)
                shown = json.loads(runs[0].stdout)
                self.assertEqual(shown["run_id"], "night-2")
                self.assertEqual(result_of(shown)["measurements"][0]["value"], 5e10)

    def test_a_damaged_layout_is_never_read_as_other_metrics(self):
        for _ in self.each_harm("shapes", "content", "id IN (SELECT layout FROM results)"):
            self.assertEqual(result_of(self.json(0, "show"))["status"], "STATUS_FAILED")

    def test_a_damaged_alert_is_found_again(self):
        down = report(NIGHTS)
        down["hosts"][0] = {"name": "lab-1", "status": "STATUS_UNREACHABLE"}
        self.record(down)
        [alert] = self.json(3, "check")["alerts"]
        self.record({**down, **{key: report(NIGHTS + 1)[key] for key in ("run_id", "started_at")}})
        self.sql("UPDATE open_alerts SET content = substr(content, 1, 30)")
        self.assertIn(f"alert {alert['id']} is forgotten", self.client(3, "check").stderr)
        self.assertEqual(self.client(3, "check").stderr, "")

    def test_serve_answers_every_route(self):
        self.sql(f"UPDATE results SET figures = substr(figures, 2) WHERE id = {NEWEST}")
        with self.serving() as get:
            for route in ("latest", "runs/night-2", "history", "alerts"):
                self.assertIn("the stored result is damaged", get("/api/v1/" + route))
            for route in ("/", "/metrics"):
                self.assertIn("lab-2", get(route))

    def test_importing_the_report_again_mends_it(self):
        sound = self.json(0, "show")
        self.sql(f"UPDATE details SET rest = substr(rest, 1, 20) WHERE id = {NEWEST}")
        self.assertEqual(self.record(self.json(0, "show"))["results"], 0)
        self.assertEqual(self.record(report(2))["results"], 1)
        self.assertEqual(self.json(0, "show"), sound)
