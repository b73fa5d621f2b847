#!/usr/bin/env python3
"""Prints a Loam server's chat, and says there each line that it reads.

Usage: chat_bridge.py http://127.0.0.1:30102 loam-data/api.token
"""

import json
import sys
import threading
from pathlib import Path
from urllib.request import Request, urlopen

URL = sys.argv[1]
HEADERS = {"Authorization": f"Bearer {Path(sys.argv[2]).read_text().strip()}"}


def to_game() -> None:
    for line in sys.stdin:
        if text := " ".join(line.split())[:400]:
            body = json.dumps({"command": f"say {text}"}).encode()
            urlopen(Request(f"{URL}/v1/commands", body, HEADERS)).close()


with urlopen(Request(f"{URL}/v1/events", headers=HEADERS)) as stream:
    threading.Thread(target=to_game, daemon=True).start()
    for row in stream:
        event = json.loads(row[5:]) if row.startswith(b"data:") else {}
        # Team chat is private, and the channel "all" has the bridge's own lines.
        if event.get("event") == "chat" and event["channel"] == "room":
            print(f"[{event['room'] or 'lobby'}] <{event['player']}> {event['text']}", flush=True)
        elif event.get("event") in ("enter", "logout", "death"):
            print(event["message"], flush=True)
