"""Requests a second, beside a peer and the floor."""

from collections.abc import Sequence
from dataclasses import dataclass

from peers.app import STYLES

from harness.bench import Bench
from harness.checks import Check, face_space_checks, nearest_is_right, share_right
from harness.data import Probe, data_set
from harness.load import Form, posts, wrk
from harness.processes import Server, peer_server, product_server
from harness.table import figure, met, print_row

COLUMNS = ("Work", "Ours", "Peer", "Its rate", "Floor", "Ratio", "Target", "Met", "Right: ours, peer")


@dataclass(frozen=True)
class Speed:
    rate: float
    right: float


@dataclass(frozen=True)
class Work:
    """One kind of request, and how it is judged and timed."""

    route: str
    probes: Sequence[Probe]
    form: Form
    seconds: int
    connections: int = 8
    check: Check = nearest_is_right

    def measure(self, server: Server) -> Speed:
        """The better of as many runs as a peer has styles."""
        return max((self._run(server) for _ in STYLES), key=lambda speed: speed.rate)

    def _run(self, server: Server, prefix: str = "", at_least: float = 0.75) -> Speed:
        requests = posts(server, f"{prefix}/{self.route}", self.probes, self.form)
        right = share_right(server, requests, self.probes, self.check, at_least)
        return Speed(wrk(server, requests, self.seconds, self.connections).rate, right)

    def measure_peer(self, peer: Server) -> Speed:
        # LBPH gets about half of lfw right, so less is asked of a peer: only far more than chance.
        speeds = [self._run(peer, f"/{style}/{self.form}", at_least=0.2) for style in STYLES]
        return max(speeds, key=lambda speed: speed.rate)

    def measure_floor(self, bench: Bench) -> float:
        with peer_server("floor:nothing", bench.folder) as floor:
            return wrk(floor, posts(floor, "/", self.probes, self.form), bench.seconds, self.connections).rate


def report(
    name: str, ours: Speed, peer_name: str, peer: Speed, floor: float | None, target: float | None
) -> None:
    ratio = ours.rate / peer.rate
    rates = (figure(ours.rate), peer_name, figure(peer.rate), figure(floor) if floor else "")
    verdict = (f"{target:g}×", met(ratio >= target)) if target else ("", "")
    print_row(name, *rates, f"{ratio:.2f}×", *verdict, f"{ours.right:.0%}, {peer.right:.0%}")


def eigen(bench: Bench) -> None:
    multipart = Work("identify", bench.crops, "multipart", bench.seconds)
    raw = Work("identify", bench.crops, "raw", bench.seconds)
    name, peer_name = "`/identify`, `--matcher eigen`, 92×112", "OpenCV Eigenfaces"
    with product_server(bench.eigen_model) as ours, peer_server("opencv:eigenfaces", bench.orl) as peer:
        upload = multipart.measure_peer(peer)
        floor = multipart.measure_floor(bench)
        report(f"{name}, multipart", multipart.measure(ours), peer_name, upload, floor, 2)
        ours_raw, floor = raw.measure(ours), raw.measure_floor(bench)
        report(f"{name}, raw body", ours_raw, f"{peer_name}, multipart", upload, floor, 3)
        report(f"{name}, raw body", ours_raw, f"{peer_name}, raw body", raw.measure_peer(peer), floor, None)


def default(bench: Bench) -> None:
    work = Work("identify", bench.crops, "multipart", bench.seconds)
    with product_server(bench.crop_model) as ours, peer_server("opencv:lbph", bench.orl) as peer:
        speeds = (work.measure(ours), "OpenCV LBPH", work.measure_peer(peer), work.measure_floor(bench))
    report("`/identify`, defaults, 92×112, multipart", *speeds, 4)


def photos(bench: Bench) -> None:
    small = Work("identify", bench.photos, "multipart", bench.seconds)
    # Requests in flight at the end are not counted, so slow ones need a longer run and fewer at once.
    large = Work("identify", bench.large_photos, "multipart", 3 * bench.seconds, connections=3)
    training = data_set("lfw/train")
    with product_server(bench.photo_model) as ours, peer_server("opencv:cascade_and_lbph", training) as peer:
        for size, work, target in (("250×250", small, 2), ("12-megapixel", large, 4)):
            speeds = (work.measure(ours), "OpenCV cascade + LBPH", work.measure_peer(peer))
            report(f"`/identify`, defaults, {size} photo", *speeds, work.measure_floor(bench), target)


def face_space(bench: Bench) -> None:
    floor = None
    with product_server(bench.eigen_model) as ours, peer_server("scikit:pca", bench.orl) as peer:
        for route, check in face_space_checks(bench.orl).items():
            work = Work(route, bench.crops, "multipart", bench.seconds, check=check)
            floor = floor or work.measure_floor(bench)
            speeds = (work.measure(ours), "scikit-learn", work.measure_peer(peer))
            report(f"`/{route}`, 92×112, multipart", *speeds, floor, 4)


def workers(bench: Bench) -> None:
    # The kernel deals connections to the workers unevenly; with many, neither is left idle.
    work = Work("identify", bench.photos, "multipart", 2 * bench.seconds, connections=32)
    with product_server(bench.photo_model) as server:
        one = work.measure(server)
    with product_server(bench.photo_model, workers=2) as server:
        two = work.measure(server)
    report("Two workers, 250×250 photo", two, "one worker", one, None, 1.7)
