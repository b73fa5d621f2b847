#!/usr/bin/env python3
"""Run one workload on a Luanti server, or on a loam-server, and print one JSON line (Linux only).

The workloads themselves are in workloads.lua. CPU time is user+sys of all the
server's threads. The server binds to loopback, announces nothing, lives in a
temporary folder and shuts itself down.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

Figures = dict[str, float]

MOD = Path(__file__).with_name("workloads.lua")
DEBIAN_GAME = Path("/usr/share/games/minetest/games/minetest_game")
MARK = "PEER_MARK "
MIB = 1 << 20
SETTINGS: dict[str, object] = {
    "bind_address": "127.0.0.1",
    "ipv6_server": "false",
    "server_announce": "false",
    "serverlist_url": "",
    "fixed_map_seed": 42,
    "mg_name": "v7",
    "dedicated_server_step": 0.05,
    "max_forceloaded_blocks": 10000,
    # Nothing is saved or unloaded before shutdown, so saving is timed on its own.
    "server_map_save_interval": 100000,
    "server_unload_unused_data_timeout": 100000,
}
WORLD_MT = "gameid = minetest\n" + "".join(
    f"{kind}backend = sqlite3\n" for kind in ("", "player_", "auth_", "mod_storage_")
)


@dataclass
class Run:
    """One server process: the mod's marks (each with the RSS then) and its totals."""

    marks: dict[str, Figures] = field(default_factory=dict)
    listening_s: float = 0.0
    cpu_s: float = 0.0
    peak_rss: int = 0

    def span(self, key: str) -> float:
        """How much `key` grew between the start and end marks."""
        return self.marks["end"][key] - self.marks["start"][key]


def find_server(given: str | None) -> list[str]:
    path = os.environ.get("PATH", "") + os.pathsep + "/usr/games"
    names = [given] if given else ["luantiserver", "minetestserver"]
    found = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
    if found is None:
        sys.exit(f"no server found: tried {', '.join(names)}")
    # Debian's wrapper script names the system's config and log; use the binary itself.
    real = Path("/usr/lib/minetest/minetestserver")
    if found == "/usr/games/minetestserver" and real.exists():
        found = str(real)
    return [found] if found.endswith("server") else [found, "--server"]


def free_port() -> int:
    for port in range(31000, 31100):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            return port
    sys.exit("no free UDP port in 31000-31099")


