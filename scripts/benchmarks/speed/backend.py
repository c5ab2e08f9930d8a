"""The latency of the backend's routes during continuous rounds, as seen by eight clients in another process."""

import json
import socket
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from http.client import HTTPConnection
from multiprocessing import get_context

import numpy as np

from benchmarks.reporting import format_table
from benchmarks.speed.projects import CORPORA, create_project
from termloop.studio.backend.app import create_app, serve_app
from termloop.studio.backend.credentials import BackendLogin
from termloop.studio.sync.workers import BackgroundWorkers
from termloop.studio.tasks.registry import create_task_kinds

CLIENT_COUNT, DURATION_SECONDS = 8, 10
LOGIN = BackendLogin("benchmark")
ROUTES = {"/health": "GET", "/setup": "POST", "/predict": "POST"}


def build_tables(workspace):
    """Return the table "backend", measured in `workspace`."""
    rows = []
    for name in CORPORA:
        project = create_project(workspace, name, 1000)
        project.trainer.preload_learner()
        kinds = create_task_kinds(project, "learn")
        task = {"id": 1, "data": {**kinds["sheets"].plan_tasks(1, [])[0].data, "termloop": "key"}}
        app = create_app(project, list(kinds.values()), LOGIN, BackgroundWorkers(project))
        listener = socket.create_server(("127.0.0.1", 0))
        with serve_app(app, listener), ProcessPoolExecutor(1, get_context("spawn")) as pool:
            future = pool.submit(_measure_latencies, listener.getsockname()[1], task)
            while not future.done():
                project.run_round()
        latencies = future.result()
        percentiles = [f"{1000 * np.quantile(latencies[route], 0.99):.0f} ms" for route in ROUTES]
        rows.append([name, *percentiles, f"{sum(map(len, latencies.values())) / DURATION_SECONDS:,.0f}"])
    return {"backend": format_table(["Corpus", *(f"`{route}`" for route in ROUTES), "Calls a second"], rows)}


def _measure_latencies(port, task):
    """Return the seconds that each request took, by route."""
    latencies, bodies = defaultdict(list), {"GET": None, "POST": json.dumps({"tasks": [task]}).encode()}

    def run_client(_):
        connection, deadline = HTTPConnection("127.0.0.1", port), time.monotonic() + DURATION_SECONDS
        while time.monotonic() < deadline:
            for route, method in ROUTES.items():
                start_time = time.perf_counter()
                connection.request(method, route, bodies[method], {"Authorization": LOGIN.authorization})
                response = connection.getresponse()
                assert (response.status, bool(response.read())) == (200, True)
                latencies[route].append(time.perf_counter() - start_time)

    with ThreadPoolExecutor(CLIENT_COUNT) as pool:
        list(pool.map(run_client, range(CLIENT_COUNT)))
    return latencies
