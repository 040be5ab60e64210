"""Throw-away TLS certificates for servers on loopback."""

import trustme
from cryptography.hazmat.primitives import serialization as formats


def issue(folder):
    """Paths of a new authority's certificate, and of a key with its certificate for 127.0.0.1."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    server = authority.issue_cert("127.0.0.1")
    # Java reads only PKCS #8 keys.
    key = formats.load_pem_private_key(server.private_key_pem.bytes(), None).private_bytes(
        formats.Encoding.PEM, formats.PrivateFormat.PKCS8, formats.NoEncryption()
    )
    (folder / "server.pem").write_bytes(key + server.cert_chain_pems[0].bytes())
    return str(folder / "ca.pem"), str(folder / "server.pem")
