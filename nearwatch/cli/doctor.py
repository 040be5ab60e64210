"""`nearwatch doctor`."""

import click

from nearwatch.cli import options
from nearwatch.cli.output import print_json, print_table


@click.command()
@options.kafka
@options.store
@options.as_json
def doctor(
    kafka: str | None, data_dir: str | None, redis: str | None, config: str | None, as_json: bool
) -> None:
    """Check connections, topics, and Redis's persistence and eviction settings. Exits 1 if a check fails."""
    import logging

    from nearwatch.doctor import Finding, examine
    from nearwatch.settings import load_settings

    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)  # each failure is a finding
    findings = examine(
        load_settings(config, {"data_dir": data_dir, "redis.url": redis, "kafka.servers": kafka})
    )
    if as_json:
        print_json([finding._asdict() for finding in findings])
    else:
        print_table(Finding._fields, findings)
    raise SystemExit(int(any(finding.result == "failed" for finding in findings)))
