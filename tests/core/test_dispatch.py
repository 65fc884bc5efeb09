from hypothesis import given
from hypothesis import strategies as st

from gaitsmith.farm.dispatch import MOST_ATTEMPTS, Dispatcher
from gaitsmith.farm.tasks import Task

FAULTS = st.lists(st.sampled_from(["failed", "crashed", "refused", "unstartable"]), max_size=6)


@given(FAULTS, st.integers(1, 3), st.integers(8, 40), st.sets(st.integers(8, 39)), st.randoms())
def test_only_bad_takes_fail_however_many_machines_are_faulty(faults, sound, count, bad, random):
    tasks = [Task("job", {}, [str(number)], "", "") for number in range(count)]
    kinds = {f"m{n}": kind for n, kind in enumerate([*faults, *["sound"] * sound])}
    dispatcher, running, ended, tries = Dispatcher(tasks, lambda _: None), [], [], 0
    while dispatcher:
        running += dispatcher.assign(dict.fromkeys(kinds, 1))
        if running:
            take, machine = running.pop(random.randrange(len(running)))
            kind, tries = kinds[machine], tries + 1
            if kind == "unstartable":
                dispatcher.reject(take, "No bpy.")
            elif kind != "sound":
                dispatcher.finish(take, take.task.ended(kind, "Broken."))
            elif int(take.task.outputs[0]) in bad:
                dispatcher.finish(take, take.task.ended("refused", "Bad."))
            else:
                dispatcher.finish(take, take.task.ended("baked"))
        ended += dispatcher.outcomes()
    assert sorted((int(one.output), one.messages) for one in ended) == [
        (number, ("Bad.",) * (number in bad)) for number in range(count)
    ]
    assert tries <= MOST_ATTEMPTS * count + len(faults)
    assert "sound" not in map(kinds.get, dispatcher.excluded)


def test_a_take_that_keeps_killing_its_machine_is_given_up():
    dispatcher = Dispatcher([Task("job", {}, ["out"], "", "")], lambda _: None)
    for number in range(MOST_ATTEMPTS):
        ((take, _),) = dispatcher.assign({f"m{number}": 1})
        dispatcher.lose(take)
    assert [outcome.status for outcome in dispatcher.outcomes()] == ["crashed"]
    assert not dispatcher
