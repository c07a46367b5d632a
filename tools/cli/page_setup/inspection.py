"""The page's part in `telecaption check`."""

from collections.abc import Iterator

from daemon.common.errors import REFUSALS
from daemon.config import Config
from tools.cli.page_setup.certificates import RENEW_WITHIN, fault_of, read_chain, time_left
from tools.cli.page_setup.installed import NO_DISPLAY, has_display
from tools.cli.technician.findings import Finding, Verdict, failed, passed

CERTIFICATE, PAIRING = "certificate", "pairing"
RENEW = "Run telecaption page enable again"


def judge_pages(config: Config) -> Iterator[Finding]:
    if config.page and not has_display(config):
        yield failed(PAIRING, NO_DISPLAY)
    for page in config.page:
        if page.certificate is None:
            continue
        try:
            certificate = read_chain(page.certificate)[0]
        except REFUSALS:
            yield failed(CERTIFICATE, f"{page.certificate} cannot be read as a certificate. {RENEW}")
            continue
        lasts = f"it lasts until {certificate.not_valid_after_utc:%Y-%m-%d}"
        if fault := fault_of(certificate, page.address, page.host_names):
            yield failed(CERTIFICATE, f"it {fault}. {RENEW}")
        elif time_left(certificate) <= RENEW_WITHIN:
            yield Finding(Verdict.WARNING, CERTIFICATE, f"{lasts}. {RENEW}")
        else:
            yield passed(CERTIFICATE, lasts)
