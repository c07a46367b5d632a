"""Makes the page's certificate, or checks the clinic's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from daemon.common.errors import ConfigError

LONGEST_LIFE = timedelta(days=825)  # iOS and macOS refuse a longer one
LIFE, CLOCK_SLACK = timedelta(days=820), timedelta(days=1)
RENEW_WITHIN = timedelta(days=30)
LARGEST_BYTES = 100_000
PEM = serialization.Encoding.PEM
KEY_USES = (
    "digital_signature content_commitment key_encipherment data_encipherment key_agreement key_cert_sign "
    "crl_sign encipher_only decipher_only"
).split()


@dataclass(frozen=True)
class Identity:
    chain: Sequence[x509.Certificate]  # the page's own certificate comes first
    key: PrivateKeyTypes
    authority: x509.Certificate | None = None  # tablets must trust this; None for the clinic's own chain

    @classmethod
    def made(cls, address: str, host_names: Sequence[str]) -> "Identity":
        """A new certificate, and an authority that signs it, since tablets can trust only an authority.

        The authority's key is then discarded, so that a stolen box cannot pose as another site.
        """
        signer, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
        issuer, start = _named(f"Telecaption at {address}"), datetime.now(UTC) - CLOCK_SLACK
        common = x509.CertificateBuilder(
            issuer, not_valid_before=start, not_valid_after=start + LIFE
        ).add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), False)
        authority = (
            common.subject_name(issuer)
            .serial_number(x509.random_serial_number())
            .public_key(signer.public_key())
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(signer.public_key()), False)
            .add_extension(x509.BasicConstraints(ca=True, path_length=0), True)
            .add_extension(_only_for("key_cert_sign"), True)
        )
        names = [x509.IPAddress(ip_address(address)), *map(x509.DNSName, host_names)]
        own = (
            common.subject_name(_named("Telecaption page"))
            .serial_number(x509.random_serial_number())
            .public_key(key.public_key())
            .add_extension(x509.SubjectAlternativeName(names), False)
            .add_extension(x509.BasicConstraints(ca=False, path_length=None), True)
            .add_extension(_only_for("digital_signature"), True)
            .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
        )
        return cls([own.sign(signer, hashes.SHA256())], key, authority.sign(signer, hashes.SHA256()))

    @classmethod
    def read(cls, certificate: Path, key: Path) -> "Identity":
        chain = read_chain(certificate)
        try:
            private = serialization.load_pem_private_key(_small_file(key), None)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            raise ConfigError(f"{key} is not a PEM private key with no passphrase") from None
        if private.public_key() != chain[0].public_key():
            raise ConfigError(f"{key} is not the key of the first certificate in {certificate}")
        return cls(chain, private)

    @property
    def chain_pem(self) -> bytes:
        return b"".join(each.public_bytes(PEM) for each in self.chain)

    @property
    def key_pem(self) -> bytes:
        return self.key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())


def read_chain(path: Path) -> list[x509.Certificate]:
    try:
        return x509.load_pem_x509_certificates(_small_file(path))
    except ValueError:
        raise ConfigError(f"{path} is not a PEM certificate") from None


def fingerprint(certificate: x509.Certificate) -> str:
    return certificate.fingerprint(hashes.SHA256()).hex(":").upper()


def time_left(certificate: x509.Certificate) -> timedelta:
    return certificate.not_valid_after_utc - datetime.now(UTC)


def fault_of(certificate: x509.Certificate, address: str, host_names: Sequence[str]) -> str:
    """Why a browser would refuse it, or "". A certificate must cover the names, or else the address."""
    if time_left(certificate) <= timedelta():
        return f"ended on {certificate.not_valid_after_utc:%Y-%m-%d}"
    if certificate.not_valid_before_utc > datetime.now(UTC):
        return f"starts only on {certificate.not_valid_before_utc:%Y-%m-%d}; check this box's clock"
    if missing := [each for each in host_names or [address] if not covers(certificate, each)]:
        listed = ", ".join(_alternative_names(certificate)) or "nothing as a subject alternative name"
        return f"does not cover {missing[0]}; it names {listed}"
    return ""


def covers(certificate: x509.Certificate, host: str) -> bool:
    is_address = ":" in host or host.rpartition(".")[2].isdigit()
    ways = {host} if is_address else {host, f"*.{host.partition('.')[2]}"}
    return not ways.isdisjoint(_alternative_names(certificate))


def suits_apple(certificate: x509.Certificate) -> bool:
    values = (each.value for each in certificate.extensions)
    uses = next((each for each in values if isinstance(each, x509.ExtendedKeyUsage)), ())
    life = certificate.not_valid_after_utc - certificate.not_valid_before_utc
    return ExtendedKeyUsageOID.SERVER_AUTH in uses and life <= LONGEST_LIFE


def _alternative_names(certificate: x509.Certificate) -> list[str]:
    values = (each.value for each in certificate.extensions)
    names = next((each for each in values if isinstance(each, x509.SubjectAlternativeName)), ())
    return [str(each.value).lower() for each in names if isinstance(each, x509.DNSName | x509.IPAddress)]


def _named(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _only_for(use: str) -> x509.KeyUsage:
    return x509.KeyUsage(**{each: each == use for each in KEY_USES})


def _small_file(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(LARGEST_BYTES)
