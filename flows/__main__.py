"""Run a flow now, or serve both on the schedules in params.yaml."""

import signal
import sys
from argparse import ArgumentParser
from importlib import import_module
from typing import Any

from flows.server import server_for_one_run, server_for_schedules
from flows.settings import Flows, read_settings
from qgcore.errors import QgError

NAMES = ("reproduce", "generate")
_INTERRUPTED = 130


def _load(name: str) -> Any:
    """Prefect reads its server's address on import, so nothing imports it any earlier."""
    return getattr(import_module(f"flows.{name}"), name)


def _check_server() -> None:
    from prefect import get_client

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise QgError(f"No Prefect server answers at {client.api_url}: {error}")


def run(name: str) -> int:
    with server_for_one_run():
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        _check_server()
        try:
            state = _load(name)(wait=True, return_state=True)
        finally:
            # These send in the background, and the server may be about to stop.
            EventsWorker.drain_all(timeout=30)
            APILogWorker.drain_all(timeout=30)
    if not state.is_completed():
        raise QgError(str(state.result(raise_on_failure=False)))
    print(state.message)
    return 0


def serve(settings: Flows) -> int:
    with server_for_schedules(settings.port) as address:
        import prefect
        from prefect.deployments.runner import EntrypointType
        from prefect.schedules import Cron

        _check_server()
        deployments = []
        for name in NAMES:
            cron = getattr(settings, name).cron
            deployments.append(
                _load(name).to_deployment(
                    "served",
                    schedules=[Cron(cron, timezone=settings.timezone)] if cron else [],
                    entrypoint_type=EntrypointType.MODULE_PATH,
                )
            )
            print(f"{name}: {f'{cron} ({settings.timezone})' if cron else 'only on request'}")
        print(f"Prefect's UI: {address}\nStop with Ctrl-C.", flush=True)
        prefect.serve(*deployments, print_starting_message=False)
    return 0


def main() -> int | str:
    parser = ArgumentParser(prog="python -m flows", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("run", help="run one flow now").add_argument("name", choices=NAMES)
    commands.add_parser("serve", help="run both flows on their schedules")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        settings = read_settings()
        return run(arguments.name) if arguments.command == "run" else serve(settings)
    except QgError as error:
        return f"Error: {error}"
    except KeyboardInterrupt:
        return _INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
