# pip install nats-py
# python submit.py STATE/endpoints.json ID "GOAL"
import asyncio
import json
import sys
from pathlib import Path

import nats


async def submit(file, request_id, goal):
    endpoints = json.loads(Path(file).read_text())
    bus = await nats.connect(endpoints["nats_url"], user=endpoints["nats_user"], password=endpoints["nats_pass"])
    request = {"v": 1, "id": request_id, "type": "run_request", "payload": {"goal": goal}}
    answer = json.loads((await bus.request("crewbus.submit", json.dumps(request).encode(), timeout=30)).data)
    await bus.close()
    if "error" in answer:
        sys.exit(answer["error"])
    print(answer["run_id"])


asyncio.run(submit(*sys.argv[1:]))
