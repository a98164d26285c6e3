"""What only a database server can do wrong."""

import os
import signal
import socket
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from support.postgres import PASSWORD
from support.toy_gallery import Toy, contents

from eigenfaces.errors import GalleryError
from eigenfaces.gallery import postgres as adapter
from eigenfaces.gallery import schema
from eigenfaces.gallery.stores import open_store

MODEL = Toy({1: "s1", 2: "s1", 3: "s2"})


def execute(url, sql):
    with psycopg.connect(url) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else None


def test_replicas_that_start_together_migrate_once(opened, postgres_url):
    with ThreadPoolExecutor(8) as pool:
        replicas = list(pool.map(lambda _: opened(MODEL, postgres_url), range(8)))
        list(pool.map(lambda n: replicas[n].add([MODEL.face(10 + n, "s3")]), range(8)))
    assert {replica.counts() for replica in replicas} == {(3, 11)}
    assert execute(postgres_url, "SELECT version FROM eigenfaces_gallery") == [(schema.VERSION,)]


def test_replicas_recover_after_the_database_crashes(opened, postgres, postgres_url):
    busy, idle = opened(MODEL, postgres_url), opened(MODEL, postgres_url)
    busy.add([MODEL.face(4, "s3")])
    postgres.stop()
    try:
        for call in (busy.check, lambda: busy.search(MODEL.vector(4)), lambda: busy.delete_person("s3")):
            with pytest.raises(GalleryError, match="that the server is running") as caught:
                call()
            assert PASSWORD not in "".join(traceback.format_exception(caught.value))
    finally:
        postgres.start()
    idle.add([MODEL.face(5, "s4")])
    assert contents(busy) == MODEL.labels | {4: "s3", 5: "s4"}


def test_a_connection_that_goes_silent_is_replaced(opened, postgres_url, monkeypatch):
    monkeypatch.setattr(adapter, "SHORT_WAIT", 0.2)
    gallery = opened(MODEL, postgres_url)
    [(backend,)] = execute(
        postgres_url,
        "SELECT pid FROM pg_stat_activity "
        "WHERE application_name = 'eigenfaces' AND datname = current_database()",
    )
    os.kill(backend, signal.SIGSTOP)
    try:
        assert gallery.counts() == (2, 3)
    finally:
        os.kill(backend, signal.SIGCONT)


def test_a_server_that_never_answers_is_given_up_on():
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(GalleryError, match="timeout"):
        MODEL.open(f"postgresql://user:word@127.0.0.1:{silent.getsockname()[1]}/people?connect_timeout=2")


def test_a_slow_writer_holds_up_other_writers_but_no_search(opened, postgres_url):
    gallery = opened(MODEL, postgres_url)
    with closing(open_store(postgres_url)) as store, ThreadPoolExecutor(1) as pool:
        with store.writing():
            write = pool.submit(gallery.add, [MODEL.face(4, "s3")])
            with pytest.raises(GalleryError, match="Another writer holds it"), store.writing(patience=0.2):
                pass
            assert gallery.search(MODEL.vector(3)).chosen.label == "s2"
            assert not write.done()
        assert write.result()[0][1]


def test_deletion_leaves_no_row_with_a_picture_vector_or_name(opened, postgres_url):
    gallery = opened(MODEL, postgres_url)
    gallery.add([MODEL.face(4, "s1")])
    gallery.rename("s1", "one")
    gallery.delete_person("one")
    for table in ("names", "faces", "crops", "vectors"):
        assert execute(postgres_url, f"SELECT * FROM eigenfaces_{table}") == []


def test_a_newer_format_is_refused_also_by_a_running_replica(opened, postgres_url):
    gallery = opened(MODEL, postgres_url)
    execute(postgres_url, "UPDATE eigenfaces_gallery SET version = 99")
    for call in (lambda: gallery.delete_person("s1"), lambda: MODEL.open(postgres_url)):
        with pytest.raises(GalleryError, match="has format 99"):
            call()


@pytest.mark.parametrize(
    "password",
    ["hush1hush2", "hush1@hush2", "hush1/hush2", "hush1%hush2", "hush1?hush2", "hush1 hush2", "hush1#:hush2"],
)
@pytest.mark.parametrize(
    "url", ["postgresql://tester:{1}@127.0.0.1:{0}/x", "postgres://127.0.0.1:{0}/x?password={1}"]
)
def test_no_error_holds_a_password(postgres, url, password):
    with pytest.raises(GalleryError, match=r"\*\*\*") as caught:
        MODEL.open(url.format(postgres.port, password))
    assert "hush" not in "".join(traceback.format_exception(caught.value))
