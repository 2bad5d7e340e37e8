"""Turns an answer into the values that a program may rely on."""

import csv
import io
import json
import re
from urllib.parse import parse_qsl, urlsplit
from xml.etree import ElementTree

from matching import kind_of

# Which of these are raised depends on statistics that a release is free to improve.
STATISTICAL = ("regression", "outlier")
# Maps whose keys are data, and may follow the machine or the noise.
OPEN_MAPS = ("details", "labels")
SAMPLE = re.compile(r"(\w+)(?:\{(.*)\})? (\S+)")
LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


def _reference(text):
    """A link's meaning, whichever characters it escapes."""
    parts = urlsplit(text)
    return {"path": parts.path, "query": sorted(map(list, parse_qsl(parts.query)))}


def document(text):
    value = json.loads(text)
    if isinstance(value, dict) and value.get("page", {}).get("next"):
        value["page"]["next"] = _reference(value["page"]["next"])
    return value


def _fields(value, path=""):
    yield f"{path} ({kind_of(value)})"
    if isinstance(value, list):
        for item in value:
            yield from _fields(item, f"{path}[]")
    elif isinstance(value, dict) and not path.endswith(OPEN_MAPS):
        for key, item in value.items():
            yield from _fields(item, f"{path}.{key}")


def shape(text):
    """Each field and its type. Findings come and go with noise; stored reports pin theirs."""
    return {field: True for field in _fields(json.loads(text)) if ".findings[]" not in field}


def trace(text):
    lines = [json.loads(line) for line in text.splitlines()]
    always = set.intersection(*(set(line) for line in lines if "call" in line))
    return {"fields": dict.fromkeys(_fields(lines), True),
            "on every call": dict.fromkeys(always, True),
            "origins": sorted({f"{line['host']} {line['device_id']} {line['benchmark']}"
                               for line in lines})}


def _results(text):
    for host in json.loads(text)["hosts"]:
        for device in host["devices"]:
            for result in device["benchmarks"]:
                yield f"{host['name']} {device['id']} {result['name']}", result


def series(text):
    """What a run measured, without the figures, and the report's shape."""
    found = {}
    for name, result in _results(text):
        for row in result["measurements"]:
            labels = ",".join(f"{key}={value}" for key, value in sorted(row["labels"].items()))
            found[f"{name} {row['metric']} {labels} {row['clock']}"] = [row["unit"], row["better"]]
    return {"series": found, "shape": shape(text)}


def outline(text):
    """Which hosts, devices and benchmarks a report holds, and how each ended."""
    return {"hosts": [{"name": host["name"], "status": host["status"], "labels": host["labels"],
                       "devices": [device["id"] for device in host["devices"]]}
                      for host in json.loads(text)["hosts"]],
            "results": [{"of": name, **{key: result[key]
                                        for key in ("status", "profile", "narrowed")}}
                        for name, result in _results(text)]}


def _is_pinned(alert):
    """Alerts with a code came after the first release, and are additions."""
    return alert["kind"] not in STATISTICAL and not alert.get("code")


def alerts(text):
    report = document(text)
    for name in ("alerts", "muted"):
        report[name] = sorted((alert for alert in report[name] if _is_pinned(alert)),
                              key=lambda alert: (alert["host"], alert["kind"], alert["benchmark"]))
    return report


def _cell(text):
    return float(text) if re.fullmatch(r"-?\d+(\.\d+)?(e[-+]?\d+)?", text) else text


def columns(text):
    """By position, so that a new column may only come last."""
    return {f"column {index}": name for index, name in enumerate(next(csv.reader([
        text.partition("\n")[0]])))}


def table(text):
    rows = csv.DictReader(io.StringIO(text, newline=""), strict=True)
    return {**columns(text), "ends lines with LF": "\r" not in text,
            "rows": [{name: _cell(cell) for name, cell in row.items()} for row in rows]}


def alert_table(text):
    found = table(text)
    found["rows"] = sorted(filter(_is_pinned, found["rows"]),
                           key=lambda row: (row["state"], row["host"]))
    return found


def junit(text):
    root = ElementTree.fromstring(text)

    def frame(element):
        counted = {"tests": "testcase", "failures": "failure", "errors": "error",
                   "skipped": "skipped"}
        return {"tag": element.tag, "name": element.get("name"),
                "counts right": {name: element.get(name) == str(len(list(element.iter(tag))))
                                 for name, tag in counted.items()}}

    def case(element):
        return {"tag": element.tag, **element.attrib,
                "outcomes": [{"tag": child.tag, **child.attrib} for child in element]}

    return {**frame(root), "suites": {
        suite.get("name"): {**frame(suite), "cases": [
            case(each) for each in suite if not each.get("name").endswith(STATISTICAL)]}
        for suite in root}}


def metrics(text):
    samples = {}
    figures = 0
    for line in text.splitlines():
        if not line or line.startswith("#"):
            continue
        name, written, value = SAMPLE.fullmatch(line).groups()
        labels = dict(LABEL.findall(written or ""))
        figures += "profile" in labels
        value = float(value)
        if name == "clbench_build_info":
            labels["version"] = "any"
        if name == "clbench_inconclusive_checks" or labels.get("kind") in STATISTICAL:
            if name == "clbench_alert":
                continue
            value = "any"
        samples[name + json.dumps(labels, sort_keys=True)] = value
    return {"samples": samples, "figures": figures,
            "types": dict(re.findall(r"^# TYPE (\w+) (\w+)$", text, re.MULTILINE))}


def flags(text):
    """The flags that a help text lists at the start of a line."""
    starts = re.findall(r"^ {1,8}(-[-\w]+(?:, ?-[-\w]+)*)", text, re.MULTILINE)
    return dict.fromkeys(re.findall(r"-[-\w]+", " ".join(starts)), True)


VIEWS = {"text": str, **{view.__name__: view for view in (
    document, shape, trace, series, outline, alerts, columns, table, alert_table, junit, metrics,
    flags)}}


def promised(answer, view):
    values = {"status": answer["status"]}
    if view:
        values["output"] = VIEWS[view](answer["output"])
    if headers := answer.get("headers"):
        link = re.fullmatch(r'<(.*)>; *rel="next"', headers["Link"] or "")
        values["headers"] = {
            "Content-Type": (headers["Content-Type"] or "").partition(";")[0],
            "X-Total-Count": headers["X-Total-Count"],
            "Link": _reference(link[1]) if link else headers["Link"]}
        if not headers["X-Total-Count"]:
            del values["headers"]["X-Total-Count"], values["headers"]["Link"]
    return values
