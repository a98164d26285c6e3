"""The counters and the gallery's size, in Prometheus's text format."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from eigenfaces.api.counters import BUCKETS, Counters
from eigenfaces.engine import Engine
from eigenfaces.errors import GalleryError


@dataclass
class Metrics(Collector):
    counters: Counters
    engine: Engine

    def collect(self) -> Iterator[Metric]:
        yield from self._requests()

        outcomes = CounterMetricFamily(
            "eigenfaces_identifications",
            "Faces named or unknown, and pictures with no face",
            labels=["outcome"],
        )
        for outcome, count in self.counters.outcomes().items():
            outcomes.add_metric([outcome], count)
        yield outcomes

        model = GaugeMetricFamily("eigenfaces_model_info", "The model in service", labels=["id"])
        model.add_metric([self.engine.id], 1)
        yield model

        yield from self._gallery()

    def _requests(self) -> Iterator[Metric]:
        requests = CounterMetricFamily(
            "eigenfaces_requests", "Requests", labels=["method", "route", "status"]
        )
        latency = HistogramMetricFamily(
            "eigenfaces_request_duration_seconds", "From headers to answer", labels=["method", "route"]
        )
        for totals in self.counters.routes():
            labels = totals.route.split()
            for status, count in totals.statuses.items():
                requests.add_metric([*labels, str(status)], count)
            buckets = zip(map(floatToGoString, BUCKETS), accumulate(totals.buckets), strict=True)
            latency.add_metric(labels, list(buckets), totals.seconds)
        yield from (requests, latency)

    def _gallery(self) -> Iterator[Metric]:
        # The other figures matter most when the gallery is away, so it must not fail the scrape.
        up = True
        try:
            people, faces = self.engine.gallery.counts()
        except GalleryError:
            up = False
        else:
            yield GaugeMetricFamily("eigenfaces_gallery_people", "People in the gallery", people)
            yield GaugeMetricFamily("eigenfaces_gallery_faces", "Faces in the gallery", faces)
        yield GaugeMetricFamily("eigenfaces_gallery_up", "1 when the gallery answers", up)
