"""`footnote doctor`."""

from dataclasses import asdict

import click

from app.cli.terminal import json_option, plain, print_json

_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


@click.command("doctor")
@json_option
@click.pass_context
def doctor_command(context: click.Context, as_json: bool) -> None:
    """Check this machine, the models, the libraries and the history.

    Each finding comes with its remedy. The exit status is 1 if there is a problem, and 0 for mere warnings.
    """
    from app.system.doctor.checks import examine

    checks = []
    for check in examine():
        checks.append(check)
        if not as_json:
            status = click.style(f"{check.status:<8}", fg=_COLOURS[check.status])
            click.echo(f"{status} {click.style(plain(check.name), bold=True)}: {plain(check.detail)}")
            if check.remedy:
                click.echo(f"{'':<8} {plain(check.remedy)}")
    is_healthy = all(check.status != "problem" for check in checks)
    if as_json:
        print_json({"healthy": is_healthy, "checks": list(map(asdict, checks))})
    context.exit(0 if is_healthy else 1)
