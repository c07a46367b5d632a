"""The `page` commands."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from daemon.common.errors import ConfigError
from daemon.room.web.codes import MOST_UNUSED_CODES
from daemon.room.web.pairings import Pairings
from daemon.settings import PageSettings, host_name
from tools.cli.common import say
from tools.cli.page_setup import certificates, network
from tools.cli.page_setup.certificates import Identity
from tools.cli.page_setup.installed import AUTHORITY, CERTIFICATE, KEY, InstalledBox, as_owner_of

TRUSTING = """\
Copy {file} to each tablet, check that its SHA-256 fingerprint is
  {fingerprint}
and trust it:
  iPad     Open it, and install it in Settings. Then turn it on in
           Settings > General > About > Certificate Trust Settings.
  Android  Settings > Security > Encryption & credentials > Install a certificate > CA certificate.
  Windows  Open it, and install it in Trusted Root Certification Authorities."""

page_commands = typer.Typer(help="Set up the doctor's web page, and manage paired browsers.")
Root = Annotated[
    Path, typer.Option(metavar="DIR", envvar="TELECAPTION_ROOT", help="Act on the image in this folder.")
]


@page_commands.command()
def enable(
    where: Annotated[
        str, typer.Argument(metavar="ADDRESS[:PORT]", help="This box's IP address. The usual port is 8443.")
    ],
    host_names: Annotated[
        list[str] | None,
        typer.Option("--host-name", metavar="NAME", help="A name for that address. Repeat it for more."),
    ] = None,
    client: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS[/BITS]", help="Admit only this client or subnet. Repeat it for more."),
    ] = None,
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The clinic's PEM certificate, instead of a new one.")
    ] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="That certificate's private key.")] = None,
    root: Root = Path("/"),
) -> None:
    """Serve the page at one address, and restart the room.

    The room's network access is opened only to that port and those clients.
    """
    if (certificate is None) != (key is None):
        raise ConfigError("give both --certificate and --key, or neither")
    address, port = network.endpoint(where)
    try:
        names = tuple(dict.fromkeys(map(host_name, host_names or ())))
    except ValueError as error:
        raise ConfigError(str(error)) from None
    page = PageSettings(address=address, port=port, host_names=names, certificate=CERTIFICATE, key=KEY)
    box = InstalledBox(root)
    box.require_installed()
    clients = [network.client_network(each, address) for each in client or ()] or [box.usual_clients(address)]
    identity = Identity.read(certificate, key) if certificate and key else box.identity_for(page)
    if fault := certificates.fault_of(own := identity.chain[0], address, names):
        raise ConfigError(f"{certificate} {fault}")
    box.enable(page, clients, identity)

    typer.echo(f"The page is at {page.origins[bool(names)]}, for {', '.join(map(str, clients))}.")
    typer.echo(
        f"Its certificate lasts until {own.not_valid_after_utc:%Y-%m-%d}, and its SHA-256 fingerprint is"
    )
    typer.echo(f"  {certificates.fingerprint(own)}")
    if identity.authority:
        typer.echo(
            TRUSTING.format(file=box.at(AUTHORITY), fingerprint=certificates.fingerprint(identity.authority))
        )
    if not certificates.suits_apple(own):
        say("An iPad will refuse it: it must last at most 825 days, and be marked for server authentication.")
    typer.echo("Then open the page, and pair it by the code on the room's display.")


@page_commands.command()
def disable(root: Root = Path("/")) -> None:
    """Close the network again, remove the key and every pairing, and restart the room."""
    box = InstalledBox(root)
    box.require_installed()
    box.disable()
    typer.echo("The page is off, and its key and pairings are gone.")


@page_commands.command("list")
def list_pairings(root: Root = Path("/")) -> None:
    """Print the name of each paired browser."""
    pairings = InstalledBox(root).pairings().read()
    for name in pairings.names.values():
        typer.echo(name)
    if not pairings.names:
        say("No browser is paired.")
    if pairings.unused_codes >= MOST_UNUSED_CODES:
        say("Pairing is locked, since too many codes went unused. `telecaption page unlock` allows it again.")


@page_commands.command()
def revoke(
    name: Annotated[str | None, typer.Argument(help="A name from `page list`.", show_default=False)] = None,
    everyone: Annotated[bool, typer.Option("--all", help="Revoke every browser.")] = False,
    root: Root = Path("/"),
) -> None:
    """End a browser's pairing. If its page is open, it is closed at once."""
    if (name is not None) == everyone:
        raise ConfigError("give a name or --all")
    if name is None:
        InstalledBox(root).pairings().remove()
        typer.echo("No browser is paired now.")
        return
    with _changing(root) as pairings:
        kept = {token: each for token, each in pairings.names.items() if each.casefold() != name.casefold()}
        if kept == pairings.names:
            raise ConfigError(f"no browser is paired as {name!r}; `telecaption page list` names them")
        pairings.names = kept
    typer.echo(f"Revoked {name}.")


@page_commands.command()
def unlock(root: Root = Path("/")) -> None:
    """Allow pairing again, after too many codes went unused."""
    with _changing(root) as pairings:
        pairings.unused_codes = 0
    typer.echo("Pairing is unlocked.")


@contextmanager
def _changing(root: Path) -> Iterator[Pairings]:
    file = InstalledBox(root).pairings()
    if not file.path.exists():
        yield Pairings()
        return
    with as_owner_of(file.path.parent), file.changing() as pairings:
        yield pairings
