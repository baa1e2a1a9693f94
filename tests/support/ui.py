"""The real UI and daemon as a process, and waiting for what they do."""

import json
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

import psutil


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.2)
    return result


def kill(process):
    with suppress(psutil.NoSuchProcess):
        for started in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                started.kill()
    process.wait()


def graphql(url, query):
    request = urllib.request.Request(
        f"{url}/graphql", json.dumps({"query": query}).encode(), {"Content-Type": "application/json"}
    )
    with suppress(OSError), urllib.request.urlopen(request, timeout=30) as response:
        return json.load(response)["data"]
    return None


def asset_keys(url):
    nodes = (graphql(url, "{assetNodes {assetKey {path}}}") or {}).get("assetNodes", [])
    return {"/".join(node["assetKey"]["path"]) for node in nodes}


def runs(url):
    """The status and the tags of each run, oldest first."""
    found = graphql(url, "{runsOrError {... on Runs {results {status tags {key value}}}}}")["runsOrError"]["results"]
    return [{"status": run["status"]} | {tag["key"]: tag["value"] for tag in run["tags"]} for run in reversed(found)]


def verdicts(url):
    """The verdict of each run that has ended, or None if it gave none."""
    return [run.get("verdict") for run in runs(url) if run["status"] in ("SUCCESS", "FAILURE")]


class Served(str):
    """The address, and the process behind it."""

    def __new__(cls, url, process):
        served = super().__new__(cls, url)
        served.process = process
        return served


@contextmanager
def serving(*command, has_assets=True, **options):
    """Start a command that takes --port, and end it and its children afterwards."""
    port = free_port()
    process = psutil.Popen([*command, "--port", str(port)], stdin=subprocess.DEVNULL, **options)
    try:
        url = f"http://127.0.0.1:{port}"
        wait_for(lambda: process.poll() is not None or graphql(url, "{version}"))
        wait_for(lambda: process.poll() is not None or asset_keys(url) or not has_assets)
        assert process.poll() is None
        yield Served(url, process)
    finally:
        kill(process)
