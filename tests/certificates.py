"""Throw-away TLS certificates for servers on loopback."""

import trustme


def issue(folder):
    """Paths of a new authority's certificate, and of a key with its certificate for 127.0.0.1."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    return str(folder / "ca.pem"), str(folder / "server.pem")