def rss(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def serve(args: argparse.Namespace, world: Path, workload: str, **extra: object) -> Run:
    """Run the server on `world` (made if missing) until the workload shuts it down."""
    seen_by_mods = world / "luanti" if args.is_loam else world
    if not world.exists():
        mod = seen_by_mods / "worldmods" / "peer"
        mod.mkdir(parents=True)
        shutil.copy(MOD, mod / "init.lua")
        (mod / "mod.conf").write_text("name = peer\n")
        if not args.is_loam:
            (world / "game").symlink_to(args.game.resolve())
            (world / "world.mt").write_text(WORLD_MT)
    settings = {**SETTINGS, "port": free_port(), "num_emerge_threads": args.threads}
    settings.update(peer_workload=workload, peer_timeout=args.timeout, **extra)
    conf = seen_by_mods / "minetest.conf"
    conf.write_text("".join(f"{key} = {value}\n" for key, value in settings.items()))
    flags = ["--config", str(conf), "--logfile", ""]
    if args.is_loam:
        flags = ["--game", str(args.game.resolve()), "--listen", "127.0.0.1:0"]
        flags += ["--set", f"map.threads={args.threads}", "--set", "backup.every_minutes=0"]
    command = [*args.command, "--world", str(world), *flags]

    run, log, began = Run(), [], time.monotonic()
    server = subprocess.Popen(
        command, env=args.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT, text=True, errors="replace",
    )
    watchdog = threading.Timer(args.timeout + 10, server.kill)
    watchdog.start()
    try:
        assert server.stdout is not None
        for line in server.stdout:
            log.append(line)
            if "listening on" in line:
                run.listening_s = time.monotonic() - began
            elif MARK in line:
                name, _, figures = line.split(MARK)[1].partition(" ")
                run.marks[name] = {**json.loads(figures), "rss": rss(server.pid)}
        _, status, usage = os.wait4(server.pid, 0)
        server.returncode = os.waitstatus_to_exitcode(status)
    finally:
        watchdog.cancel()
        server.kill()  # does nothing once the server has been reaped
    if server.returncode != 0 or "end" not in run.marks:
        sys.exit(f"{workload} failed (exit {server.returncode}):\n{''.join(log[-20:])}")
    run.cpu_s, run.peak_rss = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024
    return run


def mapgen(args: argparse.Namespace, world: Path) -> Figures:
    run = serve(args, world, "mapgen")
    start, blocks = run.marks["start"], run.marks["end"]["blocks"]
    figures = {
        "blocks": blocks,
        "blocks_per_cpu_s": blocks / run.span("cpu"),
        "blocks_per_wall_s": blocks / run.span("wall"),
        "with_save_blocks_per_cpu_s": blocks / (run.cpu_s - start["cpu"]),
        "peak_rss_mib": run.peak_rss / MIB,
    }
    if args.is_loam:
        return figures
    with closing(sqlite3.connect(world / "map.sqlite")) as db:
        stored, blobs = db.execute("SELECT count(*), sum(length(data)) FROM blocks").fetchone()
    size = (world / "map.sqlite").stat().st_size
    return {
        **figures,
        "stored_blocks": stored,  # may include a shell of unfinished neighbours
        "file_bytes": size,
        "file_bytes_per_stored_block": size / stored,
        "blob_bytes_per_stored_block": blobs / stored,
    }


def load(args: argparse.Namespace, world: Path) -> Figures:
    serve(args, world, "mapgen")
    run = serve(args, world, "load")
    blocks = run.marks["end"]["blocks"]
    return {
        "blocks": blocks,
        "blocks_per_cpu_s": blocks / run.span("cpu"),
        "blocks_per_wall_s": blocks / run.span("wall"),
        "rss_bytes_per_block": (run.marks["end"]["rss"] - run.marks["empty"]["rss"]) / blocks,
    }


def light(args: argparse.Namespace, world: Path) -> Figures:
    run = serve(args, world, "light", mg_name="singlenode")
    edits = run.marks["end"]["edits"]
    return {
        "edits": edits,
        "cpu_us_per_edit": run.span("cpu") * 1e6 / edits,
        "wall_us_per_edit": run.span("wall") * 1e6 / edits,
    }


def entities(args: argparse.Namespace, world: Path) -> Figures:
    run = serve(args, world, "entities", mg_name="singlenode",
                peer_entities=args.entities, peer_collide=str(args.collide).lower())
    end = run.marks["end"]
    return {
        "entities": end["entities"],
        "collide": args.collide,
        "cpu_ms_per_step": run.span("cpu") * 1e3 / end["steps"],
        "wall_ms_per_step": run.span("wall") * 1e3 / end["steps"],
        "rss_mib": end["rss"] / MIB,
    }


def liquid(args: argparse.Namespace, world: Path) -> Figures:
    # Counting updates needs a costly callback, so one run counts and another is timed.
    common = {"mg_name": "singlenode", "liquid_update": 0.001, "liquid_loop_max": 10**7}
    counted = serve(args, world.with_name("counted"), "liquid", **common).marks["end"]
    run = serve(args, world, "liquid", peer_steps=int(counted["steps"]), **common)
    if run.marks["end"]["flowing"] != counted["flowing"]:
        sys.exit("liquid: the counted and the timed run ended differently")
    return {
        "node_updates": counted["updates"],
        "flowing_nodes": counted["flowing"],
        "steps_to_settle": counted["steps"],
        "cpu_ms_to_settle": run.span("cpu") * 1e3,
        "updates_per_cpu_s": counted["updates"] / run.span("cpu"),
    }


def startup(args: argparse.Namespace, world: Path) -> Figures:
    fresh = serve(args, world, "startup")
    run = serve(args, world, "startup")
    return {
        "new_world_listening_ms": fresh.listening_s * 1e3,
        "listening_ms": run.listening_s * 1e3,
        "cpu_ms_to_first_step": run.marks["start"]["cpu"] * 1e3,
        "idle_rss_mib": run.marks["end"]["rss"] / MIB,
        "idle_cpu_percent": run.span("cpu") / run.span("wall") * 100,
    }


WORKLOADS: dict[str, Callable[[argparse.Namespace, Path], Figures]] = {
    work.__name__: work for work in (mapgen, load, light, entities, liquid, startup)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("--server", help="server program (default: search PATH and /usr/games)")
    parser.add_argument("--game", type=Path, default=DEBIAN_GAME, help="Minetest Game's folder")
    parser.add_argument("--runs", type=int, default=1, help="print medians over this many runs")
    parser.add_argument("--threads", type=int, default=1, help="emerge threads")
    parser.add_argument("--entities", type=int, default=5000)
    parser.add_argument("--collide", action="store_true", help="entities collide with each other")
    parser.add_argument("--timeout", type=int, default=180, help="seconds per server process")
    args = parser.parse_args()
    args.command = find_server(args.server)
    args.is_loam = Path(args.command[0]).name == "loam-server"
    if not (args.game / "game.conf").is_file():
        sys.exit(f"{args.game} is not a game folder")

    runs: list[Figures] = []
    for _ in range(max(args.runs, 1)):
        with tempfile.TemporaryDirectory(prefix="luanti-peer-") as home:
            args.env = {"HOME": home, "PATH": os.environ.get("PATH", ""), "LC_ALL": "C.UTF-8"}
            version = subprocess.check_output([args.command[0], "--version"], env=args.env, text=True)
            runs.append(WORKLOADS[args.workload](args, Path(home) / "world"))
    medians = {key: round(statistics.median(run[key] for run in runs), 2) for key in runs[0]}
    header = {"peer": version.splitlines()[0], "workload": args.workload, "runs": len(runs)}
    print(json.dumps({**header, "threads": args.threads, **medians}))


if __name__ == "__main__":
    main()
