"""Random histories on two workers, against a gallery kept in plain dictionaries."""

import secrets
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from support.toy_gallery import Toy, contents, id_of

from eigenfaces.core.neighbours import person_distances
from eigenfaces.errors import ConflictError
from eigenfaces.gallery.backup import restore

pictures, labels, workers = st.integers(1, 12), st.sampled_from("abcd"), st.integers(0, 1)
choices = st.integers(0, 11)
models = st.builds(
    Toy,
    st.dictionaries(pictures, labels, min_size=3),
    st.just(""),
    st.sampled_from(["cosine", "euclidean"]),
    st.sampled_from([24, 40]),
)


@dataclass(frozen=True)
class Gone:
    name: str


class Reference:
    def __init__(self):
        self.enrolled, self.deleted = {}, set()
        self.fates = {}  # of a training label, or of a picture under a label: a name, or Gone

    def shown_as(self, training, label):
        fates = [self.fates[filed] for filed in training.items() if filed[1] == label and filed in self.fates]
        shown = [None if isinstance(fate, Gone) else fate for fate in fates or [self.fates.get(label, label)]]
        return Counter(shown).most_common(1)[0][0]

    def contents(self, training):
        shown = {picture: self.shown_as(training, label) for picture, label in training.items()}
        return {
            picture: name for picture, name in shown.items() if name and picture not in self.deleted
        } | self.enrolled

    def theirs(self, training, name):
        return [picture for picture, label in self.contents(training).items() if label == name]

    def redirect(self, old, new):
        self.fates = {
            key: new if fate == old else fate for key, fate in self.fates.items() if new or fate != old
        }

    def enrol(self, picture, name):
        self.enrolled[picture] = name
        if self.fates.get(name) == Gone(name):
            del self.fates[name]
        self.redirect(Gone(name), name)

    def rename(self, training, old, new):
        theirs, has_folder = (
            self.theirs(training, old),
            old in training.values() and self.shown_as(training, old) == old,
        )
        self.redirect(old, new)
        if has_folder:
            self.fates.setdefault(old, new)
        for picture in theirs:
            self.fates[picture, old if picture in self.enrolled else training[picture]] = new
            self.fates[picture, new] = new
        self.enrolled = {picture: new if name == old else name for picture, name in self.enrolled.items()}

    def delete(self, pictures):
        self.deleted.update(pictures)
        self.enrolled = {picture: name for picture, name in self.enrolled.items() if picture not in pictures}


class History(RuleBasedStateMachine):
    def __init__(self, location, backups):
        super().__init__()
        self.location, self.backups = location, backups
        self.reference, self.models, self.galleries = Reference(), {}, {}

    @initialize(model=models)
    def start(self, model):
        for worker in (0, 1):
            self.retrain(worker, model)

    @rule(worker=workers, model=models)
    def retrain(self, worker, model):
        model.name = f"{model.geometry}-{model.width}-{len(model.labels) % 2}"
        self.models[worker] = model
        self.restart(worker)

    @rule(worker=workers)
    def restart(self, worker):
        if worker in self.galleries:
            self.galleries[worker].close()
        self.galleries[worker] = self.models[worker].open(self.location)

    @rule(worker=workers, picture=pictures, label=labels)
    def enrol(self, worker, picture, label):
        faces, owner = [self.models[worker].face(picture, label)], self.expected(worker).get(picture)
        if owner not in (None, label):
            with pytest.raises(ConflictError, match=repr(owner)):
                self.galleries[worker].add(faces)
            return
        assert self.galleries[worker].add(faces)[0][1] == (owner is None)
        if owner is None:
            self.reference.enrol(picture, label)

    @rule(worker=workers, choice=choices, label=labels)
    def rename(self, worker, choice, label):
        for _, old in self.pick(worker, choice):
            person = self.galleries[worker].rename(old, label)
            if old != label:
                self.reference.rename(self.models[worker].labels, old, label)
            assert person.faces == len(self.reference.theirs(self.models[worker].labels, label))

    @rule(worker=workers, choice=choices)
    def delete_face(self, worker, choice):
        gallery, training = self.galleries[worker], self.models[worker].labels
        for picture, name in self.pick(worker, choice):
            assert gallery.delete_face(id_of(gallery, picture)) == (picture in training)
            self.reference.delete([picture])
            if not self.reference.theirs(training, name):
                self.reference.redirect(name, None)
            assert picture not in self.expected(worker)

    @rule(worker=workers, choice=choices)
    def delete_person(self, worker, choice):
        for _, name in self.pick(worker, choice):
            self.galleries[worker].delete_person(name)
            self.reference.delete(self.reference.theirs(self.models[worker].labels, name))
            self.reference.redirect(name, Gone(name))
            self.reference.fates.setdefault(name, Gone(name))
            assert name not in self.expected(worker).values()

    @rule(worker=workers)
    def back_up_and_restore(self, worker):
        path = self.backups / secrets.token_hex(8)
        self.galleries[worker].backup(path)
        restore(path, self.location)

    @invariant()
    def the_first_worker_agrees(self):
        self.agrees(0)

    @rule()
    def the_second_worker_agrees_after_many_changes(self):
        self.agrees(1)

    def agrees(self, worker):
        model, gallery, expected = self.models[worker], self.galleries[worker], self.expected(worker)
        assert contents(gallery) == expected
        assert {person.label: person.faces for person in gallery.people().people} == Counter(
            expected.values()
        )
        found = {match.label: match.distance for match in gallery.search(model.vector(99), top=4).nearest}
        names, owners = np.unique(list(expected.values()), return_inverse=True)
        known = np.array([model.vector(picture) for picture in expected])
        exact = person_distances(model.vector(99)[None], known, owners, model.geometry)[0] if expected else []
        assert found == pytest.approx(dict(zip(names, exact, strict=True)), rel=1e-3)

    def expected(self, worker):
        return self.reference.contents(self.models[worker].labels)

    def pick(self, worker, choice):
        """One of the gallery's faces, or none if it is empty."""
        faces = sorted(self.expected(worker).items())
        return faces and [faces[choice % len(faces)]]

    def teardown(self):
        for gallery in self.galleries.values():
            gallery.close()


@pytest.mark.parametrize(("store", "examples"), [("sqlite", 30), ("postgres", 5)])
def test_any_history_agrees_with_the_reference(store, examples, request, tmp_path):
    def history():
        if store == "postgres":
            return History(request.getfixturevalue("postgres").new_database(), tmp_path)
        return History(tmp_path / secrets.token_hex(8), tmp_path)

    options = settings(
        max_examples=examples,
        stateful_step_count=40,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(history, settings=options)
