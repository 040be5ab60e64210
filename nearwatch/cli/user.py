"""`nearwatch user`: accounts, written straight to the store, whether or not a server is running."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import click

from nearwatch.access.accounts import Accounts
from nearwatch.access.audit import AuditLog
from nearwatch.access.links import sign_in_link
from nearwatch.access.roles import ROLES, Role, User
from nearwatch.api.settings import ServerSettings
from nearwatch.cli import options
from nearwatch.cli.output import print_json, print_table, remark
from nearwatch.settings import load_settings
from streams.stores.connect import open_store

ACTOR = "(command line)"

_store_options = options.together(options.data_dir, options.redis, options.config)
_name = click.argument("name")
_powers = options.together(
    click.option("--role", type=click.Choice(ROLES), required=True),
    click.option("--officer", metavar="ID", help="The `officer` in supervision events.  [default: NAME]"),
    click.option("--jurisdiction", metavar="J", multiple=True, help="Repeatable.  [default: all]"),
)


class _Opened(NamedTuple):
    accounts: Accounts
    audit: AuditLog
    server: ServerSettings


@contextmanager
def _opened(config: str | None, data_dir: str | None, redis: str | None) -> Iterator[_Opened]:
    if data_dir and redis:
        raise click.UsageError("give --data-dir or --redis, not both")
    settings = load_settings(config, {"data_dir": data_dir, "redis.url": redis})
    with closing(open_store(settings.redis, settings.data_dir)) as store:
        remark(f"Using the store in {'Redis' if settings.redis.url else settings.data_dir}.")
        yield _Opened(Accounts(store), AuditLog(store), settings.server)


@click.group()
def user() -> None:
    """Add, list and remove users."""


@user.command()
@_name
@_powers
@_store_options
def add(name: str, role: Role, officer: str | None, jurisdiction: tuple[str, ...], **where: Any) -> None:
    """Add a user, and print their API token as the last line."""
    with _opened(**where) as (accounts, audit, _):
        added = accounts.add(User(name, role, officer, jurisdiction))
        audit.record(ACTOR, "user.add", added.name, **added.powers())
        remark(f"Added {added.name} as {role}, in {', '.join(jurisdiction) or 'every jurisdiction'}.")
        if role != "ingest":
            remark("For the console, make a sign-in link with `nearwatch user link`.")
        remark("The API token is shown only now:")
        click.echo(accounts.issue(name, "token"))


@user.command()
@_name
@_powers
@_store_options
def change(name: str, role: Role, officer: str | None, jurisdiction: tuple[str, ...], **where: Any) -> None:
    """Replace a user's role, officer id and jurisdictions."""
    with _opened(**where) as (accounts, audit, _):
        changed = accounts.change(User(name, role, officer, jurisdiction))
        audit.record(ACTOR, "user.change", changed.name, **changed.powers())
        remark(f"{changed.name} is now {role}, in {', '.join(jurisdiction) or 'every jurisdiction'}.")


@user.command("list")
@options.as_json
@_store_options
def list_users(as_json: bool, **where: Any) -> None:
    """Show every user."""
    with _opened(**where) as (accounts, _, _):
        found = accounts.all()
    if as_json:
        print_json({"users": [account.summary() for account in found]})
    else:
        users = [account.user for account in found]
        rows = [(u.name, u.role, u.officer, ", ".join(u.jurisdictions) or "all") for u in users]
        print_table(["name", "role", "officer", "jurisdictions"], rows)


@user.command()
@_name
@_store_options
def token(name: str, **where: Any) -> None:
    """Print another API token. Earlier ones work until they are revoked."""
    with _opened(**where) as (accounts, audit, _):
        secret = accounts.issue(name, "token")
        audit.record(ACTOR, "user.token", name)
        click.echo(secret)


@user.command()
@_name
@click.option("--url", metavar="URL", envvar="NEARWATCH_URL", help="The console's address, if not as set.")
@_store_options
def link(name: str, url: str | None, **where: Any) -> None:
    """Print a link that signs a user in to the console, once."""
    with _opened(**where) as (accounts, audit, server):
        address = sign_in_link(accounts, name, server, url)
        audit.record(ACTOR, "user.link", name)
        remark(f"This works once, within {server.link_minutes:g} minutes:")
        click.echo(address)


@user.command()
@_name
@_store_options
def password(name: str, **where: Any) -> None:
    """Set a user's password, which is asked for, and end their sessions."""
    with _opened(**where) as (accounts, audit, _):
        accounts.set_password(
            name, click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
        )
        audit.record(ACTOR, "user.password", name)
        remark("The password is set.")


@user.command()
@_name
@_store_options
def revoke(name: str, **where: Any) -> None:
    """End a user's tokens, sessions, links and password, and keep the user."""
    with _opened(**where) as (accounts, audit, _):
        accounts.revoke(name)
        audit.record(ACTOR, "user.revoke", name)
        remark(f"Revoked the tokens, sessions, links and password of {name}.")


@user.command()
@_name
@_store_options
def remove(name: str, **where: Any) -> None:
    """Remove a user. Their tokens and sessions stop working at once."""
    with _opened(**where) as (accounts, audit, _):
        accounts.remove(name)
        audit.record(ACTOR, "user.remove", name)
        remark(f"Removed {name}.")
